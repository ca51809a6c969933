// One stack is taken through its life, so the tests depend on their order. No Cluster API controller runs:
// the tests write what it and the autoscaler would.
import { isDeepStrictEqual } from "node:util";
import { testCluster } from "../../support/cluster";
import { hasUpstreamCrds } from "../../support/crds";
import { exampleStack } from "../../support/example";
import { Stack, succeeded } from "../../support/stack";
import { startWebhooks } from "../../support/webhook";
import { installMachineCrds, type Kind, kinds, warnings } from "./support";

const cluster = testCluster();
let namespace: string;
let stack: Stack;
const config = { release: "v1.33.7", size: 3, autoscale: false };

const get = (kind: Kind, name: string) => cluster.get({ ...kinds[kind], namespace, name });
const names = async (kind: Kind) =>
  (await cluster.list({ ...kinds[kind], namespace })).map((each) => each.metadata.name);
const replicas = async (kind: Kind, name: string) => (await get(kind, name)).spec.replicas;
const templateOf = async (name: string) => (await get("deployment", name)).spec.template.spec.infrastructureRef.name;
const up = async (changed: Partial<typeof config> = {}) =>
  succeeded(await stack.up({ config: Object.assign(config, changed) }));

function patch(kind: Kind, name: string, body: object, ...flags: string[]) {
  const [group, version] = kinds[kind].apiVersion.split("/");
  const resource = `${kinds[kind].kind}.${version}.${group}`;
  return cluster.kubectl(["patch", resource, name, "--type=merge", "-p", JSON.stringify(body), ...flags], {
    namespace,
  });
}

beforeAll(async () => {
  await installMachineCrds();
  namespace = await cluster.namespace("machines");
  await cluster.create({
    ...kinds.deployment,
    kind: "Cluster",
    metadata: { name: "shop", namespace },
    spec: { paused: true },
  });
  stack = await Stack.create({ file: "test/cluster/machine-set/program.ts", config: { namespace } });
});

test("up creates the pools, and warns of a label that will not reach the Node", async () => {
  const outcome = await up();
  expect(warnings(outcome, "")).toEqual([expect.stringContaining("nodeLabels.team will never reach the Node")]);
  expect([
    await replicas("deployment", "workers-us-east-1a"),
    await replicas("deployment", "workers-us-east-1b"),
  ]).toEqual([2, 1]);

  const { templates, sources } = await stack.outputs();
  expect(templates).toEqual([await templateOf("workers-us-east-1a"), await templateOf("workers-us-east-1b")]);
  expect((await get("template", templates[0])).spec.template.spec).toMatchObject({
    ami: { id: "ami-v1.33.7" },
    instanceType: "m6i.large",
    rootVolume: { size: 100, type: "gp3" },
    subnet: { id: "subnet-a" },
  });
  expect(sources["hardware.aws.rootVolume.size"]).toBe("cluster.defaultHardwareSpec.aws.rootVolume.size");
});

(hasUpstreamCrds ? test : test.skip)("the upstream schemas accept every field, under strict validation", async () => {
  const declared = (await stack.export()).deployment.resources
    .map(({ inputs }: any) => inputs)
    .filter((inputs: any) => inputs?.apiVersion?.includes("cluster.x-k8s.io"));
  expect(declared).toHaveLength(8);
  // An AWSMachine has the spec of a template, whose schema is at hand.
  const items = declared.map((object: any, index: number) => ({
    ...object,
    ...(object.kind === "AWSMachine" && { ...kinds.template, spec: { template: { spec: object.spec } } }),
    metadata: { ...object.metadata, name: `strict-${index}` },
  }));
  const create = (input: object) =>
    cluster.tryKubectl(["create", "--dry-run=server", "--validate=strict", "-f", "-"], { input });
  succeeded(await create({ apiVersion: "v1", kind: "List", items }));
  expect((await create({ ...items[0], spec: { ...items[0].spec, extra: 1 } })).text).toContain("unknown field");
});

