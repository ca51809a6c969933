import { declaredForm } from "pulumi-plumbline";
import { FATE_KEY, testCluster } from "../../support/cluster";
import { succeeded } from "../../support/stack";
import { app, podStack } from "./pods";

const cluster = testCluster();

test("Pods made by kubectl are imported, and raw Pods move in, with no replacement", async () => {
  const stack = await podStack();
  const { namespace } = stack;
  const run = (name: string, ...more: string[]) =>
    cluster.kubectl(["run", name, "--image=app:1", ...more], { namespace });
  await Promise.all([run("by-hand"), run("exported", "--env=A=1", "--port=80"), run("differs", "--env=DEBUG=1")]);
  const raw = { containers: [app] };
  stack.declare({ moved: { raw }, "moved-by-child": { raw } });
  succeeded(await stack.up());
  const names = ["by-hand", "exported", "moved", "moved-by-child", "differs"];
  const before = await stack.uids(names);

  const form: any = declaredForm(await stack.live("exported"));
  expect(JSON.stringify(form)).not.toMatch(
    /kube-api-access|registry|500m|not-ready|nodeName|managedFields|limit-ranger/,
  );
  const imported = (name: string) => ({
    args: { labels: { run: name }, containers: [{ name, image: "app:1" }] },
    opts: { import: `${namespace}/${name}` },
  });
  const type = "kubernetes:core/v1:Pod";
  const pods = {
    "by-hand": imported("by-hand"),
    exported: { ...imported("exported"), args: { labels: form.metadata.labels, ...form.spec } },
    moved: { args: raw, opts: { aliases: [{ type }] } },
    "moved-by-child": {
      args: raw,
      opts: { childOptions: { aliases: [`urn:pulumi:test::test::${type}::moved-by-child`] } },
    },
  };
  stack.declare(pods);
  const { changes } = succeeded(await stack.up());
  const ofPods = Object.entries(changes).filter(([step]) => step.startsWith("Pod "));
  expect(Object.fromEntries(ofPods)).toEqual({ "Pod by-hand": "import", "Pod exported": "import" });
  expect(succeeded(await stack.preview()).changes).toEqual({});

  const reasons = (await stack.outputs()).made["by-hand"].injected
    .map((it: any) => `${it.path} ${it.reason}`)
    .join("\n");
  expect(reasons).toMatch(/imagePullSecrets.*ServiceAccount/);
  expect(reasons).toMatch(/resources.*LimitRange/);

  // With the import option gone, a change in place still keeps the Pod.
  const labelled = { args: { ...pods["by-hand"].args, labels: { run: "by-hand", team: "shop" } } };
  stack.declare({ ...pods, "by-hand": labelled });
  expect(succeeded(await stack.up()).changes).toEqual({ "Pod by-hand": "update" });
  expect((await stack.live("by-hand")).metadata.labels.team).toBe("shop");

  stack.declare({ ...pods, "by-hand": labelled, differs: imported("differs") });
  const different = await stack.preview({ args: ["--expect-no-changes"] });
  expect(different.text).toContain("env[name=DEBUG]");
  expect(different.changes["Pod by-hand"]).toBeUndefined();
  expect(await stack.uids(names)).toEqual(before);
});

test("a Pod that never starts stays in the state, and destroy removes it", async () => {
  const stack = await podStack({ [FATE_KEY]: "pending" });
  stack.declare({ stuck: { args: { containers: [app] }, opts: { customTimeouts: { create: "2s" } } } });
  expect((await stack.up()).code).not.toBe(0);
  const { resources } = (await stack.export()).deployment;
  expect(resources.map((it: any) => it.id)).toContain(`${stack.namespace}/stuck`);
  expect(await stack.live("stuck")).toBeDefined();

  succeeded(await stack.destroy());
  expect(await stack.live("stuck")).toBeUndefined();
});
