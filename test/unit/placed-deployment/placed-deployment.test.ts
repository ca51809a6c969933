import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { podSpec } from "../../../sdk/components/pod/pod-spec";
import { PlacedDeployment } from "../../../sdk/components/placed-deployment/placed-deployment";
import { enforceSchedulingPolicy } from "../../../sdk/policy/enforce";
import { underMocks, valueOf } from "../../support/mocks";
import { reply, useFakeEngine } from "../policy/fake-engine";

const engine = useFakeEngine();
const noRules = reply(200, {
  result: [{ ast: { package: { path: [{ type: "var" }, { type: "string", value: "placement" }] } } }],
});
const labels = { app: "web" };
const spec = {
  replicas: 4,
  selector: { matchLabels: labels },
  template: { metadata: { labels }, spec: { containers: [{ name: "web", image: "nginx" }] } },
};
const twoClusters = () => ({
  east: { provider: new k8s.Provider("east"), labels: { region: "us" }, annotations: { "pci-certified": "true" } },
  paris: { provider: new k8s.Provider("paris"), labels: { region: pulumi.output("eu") }, capacity: 1 },
});

function render(args: () => object = () => ({})) {
  return underMocks(async () => {
    const web = new PlacedDeployment("web", { clusters: twoClusters(), deployment: { spec }, ...args() });
    return { split: await valueOf(web.split), excluded: await valueOf(web.excluded) };
  });
}

test("each chosen cluster gets the Deployment with its share", async () => {
  const { value, object } = await render();
  expect(value).toEqual({ split: { east: 3, paris: 1 }, excluded: {} });
  expect(object("Deployment", "web-east")).toMatchObject({ metadata: { name: "web" }, spec: { ...spec, replicas: 3 } });
  expect(object("Deployment", "web-paris").spec.replicas).toBe(1);
});

test("metadata and spec may be Outputs, and replicas default to 1", async () => {
  const metadata = pulumi.output({ name: "shop", annotations: { team: "a" } });
  const { objects } = await render(() => ({
    deployment: { metadata, spec: Promise.resolve({ ...spec, replicas: undefined }) },
  }));
  expect(objects).toMatchObject([{ metadata: { name: "shop", annotations: { team: "a" } }, spec: { replicas: 1 } }]);
});

test("the policy sees the whole workload and its clusters but no secret, and its annotations win", async () => {
  const key = "federation.alpha.kubernetes.io/cluster-selector";
  const selector = (region: string) => JSON.stringify([{ key: "region", operator: "=", values: [region] }]);
  engine.script = [reply(200, { annotations: { [key]: selector("us") } }), noRules];
  const { value } = await render(() => {
    enforceSchedulingPolicy({ url: `${engine.origin}/v0/data/placement` });
    return {
      deployment: { metadata: { annotations: { [key]: selector("eu"), key: pulumi.secret("hunter2") } }, spec },
    };
  });
  expect(value.split).toEqual({ east: 4 });
  expect(engine.received.flatMap(({ body }) => body ?? [])).toMatchObject([
    {
      kind: "Deployment",
      metadata: { name: "web", annotations: { key: "[secret]" } },
      spec,
      clusters: { east: { metadata: { annotations: { "pci-certified": "true" } } }, paris: { capacity: 1 } },
    },
  ]);
});

test("one secret variable in podSpec() does not hide the containers from the policy", async () => {
  engine.script = [reply(200, {})];
  await render(() => {
    enforceSchedulingPolicy({ url: `${engine.origin}/v0/data/placement` });
    const pod = podSpec({ containers: [{ name: "app", image: "app:latest", env: { KEY: pulumi.secret("hunter2") } }] });
    return { deployment: { spec: { ...spec, template: { ...spec.template, spec: pod } } } };
  });
  const containers = [{ image: "app:latest", env: [{ name: "KEY", value: "[secret]" }] }];
  expect(engine.received[0]!.body).toMatchObject({ spec: { template: { spec: { containers } } } });
});

test("a second policy in one program is refused", async () => {
  const enforce = () => enforceSchedulingPolicy({ url: `${engine.origin}/v0/data/placement` });
  await expect(underMocks(() => [enforce(), enforce()])).rejects.toThrow("was called twice");
});

test("for Karmada it is one policy, then one whole Deployment that is not waited for", async () => {
  const { objects, value } = await render(() => ({ clusters: undefined, karmada: { propagateDeps: true } }));
  expect(objects).toMatchObject([
    { kind: "PropagationPolicy", metadata: { name: "web" }, spec: { propagateDeps: true } },
    { kind: "Deployment", metadata: { name: "web", annotations: { "pulumi.com/skipAwait": "true" } }, spec },
  ]);
  expect(value).toEqual({ split: {}, excluded: {} });
});

test.each<[string, () => object]>([
  ["clusters: is missing", () => ({ clusters: undefined })],
  ["clusters: is empty", () => ({ clusters: {} })],
  ["must be a plain value", () => ({ clusters: pulumi.output({}) })],
  ["clusters.east.provider: is missing", () => ({ clusters: { east: {} } })],
  ["clusters.east.provider: is not a Kubernetes provider", () => ({ clusters: { east: { provider: "east" } } })],
  [
    'is also the provider of "a"',
    () => ((provider) => ({ clusters: { a: { provider }, b: { provider } } }))(new k8s.Provider("p")),
  ],
  ["Karmada cannot express a capacity", () => ({ karmada: {} })],
  ["deployment.spec.replicas: -1 is not valid", () => ({ deployment: { spec: { ...spec, replicas: -1 } } })],
  ['deployment.kind: "StatefulSet" is not valid', () => ({ deployment: { kind: "StatefulSet", spec } })],
  ['Did you mean "clusters"?', () => ({ cluster: {} })],
])("refused: %s", async (message, args) => {
  await expect(render(args)).rejects.toThrow(message);
});
