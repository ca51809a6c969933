import * as pulumi from "@pulumi/pulumi";
import fc from "fast-check";
import path from "node:path";
import { tempDirectory } from "../../support/files";
import { valueOf } from "../../support/mocks";
import { crd, deployment, object, render, widget } from "./fixtures";

const RBAC = "rbac.authorization.k8s.io/v1";

describe("order", () => {
  const ordered = [
    crd("widgets", "Widget"),
    object("v1", "Namespace", "ops"),
    object(RBAC, "Role", "r"),
    object(RBAC, "RoleBinding", "r"),
    deployment(),
    object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "v"),
    widget(),
  ];

  test("does not depend on the order of the list, and the operator's own kinds come last", () =>
    fc.assert(
      fc.asyncProperty(fc.shuffledSubarray(ordered, { minLength: ordered.length }), async (operator) => {
        const { objects } = await render({ operator });
        expect(objects.map(({ kind }) => kind)).toEqual(ordered.map(({ kind }) => kind));
      }),
      { seed: 7, numRuns: 5 },
    ));

  test("among the resources, Namespaces come before the operator and Secrets before the rest", async () => {
    const { objects } = await render({
      resources: [widget(), object("v1", "Secret", "s"), object("v1", "Namespace", "n")],
    });
    expect(objects.map(({ kind }) => kind)).toEqual(["Namespace", "Deployment", "Secret", "Widget"]);
  });
});

