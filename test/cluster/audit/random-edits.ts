import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { AUDIT_LEVELS, AUDITED_NAMESPACE as namespace } from "../../../dev/cluster/audit";
import { asLogEntry, atLevel } from "../../support/audit-events";
import { type TestCluster, testCluster } from "../../support/cluster";
import { uniqueName } from "../../support/files";
import { as, checked, CI, DBA, DEVELOPER, eventsWith, kubectl, ONCALL } from "./support";

const PEOPLE = [ONCALL, DEVELOPER, DBA];
const APP = "it.spec.template.spec.containers[0]";
const appOf = (it: any) => it.spec.template.spec.containers[0];
const variable = (name: string) => (it: any) => appOf(it).env?.find((each: any) => each.name === name)?.value;

function declaration(name: string) {
  const env = [{ name: "MODE", value: "0" }];
  const app = { name: "app", image: "app:0", args: ["--keep", "--old"], env };
  const template = { metadata: { labels: { app: name } }, spec: { containers: [app] } };
  const spec = { replicas: 1, selector: { matchLabels: { app: name } }, template };
  return { apiVersion: "apps/v1", kind: "Deployment", metadata: { name, namespace, labels: { tier: "0" } }, spec };
}

/** Each place that is edited: how to know a finding about it, and how to read it. */
const PLACES: [(finding: any) => boolean, (it: any) => unknown][] = [
  [({ path }) => path === "metadata.labels.tier", (it) => it.metadata.labels?.tier],
  [({ path }) => path === "metadata.labels.team", (it) => it.metadata.labels?.team],
  [({ path }) => path === "spec.replicas", (it) => it.spec.replicas],
  [({ path }) => path.endsWith(".image"), (it) => appOf(it).image],
  [({ path }) => path.includes("name=MODE"), variable("MODE")],
  [({ path }) => path.includes("name=DEBUG"), variable("DEBUG")],
  [({ live }) => live === "--new", (it) => appOf(it).args.includes("--new")],
  [({ declared }) => declared === "--old", (it) => appOf(it).args.includes("--old")],
];

interface Choice {
  label: string;
  env: string;
  /** There are few, so that people often send what is there already. */
  value: string;
}

type Command = { args: string[]; edit?: string; input?: object };

const patch = (type: string, body: unknown): Command => ({
  args: ["patch", "TARGET", "--type", type, "-p", JSON.stringify(body)],
});
const edit = (code: string): Command => ({ args: ["edit", "TARGET", "-o", "json"], edit: code });
const inApp = (app: object) => ({ spec: { template: { spec: { containers: [{ name: "app", ...app }] } } } });
const POINTER = "/spec/template/spec/containers/0";

function changed(object: any, change: (it: any) => unknown): object {
  const copy = structuredClone(object);
  change(copy);
  return copy;
}

