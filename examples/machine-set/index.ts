// Needs Cluster API and its AWS provider. On the local cluster: kubectl create -f stand-in-crds.yaml
import * as pulumi from "@pulumi/pulumi";
import * as plumbline from "pulumi-plumbline";

// The images are made up.
const releases = {
  "v1.33.7": [{ region: "us-east-1", ami: "ami-0133a000000000007" }],
  "v1.34.3": [{ region: "us-east-1", ami: "ami-0134a000000000003" }],
};

// `pulumi config set release v1.34.3` upgrades both pools.
const release = new pulumi.Config().get("release", { allowedValues: ["v1.33.7", "v1.34.3"] as const }) ?? "v1.33.7";

const shared = {
  cluster: {
    name: "shop",
    hardware: { aws: { region: "us-east-1" } },
    defaultHardwareSpec: { aws: { instanceType: "m6i.large", rootVolume: { size: 100 } } },
  },
  version: { version: release, vmImages: { awsVMImages: { regionAMIs: releases[release] } } },
  bootstrap: { configRef: { name: "shop-workers" } },
};

const workers = new plumbline.MachineSet("workers", { ...shared, size: 3, zones: ["us-east-1a", "us-east-1b"] });

new plumbline.MachineSet("batch", {
  ...shared,
  instanceType: "c6i.4xlarge",
  spot: true,
  autoscaling: { min: 0, max: 10 },
  nodeLabels: { "node-role.kubernetes.io/batch": "" },
});

export const templates = workers.templateNames;
export const sources = workers.sources;
