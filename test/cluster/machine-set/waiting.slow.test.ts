import { run } from "../../../dev/process";
import { startTestCluster, testCluster } from "../../support/cluster";
import { plainCreateKubeconfig } from "../../support/plain-create";
import { type Outcome, Stack, succeeded } from "../../support/stack";
import { startWebhooks } from "../../support/webhook";
import { Fleet, JOIN, kinds, release, shift, warnings, zones } from "./support";

const cluster = testCluster();
const waits = (timeoutSeconds = 300) => ({ waitForMachines: true, timeoutSeconds });
const templateOf = async (fleet: Fleet, name: string) =>
  (await fleet.get("deployment", name)).spec.template.spec.infrastructureRef.name;
const templates = async (fleet: Fleet) => (await fleet.list("template")).map(({ metadata }) => metadata.name);
const stepsOf = ({ steps }: Outcome) =>
  Object.values(steps).flatMap(({ op, name }) => (["same", "refresh"].includes(op) ? [] : `${op} ${name}`));

function failed(outcome: Outcome, text: string) {
  expect(outcome.text).toContain(text);
  expect(outcome.code).not.toBe(0);
}

test("turning the waiting on and off writes nothing, and only a change is waited for", async () => {
  const fleet = await Fleet.create();
  const pools = (more: object) => ({
    fixed: { size: 2, options: { protect: true }, ...more },
    elastic: { ...shift, autoscaling: { min: 1, max: 9 }, ...more },
  });
  const identities = async () => (await fleet.sets()).map(({ metadata }) => [metadata.uid, metadata.generation]);
  succeeded(await fleet.up(pools({})));
  await fleet.reportAll();
  const first = await identities();

  const on = succeeded(await fleet.up(pools(waits())));
  expect(stepsOf(on).sort()).toEqual(["create elastic-available", "create fixed-available"]);
  expect(await identities()).toEqual(first);

  const scale = ["--field-manager=cluster-autoscaler", "--type=merge"];
  const patch = ["patch", "machinesets.machine.openshift.io/elastic", "-p", '{"spec":{"replicas":7}}', ...scale];
  await cluster.kubectl(patch, { namespace: fleet.namespace });
  const scaled = await identities();
  expect(stepsOf(succeeded(await fleet.up(pools(waits(1)), "--refresh")))).toEqual([]);

  const off = succeeded(await fleet.up(pools({})));
  expect(stepsOf(off).sort()).toEqual(["delete elastic-available", "delete fixed-available"]);
  expect(await identities()).toEqual(scaled);
});

test("a timeout names the causes, and a preview, a refresh, another target and a destroy do not wait", async () => {
  const fleet = await Fleet.create();
  const lost = { cluster: { name: "gone", hardware: { aws: { region: "us-east-1" } } } };
  const pools = (seconds: number) => ({
    lost: { ...lost, annotations: { "cluster.x-k8s.io/paused": "" }, ...waits(seconds) },
    empty: { size: 0, ...waits(seconds) },
    idle: { autoscaling: { min: 0, max: 3 }, ...waits(seconds) },
    shift: { ...shift, instanceType: { secret: "hunter2.large" }, ...waits(seconds) },
  });
  const { namespace } = fleet;
  const prefix = "machine.openshift.io/cluster-api";
  const labels = { [`${prefix}-cluster`]: "shop", [`${prefix}-machineset`]: "shift" };
  const machine = { apiVersion: "machine.openshift.io/v1beta1", kind: "Machine" };
  await cluster.create({ ...machine, metadata: { name: "shift-1", namespace, labels } });
  const status = { phase: "Failed", errorMessage: "no capacity for hunter2.large\u001b[2J" };
  const patch = ["patch", "machines.machine.openshift.io/shift-1", "--subresource=status", "--type=merge"];
  await cluster.kubectl([...patch, "-p", JSON.stringify({ status })], { namespace });

  const outcome = await fleet.up(pools(1), "--continue-on-error");
  failed(outcome, `MachineDeployment ${namespace}/lost is paused, and has no status`);
  expect(outcome.text).toContain(`Cluster ${namespace}/gone does not exist`);
  expect(outcome.text).toContain(`Machine ${namespace}/shift-1: no capacity for [secret]`);
  expect(outcome.text).not.toMatch(/hunter2|"(empty|idle)": its machines/);
  expect(outcome.text).not.toContain("\u001b[2J");

  const config = { pools: JSON.stringify(pools(3600)) };
  expect(warnings(succeeded(await fleet.preview(pools(3600))), "")).toEqual([]);
  succeeded(await fleet.stack.refresh({ config, args: ["--run-program"] }));
  succeeded(await fleet.up({ ...pools(3600), added: waits(3600) }, "--target", "**::empty"));
  succeeded(await fleet.stack.destroy({ config, args: ["--run-program"] }));
  expect(await fleet.sets()).toEqual([]);
});

