import { readFileSync, renameSync, rmSync, symlinkSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { mustRun } from "../../../dev/process";
import { FATE_KEY, testCluster, waitFor } from "../../support/cluster";
import { installCrd, schemalessCrd } from "../../support/crds";
import { status } from "../../support/fault-proxy";
import { tempDirectory, uniqueName, writeFiles } from "../../support/files";
import { HELM_VERSIONS, helmIn, shopChart } from "../../support/helm";
import { Stack, succeeded } from "../../support/stack";
import { Watching } from "../../support/watching";
import { as, auditLog, CI, ONCALL } from "../audit/support";
import { configMap, deployed, deployment, label, manifests, stopAll } from "./support";

afterEach(stopAll);

/** Longer than any finding waits for a file. */
const SETTLED_MS = 7000;

it("takes a change of files and its kubectl apply, in either order, for no drift", async () => {
  const cluster = testCluster();
  const namespace = await cluster.namespace("files");
  const version = (n: number) => [
    configMap(namespace, "app", { color: `c${n}`, [`only${n}`]: "yes" }),
    configMap(namespace, `only${n}`),
    deployment(namespace, "web", `app:${n}`),
  ];
  const cwd = tempDirectory({ "app/all.yaml": manifests(version(1)) });
  const apply = (n: number) => cluster.kubectl(["apply", "-f", "-"], { input: manifests(version(n)) });
  await apply(1);
  const watching = new Watching(["-f", "app", "--undeclared"], { cwd, env: { KUBECONFIG: cluster.kubeconfig } });
  expect(await watching.next()).toEqual(["ready"]);

  writeFiles(cwd, { "app/all.yaml": manifests(version(2)) });
  await sleep(1500);
  await Promise.all([apply(2), cluster.delete(configMap(namespace, "only1"))]);
  await sleep(SETTLED_MS);
  await apply(3);
  await sleep(1000);
  writeFiles(cwd, { "app/all.yaml": manifests(version(3)) });
  await cluster.delete(configMap(namespace, "only2"));
  await sleep(SETTLED_MS);
  expect(await watching.next(0)).toEqual([]);

  await cluster.patch(configMap(namespace, "app"), { data: { color: "c1" } });
  expect(await watching.next()).toEqual(["drift ConfigMap app data.color"]);
  expect(watching.events.at(-1).object.drift[0]).toMatchObject({ declared: "c3", live: "c1" });
});

it("follows files that come, break and go", async () => {
  const cluster = testCluster();
  const namespace = await cluster.namespace("files");
  const [app, extra] = [configMap(namespace, "app"), configMap(namespace, "extra")];
  const { watch, write, cwd } = await deployed([app]);
  const watching = watch();
  await watching.next();
  write("app/extra.yaml", manifests([extra]));
  expect(await watching.next()).toEqual(["drift ConfigMap extra missing"]);

  write("app/all.yaml", "kind: [");
  expect(await watching.next()).toEqual(["error"]);
  await cluster.patch(app, label("x"));
  expect(await watching.next()).toEqual(["drift ConfigMap app metadata.labels.x"]);
  write("app/all.yaml", `# moved down\n\n${manifests([app])}`);
  expect(await watching.next()).toEqual(["recovered"]);
  rmSync(path.join(cwd, "app/extra.yaml"));
  expect(await watching.next()).toEqual(["resolved ConfigMap extra"]);
});

it("takes up a new rule, and tells again when it expires, also for standard input", async () => {
  const cluster = testCluster();
  const app = configMap(await cluster.namespace("rules"), "app");
  const { write, cwd } = await deployed([app]);
  await cluster.patch(app, label("x"));
  const watching = new Watching(["-f", "-"], { cwd, env: { KUBECONFIG: cluster.kubeconfig }, input: manifests([app]) });
  await watching.next(2);
  const until = new Date(Date.now() + 12_000).toISOString();
  write("plumbline.yaml", `ignore:\n  - {name: app, path: metadata.labels, reason: sale, until: "${until}"}\n`);
  expect(await watching.next(2)).toEqual(["resolved ConfigMap app", "drift ConfigMap app metadata.labels.x"]);
  expect(watching.events.at(-1).time >= until).toBe(true);
});

it("picks up a new CRD, for declared and undeclared objects, and its removal", async () => {
  const cluster = testCluster();
  const namespace = await cluster.namespace("crds");
  const group = `${uniqueName("watch")}.example.com`;
  const widget = (name: string) => ({
    apiVersion: `${group}/v1`,
    kind: "Widget",
    metadata: { namespace, name },
    spec: { size: 1 },
  });
  const { watch, write, apply } = await deployed([configMap(namespace, "app")]);
  write("app/widget.yaml", manifests([widget("own")]));
  const watching = watch(["--undeclared"]);
  expect(await watching.next(2)).toEqual(["error", "ready"]);

  const crd = schemalessCrd(`widgets.${group}`, "Widget", ["v1"]);
  await installCrd(cluster, crd);
  await apply(widget("own"));
  expect(await watching.next()).toEqual(["recovered"]);
  await cluster.patch(widget("own"), { spec: { extra: true } });
  expect(await watching.next()).toEqual(["drift Widget own spec.extra"]);
  await cluster.kubectl(["create", "-f", "-"], { input: widget("stray") });
  expect(await watching.next()).toEqual(["drift Widget stray undeclared"]);
  await cluster.delete(crd);
  expect((await watching.next(2)).filter((line) => line !== "error").sort()).toEqual([
    "drift Widget own missing",
    "resolved Widget stray",
  ]);
});

it("tells of undeclared objects as they come, are adopted and go, and not of what controllers make", async () => {
  const cluster = testCluster();
  const namespace = await cluster.namespace("strays");
  const { watch, write, apply } = await deployed([configMap(namespace, "app")]);
  const kubectl = (...args: string[]) => cluster.kubectl(args, { namespace });
  await kubectl("create", "configmap", "old", "--from-literal=color=blue");
  const watching = watch(["--undeclared"]);
  expect(await watching.next(2)).toEqual(["ready", "drift ConfigMap old undeclared"]);

  const binding = uniqueName("stray");
  await kubectl("create", "deployment", "debug", "--image=app:1");
  await kubectl("create", "clusterrolebinding", binding, "--clusterrole=view", `--serviceaccount=${namespace}:default`);
  expect((await watching.next(2)).sort()).toEqual([
    `drift ClusterRoleBinding ${binding} undeclared`,
    "drift Deployment debug undeclared",
  ]);
  await kubectl("label", "configmap", "old", "touched-");
  await kubectl("scale", "deployment", "debug", "--replicas=2");
  await apply(configMap(namespace, "another-stacks"));
  write("app/old.yaml", manifests([configMap(namespace, "old")]));
  expect(await watching.next()).toEqual(["resolved ConfigMap old"]);
  await kubectl("delete", "clusterrolebinding", binding);
  expect(await watching.next()).toEqual([`resolved ClusterRoleBinding ${binding}`]);
  write("plumbline.yaml", "ignore:\n  - {kind: Deployment, name: debug, reason: known}\n");
  expect(await watching.next()).toEqual(["resolved Deployment debug"]);
});

describe("a stack", () => {
  const program = (n: number, more = "") => `
    const k8s = require("@pulumi/kubernetes");
    const metadata = (name) => ({ name, annotations: { "pulumi.com/skipAwait": "true" } });
    new k8s.core.v1.ConfigMap("app", { metadata: metadata("app"), data: { color: "c${n}", only${n}: "yes" } });
    new k8s.core.v1.ConfigMap("auto", { data: { color: "c${n}" } });
    new k8s.core.v1.ConfigMap("only${n}", { metadata: metadata("only${n}") });
    new k8s.core.v1.ServiceAccount("bare${n}", { metadata: { name: "bare${n}" } });
    new k8s.apps.v1.Deployment("web", { metadata: metadata("web"), spec: {
      replicas: 0, selector: { matchLabels: { app: "web" } },
      template: { metadata: { labels: { app: "web" } },
        spec: { containers: [{ name: "app", image: "app:${n}", env: [{ name: "ONLY${n}", value: "1" }] }] } } } });
    ${more}`;

  it.each([
    ["plain", ""],
    ["guarded", 'require("pulumi-plumbline").guard();'],
  ])("is deployed, %s, with no event, and then judged as deployed", async (_, guard) => {
    const cluster = testCluster();
    const namespace = await cluster.namespace("stack");
    const stack = await Stack.create({ config: { "kubernetes:namespace": namespace }, program: guard + program(1) });
    succeeded(await stack.up());
    const watching = new Watching(["--stack", stack.name, "--undeclared"], { cwd: stack.directory, env: stack.env });
    expect(await watching.next()).toEqual(["ready"]);
    for (const n of [2, 3]) {
      stack.setProgram(guard + program(n));
      succeeded(await stack.up());
    }
    await sleep(SETTLED_MS);
    await cluster.kubectl(["set", "image", "deployment/web", "app=app:1"], { namespace });
    expect(await watching.next()).toEqual(["drift Deployment web spec.template.spec.containers[name=app].image"]);
    expect(watching.events.at(-1).object.drift[0].declared).toBe("app:3");

    // A kind that is not watched yet, in an update that touches nothing that is.
    stack.setProgram(guard + program(3, `new k8s.rbac.v1.Role("late", { metadata: metadata("late") });`));
    succeeded(await stack.up());
    await cluster.kubectl(["label", "role", "late", "x=1"], { namespace });
    const repaired = guard ? ["resolved Deployment web"] : [];
    expect(await watching.until("drift Role late metadata.labels.x", 90)).toEqual([
      ...repaired,
      "drift Role late metadata.labels.x",
    ]);
  });

  it("is waited out while it updates an object, but a person's edit of that object is not", async () => {
    const cluster = testCluster();
    const namespace = await cluster.namespace("stack");
    const slow = (n: number) => `
      new (require("@pulumi/kubernetes").apps.v1.Deployment)("web", { metadata: { name: "web" }, spec: {
        replicas: 1, selector: { matchLabels: { app: "web" } },
        template: { metadata: { labels: { app: "web" } },
          spec: { containers: [{ name: "app", image: "app:${n}", env: [{ name: "ONLY${n}", value: "1" }] }] } } } });`;
    const stack = await Stack.create({ config: { "kubernetes:namespace": namespace }, program: slow(1) });
    succeeded(await stack.up());
    const watching = new Watching(["--stack", stack.name], { cwd: stack.directory, env: stack.env });
    await watching.next();

    const [home, web] = [{ apiVersion: "v1", kind: "Namespace", name: namespace }, deployment(namespace, "web")];
    await cluster.patch(home, label(FATE_KEY, "pending"));
    stack.setProgram(slow(2));
    const update = stack.up();
    await waitFor("the write", async () => (await cluster.get(web)).spec.template.spec.containers[0].image === "app:2");
    await sleep(SETTLED_MS);
    await cluster.patch(web, label("x"));
    expect(await watching.next()).toEqual(["drift Deployment web metadata.labels.x"]);
    await cluster.patch(home, label(FATE_KEY, null));
    await cluster.kubectl(["delete", "pods", "--all"], { namespace });
    succeeded(await update);
    await sleep(SETTLED_MS);
    await cluster.patch(web, label("x", null));
    expect(await watching.next()).toEqual(["resolved Deployment web"]);

    await cluster.patch(web, label("y"));
    await watching.next();
    succeeded(await stack.destroy());
    expect((await watching.next(2)).sort()).toEqual(["error", "resolved Deployment web"]);
    expect(watching.events.findLast(({ message }) => message).message).toContain("has no Kubernetes objects");
  });
});

it.each(HELM_VERSIONS)(
  "follows Helm %d through an upgrade, a rollback, an install and an uninstall",
  async (version) => {
    const cluster = testCluster();
    const namespace = await cluster.namespace("helm");
    const [helm, chart] = [
      await helmIn(namespace, version),
      tempDirectory(shopChart(`${uniqueName("shop")}.example.com`)),
    ];
    await helm("install", "shop", chart);
    const watching = new Watching(["--release", "*", "-n", namespace, "--undeclared"], {
      env: { KUBECONFIG: cluster.kubeconfig },
    });
    expect(await watching.next()).toEqual(["ready"]);
    await helm("upgrade", "shop", chart, "--set", "image=app:2,color=red,extra=false,size=2");
    await helm("rollback", "shop");
    await helm("upgrade", "shop", chart, "--set", "color=green");
    await helm("install", "second", chart);
    await sleep(SETTLED_MS);
    for (const name of ["shop", "second"]) {
      await cluster.patch(configMap(namespace, name), { data: { color: "red" } });
      expect(await watching.next()).toEqual([`drift ConfigMap ${name} data.color`]);
    }
    expect(watching.events.slice(-2).map(({ object }) => object.drift[0].declared)).toEqual(["green", "blue"]);
    await helm("uninstall", "second");
    await sleep(SETTLED_MS);
    expect(await watching.next()).toEqual(["resolved ConfigMap second"]);
  },
);

it("names the user from an audit log that grows", async () => {
  const app = configMap(await testCluster().namespace("audited"), "app");
  const { watch } = await deployed([app], as(CI));
  const watching = watch(["--audit-log", auditLog()]);
  await watching.next();
  await as(ONCALL).patch(app, label("x"));
  expect(await watching.next()).toEqual(["drift ConfigMap app metadata.labels.x"]);
  expect(watching.events.at(-1).object.drift[0].user).toBe(ONCALL);
});

it("masks a value in its report once that proves to be a secret", async () => {
  const cluster = testCluster();
  const namespace = await cluster.namespace("masks");
  const app = configMap(namespace, "app");
  const login = {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { namespace, name: "login" },
    stringData: { word: "one" },
  };
  const { watch, cwd } = await deployed([app, login]);
  await cluster.patch(app, { data: { color: "later-s3cret-word" } });
  const watching = watch(["-o", "json=report.json"]);
  await watching.next(2);
  const report = () => readFileSync(path.join(cwd, "report.json"), "utf8");
  await waitFor("the report", () => report().includes("s3cret"));
  await cluster.patch(login, { stringData: { word: "later-s3cret-word" } });
  await waitFor("the mask", () => !report().includes("s3cret"));
  expect(await watching.next()).toEqual(["drift Secret login data.word"]);
});

it("waits for a cluster to read a release from, and for a release that was uninstalled", async () => {
  const cluster = testCluster();
  const namespace = await cluster.namespace("helm");
  const [helm, chart] = [await helmIn(namespace, 3), tempDirectory(shopChart(`${uniqueName("shop")}.example.com`))];
  await helm("install", "shop", chart);
  await cluster.patch(configMap(namespace, "shop"), label("x"));
  const { proxy } = await deployed([]);
  proxy.inject(/./, status(503, "ServiceUnavailable"));
  const watching = new Watching(["--release", `${namespace}/shop`], { env: { KUBECONFIG: proxy.kubeconfig() } });
  expect(await watching.next()).toEqual(["error"]);
  proxy.clear();
  expect(await watching.next(3)).toEqual(["recovered", "ready", "drift ConfigMap shop metadata.labels.x"]);
  await helm("uninstall", "shop");
  expect((await watching.next(2)).sort()).toEqual(["error", "resolved ConfigMap shop"]);
  await helm("install", "shop", chart);
  expect(await watching.next()).toEqual(["recovered"]);
});

it("follows a working directory whose link is swapped, and keeps the settings that came through a pipe", async () => {
  const cluster = testCluster();
  const namespace = await cluster.namespace("links");
  const [app, extra] = [configMap(namespace, "app"), configMap(namespace, "extra")];
  await deployed([app]);
  await cluster.patch(app, label("x"));
  const cwd = tempDirectory({ "one/m/all.yaml": manifests([app]), "two/m/all.yaml": manifests([app, extra]) });
  const at = (name: string) => path.join(cwd, name);
  symlinkSync("one", at("current"));
  await mustRun("mkfifo", [at("pipe")]);
  const watching = new Watching(["-C", "current", "-f", "m", "--config", at("pipe")], {
    cwd,
    env: { KUBECONFIG: cluster.kubeconfig },
  });
  await mustRun("tee", [at("pipe")], { input: "ignore:\n  - {name: app, reason: kept}\n" });
  expect(await watching.next()).toEqual(["ready"]);
  symlinkSync("two", at("next"));
  renameSync(at("next"), at("current"));
  expect(await watching.next()).toEqual(["drift ConfigMap extra missing"]);
});
