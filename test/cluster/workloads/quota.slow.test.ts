// The quota warnings beside what the server and the controllers then do.
import fc from "fast-check";
import { countPods } from "../../../sdk/limits/pod-count";
import { predictResources } from "../../../sdk/limits/predict";
import { quotaWarnings } from "../../../sdk/limits/quota-fit";
import { FATE_KEY, testCluster, waitFor } from "../../support/cluster";
import { manifest } from "./workloads";

const cluster = testCluster();

async function namespaceWith(quotaSpec: object, limits?: object) {
  const namespace = await cluster.namespace("quota", { [FATE_KEY]: "running" });
  const add = (kind: string, spec: object) =>
    cluster.create({ apiVersion: "v1", kind, metadata: { name: "q", namespace }, spec });
  const limitRanges = limits ? [await add("LimitRange", { limits: [{ type: "Container", ...limits }] })] : [];
  await add("ResourceQuota", quotaSpec);
  const read = () => cluster.get({ apiVersion: "v1", kind: "ResourceQuota", namespace, name: "q" });
  await waitFor("the quota's status", async () => (await read()).status.hard);
  return { namespace, limitRanges, read };
}

const optional = <T>(values: Record<string, fc.Arbitrary<T>>) => fc.record(values, { requiredKeys: [] });
const resources = optional<object>({
  requests: optional({ cpu: fc.constantFrom("0", "100m", "300m"), memory: fc.constantFrom("64Mi", "100M") }),
  limits: optional({
    cpu: fc.constantFrom("400m", "1"),
    memory: fc.constant("256Mi"),
    "ephemeral-storage": fc.constant("1Gi"),
    "example.com/gpu": fc.constant("1"),
  }),
});
const containers = (prefix: string, minLength: number, restartPolicy: fc.Arbitrary<string | undefined>) =>
  fc
    .array(fc.record({ resources, restartPolicy }), { minLength, maxLength: 2 })
    .map((list) => list.map((it, index) => ({ name: `${prefix}${index}`, image: "app", ...it })));
const podSpecs = fc.record({
  containers: containers("c", 1, fc.constant(undefined)),
  initContainers: containers("i", 0, fc.constantFrom(undefined, "Always")),
  resources: fc.constantFrom(undefined, undefined, undefined, { limits: { cpu: "3", memory: "1Gi" } }),
  activeDeadlineSeconds: fc.constantFrom(undefined, 600),
  priorityClassName: fc.constantFrom(undefined, "system-cluster-critical"),
});
const compute = {
  ...{
    pods: fc.constantFrom("2", "9"),
    cpu: fc.constantFrom("1", "9"),
    "requests.memory": fc.constantFrom("600Mi", "9Gi"),
  },
  "limits.cpu": fc.constantFrom("3", "20"),
};
const others = {
  "requests.example.com/gpu": fc.constant("3"),
  "ephemeral-storage": fc.constant("4Gi"),
  "count/pods": fc.constant("3"),
};
const byPriority = (operator: string) => ({
  matchExpressions: [{ scopeName: "PriorityClass", operator, values: ["system-cluster-critical"] }],
});
const quotas = fc.oneof(
  fc.record({ hard: optional({ ...compute, ...others }) }),
  fc.record({ hard: optional(compute), scopes: fc.constantFrom(["Terminating"], ["NotTerminating", "NotBestEffort"]) }),
  fc.record({ hard: optional(compute), scopeSelector: fc.constantFrom(byPriority("In"), byPriority("NotIn")) }),
);
const defaults = fc.constantFrom(undefined, { default: { cpu: "500m", memory: "128Mi" } });

test("as many Pods are admitted as the warning says", async () => {
  const STEADY = 4;
  const cases = fc.sample(fc.tuple(quotas, defaults, podSpecs), { seed: 1, numRuns: 150 });
  const outcomes = new Set<number>();
  for (const [quota, limits, podSpec] of cases.filter(([{ hard }]) => Object.keys(hard).length > 0)) {
    const { namespace, limitRanges, read } = await namespaceWith(quota, limits);
    if (predictResources(podSpec, limitRanges).verdict === "rejected") continue;
    const count = { steady: STEADY, surge: 0, needsSurge: false };
    const warnings = quotaWarnings(await read(), { podSpec, limitRanges, count, ownPods: [] });
    const predicted = Math.min(STEADY, ...warnings.map((it) => Number(/room for (\d+)/.exec(it)?.[1] ?? 0)));
    let admitted = 0;
    try {
      for (; admitted < STEADY; admitted++)
        await cluster.create({
          apiVersion: "v1",
          kind: "Pod",
          metadata: { name: `p${admitted}`, namespace },
          spec: podSpec,
        });
    } catch (error) {
      expect(String(error)).toMatch(/(exceeded|failed) quota/);
    }
    expect({ quota, limits, podSpec, admitted }).toEqual({ quota, limits, podSpec, admitted: predicted });
    outcomes.add(admitted);
    await cluster.delete({ apiVersion: "v1", kind: "Namespace", name: namespace });
  }
  expect([...outcomes].sort()).toEqual([0, 1, 2, 3, 4]);
}, 600_000);

test.each<[object, string, string | undefined]>([
  [{ replicas: 3 }, "3", "never finish"],
  [{ replicas: 3 }, "4", undefined],
  [{ replicas: 4 }, "4", "be held up"],
  [{ replicas: 3, strategy: { type: "Recreate" } }, "3", undefined],
])("a rollout of %j under a quota of %s Pods would %s", async (spec, pods, outcome) => {
  const { namespace, read } = await namespaceWith({ hard: { pods } });
  const kubectl = (...args: string[]) => cluster.kubectl(args, { namespace });
  const web = manifest("Deployment", "web", spec);
  const count = countPods("Deployment", web)!;
  const warnings = quotaWarnings(await read(), {
    podSpec: web.spec.template.spec,
    limitRanges: [],
    count,
    ownPods: [],
  });
  expect(warnings).toEqual(outcome ? [expect.stringContaining(outcome)] : []);

  await cluster.create({ ...web, metadata: { name: "web", namespace } });
  await kubectl("rollout", "status", "deployment/web");
  await kubectl("set", "image", "deployment/web", "app=app:2");
  if (outcome !== "never finish") return void (await kubectl("rollout", "status", "deployment/web", "--timeout=100s"));
  await kubectl("wait", "deployment/web", "--for=condition=ReplicaFailure");
  expect(await kubectl("get", "pods", "--output=jsonpath={.items[*].spec.containers[0].image}")).toBe(
    "app:1 app:1 app:1",
  );
});