describe.each([
  ["applies", async () => ({})],
  ["refuses to create what exists", async () => ({ kubeconfig: await plainCreateKubeconfig() })],
])("going back after a timeout, with a provider that %s", (_, options) => {
  test("to the old image leaves the set with a template", async () => {
    const fleet = await Fleet.create(await options());
    const good = { pool: waits() };
    succeeded(await fleet.withController(fleet.up(good)));
    const first = await templateOf(fleet, "pool");
    failed(await fleet.up({ pool: { version: release("v1.35.0"), ...waits(1) } }), "not available within 1s");

    succeeded(await fleet.withController(fleet.up(good)));
    expect([await templateOf(fleet, "pool"), ...(await templates(fleet))]).toEqual([`${first}-2`, `${first}-2`]);
    succeeded(await fleet.preview(good, "--expect-no-changes"));
    succeeded(await fleet.stack.destroy());
    expect(await templates(fleet)).toEqual([]);
  });

  test("to the old name is refused, and a third name works", async () => {
    const fleet = await Fleet.create(await options());
    succeeded(await fleet.up({ pool: {} }));
    failed(await fleet.up({ pool: { name: "second", ...waits(1) } }), "not available within 1s");
    failed(await fleet.preview({ pool: {} }), "Give the pool a name that it has not had");
    failed(await fleet.up({ pool: {} }), "Give the pool a name that it has not had");
    expect(await fleet.sizes()).toEqual({ pool: 1, second: 1 });

    succeeded(await fleet.withController(fleet.up({ pool: { name: "third", ...waits() } })));
    expect(await fleet.sizes()).toEqual({ third: 1 });
    expect(await templates(fleet)).toEqual([await templateOf(fleet, "third")]);
  });
});

test("a renamed component warns or waits, and one with an alias does neither", async () => {
  const fleet = await Fleet.create();
  const others = { "old-big": { size: 5 } };
  const pool = { size: 2, zones: zones("ab") };
  succeeded(await fleet.up({ old: pool, ...others }));
  const said = async (pools: object) => warnings(succeeded(await fleet.preview({ ...pools, ...others })), "");

  expect(await said({ old: pool, added: {} })).toEqual([]);
  expect(await said({ fresh: pool })).toEqual([expect.stringContaining("capacity drops from 2 machines to 0")]);
  expect(await said({ fresh: { ...pool, name: "old", ...waits() } })).toEqual(
    Array(2).fill(expect.stringContaining("Give the component's old name in aliases")),
  );
  const aliased = { ...pool, name: "old", options: { aliases: [{ name: "old" }] } };
  expect(await said({ fresh: { ...aliased, version: release("v1.33.0") } })).toEqual([
    expect.stringContaining("downgrade"),
  ]);

  failed(await fleet.up({ fresh: { ...pool, ...waits(1) }, ...others }), "not available within 1s");
  expect(await fleet.sizes()).toMatchObject({ "old-a": 1, "old-b": 1 });
  succeeded(await fleet.withController(fleet.up({ fresh: { ...pool, ...waits() }, ...others })));
  expect(await fleet.sizes()).toEqual({ "fresh-a": 1, "fresh-b": 1, "old-big": 5 });
});

test("a new set that is refused keeps the old one, even with --continue-on-error", async () => {
  const fleet = await Fleet.create();
  succeeded(await fleet.withController(fleet.up({ pool: { ...shift, zones: zones("a"), ...waits() } })));
  const webhooks = await startWebhooks(cluster, [
    { ...kinds.shiftSet, namespace: fleet.namespace, mutate: () => Promise.reject(new Error("no such zone")) },
  ]);
  const outcome = await fleet.up({ pool: { ...shift, zones: zones("b"), ...waits() } }, "--continue-on-error");
  await webhooks.stop();
  failed(outcome, "no such zone");
  expect(await fleet.sizes()).toEqual({ "pool-a": 1 });
});

test("warnings of single Machines, of autoscaled pools, and with unknown or secret values", async () => {
  const fleet = await Fleet.create();
  const single = { single: true, bootstrap: { dataSecretName: "worker-user-data" } };
  const elastic = { autoscaling: { min: 2, max: 9 }, zones: zones("a") };
  const secret = (version: string) => ({ version: { ...release("v1.34.3"), version: { secret: version } } });
  succeeded(await fleet.up({ single, same: single, elastic, hidden: secret("v1.34.3"), unknown: { size: 3 } }));

  const outcome = await fleet.preview({
    single: { ...single, version: release("v1.36.0") },
    same: { ...single, labels: { team: "ml" } },
    elastic: { autoscaling: { min: 0, max: 9 }, zones: zones("b"), ...waits() },
    hidden: secret("v1.35.1"),
    unknown: { size: "(unknown)", version: release("v1.35.0", "(unknown)"), ...waits() },
  });
  expect(warnings(succeeded(outcome), "").sort()).toEqual([
    expect.stringMatching(/^Machine "single": capacity drops from 1 machine to 0/),
    expect.stringMatching(/^Machine "single": .* skips a minor version/),
    expect.stringMatching(/"elastic": capacity drops from 2 machines to 0.* with a fixed size/),
    expect.stringMatching(/"hidden": version.version goes from \[secret\] to \[secret\], on the same image/),
  ]);
});

