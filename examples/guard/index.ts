import * as k8s from "@pulumi/kubernetes";
import * as plumbline from "pulumi-plumbline";

// The only line that this program needed. It covers every Kubernetes resource below it.
plumbline.guard();

const labels = { app: "web" };

const settings = new k8s.core.v1.ConfigMap("settings", { data: { LOG_LEVEL: "info" } });

const web = new k8s.apps.v1.Deployment("web", {
  spec: {
    replicas: 2,
    selector: { matchLabels: labels },
    template: {
      metadata: { labels },
      spec: {
        containers: [
          { name: "app", image: "nginx:1.27", envFrom: [{ configMapRef: { name: settings.metadata.name } }] },
        ],
      },
    },
  },
});

new k8s.core.v1.Service("web", { spec: { selector: labels, ports: [{ port: 80 }] } });

// Try: kubectl set env deployment/$(pulumi stack output deployment) DEBUG=1 && pulumi preview
export const deployment = web.metadata.name;
