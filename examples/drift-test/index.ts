import * as k8s from "@pulumi/kubernetes";

// Try: kubectl patch configmap settings -p '{"data":{"DEBUG":"true"}}', and run the test again.
new k8s.core.v1.ConfigMap("settings", { metadata: { name: "settings" }, data: { LOG_LEVEL: "info" } });
