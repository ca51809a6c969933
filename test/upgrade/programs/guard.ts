// Written against the first release. A change that this file needs is a change that users would need.
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import * as plumbline from "pulumi-plumbline";

plumbline.guard({ repairWriters: ["script-in-code"] });

const config = new pulumi.Config();
const namespace = config.require("namespace");
const revision = config.require("revision");
const metadata = (name: string) => ({ name, namespace });
const data = { mode: "live" };
const podSpec = { containers: [{ name: "app", image: "app:1" }], terminationGracePeriodSeconds: 1 };

function deployment(name: string, image = "app:1", opts?: pulumi.CustomResourceOptions): void {
  const labels = { app: name };
  const containers = [{ name: "app", image, env: [{ name: "MODE", value: "live" }] }];
  const spec = {
    replicas: 1,
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { containers } },
  };
  new k8s.apps.v1.Deployment(name, { metadata: metadata(name), spec }, opts);
}

new k8s.core.v1.ConfigMap("named", { metadata: metadata("named"), data });
new k8s.core.v1.Secret("secret", {
  metadata: metadata("secret"),
  stringData: { key: pulumi.secret("hunter2hunter2") },
});
new k8s.core.v1.ConfigMapPatch("patch", { metadata: { ...metadata("foreign"), labels: { patched: "yes" } } });

// Both get the name twin-<random>, so only their annotations say which is whose.
for (const side of ["Left", "Right"]) {
  const parent = new pulumi.ComponentResource(`test:index:${side}`, side);
  new k8s.core.v1.ConfigMap("twin", { metadata: { namespace }, data: { side } }, { parent });
}
new k8s.core.v1.Pod("auto", { metadata: { namespace }, spec: podSpec });

for (const name of ["imported", "imported-repaired"]) {
  new k8s.core.v1.Pod(name, { metadata: metadata(name), spec: podSpec }, { import: `${namespace}/${name}` });
}
new k8s.core.v1.Service(
  "imported",
  { metadata: metadata("imported"), spec: { type: "ExternalName", externalName: "example.com" } },
  { import: `${namespace}/imported` },
);

new k8s.core.v1.Pod("replaced", { metadata: metadata("replaced"), spec: podSpec });
deployment("repaired");
deployment("kept", `app:${revision}`);
deployment("ignoring", `app:${revision}`, { ignoreChanges: ["spec.replicas"] });
deployment("overruled", config.get("overruledImage"));
