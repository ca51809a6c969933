// Written against the first release. A change that this file needs is a change that users would need.
// It does not call guard(): the components are guarded without it.
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import * as plumbline from "pulumi-plumbline";

const config = new pulumi.Config();
const namespace = config.require("namespace");
const other = config.require("other");
const revision = config.require("revision");

function workload(name: string) {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers: [{ name: "app", image: "app:1" }] } };
  return { selector: { matchLabels: labels }, template };
}

const pod = new plumbline.Pod("web", {
  namespace,
  labels: { app: "web" },
  securityPreset: "restricted",
  containers: [
    {
      name: "app",
      image: "app:1",
      env: { MODE: "live", TOKEN: pulumi.secret("hunter2hunter2"), POD_IP: { fieldRef: "status.podIP" } },
      ports: { http: 8080 },
      mounts: { "/tmp": { emptyDir: {} } },
      readinessProbe: { httpGet: { path: "/" } },
      resources: { limits: { memory: "512Mi" } },
    },
  ],
});
new plumbline.Pod("in-place", { namespace, containers: [{ name: "app", image: `app:${revision}` }] });

const image = "apache/spark:4.1.2";
const spark = new plumbline.SparkHistoryServer("history", {
  namespace,
  image,
  bucket: "logs",
  cleaner: { maxAge: `${revision}d` },
  sparkConf: { "spark.ssl.keyPassword": pulumi.secret("hunter3hunter3") },
});
new plumbline.SparkHistoryServer("gateway", {
  namespace: other,
  image,
  serviceAccountName: "default",
  volumeClaim: { claimName: "events" },
  gatewayApi: { parentRefs: [{ name: "web", namespace: "edge" }], hostnames: ["spark.example.com"] },
});

const group = `${namespace}.example.com`;
const operator = new plumbline.OperatorApplication("backups", {
  namespace,
  operator: [
    { apiVersion: "apps/v1", kind: "Deployment", metadata: { name: "operator" }, spec: workload("operator") },
    {
      apiVersion: "v1",
      kind: "PersistentVolumeClaim",
      metadata: { name: "archive", annotations: { "pulumi.com/skipAwait": "true" } },
      spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
    },
    "backups.json",
  ],
  rules: [
    { apiGroups: [group], resources: ["backups"], verbs: ["get", "list"] },
    { apiGroups: [""], resources: ["nodes"], verbs: ["list"] },
  ],
  watchNamespacesEnv: "WATCH_NAMESPACE",
  resources: [{ apiVersion: `${group}/v1`, kind: "Backup", metadata: { name: "nightly" }, spec: { hour: 3 } }],
  deleteCrds: true,
});

const engine = new plumbline.PolicyEngine("opa", {
  namespace,
  policies: { "placement.rego": "package kubernetes.placement\n" },
  clusters: { east: { labels: { region: "us" } } },
  token: pulumi.secret("hunter4hunter4"),
});

// A namespace stands in for each cluster.
const placed = new plumbline.PlacedDeployment("api", {
  clusters: {
    east: { provider: new k8s.Provider("east", { namespace }) },
    west: { provider: new k8s.Provider("west", { namespace: other }), capacity: 1 },
  },
  deployment: { spec: { replicas: 3, ...workload("api") } },
});

const machines = {
  namespace,
  cluster: {
    name: "shop",
    hardware: { aws: { region: "us-east-1" } },
    defaultHardwareSpec: { aws: { instanceType: "m6i.large", rootVolume: { size: 100 }, iamInstanceProfile: "nodes" } },
  },
  version: {
    version: "v1.33.7",
    vmImages: { awsVMImages: { regionAMIs: [{ region: "us-east-1", ami: "ami-0133" }] } },
  },
};
const bootstrap = { configRef: { name: "workers" } };
const workers = new plumbline.MachineSet("workers", {
  ...machines,
  bootstrap,
  size: 2 + Number(revision),
  zones: ["us-east-1a", "us-east-1b"],
});
new plumbline.MachineSet("shift", { ...machines, api: "openshift", subnet: "subnet-a", size: 2 });
new plumbline.Machine("single", { ...machines, bootstrap, zone: "us-east-1a" });

export const outputs = {
  pod: [pod.name, pod.namespace, pod.effectiveResources],
  spark: [spark.url, spark.eventLogConf],
  operator: [operator.namespace, operator.crds],
  engine: engine.url,
  placed: [placed.split, placed.excluded],
  workers: [workers.templateNames, workers.sources],
};
