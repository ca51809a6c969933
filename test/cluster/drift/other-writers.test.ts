import { Checker, type Checked } from "../../../sdk/check/checker";
import { connect } from "../../../sdk/cluster/cluster";
import { planRepair } from "../../../sdk/drift/repair/plan";
import { testCluster, waitFor } from "../../support/cluster";
import { installCrd, schemalessCrd } from "../../support/crds";
import { configMap, deployment, pod, podSpecOf } from "../../support/objects";

// Manifests, with credentials that can only read: no dry run can make up for a wrong reading of the record.
const cluster = testCluster();
let namespace: string;
let kubeconfig: string;

beforeAll(async () => {
  namespace = await cluster.namespace("writers");
  const clusterRules = [{ apiGroups: ["*"], resources: ["*"], verbs: ["get", "list"] }];
  kubeconfig = await cluster.kubeconfigFor({ namespace, clusterRules });
});

async function check(object: any): Promise<Checked> {
  return new Checker(await connect({ kubeconfig }), { policy: {}, today: "2030-01-01" }).check({
    object,
    origin: { kind: "manifest" },
  });
}

async function differences(object: any): Promise<unknown[]> {
  const { status, drift, pending } = (await check(object)).result;
  return [status, ...[...drift, ...pending].map(({ path }) => path)];
}

const kubectl = (line: string, input?: object) => cluster.kubectl(line.split(" "), { namespace, input });

async function exported(object: any): Promise<any> {
  const live = await cluster.get(object);
  return {
    ...live,
    status: undefined,
    metadata: { ...live.metadata, managedFields: undefined, resourceVersion: undefined },
  };
}

function service(name: string): any {
  const spec = { type: "NodePort", selector: { app: name }, ports: [{ port: 80 }] };
  return { apiVersion: "v1", kind: "Service", metadata: { namespace, name }, spec };
}

function job(name: string): any {
  const template = { spec: { ...pod(namespace).spec, restartPolicy: "Never" } };
  return { apiVersion: "batch/v1", kind: "Job", metadata: { namespace, name }, spec: { suspend: true, template } };
}

it("finds only the edit in an export that is applied on the server's side", async () => {
  const scaled = deployment(namespace, "resent");
  const objects = [service("resent"), job("resent"), pod(namespace, "resent"), scaled];
  for (const object of objects) await cluster.apply(object, { fieldManager: "kustomize-controller" });
  await cluster.patch(scaled, { spec: { replicas: 2 } }, { fieldManager: "keda", subresource: "scale" });
  await waitFor("the Pod to be bound", async () => (await cluster.get(objects[2])).spec.nodeName);
  for (const object of objects) {
    const copy = await exported(object);
    copy.metadata.labels = { ...copy.metadata.labels, team: "blue" };
    await kubectl("apply --server-side --force-conflicts --validate=false -f -", copy);
    expect([object.kind, ...(await differences(object))]).toEqual([object.kind, "drifted", "metadata.labels.team"]);
  }
});

it("finds a node port that was chosen by a server-side apply", async () => {
  const [object, lender] = [service("chosen"), service("lender")];
  await cluster.apply(object, { fieldManager: "kustomize-controller" });
  const { nodePort } = (await cluster.create(lender)).spec.ports[0];
  await cluster.delete(lender);
  const edited = { ...object, spec: { ...object.spec, ports: [{ port: 80, nodePort }] } };
  await kubectl("apply --server-side --validate=false -f -", edited);
  expect(await differences(object)).toEqual(["drifted", "spec.ports[port=80,protocol=TCP].nodePort"]);
});

it("finds a node port that was patched onto a Service that kubectl had applied", async () => {
  const [object, lender] = [service("patched"), service("other-lender")];
  await kubectl("apply --validate=false -f -", object);
  expect(await differences(object)).toEqual(["clean"]);
  const { nodePort } = (await cluster.create(lender)).spec.ports[0];
  await cluster.delete(lender);
  await cluster.patch(object, [{ op: "replace", path: "/spec/ports/0/nodePort", value: nodePort }]);
  expect(await differences(object)).toEqual(["drifted", "spec.ports[port=80,protocol=TCP].nodePort"]);
});

it("finds an edit to a variable that is set twice", async () => {
  const object = deployment(namespace, "twice");
  podSpecOf(object).containers[0].env.push({ name: "A", value: "again" });
  await cluster.create(object, { fieldManager: "helm" });
  expect(await differences(object)).toEqual(["clean"]);
  await cluster.patch(object, [{ op: "replace", path: "/spec/template/spec/containers/0/env/2/value", value: "x" }]);
  const { drift } = (await check(object)).result;
  expect(drift).toMatchObject([{ declared: "again", live: "x", by: "kubectl-patch" }]);
});

