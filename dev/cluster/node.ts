import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { type KubeObject, listAt, textAt, valueAt } from "../../sdk/kube/object";
import { type Api, ignoring } from "./api";

export const NODE_NAME = "local-node";

/** As a Pod's annotation, or a namespace's label for all its Pods, this key chooses a `Fate`. */
export const FATE_KEY = "test.plumbline.dev/fate";

/** By default a Job's Pod is `succeeded` and any other is `running`. A `pending` Pod is bound and never starts. */
export type Fate = "unbound" | "pending" | "running" | "succeeded" | "failed";

/** Stands in for the scheduler and a kubelet. It writes what they would write, and runs no container. */
export async function startNode(api: Api, complain: (error: unknown) => void): Promise<void> {
  const labels = { "kubernetes.io/hostname": NODE_NAME, "kubernetes.io/os": "linux" };
  const node = { apiVersion: "v1", kind: "Node", metadata: { name: NODE_NAME, labels } };
  await api.create({ ...node, status: { conditions: [{ type: "Ready", status: "True" }] } });
  await api.patch(node, { spec: { taints: null } }, { fieldManager: "kubelet" });
  void watchPods(api, complain);
}

async function watchPods(api: Api, complain: (error: unknown) => void): Promise<never> {
  for (;;) {
    try {
      // With no resource version, a watch begins with every existing Pod.
      for await (const line of createInterface(await api.open("GET", "/api/v1/pods?watch=true"))) {
        const { type, object } = JSON.parse(line) as { type: string; object: KubeObject };
        // A conflict means that a newer event is on its way.
        if (type === "ADDED" || type === "MODIFIED") advance(api, object).catch(ignoring(404, 409)).catch(complain);
      }
    } catch (error) {
      complain(error);
      await sleep(1000);
    }
  }
}

async function advance(api: Api, pod: KubeObject): Promise<unknown> {
  const { namespace = "", name, uid, resourceVersion, deletionTimestamp, annotations } = pod.metadata;
  const path = `/api/v1/namespaces/${namespace}/pods/${name}`;
  if (deletionTimestamp) {
    if (valueAt(pod, ["metadata", "deletionGracePeriodSeconds"]) === 0) return;
    return api.request("DELETE", path, { gracePeriodSeconds: 0, preconditions: { uid } });
  }
  if (textAt(pod, "status", "startTime") || listAt(pod, "spec", "schedulingGates").length > 0) return;

  const home = await api.get({ apiVersion: "v1", kind: "Namespace", name: namespace });
  const ofJob = pod.metadata.ownerReferences?.some((owner) => owner.kind === "Job");
  const fate = annotations?.[FATE_KEY] ?? home?.metadata.labels?.[FATE_KEY] ?? (ofJob ? "succeeded" : "running");
  if (!textAt(pod, "spec", "nodeName")) {
    if (fate === "unbound") return;
    const target = { kind: "Node", name: NODE_NAME };
    return api.request("POST", `${path}/binding`, {
      apiVersion: "v1",
      kind: "Binding",
      metadata: { name, uid },
      target,
    });
  }
  const patch = { metadata: { resourceVersion }, status: statusOf(pod, fate as Fate) };
  return api.patch(pod, patch, { subresource: "status", fieldManager: "kubelet" });
}

let addresses = 0;

function statusOf(pod: KubeObject, fate: Fate): object {
  const now = new Date().toISOString();
  const exited = (exitCode: number, reason: string) => ({
    terminated: { exitCode, reason, startedAt: now, finishedAt: now },
  });
  const running = { phase: "Running", state: { running: { startedAt: now } } };
  const { phase, state } = {
    running,
    unbound: running, // Someone else has bound it.
    pending: {
      phase: "Pending",
      state: { waiting: { reason: "ImagePullBackOff", message: "Back-off pulling image" } },
    },
    succeeded: { phase: "Succeeded", state: exited(0, "Completed") },
    failed: { phase: "Failed", state: exited(1, "Error") },
  }[fate];
  const ready = phase === "Running";
  const statuses = (list: string, stateOf: (container: unknown) => object) =>
    listAt(pod, "spec", list).map((container) => ({
      name: textAt(container, "name"),
      image: textAt(container, "image"),
      imageID: "",
      // The server allows a resize only if the node reports this.
      resources: valueAt(container, ["resources"]) ?? {},
      restartCount: 0,
      ready,
      state: stateOf(container),
    }));
  const conditions = { PodScheduled: true, Initialized: true, ContainersReady: ready, Ready: ready };
  const address = (addresses++ % 65_000) + 2;
  return {
    phase,
    startTime: now,
    podIP: `10.244.${address >> 8}.${address & 255}`,
    conditions: Object.entries(conditions).map(([type, isTrue]) => ({
      type,
      status: isTrue ? "True" : "False",
      lastTransitionTime: now,
      ...(!isTrue && { reason: phase === "Pending" ? "ContainersNotReady" : "PodCompleted" }),
    })),
    containerStatuses: statuses("containers", () => state),
    initContainerStatuses: statuses("initContainers", (container) =>
      textAt(container, "restartPolicy") === "Always" ? state : exited(0, "Completed"),
    ),
  };
}
