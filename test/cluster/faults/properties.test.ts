import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { Checker } from "../../../sdk/check/checker";
import { type Cluster, connect } from "../../../sdk/cluster/cluster";
import { type Location, valueAt, withValueAt } from "../../../sdk/kube/object";
import { planRepair } from "../../../sdk/drift/repair/plan";
import { testCluster } from "../../support/cluster";
import { installCrd, schemalessCrd } from "../../support/crds";
import { uniqueName } from "../../support/files";

const cluster = testCluster();
const group = `${uniqueName("properties")}.example.com`;
let client: Cluster;
let namespace: string;

beforeAll(async () => {
  client = await connect({ kubeconfig: cluster.kubeconfig });
  namespace = await cluster.namespace("properties");
  await installCrd(cluster, schemalessCrd(`things.${group}`, "Thing", ["v1"]));
});

/** Every place inside a value. */
function places(value: unknown, at: Location = []): Location[] {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) => {
    const place = [...at, Array.isArray(value) ? Number(key) : key];
    return [place, ...places(child, place)];
  });
}

const CHANGES = {
  remove: () => undefined,
  alter(value: any) {
    if (Array.isArray(value))
      return [...value, typeof value[0] === "object" ? { ...value[0], name: "added" } : "added"];
    if (typeof value === "object") return { ...value, added: "1" };
    return typeof value === "boolean" ? !value : typeof value === "number" ? value + 1 : `1${value}`;
  },
};
const edit = fc.record({ place: fc.nat(), change: fc.constantFrom("remove" as const, "alter" as const) });
const way = fc.constantFrom("apply" as const, "create" as const);

/** Deployed, it is clean. Edited anywhere by a person, it has drifted. Repaired, it is clean and as it was. */
async function lifeOf(
  template: any,
  how: "apply" | "create",
  { place, change }: { place: number; change: keyof typeof CHANGES },
) {
  const object = { ...template, metadata: { name: uniqueName("sample"), namespace } };
  const checker = new Checker(client, { policy: {}, today: "2026-01-01" });
  const check = () => checker.check({ object, origin: { kind: "stack" } }, { fresh: true });
  const { spec } = await cluster[how](object, { fieldManager: "pulumi-kubernetes" });
  expect((await check()).result).toMatchObject({ status: "clean" });

  const where = places(spec)[place % places(spec).length]!;
  const value = withValueAt(spec, where, CHANGES[change](valueAt(spec, where)));
  const edited = await cluster.patch(object, [{ op: "replace", path: "/spec", value }]).catch(() => ({ spec }));
  // The server refuses some edits, and undoes others with a default.
  fc.pre(!isDeepStrictEqual(edited.spec, spec));
  const { result, verdict } = await check();
  expect({ where, change, ...result }).toMatchObject({ where, change, status: "drifted" });

  // Without the condition, which the Deployment controller's status writes would break.
  const { patch, fieldManager } = planRepair(verdict!);
  const repaired = await cluster.patch(object, patch.slice(1), { fieldManager });
  expect(repaired.spec).toEqual(spec);
  expect((await check()).result).toMatchObject({ status: "clean" });
}

test("any edit to a Deployment is found and repaired", async () => {
  const labels = { app: "web" };
  const container = (name: string) => ({
    name,
    image: "nginx:1.27",
    args: ["--port", "80"],
    env: [
      { name: "A", value: "1" },
      { name: "B", value: "2" },
    ],
    resources: { limits: { cpu: "0.5" } },
    readinessProbe: { httpGet: { port: 80 } },
    securityContext: { runAsNonRoot: true, capabilities: { drop: ["ALL"] } },
    volumeMounts: [{ name: "settings", mountPath: "/settings", readOnly: true }],
  });
  const pod = {
    containers: [container("app"), container("helper")],
    nodeSelector: { pool: "web" },
    tolerations: [{ key: "spot", operator: "Exists" }],
    volumes: [{ name: "settings", configMap: { name: "settings" } }],
  };
  const spec = {
    replicas: 0,
    paused: true,
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: pod },
  };
  const property = fc.asyncProperty(way, edit, (...rest) =>
    lifeOf({ apiVersion: "apps/v1", kind: "Deployment", spec }, ...rest),
  );
  await fc.assert(property, { seed: 10, numRuns: 80, endOnFailure: true });
});

test("any edit to a custom resource of any shape is found and repaired", async () => {
  const key = fc.constantFrom("name", "key", "type", "__proto__", "constructor", "a.b/c", 'say "~1"', "0");
  const { fields } = fc.letrec((tie) => ({
    fields: fc.dictionary(key, tie("value"), { minKeys: 1, maxKeys: 3, noNullPrototype: true }),
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom("a", "b", "1", 1, 2, true, false, 0),
      tie("fields"),
      fc.array(tie("value"), { minLength: 1, maxLength: 3 }),
    ),
  }));
  const property = fc.asyncProperty(fields, way, edit, (spec, ...rest) =>
    lifeOf({ apiVersion: `${group}/v1`, kind: "Thing", spec }, ...rest),
  );
  await fc.assert(property, { seed: 10, numRuns: 120, endOnFailure: true });
});
