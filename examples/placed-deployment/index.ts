import * as k8s from "@pulumi/kubernetes";
import * as plumbline from "pulumi-plumbline";

// A namespace stands in for each cluster, so that this runs on one. Real providers differ in their `context`.
function standIn(name: string): k8s.Provider {
  return new k8s.Provider(name, { namespace: new k8s.core.v1.Namespace(name).metadata.name });
}

const labels = { app: "web" };
const web = new plumbline.PlacedDeployment("web", {
  clusters: {
    east: { provider: standIn("east"), labels: { region: "us" } },
    west: { provider: standIn("west"), labels: { region: "us" }, capacity: 1 },
    paris: { provider: standIn("paris"), labels: { region: "eu" } },
  },
  deployment: {
    metadata: {
      annotations: {
        "federation.alpha.kubernetes.io/cluster-selector": JSON.stringify([
          { key: "region", operator: "In", values: ["us"] },
        ]),
      },
    },
    spec: {
      replicas: 4,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [{ name: "web", image: "nginx:1.27" }] } },
    },
  },
});

export const split = web.split;
export const excluded = web.excluded;
