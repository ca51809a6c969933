import { crd, deployment, object, render } from "./fixtures";

const verbs = ["get"];
const pods = { apiGroups: [""], resources: ["pods"], verbs };
const podSpec = (workload: any) => workload.spec.template.spec;

/** `{ "Role a": ["/pods"] }`, after checking that each role has its binding. */
async function grants(args: object) {
  const { objects } = await render(args);
  const roles = objects.filter(({ kind }) => kind.endsWith("Role"));
  const bindings = objects.filter(({ kind }) => kind.endsWith("Binding"));
  expect(bindings.map(({ roleRef, metadata }) => [roleRef.kind, roleRef.name, metadata.namespace]).sort()).toEqual(
    roles.map(({ kind, metadata }) => [kind, metadata.name, metadata.namespace]).sort(),
  );
  const named = (rule: any) =>
    rule.nonResourceURLs ?? rule.resources.map((each: string) => `${rule.apiGroups}/${each}`);
  return Object.fromEntries(
    roles.map(({ kind, metadata, rules }) => [`${kind} ${metadata.namespace ?? metadata.name}`, rules.flatMap(named)]),
  );
}

describe("rules", () => {
  test.each([
    [undefined, { "Role ops": ["/pods"] }],
    [["a", "b"], { "Role a": ["/pods"], "Role b": ["/pods"] }],
    ["all", { "ClusterRole app:ops": ["/pods"] }],
  ])("are granted where the operator watches: %j", async (watchNamespaces, expected) => {
    expect(await grants({ watchNamespaces, rules: [pods] })).toEqual(expected);
  });

  test("give the cluster only what has no namespace", async () => {
    const rules = [
      { apiGroups: ["", "storage.k8s.io"], resources: ["secrets", "nodes/proxy", "storageclasses"], verbs },
      { apiGroups: ["example.com"], resources: ["widgets", "zones", "regions/status"], verbs },
      { nonResourceURLs: ["/metrics"], verbs },
    ];
    const installsCrds = ["widgets.example.com", { name: "regions.example.com", scope: "Cluster" }];
    const found = await grants({ operator: [deployment(), crd("zones", "Zone", "Cluster")], installsCrds, rules });
    expect(found["ClusterRole app:ops"]).toEqual([
      "/metrics",
      "/nodes/proxy",
      "storage.k8s.io/storageclasses",
      "example.com/zones",
      "example.com/regions/status",
    ]);
    expect(found["Role ops"]).toEqual(expect.arrayContaining(["/secrets", "example.com/widgets"]));
  });

  test("with a wildcard reach the operator's own cluster-scoped kinds, and no built-in one", async () => {
    const rules = [{ apiGroups: ["*"], resources: ["*"], verbs }];
    expect(await grants({ operator: [deployment(), crd("zones", "Zone", "Cluster")], rules })).toEqual({
      "Role ops": ["*/*"],
      "ClusterRole app:ops": ["example.com/zones", "example.com/zones/status", "example.com/zones/finalizers"],
    });
  });

  test("keep their resource names, and clusterRules are not split", async () => {
    const named = { ...pods, resourceNames: ["one"] };
    const { object } = await render({ rules: [named], clusterRules: [pods] });
    expect([object("Role").rules, object("ClusterRole").rules]).toEqual([[named], [pods]]);
  });
});

describe("the account", () => {
  test("is made for a workload that names none, so that the default account gains nothing", async () => {
    const { object } = await render({ rules: [pods], watchNamespaces: ["a"] });
    expect(object("ServiceAccount").metadata).toEqual({ name: "app", namespace: "ops" });
    expect(podSpec(object("Deployment")).serviceAccountName).toBe("app");
    expect(object("RoleBinding").subjects).toEqual([{ kind: "ServiceAccount", name: "app", namespace: "ops" }]);
  });

  test("is the chosen workload's own, and other workloads are left alone", async () => {
    const operator = [
      deployment("a", { serviceAccountName: "sa" }),
      deployment("b"),
      object("v1", "ServiceAccount", "sa"),
    ];
    const { object: find } = await render({ operator, rules: [pods], workloads: ["a"], watchNamespacesEnv: "W" });
    expect(find("ServiceAccount").metadata.name).toBe("sa");
    expect(find("RoleBinding").subjects).toEqual([{ kind: "ServiceAccount", name: "sa", namespace: "ops" }]);
    expect(find("Deployment", "app-b").spec).toEqual(deployment("b").spec);
  });
});

describe("the variable", () => {
  test.each([
    ["own", "ops"],
    [["a", "b"], "a,b"],
    ["all", ""],
  ])("for %j is %j, in place of the manifest's own", async (watchNamespaces, value) => {
    const env = [
      { name: "A", value: "1" },
      { name: "W", valueFrom: { fieldRef: {} } },
    ];
    const operator = [deployment("m", { containers: [{ name: "main", env }, { name: "side" }] })];
    const { object } = await render({ operator, watchNamespaces, watchNamespacesEnv: "W" });
    expect(podSpec(object("Deployment")).containers.map(({ env }: any) => env)).toEqual([
      [env[0], { name: "W", value }],
      [{ name: "W", value }],
    ]);
  });
});
