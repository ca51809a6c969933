import path from "node:path";
import { readFileSync } from "node:fs";
import { formatYaml, parseYaml } from "../../../sdk/input/yaml/yaml";
import { startTestCluster, testCluster } from "../../support/cluster";
import { tempDirectory } from "../../support/files";
import { Stack, succeeded } from "../../support/stack";
import { asAdmin, configMap, reportOf } from "./support";

// A stack that does not use this library.
const program = `
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";

const config = new pulumi.Config();
const namespace = config.require("namespace");
const password = config.requireSecret("password");
const version = config.get("version") ?? "1";
const far = new k8s.Provider("far", { kubeconfig: pulumi.secret(config.require("far")) });

const labels = { app: "web" };
new k8s.apps.v1.Deployment("web", {
  metadata: { namespace, annotations: { "pulumi.com/skipAwait": "true" } },
  spec: {
    replicas: 0,
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { containers: [{ name: "app", image: "app:" + version, env: [{ name: "P", value: password }] }] } },
  },
});
new k8s.core.v1.Secret("login", { metadata: { namespace }, stringData: { password } });
new k8s.core.v1.ConfigMap("url", { metadata: { namespace, name: pulumi.secret("correct-horse-name") }, data: { url: pulumi.interpolate\`db://\${password}\` } });
new k8s.core.v1.ConfigMap("tuned", { metadata: { namespace }, data: { size: "1" } }, { ignoreChanges: ["data.size"] });
const both = new k8s.core.v1.ConfigMap("both", { metadata: { namespace, name: "both" }, data: { a: "1" } });
new k8s.core.v1.ConfigMapPatch("part", { metadata: { namespace, name: "both" }, data: { b: "1" } }, { dependsOn: both });
new k8s.core.v1.Pod("precious", { metadata: { namespace }, spec: { containers: [{ name: "app", image: "app:1" }] } }, { protect: true });
new k8s.core.v1.ServiceAccount("lost", { metadata: { namespace, labels: { version } } });
new k8s.core.v1.ConfigMapPatch("shared", { metadata: { namespace, name: "shared" }, data: { ours: version } });
new k8s.core.v1.ConfigMap("remote", { metadata: { namespace: "default" }, data: { a: "1" } }, { provider: far });
k8s.core.v1.ServiceAccount.get("read", namespace + "/default");
`;

const PASSWORD = "correct-horse-battery";
const EDITED = "edited-by-hand-value";
const near = testCluster();
let far: Awaited<ReturnType<typeof startTestCluster>>;
let stack: Stack;
let namespace: string;
let stored: Record<string, any>;

const inProject = (env: object = {}) => ({ cwd: stack.directory, env: { ...stack.env, ...env } });

/** Results by the resource's name in the program. */
async function check(args: string[], env: object = {}) {
  const report = await reportOf(args, inProject(env));
  const byName = Object.fromEntries(report.objects.map((it) => [it.urn.split("::").at(-1), it]));
  for (const value of [PASSWORD, EDITED, "correct-horse-name"]) {
    expect(report.text).not.toContain(value);
    expect(report.text).not.toContain(Buffer.from(value).toString("base64"));
  }
  const notClean = Object.entries(byName).filter(([, it]) => it.status !== "clean");
  return { ...report, byName, notClean: Object.fromEntries(notClean.map(([name, it]) => [name, it.status])) };
}

const diff = (...flags: string[]) => check(["diff", "--stack", stack.name, ...flags]);

beforeAll(async () => {
  [far, namespace] = await Promise.all([startTestCluster(), near.namespace("stack")]);
  await near.create(configMap(namespace, "shared", { theirs: "1" }));
  const config = { namespace, far: readFileSync(far.kubeconfig, "utf8") };
  stack = await Stack.create({ program, config, secrets: { password: PASSWORD } });
  succeeded(await stack.up());
  const { resources } = (await stack.export()).deployment;
  stored = Object.fromEntries(resources.map((it: any) => [it.urn.split("::").at(-1), it.outputs]));
}, 300_000);
afterAll(() => far?.stop());

test("a stack with auto-names, secrets and two clusters is clean, whatever the ambient cluster of an explicit provider", async () => {
  const { code, byName, notClean, stderr } = await diff();
  expect(Object.keys(byName).sort()).toEqual("both login lost part precious remote shared tuned url web".split(" "));
  expect({ code, notClean, stderr }).toEqual({ code: 0, notClean: {}, stderr: "" });
  expect([byName.web.server, byName.remote.server]).toEqual([near.server, far.server]);
});