it("lets Argo Rollouts move weights and add routes, and not cover for another edit in the same list", async () => {
  const group = `${namespace}.example.com`;
  await installCrd(cluster, schemalessCrd(`routes.${group}`, "Route", ["v1"]));
  const main = (weight: number) => ({
    name: "main",
    route: [
      { destination: "stable", weight: 100 - weight },
      { destination: "canary", weight },
    ],
  });
  const object = {
    apiVersion: `${group}/v1`,
    kind: "Route",
    metadata: { namespace, name: "web" },
    spec: { http: [main(0)] },
  };
  await cluster.create(object, { fieldManager: "helm" });
  const controller = { fieldManager: "rollouts-controller" };
  await cluster.patch(object, { spec: { http: [{ name: "by-header" }, main(20)] } }, controller);
  expect(await differences(object)).toEqual(["clean"]);
  await cluster.patch(object, { spec: { http: [{ ...main(20), timeout: "1s" }] } });
  await cluster.patch(object, { spec: { http: [{ ...main(50), timeout: "1s" }] } }, controller);
  expect(await differences(object)).toEqual(["drifted", "spec.http[name=main].timeout"]);
});

it("does not call an object missing whose kind is served in another version", async () => {
  const object = deployment(namespace, "old");
  await cluster.create(object, { fieldManager: "helm" });
  const { result } = await check({ ...object, apiVersion: "apps/v1beta2" });
  expect(result).toMatchObject({ status: "error", error: expect.stringContaining("but in apps/v1.") });
  expect(await differences({ ...object, apiVersion: "gone.example.com/v1" })).toEqual(["missing"]);
});

it("leaves Helm's marks on a copy, without which the next upgrade would fail", async () => {
  const object = configMap(namespace, "copied");
  const labels = { "app.kubernetes.io/managed-by": "Helm" };
  const annotations = { "meta.helm.sh/release-name": "shop", "meta.helm.sh/release-namespace": namespace };
  await cluster.create({ ...object, metadata: { ...object.metadata, labels, annotations } }, { fieldManager: "helm" });
  await kubectl("replace --force --validate=false -f -", await exported(object));
  expect(await differences(object)).toEqual(["clean"]);
});

it("knows what the server drops or respells, with kubectl as the only writer", async () => {
  const [workload, settings] = [deployment(namespace, "sloppy"), configMap(namespace, "sloppy", { blank: null })];
  Object.assign(workload.spec.template.spec, {
    resources: { limits: { cpu: "1" } },
    tolerations: [{ key: "", operator: "Exists" }],
  });
  for (const object of [workload, settings]) {
    await kubectl("create --validate=false -f -", object);
    expect(await differences(object)).toEqual(["clean"]);
  }
});

it("does not miss a Job that its TTL is still deleting", async () => {
  const object = job("leaving");
  object.metadata.finalizers = ["example.com/wait"];
  await cluster.create(object, { fieldManager: "helm" });
  await kubectl("delete job leaving --wait=false");
  expect(await differences(object)).toEqual(["missing"]);
  expect(await differences({ ...object, spec: { ...object.spec, ttlSecondsAfterFinished: 60 } })).toEqual(["clean"]);
});

it("repairs nothing that a controller would answer by deleting a volume", async () => {
  const { spec, metadata } = deployment(namespace, "store");
  const retention = { persistentVolumeClaimRetentionPolicy: { whenScaled: "Delete" } };
  const set = {
    apiVersion: "apps/v1",
    kind: "StatefulSet",
    metadata,
    spec: { ...spec, ...retention, serviceName: "store" },
  };
  const volume = {
    apiVersion: "v1",
    kind: "PersistentVolume",
    metadata: { name: namespace },
    spec: {
      capacity: { storage: "1Gi" },
      accessModes: ["ReadWriteOnce"],
      csi: { driver: "none.example.com", volumeHandle: namespace },
      persistentVolumeReclaimPolicy: "Delete",
      storageClassName: namespace,
    },
  };
  for (const object of [set, volume]) await cluster.create(object, { fieldManager: "helm" });
  const repairs = async (object: any) => {
    const { repaired, left } = planRepair((await check(object)).verdict!);
    return { repaired: repaired.length, left: left.length };
  };
  await cluster.patch(volume, { spec: { persistentVolumeReclaimPolicy: "Retain" } });
  await kubectl("scale statefulset store --replicas=0");
  expect(await Promise.all([set, volume].map(repairs))).toEqual(Array(2).fill({ repaired: 1, left: 0 }));

  const claimRef = { namespace, name: "gone", uid: "0" };
  await cluster.patch(volume, { spec: { claimRef } }, { fieldManager: "kube-controller-manager" });
  await waitFor("the volume's release", async () => (await cluster.get(volume)).status.phase === "Released");
  await kubectl("scale statefulset store --replicas=2");
  expect(await Promise.all([set, volume].map(repairs))).toEqual(Array(2).fill({ repaired: 0, left: 1 }));
});

it.each(["apply", "create"] as const)(
  "finds a server-side apply of stringData onto a Secret made by %s",
  async (way) => {
    const object = {
      apiVersion: "v1",
      kind: "Secret",
      metadata: { namespace, name: way },
      stringData: { key: "first" },
    };
    await cluster[way](object, { fieldManager: "helm" });
    const edited = { ...object, stringData: { key: "second", extra: "third" } };
    await kubectl("apply --server-side --force-conflicts --validate=false -f -", edited);
    expect(await differences(object)).toEqual(["drifted", "data.extra", "data.key"]);
  },
);
