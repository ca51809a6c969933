// LimitRanges that the program declares, and does not pass in `limitRanges`.
import { testCluster } from "../../support/cluster";
import { uniqueName } from "../../support/files";
import { Stack, succeeded } from "../../support/stack";
import { said } from "./workloads";

const IMPORTS = `
  import * as k8s from "@pulumi/kubernetes";
  import * as pulumi from "@pulumi/pulumi";
  import * as plumbline from "pulumi-plumbline";`;

test("they give their defaults to a quota, and change together with the Pods", async () => {
  const stack = await Stack.create({
    program: `${IMPORTS}
      const config = new pulumi.Config();
      const namespace = new k8s.core.v1.Namespace("home", { metadata: { name: "${uniqueName("ranges")}" } }).metadata.name;
      const limits = [{ type: "Container", default: { cpu: "200m" }, max: { cpu: config.require("max") } }];
      new k8s.core.v1.LimitRange("limits", { metadata: { namespace }, spec: { limits } });
      new k8s.core.v1.LimitRange("elsewhere", {
        metadata: { namespace: "${await testCluster().namespace("ranges")}" },
        spec: { limits: [{ type: "Container", max: { cpu: "1m" } }] },
      });
      new k8s.core.v1.ResourceQuota("compute", { metadata: { namespace }, spec: { hard: { "limits.cpu": "20" } } });
      const cpu = config.get("cpu");
      const args = { namespace, containers: [{ image: "app:1", resources: cpu && { limits: { cpu } } }] };
      export const limitsOf = [new plumbline.Deployment("web", args), new plumbline.Pod("one", args)].map(
        (it) => pulumi.interpolate\`limit of \${it.effectiveResources.containers.main.limits.cpu.value}\`,
      );`,
  });
  const first = succeeded(await stack.preview({ config: { max: "1" } }));
  expect(said(first, "warning")).toEqual([]);
  expect(first.text.match(/limit of 200m/g)).toHaveLength(2);
  const refused = await stack.preview({ config: { max: "1", cpu: "2" } });
  expect(said(refused, "error").join()).toContain("above the max of 1");

  succeeded(await stack.up({ config: { max: "1" } }));
  const raised = { config: { max: "3", cpu: "2" } };
  succeeded(await stack.preview(raised));
  succeeded(await stack.up(raised));
  expect(await stack.outputs()).toEqual({ limitsOf: ["limit of 2", "limit of 2"] });
});

test("one that waits for the workload does not hold it up for ever", async () => {
  const stack = await Stack.create({
    config: { "kubernetes:namespace": await testCluster().namespace("ranges") },
    program: `${IMPORTS}
      const app = new pulumi.ComponentResource("test:index:App", "app");
      const spec = { limits: [{ type: "Container", max: { cpu: "1" } }] };
      new k8s.core.v1.LimitRange("limits", { spec }, { dependsOn: [app] });
      new plumbline.Deployment("web", { containers: [{ image: "app:1" }] }, { parent: app });`,
  });
  expect(succeeded(await stack.preview()).changes).toMatchObject({
    "Deployment web": "create",
    "LimitRange limits": "create",
  });
});
