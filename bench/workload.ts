import { setTimeout as sleep } from "node:timers/promises";
import { waitFor } from "../dev/process";
import type { KubeObject } from "../sdk/kube/object";
import type { TestCluster } from "../test/support/cluster";

const NAMESPACES = 10;
/** Matches the name of any object of a workload. */
export const OBJECT_NAME = /\b(?:deployment|pod|service|configmap|serviceaccount)-\d+\b/;

function podSpec(name: string): object {
  const resources = { requests: { cpu: "50m", memory: "64Mi" }, limits: { memory: "128Mi" } };
  const env = [{ name: "APP_NAME", value: name }];
  return {
    containers: [{ name: "app", image: "nginx:1.27", ports: [{ name: "http", containerPort: 8080 }], env, resources }],
  };
}

interface Kind {
  apiVersion: string;
  kind: string;
  body(name: string, replicas: number): object;
  /** A change to a declared value, which every tool in the comparison is able to see. */
  edit: { path: string; value: unknown };
}

const KINDS: Kind[] = [
  {
    apiVersion: "apps/v1",
    kind: "Deployment",
    body: (app, replicas) => ({
      spec: {
        replicas,
        selector: { matchLabels: { app } },
        template: { metadata: { labels: { app } }, spec: podSpec(app) },
      },
    }),
    edit: { path: "/spec/template/spec/containers/0/image", value: "nginx:edited" },
  },
  {
    apiVersion: "v1",
    kind: "Pod",
    body: (name) => ({ spec: podSpec(name) }),
    edit: { path: "/spec/containers/0/image", value: "nginx:edited" },
  },
  {
    apiVersion: "v1",
    kind: "Service",
    body: (app) => ({ spec: { selector: { app }, ports: [{ name: "http", port: 80, targetPort: 8080 }] } }),
    edit: { path: "/spec/ports/0/targetPort", value: 9090 },
  },
  {
    apiVersion: "v1",
    kind: "ConfigMap",
    body: (name) => ({ data: { LOG_LEVEL: "info", "app.properties": `name=${name}\nthreads=8\n` } }),
    edit: { path: "/data/LOG_LEVEL", value: "debug" },
  },
  {
    apiVersion: "v1",
    kind: "ServiceAccount",
    body: () => ({ automountServiceAccountToken: false }),
    edit: { path: "/automountServiceAccountToken", value: true },
  },
];

/** Makes the namespaces, and gives the objects: five kinds in equal numbers, spread evenly over them. */
export async function workload(cluster: TestCluster, size: number, replicas: number): Promise<KubeObject[]> {
  const namespaces = await Promise.all(Array.from({ length: NAMESPACES }, () => cluster.namespace("bench")));
  return objectsIn(namespaces, KINDS, size, replicas);
}

/** Makes the namespaces, and gives a Deployment with no replicas, a Service and a ConfigMap for each. */
export async function tenants(cluster: TestCluster, count: number): Promise<KubeObject[]> {
  const namespaces = Array.from({ length: count }, (_, index) => `tenant-${index}`);
  await applyAll(
    cluster,
    namespaces.map((name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } })),
  );
  const kinds = KINDS.filter(({ kind }) => ["Deployment", "Service", "ConfigMap"].includes(kind));
  return objectsIn(namespaces, kinds, count * kinds.length, 0);
}

function objectsIn(namespaces: string[], kinds: Kind[], size: number, replicas: number): KubeObject[] {
  return Array.from({ length: size }, (_, index) => {
    const { apiVersion, kind, body } = kinds[index % kinds.length] as Kind;
    const name = `${kind.toLowerCase()}-${index}`;
    const namespace = namespaces[Math.floor(index / kinds.length) % namespaces.length];
    const metadata = { name, namespace, labels: { app: name }, annotations: { "pulumi.com/skipAwait": "true" } };
    return { apiVersion, kind, metadata, ...body(name, replicas) };
  });
}

/** Writes the objects as the provider would, without the engine. */
export async function applyAll(cluster: TestCluster, objects: KubeObject[]): Promise<void> {
  const queue = objects.values();
  const worker = async () => {
    for (const object of queue) await cluster.apply(object, { fieldManager: "pulumi-kubernetes-0a1b2c3d" });
  };
  await Promise.all(Array.from({ length: 16 }, worker));
}

/** Edits one object in a hundred, of each kind in turn, as `kubectl patch`. Returns their names. */
export async function editSome(cluster: TestCluster, objects: KubeObject[]): Promise<string[]> {
  const edited = objects.filter((_, index) => index % 100 === Math.floor(index / 100) % KINDS.length);
  for (const object of edited) {
    const { edit } = KINDS.find(({ kind }) => kind === object.kind) as Kind;
    await cluster.patch(object, [{ op: "replace", ...edit }]);
  }
  return edited.map((object) => object.metadata.name ?? "");
}

/** Waits until the controllers have finished, so that they do not take the processor from what is timed. */
export async function settle(cluster: TestCluster): Promise<void> {
  const revision = async () => Number((await cluster.request("GET", "/api/v1/nodes?limit=1")).metadata.resourceVersion);
  const isQuiet = async () => {
    const before = await revision();
    await sleep(1500);
    return (await revision()) - before < 3;
  };
  await waitFor("the controllers to finish", isQuiet, 900);
}
