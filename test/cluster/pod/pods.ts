import { testCluster } from "../../support/cluster";
import { Stack } from "../../support/stack";

/** One Pod of the program: the component's arguments and options, or a raw Pod's spec. `secret:x` is a secret. */
export interface Declared {
  args?: object;
  opts?: object;
  raw?: object;
}

const PROGRAM = `
  import * as k8s from "@pulumi/kubernetes";
  import * as plumbline from "pulumi-plumbline";
  const { namespace, pods } = JSON.parse(require("node:fs").readFileSync("pods.json", "utf8"), (_, value) =>
    typeof value === "string" && value.startsWith("secret:") ? require("@pulumi/pulumi").secret(value.slice(7)) : value);
  export const made = {};
  for (const [name, { args, opts, raw }] of Object.entries(pods)) {
    if (raw) {
      new k8s.core.v1.Pod(name, { metadata: { name, namespace }, spec: raw });
    } else {
      const { injected, effectiveResources } = new plumbline.Pod(name, { namespace, ...args }, opts);
      made[name] = { injected, effectiveResources };
    }
  }
`;

export const app = { name: "app", image: "app:1" };

/** A stack of Pods, in a namespace that injects LimitRange defaults and a pull secret. It does not call guard(). */
export async function podStack(labels: Record<string, string> = {}) {
  const cluster = testCluster();
  const namespace = await cluster.namespace("pod", labels);
  const limits = [{ type: "Container", default: { cpu: "500m" }, defaultRequest: { cpu: "100m" }, max: { cpu: "2" } }];
  const limitRange = await cluster.create({
    apiVersion: "v1",
    kind: "LimitRange",
    metadata: { name: "limits", namespace },
    spec: { limits },
  });
  const pullSecrets = JSON.stringify({ imagePullSecrets: [{ name: "registry" }] });
  await cluster.kubectl(["patch", "serviceaccount", "default", "--patch", pullSecrets], { namespace });
  const stack = await Stack.create({ program: PROGRAM });
  const live = (name: string) => cluster.get({ apiVersion: "v1", kind: "Pod", namespace, name });
  return Object.assign(stack, {
    namespace,
    limitRange,
    live,
    declare: (pods: Record<string, Declared>) => stack.write({ "pods.json": JSON.stringify({ namespace, pods }) }),
    uids: async (names: string[]): Promise<Record<string, string>> =>
      Object.fromEntries(await Promise.all(names.map(async (name) => [name, (await live(name))?.metadata.uid]))),
  });
}

export type PodStack = Awaited<ReturnType<typeof podStack>>;