const COMMANDS: Record<string, (choice: Choice, live: any) => Command> = {
  label: ({ label, value }) => ({ args: ["label", "TARGET", "--overwrite", `${label}=${value}`] }),
  unlabel: ({ label }) => ({ args: ["label", "TARGET", `${label}-`] }),
  "dry run": ({ label, value }) => ({
    args: ["label", "TARGET", "--overwrite", `${label}=${value}`, "--dry-run=server"],
  }),
  refused: ({ label, value }) => patch("merge", { metadata: { labels: { [label]: value } }, spec: { replicas: -1 } }),
  "set image": ({ value }) => ({ args: ["set", "image", "TARGET", `app=app:${value}`] }),
  "set env": ({ env, value }) => ({ args: ["set", "env", "TARGET", `${env}=${value}`] }),
  "unset env": ({ env }) => ({ args: ["set", "env", "TARGET", `${env}-`] }),
  scale: ({ value }) => ({ args: ["scale", "TARGET", `--replicas=${value}`] }),
  "scale to zero": () => ({ args: ["scale", "TARGET", "--replicas=0"] }),
  undo: () => ({ args: ["rollout", "undo", "TARGET"] }),
  "merge patch": ({ value }) => patch("merge", { metadata: { labels: { tier: value, team: "1" } } }),
  "merge removal": ({ label }) => patch("merge", { metadata: { labels: { [label]: null } } }),
  "merge list": ({ value }, live) => patch("merge", inApp({ ...appOf(live), env: [{ name: "DEBUG", value }] })),
  "strategic patch": ({ env, value }) => patch("strategic", inApp({ image: "app:1", env: [{ name: env, value }] })),
  "$patch delete": ({ env }) => patch("strategic", inApp({ env: [{ name: env, $patch: "delete" }] })),
  "$patch replace": ({ env, value }) =>
    patch("strategic", inApp({ env: [{ name: env, value }, { $patch: "replace" }] })),
  "JSON replace": ({ value }) => patch("json", [{ op: "replace", path: `${POINTER}/env/0/value`, value }]),
  "JSON remove": () => patch("json", [{ op: "remove", path: `${POINTER}/env/0` }]),
  "JSON insert": (_, live) =>
    patch("json", appOf(live).args.includes("--new") ? [] : [{ op: "add", path: `${POINTER}/args/0`, value: "--new" }]),
  "edit values": ({ value }) => edit(`${APP}.image = "app:${value}"; it.spec.replicas = ${value}`),
  "edit args": ({ value }) =>
    edit(`${APP}.args = ${APP}.args.filter((arg) => arg !== "${value < "2" ? "--old" : "--new"}")`),
  replace: ({ label, value }, live) => ({
    args: ["replace", "-f", "-"],
    input: changed(live, (it) => {
      it.metadata.labels = { ...it.metadata.labels, [label]: value };
      delete it.metadata.resourceVersion;
    }),
  }),
  apply: ({ value }, live) => ({
    args: ["apply", "-f", "-"],
    input: changed(declaration(live.metadata.name), (it) => (appOf(it).image = `app:${value}`)),
  }),
  "server-side apply": ({ label, value }, { apiVersion, kind, metadata: { name } }) => ({
    args: ["apply", "--server-side", "--force-conflicts", "-f", "-"],
    input: { apiVersion, kind, metadata: { name, labels: { [label]: value } } },
  }),
  "server-side apply of all": ({ value }, live) => ({
    args: ["apply", "--server-side", "--force-conflicts", "-f", "-"],
    input: changed(declaration(live.metadata.name), (it) => (appOf(it).image = `app:${value}`)),
  }),
  deploy: (_, live) => deploy(live.metadata.name),
};

function deploy(name: string): Command {
  const args = ["apply", "--server-side", "--force-conflicts", "--field-manager=helm", "-f", "-"];
  return { args, input: declaration(name) };
}

const STEP = fc.record({
  command: fc.constantFrom(...Object.keys(COMMANDS)),
  user: fc.constantFrom(...PEOPLE),
  label: fc.constantFrom("tier", "team"),
  env: fc.constantFrom("MODE", "DEBUG"),
  value: fc.constantFrom("1", "2"),
});

interface Moment {
  user: string;
  step: string;
  time: number;
  object: any;
}

async function play(name: string, steps: (Choice & { command: string; user: string })[], history: Moment[]) {
  for (const { command, user: person, ...choice } of steps) {
    const user = command === "deploy" ? CI : person;
    const { args, ...options } = COMMANDS[command]!(choice, history.at(-1)?.object ?? declaration(name));
    const words = args.map((arg) => (arg === "TARGET" ? `deployment/${name}` : arg));
    await kubectl(clientOf(user), ["-n", namespace, ...words], options);
    const object = await testCluster().get(declaration(name));
    history.push({ user, step: `${user} ${command} ${Object.values(choice).join(" ")}`, time: Date.now(), object });
  }
}

const clients = new Map<string, TestCluster>();
function clientOf(user: string): TestCluster {
  return clients.get(user) ?? clients.set(user, as(user)).get(user)!;
}

/** Who last changed the place, by reading the object after every step. */
function lastToChange(history: Moment[], read: (it: any) => unknown): string | undefined {
  const differs = ({ object }: Moment, at: number) =>
    at === 0 || !isDeepStrictEqual(read(object), read(history[at - 1]!.object));
  return history.findLast(differs)?.user;
}

