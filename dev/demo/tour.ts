// The demo's steps. Each fails unless its commands do what its title says.
import { setTimeout as sleep } from "node:timers/promises";
import type { Explained } from "../../sdk/drift/result";
import type { Line } from "./lines";
import { Shell } from "./shell";
import { inWorkspace } from "./workspace";

interface Step {
  title: string;
  /** Whether docs/demo.svg shows it. */
  pictured?: true;
  perform(shell: Shell): Promise<void>;
}

const PREVIEW = "pulumi preview --diff --expect-no-changes --suppress-outputs";
const UP = "pulumi up --yes --skip-preview --suppress-outputs";
const ALL_SOURCES = "--stack demo --release '*' -A";

const GUARD: Step[] = [
  {
    title: "Deploy examples/pod, a Pulumi program that calls plumbline.guard()",
    async perform(shell) {
      await shell.read("pulumi stack init demo");
      await shell.run(UP, { prints: [/Pod web created/] });
    },
  },
  {
    title: "The cluster has added fields to the Pod. Plumbline knows where each came from",
    async perform(shell) {
      const injected = JSON.parse(await shell.read("pulumi stack output injected --json")) as Explained[];
      const width = Math.max(...injected.map(({ path }) => path.length));
      shell.show("output", injected.map(({ path, reason }) => `${path.padEnd(width)}  ${reason}`).join("\n"));
      for (const source of ["LimitRange", "ServiceAccount token", "pull secret"]) {
        if (!injected.some(({ reason }) => reason.includes(source))) throw new Error(`No field came from a ${source}.`);
      }
    },
  },
  {
    title: "None of that is drift, so the preview is quiet",
    perform: (shell) => shell.run(PREVIEW, { prints: [/Resources:\n +\d+ unchanged/] }),
  },
  {
    title: "Someone changes the Pod's image and adds a label. The preview fails, and says why",
    async perform(shell) {
      await shell.run("kubectl -n shop set image pod/web app=nginx:1.25");
      await shell.run("kubectl -n shop label pod/web debug=true");
      await shell.run(PREVIEW, {
        fails: true,
        prints: [
          /image: changed .* to "nginx:1.25" by kubectl-set/,
          /debug: added "true" by kubectl-label/,
          /no changes were expected/,
        ],
      });
    },
  },
  {
    title: "An update undoes both edits",
    async perform(shell) {
      await shell.run(UP, { prints: [/Pod web updated/] });
      await shell.run("kubectl -n shop get pod/web -o jsonpath='{.spec.containers[0].image} {.metadata.labels}'", {
        prints: [/nginx-unprivileged:1\.27 \{"app":"web"\}/],
      });
    },
  },
];

const COMMAND_LINE: Step[] = [
  {
    title: "Plumbline also works without Pulumi. Install a Helm release beside the stack",
    perform: (shell) => shell.run("helm install cache ./chart -n shop", { prints: [/STATUS: deployed/] }),
  },
  {
    title: "During an incident, someone works on the cluster by hand",
    pictured: true,
    async perform(shell) {
      await shell.run("kubectl -n shop scale deployment/cache --replicas=3");
      await shell.run("kubectl -n shop label pod/web debug=true");
      await shell.run("kubectl -n shop create rolebinding emergency --clusterrole=admin --user=sam");
    },
  },
  {
    title: "Check every Helm release",
    pictured: true,
    perform: (shell) =>
      shell.run("plumbline diff --release '*' -A", {
        fails: true,
        prints: [/Deployment shop\/cache: drifted/, /replicas: changed from 1 to 3/, /: 1 drifted, \d+ clean\./],
      }),
  },
  {
    title: "Check a Pulumi stack, and look for objects that nobody declared",
    pictured: true,
    perform: (shell) =>
      shell.run("plumbline diff --stack demo --undeclared", {
        fails: true,
        prints: [
          /Pod shop\/web: drifted/,
          /RoleBinding shop\/emergency: undeclared/,
          /: 1 drifted, 1 undeclared, \d+ clean\./,
        ],
      }),
  },
  {
    title: "Undo the edits. Plumbline never deletes an undeclared object, so kubectl does that",
    async perform(shell) {
      await shell.run(`plumbline repair ${ALL_SOURCES} --yes`);
      await shell.run("kubectl -n shop delete rolebinding emergency");
      await shell.run(`plumbline diff ${ALL_SOURCES} --undeclared`, { prints: [/^(\d+) objects: \1 clean\./m] });
    },
  },
  {
    title: "A watcher tells of an edit as it happens, and of its end",
    perform: (shell) =>
      shell.during(`plumbline watch ${ALL_SOURCES}`, async (next) => {
        await next(/Watching (\d+) objects: \1 clean\./);
        await shell.run("kubectl -n shop set env deployment/cache DEBUG=1");
        await next(/shop\/cache: drifted.*\n.*DEBUG.* by kubectl-set.*\n/);
        await shell.run("kubectl -n shop set env deployment/cache DEBUG-");
        await next(/shop\/cache: resolved.*\n/);
      }),
  },
];

/** Plays every step, with a pause after each. Returns the lines of the pictured ones, a list for each. */
export function playTour(pauseMs: number): Promise<Line[][]> {
  return inWorkspace(async (workspace) => {
    const pictured: Line[][] = [];
    for (const step of [...GUARD, ...COMMAND_LINE]) {
      const shell = new Shell(workspace);
      shell.show("heading", step.title);
      await step.perform(shell);
      if (step.pictured) pictured.push(shell.lines);
      await sleep(pauseMs, undefined, { signal: workspace.signal });
    }
    return pictured;
  });
}
