import { textAt } from "../../kube/object";
import { InputError, Problems } from "../../validation/problems";
import { childPath } from "../../validation/spelling";
import { parsePreferences, type ReplicaPreferences } from "./preferences";
import { parseSelector, type Requirement } from "./selector";

export const CLUSTER_SELECTOR = "federation.alpha.kubernetes.io/cluster-selector";
export const DEPLOYMENT_PREFERENCES = "federation.kubernetes.io/deployment-preferences";
export const REPLICA_SET_PREFERENCES = "federation.kubernetes.io/replica-set-preferences";
export const PLACEMENT_ANNOTATIONS = [CLUSTER_SELECTOR, DEPLOYMENT_PREFERENCES, REPLICA_SET_PREFERENCES];

/** Where a Deployment may run, and in what proportions. */
export interface Rules {
  selector: Requirement[];
  preferences: ReplicaPreferences;
}

type Annotations = Record<string, string>;

/** A near miss would otherwise be an annotation like any other, and the workload would go everywhere. */
function refuseNearMisses(subject: string, keys: string[]): void {
  const problems = new Problems(subject);
  for (const key of keys) {
    if (!/^federation\.([a-z]+\.)?(kubernetes|k8s)\.io\//i.test(key) || PLACEMENT_ANNOTATIONS.includes(key)) continue;
    problems.invalid("annotations", key, `The placement annotations are ${PLACEMENT_ANNOTATIONS.join(", ")}.`);
  }
  problems.throwIfAny();
}

/**
 * Reads the placement annotations, the policy's winning over the program's. The two keys for preferences count as
 * one, or a program could escape the policy's by using the other key.
 */
export function readRules(subject: string, declared: Annotations, fromPolicy: Annotations): Rules {
  refuseNearMisses(subject, Object.keys({ ...declared, ...fromPolicy }));
  const sources = [
    { annotations: fromPolicy, path: "the policy's annotations" },
    { annotations: declared, path: "deployment.metadata.annotations" },
  ];

  function read<T>(keys: string[], parse: (text: unknown, subject: string, path: string) => T): T {
    for (const { annotations, path } of sources) {
      const [key, other] = keys.filter((candidate) => textAt(annotations, candidate) !== undefined);
      if (key === undefined) continue;
      if (other !== undefined && annotations[other] !== annotations[key]) {
        throw new InputError(subject, [{ path, message: `${key} and ${other} differ. Keep one of them.` }]);
      }
      return parse(annotations[key], subject, childPath(path, key));
    }
    return parse(undefined, subject, "");
  }

  return {
    selector: read([CLUSTER_SELECTOR], parseSelector),
    preferences: read([DEPLOYMENT_PREFERENCES, REPLICA_SET_PREFERENCES], parsePreferences),
  };
}
