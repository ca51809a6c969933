import { startTestCluster, testCluster, waitFor, type TestCluster } from "../../support/cluster";
import { installCrd, schemalessCrd } from "../../support/crds";
import { exampleStack } from "../../support/example";
import { Stack, succeeded } from "../../support/stack";
import { examplePolicy, startOpa, type Opa } from "./opa";

const program = `
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import * as plumbline from "pulumi-plumbline";

const config = new pulumi.Config();
const namespace = config.require("namespace");
const clusters = {
  [config.get("eastName") ?? "east"]: { provider: new k8s.Provider("east", { kubeconfig: config.require("east") }) },
  west: { provider: new k8s.Provider("west", { kubeconfig: config.require("west") }) },
};
function placed(name, { image = "nginx:1.27", annotations = {}, env, args, opts } = {}) {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers: [{ name: "app", image, env }] } };
  const metadata = { namespace, annotations: { "pulumi.com/skipAwait": "true", ...annotations } };
  const spec = { replicas: 4, selector: { matchLabels: labels }, template };
  return new plumbline.PlacedDeployment(name, { clusters, deployment: { metadata, spec }, ...args }, opts);
}

const pci = { "requires-pci": "true" };
const pay = placed("pay", { annotations: pci, env: [{ name: "KEY", value: pulumi.secret("hunter2") }] });
const weights = { clusters: { west: { weight: config.getNumber("westWeight") ?? 1 }, "*": { weight: 1 } } };
const image = config.get("image") === "unknown"
  ? new k8s.core.v1.ConfigMap("build", { metadata: { namespace } }).id.apply(() => "nginx:1.28")
  : config.get("image");
const web = placed("web", { image, annotations: { "federation.kubernetes.io/deployment-preferences": JSON.stringify(weights) } });
placed("fleet", { annotations: pci, args: { karmada: { provider: clusters.west.provider } } });
new k8s.core.v1.ConfigMap("after", { metadata: { namespace } }, { dependsOn: [web] });

if (config.get("extra") === "denied") placed("rogue", { image: "nginx:latest" });
if (config.get("extra") === "transformed") {
  const mark = ({ custom, props, opts }) =>
    custom ? { opts, props: { ...props, metadata: { ...props.metadata, annotations: { ...props.metadata.annotations, ...pci } } } } : undefined;
  placed("late", { opts: { transforms: [mark] } });
}

plumbline.enforceSchedulingPolicy({ url: config.require("url") });
export const result = { pay: pay.split, left: pay.excluded, web: web.split };
`;

// The first rule would deny a share of a workload. The second reads variables, but not the secret one.
const strict = `package kubernetes.placement
errors contains "too few replicas" if input.spec.replicas < 4
errors contains "no debugging" if {
  some variable in input.spec.template.spec.containers[_].env
  variable.name == "DEBUG"
  variable.value != ""
}
`;

const certifying = (cluster: string) =>
  startOpa({
    policies: { examplePolicy, strict },
    clusters: { [cluster]: { annotations: { "pci-certified": "true" } } },
  });

