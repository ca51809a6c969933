import { existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { readSettings } from "../../../sdk/config/settings";
import { testCluster } from "../../support/cluster";
import { installCrd, schemalessCrd } from "../../support/crds";
import { FaultProxy } from "../../support/fault-proxy";
import { tempDirectory, uniqueName } from "../../support/files";
import { editable, makeEdits, rounds } from "./subsets";
import { asAdmin, configMap, deployment, manifestFile } from "./support";
import { findingsOf, inProcess } from "./terminal";

const cluster = testCluster();
const deployer = { fieldManager: "pulumi-kubernetes-1a2b3c4d" };
const byHand = { fieldManager: "kubectl-edit" };
const group = `${uniqueName("accept")}.example.com`;
let namespace: string;

beforeAll(async () => {
  namespace = await cluster.namespace("accept");
  await installCrd(cluster, schemalessCrd(`routes.${group}`, "Route", ["v1"]));
});

/** Deploys the objects, with a settings file of their own. */
async function project(objects: any[], settings = "") {
  await Promise.all(objects.map((object) => cluster.apply(object, deployer)));
  const file = path.join(tempDirectory({ "plumbline.yaml": settings }), "plumbline.yaml");
  const source = ["-f", manifestFile(...objects), "--config", file];
  return {
    file,
    source,
    accept: (...words: string[]) => inProcess(["accept", "--reason", "sale", ...words, ...source]),
    rules: () => readSettings({ file, directory: "." }).ignore ?? [],
  };
}

test("it creates plumbline.yaml with the narrowest rule, which ends when it says", async () => {
  const web = deployment(namespace, "web");
  await cluster.apply(web, deployer);
  await cluster.kubectl(["set", "env", "deployment/web", "TRACE=1", "DEBUG=1"], { namespace });
  const [cwd, source] = [tempDirectory(), ["-f", manifestFile(web)]];
  const TRACE = "spec.template.spec.containers[name=app].env[name=TRACE]";
  const started = Date.now();
  const words = ["--reason", "diff", "--for", "1h30m", "accept", "deploy/web", "--path", TRACE, ...source];
  expect(await asAdmin(words, { cwd })).toMatchObject({ code: 0, stderr: "" });
  const file = path.join(cwd, "plumbline.yaml");
  const text = readFileSync(file, "utf8");
  const until = /until: "(.*)"/.exec(text)![1]!;
  expect(text).toBe(`ignore:
  - kind: Deployment.apps
    namespace: ${namespace}
    name: web
    path: ${TRACE}
    manager: kubectl-set
    reason: diff
    until: "${until}"
`);
  expect(Date.parse(until) - 5_400_000).toBeGreaterThanOrEqual(started);
  expect(Date.parse(until) - 5_400_000).toBeLessThanOrEqual(Date.now() + 1000);
  source.push("--config", file);
  expect(await findingsOf(source)).toEqual([expect.stringContaining("[name=DEBUG]")]);

  writeFileSync(file, text.replace(until, new Date(started).toISOString()));
  expect(await findingsOf(source)).toHaveLength(2);
  expect((await inProcess(["diff", ...source])).stderr).toMatch(/^warning: .*plumbline.yaml:8: .* has expired/);
  const again = await inProcess([
    "accept",
    "deploy/web",
    "--path",
    TRACE,
    "--reason",
    "diff",
    "--until",
    until,
    ...source,
  ]);
  expect([again.code, readFileSync(file, "utf8")]).toEqual([0, text]);
});

test.each(rounds(2, 2).map((round, index) => [index, round] as const))(
  "round %i: exactly the chosen findings are hidden, and a repair of the others leaves them",
  async (index, round) => {
    const object = editable(namespace, `subset-${index}`);
    const { source, accept } = await project([object]);
    await makeEdits(object, round);
    const before = await findingsOf(source);
    // A rule names an item without a key by its position, which the repair of another could move.
    const chosen = before.filter((it, at) => at === 0 || (round[at]!.isChosen && !it.includes("args[")));
    const paths = chosen.flatMap((it) => ["--path", it.split(" ")[1]!]);
    expect(await accept(`deploy/subset-${index}`, ...paths)).toMatchObject({ code: 0, stderr: "" });
    expect(await findingsOf(source)).toEqual(before.filter((it) => !chosen.includes(it)));
    expect(await inProcess(["repair", ...source, "-y"])).toMatchObject({ code: 0 });
    expect([await findingsOf(source), await findingsOf(source.slice(0, 2))]).toEqual([[], chosen]);
  },
);

test("accepting again renews the rule, but a new edit does not change the terms of an old one", async () => {
  const map = configMap(namespace, "twice", { a: "1", b: "1", c: "1" });
  const { accept, rules } = await project([map], "ignore:\n  - path: data.c # by hand\n");
  const terms = () => rules().map((it) => `${it.path} ${it.until}`);
  await cluster.patch(map, { data: { a: "2", c: "2" } }, byHand);
  await accept("cm/twice", "--until", "2990-01-01");
  expect((await accept("cm/twice", "--until", "2991-01-01")).stdout).toMatch(
    /1 rule renewed.*it was until 2990-01-01/s,
  );
  await cluster.patch(map, { data: { b: null } }, byHand);
  await accept("cm/twice");
  const covered = await accept("cm/twice", "--path", "data.c");
  expect(covered).toMatchObject({ code: 0, stdout: expect.stringContaining("hidden already") });
  expect(terms()).toEqual(["data.c undefined", "data.a 2991-01-01", "data.b undefined"]);
  await cluster.patch(map, { data: { b: "set again" } }, byHand);
  await accept("cm/twice", "--path", "data.b");
  expect(rules().map(({ manager }) => manager)).toEqual([undefined, "kubectl-edit", "unrecorded", "kubectl-edit"]);
});

test("a key with a * or odd characters is matched as it is", async () => {
  const route = { apiVersion: `${group}/v1`, kind: "Route", metadata: { name: "odd", namespace }, spec: { a: 1 } };
  const { source, accept } = await project([route]);
  const keys = ["*", "*.example.com", 'a "b": #c\n\u001b[2J', "www.example.com"];
  await cluster.patch(route, { spec: Object.fromEntries(keys.map((key) => [key, 1])) }, byHand);
  const paths = keys.slice(0, 3).flatMap((key) => ["--path", `spec[${JSON.stringify(key)}]`]);
  const run = await accept(`routes.${group}/odd`, ...paths);
  expect([run.code, run.stderr, run.stdout.includes("\u001b")]).toEqual([0, "", false]);
  expect(await findingsOf(source)).toEqual(['Route/odd spec["www.example.com"] added by kubectl-edit']);
});

test("no secret and no mask is written, and a wider rule never hides another finding", async () => {
  const password = "hunter2-correct-horse";
  const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "db", namespace }, stringData: { password } };
  const map = configMap(namespace, "pasted");
  const { file, source, accept, rules } = await project([secret, map]);
  await cluster.patch(map, { data: { [`x-${password}`]: "1", "x-other": "1" } }, byHand);
  const masked = ["cm/pasted", "--path", 'data["x-[secret]"]'];
  const refused = await accept(...masked);
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("would also hide data.x-other") });
  const quoting = await accept("cm/pasted", "--reason", `it is ${password}`);
  expect([quoting.code, rules()]).toEqual([2, []]);

  await cluster.patch(map, { data: { "x-other": null } }, byHand);
  const accepted = await accept(...masked);
  expect(accepted).toMatchObject({ code: 0, stderr: expect.stringContaining("its path has a secret") });
  expect([rules()[0]!.path, await findingsOf(source)]).toEqual(['data["x-*"]', []]);
  expect(readFileSync(file, "utf8") + refused.text + quoting.text + accepted.text).not.toContain(password);
});

