import * as pulumi from "@pulumi/pulumi";
import * as plumbline from "../../../sdk";
import type { Kind } from "../../../sdk/components/workloads/kinds";
import { workloadCheck } from "../../../sdk/components/workloads/validate";
import { UNKNOWN } from "../../../sdk/kube/unknown";
import { readProps } from "../../../sdk/pulumi/props";
import { Problems } from "../../../sdk/validation/problems";
import { underMocks, valueOf } from "../../support/mocks";

const containers = [{ image: "app" }];
const podSpec = { containers: [{ name: "main", image: "app" }] };
const made = { "plumbline/deployment": "web" };

async function rendered(kind: Kind, args: object = {}) {
  const { object } = await underMocks(() => new plumbline[kind]("web", { containers, ...args } as any));
  return object(kind);
}

describe("rendering", () => {
  test("the least Deployment has a selector and its label, and nothing else", async () => {
    expect(await rendered("Deployment", { namespace: "shop" })).toEqual({
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { name: "web", namespace: "shop", labels: made },
      spec: { selector: { matchLabels: made }, template: { metadata: { labels: made }, spec: podSpec } },
    });
  });

  test("the least Job and CronJob have a restartPolicy, and nothing else", async () => {
    const template = { spec: { ...podSpec, restartPolicy: "Never" } };
    const [job, cron] = [await rendered("Job"), await rendered("CronJob", { schedule: "@daily" })];
    expect([job.metadata, job.spec]).toEqual([{ name: "web" }, { template }]);
    expect([cron.metadata, cron.spec]).toEqual([
      { name: "web" },
      { schedule: "@daily", jobTemplate: { spec: { template } } },
    ]);
  });

  const [a, b] = [{ a: "1" }, { b: "2" }];
  const exists = { matchExpressions: [{ key: "a", operator: "Exists" }] };
  const cases: [string, object, object | undefined, object][] = [
    ["labels", { labels: a }, { ...a, ...made }, { ...a, ...made }],
    ["podLabels", { labels: a, podLabels: b }, { ...a, ...made }, { ...b, ...made }],
    ["a selector", { selector: { matchLabels: a } }, undefined, a],
    ["a selector and labels", { selector: { matchLabels: a }, labels: b }, b, { ...a, ...b }],
    ["empty podLabels", { selector: { matchLabels: a }, labels: b, podLabels: {} }, b, a],
    ["expressions", { selector: exists, podLabels: a }, undefined, a],
    [
      "undefined values",
      { selector: undefined, podLabels: undefined, labels: a },
      { ...a, ...made },
      { ...a, ...made },
    ],
  ];
  test.each(cases)("labels, given %s as plain values or as Outputs", async (_, args, own, ofPods) => {
    const outputs = Object.fromEntries(Object.entries(args).map(([key, value]) => [key, pulumi.output(value)]));
    for (const given of [args, outputs]) {
      const { metadata, spec } = await rendered("Deployment", given);
      expect([metadata.labels, spec.template.metadata.labels]).toEqual([own, ofPods]);
      expect(spec.selector).toEqual((args as any).selector ?? { matchLabels: made });
    }
  });

  test("a name that two specs have belongs to the outer one, and the inner one has a prefix", async () => {
    const { metadata, spec } = await rendered("CronJob", {
      ...{ schedule: "@daily", suspend: false, jobSuspend: true, restartPolicy: "OnFailure" },
      ...{ activeDeadlineSeconds: 60, podActiveDeadlineSeconds: 5 },
      ...{ annotations: { of: "cron" }, jobAnnotations: { of: "job" }, podAnnotations: { of: "pod" } },
      ...{ jobLabels: a, jobMetadata: { name: "job" }, podMetadata: { name: "pod" } },
    });
    expect(metadata).toEqual({ name: "web", annotations: { of: "cron" } });
    const template = {
      metadata: { name: "pod", annotations: { of: "pod" } },
      spec: { ...podSpec, activeDeadlineSeconds: 5, restartPolicy: "OnFailure" },
    };
    expect(spec).toEqual({
      schedule: "@daily",
      suspend: false,
      jobTemplate: {
        metadata: { name: "job", labels: a, annotations: { of: "job" } },
        spec: { activeDeadlineSeconds: 60, suspend: true, template },
      },
    });
  });

  test("a Job's selector is a manual one", async () => {
    const { spec } = await rendered("Job", { selector: { matchLabels: a } });
    expect(spec).toMatchObject({
      manualSelector: true,
      selector: { matchLabels: a },
      template: { metadata: { labels: a } },
    });
  });

  test("a mount names a claim template, and adds no volume", async () => {
    const { spec } = await rendered("StatefulSet", {
      containers: [{ image: "db", mounts: { "/var/db": { name: "data" }, "/data": { emptyDir: {} } } }],
      volumeClaimTemplates: [{ metadata: { name: "data" } }],
    });
    expect(spec.template.spec.volumes).toEqual([{ name: "data-2", emptyDir: {} }]);
    expect(spec.template.spec.containers[0].volumeMounts).toContainEqual({ name: "data", mountPath: "/var/db" });
  });

  test("a secret or unknown value stays in its own place", async () => {
    let props: any;
    const args = {
      replicas: pulumi.output((pulumi as any).unknown),
      podAnnotations: { key: pulumi.secret("s"), plain: "p" },
      containers: [{ image: "app", env: { TOKEN: pulumi.secret("hunter2"), MODE: "fast" } }],
    };
    const record: pulumi.ResourceTransformation = (it) => void (props = it.props);
    const { value } = await underMocks(() => new plumbline.Deployment("web", args, { transformations: [record] }), {
      preview: true,
    });
    const { values, secrets } = await readProps(props);
    expect(secrets.map((at) => at.join(".")).sort()).toEqual([
      "spec.template.metadata.annotations.key",
      "spec.template.spec.containers.0.env.0.value",
    ]);
    expect(values.spec).toMatchObject({ replicas: UNKNOWN, selector: { matchLabels: made } });
    expect(await valueOf(value.selector.matchLabels)).toEqual(made);
    expect(await pulumi.isSecret(value.effectiveResources)).toBe(false);
  });

  test("effectiveResources has the defaults of the program's LimitRanges", async () => {
    const limitRanges = [{ metadata: { name: "r" }, spec: { limits: [{ type: "Container", default: { cpu: "1" } }] } }];
    const { value } = await underMocks(() => new plumbline.Job("web", { containers, limitRanges }));
    const { main } = (await valueOf(value.effectiveResources)).containers;
    expect(main?.limits).toEqual({ cpu: { value: "1", source: "LimitRange", limitRange: "r" } });
  });
});

