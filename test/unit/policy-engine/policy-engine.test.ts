import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import type { PolicyEngineArgs } from "../../../sdk/components/policy-engine/args";
import { PolicyEngine } from "../../../sdk/components/policy-engine/policy-engine";
import { underMocks, valueOf } from "../../support/mocks";

const policies = { placement: "package kubernetes.placement" };
const render = (args: Partial<PolicyEngineArgs> = {}) =>
  underMocks(() => new PolicyEngine("opa", { policies, namespace: "policy", ...args }));
const checksums = async (args: Partial<PolicyEngineArgs>) =>
  (await render(args)).object("Deployment").spec.template.metadata.annotations;

test("by default it is two ConfigMaps, a Deployment and a Service", async () => {
  const { objects, object, value } = await render();
  expect(objects.map(({ kind }) => kind)).toEqual(["ConfigMap", "ConfigMap", "Deployment", "Service"]);
  expect(object("Service").spec.selector).toEqual(object("Deployment").spec.template.metadata.labels);
  expect(await valueOf(value.url)).toBe("http://opa.policy.svc:8181/v1/data/kubernetes/placement");
});

test("the URL follows the name, the decision and TLS", async () => {
  const { value } = await render({ name: "judge", decision: "fleet/decision", tlsSecretName: "judge-tls" });
  expect(await valueOf(value.url)).toBe("https://judge.policy.svc:8181/v1/data/fleet/decision");
});

test("clusters become data, without their providers", async () => {
  const { object } = await underMocks(() => {
    const east = { provider: new k8s.Provider("east"), labels: { region: pulumi.output("us") }, capacity: 3 };
    return new PolicyEngine("opa", { policies, clusters: { east }, data: { kubernetes: { other: 1 } } });
  });
  expect(JSON.parse(object("ConfigMap", "opa-policies").data["data.json"])).toEqual({
    kubernetes: {
      other: 1,
      clusters: { east: { metadata: { name: "east", labels: { region: "us" }, annotations: {} }, capacity: 3 } },
    },
  });
});

test("the Pods restart for a new policy or new data, and not for reordered keys", async () => {
  const data = { a: 1, b: 2 };
  const base = await checksums({ data });
  expect(await checksums({ data: { b: 2, a: 1 } })).toEqual(base);
  expect(await checksums({ data: { a: 2, b: 2 } })).not.toEqual(base);
  expect(await checksums({ data, policies: { placement: "package other" } })).not.toEqual(base);
});

test("the token is in the Secret alone", async () => {
  const { objects } = await render({ token: "hunter2" });
  expect(objects.filter((object) => JSON.stringify(object).includes("hunter2")).map(({ kind }) => kind)).toEqual([
    "Secret",
  ]);
});

test("a new token restarts the Pods, and its checksum is salted", async () => {
  const base = await checksums({ token: "hunter2" });
  expect(await checksums({ token: "hunter2" })).toEqual(base);
  expect(await checksums({ token: "hunter3" })).not.toEqual(base);
  expect(await checksums({ token: "hunter2", namespace: "other" })).not.toEqual(base);
});

test("no other resource can take the name of an exempt child", async () => {
  const twin = () => new k8s.core.v1.ConfigMap("opa-policies", {}, { parent: new PolicyEngine("opa", { policies }) });
  await underMocks(() => expect(twin).toThrow('already has the child kubernetes:core/v1:ConfigMap "opa-policies"'));
});

test.each<[any, string]>([
  [{ policies: undefined }, "policies: is missing"],
  [{ policies: {} }, "policies: is empty"],
  [{ policies: { "../x": "package x" } }, "is a file name"],
  [{ policies: { a: "package a", "a.rego": "package a" } }, "a.rego is taken"],
  [{ policies: { "plumbline-access": "package a" } }, "is taken"],
  [{ clusters: {}, data: { kubernetes: { clusters: {} } } }, "collides with clusters"],
  [{ clusters: { east: { label: {} } } }, 'Did you mean "labels"?'],
  [{ createNamespace: true, namespace: undefined }, "createNamespace needs the name"],
  [{ replicas: 0 }, "replicas: 0 is not valid"],
  [{ resources: { limits: { memory: "lots" } } }, 'resources.limits.memory: "lots" is not valid'],
  [{ name: "OPA" }, 'name: "OPA" is not valid'],
  [{ token: "two words" }, "token: is not valid."],
  [{ decision: "kubernetes.placement" }, "Give a path below data"],
])("%j is refused", async (args, message) => {
  await expect(render(args)).rejects.toThrow(message);
});
