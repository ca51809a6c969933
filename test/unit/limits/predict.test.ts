import { hasPodTemplate } from "../../../sdk/kube/kinds";
import { UNKNOWN } from "../../../sdk/kube/unknown";
import { predictResources } from "../../../sdk/limits/predict";
import { predictTemplate, templateWarnings } from "../../../sdk/limits/workloads";

const range = (name: string, item: object, type = "Container"): any => ({
  metadata: { name },
  spec: { limits: [{ type, ...item }] },
});
const pod = (...resources: unknown[]) => ({
  containers: resources.map((it, index) => ({ name: `c${index}`, resources: it })),
});
const messages = (...args: Parameters<typeof predictResources>) =>
  predictResources(...args).rejections.map(({ message }) => message);

test("each value names its source", () => {
  const ranges = [range("team", { max: { cpu: "2" }, defaultRequest: { cpu: 0.1, memory: "1Mi" } })];
  const { verdict, effective } = predictResources(pod({ limits: { memory: "0.5Gi" } }), ranges);
  expect(verdict).toBe("admitted");
  expect(effective).toEqual({
    containers: {
      c0: {
        requests: {
          cpu: { value: "100m", source: "LimitRange", limitRange: "team" },
          memory: { value: "512Mi", source: "limit" },
        },
        limits: {
          cpu: { value: "2", source: "LimitRange", limitRange: "team" },
          memory: { value: "512Mi", source: "declared" },
        },
      },
    },
    qosClass: "Burstable",
    determined: true,
  });
});

test.each([
  [
    pod({ requests: { cpu: "1" } }),
    range("r", { default: { cpu: "500m" } }),
    'container "c0" has a cpu request of 1, above a cpu limit of 500m (the default of LimitRange "r"). Set the limit to at least 1, or the request to at most 500m.',
  ],
  [
    pod({ requests: { cpu: "10m" } }),
    range("r", { min: { cpu: "50m" } }),
    'container "c0" has a cpu request of 10m, below the min of 50m per Container in LimitRange "r". Set the request to at least 50m, or lower the LimitRange\'s min.',
  ],
  [
    pod({ limits: { memory: "1Gi" } }, { limits: { memory: "512Mi" } }),
    range("r", { max: { memory: "1Gi" } }, "Pod"),
    'the Pod has a memory limit of 1536Mi in total, above the max of 1Gi per Pod in LimitRange "r". Make the limits add up to at most 1Gi, or raise the LimitRange\'s max.',
  ],
  [
    pod({}),
    range("r", { max: { cpu: "1" } }, "Pod"),
    'the Pod has no cpu limit, but needs one for the max of 1 per Pod in LimitRange "r". Make the limits add up to at most 1, or remove the LimitRange\'s max.',
  ],
  [
    pod({ requests: { memory: "100Mi" }, limits: { memory: "1Gi" } }),
    range("r", { maxLimitRequestRatio: { memory: 3 } }),
    'container "c0" has a memory request of 100Mi and a memory limit of 1Gi: a ratio of 10.24, above the maxLimitRequestRatio of 3 per Container in LimitRange "r". Raise the request to 342Mi, lower the limit, or raise the LimitRange\'s ratio.',
  ],
])("rejection %# gives the numbers and the ways out", (spec, limitRange, message) => {
  expect(messages(spec, [limitRange])).toEqual([message]);
});