test("one kubeconfig for both clusters is matched to the providers by server", async () => {
  const [a, b] = [near, far].map((it) => parseYaml(readFileSync(it.kubeconfig, "utf8"), "kubeconfig")[0]!.value as any);
  const both = (key: string) => [a, b].map((it, at) => ({ ...it[key][0], name: `c${at}` }));
  const contexts = ["c0", "c1"].map((name) => ({ name, context: { cluster: name, user: name } }));
  const merged = formatYaml({ clusters: both("clusters"), users: both("users"), contexts, "current-context": "c1" });
  expect((await diff("--kubeconfig", path.join(tempDirectory({ merged }), "merged"))).notClean).toEqual({});
  expect((await diff("--kubeconfig", near.kubeconfig)).notClean).toEqual({ remote: "error" });
});

test("without the passphrase, objects with secrets are unchecked", async () => {
  const { notClean, stderr } = await check(["diff", "--stack", stack.name], { PULUMI_CONFIG_PASSPHRASE: "wrong" });
  expect(notClean).toEqual({ web: "unchecked", login: "unchecked", url: "unchecked", remote: "error" });
  expect(stderr).toContain("could not be decrypted");
});

test("a stack that does not exist is an error", async () => {
  const { code, stderr } = await asAdmin(["diff", "--stack", "absent"], inProject());
  expect([code, stderr]).toEqual([2, expect.stringContaining("no stack named 'absent'")]);
});

test("repair refuses a cluster where no stored UID matches", async () => {
  const { code, text } = await asAdmin(
    ["repair", "--stack", stack.name, "--provider", "far", "--kubeconfig", near.kubeconfig, "--yes"],
    inProject(),
  );
  expect([code, text]).toEqual([2, expect.stringContaining("UID")]);
  expect(await near.get(stored.remote)).toBeUndefined();
});

test("edits are found and repaired, and Pulumi then neither plans a change nor meets a conflict", async () => {
  await near.kubectl(["set", "image", `deployment/${stored.web.metadata.name}`, "app=app:edited"], { namespace });
  await near.patch(stored.login, { stringData: { password: EDITED } });
  await near.patch(configMap(namespace, "correct-horse-name"), { data: { url: EDITED } });
  await near.patch(stored.tuned, { data: { size: "2" } });
  await near.patch(stored.shared, { data: { ours: "edited", theirs: "2" } });
  await near.patch(stored.both, { data: { a: "edited", b: "edited" } });
  await near.delete(stored.lost);
  await far.patch(stored.remote, { data: { added: "x" } });

  const found = await diff("--explain");
  const drifted = Object.fromEntries(
    ["web", "login", "url", "shared", "both", "part", "remote"].map((name) => [name, "drifted"]),
  );
  expect([found.code, found.notClean]).toEqual([1, { ...drifted, lost: "missing" }]);
  expect(found.byName.web.drift[0].path).toBe("spec.template.spec.containers[name=app].image");
  expect(found.byName.shared.drift.map((it: any) => it.path)).toEqual(["data.ours"]);

  const state = path.join(tempDirectory({ state: JSON.stringify(await stack.export()) }), "state");
  const sealed = await check(["repair", "--state", state, "--provider", "default", "--dry-run"]);
  expect([sealed.byName.login.status, sealed.byName.login.repair]).toEqual(["unchecked", undefined]);

  expect(await check(["repair", "--stack", stack.name, "--yes"])).toMatchObject({ code: 0 });
  const after = await diff();
  expect(after.notClean).toEqual({});
  expect(after.byName.lost.notices.join()).toContain("UID");
  expect((await near.get(stored.login)).data.password).toBe(Buffer.from(PASSWORD).toString("base64"));
  expect((await near.get(stored.shared)).data).toEqual({ ours: "1", theirs: "2" });
  expect((await near.get(stored.both)).data).toEqual({ a: "1", b: "1" });

  expect(succeeded(await stack.preview({ args: ["--refresh"] })).changes).toEqual({});
  expect(succeeded(await stack.up({ config: { version: "2" } })).changes).toEqual({
    "ConfigMapPatch shared": "update",
    "Deployment web": "update",
    "ServiceAccount lost": "update",
  });
}, 300_000);

test("after a refresh an addition is still drift, and a changed value is lost", async () => {
  await near.kubectl(["set", "env", `deployment/${stored.web.metadata.name}`, "DEBUG=1"], { namespace });
  await far.patch(stored.remote, { data: { a: "edited" } });
  succeeded(await stack.refresh());
  const { notClean, byName } = await diff();
  expect(notClean).toEqual({ web: "drifted" });
  expect(JSON.stringify(byName.web.drift)).toContain("DEBUG");
}, 300_000);

test("repair does not replace what the stack protects", async () => {
  await near.patch(stored.precious, { spec: { activeDeadlineSeconds: 9000 } });
  const { byName } = await check(["repair", "--stack", stack.name, "--allow-replace", "--yes"]);
  expect(byName.precious.repair).toMatchObject({ outcome: "refused", detail: expect.stringContaining("protects") });
  expect((await near.get(stored.precious)).metadata.uid).toBe(stored.precious.metadata.uid);
});
