import fc from "fast-check";
import { UNKNOWN } from "../../../sdk/kube/unknown";
import { countDaemonNodes } from "../../../sdk/limits/daemon-nodes";
import { countPods, podsOf } from "../../../sdk/limits/pod-count";
import { quotaWarnings, type Demand } from "../../../sdk/limits/quota-fit";
import { missingClaims } from "../../../sdk/limits/quota-usage";
import { needsNewPods } from "../../../sdk/limits/workloads";

const object = (kind: string, rest: object): any => ({ apiVersion: "apps/v1", kind, metadata: {}, ...rest });
const asking = (cpu: unknown, more = {}) => ({
  containers: [{ name: "app", resources: { requests: { cpu } } }],
  ...more,
});
const pods = (count: number, cpu: string) => Array.from({ length: count }, () => object("Pod", { spec: asking(cpu) }));
const counted = (steady: number, surge = 0, needsSurge = false) => ({ steady, surge, needsSurge });

describe("how many Pods a workload has at one time", () => {
  const rolling = (rollingUpdate: object) => ({ rollingUpdate });
  test.each<[string, object, object | undefined]>([
    ["Deployment", { spec: {} }, counted(1, 1, true)],
    ["Deployment", { spec: { replicas: 5 } }, counted(5, 2)],
    ["Deployment", { spec: {}, live: { spec: { replicas: 8 } } }, counted(8, 2)],
    ["Deployment", { spec: { replicas: 0, strategy: rolling({ maxSurge: 3 }) } }, counted(0)],
    ["Deployment", { spec: { replicas: 4, strategy: { type: "Recreate" } } }, counted(4)],
    [
      "Deployment",
      { spec: { replicas: 4, strategy: rolling({ maxSurge: "100%", maxUnavailable: 0 }) } },
      counted(4, 4, true),
    ],
    ["Deployment", { spec: { replicas: 2, strategy: rolling({ maxSurge: 9, maxUnavailable: 1 }) } }, counted(2, 2)],
    ["Deployment", { spec: { replicas: UNKNOWN } }, undefined],
    ["StatefulSet", { spec: { replicas: 3 } }, counted(3)],
    ["DaemonSet", { spec: {}, nodes: 7 }, counted(7)],
    ["DaemonSet", { spec: {}, live: { status: { desiredNumberScheduled: 4 } } }, counted(4)],
    [
      "DaemonSet",
      { spec: { updateStrategy: rolling({ maxSurge: "10%", maxUnavailable: 0 }) }, nodes: 11 },
      counted(11, 2, true),
    ],
    ["Job", { spec: { parallelism: 5 } }, counted(5)],
    ["Job", { spec: { parallelism: 5, completions: 2 } }, counted(2)],
    ["Job", { spec: { suspend: true } }, counted(0)],
    ["CronJob", { spec: { jobTemplate: { spec: { parallelism: 3 } } } }, counted(3)],
    ["CronJob", { spec: { suspend: true, jobTemplate: { spec: {} } } }, counted(0)],
  ])("%s %j", (kind, workload, count) => expect(countPods(kind, workload as any)).toEqual(count));

  const node = (name: string, labels: object, taints: object[] = []) =>
    object("Node", { metadata: { name, labels }, spec: { taints } });
  const nodes = [
    node("plain", { zone: "a", cores: "4" }),
    node("cordoned", { zone: "b", cores: "16" }, [{ key: "node.kubernetes.io/unschedulable", effect: "NoSchedule" }]),
    node("shy", {}, [{ key: "spot", effect: "PreferNoSchedule" }]),
    node("gpu", { zone: "a" }, [{ key: "gpu", value: "yes", effect: "NoSchedule" }]),
  ];
  const requiring = (...nodeSelectorTerms: object[]) => ({
    affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } },
  });
  test.each<[object, number | undefined]>([
    [{}, 3],
    [{ nodeSelector: { zone: "a" } }, 1],
    [{ tolerations: [{ operator: "Exists" }] }, 4],
    [{ tolerations: [{ key: "gpu", value: "yes" }] }, 4],
    [{ tolerations: [{ key: "gpu", value: "no" }] }, 3],
    [requiring({ matchExpressions: [{ key: "cores", operator: "Gt", values: ["8"] }] }), 1],
    [requiring({ matchFields: [{ key: "metadata.name", operator: "NotIn", values: ["shy"] }] }, {}), 2],
    [{ nodeSelector: UNKNOWN }, undefined],
  ])("a DaemonSet with %j runs on %s nodes", (podSpec, count) => expect(countDaemonNodes(podSpec, nodes)).toBe(count));

  test("a Deployment's Pods are those of its ReplicaSets that have not finished", () => {
    const pod = (owner: string, phase = "Running") =>
      object("Pod", {
        metadata: {
          labels: { "pod-template-hash": "h" },
          ownerReferences: [{ kind: "ReplicaSet", name: owner, uid: "r" }],
        },
        status: { phase },
      });
    const all = [pod("web-h"), pod("web-canary-h"), pod("web-h", "Failed")];
    expect(podsOf(object("Deployment", { metadata: { name: "web", uid: "d" } }), all)).toEqual([all[0]]);
  });
});

