import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import * as plumbline from "pulumi-plumbline";

const config = new pulumi.Config();
const release = config.require("release");
const size = config.requireNumber("size");
const elastic = config.getBoolean("autoscale") ? { autoscaling: { min: 0, max: 9 } } : { size: 4 };

const shared = {
  namespace: config.require("namespace"),
  cluster: {
    name: config.get("cluster") ?? "shop",
    hardware: { aws: { region: "us-east-1", keyPairName: "ops" } },
    defaultHardwareSpec: { aws: { instanceType: "m6i.large", rootVolume: { size: 100 }, iamInstanceProfile: "nodes" } },
    taintPropagation: true,
  },
  version: {
    version: release,
    vmImages: { awsVMImages: { regionAMIs: [{ region: "us-east-1", ami: `ami-${release}` }] } },
  },
  taints: [{ key: "dedicated", value: "test", effect: "NoSchedule" as const }],
};
// A new size replaces this Secret under its old name, which must not reach the machines that use that name.
const join = new k8s.core.v1.Secret("join", {
  metadata: { name: "join", namespace: shared.namespace },
  stringData: { size: String(size) },
});
const bootstrap = { configRef: { name: join.metadata.name } };

const workers = new plumbline.MachineSet("workers", {
  ...shared,
  bootstrap,
  size,
  zones: ["us-east-1a", "us-east-1b"],
  zoneSubnets: { "us-east-1a": "subnet-a", "us-east-1b": { filters: [{ name: "tag:Name", values: ["b"] }] } },
  rootVolume: { type: "gp3", iops: 4000, throughput: 250, encryptionKey: "alias/nodes" },
  securityGroups: ["sg-1"],
  nodeLabels: { team: "ml" },
  rolloutStrategy: { maxSurge: "25%" },
  deletePolicy: "Oldest",
  providerSpec: { instanceMetadataOptions: { httpTokens: "required" } },
});

new plumbline.MachineSet("batch", {
  ...shared,
  ...elastic,
  bootstrap,
  spot: true,
  keepOldTemplates: true,
  annotations: { "example.com/joins-by": join.metadata.name },
});
new plumbline.MachineSet("shift", { ...shared, ...elastic, api: "openshift", subnet: "subnet-a" });
new plumbline.Machine("single", { ...shared, bootstrap, zone: "us-east-1a", spot: { maxPrice: "0.1" } });
new plumbline.Machine("shift-single", {
  ...shared,
  labels: { "joins-by": join.metadata.name },
  api: "openshift",
  subnet: "subnet-a",
});

if (config.getBoolean("badOutputs")) {
  new plumbline.MachineSet("bad", {
    ...shared,
    bootstrap,
    size: pulumi.output(-1),
    instanceType: pulumi.secret("hunter2 xlarge"),
    subnet: pulumi.output((pulumi as any).unknown),
  });
}

export const templates = workers.templateNames;
export const sources = workers.sources;