test("a user who may read only the pool's own kinds gets no warning, and can wait", async () => {
  const resources = ["machinedeployments", "awsmachinetemplates"];
  const kubeconfig = await cluster.kubeconfigFor({
    namespace: await cluster.namespace("deployer"),
    clusterRules: [{ apiGroups: ["*"], resources, verbs: ["*"] }],
  });
  const fleet = await Fleet.create({ kubeconfig });
  const unseen = { name: "unseen", hardware: { aws: { region: "us-east-1" } } };
  const pools = { pool: { cluster: unseen, bootstrap: { dataSecretName: "unseen" }, ...waits() } };
  expect(warnings(succeeded(await fleet.preview(pools)), "exist")).toEqual([]);
  succeeded(await fleet.withController(fleet.up(pools)));
});

test("a secret argument is secret only at its own place in the state, and the drift beside it is shown", async () => {
  const fleet = await Fleet.create();
  const hidden = { iamInstanceProfile: { secret: "hunter2" } };
  const pools = { pool: hidden, shift: { ...shift, ...hidden } };
  succeeded(await fleet.up(pools));
  const state = await fleet.stack.export();
  expect(JSON.stringify(state)).not.toContain("hunter2");

  const spec = { template: { spec: { providerSpec: { value: { instanceType: "p5.48xlarge" } } } } };
  const patch = ["patch", "machinesets.machine.openshift.io/shift", "--type=merge", "-p", JSON.stringify({ spec })];
  await cluster.kubectl(patch, { namespace: fleet.namespace });
  const outcome = succeeded(await fleet.preview(pools));
  expect(warnings(outcome, "m6i.large")).toEqual([expect.stringContaining("p5.48xlarge")]);
  expect(outcome.text).not.toContain("hunter2");
});

test("a YAML program is warned and waits, and not of a Secret that it depends on", async () => {
  const fleet = await Fleet.create();
  const { namespace } = fleet;
  const project = (more: object) => {
    const properties = {
      namespace,
      cluster: { name: "shop" },
      vmImage: { awsImage: "ami-1" },
      instanceType: "m6i.large",
      bootstrap: { configRef: { ...JOIN, name: "join" } },
    };
    const resources = {
      data: {
        type: "kubernetes:core/v1:Secret",
        properties: { apiVersion: "v1", kind: "Secret", metadata: { namespace, name: "data" } },
      },
      pool: { type: "plumbline:MachineSet", properties: { ...properties, ...more } },
    };
    const packages = { plumbline: "./node_modules/pulumi-plumbline/plugin" };
    return { "Pulumi.yaml": JSON.stringify({ name: "test", runtime: "yaml", packages, resources }) };
  };
  const stack = await Stack.create({ files: project({ bootstrap: { dataSecretName: "${data.metadata.name}" } }) });
  expect(warnings(succeeded(await stack.preview()), "")).toEqual([]);
  stack.write(project({ zones: zones("a") }));
  succeeded(await stack.up());

  stack.write(project({ zones: zones("b") }));
  expect(warnings(succeeded(await stack.preview()), "")).toEqual([expect.stringContaining("capacity drops")]);
  stack.write(project({ zones: zones("b"), ...waits(1) }));
  failed(await stack.up({ args: ["--continue-on-error"] }), "not available within 1s");
  expect(await fleet.sizes()).toEqual({ "pool-a": 1, "pool-b": 1 });
  succeeded(await fleet.withController(stack.up()));
  expect(await fleet.sizes()).toEqual({ "pool-b": 1 });
});

test("an inline program is warned and waits, but not on another cluster than its provider's", async () => {
  const inline = `
    const options = { workDir: process.cwd(), envVars: { KUBECONFIG: process.env.OF_THE_STACK } };
    const program = async () => void require("./index.js");
    require("@pulumi/pulumi/automation")
      .LocalWorkspace.selectStack({ stackName: "test", projectName: "test", program }, options)
      .then(async (stack) => {
        await stack.setConfig("pools", { value: process.argv[3] });
        console.log((await stack[process.argv[2]]()).stdout);
      });`;
  const fleet = await Fleet.create({ files: { "inline.js": inline } });
  const operate = (command: string, pool: object, KUBECONFIG = cluster.kubeconfig) =>
    run(process.execPath, ["inline.js", command, JSON.stringify({ pool })], {
      cwd: fleet.stack.directory,
      env: { ...fleet.stack.env, KUBECONFIG, OF_THE_STACK: cluster.kubeconfig },
    });
  succeeded(await operate("up", { zones: zones("a") }));
  expect(succeeded(await operate("preview", { zones: zones("b") })).text).toContain("capacity drops");

  const moved = { zones: zones("b"), ...waits() };
  const other = await startTestCluster();
  const elsewhere = await operate("up", moved, other.kubeconfig).finally(() => other.stop());
  expect(elsewhere.text).toContain("Give the provider a kubeconfig");
  expect(await fleet.sizes()).toEqual({ "pool-a": 1, "pool-b": 1 });
  succeeded(await fleet.withController(operate("up", moved)));
  expect(await fleet.sizes()).toEqual({ "pool-b": 1 });
});