describe("a ResourceQuota", () => {
  function warnings(spec: object, demand: Partial<Demand>, used = {}): string[] {
    const usual = { podSpec: asking("500m"), limitRanges: [], count: counted(4), ownPods: [] };
    return quotaWarnings({ metadata: { name: "q" }, spec, status: { used } }, { ...usual, ...demand });
  }
  const cpu = (amount: string, more = {}) => ({ hard: { "requests.cpu": amount }, ...more });
  const used = (amount: string) => ({ "requests.cpu": amount });
  const defaults = (amount: string, name = "r") => ({
    metadata: { name },
    spec: { limits: [{ type: "Container", defaultRequest: { cpu: amount } }] },
  });
  const bare = { containers: [{ name: "app" }] };
  const priority = (operator: string) => ({
    scopeSelector: { matchExpressions: [{ scopeName: "PriorityClass", operator, values: ["high"] }] },
  });
  const init = (more = {}) =>
    asking("100m", { initContainers: [{ ...asking("500m").containers[0], name: "init", ...more }] });

  test("says how many Pods fit, and by what numbers", () => {
    expect(warnings(cpu("2"), {}, used("500m"))).toEqual([
      'ResourceQuota "q" has room for 3 of its 4 Pods: that takes 2 of requests.cpu, and 1500m of the quota\'s 2 is ' +
        "left for it. Raise the quota, or ask for less.",
    ]);
  });

  test.each<[string, object, Partial<Demand>, object, RegExp | undefined]>([
    ["an exact fit", cpu("2"), {}, {}, undefined],
    ["its own Pods in what is used", cpu("2"), { ownPods: pods(4, "500m") }, used("2"), undefined],
    ["own Pods that may not be read", cpu("2"), { ownPods: undefined }, used("2"), undefined],
    ["no replicas", cpu("0"), { count: counted(0), podSpec: bare }, {}, undefined],
    ["the count of Pods", { hard: { pods: "3" } }, { podSpec: bare }, {}, /3 of its 4 Pods: that takes 4 of pods/],
    ["a surge that may wait", cpu("2"), { count: counted(4, 1) }, {}, /surge .* 2500m .* be held up/],
    ["a surge that is needed", cpu("2"), { count: counted(4, 1, true) }, {}, /never finish/],
    ["room for part of a surge", cpu("2500m"), { count: counted(4, 2, true) }, {}, /be held up/],
    ["larger old Pods", cpu("4"), { count: counted(4, 1, true), ownPods: pods(4, "1") }, used("4"), /4500m.*never/],
    ["an init container", cpu("2"), { podSpec: init() }, {}, undefined],
    ["a sidecar", cpu("2"), { podSpec: init({ restartPolicy: "Always" }) }, {}, /takes 2400m/],
    ["an overhead", cpu("2"), { podSpec: asking("500m", { overhead: { cpu: "10m" } }) }, {}, /takes 2040m/],
    ["a missing request", cpu("9"), { podSpec: bare }, {}, /refuse its Pods.*requests\.cpu for container "app"/],
    ["a missing limit", { hard: { "limits.cpu": "9" } }, {}, {}, /needs limits\.cpu/],
    [
      "the Pod's own resources",
      cpu("9"),
      { podSpec: { ...bare, resources: { requests: { cpu: "1" } } } },
      {},
      undefined,
    ],
    [
      "a resource that it does not use",
      { hard: { "requests.x.io/gpu": "0" } },
      {},
      { "requests.x.io/gpu": "1" },
      undefined,
    ],
    ["a default", cpu("2"), { podSpec: bare, limitRanges: [defaults("1")] }, {}, /room for 2 of/],
    [
      "defaults of which one fits",
      cpu("2"),
      { podSpec: bare, limitRanges: [defaults("1"), defaults("1m", "s")] },
      {},
      undefined,
    ],
    ["another scope", cpu("1", { scopes: ["Terminating"] }), {}, {}, undefined],
    ["its scopes", cpu("1", { scopes: ["NotTerminating", "NotBestEffort"] }), {}, {}, /room for 2 of/],
    ["another priority", cpu("1", priority("In")), {}, {}, undefined],
    [
      "its priority",
      cpu("1", priority("In")),
      { podSpec: asking("1", { priorityClassName: "high" }) },
      {},
      /room for 1 of/,
    ],
    [
      "an unknown priority",
      cpu("1", priority("NotIn")),
      { podSpec: asking("1", { priorityClassName: UNKNOWN }) },
      {},
      undefined,
    ],
    ["an unknown request", cpu("1"), { podSpec: asking(UNKNOWN) }, {}, undefined],
    ["secret amounts", cpu("1"), { secret: true }, {}, /^\D*$/],
  ])("with %s", (_, spec, demand, taken, expected) => {
    expect(warnings(spec, demand, taken)).toEqual(expected ? [expect.stringMatching(expected)] : []);
  });

  test("counts the claims that a StatefulSet lacks", () => {
    const template = {
      metadata: { name: "data" },
      spec: { storageClassName: "ssd", resources: { requests: { storage: "2Gi" } } },
    };
    const spec = { ordinals: { start: 1 }, volumeClaimTemplates: [template] };
    const newClaims = missingClaims("db", spec, 3, [
      object("PersistentVolumeClaim", { metadata: { name: "data-db-3" } }),
    ]);
    const name = "ssd.storageclass.storage.k8s.io/requests.storage";
    expect(warnings({ hard: { [name]: "6Gi" } }, { newClaims }, { [name]: "2Gi" })).toEqual([]);
    expect(warnings({ hard: { [name]: "5Gi" } }, { newClaims }, { [name]: "2Gi" })).toEqual([
      expect.stringMatching(/new claims: that takes 4Gi .* 3Gi of the quota's 5Gi/),
    ]);
  });

  test("says the same however many of the workload's Pods exist already", () => {
    const amount = fc.integer({ min: 1, max: 40 });
    const property = fc.property(amount, amount, amount, fc.nat(8), fc.nat(3), (hard, others, each, own, surge) => {
      const demand = { podSpec: asking(`${each}`), count: counted(5, surge) };
      const running = warnings(
        cpu(`${hard * 8}`),
        { ...demand, ownPods: pods(own, `${each}`) },
        used(`${others + own * each}`),
      );
      expect(running).toEqual(warnings(cpu(`${hard * 8}`), demand, used(`${others}`)));
      expect(running.length > 0).toBe(others + (5 + surge) * each > hard * 8);
    });
    fc.assert(property, { seed: 1 });
  });
});

test.each<[object, object, string, boolean]>([
  [{}, {}, "spec.template.spec.containers", true],
  [{}, {}, "spec.template.metadata.annotations.a", true],
  [{}, {}, "metadata.labels.a", false],
  [{ replicas: 3 }, { replicas: 2 }, "spec.replicas", true],
  [{ replicas: 1 }, { replicas: 2 }, "spec.replicas", false],
  [{ replicas: 3 }, { replicas: 2 }, "spec.minReadySeconds", false],
  [{ replicas: 0 }, { replicas: 2 }, "spec.template.spec.containers", false],
  [{}, { paused: true }, "spec.paused", true],
])("an update to %j from %j at %s needs new Pods: %s", (declared, live, path, expected) => {
  const sides = { declared: object("Deployment", { spec: declared }), live: object("Deployment", { spec: live }) };
  expect(needsNewPods({ ...sides, written: [path.split(".")] })).toBe(expected);
});
