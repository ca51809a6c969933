// The configuration has each pool's own arguments, by its name. Null leaves a default out.
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import * as plumbline from "pulumi-plumbline";

const config = new pulumi.Config();
const namespace = config.require("namespace");

const defaults = {
  namespace,
  cluster: { name: "shop", hardware: { aws: { region: "us-east-1" } } },
  version: {
    version: "v1.34.3",
    vmImages: { awsVMImages: { regionAMIs: [{ region: "us-east-1", ami: "ami-v1.34.3" }] } },
  },
  instanceType: "m6i.large",
  iamInstanceProfile: "nodes",
  bootstrap: { configRef: { apiGroup: "bootstrap.example.com", kind: "JoinConfigTemplate", name: "join" } },
};

function revive(_key: string, value: any) {
  if (value === "(unknown)" && pulumi.runtime.isDryRun()) return pulumi.output((pulumi as any).unknown);
  return value?.secret === undefined ? value : pulumi.secret(value.secret);
}

const pools: Record<string, any> = JSON.parse(config.require("pools"), revive);
for (const [name, { single, options, creates = [], ...own }] of Object.entries(pools)) {
  const args: any = Object.fromEntries(Object.entries({ ...defaults, ...own }).filter(([, value]) => value !== null));
  new (single ? plumbline.Machine : plumbline.MachineSet)(name, args, options);
  // After the pool, and with nothing that ties them to it.
  for (const object of creates) new k8s.apiextensions.CustomResource(object.metadata.name, object);
}
