import { freePort } from "../../../dev/ports";
import { testCluster, waitFor } from "../../support/cluster";
import { schemalessCrd } from "../../support/crds";
import { uniqueName } from "../../support/files";
import { Stack, succeeded } from "../../support/stack";
import { crdNamed, deployment, namespaceNamed, programOf } from "./manifests";
import { runOperator } from "./run-operator";

// One installation's life, in order: each test starts from where the one before it ended.
const cluster = testCluster();
const [home, east, west] = [uniqueName("operator"), uniqueName("east"), uniqueName("west")];
const group = `${home}.example.com`;
const crd = crdNamed(`widgets.${group}`);
const widgets = { apiVersion: `${group}/v1`, kind: "Widget" };
const webhook = { apiVersion: "admissionregistration.k8s.io/v1", kind: "ValidatingWebhookConfiguration" };
const rbac = "rbac.authorization.k8s.io/v1";

let stack: Stack;
let operator: ReturnType<typeof runOperator>;
let port: number;

function program({ delay = 0, level = "info", ...more }: Record<string, unknown> = {}): string {
  const env = {
    GROUP: group,
    CRD: JSON.stringify(schemalessCrd(crd.name, "Widget", ["v1"])),
    CRD_DELAY_SECONDS: String(delay),
    WEBHOOK_PORT: String(port),
  };
  const hook = {
    name: group,
    admissionReviewVersions: ["v1"],
    sideEffects: "None",
    clientConfig: { url: `https://127.0.0.1:${port}/` },
    rules: [{ operations: ["UPDATE", "DELETE"], apiGroups: [group], apiVersions: ["*"], resources: ["widgets"] }],
  };
  const widget = (namespace: string, spec: object) => ({ ...widgets, metadata: { name: "main", namespace }, spec });
  const args = {
    namespace: home,
    // The worst order.
    operator: [
      { ...webhook, metadata: { name: group }, webhooks: [hook] },
      deployment("widget-operator", env),
      { apiVersion: "v1", kind: "Secret", metadata: { name: "serving-certificate" } },
      { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "settings" }, data: { level } },
      namespaceNamed(home),
    ],
    installsCrds: [crd.name],
    watchNamespaces: [east, west],
    watchNamespacesEnv: "WATCH_NAMESPACE",
    rules: [
      { apiGroups: [group], resources: ["widgets", "widgets/status"], verbs: ["list", "patch"] },
      { apiGroups: [""], resources: ["secrets"], verbs: ["get"] },
      { apiGroups: ["apiextensions.k8s.io"], resources: ["customresourcedefinitions"], verbs: ["create"] },
      { apiGroups: ["admissionregistration.k8s.io"], resources: ["validatingwebhookconfigurations"], verbs: ["patch"] },
    ],
    clusterRules: [
      { apiGroups: [""], resources: ["secrets"], resourceNames: ["serving-certificate"], verbs: ["patch"] },
    ],
    resources: [
      { manifest: widget(east, { size: 1, credentials: "login" }), waitFor: "Ready", timeoutSeconds: 120 },
      { manifest: widget(west, { size: 2 }), waitFor: "Ready", timeoutSeconds: 120 },
      { apiVersion: "v1", kind: "Secret", metadata: { name: "login", namespace: east }, stringData: { key: "value" } },
    ],
    ...more,
  };
  const outside = { ...widgets, metadata: { name: "outside", namespace: west }, spec: {} };
  return programOf(
    args,
    `new k8s.apiextensions.CustomResource("outside", ${JSON.stringify(outside)}, { dependsOn: app.ready });`,
  );
}

async function expectAllGone(): Promise<void> {
  const leftovers = await Promise.all([
    cluster.get({ apiVersion: "apps/v1", kind: "Deployment", namespace: home, name: "widget-operator" }),
    cluster.get({ ...webhook, name: group }),
    ...["ClusterRole", "ClusterRoleBinding"].map((kind) =>
      cluster.get({ apiVersion: rbac, kind, name: `app:${home}` }),
    ),
    ...["Role", "RoleBinding"].flatMap((kind) =>
      [east, west].map((namespace) => cluster.get({ apiVersion: rbac, kind, namespace, name: "app" })),
    ),
    cluster.get({ apiVersion: "v1", kind: "Secret", namespace: east, name: "login" }),
  ]);
  expect(leftovers.filter(Boolean)).toEqual([]);
}