describe("checks", () => {
  function problemsOf(kind: Kind, args: object): string[] {
    const problems = new Problems(kind);
    workloadCheck(kind)(problems, "", {
      name: "web",
      containers,
      ...(kind === "CronJob" && { schedule: "@daily" }),
      ...args,
    });
    return problems.all.map(({ path, message }) => `${path}: ${message}`);
  }
  const mounting = (mount: object) => ({ containers: [{ image: "db", mounts: { "/data": mount } }] });
  const claims = { volumeClaimTemplates: [{ metadata: { name: "data" } }] };

  test.each<[Kind, object, RegExp]>([
    ["Deployment", { replicas: -1 }, /^replicas: -1 is not valid/],
    ["Deployment", { replica: 1 }, /^replica: .*Did you mean "replicas"/],
    ["Deployment", { restartPolicy: "Never" }, /^restartPolicy: .*Always/],
    ["Deployment", { activeDeadlineSeconds: 1 }, /^activeDeadlineSeconds: is only for a Job/],
    ["Deployment", { template: {} }, /^template: .*directly/],
    ["Deployment", { updateStrategy: {} }, /belongs to a StatefulSet or a DaemonSet\. Use strategy/],
    ["Deployment", { selector: {} }, /^selector: would select every Pod/],
    ["Deployment", { selector: { app: "web" } }, /^selector\.app: is not a known key/],
    ["Deployment", { selector: { matchLabels: { a: "1" } }, labels: { a: "2" } }, /^labels\.a: "2" .*podLabels/],
    ["Deployment", { selector: { matchExpressions: [{ key: "a", operator: "Exists" }] } }, /does not select the Pods/],
    ["Deployment", { labels: { "plumbline/deployment": "other" } }, /^labels\[.*is made for the selector/],
    ["Deployment", { podMetadata: { labels: {} } }, /^podMetadata\.labels: .*Use podLabels/],
    ["Deployment", { containers: [{}] }, /^containers\[0\]\.image: is missing/],
    ["DaemonSet", { replicas: 1 }, /^replicas: .*belongs to a Deployment or a StatefulSet/],
    ["StatefulSet", { name: "a".repeat(53) }, /^name: .*at most 52/],
    ["StatefulSet", { ...claims, ...mounting({ name: "dta" }) }, /mounts\["\/data"\]\.name: .*Did you mean "data"/],
    ["StatefulSet", { ...claims, ...mounting({ emptyDir: {} }) }, /^volumeClaimTemplates\[0\].*has that name too/],
    ["StatefulSet", { volumeClaimTemplates: [{ spec: {} }] }, /metadata\.name: is missing/],
    ["Job", { name: "a".repeat(64) }, /^name: .*at most 63/],
    ["Job", { restartPolicy: "Always" }, /^restartPolicy: .*Never, OnFailure/],
    ["Job", { schedule: "@daily" }, /belongs to a CronJob/],
    ["CronJob", { name: "a".repeat(53) }, /^name: .*at most 52/],
    ["CronJob", { schedule: undefined }, /^schedule: is missing/],
    ["CronJob", { selector: {} }, /^selector: is not a known key/],
  ])("%s refuses %j", (kind, args, message) => {
    expect(problemsOf(kind, args)).toEqual([expect.stringMatching(message)]);
  });

  test.each<[Kind, object]>([
    ["Deployment", { name: "a".repeat(253), aFieldOfTomorrow: true }],
    ["Deployment", { selector: { matchExpressions: [{ key: "a", operator: "Exists" }] }, podLabels: UNKNOWN }],
    ["Deployment", { selector: UNKNOWN, replicas: UNKNOWN }],
    ["StatefulSet", { volumeClaimTemplates: UNKNOWN, ...mounting({ name: "data" }) }],
    ["StatefulSet", { volumeClaimTemplates: [{ metadata: UNKNOWN }], ...mounting({ name: "data" }) }],
    ["StatefulSet", { volumes: UNKNOWN, ...mounting({ name: "data" }) }],
    ["StatefulSet", { volumes: [{ name: "data", emptyDir: {} }], ...claims, ...mounting({ name: "data" }) }],
    ["CronJob", { name: "a".repeat(52) }],
  ])("%s takes %j", (kind, args) => {
    expect(problemsOf(kind, args)).toEqual([]);
  });
});
