import { plumbline } from "../../support/cli";
import { testCluster } from "../../support/cluster";
import { installCrd, schemalessCrd } from "../../support/crds";
import { FaultProxy } from "../../support/fault-proxy";
import { uniqueName } from "../../support/files";

const cluster = testCluster();
// A kind of its own, so that other tests' objects do not lengthen its list.
const group = `${uniqueName("spread")}.example.com`;
const namespaces = Array.from({ length: 12 }, () => uniqueName("team"));
const tenants = namespaces.map((namespace) => ({
  apiVersion: `${group}/v1`,
  kind: "Tenant",
  metadata: { namespace, name: "main" },
  spec: { seats: 5 },
}));

beforeAll(async () => {
  await installCrd(cluster, schemalessCrd(`tenants.${group}`, "Tenant", ["v1"]));
  await Promise.all(
    namespaces.map((name) => cluster.create({ apiVersion: "v1", kind: "Namespace", metadata: { name } })),
  );
  await Promise.all(tenants.slice(1).map((tenant) => cluster.apply(tenant, { fieldManager: "kubectl" })));
  await cluster.patch(tenants[1]!, [{ op: "replace", path: "/spec/seats", value: 9 }]);
});

async function readsOfDiff(kubeconfig: string): Promise<string[]> {
  const proxy = await FaultProxy.start(kubeconfig);
  try {
    const options = { input: JSON.stringify(tenants), env: { KUBECONFIG: proxy.kubeconfig() } };
    const { objects } = JSON.parse((await plumbline(["diff", "-f", "-", "-o", "json"], options)).stdout);
    const statusIn = (namespace: string) => objects.find((it: any) => it.namespace === namespace).status;
    expect(namespaces.map(statusIn)).toEqual(["missing", "drifted", ...Array(10).fill("clean")]);
    return proxy.seen(/^GET .*\/tenants/).map(({ path }) => (path.includes("/namespaces/") ? "within" : "across"));
  } finally {
    await proxy.stop();
  }
}

test("objects in many namespaces are read in one list", async () => {
  expect(await readsOfDiff(cluster.kubeconfig)).toEqual(["across"]);
});

test("credentials for those namespaces alone find the same, and are refused once", async () => {
  const rules = [{ apiGroups: [group], resources: ["tenants"], verbs: ["get", "list"] }];
  const rbac = "rbac.authorization.k8s.io";
  const subjects = [{ kind: "Group", apiGroup: rbac, name: `system:serviceaccounts:${namespaces[0]}` }];
  for (const namespace of namespaces.slice(1)) {
    const common = { apiVersion: `${rbac}/v1`, metadata: { namespace, name: "reader" } };
    const roleRef = { apiGroup: rbac, kind: "Role", name: "reader" };
    await cluster.create({ ...common, kind: "Role", rules });
    await cluster.create({ ...common, kind: "RoleBinding", subjects, roleRef });
  }
  const kubeconfig = await cluster.kubeconfigFor({ namespace: namespaces[0]!, rules });
  expect(await readsOfDiff(kubeconfig)).toEqual(["across", ...Array(12).fill("within")]);
});
