// One stack is taken through a change of zones and images, so the tests depend on their order.
import { testCluster } from "../../support/cluster";
import { succeeded } from "../../support/stack";
import { Fleet, JOIN, kinds, release, shift, warnings, zones } from "./support";

let fleet: Fleet;
beforeAll(async () => void (fleet = await Fleet.create()));

const before = {
  moved: { size: 4, zones: zones("ab") },
  shift: { ...shift, size: 4, zones: zones("ab") },
  spread: { size: 6, zones: zones("ab") },
  renamed: { size: 2 },
  rolled: { size: 3 },
  smaller: { size: 4, zones: zones("ab") },
};
const after = {
  moved: { size: 4, zones: zones("ac") },
  shift: { ...shift, size: 4, zones: zones("c") },
  spread: { size: 6, zones: zones("abc") },
  renamed: { size: 2, name: "other" },
  rolled: { size: 3, version: release("v1.35.0") },
  smaller: { size: 1, zones: zones("ab") },
};
const waiting = (timeoutSeconds: number) =>
  Object.fromEntries(
    Object.entries(after).map(([name, args]) => [name, { ...args, waitForMachines: true, timeoutSeconds }]),
  );
const templates = async (prefix: string) =>
  (await fleet.list("template")).map(({ metadata }) => metadata.name).filter((name) => name.startsWith(prefix));
const OLD_SETS = { "moved-b": 2, "shift-a": 2, "shift-b": 2, "spread-a": 3, "spread-b": 3, renamed: 2 };

test("a preview warns of lost capacity, of a risky version and of what is missing, and of nothing else", async () => {
  const versioned = { skips: {}, downgrades: {} };
  succeeded(await fleet.up({ ...before, ...versioned }));
  await fleet.reportAll();

  const cluster = (name: string) => ({ name, hardware: { aws: { region: "us-east-1" } } });
  const outcome = await fleet.preview({
    ...after,
    skips: { version: release("v1.37.0", "ami-v1.34.3") },
    downgrades: { version: release("v1.29.0") },
    lost: { cluster: cluster("shpo"), bootstrap: { configRef: { ...JOIN, name: "jion" } } },
    "lost-shift": { ...shift, bootstrap: { dataSecretName: "user-data" } },
    "lost-single": { single: true, bootstrap: { configRef: { apiGroup: "none.example.com", name: "join" } } },
    complete: {
      cluster: cluster("new"),
      bootstrap: { configRef: { ...JOIN, name: "fresh" } },
      creates: [
        { ...kinds.deployment, kind: "Cluster", metadata: { name: "new" }, spec: { paused: false } },
        { apiVersion: `${JOIN.apiGroup}/v1alpha7`, kind: JOIN.kind, metadata: { name: "fresh" } },
      ],
    },
  });
  const said = warnings(succeeded(outcome), "").map((text) => text.replaceAll(`${fleet.namespace}/`, ""));
  expect(said.sort()).toEqual(
    [
      /"lost-single": KubeadmConfig join does not exist/,
      /"downgrades": version.version goes from v1.34.3 to v1.29.0, which is a downgrade/,
      /"lost": Cluster shpo does not exist.* cluster.name/,
      /"lost": JoinConfigTemplate jion does not exist.* bootstrap.configRef/,
      /"lost-shift": Secret user-data does not exist/,
      /"moved": capacity drops from 4 machines to 2.* moved-us-east-1b is deleted \(2 to 0\).* waitForMachines: true/,
      /"renamed": capacity drops from 2 machines to 0/,
      /"shift": capacity drops from 4 machines to 0/,
      /"skips": .* to v1.37.0, on the same image/,
      /"skips": .* to v1.37.0, which skips a minor version/,
      /"spread": capacity drops from 6 machines to 4.* spread-us-east-1a shrinks \(3 to 2\)/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});

test("a timeout says what it saw and deletes nothing, even with --continue-on-error", async () => {
  const outcome = await fleet.up(waiting(1), "--continue-on-error");
  const text = outcome.text.replaceAll(`${fleet.namespace}/`, "");
  expect(outcome.code).not.toBe(0);
  expect(text).toContain('MachineSet "moved": its machines were not available within 1s');
  expect(text).toContain(
    "MachineDeployment moved-us-east-1c has no status from its controller, with 2 machines wanted",
  );
  expect(text).toContain("MachineDeployment rolled has the status of generation 1, and is at generation 2");
  expect(await fleet.sizes()).toMatchObject({ ...OLD_SETS, "moved-c": 2, "shift-c": 4, other: 2, "smaller-b": 0 });
  expect(await templates("rolled")).toHaveLength(2);
});

test("the next update waits again, and old machines that are available do not end it", async () => {
  // Every count says that the rollout is over, as it does just before the rollout begins.
  await fleet.reportAll();
  const { metadata, spec } = await fleet.get("deployment", "rolled");
  const template = { ...spec.template, spec: { ...spec.template.spec, version: "v1.34.3" } };
  await testCluster().create({
    ...kinds.revision,
    metadata: { name: "rolled-old", namespace: metadata.namespace, labels: spec.selector.matchLabels },
    spec: { clusterName: "shop", replicas: 3, selector: spec.selector, template },
  });

  const pools = waiting(300);
  const outcome = await fleet.withController(fleet.up({ ...pools, rolled: { ...pools.rolled, timeoutSeconds: 1 } }));
  expect(outcome.code).not.toBe(0);
  expect(outcome.text).toContain("/rolled still has old machines in MachineSet rolled-old");
  expect(await fleet.sizes()).toMatchObject({ "moved-b": 2, "shift-a": 2, renamed: 2 });
  expect(await templates("rolled")).toHaveLength(2);
});

test("the old sets and templates go once the new machines are available", async () => {
  const run = fleet.withController(fleet.up(waiting(300)));
  await testCluster().delete({ ...kinds.revision, namespace: fleet.namespace, name: "rolled-old" });
  succeeded(await run);
  expect(await fleet.sizes()).toEqual({
    ...{ "moved-a": 2, "moved-c": 2, "shift-c": 4, "spread-a": 2, "spread-b": 2, "spread-c": 2 },
    ...{ other: 2, rolled: 3, "smaller-a": 1, "smaller-b": 0 },
  });
  const inUse = (await fleet.list("deployment")).map(({ spec }) => spec.template.spec.infrastructureRef.name);
  expect((await templates("")).sort()).toEqual(inUse.sort());
});

test("an unchanged preview is quiet whatever the timeout, and turning the waiting off touches no set", async () => {
  const outcome = succeeded(await fleet.preview({ ...waiting(60), rolled: after.rolled }));
  expect(warnings(outcome, "")).toEqual([]);
  expect(Object.values(outcome.steps).filter(({ op }) => op !== "same")).toMatchObject([
    { type: "pulumi:index:Stash", name: "rolled-available", op: "delete" },
  ]);
});
