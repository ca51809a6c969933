import * as plumbline from "pulumi-plumbline";

plumbline.guard();

export const worker = new plumbline.Pod("worker", {
  securityPreset: "restricted",
  containers: [{ image: "nginxinc/nginx-unprivileged:1.27", env: { QUEUE: "orders" } }],
});
