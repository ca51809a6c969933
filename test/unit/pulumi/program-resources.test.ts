import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { Deployment } from "../../../sdk";
import { resourcesOfType } from "../../../sdk/pulumi/program-resources";
import { underMocks } from "../../support/mocks";

const group = (name: string, parent?: pulumi.Resource) =>
  new pulumi.ComponentResource("my:Group", name, {}, { parent });

test("the resources of a type include those that come after the first question, under any parent", async () => {
  const { value } = await underMocks(() => {
    const secret = (name: string, parent?: pulumi.Resource) => new k8s.core.v1.Secret(name, {}, { parent });
    const top = group("top");
    const old = group("old", top);
    secret("first", old);
    const before = resourcesOfType(old, "kubernetes:core/v1:Secret");
    secret("at the top", top);
    secret("in an old group", old);
    secret("in a new group", group("new", old));
    return [before, resourcesOfType(old, "kubernetes:core/v1:Secret")];
  });
  expect(value.map((resources) => resources.map(pulumi.resourceName))).toEqual([
    ["first"],
    ["first", "at the top", "in an old group", "in a new group"],
  ]);
});

test("ten times the workloads look at ten times the resources, not at a hundred times", async () => {
  async function looksFor(count: number): Promise<number> {
    let looks = 0;
    await underMocks(() => {
      const top = group("top");
      for (let index = 0; index < count; index++) {
        const parent = group(`group-${index}`, top);
        Object.defineProperty(parent, "__pulumiType", { get: () => (looks++, "my:Group") });
        new Deployment(`web-${index}`, { containers: [{ image: "app" }] }, { parent });
      }
    });
    return looks;
  }
  const [few, many] = [await looksFor(2), await looksFor(20)];
  expect(few).toBeGreaterThan(0);
  expect(many / few).toBeLessThan(11.5);
});
