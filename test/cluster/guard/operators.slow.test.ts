import YAML from "js-yaml";
import { testCluster } from "../../support/cluster";
import { installCrd, schemalessCrd } from "../../support/crds";
import { uniqueName } from "../../support/files";
import { driftIn, GuardedStack, resourcesOf, uidsOf } from "../../support/guarded-stack";
import { deployment, pod, podSpecOf } from "../../support/objects";
import { succeeded } from "../../support/stack";

const cluster = testCluster();

function paused(namespace: string, name: string): any {
  const object = deployment(namespace, name);
  object.metadata.annotations = { "pulumi.com/skipAwait": "true" };
  Object.assign(object.spec, { paused: true, replicas: 2, minReadySeconds: 1 });
  return object;
}

it("reports a controller's overwrite and a script's label and scaling, and undoes them only when asked", async () => {
  const namespace = await cluster.namespace("operators");
  const resources = resourcesOf({ tuned: paused(namespace, "tuned"), scripted: paused(namespace, "scripted") });
  const stack = await GuardedStack.create({ resources });
  succeeded(await stack.run("up"));

  const tuner = uniqueName("tuner");
  const spec = { holderIdentity: "one", renewTime: "2030-01-01T00:00:00.000000Z" };
  const lease = { apiVersion: "coordination.k8s.io/v1", kind: "Lease", metadata: { namespace, name: "lock" }, spec };
  await cluster.create(lease, { fieldManager: tuner });
  const [tuned, scripted] = [stack.object("tuned"), stack.object("scripted")];
  const script = { fieldManager: "node-fetch" };
  await cluster.patch(scripted, { metadata: { labels: { exposed: "yes" } } }, script);
  await cluster.patch(scripted, { spec: { replicas: 4 } }, { ...script, subresource: "scale" });
  expect(driftIn(succeeded(await stack.run("preview", { mode: "fail" })))).toHaveLength(2);

  await cluster.patch(tuned, { spec: { minReadySeconds: 9 } }, { fieldManager: tuner });
  const state = async () => {
    const [one, other] = await Promise.all([cluster.get(tuned), cluster.get(scripted)]);
    const images = [one, other].map((it) => podSpecOf(it).containers[0].image);
    return [one.spec.minReadySeconds, other.spec.replicas, other.metadata.labels, one.metadata.labels, ...images];
  };

  // A hand edit beside them is repaired, and a change to the program is deployed.
  await cluster.patch(tuned, { metadata: { labels: { hot: "fix" } } });
  for (const object of [tuned, scripted]) podSpecOf(object).containers[0].image = "app:2";
  const unasked = succeeded(await stack.run("up"));
  expect(driftIn(unasked)).toHaveLength(4);
  expect(await state()).toEqual([9, 4, { exposed: "yes" }, undefined, "app:2", "app:2"]);
  expect(Object.values(await stack.diff()).map(({ status }) => status)).toEqual(["drifted", "drifted"]);

  const pasted = (setting: string): any[] =>
    unasked.diagnostics
      .flatMap(({ message }) => new RegExp(`${setting}: \\[.*?\\](?= to |\\s*$)`).exec(message)?.[0] ?? [])
      .flatMap((line) => (YAML.load(line) as any)[setting]);
  stack.program.guard = { ignore: pasted("ignore") };
  const ignored = succeeded(await stack.run("preview"));
  expect([ignored.changes, driftIn(ignored)]).toEqual([{}, []]);

  // The program's own new value is asked for, also where a controller has written.
  stack.program.guard = { repairWriters: pasted("repairWriters").filter((name) => name !== tuner) };
  tuned.spec.minReadySeconds = 3;
  succeeded(await stack.run("up"));
  expect(await state()).toEqual([3, 2, undefined, undefined, "app:2", "app:2"]);
});

it("leaves a workload at zero, where an autoscaler has taken it, through a repair and the runs after it", async () => {
  const namespace = await cluster.namespace("idle");
  const stack = await GuardedStack.create({ resources: resourcesOf({ idle: paused(namespace, "idle") }) });
  const idle = stack.object("idle");
  succeeded(await stack.run("up"));
  await cluster.create({
    apiVersion: "autoscaling/v2",
    kind: "HorizontalPodAutoscaler",
    metadata: { namespace, name: "keda-hpa-idle" },
    spec: { maxReplicas: 3, scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "idle" } },
  });
  await cluster.patch(idle, { spec: { replicas: 0 } }, { fieldManager: "keda", subresource: "scale" });
  await cluster.patch(idle, { spec: { minReadySeconds: 9 } });
  succeeded(await stack.run("up"));
  expect(succeeded(await stack.run("preview")).changes).toEqual({});

  podSpecOf(idle).containers[0].image = "app:2";
  expect(driftIn(succeeded(await stack.run("up")))).toEqual([]);
  expect((await cluster.get(idle)).spec).toMatchObject({ replicas: 0, minReadySeconds: 1 });
  idle.spec.replicas = 3;
  succeeded(await stack.run("up"));
  expect((await cluster.get(idle)).spec.replicas).toBe(3);
});