test("a reason may not repeat the value of an undeclared Secret that the run has found", async () => {
  const own = await cluster.namespace("accept-secret");
  const password = "hunter2-made-by-hand";
  const { accept, rules } = await project([configMap(own, "declared")]);
  await cluster.kubectl(["create", "secret", "generic", "db", `--from-literal=password=${password}`], {
    namespace: own,
  });
  await cluster.create(configMap(own, "stray"), { fieldManager: "kubectl-create" });
  for (const name of ["secret/db", "cm/stray"]) {
    const quoting = await accept(name, "--reason", `rotated to ${password}`);
    expect(quoting).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--reason repeats the value of a secret"),
    });
    expect([quoting.text.includes(password), rules()]).toEqual([false, []]);
  }
  expect([(await accept("secret/db")).code, rules().length]).toEqual([0, 1]);
});

test("a deletion and an undeclared object are accepted, and renewed, as a whole", async () => {
  const own = await cluster.namespace("accept-whole");
  const { source, accept, rules } = await project([configMap(own, "gone")]);
  await cluster.delete(configMap(own, "gone"));
  for (const name of ["stray", "other"]) await cluster.create(configMap(own, name), { fieldManager: "kubectl-create" });
  const run = await accept("cm/gone", "cm/stray");
  expect(run).toMatchObject({ code: 0, stderr: expect.stringContaining("should the object come back") });
  expect(await accept("cm/gone", "cm/stray", "--until", "2990-01-01")).toMatchObject({ code: 0 });
  const common = { kind: "ConfigMap", namespace: own, reason: "sale", until: "2990-01-01" };
  expect(rules()).toEqual([
    { ...common, name: "gone" },
    { ...common, name: "stray", manager: "kubectl-create" },
  ]);
  expect(await findingsOf([...source, "--undeclared"])).toEqual(["ConfigMap/other undeclared"]);
});

