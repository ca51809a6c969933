/** The label and annotation keys that each API gives a meaning to. */
export const KEYS = {
  "cluster-api": {
    cluster: "cluster.x-k8s.io/cluster-name",
    set: "cluster.x-k8s.io/deployment-name",
    controlPlane: "cluster.x-k8s.io/control-plane",
    minSize: "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size",
    maxSize: "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size",
  },
  openshift: {
    cluster: "machine.openshift.io/cluster-api-cluster",
    set: "machine.openshift.io/cluster-api-machineset",
    role: "machine.openshift.io/cluster-api-machine-role",
    type: "machine.openshift.io/cluster-api-machine-type",
    minSize: "machine.openshift.io/cluster-api-autoscaler-node-group-min-size",
    maxSize: "machine.openshift.io/cluster-api-autoscaler-node-group-max-size",
  },
} as const;

const SYNCED_DOMAINS = ["node-restriction.kubernetes.io", "node.cluster.x-k8s.io"];

/** Whether Cluster API copies a Machine's label to its Node. `patterns` are the manager's additional ones. */
export function reachesNode(key: string, patterns: readonly string[] = []): boolean {
  const [domain = ""] = key.split("/");
  return (
    domain === "node-role.kubernetes.io" ||
    SYNCED_DOMAINS.some((synced) => domain === synced || domain.endsWith(`.${synced}`)) ||
    patterns.some((pattern) => new RegExp(pattern).test(key))
  );
}
