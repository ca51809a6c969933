import { testCluster } from "../../support/cluster";
import { type Outcome, succeeded } from "../../support/stack";
import { startWebhooks, type Webhooks } from "../../support/webhook";
import { app, podStack, type PodStack } from "./pods";

type Change = [before: object, after: object];

const container = (fields: object) => ({ containers: [{ ...app, ...fields }] });
const tolerate = (...keys: string[]) => ({ tolerations: keys.map((key) => ({ key, operator: "Exists" })) });
const init = (fields: object) => ({ initContainers: [{ name: "init", image: "init:1", ...fields }] });
const meshed = { annotations: { mesh: "on" } };

const IN_PLACE: Record<string, Change> = {
  labels: [{ labels: { kept: "1", gone: "1" } }, { labels: { kept: "2", added: "1" } }],
  annotations: [{}, { annotations: { note: "new" } }],
  "deadline-set": [{}, { activeDeadlineSeconds: 9000 }],
  "deadline-lowered": [{ activeDeadlineSeconds: 9000 }, { activeDeadlineSeconds: 8000 }],
  "toleration-first": [{}, tolerate("a")],
  "toleration-added": [tolerate("a"), tolerate("b", "a")],
  image: [{}, container({ image: "app:2" })],
  "secret-image": [container({ image: "secret:hunter2:1" }), container({ image: "secret:hunter2:2" })],
  "image-of-init": [init({}), init({ image: "init:2" })],
  "image-and-label": [{}, { ...container({ image: "app:2" }), labels: { version: "2" } }],
  "meshed-label": [meshed, { ...meshed, labels: { added: "1" } }],
  "meshed-image": [meshed, { ...meshed, ...container({ image: "app:2" }) }],
};

/** Replaced with no read of the cluster. The provider alone would try to update most of them. */
const REPLACED: Record<string, Change> = {
  env: [container({ env: { A: "1" } }), container({ env: { A: "2" } })],
  "env-from": [{}, container({ envFrom: [{ configMapRef: { name: "settings" } }] })],
  "startup-probe": [container({ startupProbe: { tcpSocket: { port: 80 } } }), {}],
  "resize-policy": [{}, container({ resizePolicy: [{ resourceName: "cpu", restartPolicy: "RestartContainer" }] })],
  resources: [{}, container({ resources: { limits: { cpu: "1" } } })],
  renamed: [{}, container({ name: "other" })],
  "container-added": [{}, { containers: [app, { name: "second", image: "app:1" }] }],
  "init-to-sidecar": [init({}), init({ restartPolicy: "Always" })],
  spread: [
    {},
    { topologySpreadConstraints: [{ maxSkew: 1, topologyKey: "zone", whenUnsatisfiable: "ScheduleAnyway" }] },
  ],
  os: [{}, { os: { name: "linux" } }],
  fqdn: [{}, { setHostnameAsFQDN: true }],
  "image-and-args": [{}, container({ image: "app:2", args: ["--new"] })],
};

/** Only the live Pod tells these from a change in place, or from what the cluster did. */
const REPLACED_AFTER_A_READ: Record<string, Change> = {
  "deadline-raised": [{ activeDeadlineSeconds: 8000 }, { activeDeadlineSeconds: 9000 }],
  "deadline-removed": [{ activeDeadlineSeconds: 8000 }, {}],
  "toleration-removed": [tolerate("a", "b"), tolerate("a")],
  "toleration-changed": [tolerate("a"), tolerate("b")],
  "meshed-env": [meshed, { ...meshed, ...container({ env: { A: "1" } }) }],
};

const ALL = { ...IN_PLACE, ...REPLACED, ...REPLACED_AFTER_A_READ, untouched: [{}, {}], meshed: [meshed, meshed] };
const names = Object.keys(ALL);
const plans = (cases: object, op: string) => Object.fromEntries(Object.keys(cases).map((name) => [`Pod ${name}`, op]));
const PLAN = { ...plans(IN_PLACE, "update"), ...plans({ ...REPLACED, ...REPLACED_AFTER_A_READ }, "replace") };

let stack: PodStack;
let webhooks: Webhooks;
let before: Record<string, string>;
let runs: Record<"first" | "preview" | "off" | "up" | "next" | "last", Outcome>;

function declare(changed: object) {
  const pods = Object.entries(ALL).map(([name, [old, now]]) => [
    name,
    { args: { containers: [app], ...(name in changed ? now : old) } },
  ]);
  stack.declare(Object.fromEntries(pods));
}

