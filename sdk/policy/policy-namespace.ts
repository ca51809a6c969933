import type { Cluster } from "../cluster/cluster";

/** Kubernetes, OpenShift and Istio put these into every namespace. */
const NOT_POLICIES = ["kube-root-ca.crt", "openshift-service-ca.crt", "istio-ca-root-cert", "istio-ca-crl"];

/** Answers whether a namespace has a policy ConfigMap. */
export class PolicyLookup {
  private readonly answers = new Map<Cluster, Promise<boolean>>();

  constructor(readonly namespace: string) {}

  /** "Yes" stands for the rest of the run. "No" is asked again, since the run itself may install the first policy. */
  hasPolicy(cluster: Cluster): Promise<boolean> {
    const known = this.answers.get(cluster);
    if (known) return known;
    const answer = this.lookUp(cluster);
    this.answers.set(cluster, answer);
    void answer.catch(() => false).then((found) => found || this.answers.delete(cluster));
    return answer;
  }

  private async lookUp(cluster: Cluster): Promise<boolean> {
    try {
      const configMaps = await cluster.list({ apiVersion: "v1", kind: "ConfigMap", namespace: this.namespace });
      return configMaps.some(({ metadata }) => !NOT_POLICIES.includes(metadata.name ?? ""));
    } catch (cause) {
      throw new Error(`the ConfigMaps in policyNamespace cannot be listed: ${(cause as Error).message}`, { cause });
    }
  }
}