describe("manifests", () => {
  test("get the component's namespace unless they name one or have none", async () => {
    const { objects } = await render({
      operator: [crd("zones", "Zone", "Cluster"), object(RBAC, "ClusterRole", "c", { metadata: { namespace: "x" } })],
      resources: [widget("own"), widget("other", { namespace: "b" }), object("example.com/v1", "Zone", "z")],
    });
    expect(Object.fromEntries(objects.map(({ metadata }) => [metadata.name, metadata.namespace]))).toEqual({
      own: "ops",
      other: "b",
    });
  });

  test("are read from files, without the server's fields, and a Secret's values are secret", async () => {
    const directory = tempDirectory({
      "a.yaml":
        "apiVersion: v1\nkind: Secret\nmetadata: {name: s, creationTimestamp: null, uid: u}\nstringData: {a: b}\n",
      "b.json": JSON.stringify({ ...crd("widgets", "Widget"), status: { storedVersions: [] } }),
    });
    const { object } = await render({ operator: directory });
    expect(object("Secret").metadata).toEqual({ name: "s", namespace: "ops" });
    expect(object("Secret").stringData).toEqual({
      [pulumi.runtime.specialSigKey]: expect.any(String),
      value: { a: "b" },
    });
    expect(object("CustomResourceDefinition").status).toBeUndefined();
    expect(object("CustomResourceDefinition").metadata.annotations).toEqual({
      "pulumi.com/waitFor": "condition=Established",
    });
  });

  test.each([
    ["Ready", "condition=Ready"],
    ["Degraded=False", "condition=Degraded=False"],
    [["Ready", "jsonpath={.status.phase}=Up"], '["condition=Ready","jsonpath={.status.phase}=Up"]'],
  ])("wait for %j", async (waitFor, annotation) => {
    const { object } = await render({ resources: [{ manifest: widget("w", { annotations: { a: "b" } }), waitFor }] });
    expect(object("Widget").metadata.annotations).toEqual({ a: "b", "pulumi.com/waitFor": annotation });
  });

  test("lose a placeholder for an injected certificate, and keep a real one", async () => {
    const webhooks = ["Cg==", "", "LS0t"].map((caBundle) => ({ clientConfig: { caBundle } }));
    const operator = [object("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "m", { webhooks })];
    expect((await render({ operator })).objects[0].webhooks).toEqual([
      { clientConfig: {} },
      { clientConfig: {} },
      webhooks[2],
    ]);
  });

  test("lose kubectl's copy of themselves, which would show a Secret's values", async () => {
    const annotations = {
      "kubectl.kubernetes.io/last-applied-configuration": '{"stringData":{"a":"hunter2"}}',
      b: "c",
    };
    const { objects } = await render({ operator: [object("v1", "Secret", "s", { metadata: { annotations } })] });
    expect(objects[0].metadata.annotations).toEqual({ b: "c" });
  });

  test("are not changed", async () => {
    const args = { operator: [deployment()], watchNamespacesEnv: "W", application: {}, resources: [widget()] };
    const before = JSON.stringify(args);
    await render(args);
    expect(JSON.stringify(args)).toBe(before);
  });

  test("keep their names plain beside a secret, and take a key where the name is an Output", async () => {
    const { resources, object } = await render(() => ({
      namespace: pulumi.output("ops"),
      operator: [deployment("m", { containers: [{ name: "main", env: [{ name: "T", value: pulumi.secret("t") }] }] })],
      watchNamespacesEnv: "W",
      resources: [{ manifest: widget("", { name: pulumi.output("made") }), key: "first" }],
    }));
    expect(resources.map(({ name }) => name)).toEqual(["app", "app-m", "app-crds", "app-first"]);
    expect(object("Widget").metadata).toEqual({ name: "made", namespace: "ops" });
    expect(object("Deployment").metadata).toEqual({ name: "m", namespace: "ops" });
    // The mocks mark the whole top-level field that holds a secret.
    expect(object("Deployment").spec.value.template.spec.containers[0].env[0]).toEqual({ name: "W", value: "ops" });
  });
});

test("the outputs name every CRD, and `ready` is something to depend on", async () => {
  const { value } = await render({ operator: [crd("zones", "Zone")], installsCrds: ["widgets.example.com"] });
  expect(await valueOf(value.crds)).toEqual(["zones.example.com", "widgets.example.com"]);
  expect(pulumi.CustomResource.isInstance(await valueOf(value.ready))).toBe(true);
});

describe("the Application", () => {
  const outputs = ({ inputs }: any) => ({ metadata: { ...inputs.metadata, uid: "app-uid" } });

  test("keeps its own CRD from deleteCrds, since it is deleted after that step", async () => {
    const own = crd("applications", "Application", "Namespaced", ["v1beta1"]);
    [own.metadata.name, own.spec.group] = ["applications.app.k8s.io", "app.k8s.io"];
    const args = { operator: [own, crd("zones", "Zone")], deleteCrds: true, application: {} };
    const { resources } = await render(args, { outputs });
    expect(resources.find(({ name }) => name === "app-crds")!.inputs.input.crds).toEqual(["zones.example.com"]);
  });
  const owned = (objects: any[]) =>
    objects
      .filter(({ metadata }) => metadata.ownerReferences?.some(({ uid }: any) => uid === "app-uid"))
      .map(({ metadata }) => metadata.name)
      .sort();
  const operator = [
    deployment(),
    crd("widgets", "Widget"),
    crd("zones", "Zone", "Cluster"),
    object("v1", "ConfigMap", "here", { metadata: { namespace: "ops", ownerReferences: [{ uid: "first" }] } }),
    object("v1", "ConfigMap", "elsewhere", { metadata: { namespace: "b" } }),
    object("v1", "PersistentVolumeClaim", "claim"),
    object(RBAC, "ClusterRole", "role"),
    object("app.k8s.io/v1beta1", "Application", "nested"),
    object("unknown.example.org/v1", "Thing", "of-unknown-scope"),
  ];
  const resources = [widget("near"), widget("far", { namespace: "b" }), object("example.com/v1", "Zone", "zone")];

  test("is opt-in", async () => {
    expect((await render({})).objects.map(({ kind }) => kind)).toEqual(["Deployment"]);
  });

  test("owns the operator's objects in its namespace, beside any owner they have", async () => {
    const { objects, object } = await render({ operator, resources, application: {} }, { outputs });
    expect(owned(objects)).toEqual(["here", "manager"]);
    expect(object("ConfigMap", "app-ops/here").metadata.ownerReferences).toHaveLength(2);
  });

  test("owns resources on request, under the same rules", async () => {
    const { objects } = await render({ operator, resources, application: { ownResources: true } }, { outputs });
    expect(owned(objects)).toEqual(["here", "manager", "near"]);
  });

  test("is Pending until the last resource is there", async () => {
    const { objects } = await render({ resources: [widget()], application: {} }, { outputs });
    expect(objects.map(({ kind, spec }) => spec?.assemblyPhase ?? kind)).toEqual([
      "Pending",
      "Deployment",
      "Widget",
      "Succeeded",
    ]);
    expect(objects[0].spec.componentKinds).toEqual([
      { group: "apps", kind: "Deployment" },
      { group: "example.com", kind: "Widget" },
    ]);
  });
});

describe("bad arguments", () => {
  const rules = [{ apiGroups: [""], resources: ["pods"], verbs: ["get"] }];
  const secret = object("v1", "Secret", "s", { stringData: { password: "hunter2" } });
  const file = (text: string) => path.join(tempDirectory({ "f.yaml": text }), "f.yaml");

  test.each<[string, object | (() => object), RegExp]>([
    ["a misspelt key", { installCrds: [] }, /installCrds: .*Did you mean "installsCrds"/],
    ["no namespace", { namespace: undefined }, /namespace: is missing/],
    ["a kind for a CRD's name", { installsCrds: ["Widget"] }, /installsCrds\[0\]: "Widget" .*<plural>\.<group>/],
    ["a CRD twice", { operator: [crd("as", "A")], installsCrds: ["as.example.com"] }, /is also bundled/],
    ["no watched namespace, which would mean all", { watchNamespaces: [], rules }, /at least one entry/],
    ["one watched namespace as text", { watchNamespaces: "team", rules }, /"own", "all" or a list/],
    ["watching, with nothing to act on it", { watchNamespaces: "all" }, /has no effect alone/],
    [
      "a rule without groups",
      { rules: [{ resources: ["pods"], verbs: ["get"] }] },
      /rules\[0\]: needs either apiGroups/,
    ],
    ["rules and no workload", { operator: [secret], rules }, /has no Deployment/],
    ["rules and two workloads", { operator: [deployment("a"), deployment("b")], rules }, /workloads: .*: a, b\./],
    ["a wrong workload", { rules, workloads: ["manger"] }, /Did you mean "manager"/],
    ["an object twice", { resources: [widget(), widget("w", { namespace: "ops" })] }, /also given by resources\[0\]/],
    ["an object with no name", { resources: [{ ...secret, metadata: {} }] }, /metadata\.name: is missing/],
    ["an object outside a list", { resources: secret }, /Put it in a list/],
    ["a list in a list", { resources: [[secret]] }, /resources\[0\]: is not a manifest/],
    ["an option in a manifest", { resources: [{ ...widget(), waitFor: "Ready" }] }, /Write \{ manifest/],
    ["a bad condition", { resources: [{ manifest: widget(), waitFor: ".status.up" }] }, /Give a condition type/],
    ["a missing file", { operator: ["nowhere.yaml"] }, /operator\[0\]: .*nowhere\.yaml/],
    ["an empty file", () => ({ operator: file("# nothing\n") }), /holds no Kubernetes objects/],
    ["a list as an Output", () => ({ resources: pulumi.output([]) }), /resources: decides which resources exist/],
    ["a name as an Output", () => ({ resources: [widget("", { name: pulumi.output("a") })] }), /key: "a-fixed-name"/],
    ["a number as a version", { application: { descriptor: { version: 1 } } }, /descriptor\.version: 1 is not valid/],
  ])("%s", async (_, args, message) => {
    const error = await render(args).catch((error) => error);
    expect(error.message).toMatch(/^OperatorApplication "app"/);
    expect(error.message).toMatch(message);
    expect(error.message).not.toContain("hunter2");
  });
});