beforeAll(async () => {
  stack = await podStack();
  const sidecar = { op: "add", path: "/spec/containers/0", value: { name: "proxy", image: "proxy:1" } };
  const mutate = (pod: any) => (pod.metadata.annotations?.mesh ? [sidecar] : undefined);
  webhooks = await startWebhooks(testCluster(), [
    { apiVersion: "v1", kind: "Pod", namespace: stack.namespace, mutate },
  ]);

  declare({});
  succeeded(await stack.up());
  before = await stack.uids(names);
  const first = await stack.preview();
  declare(REPLACED);
  const off = await stack.preview({ env: { PLUMBLINE_MODE: "off" } });
  declare(ALL);
  const preview = await stack.preview({ args: ["--diff"] });
  runs = {
    first,
    preview,
    off,
    up: await stack.up(),
    next: await stack.preview(),
    last: await stack.preview({ args: ["--refresh"] }),
  };
});

afterAll(() => webhooks?.stop());

test("new Pods are quiet", () => {
  expect(succeeded(runs.first).changes).toEqual({});
});

test("the preview plans an update where the server allows one, and a replacement everywhere else", () => {
  expect(succeeded(runs.preview).changes).toEqual(PLAN);
});

test("with no read, a field that the server will not update still plans a replacement", () => {
  expect(succeeded(runs.off).changes).toMatchObject(plans(REPLACED, "replace"));
});

test("up does what the preview said, and keeps the UID of each Pod that it updates", async () => {
  expect(succeeded(runs.up).changes).toEqual(PLAN);
  const after = await stack.uids(names);
  expect(Object.values(after)).not.toContain(undefined);
  expect(names.filter((name) => after[name] === before[name])).toEqual([
    ...Object.keys(IN_PLACE),
    "untouched",
    "meshed",
  ]);
});

test("the changes in place reach the cluster", async () => {
  const images = async (name: string, list = "containers") =>
    (await stack.live(name)).spec[list].map((it: any) => it.image);
  const tolerated = async (name: string) => (await stack.live(name)).spec.tolerations.map((it: any) => it.key);
  expect((await stack.live("labels")).metadata.labels).toEqual({ kept: "2", added: "1" });
  expect((await stack.live("annotations")).metadata.annotations.note).toBe("new");
  expect((await stack.live("deadline-set")).spec.activeDeadlineSeconds).toBe(9000);
  expect((await stack.live("deadline-lowered")).spec.activeDeadlineSeconds).toBe(8000);
  expect(await tolerated("toleration-first")).toContain("a");
  expect(await tolerated("toleration-added")).toEqual(expect.arrayContaining(["a", "b"]));
  expect(await images("image")).toEqual(["app:2"]);
  expect(await images("image-and-label")).toEqual(["app:2"]);
  expect(await images("image-of-init", "initContainers")).toEqual(["init:2"]);
  expect(await images("meshed-image")).toEqual(["proxy:1", "app:2"]);
});

test("a secret image is changed in place, and is neither shown nor stored in clear", async () => {
  expect((await stack.live("secret-image")).spec.containers[0].image).toBe("hunter2:2");
  expect(runs.preview.text).toContain("app: app:1 => app:2");
  // The kubelet repeats each image in the status, which the provider stores as it comes.
  const stored = JSON.stringify(await stack.export(), (key, value) => (key === "status" ? undefined : value));
  expect((runs.preview.text + runs.up.text + stored).match(/.{0,80}hunter2/g)).toBeNull();
});

test("injected still lists what the cluster added after an update in place", async () => {
  const { made } = await stack.outputs();
  const paths = (name: string) => made[name].injected.map((it: any) => it.path.replace(/access-\w+/, "access"));
  expect(paths("untouched")).toContain("spec.containers[name=app].resources.limits.cpu");
  expect(paths("meshed")).toContain("spec.containers[name=proxy]");
  expect(paths("image")).toEqual(paths("untouched"));
  expect(paths("meshed-label")).toEqual(paths("meshed"));
});

test("the next preview is quiet, with and without a refresh", () => {
  expect(succeeded(runs.next).changes).toEqual({});
  expect(succeeded(runs.last).changes).toEqual({});
});

test("Pods that were changed in place can be changed again, in place or not", async () => {
  const pods = Object.fromEntries(
    Object.entries(ALL).map(([name, [, now]]) => [name, { args: { containers: [app], ...now } }]),
  );
  const changesBy = async (changed: Record<string, object>) => {
    for (const [name, args] of Object.entries(changed)) Object.assign(pods[name]!.args, args);
    stack.declare(pods);
    return succeeded(await stack.up()).changes;
  };
  const second = {
    image: container({ image: "app:1" }),
    "image-and-label": { hostname: "other" },
    "image-of-init": { labels: { added: "1" } },
  };
  expect(await changesBy(second)).toEqual({
    "Pod image": "update",
    "Pod image-and-label": "replace",
    "Pod image-of-init": "update",
  });
  expect(await changesBy({ "image-of-init": init({ image: "init:3" }) })).toEqual({ "Pod image-of-init": "update" });

  expect((await stack.live("image")).spec.containers[0].image).toBe("app:1");
  expect((await stack.live("image-and-label")).spec.containers[0].image).toBe("app:2");
  expect((await stack.live("image-of-init")).spec.initContainers[0].image).toBe("init:3");
});
