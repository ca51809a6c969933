import { testCluster } from "../../support/cluster";
import { exampleStack } from "../../support/example";
import { succeeded } from "../../support/stack";

test("the example deploys", async () => {
  const stack = await exampleStack("operator-application");
  succeeded(await stack.up());
  const backup = { apiVersion: "example.com/v1", kind: "Backup", namespace: stack.namespace, name: "nightly" };
  expect((await testCluster().get(backup)).spec).toEqual({ schedule: "0 3 * * *" });
});
