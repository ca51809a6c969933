import path from "node:path";
import type { KubeObject } from "../sdk/kube/object";
import type { TestCluster } from "../test/support/cluster";
import { installCrd, schemalessCrd } from "../test/support/crds";
import { tempDirectory } from "../test/support/files";
import { printGoal, printTable, progress, timeAll, type Tool } from "./measure";
import type { Plan } from "./plan";
import { diffFile } from "./tools";

interface Shape {
  label: string;
  apiVersion: string;
  kind: string;
  /** As many as the server can store beside their managedFields. */
  most: number;
  /** Every member differs between the two versions. */
  body(ids: number[], version: "a" | "b"): object;
  /** Otherwise there must be a finding for each member. */
  isOneFinding?: boolean;
}

const mapOf = (ids: number[], valueOf: (id: number) => unknown) =>
  Object.fromEntries(ids.map((id) => [`key-${id}`, valueOf(id)]));

const SHAPES: Shape[] = [
  {
    label: "ConfigMap, every key changed",
    apiVersion: "v1",
    kind: "ConfigMap",
    most: 20_000,
    body: (ids, version) => ({ data: mapOf(ids, (id) => `${version}-${id}`.padEnd(36, ".")) }),
  },
  {
    label: "ConfigMap, every line changed",
    apiVersion: "v1",
    kind: "ConfigMap",
    most: 40_000,
    body: (ids, version) => ({ data: { "app.ini": ids.map((id) => `setting.${id} = value-${version}\n`).join("") } }),
    isOneFinding: true,
  },
  {
    label: "Secret, every key changed",
    apiVersion: "v1",
    kind: "Secret",
    most: 20_000,
    body: (ids, version) => ({ data: mapOf(ids, (id) => btoa(`${version}-${id}`.padEnd(36, "."))) }),
  },
  {
    label: "NetworkPolicy, every CIDR changed",
    apiVersion: "networking.k8s.io/v1",
    kind: "NetworkPolicy",
    most: 35_000,
    body: (ids, version) => {
      const from = ids.map((id) => ({ ipBlock: { cidr: `10.${version === "a" ? 1 : 2}.${id >> 8}.${id & 255}/32` } }));
      return { spec: { podSelector: {}, ingress: [{ from }] } };
    },
  },
  {
    label: "Deployment, every variable changed",
    apiVersion: "apps/v1",
    kind: "Deployment",
    most: 10_000,
    body: (ids, version) => {
      const containers = [
        { name: "app", image: "nginx:1.27", env: ids.map((id) => ({ name: `VAR_${id}`, value: version })) },
      ];
      const labels = { app: "big" };
      const template = { metadata: { labels }, spec: { containers } };
      return { spec: { replicas: 0, paused: true, selector: { matchLabels: labels }, template } };
    },
  },
  {
    label: "Custom resource, every item changed and moved",
    apiVersion: "bench.example.com/v1",
    kind: "Router",
    most: 25_000,
    body: (ids, version) => {
      const routes = ids.map((id) => ({ host: `host-${id}.example.com`, backend: `web-${version}` }));
      return { spec: { routes: version === "a" ? routes : routes.reverse() } };
    },
  },
];

/** `diff -f` of one object with very many edits, near the server's limit and at a tenth of that. */
export async function growth(cluster: TestCluster, { runs }: Plan): Promise<void> {
  await installCrd(cluster, schemalessCrd("routers.bench.example.com", "Router", ["v1"]));
  const edited = async ({ label, apiVersion, kind, most, body, isOneFinding }: Shape, size: number): Promise<Tool> => {
    const ids = Array.from({ length: size }, (_, id) => id);
    const metadata = { name: "big", namespace: await cluster.namespace("growth") };
    const version = (name: "a" | "b"): KubeObject => ({ apiVersion, kind, metadata, ...body(ids, name) });
    await cluster.create(version("a"), { fieldManager: "kubectl-create" });
    await cluster.patch(version("a"), body(ids, "b"), { fieldManager: "kubectl-edit" });
    const file = path.join(tempDirectory({ "big.json": JSON.stringify(version("a")) }), "big.json");
    const tool = diffFile(file, cluster.kubeconfig);
    const found: Tool["found"] = (finished) => {
      const names = tool.found(finished);
      const { objects } = JSON.parse(finished.stdout) as { objects: { drift: unknown[] }[] };
      return (objects[0]?.drift.length ?? 0) >= (isOneFinding ? 1 : size) ? names : ["too few findings"];
    };
    // The run of the smaller object warms the cache for both.
    return { ...tool, label: `${label}, ${size}`, found, repeats: 1, caches: size < most };
  };

  const rows = [];
  for (const shape of SHAPES) {
    progress(`Writing: ${shape.label}`);
    const tools: [Tool, Tool] = [await edited(shape, shape.most / 10), await edited(shape, shape.most)];
    const [small, large] = await timeAll(tools, ["big"], runs);
    const memory = Number(large.megabytes) / Number(small.megabytes);
    rows.push({ shape, small, large, time: large.median / small.median, memory });
  }
  printTable("`plumbline diff -f` of one object, at two sizes", [
    ["object", "members", "seconds", "ratio", "peak memory, MB", "ratio"],
    ...rows.map(({ shape, small, large, time, memory }) => [
      shape.label,
      `${shape.most / 10}, ${shape.most}`,
      `${small.median.toFixed(2)}, ${large.median.toFixed(2)}`,
      time.toFixed(1),
      `${small.megabytes?.toFixed(0)}, ${large.megabytes?.toFixed(0)}`,
      memory.toFixed(1),
    ]),
  ]);
  printGoal("The largest ratio of times", Math.max(...rows.map(({ time }) => time)), "at most", 10);
  printGoal("The largest ratio of peak memory", Math.max(...rows.map(({ memory }) => memory)), "at most", 10);
}
