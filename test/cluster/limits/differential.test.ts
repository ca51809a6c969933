import fc from "fast-check";
import { predictResources, type Prediction } from "../../../sdk/limits/predict";
import { testCluster, waitFor } from "../../support/cluster";
import { limitRangeSpecs, podSpecs } from "./generate";

const SEED = Number(process.env.PLUMBLINE_SEED ?? 1);
const NAMESPACES = 40;
const PODS_EACH = 25;

const cluster = testCluster();

/** What the server made of an object, or its refusal. Any other failure is thrown. */
async function dryRun(object: any): Promise<{ stored?: any; refusal?: string }> {
  try {
    return { stored: await cluster.create(object, { dryRun: true }) };
  } catch (error: any) {
    if (![403, 422].includes(error.status)) throw error;
    return { refusal: error.message };
  }
}

/** A namespace with the next generated LimitRanges that the server finds valid. Returns them as they were written. */
async function prepare(candidates: Iterator<object[]>): Promise<{ namespace: string; ranges: any[] }> {
  const namespace = await cluster.namespace("limits");
  for (;;) {
    const ranges = candidates.next().value.map((spec: object, index: number) => ({
      apiVersion: "v1",
      kind: "LimitRange",
      metadata: { name: `range-${index}`, namespace },
      spec,
    }));
    if ((await Promise.all(ranges.map(dryRun))).some((answer: any) => answer.refusal)) continue;
    for (const range of ranges) await cluster.create(range);
    return { namespace, ranges };
  }
}

/** Admission reads LimitRanges from a cache that is filled in order, so it has all once it has a later one. */
async function admissionCaughtUp(): Promise<void> {
  const namespace = await cluster.namespace("limits");
  const pod = {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: "probe", namespace },
    spec: { containers: [{ name: "app", image: "app" }] },
  };
  for (const resource of ["cpu", "memory"]) {
    // With no LimitRange cached it asks the API instead, so only the second shows the cache.
    const spec = { limits: [{ type: "Container", default: { [resource]: "1" } }] };
    await cluster.create({ apiVersion: "v1", kind: "LimitRange", metadata: { name: resource, namespace }, spec });
    await waitFor("admission", async () => (await dryRun(pod)).stored.spec.containers[0].resources.limits?.[resource]);
  }
}

/** The server's text is compared as it is, but for `2E0`, which it echoes where it would print `2`. */
const asCanonical = (text?: string) => text?.replace(/e0$/i, "");

function disagreements({ verdict, effective }: Prediction, stored: any): string[] {
  if (stored === undefined) return ["rejected", "undetermined"].includes(verdict) ? [] : [`predicted ${verdict}`];
  if (!["admitted", "undetermined"].includes(verdict)) return [`predicted ${verdict}`];
  const found = [stored.status.qosClass, "undetermined"].includes(effective!.qosClass)
    ? []
    : [`QoS ${effective!.qosClass}`];
  const holders = [
    ...stored.spec.containers,
    ...(stored.spec.initContainers ?? []),
    { resources: stored.spec.resources },
  ];
  for (const { name, resources } of holders) {
    for (const side of ["requests", "limits"] as const) {
      const predicted = (name ? effective!.containers[name] : effective!.pod)?.[side] ?? {};
      for (const resource of Object.keys({ ...predicted, ...resources?.[side] })) {
        const { value, candidates, source } = predicted[resource] ?? {};
        if (source === "undetermined" && !name) continue;
        const allowed = candidates?.map((it) => it.value) ?? [value];
        const actual = asCanonical(resources?.[side]?.[resource]);
        if (!allowed.includes(actual)) found.push(`${name} ${side}.${resource}: ${allowed}, not ${actual}`);
      }
    }
  }
  return found;
}

test("the prediction equals the server's dry run, in verdict and in values", async () => {
  const candidates = fc.sample(limitRangeSpecs, { seed: SEED, numRuns: NAMESPACES * 20, unbiased: true }).values();
  const namespaces = [];
  while (namespaces.length < NAMESPACES) namespaces.push(await prepare(candidates));
  await admissionCaughtUp();

  const podLevel = (await cluster.minorVersion()) >= 34;
  const specs = fc.sample(podSpecs, { seed: SEED, numRuns: NAMESPACES * PODS_EACH, unbiased: true });
  const predictions: Prediction[] = [];
  const wrong: string[] = [];
  for (const { namespace, ranges } of namespaces) {
    await Promise.all(
      specs.splice(0, PODS_EACH).map(async (generated) => {
        const spec = podLevel ? generated : { ...generated, resources: undefined };
        const prediction = predictResources(spec, ranges);
        const { stored, refusal } = await dryRun({
          apiVersion: "v1",
          kind: "Pod",
          metadata: { name: "pod", namespace },
          spec,
        });
        predictions.push(prediction);
        const differences = disagreements(prediction, stored);
        const rejections = prediction.rejections.map(({ message }) => message);
        if (differences.length > 0) wrong.push(JSON.stringify({ differences, refusal, rejections, spec, ranges }));
      }),
    );
  }
  expect(wrong.slice(0, 3)).toEqual([]);

  // The agreement means little unless both verdicts are common and every rule was the only reason at least once.
  const exact = predictions.filter(({ effective }) => effective!.determined);
  const count = (verdict: string) => exact.filter((it) => it.verdict === verdict).length;
  console.log(
    `${predictions.length} pairs: ${count("admitted")} admitted, ${count("rejected")} rejected, and ${predictions.length - exact.length} with LimitRanges that disagree.`,
  );
  expect(count("admitted")).toBeGreaterThanOrEqual(150);
  expect(count("rejected")).toBeGreaterThanOrEqual(150);
  const soleReasons = exact
    .filter(({ rejections }) => rejections.length === 1)
    .map(({ rejections: [only] }) => `${only!.location.length > 0 ? "Container" : "Pod"} ${only!.rule}`);
  const rules = ["min", "max", "maxLimitRequestRatio"].flatMap((rule) => [`Container ${rule}`, `Pod ${rule}`]);
  expect([...new Set(soleReasons)]).toEqual(expect.arrayContaining([...rules, "Container requestAboveLimit"]));
});

test("a ratio that is exactly the maximum meets the server's floating point", async () => {
  const verdicts = [];
  for (const ratio of ["2", "2.007"]) {
    const limits = [{ type: "Container", maxLimitRequestRatio: { cpu: ratio } }];
    const { namespace, ranges } = await prepare([[{ limits }]].values());
    const spec = {
      containers: [{ name: "app", image: "app", resources: { requests: { cpu: "1" }, limits: { cpu: ratio } } }],
    };
    const { stored } = await dryRun({ apiVersion: "v1", kind: "Pod", metadata: { name: "pod", namespace }, spec });
    verdicts.push([predictResources(spec, ranges).verdict, stored ? "admitted" : "rejected"]);
  }
  expect(verdicts).toEqual([
    ["admitted", "admitted"],
    ["rejected", "rejected"],
  ]);
});
