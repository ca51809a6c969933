import { hasLabels, meetsRequirement } from "../kube/label-selector";
import { field, listAt, textAt, valueAt, type KubeObject } from "../kube/object";
import { hasUnknowns } from "../kube/unknown";

const PLACEMENT = ["nodeName", "nodeSelector", "affinity", "tolerations", "hostNetwork"];

/** What the DaemonSet controller lets each of its Pods tolerate. */
const ALWAYS_TOLERATED = [
  ...["not-ready", "unreachable"].map((key) => toleration(key, "NoExecute")),
  ...["disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"].map((key) => toleration(key, "NoSchedule")),
];

const RULES: Record<string, (podSpec: unknown, node: KubeObject) => boolean> = {
  nodeName: (podSpec, { metadata }) => (textAt(podSpec, "nodeName") || metadata.name) === metadata.name,
  nodeSelector: (podSpec, { metadata }) => hasLabels(metadata.labels, field(podSpec, "nodeSelector")),
  affinity: (podSpec, node) => {
    const required = valueAt(podSpec, ["affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution"]);
    return required == null || listAt(required, "nodeSelectorTerms").some((term) => meetsTerm(node, term));
  },
  taints: (podSpec, node) => {
    const onHost = field(podSpec, "hostNetwork") === true ? [toleration("network-unavailable", "NoSchedule")] : [];
    const tolerations = [...listAt(podSpec, "tolerations"), ...ALWAYS_TOLERATED, ...onHost];
    return listAt(node, "spec", "taints")
      .filter((taint) => field(taint, "effect") !== "PreferNoSchedule")
      .every((taint) => tolerations.some((it) => tolerates(it, taint)));
  },
};

/** On how many of the nodes a DaemonSet runs this Pod. Undefined while that depends on an unknown value. */
export function countDaemonNodes(podSpec: unknown, nodes: readonly KubeObject[]): number | undefined {
  if (PLACEMENT.some((key) => hasUnknowns(field(podSpec, key)))) return undefined;
  return nodes.filter((node) => Object.values(RULES).every((allows) => allows(podSpec, node))).length;
}

function toleration(condition: string, effect: string): object {
  return { key: `node.kubernetes.io/${condition}`, operator: "Exists", effect };
}

/** An empty term selects no node. */
function meetsTerm({ metadata }: KubeObject, term: unknown): boolean {
  const met = [
    ...listAt(term, "matchExpressions").map((it) => meetsRequirement(metadata.labels, it)),
    ...listAt(term, "matchFields").map((it) => meetsRequirement({ "metadata.name": metadata.name }, it)),
  ];
  return met.length > 0 && met.every(Boolean);
}

function tolerates(given: unknown, taint: unknown): boolean {
  const covers = (key: string) => !field(given, key) || field(given, key) === field(taint, key);
  const sameValue = (field(given, "value") ?? "") === (field(taint, "value") ?? "");
  return covers("effect") && covers("key") && (field(given, "operator") === "Exists" || sameValue);
}
