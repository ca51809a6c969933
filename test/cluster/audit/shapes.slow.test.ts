import { setTimeout as sleep } from "node:timers/promises";
import { AUDIT_LEVELS, AUDITED_NAMESPACE as namespace } from "../../../dev/cluster/audit";
import { atLevel } from "../../support/audit-events";
import { plumbline } from "../../support/cli";
import { type TestCluster, testCluster, waitFor } from "../../support/cluster";
import { installCrd, schemalessCrd } from "../../support/crds";
import { uniqueName } from "../../support/files";
import { Stack, succeeded } from "../../support/stack";
import { configMap, deployment } from "../cli/support";
import { as, auditLog, checked, CI, DBA, DEVELOPER, eventsWith, kubectl, ONCALL } from "./support";

type Act = (user: TestCluster, object: any) => Promise<unknown>;

const merge =
  (patch: object): Act =>
  (user, object) =>
    user.patch(object, patch);
const edit =
  (code: string): Act =>
  async (user, { kind, metadata }) => {
    const { code: exit, text } = await kubectl(user, ["edit", "-n", namespace, kind, metadata.name, "-o", "json"], {
      edit: code,
    });
    if (exit !== 0) throw new Error(text);
  };
const inPod = (code: string) => edit(`const pod = it.spec.template.spec, [app] = pod.containers; ${code}`);

function workload(pod: object = {}, app: object = {}) {
  const object = deployment(namespace, "");
  const { spec } = object.spec.template;
  Object.assign(object.spec, { selector: { matchLabels: { a: "b" } } });
  object.spec.template = {
    metadata: { labels: { a: "b" } },
    spec: { containers: [{ ...spec.containers[0], ...app }], ...pod },
  };
  return object;
}
const rule = (resource: string) => ({ apiGroups: [""], resources: [resource], verbs: ["get"] });
const role = { apiVersion: "rbac.authorization.k8s.io/v1", kind: "Role", rules: [rule("pods"), rule("secrets")] };
const group = `${uniqueName("audit")}.example.com`;
const gadget = { apiVersion: `${group}/v1`, kind: "Gadget", spec: { size: 1, parts: [{ name: "a", count: 1 }] } };
const service = { apiVersion: "v1", kind: "Service", spec: { ports: [{ name: "web", port: 80 }] } };
const init = (name: string) => ({ name, image: "init:1" });

/** On-call makes the change, and the developer then changes something beside it, with the same tool. */
const SHAPES: Record<string, [object: object, finding: RegExp, change: Act, beside: Act]> = {
  "a container": [
    workload(),
    /name=debug\]$/,
    inPod(`pod.containers.push({ name: "debug", image: "debug:1" })`),
    inPod(`app.image = "app:2"`),
  ],
  "a toleration": [
    workload(),
    /key=gpu\]$/,
    inPod(`pod.tolerations = [{ key: "gpu", operator: "Exists" }]`),
    inPod(`pod.tolerations.unshift({ key: "spot", operator: "Exists" })`),
  ],
  "a quantity": [
    workload({}, { resources: { limits: { cpu: "1", memory: "1Gi" } } }),
    /cpu$/,
    inPod(`app.resources.limits.cpu = "0.5"`),
    inPod(`app.resources.limits.memory = "2Gi"`),
  ],
  "a value that went back to its default": [
    workload({}, { imagePullPolicy: "Always" }),
    /imagePullPolicy$/,
    inPod(`delete app.imagePullPolicy`),
    inPod(`app.image = "app:2"`),
  ],
  "a removed probe": [
    workload({}, { livenessProbe: { tcpSocket: { port: 80 } } }),
    /livenessProbe$/,
    inPod(`delete app.livenessProbe`),
    inPod(`app.image = "app:2"`),
  ],
  "a field that $retainKeys drops": [
    workload({ volumes: [{ name: "data", emptyDir: {} }] }),
    /emptyDir$/,
    inPod(`pod.volumes = [{ name: "data", hostPath: { path: "/data" } }]`),
    inPod(`pod.volumes[0].hostPath.path = "/other"`),
  ],
  "an order": [
    workload({ initContainers: [init("a"), init("b")] }),
    /initContainers$/,
    inPod(`pod.initContainers.reverse()`),
    inPod(`pod.initContainers[0].image = "init:2"`),
  ],
  "a verb in a rule": [
    role,
    /verbs/,
    edit(`it.rules[1].verbs.push("delete")`),
    edit(`it.rules[0].resources.push("services")`),
  ],
  "a removed rule": [role, /rules\[1\]$/, edit(`it.rules.pop()`), edit(`it.rules[0].verbs.push("list")`)],
  "a port": [
    service,
    /port=443/,
    edit(`it.spec.ports.push({ name: "tls", port: 443 })`),
    edit(`it.spec.ports[0].targetPort = 8080`),
  ],
  "a finalizer": [
    { ...configMap(namespace, ""), metadata: { finalizers: ["example.com/a", "example.com/b"] } },
    /finalizers\[0\]/,
    edit(`it.metadata.finalizers.shift()`),
    edit(`it.metadata.finalizers.push("example.com/c")`),
  ],
  "an item of a custom resource": [
    gadget,
    /count$/,
    merge({ spec: { parts: [{ name: "a", count: 2 }] } }),
    merge({ spec: { parts: [{ name: "b" }, { name: "a", count: 2 }] } }),
  ],
};

