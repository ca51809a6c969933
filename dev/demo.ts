// npm run demo: the library's main job, on a local cluster that is thrown away afterwards.
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { styleText } from "node:util";
import type { Explained } from "../sdk/drift/result";
import { startCluster } from "./cluster/start";
import { repository, run, script } from "./process";
import { isToolchainNoise, pulumiSandbox } from "./sandbox";
import { kubernetesPrograms } from "./toolchain/conda";
import { pulumiTools } from "./toolchain/pulumi";
import { linkDependencies, quickPackage } from "./transpile";

/** Runs a command, showing it and its output, and returns its standard output. */
type Shell = (command: string, options?: { mustFail?: boolean; quiet?: boolean }) => Promise<string>;

const PREVIEW = "pulumi preview --expect-no-changes --suppress-outputs";
const UP = "pulumi up --yes --skip-preview --suppress-outputs";

async function tour(shell: Shell): Promise<void> {
  await shell("pulumi stack init demo", { quiet: true });

  heading("Deploy the first example, examples/pod");
  await shell(UP);

  heading("The cluster added all this to the Pod, and none of it is drift");
  const outputs = await shell("pulumi stack output --json", { quiet: true });
  const { name, namespace, injected } = JSON.parse(outputs) as {
    name: string;
    namespace: string;
    injected: Explained[];
  };
  for (const [reason, paths] of pathsByReason(injected)) console.log(`${reason}\n    ${paths.join("\n    ")}`);

  heading("So the preview is quiet");
  await shell(PREVIEW);

  heading("Someone edits the cluster by hand");
  const kubectl = `kubectl --namespace ${namespace}`;
  await shell(`${kubectl} set image pod/${name} app=nginx:1.25`);
  await shell(`${kubectl} label pod/${name} debug=true`);
  await shell(`${kubectl} patch serviceaccount/web --patch {"automountServiceAccountToken":true}`);

  heading("The preview fails, and says what changed and who changed it");
  await shell(PREVIEW, { mustFail: true });

  heading("An update puts it right");
  await shell(UP);
  await shell(
    `${kubectl} get pod/${name} --output custom-columns=IMAGE:.spec.containers[0].image,LABELS:.metadata.labels`,
  );

  heading("The preview is quiet again");
  await shell(PREVIEW);
}

function heading(text: string): void {
  console.log(`\n${process.stdout.isTTY ? styleText("bold", `== ${text}`) : `== ${text}`}\n`);
}

function pathsByReason(injected: Explained[]): Map<string, string[]> {
  const paths = new Map<string, string[]>();
  for (const { reason, path } of injected) paths.set(reason, [...(paths.get(reason) ?? []), path]);
  return paths;
}

/** Without a terminal, Pulumi prints a line for each change of state. Only the outcomes are kept. */
function shortened(text: string): string {
  const isProgress = (line: string) => /^@ |ing(?: \w+)? \(\d+s\)|^ \S* +pulumi:pulumi:Stack /.test(line);
  const lines = text.split("\n").filter((line) => !isProgress(line) && !isToolchainNoise(line));
  return lines
    .join("\n")
    .replace(/^Diagnostics:\n.*:\n\n/m, "")
    .trimEnd();
}

function shellIn(cwd: string, env: NodeJS.ProcessEnv, signal: AbortSignal): Shell {
  return async (command, { mustFail = false, quiet = false } = {}) => {
    const [program = "", ...args] = command.split(" ");
    if (!quiet) console.log(`$ ${command.replace(/\{.*\}/, "'$&'")}`);
    const { code, stdout, text } = await run(program, args, { cwd, env, signal });
    if (code !== 0 && !mustFail) throw new Error(`${text}\n${command} exited with ${code}.`);
    if (!quiet) console.log(shortened(text));
    if (code === 0 && mustFail) throw new Error("That command should have failed.");
    return stdout;
  };
}

/** A copy of the root project, so that the demo writes nothing in the checkout. */
function copyProject(project: string, library: string): void {
  for (const name of ["Pulumi.yaml", "examples/pod"]) {
    cpSync(path.join(repository, name), path.join(project, name), { recursive: true });
  }
  writeFileSync(path.join(project, "package.json"), "{}");
  quickPackage(library);
  linkDependencies(project, library);
}

script(async () => {
  const programs = await kubernetesPrograms();
  await pulumiTools();

  const interrupt = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"])
    process.on(name, () => interrupt.abort(new Error("Interrupted.")));
  heading("Start etcd, kube-apiserver, kube-controller-manager and a simulated node");
  const cluster = await startCluster();
  const directory = mkdtempSync(path.join(os.tmpdir(), "plumbline-demo-"));
  try {
    console.log(`They are running, with their logs in ${cluster.directory}.`);
    const project = path.join(directory, "project");
    copyProject(project, path.join(directory, "library"));
    const { env } = await pulumiSandbox(path.join(directory, "pulumi"), cluster.kubeconfig);
    const caches = {
      KUBECACHEDIR: path.join(directory, "kubectl"),
      PLUMBLINE_CACHE_DIR: path.join(directory, "schemas"),
    };
    await tour(
      shellIn(project, { ...env, ...caches, PATH: [programs, env.PATH].join(path.delimiter) }, interrupt.signal),
    );
  } finally {
    await cluster.stop();
    rmSync(directory, { recursive: true, force: true });
    heading("The cluster and the stack are gone");
  }
});
