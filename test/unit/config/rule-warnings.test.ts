import Ajv from "ajv";
import fileSchema from "../../../schema/plumbline.schema.json";
import { expiryWarning, kindWarning, pathWarning } from "../../../sdk/config/rule-warnings";
import { parseSettings } from "../../../sdk/config/settings";
import { rulesFor } from "../../../sdk/drift/ignore-rules";
import { Schema } from "../../../sdk/kube/schema";

describe("until", () => {
  const applies = (until: string, now: number) => {
    const { ignore = [] } = parseSettings(`ignore:\n  - kind: Pod\n    until: ${until}`, "f");
    expect(new Ajv().validate(fileSchema, { ignore })).toBe(true);
    return rulesFor({ apiVersion: "v1", kind: "Pod", name: "a" }, ignore, new Date(now).toISOString()).length > 0;
  };

  test.each([
    ["2030-01-31", "2030-02-01T00:00:00Z"],
    ["2030-01-31T18:00:00Z", "2030-01-31T18:00:00Z"],
    ['"2030-01-31T01:30:00+02:00"', "2030-01-30T23:30:00Z"],
    ["2030-01-31t18:00:00.25z", "2030-01-31T18:00:00.250Z"],
    ["2030-01-31 9:00:00 -5", "2030-01-31T14:00:00Z"],
    ["!!timestamp 2030-01-31T18:00+0530", "2030-01-31T12:30:00Z"],
  ])("%s ends at %s", (until, end) => {
    expect([applies(until, Date.parse(end) - 1), applies(until, Date.parse(end))]).toEqual([true, false]);
  });

  test.each([
    "2030-01-31T18:00:00",
    "2030-02-30T18:00:00Z",
    "2030-01-31T25:00:00Z",
    "2030-01-31T18:00:00+25:00",
    "4h",
    "2030",
  ])("%s is refused", (until) =>
    expect(() => applies(until, 0)).toThrow(/f:3: ignore\[0\].until: .* a time with its offset/),
  );

  test("a rule that has expired is named with its line", () => {
    const { ignore = [] } = parseSettings("# rules\nignore:\n  - kind: Pod\n    until: 2030-01-31\n", "plumbline.yaml");
    expect(expiryWarning(ignore[0]!, "2030-01-31T23:59:59Z")).toBeUndefined();
    expect(expiryWarning(ignore[0]!, "2030-02-01T00:00:00Z")).toMatch(/^plumbline.yaml:4: .*{kind: Pod} has expired/);
  });
});

describe("a path", () => {
  const struct = (properties: object) => ({ type: "object", properties });
  const string = { type: "string" };
  const kindOf = (kind: string, spec: object) => {
    const node = { ...struct({ spec }), "x-kubernetes-group-version-kind": [{ group: "example.com", kind }] };
    const ref = { apiVersion: "example.com/v1", kind };
    return { ...ref, schema: Schema.ofKind({ components: { schemas: { node } } }, ref) };
  };
  const app = kindOf(
    "App",
    struct({
      replicas: { type: "integer" },
      containers: { type: "array", items: struct({ name: string, image: string }) },
      labels: { type: "object", additionalProperties: string },
      free: { ...struct({ known: string }), "x-kubernetes-preserve-unknown-fields": true },
      port: { "x-kubernetes-int-or-string": true },
    }),
  );
  const kinds = [app, kindOf("Queue", struct({ replica: string }))];

  test.each([
    ["App", "spec.containers[name=a].image"],
    ["App", "spec.*[*].im*"],
    ["App", "*.replicas"],
    ["App", 'spec.labels["a.b/*"]'],
    ["App", "spec.free.any[0].thing"],
    ["App", "spec.port.x"],
    ["Other", "spec.replcas"],
    [undefined, "spec.replica"],
    [undefined, "data.key"],
    ["*.example.com", "spec.schedule"],
  ])("%s %s gets no warning", (kind, path) => {
    expect(pathWarning({ kind, path }, kinds)).toBeUndefined();
  });

  test.each([
    ["App", "spec.replica", 'App does not have. Did you mean "replicas" for "replica"?'],
    ["App.example.com", "spec.containers[*].imgae", 'Did you mean "image"'],
    ["App", "spec.containers[nmae=a]", 'Did you mean "name"'],
    ["App", "spec.containers.image", "put [*] or [name=NAME] before it"],
    ["App", "spec.labels.example.com/team", "Quote a key that has dots"],
    ["App", "spec.labels[0]", "not a list"],
    ["App", "spec.zone*", "Use one of: replicas, containers"],
    [undefined, "spec.contaners", 'no kind that was checked has. Did you mean "containers"'],
    [undefined, "/spec/replicas", "Write it with dots"],
  ])("%s %s gets one", (kind, path, words) => {
    expect(pathWarning({ kind, path }, kinds)).toContain(words);
  });

  test("a kind with no schema may have any path", () => {
    expect(pathWarning({ path: "spec.contaners" }, [app, { ...app, schema: Schema.NONE }])).toBeUndefined();
  });

  test("a kind that is met alone may have a namesake in another group", () => {
    const warns = (kind: string) => pathWarning({ kind, path: "spec.traffic" }, [app], { isPartial: true });
    expect([warns("App"), warns("App.example.com")]).toEqual([undefined, expect.stringContaining('"traffic"')]);
  });
});

test.each([
  ["Deploymnet", "Deployment"],
  ["Deployments", "Deployment"],
  ["Deployment.app", "Deployment.apps"],
  ["deployment", undefined],
  ["DeploymentConfig", undefined],
  ["Deploy*", undefined],
])("the kind %s is taken for a slip of %s", (kind, meant) => {
  const warning = kindWarning({ kind }, [{ apiVersion: "apps/v1", kind: "Deployment" }]);
  expect(warning?.match(/Did you mean "(.*)"/)?.[1]).toBe(meant);
});