beforeAll(async () => {
  await testCluster().apply({ apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } });
  await installCrd(testCluster(), schemalessCrd(`gadgets.${group}`, "Gadget", ["v1"]));
});

const usersOf = ({ user, candidates }: any) => (user ? [user] : candidates?.map((it: any) => it.user));

it.each(Object.entries(SHAPES))("finds who is behind %s", async (_, [shape, path, change, beside]: any) => {
  const name = uniqueName("shape");
  const object = { ...shape, metadata: { ...shape.metadata, name, namespace } };
  await as(CI).apply(object, { fieldManager: "helm" });
  await change(as(ONCALL), object);
  await beside(as(DEVELOPER), object);
  const attribute = await checked([object]);
  const users: Record<string, unknown> = {};
  for (const level of AUDIT_LEVELS) {
    const [reported] = await attribute(eventsWith(name).map((event) => atLevel(event, level)));
    users[level] = usersOf(reported!.drift.find((finding) => path.test(finding.path)));
  }
  expect(users).toEqual({
    Metadata: [DEVELOPER, ONCALL],
    Request: expect.arrayContaining([ONCALL]),
    RequestResponse: [ONCALL],
  });
});

it("lists both who added a variable and who changed its value", async () => {
  const object = deployment(namespace, uniqueName("shape"));
  const target = `deployment/${object.metadata.name}`;
  await as(CI).apply(object, { fieldManager: "helm" });
  await as(ONCALL).kubectl(["set", "env", target, "DEBUG=1"], { namespace });
  await as(DBA).kubectl(["set", "env", target, "DEBUG=2"], { namespace });
  const [reported] = await (await checked([object]))(eventsWith(object.metadata.name));
  expect(reported!.drift.map(usersOf)).toEqual([[DBA, ONCALL]]);
});

it("tells a lone edit with no bodies from two, in a log that starts after the deployment", async () => {
  const prefix = uniqueName("late");
  const [one, two] = ["one", "two"].map((name) => configMap(namespace, `${prefix}-${name}`, { a: "1", b: "1" }));
  for (const object of [one, two]) await as(CI).apply(object, { fieldManager: "helm" });
  await as(DBA).patch(two, { data: { a: "2" } });
  await sleep(1000);
  const before = eventsWith(prefix).length;
  for (const object of [one, two]) await as(ONCALL, "Metadata").patch(object, { data: { b: "2" } });
  const reported = await (await checked([one, two]))(eventsWith(prefix).slice(before));
  const unsure = [undefined, "the audit log may begin after this was done"];
  expect(reported.flatMap(({ drift }) => drift.map(({ user, note }) => [user, note]))).toEqual([
    [ONCALL, undefined],
    unsure,
    unsure,
  ]);
});

it("names who deleted the CRD of a missing object", async () => {
  const other = `${uniqueName("audit")}.example.com`;
  const crd = schemalessCrd(`widgets.${other}`, "Widget", ["v1"]);
  const object = { apiVersion: `${other}/v1`, kind: "Widget", metadata: { name: "one", namespace } };
  await installCrd(testCluster(), crd);
  await as(CI).apply(object, { fieldManager: "helm" });
  await as(DBA).delete(crd);
  await waitFor("the CRD to go", async () => !(await testCluster().get(crd)));
  const [, reported] = await (await checked([crd, object]))(eventsWith(other).filter(({ objectRef }) => objectRef));
  expect(reported).toMatchObject({ status: "missing", user: DBA });
});

it("names the users of a stack, though the server logs none of Pulumi's applies", async () => {
  const name = uniqueName("stack");
  const program = (version: string, guard = "") => `
    ${guard}
    const k8s = require("@pulumi/kubernetes");
    const labels = { changed: "1", again: "1", removed: "1", version: "${version}" };
    const metadata = { name: "${name}", namespace: "${namespace}", annotations: { "pulumi.com/patchForce": "true" } };
    new k8s.core.v1.ConfigMap("app", { metadata: { ...metadata, labels } });
    new k8s.core.v1.Service("app", { metadata, spec: { type: "ExternalName", externalName: "example.com" } });`;
  const label = (user: string, labels: object) => as(user).patch(configMap(namespace, name), { metadata: { labels } });
  const deleteService = (user: string) => as(user).delete({ apiVersion: "v1", kind: "Service", namespace, name });
  const stack = await Stack.create({ program: program("1") });
  succeeded(await stack.up());
  await label(DBA, { again: "2" });
  await deleteService(DBA);
  succeeded(await stack.refresh());
  succeeded(await stack.up());
  await label(ONCALL, { again: "2" });

  async function users() {
    const args = ["diff", "--state", "-", "--audit-log", auditLog(), "-o", "json"];
    const { stdout } = await plumbline(args, { env: stack.env, input: JSON.stringify(await stack.export()) });
    const changes = JSON.parse(stdout).objects.flatMap((it: any) => (it.status === "missing" ? it : it.drift));
    return Object.fromEntries(changes.map((it: any) => [it.path?.split(".").at(-1) ?? it.kind, usersOf(it)]));
  }
  expect(await users()).toEqual({ again: [ONCALL] });

  await label(DEVELOPER, { changed: "2", added: "2" });
  await stack.setProgram(program("2", `require("pulumi-plumbline").guard({ mode: "warn" });`));
  succeeded(await stack.up());
  await label(DBA, { removed: null });
  await deleteService(ONCALL);
  expect(await users()).toMatchObject({ changed: [DEVELOPER], added: [DEVELOPER], removed: [DBA], Service: [ONCALL] });
});