test("the rule for an undeclared object with no field manager hides no later edit", async () => {
  const own = await cluster.namespace("accept-bare");
  const { accept, rules } = await project([configMap(own, "declared")]);
  await cluster.create({ apiVersion: "v1", kind: "ServiceAccount", metadata: { namespace: own, name: "bare" } });
  expect(await accept("sa/bare")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("the rule hides any object of this name"),
  });
  expect(rules()).toMatchObject([{ name: "bare", manager: "unrecorded" }]);
  expect(await accept("cm/kube-root-ca.crt")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("in none of the sources"),
  });
});

test("a dry run and bad input write nothing", async () => {
  const maps = ["edited", "clean"].map((name) => configMap(namespace, name));
  const file = path.join(tempDirectory(), "new.yaml");
  const source = [...(await project(maps)).source.slice(0, 2), "--config", file];
  await cluster.patch(maps[0], { data: { a: "2" } }, byHand);
  const accept = (line: string) => inProcess(["accept", ...line.split(" "), ...source]);
  const dryRun = await accept("cm/edited --reason r --dry-run");
  expect(dryRun).toMatchObject({ code: 0, stdout: expect.stringContaining("path: data.a") });
  for (const [line, message] of [
    ["--for soon", /KIND\/NAME.*\n.*--reason.*\n.*--for does not take "soon"/],
    ["cm/edited --reason r --for 4h --until 2990-01-01", /not both/],
    ["cm/edited --reason r --until 4h", /give --for 4h/],
    ["cm/edited --reason r --until 2001-01-01", /has passed/],
    ["cm/edited --reason r --path data.b", /Did you mean data.a\?/],
    ["cm/edited cm/clean --reason r", /clean, with no finding/],
    ["cm/editde --reason r", /Did you mean configmap\/edited\?/],
  ] as const)
    expect(await accept(line)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(message) });
  expect(existsSync(file)).toBe(false);
  expect([(await accept("cm/edited --reason r")).code, await findingsOf(source)]).toEqual([0, []]);
});

test("only a path that the server's schema lacks gets a warning, and that costs no request", async () => {
  const route = { apiVersion: `${group}/v1`, kind: "Route", metadata: { name: "any", namespace }, spec: { a: 1 } };
  const { source } = await project(
    [deployment(namespace, "warned"), configMap(namespace, "warned"), route],
    `ignore:
  - { kind: Deployment, path: spec.replcas }
  - { kind: Deployment, path: "spec.template.spec.containers[*].resources.limits.cpu" }
  - { kind: Deployment, path: 'metadata.annotations["example.com/*"]' }
  - { kind: Deployment, path: "spec.*.spec.containers[name=app].ports[containerPort=80,protocol=TCP]" }
  - { kind: ConfigMap, path: data.app.conf }
  - { kind: Route, path: "spec.anything[0].at.all" }
  - { kind: Service, path: spec.ports }
  - { path: spec.schedule }
`,
  );
  const proxy = await FaultProxy.start(cluster.kubeconfig);
  const diff = async (words: string[]) => {
    proxy.clear();
    const { code, stderr } = await inProcess(["diff", ...words, "--kubeconfig", proxy.kubeconfig()]);
    return { code, stderr, requests: proxy.seen(/^(?!GET \/openapi\/v3\/)/).length };
  };
  const [without, warned] = [await diff(source.slice(0, 2)), await diff(source)];
  await proxy.stop();
  expect([warned.code, warned.requests]).toEqual([0, without.requests]);
  expect(warned.stderr.trim().split("\n")).toEqual([
    expect.stringMatching(/plumbline.yaml:2: .*Did you mean "replicas"/),
    expect.stringMatching(/plumbline.yaml:6: .*Quote a key/),
  ]);
});
