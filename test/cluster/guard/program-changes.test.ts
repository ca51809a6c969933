import { testCluster } from "../../support/cluster";
import { driftIn, GuardedStack, type Program } from "../../support/guarded-stack";
import { deployment, pod, podSpecOf } from "../../support/objects";
import { succeeded } from "../../support/stack";
import { startWebhooks } from "../../support/webhook";

const cluster = testCluster();

const edits = {
  add: (container: any) => container.env.push({ name: "NEW", value: "1" }),
  change: (container: any) => (container.env[0].value = "changed"),
  remove: (container: any) => container.env.pop(),
};
const expected = { add: ["A=1", "B=2", "NEW=1"], change: ["A=changed", "B=2"], remove: ["A=1"] };

it.each([
  ["with a fingerprint", true],
  ["deployed before the guard", false],
])("deploys each change to the program, alone and with drift, on objects %s", async (_, guardedFromStart) => {
  const namespace = await cluster.namespace("program");
  // A sidecar in front and a rewritten image: the stock provider sees a difference in both on every run.
  const inject = (object: any) => {
    const at = object.kind === "Pod" ? "/spec" : "/spec/template/spec";
    const { containers } = podSpecOf(object);
    const index = containers.findIndex(({ name }: any) => name === "app");
    return [
      {
        op: "replace",
        path: `${at}/containers/${index}/image`,
        value: `mirror.test/${containers[index].image.split("/").pop()}`,
      },
      ...(object.metadata.labels?.["cost-centre"]
        ? [{ op: "replace", path: "/metadata/labels/cost-centre", value: "rewritten" }]
        : []),
      ...(containers.length > 1
        ? []
        : [{ op: "add", path: `${at}/containers/0`, value: { name: "proxy", image: "proxy:1" } }]),
    ];
  };
  const webhooks = await startWebhooks(cluster, [
    {
      apiVersion: "v1",
      kind: "Pod",
      namespace,
      mutate: (object) => (object.metadata.ownerReferences ? undefined : inject(object)),
    },
    { apiVersion: "apps/v1", kind: "Deployment", namespace, operations: ["CREATE", "UPDATE"], mutate: inject },
  ]);
  try {
    const variants = Object.keys(edits).flatMap((edit) => [edit, `${edit}-drifted`]);
    const resources: Program["resources"] = Object.fromEntries([
      ...variants.flatMap((variant) => [
        [`pod-${variant}`, { object: pod(namespace, `pod-${variant}`) }],
        [`deploy-${variant}`, { object: deployment(namespace, `deploy-${variant}`) }],
      ]),
      ["deploy-secret", { object: deployment(namespace, "deploy-secret") }],
      ["pod-label", { object: pod(namespace, "pod-label") }],
      ["pod-unlisted", { object: pod(namespace, "pod-unlisted") }],
      ["pod-untouched", { object: pod(namespace, "pod-untouched") }],
    ]);
    // The provider cannot be told to ignore a key like this one.
    resources["pod-untouched"]!.object.metadata.labels = { "cost-centre": "declared" };
    const stack = await GuardedStack.create({ guard: guardedFromStart && {}, resources });
    succeeded(await stack.run("up"));
    stack.program.guard = {};
    const live = (name: string) => cluster.get(stack.object(name));
    const labelled = await live("pod-label");

    for (const name of Object.keys(resources)) {
      const edit = edits[name.split("-")[1] as keyof typeof edits];
      edit?.(podSpecOf(stack.object(name)).containers[0]);
      if (!name.endsWith("-drifted")) continue;
      const byHand = name.startsWith("pod")
        ? { spec: { activeDeadlineSeconds: 9000 } }
        : { spec: { template: { spec: { hostPID: true } } } };
      await cluster.patch(stack.object(name), byHand);
    }
    podSpecOf(stack.object("deploy-secret")).containers[0].env.push({ name: "TOKEN", value: "secret:hunter2" });
    // After any other write to the spec, only the stored inputs can tell this addition from a removal.
    await cluster.kubectl(["rollout", "restart", "deployment/deploy-secret"], { namespace });
    stack.object("pod-label").metadata.labels = { team: "blue" };
    // The provider does not know that this field is immutable.
    stack.object("pod-unlisted").spec.containers[0].envFrom = [{ configMapRef: { name: "settings" } }];
    const generation = (await live("deploy-add-drifted")).metadata.generation;

    const preview = succeeded(await stack.run("preview"));
    expect(preview.changes).toEqual({
      ...Object.fromEntries(
        variants.flatMap((variant) => [
          [`Pod pod-${variant}`, "replace"],
          [`Deployment deploy-${variant}`, "update"],
        ]),
      ),
      "Deployment deploy-secret": "update",
      "Pod pod-label": "update",
      "Pod pod-unlisted": "replace",
    });
    expect(driftIn(preview).filter((line) => !/-drifted: .*(hostPID|activeDeadlineSeconds)/.test(line))).toEqual([]);
    expect(driftIn(preview)).toHaveLength(6);

    succeeded(await stack.run("up"));
    for (const name of Object.keys(resources).filter((each) => variants.includes(each.replace(/^\w+-/, "")))) {
      const spec = podSpecOf(await live(name));
      const env = spec.containers
        .find((container: any) => container.name === "app")
        .env.map((entry: any) => `${entry.name}=${entry.value}`);
      expect([name, env, spec.hostPID, spec.activeDeadlineSeconds]).toEqual([
        name,
        expected[name.split("-")[1] as keyof typeof edits],
        undefined,
        undefined,
      ]);
    }
    expect((await live("deploy-add-drifted")).metadata.generation).toBe(generation + 1);
    expect(await live("pod-label")).toMatchObject({
      metadata: { uid: labelled.metadata.uid, labels: { team: "blue" } },
      spec: labelled.spec,
    });
    const after = succeeded(await stack.run("preview"));
    expect([after.changes, driftIn(after)]).toEqual([{}, []]);
  } finally {
    await webhooks.stop();
  }
});

it("deploys a return to an earlier value, after the program has adopted a hand edit or dropped its ignoreChanges", async () => {
  const namespace = await cluster.namespace("return");
  const stack = await GuardedStack.create({
    guard: {},
    resources: {
      adopted: { object: deployment(namespace, "adopted") },
      ignored: { object: deployment(namespace, "ignored"), opts: { ignoreChanges: ["spec.replicas"] } },
    },
  });
  succeeded(await stack.run("up"));
  await cluster.kubectl(["set", "image", "deployment/adopted", "app=nginx:1.28"], { namespace });
  podSpecOf(stack.object("adopted")).containers[0].image = "nginx:1.28";
  Object.assign(stack.object("ignored").spec, { replicas: 3, minReadySeconds: 1 });
  expect(driftIn(succeeded(await stack.run("up")))).toEqual([]);

  podSpecOf(stack.object("adopted")).containers[0].image = "nginx:1.27";
  stack.program.resources.ignored!.opts = {};
  expect(driftIn(succeeded(await stack.run("up")))).toEqual([]);
  expect(podSpecOf(await cluster.get(stack.object("adopted"))).containers[0].image).toBe("nginx:1.27");
  expect((await cluster.get(stack.object("ignored"))).spec.replicas).toBe(3);
});