test("scaling makes no template, and a pool that starts to autoscale keeps its size", async () => {
  const outcome = await up({ size: 6, autoscale: true });
  expect(outcome.changes).toEqual({
    "MachineDeployment workers-us-east-1a": "update",
    "MachineDeployment workers-us-east-1b": "update",
    "MachineDeployment batch": "update",
    "MachineSet shift": "update",
    "Secret join": "replace",
  });
  expect(warnings(outcome, "new machines only")).toEqual([]);
  expect(await replicas("deployment", "workers-us-east-1b")).toBe(3);
  expect([await replicas("deployment", "batch"), await replicas("shiftSet", "shift")]).toEqual([4, 4]);
});

test("autoscaling, and what the controllers add, are not drift", async () => {
  const autoscaler = ["--subresource=scale", "--field-manager=cluster-autoscaler"];
  await patch("deployment", "batch", { spec: { replicas: 7 } }, ...autoscaler);
  await patch("shiftSet", "shift", { spec: { replicas: 7 } }, ...autoscaler);

  const controller = "--field-manager=manager";
  const metadata = {
    labels: { "cluster.x-k8s.io/watch-filter": "fleet" },
    annotations: { "machinedeployment.clusters.x-k8s.io/revision": "1" },
  };
  const providerID = "aws:///us-east-1a/i-1";
  await patch("deployment", "workers-us-east-1a", { metadata }, controller);
  await patch("machine", "single", { spec: { providerID, bootstrap: { dataSecretName: "join" } } }, controller);
  await patch("awsMachine", (await names("awsMachine"))[0], { spec: { providerID, instanceID: "i-1" } }, controller);
  await patch("shiftMachine", "shift-single", { spec: { providerID } }, "--field-manager=machine-controller-manager");

  const outcome = succeeded(await stack.preview({ config, args: ["--expect-no-changes"] }));
  expect(warnings(outcome, "")).toEqual([expect.stringContaining("nodeLabels.team")]);
});

test("a hand-edited instance type is found and repaired, and so is Spot turned on", async () => {
  const [a, b] = [await templateOf("workers-us-east-1a"), await templateOf("workers-us-east-1b")];
  const instanceType = "p5.48xlarge";
  await patch("template", a, { spec: { template: { spec: { instanceType } } } });
  await patch("template", b, { spec: { template: { spec: { spotMarketOptions: {} } } } });
  await patch("shiftSet", "shift", { spec: { template: { spec: { providerSpec: { value: { instanceType } } } } } });

  const found = succeeded(await stack.preview({ config }));
  expect(found.changes).toEqual({
    "AWSMachineTemplate workers-us-east-1a-template": "update",
    "AWSMachineTemplate workers-us-east-1b-template": "update",
    "MachineSet shift": "update",
  });
  expect(warnings(found, instanceType)).toEqual(Array(2).fill(expect.stringContaining("instanceType")));

  await up();
  expect((await get("template", a)).spec.template.spec.instanceType).toBe("m6i.large");
  expect((await get("template", b)).spec.template.spec).not.toHaveProperty("spotMarketOptions");
  const { spec } = await get("shiftSet", "shift");
  expect([spec.template.spec.providerSpec.value.instanceType, spec.replicas]).toEqual(["m6i.large", 7]);
});

