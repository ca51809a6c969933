import { testCluster } from "../../support/cluster";
import { Stack, succeeded } from "../../support/stack";

test("a child is found under its old name, though the update has saved its renamed parents already", async () => {
  const cluster = testCluster();
  const namespace = await cluster.namespace("renamed");
  const stack = await Stack.create({
    config: { "kubernetes:namespace": namespace },
    program: `
      import * as pulumi from "@pulumi/pulumi";
      import { Deployment } from "pulumi-plumbline";

      const name = new pulumi.Config().require("name");
      const parent = new pulumi.ComponentResource("test:index:Shop", name, {}, { aliases: [{ name: "old" }] });
      // Without guard(), the state is read only when the first child is registered.
      export const done = parent.urn.apply(async () => {
        await new Promise((resolve) => setTimeout(resolve, 1000));
        new Deployment(name + "-web", { name: "web", containers: [{ image: "app:1" }] }, { parent });
      });
    `,
  });
  succeeded(await stack.up({ config: { name: "old" } }));
  await cluster.kubectl(["label", "deployment/web", "debug=true"], { namespace });

  const { changes, text } = succeeded(await stack.up({ config: { name: "new" } }));
  expect(changes).toEqual({ "Deployment new-web": "update" });
  expect(text).toMatch(/drift in Deployment .*labels\.debug/);
  expect(await cluster.kubectl(["get", "deployment", "--selector=debug", "--output=name"], { namespace })).toBe("");
});
