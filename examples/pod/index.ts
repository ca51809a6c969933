import * as k8s from "@pulumi/kubernetes";
import * as plumbline from "pulumi-plumbline";

plumbline.guard();

const shop = new k8s.core.v1.Namespace("shop", { metadata: { name: "shop" } });
const metadata = (name: string) => ({ name, namespace: shop.metadata.name });

// The cluster copies these defaults and this pull secret into the Pod. Neither is drift.
const limits = new k8s.core.v1.LimitRange("limits", {
  metadata: metadata("limits"),
  spec: {
    limits: [
      {
        type: "Container",
        defaultRequest: { cpu: "100m", memory: "128Mi" },
        default: { cpu: "500m", memory: "256Mi" },
        max: { cpu: "2", memory: "1Gi" },
      },
    ],
  },
});
const registry = new k8s.core.v1.Secret("registry", {
  metadata: metadata("registry"),
  type: "kubernetes.io/dockerconfigjson",
  stringData: { ".dockerconfigjson": JSON.stringify({ auths: {} }) },
});
const account = new k8s.core.v1.ServiceAccount("web", {
  metadata: metadata("web"),
  imagePullSecrets: [{ name: registry.metadata.name }],
});

const web = new plumbline.Pod("web", {
  namespace: shop.metadata.name,
  labels: { app: "web" },
  serviceAccountName: account.metadata.name,
  limitRanges: [limits],
  securityPreset: "restricted",
  containers: [
    {
      name: "app",
      image: "nginxinc/nginx-unprivileged:1.27",
      env: { LOG_LEVEL: "info", POD_IP: { fieldRef: "status.podIP" } },
      ports: { http: 8080 },
      mounts: { "/tmp": { emptyDir: {} } },
      readinessProbe: { httpGet: { path: "/" } },
      resources: { limits: { memory: "512Mi" } },
    },
  ],
});

export const { name, namespace, injected, effectiveResources } = web;
