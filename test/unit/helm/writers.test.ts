// Whose a difference in a release's object is: a hook's, the deployer's, or someone else's.
import { judgeInputFor } from "../../../sdk/check/judge-input";
import { judge } from "../../../sdk/drift/judge/judge";
import { hooksAt, hooksOf } from "../../../sdk/helm/hooks";
import { withHelmMarks } from "../../../sdk/kube/helm";
import { Schema } from "../../../sdk/kube/schema";

const declared = withHelmMarks(
  { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "settings", namespace: "shop" }, data: { a: "1" } },
  { namespace: "shop", name: "web" },
);
const entry = (manager: string, second: number, fieldsV1: object) => ({
  manager,
  operation: "Update",
  apiVersion: "v1",
  time: new Date(second * 1000).toISOString(),
  fieldsV1,
});
const MARKS = { "f:metadata": { "f:annotations": { "f:meta.helm.sh/release-name": {} } } };

function outcomeOf(managedFields: object[], data: object, hooks: object[] = []): string {
  const live = { ...declared, data, metadata: { ...declared.metadata, managedFields } };
  const origin = { kind: "release", fieldManager: "helm", writtenAt: 30_000, hooks, unfinished: [] };
  const input = judgeInputFor({ object: declared, origin }, live, Schema.NONE, { policy: {}, today: "2030-01-01" });
  const [drift] = judge(input).drift;
  return !drift ? "not drift" : drift.spared ? "spared" : "drift";
}

function recordWith(command: string, events = ["post-install"], ran = { startedAt: 10_500, completedAt: 20_500 }) {
  const containers = [{ image: "example.com/tools/certgen:v1", command: ["sh", "-c", command] }];
  const job = {
    apiVersion: "batch/v1",
    kind: "Job",
    metadata: { name: "h" },
    spec: { template: { spec: { containers } } },
  };
  return { installedAt: 10_000, hooks: [{ manifest: JSON.stringify(job), events, ...ran }] };
}

// The hook ran from 10.5 s to 20.5 s, and the writer has added `ca: pem`.
test.each([
  ["certgen", 99, "run", "not drift"],
  ["setup", 99, "kubectl patch --field-manager=setup", "not drift"],
  ["other", 15, "run", "not drift"],
  ["other", 20, "run", "drift"],
  ["OpenAPI-Generator", 15, "run", "not drift"],
  ["OpenAPI-Generator", 20, "run", "drift"],
  ["kubectl-patch", 15, "kubectl patch -f x", "not drift"],
  ["kubectl-patch", 10, "kubectl patch -f x", "drift"],
  ["kubectl-patch", 20, "kubectl patch -f x", "drift"],
  ["kubectl-patch", 20, "patch.sh settings ca", "not drift"],
  ["kubectl-patch", 15, "migrate", "spared"],
  ["kubectl-patch", 99, "kubectl patch cm settings -p data.ca=$CA", "spared"],
  ["kubectl-patch", 99, "kubectl patch cm settings -p data.ca=pem", "not drift"],
  ["kubectl-patch", 99, "kubectl patch cm settings-two -p data.ca=pem", "drift"],
  ["kubectl-edit", 15, "kubectl patch cm settings -p data.ca=pem", "drift"],
  ["k9s", 15, "run", "drift"],
])("%s at %d s, beside a hook that runs %j: %s", (manager, second, command, expected) => {
  const entries = [entry("helm", 9, MARKS), entry(manager, second, { "f:data": { "f:ca": {} } })];
  expect(outcomeOf(entries, { a: "1", ca: "pem" }, hooksOf(recordWith(command)))).toBe(expected);
});

test("a CA bundle that kubectl wrote at any time is not undone, if a hook runs kubectl", () => {
  const entries = [entry("helm", 9, MARKS), entry("kubectl-patch", 99, { "f:data": { "f:caBundle": {} } })];
  const outcomes = ["kubectl patch -f x", "migrate"].map((command) =>
    outcomeOf(entries, { a: "1", caBundle: "pem" }, hooksOf(recordWith(command))),
  );
  expect(outcomes).toEqual(["spared", "drift"]);
});

test("a test is no hook of a deployment", () => {
  expect(hooksOf(recordWith("run", ["test"]))).toEqual([]);
});

test("only the revision of a write's time is read, and a pruned install has run for five minutes", async () => {
  const history = [4, 5, 6].map((number) => ({ number, createdAt: number * 1000 }));
  const read = jest.fn(async () => recordWith("run"));
  const hooks = await hooksAt([4500], history[2], history, { read });
  expect(read.mock.calls.map(([{ number }]) => number)).toEqual([4, 6]);
  expect(hooks.map(({ ran }) => ran)).toEqual([
    { from: 10_500, to: 20_500 },
    { from: 10_000, to: 310_000 },
  ]);
});

// The one field manager owns the marks, and a value that admission may have rewritten.
test.each([
  ["a program with Helm built in", "zarf", 20, "not drift"],
  ["Helm 3.0", "Go-http-client", 20, "not drift"],
  ["a program that made a copy afterwards", "zarf", 40, "drift"],
  ["a person", "kubectl-create", 20, "drift"],
])("%s", (_, manager, second, expected) => {
  expect(outcomeOf([entry(manager, second, { ...MARKS, "f:data": { "f:a": {} } })], { a: "2" })).toBe(expected);
});

test.each([
  ["all that an old Helm dropped for a null are no removal", {}, 0],
  ["one that is gone beside the null is", { version: "" }, 1],
])("of a chart's labels, %s", (_, labels, count) => {
  const withLabels = (more: object) => ({ ...declared.metadata, labels: { ...declared.metadata.labels, ...more } });
  const object = { ...declared, metadata: withLabels({ app: "a", version: null }) };
  const live = { ...declared, metadata: { ...withLabels(labels), managedFields: [entry("helm", 9, MARKS)] } };
  const origin = { kind: "release", fieldManager: "helm", hooks: [], unfinished: [] };
  const input = judgeInputFor({ object, origin }, live, Schema.NONE, { policy: {}, today: "2030-01-01" });
  expect(judge(input).drift.filter(({ path }) => path.at(-1) === "app")).toHaveLength(count);
});