export interface Score {
  findings: number;
  named: number;
  listed: number;
}

/**
 * People edit Deployments at random. Whatever the log's level, form and extent, the user named must be the true one,
 * and candidates must include them unless a note says why not. Returns how often each log gave an answer.
 */
export async function editAtRandom(seed: number, objects: number, steps: number): Promise<Record<string, Score>> {
  await testCluster().apply({ apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } });
  const prefix = uniqueName("random");
  const plans = fc.sample(fc.array(STEP, { minLength: steps, maxLength: steps }), {
    seed,
    numRuns: objects,
    unbiased: true,
  });
  const stories = plans.map((plan, index) => ({ name: `${prefix}-${index}`, plan, history: [] as Moment[] }));
  const playAll = (from: number, to: number) =>
    Promise.all(stories.map(({ name, plan, history }) => play(name, plan.slice(from, to), history)));
  for (const { plan } of stories) plan.unshift({ ...plan[0]!, command: "deploy" });
  await playAll(0, 1 + steps / 2);
  // managedFields cannot tell two writes of one second apart, so the log is cut between two seconds.
  const cut = Math.ceil(Date.now() / 1000) * 1000;
  await sleep(cut - Date.now());
  await playAll(1 + steps / 2, 1 + steps);

  const attribute = await checked(stories.map(({ name }) => declaration(name)));
  await clientOf(CI).get(declaration(stories[0]!.name));
  const all = eventsWith(prefix);
  const isEarly = (event: any) => Date.parse(event.requestReceivedTimestamp) < cut;
  const extents = {
    whole: all,
    "starts late": all.filter((it) => !isEarly(it)),
    "ends early": all.filter(isEarly),
    // As with Pulumi, whose applies the server cannot log with their bodies.
    "lacks deployments": all.filter((it) => it.user.username !== CI || it.verb === "get"),
  };
  const forms: Record<string, (event: any) => unknown> = {
    ...Object.fromEntries(AUDIT_LEVELS.map((level) => [level, (event: any) => atLevel(event, level)])),
    GKE: asLogEntry,
  };

  const scores: Record<string, Score> = {};
  const wrong: object[] = [];
  for (const [extent, events] of Object.entries(extents)) {
    for (const [form, convert] of Object.entries(forms)) {
      // Lets idle connections time out.
      await sleep(0);
      const log = events.map(convert);
      const reported = await attribute(log);
      expect(await attribute([...log.toReversed(), ...log.slice(log.length / 2)])).toEqual(reported);
      const score = (scores[`${form}, ${extent}`] = { findings: 0, named: 0, listed: 0 });
      for (const { name, drift } of reported) {
        const { history } = stories.find((story) => story.name === name)!;
        for (const finding of drift) {
          const read = PLACES.find(([isAbout]) => isAbout(finding))?.[1];
          if (!read || isReplacement(finding)) continue;
          const truths = [lastToChange(history, read)];
          // No log can know that what it saw being done was undone after its end, and done again.
          const seen = history.filter(({ time }) => time <= cut);
          if (extent === "ends early" && isDeepStrictEqual(read(seen.at(-1)!.object), read(history.at(-1)!.object)))
            truths.push(lastToChange(seen, read));
          const { user, candidates, note = "" } = finding;
          const users = user ? [user] : candidates?.map((it) => it.user);
          const isExcused = !user && extent !== "whole" && (!users || note.includes("the audit log may"));
          if (!isExcused && !users?.some((it) => truths.includes(it)))
            wrong.push({ seed, form, extent, name, finding, truths, steps: history.map(({ step }) => step) });
          score.findings++;
          if (users) score[user ? "named" : "listed"]++;
        }
      }
    }
  }
  expect(wrong.map((it) => JSON.stringify(it))).toEqual([]);
  return scores;
}

/** `--new` in the place of `--old` is one finding, and two edits. */
function isReplacement({ declared, live }: any): boolean {
  return declared === "--old" && live !== undefined;
}
