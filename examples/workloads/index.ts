import * as k8s from "@pulumi/kubernetes";
import * as plumbline from "pulumi-plumbline";

plumbline.guard({ limitCheck: "fail" });

const limits = new k8s.core.v1.LimitRange("limits", {
  spec: {
    limits: [{ type: "Container", defaultRequest: { cpu: "100m" }, default: { cpu: "500m" }, max: { cpu: "2" } }],
  },
});
const limitRanges = [limits];

const cache = new plumbline.StatefulSet("cache", {
  limitRanges,
  serviceName: "cache",
  volumeClaimTemplates: [
    {
      metadata: { name: "data" },
      spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
    },
  ],
  containers: [{ image: "valkey/valkey:8.1", ports: { valkey: 6379 }, mounts: { "/data": { name: "data" } } }],
});
new k8s.core.v1.Service("cache", {
  metadata: { name: "cache" },
  spec: { clusterIP: "None", selector: cache.selector.matchLabels, ports: [{ port: 6379 }] },
});

const client = (...args: string[]) => ({ image: "valkey/valkey:8.1", command: ["valkey-cli", "-h", "cache", ...args] });
const seed = new plumbline.Job(
  "seed",
  { limitRanges, activeDeadlineSeconds: 300, containers: [client("SETNX", "greeting", "hello")] },
  { dependsOn: cache },
);
new plumbline.CronJob("snapshot", {
  limitRanges,
  schedule: "0 3 * * *",
  concurrencyPolicy: "Forbid",
  containers: [client("BGSAVE")],
});

// With no `replicas`, their number is the autoscaler's.
const web = new plumbline.Deployment(
  "web",
  {
    limitRanges,
    securityPreset: "restricted",
    containers: [
      {
        image: "nginxinc/nginx-unprivileged:1.27",
        ports: { http: 8080 },
        mounts: { "/tmp": { emptyDir: {} } },
        readinessProbe: { httpGet: { path: "/" } },
      },
    ],
  },
  { dependsOn: seed },
);
new k8s.autoscaling.v2.HorizontalPodAutoscaler("web", {
  spec: { scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: web.name }, maxReplicas: 10 },
});

new plumbline.DaemonSet("node-exporter", {
  limitRanges,
  tolerations: [{ operator: "Exists" }],
  containers: [{ image: "prom/node-exporter:v1.9.1", ports: { metrics: 9100 } }],
});

export const { effectiveResources } = web;