describe("LimitRanges that disagree", () => {
  const ranges = [range("a", { default: { cpu: "1" } }), range("b", { default: { cpu: "2" } })];

  test("leave a default undetermined", () => {
    const { verdict, effective, undetermined } = predictResources(pod({}), ranges);
    const candidates = [
      { limitRange: "a", value: "1" },
      { limitRange: "b", value: "2" },
    ];
    expect(verdict).toBe("admitted");
    expect(effective).toMatchObject({ determined: false, qosClass: "Burstable" });
    expect(effective!.containers.c0!.limits.cpu).toEqual({ source: "undetermined", candidates });
    expect(undetermined[1]).toContain(
      'the cpu limit is not determined: LimitRanges disagree on its default (1 in "a", 2 in "b")',
    );
  });

  test("decide the verdict only where every order agrees", () => {
    const verdicts = ["1", "1.5", "3"].map((cpu) => predictResources(pod({ requests: { cpu } }), ranges).verdict);
    expect(verdicts).toEqual(["admitted", "undetermined", "rejected"]);
  });

  test("reject for certain where each order fails on another resource", () => {
    const crossed = [range("a", { default: { cpu: 1, memory: 4 } }), range("b", { default: { cpu: 4, memory: 1 } })];
    expect(predictResources(pod({ requests: { cpu: 2, memory: 2 } }), crossed).verdict).toBe("rejected");
  });

  test("do not matter to a Pod that declares the value, nor when only the spelling differs", () => {
    expect(predictResources(pod({ limits: { cpu: "1" } }), ranges).undetermined).toEqual([]);
    expect(predictResources(pod({}), [ranges[0], range("b", { default: { cpu: "1000m" } })]).undetermined).toEqual([]);
  });
});

describe("unknown values", () => {
  const ranges = [range("r", { min: { cpu: "1" } }, "Pod"), range("s", { default: { memory: "1Gi" } })];
  const enough = { requests: { cpu: 1 } };

  test.each(
    [
      UNKNOWN,
      { containers: UNKNOWN },
      { containers: [UNKNOWN] },
      pod(UNKNOWN),
      pod({ requests: UNKNOWN }),
      pod({ requests: { cpu: UNKNOWN } }),
      pod({ requests: { cpu: 1, memory: "2Gi" }, limits: { memory: UNKNOWN } }),
      { ...pod({}), initContainers: UNKNOWN },
      { ...pod({}), resources: UNKNOWN },
    ].map((it) => [it]),
  )("case %# says nothing", (spec) => {
    expect(predictResources(spec, ranges)).toEqual({ verdict: "unknown", rejections: [], undetermined: [] });
  });

  test("do not hide what is wrong beside them", () => {
    expect(messages(pod({ requests: { cpu: UNKNOWN, memory: "2Gi" } }), ranges)).toHaveLength(1);
    expect(predictResources({ containers: [{ name: "a", image: UNKNOWN, resources: enough }] }, ranges).verdict).toBe(
      "admitted",
    );
  });

  test("in a LimitRange, which may supply any default, say nothing", () => {
    expect(predictResources(pod({}), [...ranges, range("t", { default: { cpu: UNKNOWN } })]).verdict).toBe("unknown");
  });
});

describe("workloads", () => {
  const template = { template: { spec: pod({ limits: { cpu: "37" } }) } };
  const ranges = [range("r", { max: { cpu: "2" } })];
  const limitWarnings = (...args: Parameters<typeof predictTemplate>) => templateWarnings(predictTemplate(...args)!);
  const workload = (apiVersion: string, kind: string, spec: object) => ({ apiVersion, kind, metadata: {}, spec });

  test.each([
    workload("apps/v1", "Deployment", template),
    workload("apps/v1", "StatefulSet", template),
    workload("apps/v1", "DaemonSet", template),
    workload("batch/v1", "Job", template),
    workload("batch/v1", "CronJob", { jobTemplate: { spec: template } }),
  ])("a $kind is warned about", (object) => {
    expect(limitWarnings(object, ranges)).toEqual([
      expect.stringMatching(/^the cluster will reject its Pods: container "c0" has a cpu limit of 37, above/),
    ]);
    expect(limitWarnings(object, [])).toEqual([]);
  });

  test("a kind of the same name in another group is not", () => {
    expect(hasPodTemplate(workload("batch.volcano.sh/v1alpha1", "Job", template))).toBe(false);
  });

  test("secret amounts and names stay out of the warning", () => {
    const object = workload("apps/v1", "Deployment", template);
    const container = ["spec", "template", "spec", "containers", 0];
    for (const secret of [["spec"], container, [...container, "resources", "limits", "cpu"]]) {
      const [warning] = limitWarnings(object, ranges, [secret]);
      expect(warning).toContain("containers[0] has a cpu limit of [secret], above the max of 2");
    }
    expect(limitWarnings(object, ranges, [["metadata"], [...container, "env"]])[0]).toContain("37");
  });
});
