import { omissionsOf } from "../../../sdk/drift/form/omissions";
import { lossesOf } from "../../../sdk/export/losses";
import { gapsBetween } from "../../../sdk/export/gaps";
import { refusalsOf } from "../../../sdk/export/messages";
import { narrow } from "../../../sdk/export/narrow";
import { predictGaps } from "../../../sdk/export/predict";
import { Schema } from "../../../sdk/kube/schema";
import { secretsAmong } from "../../../sdk/secrets/exported";
import { app, entry, inTemplate, liveObject, manifest, TOKEN_MOUNT, TOKEN_VOLUME } from "./objects";

const SERVERS = [["status"], ...["uid", "resourceVersion", "managedFields"].map((name) => ["metadata", name])];
const offline = (live: any, form: any, related = {}) =>
  predictGaps(live, form, SERVERS, { schema: Schema.NONE, related });

function refusals(live: any, form: any, secrets: any[] = []): string[] {
  const result = {
    form,
    ...lossesOf(live, form, SERVERS, offline(live, form)),
    unconfirmed: [],
    presumedAutoscaled: [],
  };
  return refusalsOf(result, secretsAmong(secrets));
}

describe("a manifest is refused, with no dry run, if it lacks", () => {
  test.each<[string, string, object, object]>([
    [
      "spec.template.spec.serviceAccountName",
      "apps/v1 Deployment",
      inTemplate({ serviceAccountName: "a", hostname: "a" }),
      inTemplate({ hostname: "a" }),
    ],
    [
      "spec.policyTypes[0]",
      "networking.k8s.io/v1 NetworkPolicy",
      { spec: { policyTypes: ["Ingress", "Egress"] } },
      { spec: { policyTypes: ["Egress"] } },
    ],
    [
      "parameters.fsType",
      "storage.k8s.io/v1 StorageClass",
      { parameters: { a: "1", fsType: "" } },
      { parameters: { a: "1" } },
    ],
    ["spec.automated", "example.com/v1 Widget", { spec: { a: 1, automated: {} } }, { spec: { a: 1 } }],
    ["spec.size", "example.com/v1 Widget", { spec: { size: 1 } }, { spec: { size: 2 } }],
  ])("%s", (path, type, live, form) => {
    expect(refusals(liveObject(type, live), manifest(type, form))).toEqual([expect.stringContaining(`lack ${path},`)]);
    expect(refusals(liveObject(type, live), manifest(type, live))).toEqual([]);
  });
});

test("a refusal names no value, and no key that is a copy of a secret", () => {
  const secret = manifest("v1 Secret", { data: { password: Buffer.from("hunter2-long").toString("base64") } });
  const live = liveObject("v1 ConfigMap", { data: { a: "1", plain: "its-value", "hunter2-long": "x" } });
  const [text] = refusals(live, manifest("v1 ConfigMap", { data: { a: "1" } }), [secret]);
  expect(text).toContain("data.plain");
  expect(text).not.toMatch(/hunter2|its-value/);
});

test.each<[string, object, number]>([
  ["example.com/v1 Widget", { id: 2 ** 53 }, 1],
  ["example.com/v1 Widget", { id: 2 ** 53 - 1, far: 1e30 }, 0],
  ["apiextensions.k8s.io/v1 CustomResourceDefinition", { maximum: 2 ** 63 }, 0],
])("a %s with %j has %i rounded integers", (type, spec, count) => {
  expect(refusals(liveObject(type, { spec }), manifest(type, { spec }))).toHaveLength(count);
});

test.each<[string, unknown, unknown, object]>([
  ["an empty value", { a: "", b: {}, c: [], d: null }, {}, { lost: [["a"], ["b"], ["c"], ["d"]], added: 0 }],
  ["an addition", { a: [1] }, { a: [1, 2], b: 1 }, { lost: [], added: 2 }],
  ["a moved item", { args: ["a", "b"] }, { args: ["b", "a"] }, { lost: [["args"]], added: 0 }],
  [
    "a moved volume",
    { volumes: [{ name: "a" }, { name: "b" }] },
    { volumes: [{ name: "b" }, { name: "a" }] },
    { lost: [], added: 0 },
  ],
  [
    "a changed item",
    { env: [{ name: "a" }, { name: "b", value: "1" }] },
    { env: [{ name: "b", value: "2" }] },
    {
      lost: [
        ["env", 0],
        ["env", 1, "value"],
      ],
      added: 0,
    },
  ],
  ["a map with only assigned keys", { metadata: { uid: "a" } }, {}, { lost: [], added: 0 }],
])("the exact comparison of %s", (_, live, made, gaps) => {
  expect(gapsBetween(live, made, SERVERS)).toEqual(gaps);
});

describe("with no dry run, a Pod's additions are left out only if today's admission gives them", () => {
  const resources = { limits: { cpu: "1" }, requests: { cpu: "100m" } };
  const note = "LimitRanger plugin set: cpu request for container app; cpu limit for container app";
  const spec = { containers: [{ ...app, resources, volumeMounts: [TOKEN_MOUNT] }], volumes: [TOKEN_VOLUME] };
  const live = liveObject("v1 Pod", { metadata: { annotations: { "kubernetes.io/limit-ranger": note } }, spec }, [
    entry({ spec: { containers: [app] } }),
  ]);
  const range = (cpu: string) =>
    manifest("v1 LimitRange", {
      spec: { limits: [{ type: "Container", default: { cpu }, defaultRequest: resources.requests }] },
    });
  const limitRanges = [range("1")];

  test.each<[string, any, object]>([
    ["nothing has changed", { limitRanges }, { containers: [app] }],
    // The request stays too, or the limit would be copied into it.
    ["the default limit has changed", { limitRanges: [range("2")] }, { containers: [{ ...app, resources }] }],
    ["two LimitRanges disagree", { limitRanges: [range("1"), range("2")] }, { containers: [{ ...app, resources }] }],
    ["no LimitRange can be read", {}, { containers: [{ ...app, resources }] }],
    [
      "the ServiceAccount no longer mounts its token",
      { limitRanges, serviceAccount: manifest("v1 ServiceAccount", { automountServiceAccountToken: false }) },
      { containers: [{ ...app, volumeMounts: [TOKEN_MOUNT] }], volumes: [TOKEN_VOLUME] },
    ],
  ])("%s", async (_, related, expected) => {
    const attempt = await narrow(live, omissionsOf(live, related), async (form) => offline(live, form, related));
    expect(attempt!.form.spec).toEqual(expected);
  });
});

test("a fuller manifest is tried if the server refuses a shorter one, or adds to it", async () => {
  const written = { spec: { a: 1 } };
  const live = liveObject("example.com/v1 Widget", { spec: { a: 1, b: 2 } }, [entry(written)]);
  const formIf = async (withoutB: object | undefined) => {
    const trial = async ({ spec }: any) => (spec.b ? { lost: [], added: 0 } : withoutB);
    return (await narrow(live, omissionsOf(live), trial))!.form.spec;
  };
  expect(await formIf({ lost: [], added: 0 })).toEqual({ a: 1 });
  expect(await formIf({ lost: [], added: 1 })).toEqual({ a: 1, b: 2 });
  expect(await formIf(undefined)).toEqual({ a: 1, b: 2 });
});