test("a new version makes new templates first, and repoints each deployment in place", async () => {
  const before = await get("deployment", "workers-us-east-1a");
  const [old, kept] = [await templateOf("workers-us-east-1a"), await templateOf("batch")];
  const oldMachine = await get("machine", "single");

  const preview = succeeded(await stack.preview({ config: { ...config, release: "v1.34.3" } }));
  expect(warnings(preview, "new machines only")).toHaveLength(2);
  expect(preview.changes).toEqual({
    "AWSMachineTemplate workers-us-east-1a-template": "replace",
    "AWSMachineTemplate workers-us-east-1b-template": "replace",
    "AWSMachineTemplate batch-template": "replace",
    "MachineDeployment workers-us-east-1a": "update",
    "MachineDeployment workers-us-east-1b": "update",
    "MachineDeployment batch": "update",
    "MachineSet shift": "update",
    "AWSMachine single-infrastructure": "replace",
    "Machine single": "replace",
    "Machine shift-single": "update",
  });

  const inUse = () => Promise.all(["workers-us-east-1a", "workers-us-east-1b", "batch"].map(templateOf));
  const webhooks = await startWebhooks(cluster, [
    {
      ...kinds.template,
      namespace,
      operations: ["UPDATE", "DELETE"],
      async mutate(object, { oldObject, name }) {
        if (object && !isDeepStrictEqual(object.spec, oldObject.spec)) throw new Error(`${name} is immutable`);
        if (!object && (await inUse()).includes(name)) throw new Error(`${name} is in use`);
        return undefined;
      },
    },
    {
      ...kinds.deployment,
      namespace,
      operations: ["UPDATE"],
      async mutate({ spec }) {
        if (!(await get("template", spec.template.spec.infrastructureRef.name))) throw new Error("no such template");
        return undefined;
      },
    },
  ]);
  await up({ release: "v1.34.3" }).finally(() => webhooks.stop());

  const after = await get("deployment", "workers-us-east-1a");
  expect([after.metadata.uid, after.spec.template.spec.version]).toEqual([before.metadata.uid, "v1.34.3"]);
  expect((await get("template", await templateOf("workers-us-east-1a"))).spec.template.spec.ami).toEqual({
    id: "ami-v1.34.3",
  });
  expect((await names("template")).sort()).toEqual([...(await inUse()), kept].sort());
  expect(await inUse()).not.toContain(old);
  expect([await replicas("deployment", "batch"), await replicas("shiftSet", "shift")]).toEqual([7, 7]);

  const machine = await get("machine", "single");
  expect(machine.metadata.uid).not.toBe(oldMachine.metadata.uid);
  expect(await names("awsMachine")).toEqual([machine.spec.infrastructureRef.name]);
});

test("a pool can go back from the autoscaler to a fixed size, and nothing else changes", async () => {
  const outcome = await up({ autoscale: false });
  expect(outcome.changes).toEqual({ "MachineDeployment batch": "update", "MachineSet shift": "update" });
  expect([await replicas("deployment", "batch"), await replicas("shiftSet", "shift")]).toEqual([4, 4]);
});

test("a preview refuses to move a pool to another cluster", async () => {
  const outcome = await stack.preview({ config: { ...config, cluster: "other" } });
  expect(outcome.code).not.toBe(0);
  expect(outcome.text).toContain("cluster.name: cannot change");
});

test("a preview refuses bad Outputs beside an unknown one, and shows no secret", async () => {
  const outcome = await stack.preview({ config: { ...config, badOutputs: true } });
  expect(outcome.code).not.toBe(0);
  expect(outcome.text).toContain("size: -1 is not valid");
  expect(outcome.text).toContain("instanceType: [secret] is not valid");
  expect(outcome.text).not.toContain("hunter2");
});

test("destroy works after the Cluster is gone, and leaves only the templates that were to be kept", async () => {
  await cluster.kubectl(["delete", "clusters.cluster.x-k8s.io", "shop"], { namespace });
  succeeded(await stack.destroy());
  const left = await Promise.all((Object.keys(kinds) as Kind[]).map(names));
  expect(left.flat()).toEqual(Array(2).fill(expect.stringMatching(/^batch-[0-9a-f]{10}$/)));
});

test("the example deploys, and its new autoscaled pool has no replicas", async () => {
  const example = await exampleStack("machine-set");
  expect(warnings(succeeded(await example.up()), "")).toEqual([]);
  const deployments = await cluster.list({ ...kinds.deployment, namespace: example.namespace });
  expect(deployments.map(({ metadata, spec }) => [metadata.name, spec.replicas])).toEqual([
    ["batch", undefined],
    ["workers-us-east-1a", 2],
    ["workers-us-east-1b", 1],
  ]);
});
