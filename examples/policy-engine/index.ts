import { readFileSync } from "node:fs";
import * as plumbline from "pulumi-plumbline";

const engine = new plumbline.PolicyEngine("opa", {
  policies: { "placement.rego": readFileSync("placement.rego", "utf8") },
  clusters: {
    east: { labels: { region: "us" }, annotations: { "pci-certified": "true" } },
    west: { labels: { region: "us" } },
    paris: { labels: { region: "eu" } },
  },
});

export const url = engine.url;