describe("with a real OPA and two control planes", () => {
  const east = testCluster();
  let west: TestCluster & { stop(): Promise<void> };
  let opa: Opa;
  let stack: Stack;
  let namespace: string;
  let config: Record<string, unknown>;

  const deployments = (cluster: TestCluster) => cluster.list({ apiVersion: "apps/v1", kind: "Deployment", namespace });
  const running = async (cluster: TestCluster) =>
    Object.fromEntries((await deployments(cluster)).map(({ metadata, spec }) => [metadata.name, spec.replicas]));
  const specs = async () =>
    [...(await deployments(east)), ...(await deployments(west))].map(({ metadata, spec }) => [metadata.uid, spec]);
  const denials = async (cluster: TestCluster) =>
    (await cluster.list({ apiVersion: "v1", kind: "Event", namespace })).filter(
      ({ reason }) => reason === "PolicyDenied",
    );

  beforeAll(async () => {
    [west, opa, namespace] = await Promise.all([startTestCluster(), certifying("east"), east.namespace("placement")]);
    await west.create({ apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } });
    await installCrd(west, schemalessCrd("propagationpolicies.policy.karmada.io", "PropagationPolicy", ["v1alpha1"]));
    config = { url: opa.url };
    stack = await Stack.create({ program, config: { namespace, east: east.kubeconfig, west: west.kubeconfig } });
  });
  afterAll(() => Promise.all([west?.stop(), opa?.stop()]));

  test("a PCI workload lands only on the certified cluster, and another is spread", async () => {
    succeeded(await stack.up({ config }));
    expect([await running(east), await running(west)]).toEqual([
      { pay: 4, web: 2 },
      { fleet: 4, web: 2 },
    ]);
    expect((await stack.outputs()).result).toEqual({
      pay: { east: 4 },
      left: { west: 'the replica preferences list neither it nor "*"' },
      web: { east: 2, west: 2 },
    });
  });

  test("for Karmada the decision becomes a PropagationPolicy", async () => {
    const kind = { apiVersion: "policy.karmada.io/v1alpha1", kind: "PropagationPolicy" };
    const { spec } = await west.get({ ...kind, namespace, name: "fleet" });
    expect(spec.placement.clusterAffinity).toEqual({ clusterNames: ["east"] });
  });

  test("secrets stay secret, and depending on the component means depending on each Deployment", async () => {
    const state = await stack.export();
    expect(JSON.stringify(state)).not.toContain("hunter2");
    const { dependencies } = state.deployment.resources.find(({ urn }: any) => urn.endsWith("::after"));
    expect(dependencies.map((urn: string) => urn.split("::").at(-1))).toEqual(
      expect.arrayContaining(["web-east", "web-west"]),
    );
  });

  test("a second preview is quiet", async () => {
    expect(succeeded(await stack.preview({ config, args: ["--expect-no-changes"] })).changes).toEqual({});
  });

  test("a preview with an unknown value defers, and shows no deletion", async () => {
    const { changes, text } = succeeded(await stack.preview({ config: { ...config, image: "unknown" } }));
    expect(text).toContain(`Deployment ${namespace}/web: the scheduling policy's decision is deferred`);
    expect(changes).toEqual({
      "ConfigMap build": "create",
      "Deployment web-east": "update",
      "Deployment web-west": "update",
    });
  });

  test("a denied workload is written nowhere, and leaves an Event in up but not in a preview", async () => {
    const settings = { config: { ...config, extra: "denied" } };
    const before = await specs();
    const message = "reason(s): container app has no fixed image tag";
    const preview = await stack.preview(settings);
    expect(preview.code).not.toBe(0);
    expect(preview.text).toContain(`Deployment ${namespace}/rogue is denied by the scheduling policy: ${message}`);
    expect([await denials(east), await denials(west)]).toEqual([[], []]);

    expect((await stack.up(settings)).code).not.toBe(0);
    expect(await specs()).toEqual(before);
    const event = { type: "Warning", message, involvedObject: { kind: "Deployment", name: "rogue" } };
    expect([await denials(east), await denials(west)]).toMatchObject([[event], [event]]);
  });

  test("a transform cannot make a workload PCI after its clusters are chosen", async () => {
    const { code, text } = await stack.preview({ config: { ...config, extra: "transformed" } });
    expect(text).toContain("the policy would place it otherwise");
    expect(code).not.toBe(0);
  });

  test("with OPA stopped nothing is written or deleted", async () => {
    await opa.stop();
    const before = await specs();
    const { code, text } = await stack.up({ config: { ...config, image: "nginx:1.28" } });
    expect(text).toMatch(/is denied by the scheduling policy: the policy engine at \S+ cannot be reached/);
    expect(code).not.toBe(0);
    expect(await specs()).toEqual(before);
  });

  test("a policy change moves a workload; new weights, a hand edit and a renamed cluster move none", async () => {
    opa = await certifying("west");
    await east.kubectl(["scale", "deployment/web", "--replicas=7"], { namespace });
    const webInEast = () => east.get({ apiVersion: "apps/v1", kind: "Deployment", namespace, name: "web" });
    const { uid } = (await webInEast()).metadata;

    const { text, changes } = succeeded(
      await stack.up({ config: { url: opa.url, westWeight: 9, eastName: "virginia" } }),
    );
    expect(text).toContain("spec.replicas");
    expect(changes).toMatchObject({ "Deployment pay-west": "create", "Deployment pay-east": "delete" });
    // With skipAwait, Pulumi does not wait for a deletion either.
    await waitFor("pay to leave", async () => !("pay" in (await running(east))));
    expect([await running(east), await running(west)]).toEqual([{ web: 2 }, { fleet: 4, pay: 4, web: 2 }]);
    expect((await webInEast()).metadata.uid).toBe(uid);
  });
});

test("the example divides its replicas", async () => {
  const stack = await exampleStack("placed-deployment");
  succeeded(await stack.up());
  expect(await stack.outputs()).toEqual({
    split: { east: 3, west: 1 },
    excluded: { paris: "the cluster selector needs region In (us), and it has region=eu" },
  });
});
