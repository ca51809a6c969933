import { groupKind, type KubeObject } from "../../kube/object";
import { SAME_MOMENT_MS } from "./creator";
import type { Creation, CreationEvidence } from "./judge";

/** What other objects tell of one that has no managedFields, as a ServiceAccount with only a name has none. */
export class Neighbors {
  /** By namespace and time of creation. */
  private readonly deployers = new Map<string, string>();
  private readonly systemBindings = new Set<string | undefined>();

  /** @param others the objects that no source declares, judged with no evidence */
  constructor(others: readonly (Creation & { object: KubeObject })[]) {
    for (const { object, rule, creator } of others) {
      const installs = rule === "other-deployer" || creator?.name === "kubeadm";
      if (installs && creator) this.deployers.set(momentOf(object), creator.name);
      if (rule === "control-plane" && /^(Cluster)?RoleBinding\./.test(groupKind(object)))
        this.systemBindings.add(object.metadata.name);
    }
  }

  of(object: KubeObject): Pick<CreationEvidence, "madeWith" | "hasSystemBinding"> {
    const { namespace, name } = object.metadata;
    const moments = [0, -SAME_MOMENT_MS, SAME_MOMENT_MS].map((offset) => momentOf(object, offset));
    return {
      madeWith: moments.map((moment) => this.deployers.get(moment)).find(Boolean),
      hasSystemBinding: namespace === "kube-system" && this.systemBindings.has(`system:controller:${name}`),
    };
  }
}

function momentOf({ metadata }: KubeObject, offset = 0): string {
  return `${metadata.namespace} ${Date.parse(metadata.creationTimestamp ?? "") + offset}`;
}
