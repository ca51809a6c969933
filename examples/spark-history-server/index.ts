import { SparkHistoryServer } from "pulumi-plumbline";

// In a Kubeflow profile, { namespace, image, bucket } is enough. This one needs neither Kubeflow nor Istio.
const history = new SparkHistoryServer("sparkhistoryserver", {
  image: "apache/spark:4.1.2",
  serviceAccountName: "default",
  volumeClaim: { claimName: "spark-events" },
  cleaner: { maxAge: "14d" },
  // Reach it with: kubectl port-forward service/sparkhistoryserver 18080
  routing: "none",
});

export const url = history.url;
export const heap = history.spec.heap;
/** Give these to each job, and mount the claim in its driver. */
export const eventLogConf = history.eventLogConf;
