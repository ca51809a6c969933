import { field, isFields, type Fields, type Location } from "../../kube/object";
import { formatLocation, startsWith } from "../../kube/path";
import {
  anyObject,
  objectOf,
  oneOf,
  plain,
  required,
  trueOrFalse,
  wholeNumber,
  type Check,
} from "../../validation/checks";
import { annotations, dnsLabel, dnsSubdomain, labels } from "../../validation/names";
import { Problems } from "../../validation/problems";
import { childPath } from "../../validation/spelling";
import { clustersCheck, providerCheck } from "../common/cluster-description";
import type { KarmadaArgs, PlacedDeploymentArgs, PlacedWorkload } from "./args";
import { PLACEMENT_ANNOTATIONS } from "./rules";

/** Checks the fields that are named, and leaves the rest of a Kubernetes type to the API server. */
function withFields(checks: Record<string, Check>): Check {
  return (problems, path, value) => {
    anyObject(problems, path, value);
    if (!isFields(value)) return;
    for (const [key, check] of Object.entries(checks)) check(problems, childPath(path, key), field(value, key));
  };
}

const workload = objectOf<PlacedWorkload>({
  apiVersion: oneOf("apps/v1"),
  kind: oneOf("Deployment"),
  metadata: withFields({ name: dnsSubdomain(), namespace: dnsLabel(), labels, annotations }),
  spec: required(withFields({ replicas: wholeNumber(), selector: required(anyObject), template: required(anyObject) })),
});

function checkClusters(problems: Problems, _path: string, { clusters, karmada }: Fields): void {
  if (clusters === undefined && karmada === undefined)
    problems.add("clusters", "is missing. Give clusters, or karmada.");
  if (!isFields(clusters)) return;
  if (Object.keys(clusters).length === 0) problems.add("clusters", "is empty, so no cluster is eligible.");
  const owners = new Map<unknown, string>();
  for (const [name, cluster] of Object.entries(clusters)) {
    if (!isFields(cluster)) continue;
    const path = childPath("clusters", name);
    if (karmada !== undefined) {
      if (cluster.capacity !== undefined) problems.add(`${path}.capacity`, "Karmada cannot express a capacity.");
    } else if (cluster.provider === undefined) {
      problems.add(`${path}.provider`, "is missing. Give the Kubernetes provider that reaches this cluster.");
    } else if (owners.has(cluster.provider)) {
      problems.add(`${path}.provider`, `is also the provider of "${owners.get(cluster.provider)}". Give each its own.`);
    }
    owners.set(cluster.provider, name);
  }
}

export const placedDeploymentCheck = objectOf<PlacedDeploymentArgs>(
  {
    deployment: required(plain(workload)),
    clusters: clustersCheck,
    karmada: plain(objectOf<KarmadaArgs>({ provider: providerCheck, propagateDeps: trueOrFalse })),
  },
  checkClusters,
);

const DECIDING: Location[] = [
  ["deployment", "metadata", "name"],
  ["deployment", "metadata", "namespace"],
  ["deployment", "spec", "replicas"],
  ...PLACEMENT_ANNOTATIONS.map((key) => ["deployment", "metadata", "annotations", key]),
];

/** Whether the arguments at this place are among those that the placement is computed from. */
export function decidesPlacement(location: Location): boolean {
  return location[0] !== "deployment" || DECIDING.some((deciding) => startsWith(deciding, location));
}

/** The plan shows the placement, and the policy could not see a marker such as `requires-pci` inside a secret map. */
export function refuseSecretPlacement(subject: string, secrets: readonly Location[]): void {
  const problems = new Problems(subject);
  for (const location of secrets) {
    if (!decidesPlacement(location) && !startsWith(["deployment", "metadata", "labels"], location)) continue;
    const fix = "Mark only the values inside it that are secret, or use pulumi.unsecret.";
    problems.add(formatLocation(location), `is secret, but it decides the placement, which is not. ${fix}`);
  }
  problems.throwIfAny();
}
