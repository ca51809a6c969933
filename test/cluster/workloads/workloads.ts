import { testCluster } from "../../support/cluster";
import { type Outcome, Stack, type StackOptions } from "../../support/stack";

/** A component with its arguments and options, or a plain resource with its manifest. `secret:x` is a secret. */
export type Declared = { kind: string; name: string; args?: object; opts?: object } | { raw: any; opts?: object };

const PROGRAM = `
  import * as k8s from "@pulumi/kubernetes";
  import * as plumbline from "pulumi-plumbline";
  const { namespace, declared, guard } = JSON.parse(require("node:fs").readFileSync("declared.json", "utf8"), (_, value) =>
    typeof value === "string" && value.startsWith("secret:") ? require("@pulumi/pulumi").secret(value.slice(7)) : value);
  if (guard) plumbline.guard(guard);
  export const effective = {};
  for (const { raw, kind, name, args, opts } of declared) {
    if (raw) {
      const group = raw.apiVersion === "v1" ? "core" : raw.apiVersion.split("/")[0];
      new k8s[group].v1[raw.kind](raw.metadata.name, { ...raw, metadata: { ...raw.metadata, namespace } }, opts);
    } else {
      effective[name] = new plumbline[kind](name, { namespace, ...args }, opts).effectiveResources;
    }
  }
`;

export const KINDS = ["Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob"];
export const apiVersionOf = (kind: string) => (kind.endsWith("Job") ? "batch/v1" : "apps/v1");
/** No Job of this schedule starts during a test. */
export const schedule = "0 0 29 2 *";

export function workload(kind: string, name: string, args: object = {}, opts?: object): Declared {
  return {
    kind,
    name,
    args: { containers: [{ image: "app:1" }], ...(kind === "CronJob" && { schedule }), ...args },
    opts,
  };
}

/** The same as a person would write it for kubectl. */
export function manifest(kind: string, name: string, spec: object = {}, container: object = {}): any {
  const labels = { app: name };
  const containers = [{ name: "app", image: "app:1", ...container }];
  const job = { template: { spec: { restartPolicy: "OnFailure", containers } } };
  const longRunning = { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers } } };
  const usual = { Job: job, CronJob: { schedule, jobTemplate: { spec: job } } }[kind] ?? longRunning;
  return { apiVersion: apiVersionOf(kind), kind, metadata: { name }, spec: { ...usual, ...spec } };
}

/** The component for a manifest, field by field as docs/workloads.md says. */
export function asComponent({ kind, metadata, spec }: any, opts?: object): Declared {
  const { jobTemplate, ...own } = spec;
  const { suspend: jobSuspend, ...job } = jobTemplate?.spec ?? {};
  const { template, ...fields } = { ...job, ...own };
  const { activeDeadlineSeconds: podActiveDeadlineSeconds, ...pod } = template.spec;
  const { labels: podLabels = {}, annotations: podAnnotations, ...podMetadata } = template.metadata ?? {};
  const { labels: jobLabels, annotations: jobAnnotations, ...jobMetadata } = jobTemplate?.metadata ?? {};
  const args = {
    ...{ labels: metadata.labels, annotations: metadata.annotations, podLabels, podAnnotations, podMetadata },
    ...(jobTemplate && { jobLabels, jobAnnotations, jobMetadata, jobSuspend }),
    ...{ ...fields, ...pod, podActiveDeadlineSeconds },
  };
  return { kind, name: metadata.name, args, opts };
}

/** A stack in a new namespace. It calls guard() only if it is declared with options for it. */
export async function workloadStack(options: StackOptions = {}, labels: Record<string, string> = {}) {
  const cluster = testCluster();
  const namespace = await cluster.namespace("workloads", labels);
  const stack = await Stack.create({ program: PROGRAM, ...options });
  const list = async (kinds: string): Promise<any[]> =>
    JSON.parse(await cluster.kubectl(["get", kinds, "--output=json"], { namespace })).items;
  return Object.assign(stack, {
    namespace,
    list,
    declare: (declared: Declared[], guard?: object) =>
      stack.write({ "declared.json": JSON.stringify({ namespace, declared, guard }) }),
    live: (kind: string, name: string) => cluster.get({ apiVersion: apiVersionOf(kind), kind, namespace, name }),
    kubectl: (args: string[], input?: object) => cluster.kubectl(args, { namespace, input }),
    add: (kind: string, name: string, spec: object) =>
      cluster.create({ apiVersion: "v1", kind, metadata: { name, namespace }, spec }),
    /** All that a rollout or a replacement would change. */
    async identities(): Promise<Record<string, unknown>> {
      const objects = await list([...KINDS, "ReplicaSet", "ControllerRevision"].join());
      return Object.fromEntries(
        objects.map(({ kind, metadata, spec }) => [
          `${kind} ${metadata.name}`,
          [metadata.uid, metadata.generation, spec],
        ]),
      );
    },
  });
}

export type WorkloadStack = Awaited<ReturnType<typeof workloadStack>>;

/** The steps of the Kubernetes resources. */
export function stepsOf({ changes }: Outcome): Record<string, string> {
  return Object.fromEntries(Object.entries(changes).filter(([step]) => !step.startsWith("plumbline:")));
}

export function said({ diagnostics }: Outcome, severity: "warning" | "error"): string[] {
  return diagnostics.filter((it) => it.severity === severity).map(({ message }) => message.replace(/^\w+: /, ""));
}
