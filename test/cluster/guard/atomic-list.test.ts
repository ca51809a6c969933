import { testCluster } from "../../support/cluster";
import { Stack, succeeded } from "../../support/stack";

const program = `
const config = new (require("@pulumi/pulumi").Config)();
require("pulumi-plumbline").guard({ mode: "warn" });
const apiGroup = "rbac.authorization.k8s.io";
new (require("@pulumi/kubernetes").rbac.v1.RoleBinding)("viewers", {
  metadata: { name: "viewers", namespace: config.require("namespace") },
  roleRef: { apiGroup, kind: "ClusterRole", name: "view" },
  subjects: [{ apiGroup, kind: "User", name: config.get("user") ?? "first" }],
});`;

it("still reports a kept item of an atomic list after the program has put its own in the same place", async () => {
  const cluster = testCluster();
  const namespace = await cluster.namespace("atomic");
  const stack = await Stack.create({ program, config: { namespace } });
  succeeded(await stack.up());
  const patch = JSON.stringify([{ op: "replace", path: "/subjects/0/name", value: "by-hand" }]);
  await cluster.kubectl(["patch", "rolebinding", "viewers", "--type=json", "-p", patch], { namespace });

  const config = { user: "second" };
  succeeded(await stack.up({ config }));
  expect(succeeded(await stack.preview({ config })).text).toMatch(
    /subjects\[name=by-hand\]: added .* by kubectl-patch/,
  );
}, 120_000);
