import { readFileSync } from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { plumbline } from "../../support/cli";
import { testCluster } from "../../support/cluster";
import { driftIn, GuardedStack } from "../../support/guarded-stack";
import { configMap, deployment, podSpecOf } from "../../support/objects";
import { leaksOf, pastes } from "../../support/secret-pastes";
import { succeeded } from "../../support/stack";

const cluster = testCluster();
const all = fc.sample(pastes, { seed: 14, numRuns: 60 });
/** In a Secret, as a Pulumi secret in another object's variable, in another provider's resource, or filled in later. */
const [inSecret, inVariable, elsewhere, filledIn] = [0, 1, 2, 3].map((rest) =>
  all.filter((_, index) => index % 4 === rest),
);
const byKey = (some: typeof all) =>
  Object.fromEntries(some.map(({ name, secret }, index) => [`k${index}${name}`, secret]));
const leaksIn = (output: string, some = all) => some.flatMap((paste) => leaksOf(paste, output).slice(0, 1));

let namespace: string;
let guarded: GuardedStack;
const cli = (...args: string[]) => plumbline(args, { cwd: guarded.stack.directory, env: guarded.stack.env });

beforeAll(async () => {
  namespace = await cluster.namespace("pasted");
  const secret = (name: string, more: object) => ({
    apiVersion: "v1",
    kind: "Secret",
    metadata: { namespace, name },
    ...more,
  });
  const worker = deployment(namespace, "worker");
  podSpecOf(worker).containers[0].env = inVariable.map(({ secret }, index) => ({
    name: `S${index}`,
    value: `secret:${secret}`,
  }));
  // The secrets' resources wait for the objects that they are pasted into, so the guard meets them last.
  const last = { dependsOn: ["web", "settings"] };
  guarded = await GuardedStack.create({
    guard: {},
    resources: {
      web: { object: deployment(namespace, "web") },
      settings: { object: configMap(namespace, "settings") },
      login: { object: secret("login", { stringData: byKey(inSecret) }), opts: last },
      filled: { object: secret("filled", {}), opts: last },
      worker: { object: worker, opts: last },
    },
  });
  const program = readFileSync(path.join(guarded.stack.directory, "index.js"), "utf8");
  const stash = (value: string, index: number) =>
    `new pulumi.Stash("s${index}", { input: pulumi.secret(${JSON.stringify(value)}) });`;
  guarded.stack.write({
    "index.js": [program, ...elsewhere.map(({ secret }, index) => stash(secret, index))].join("\n"),
  });
  succeeded(await guarded.run("up"));

  await cluster.patch(secret("filled", {}), { stringData: byKey(filledIn) }, { fieldManager: "external-secrets" });
  const env = all.map(({ text }, index) => ({
    op: "add",
    path: "/spec/template/spec/containers/0/env/-",
    value: { name: `P${index}`, value: text },
  }));
  await cluster.patch(guarded.object("web"), env);
  const data = { mode: all[0]!.text, ...Object.fromEntries(all.map(({ text }, index) => [`p${index}`, text])) };
  await cluster.patch(guarded.object("settings"), { data: { ...data, plain: "an ordinary edit" } });
});

test.each([["--diff"], ["--json"]])("a guarded preview %s shows none of the stack's secrets", async (flag) => {
  const { text } = succeeded(await guarded.stack.pulumi(["preview", flag]));
  expect(new Set(text.match(/env\[name=P\d+\]/g)).size).toBe(all.length);
  expect(text).toContain("an ordinary edit");
  expect(leaksIn(text)).toEqual([]);
});

test("nor does any format of diff, or repair's plan", async () => {
  const formats = ["json", "markdown", "junit", "sarif", "prometheus"];
  const run = await cli(
    "diff",
    "--stack",
    "test",
    "--explain",
    ...formats.flatMap((it) => ["-o", `${it}=report.${it}`]),
  );
  const files = formats.map((it) => readFileSync(path.join(guarded.stack.directory, `report.${it}`), "utf8"));
  const drift = JSON.parse(files[0]!).objects.flatMap((object: any) => object.drift);
  expect([run.code, drift.length]).toEqual([1, 2 * all.length + 2]);
  const plans = await Promise.all(
    ["text", "json"].map((it) => cli("repair", "--stack", "test", "--dry-run", "-o", it)),
  );
  for (const output of [run.text, files[0]!, ...plans.map(({ text }) => text)])
    expect(output).toContain("an ordinary edit");
  expect(leaksIn([run.text, ...files, ...plans.map(({ text }) => text)].join("\n"))).toEqual([]);
});

test.each(["yaml", "json", "typescript"])("an export as %s shows none of its Secrets' values", async (format) => {
  const { stdout, stderr } = succeeded(
    await cli("export", "-n", namespace, "deploy/web", "cm/settings", "secret/login", "secret/filled", "-o", format),
  );
  expect(stdout).toContain("an ordinary edit");
  expect(stderr).toContain(`ConfigMap ${namespace}/settings repeats a Secret's value at data.mode`);
  // An export knows only the Secrets that it is asked for. The other pastes show, and every PEM file starts alike.
  const others = [...inVariable, ...elsewhere].map(({ text }) => text).join();
  const leaks = [...inSecret, ...filledIn].flatMap((paste) => leaksOf(paste, stdout + stderr));
  expect(leaks.filter((text) => !others.includes(text))).toEqual([]);
});

test("an exported copy cannot be applied over the real value", async () => {
  const { stdout } = succeeded(await cli("export", "-n", namespace, "cm/settings", "secret/login", "-o", "json"));
  const applied = await cluster.tryKubectl(["apply", "--validate=false", "-f", "-"], {
    input: JSON.parse(stdout).items[0],
  });
  expect(applied.code).not.toBe(0);
  expect((await cluster.get(guarded.object("settings"))).data.mode).toBe(all[0]!.text);
});

test("a pasted secret that warn mode keeps through an update goes into the inputs as a secret", async () => {
  guarded.object("settings").data["new-key"] = "1";
  guarded.object("settings").metadata.labels = { edited: "true" };
  podSpecOf(guarded.object("web")).containers[0].image = "nginx:1.28";
  const env = { PLUMBLINE_MODE: "warn" };
  const run = succeeded(await guarded.run("preview", { mode: "warn", args: ["--diff"] }));
  const json = succeeded(await guarded.stack.pulumi(["preview", "--json"], { env }));
  expect(Object.keys(run.changes).sort()).toEqual(["ConfigMap settings", "Deployment web"]);
  expect(leaksIn(run.text + json.text)).toEqual([]);
  delete guarded.object("settings").data["new-key"];
});

test("and the repair shows none", async () => {
  const run = succeeded(await guarded.run("up", { args: ["--diff"] }));
  expect(driftIn(run).length).toBeGreaterThan(2 * all.length);
  expect(leaksIn(run.text)).toEqual([]);
  expect((await cluster.get(guarded.object("settings"))).data).toEqual({ mode: "live" });
});
