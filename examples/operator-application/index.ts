import * as pulumi from "@pulumi/pulumi";
import { OperatorApplication } from "pulumi-plumbline";

const backups = new OperatorApplication("backups", {
  namespace: new pulumi.Config("kubernetes").get("namespace") ?? "default",
  operator: ["operator.yaml"],

  // A Role for the Backups, a ClusterRole for the nodes alone, a ServiceAccount, and their bindings.
  rules: [
    { apiGroups: ["example.com"], resources: ["backups", "backups/status"], verbs: ["get", "list", "watch", "patch"] },
    { apiGroups: [""], resources: ["nodes"], verbs: ["list"] },
  ],
  watchNamespacesEnv: "WATCH_NAMESPACE",

  resources: [
    { apiVersion: "example.com/v1", kind: "Backup", metadata: { name: "nightly" }, spec: { schedule: "0 3 * * *" } },
  ],
});

export const { namespace, crds } = backups;