async function expectCleanRemoval(): Promise<void> {
  for (const namespace of [east, west]) {
    expect(operator.log).toContain(`admitted DELETE ${namespace}/main`);
    expect(operator.log).toContain(`finalized ${namespace}/main`);
  }
  operator.log.length = 0;
  expect(await cluster.list(widgets)).toEqual([]);
  await expectAllGone();
  for (const kept of [crd, namespaceNamed(home)])
    expect((await cluster.get(kept)).metadata.deletionTimestamp).toBeUndefined();
}

beforeAll(async () => {
  port = await freePort();
  await Promise.all([east, west].map((name) => cluster.create(namespaceNamed(name))));
  stack = await Stack.create({ program: program({ delay: 45 }) });
  operator = runOperator(cluster, home, "widget-operator");
});

afterAll(async () => {
  await operator.stop();
  await cluster.delete({ ...webhook, name: group });
});

test("the first preview lists the resources, though their CRD does not exist", async () => {
  const { changes } = succeeded(await stack.preview());
  expect(changes).toMatchObject({ [`Widget app-${east}/main`]: "create", [`Widget app-${west}/main`]: "create" });
  expect(await cluster.get(crd)).toBeUndefined();
});

test("one up waits 45 seconds for the CRD, then for each resource's condition", async () => {
  const { text } = succeeded(await stack.up());
  expect(text).toMatch(new RegExp(`Waiting \\(\\d+s of 300s\\): CRD ${crd.name} does not exist`));
  const stored = (await stack.export()).deployment.resources.filter(({ urn }: any) => /Widget::app-/.test(urn));
  const ready = { conditions: [{ type: "Ready", status: "True" }] };
  expect(stored.map(({ outputs }: any) => outputs.status)).toEqual([ready, ready]);
});

test("the operator may act in the watched namespaces and in no other", async () => {
  const may = async (namespace?: string) => {
    const resourceAttributes = { namespace, group, resource: "widgets", verb: "list" };
    const spec = { user: `system:serviceaccount:${home}:app`, resourceAttributes };
    return (await cluster.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", { spec })).status
      .allowed;
  };
  expect(await Promise.all([east, west, home, "default", undefined].map(may))).toEqual([
    true,
    true,
    false,
    false,
    false,
  ]);
});

test("the operator's status, finalizers and certificates are not drift", async () => {
  expect((await cluster.get({ ...webhook, name: group })).webhooks[0].clientConfig.caBundle).toBeDefined();
  const { diagnostics } = succeeded(await stack.preview({ args: ["--expect-no-changes"] }));
  expect(diagnostics).toEqual([]);
});

test("a hand edit is drift, and replacing the operator's ConfigMap replaces no resource", async () => {
  await cluster.patch({ ...widgets, namespace: east, name: "main" }, { spec: { debug: true } });
  stack.setProgram(program({ delay: 45, level: "debug" }));
  const { changes } = succeeded(await stack.preview());
  expect(changes).toEqual({ [`Widget app-${east}/main`]: "update", "ConfigMap app-settings": "replace" });
});

test("destroy, without the program, leaves nothing stuck and keeps the CRD and the Namespace", async () => {
  succeeded(await stack.destroy());
  await expectCleanRemoval();
});

test("a second up works, and taking the component out of the program removes it as cleanly", async () => {
  stack.setProgram(program());
  succeeded(await stack.up());
  expect(await cluster.list(widgets)).toHaveLength(3);
  stack.setProgram("");
  succeeded(await stack.up());
  await expectCleanRemoval();
});

describe("deleteCrds", () => {
  const foreign = { ...widgets, metadata: { name: "foreign", namespace: west }, spec: {} };

  test("refuses while an object from outside the stack exists, and leaves the operator running", async () => {
    stack.setProgram(program({ deleteCrds: true }));
    succeeded(await stack.up());
    await cluster.create(foreign);
    const { code, text } = await stack.pulumi(["destroy", "--yes", "--run-program"]);
    expect(code).not.toBe(0);
    expect(text).toContain(
      `deleteCrds will refuse, once the resources are deleted, while these exist: Widget ${west}/foreign.`,
    );
    expect(text).toContain(`would destroy objects from outside this stack: Widget ${west}/foreign.`);
    expect((await cluster.get(foreign)).metadata.deletionTimestamp).toBeUndefined();
    expect((await cluster.get(crd)).metadata.deletionTimestamp).toBeUndefined();
  });

  test("removes the CRD once that object has gone, and then the empty Namespace", async () => {
    await cluster.delete(foreign);
    await waitFor("the operator to finalize it", () => operator.log.includes(`finalized ${west}/foreign`));
    succeeded(await stack.destroy({ args: ["--run-program"] }));
    expect(await cluster.get(crd)).toBeUndefined();
    expect(await cluster.get(namespaceNamed(home))).toBeUndefined();
    await expectAllGone();
  });
});