it("deploys a change to an atomic list that the object's controller has filled with defaults", async () => {
  const namespace = await cluster.namespace("defaults");
  const group = `${namespace}.example.com`;
  await installCrd(cluster, schemalessCrd(`networks.${group}`, "Network", ["v1"]));
  const pools = [{ name: "a", nat: true }, { name: "b" }];
  const object = {
    apiVersion: `${group}/v1`,
    kind: "Network",
    metadata: { namespace, name: "main" },
    spec: { mtu: 1, pools },
  };
  const stack = await GuardedStack.create({ resources: resourcesOf({ network: object }) });
  const { spec } = stack.object("network");
  const fillDefaults = async () => {
    const live = (await cluster.get(object)).spec.pools.map((pool: object) => ({ ...pool, block: 26 }));
    const patch = { metadata: { finalizers: ["example.com/drain"] }, spec: { zone: "north", pools: live } };
    await cluster.patch(object, patch, { fieldManager: "smith" });
  };
  const deployed = async () => {
    expect(driftIn(succeeded(await stack.run("up")))).toEqual([]);
    return (await cluster.get(object)).spec;
  };
  await deployed();
  await fillDefaults();

  spec.mtu = 2;
  expect(await deployed()).toEqual({ mtu: 2, zone: "north", pools: pools.map((pool) => ({ ...pool, block: 26 })) });

  spec.pools = [{ name: "a" }, { name: "c" }];
  const { pools: after, zone } = await deployed();
  expect([zone, after.map(({ name, nat }: any) => [name, nat])]).toEqual([
    "north",
    [
      ["a", undefined],
      ["c", undefined],
    ],
  ]);
  await fillDefaults();
  const quiet = succeeded(await stack.run("preview"));
  expect([quiet.changes, driftIn(quiet)]).toEqual([{}, []]);
});

it("neither swallows a secret's change nor undoes a controller's where it cannot do both", async () => {
  const namespace = await cluster.namespace("rotated");
  const secret = {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { namespace, name: "login" },
    stringData: { token: "secret:first-token" },
  };
  const worker = { ...pod(namespace, "worker"), metadata: { namespace, name: "worker" } };
  const stack = await GuardedStack.create({ resources: resourcesOf({ secret, worker }) });
  succeeded(await stack.run("up"));
  const uids = uidsOf(await stack.allLive());
  const owner = { fieldManager: "smith" };
  const ownerReferences = [
    {
      apiVersion: "v1",
      kind: "Namespace",
      name: namespace,
      uid: (await cluster.get({ apiVersion: "v1", kind: "Namespace", name: namespace })).metadata.uid,
    },
  ];
  await cluster.patch(secret, { metadata: { ownerReferences }, stringData: { token: "rotated-token" } }, owner);
  await cluster.patch(worker, { metadata: { ownerReferences } }, owner);
  await cluster.patch(worker, [{ op: "replace", path: "/spec/containers/0/image", value: "app:tuned" }], owner);
  await cluster.patch(worker, { spec: { activeDeadlineSeconds: 9000 } });
  succeeded(await stack.run("refresh"));

  stack.object("secret").stringData.token = "secret:second-token";
  const stopped = await stack.run("up", { args: ["--continue-on-error", "--skip-preview"] });
  expect(stopped.text).toContain("a controller has changed data.token, and a refresh has overwritten");
  expect(stopped.text).toContain("must be replaced to repair it, which would also undo a controller's changes");
  expect([/(first|second|rotated)-token/.test(stopped.text), uidsOf(await stack.allLive())]).toEqual([false, uids]);

  stack.program.guard = { repairWriters: ["smith"] };
  succeeded(await stack.run("up"));
  const live = await stack.allLive();
  expect([atob(live.secret.data.token), live.worker.spec.activeDeadlineSeconds]).toEqual(["second-token", undefined]);
});
