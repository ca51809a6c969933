import { testCluster } from "../../support/cluster";
import { FaultProxy } from "../../support/fault-proxy";
import { Stack, succeeded } from "../../support/stack";

const program = `
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import * as plumbline from "pulumi-plumbline";

plumbline.guard();
const namespace = new pulumi.Config().require("namespace");
const container = (cpu: string) => ({ name: "app", image: "nginx:1.27", resources: { limits: { cpu } } });
for (const name of ["a", "b", "c", "d"]) new plumbline.Pod(name, { namespace, containers: [container("1")] });
const labels = { app: "web" };
new k8s.apps.v1.Deployment("web", {
  metadata: { namespace, name: pulumi.secret("name-hunter2") },
  spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers: [container("9")] } } },
});
`;

const inOneUpdate = `
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import * as plumbline from "pulumi-plumbline";

plumbline.guard();
const namespace = new pulumi.Config().require("namespace");
const limits = [{ type: "Container", default: { cpu: "300m" } }];
const range = new k8s.core.v1.LimitRange("cap", { metadata: { namespace, name: "cap" }, spec: { limits } });
const pod = new plumbline.Pod("web", {
  namespace: range.metadata.namespace,
  annotations: { "pulumi.com/skipAwait": "true" },
  containers: [{ name: "app", image: "nginx:1.27" }],
});
export const resources = pod.effectiveResources;
`;

test("a component sees a LimitRange that its update has just created", async () => {
  const stack = await Stack.create({
    program: inOneUpdate,
    config: { namespace: await testCluster().namespace("new") },
  });
  succeeded(await stack.up());
  const { resources } = await stack.outputs();
  expect(resources.containers.app.limits).toEqual({ cpu: { value: "300m", source: "LimitRange", limitRange: "cap" } });
});

test("components and the guard share one read of a namespace's LimitRanges, and a warning keeps a name secret", async () => {
  const cluster = testCluster();
  const namespace = await cluster.namespace("reads");
  const limits = [{ type: "Container", max: { cpu: "2" } }];
  await cluster.create({
    apiVersion: "v1",
    kind: "LimitRange",
    metadata: { namespace, name: "cap" },
    spec: { limits },
  });
  const proxy = await FaultProxy.start(cluster.kubeconfig);
  try {
    const stack = await Stack.create({ program, config: { namespace }, kubeconfig: proxy.kubeconfig() });
    const { diagnostics } = succeeded(await stack.preview());
    expect(proxy.seen(/limitranges/)).toHaveLength(1);
    expect(diagnostics.map(({ message }) => message).filter((message) => message.includes("reject"))).toEqual([
      expect.stringContaining(`Deployment ${namespace}/[secret]: the cluster will reject its Pods`),
    ]);
  } finally {
    await proxy.stop();
  }
});
