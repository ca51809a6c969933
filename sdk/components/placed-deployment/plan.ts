import * as pulumi from "@pulumi/pulumi";
import type { Cluster } from "../../cluster/cluster";
import type { Fields, KubeObject, Location, ObjectMeta } from "../../kube/object";
import { startsWith } from "../../kube/path";
import type { Review } from "../../policy/reviewer";
import type { PolicyRun } from "../../policy/run";
import { resolveInputs } from "../../pulumi/props";
import { clusterOf } from "../../pulumi/run";
import { Problems } from "../../validation/problems";
import { childPath } from "../../validation/spelling";
import { clusterDocuments, withoutProviders, type ClusterFacts } from "../common/cluster-description";
import type { PlacedDeploymentArgs } from "./args";
import { readRules, type Rules } from "./rules";
import { decidesPlacement, refuseSecretPlacement } from "./validate";

/** The resolved workload, and what the policy made of it. */
export interface Plan {
  review: Review;
  name: string;
  namespace?: string;
  replicas: number;
  /** False in a preview that does not know the name or the namespace. */
  locatable: boolean;
  facts?: Record<string, ClusterFacts>;
  propagateDeps?: boolean;
  /** By cluster name. It is empty with Karmada. */
  connections: (readonly [string, Cluster | undefined])[];
  /** Undefined if no policy is in force. */
  fromPolicy?: Record<string, string>;
  /** Undefined in a preview that cannot decide yet. */
  rules?: Rules;
}

interface ResolvedArguments {
  deployment: { metadata?: ObjectMeta; spec?: Fields & { replicas?: number } };
  clusters?: Record<string, ClusterFacts>;
  karmada: { propagateDeps?: boolean };
}

/** Two children would share one object, and removing either would delete it. */
function refuseSameCluster(subject: string, connections: Plan["connections"], namespace?: string): void {
  const problems = new Problems(subject);
  const seen = new Map<string, string>();
  for (const [name, cluster] of connections) {
    if (cluster === undefined) continue;
    const place = `${cluster.server} ${namespace ?? cluster.defaultNamespace}`;
    const other = seen.get(place);
    if (other !== undefined)
      problems.add(childPath("clusters", name), `is the same cluster as "${other}". List it once.`);
    seen.set(place, name);
  }
  problems.throwIfAny();
}

export interface PlanRequest {
  subject: string;
  name: string;
  args: PlacedDeploymentArgs;
  run: PolicyRun;
  /** The provider of Karmada's API server. */
  home: pulumi.ProviderResource | undefined;
}

/** Waits for the arguments, asks the policy, and reads the placement annotations. */
export async function plan({ subject, name, args, run, home }: PlanRequest): Promise<Plan> {
  const { value, secrets, unknowns } = await resolveInputs({
    deployment: args.deployment,
    clusters: args.clusters && withoutProviders(args.clusters),
    karmada: { propagateDeps: args.karmada?.propagateDeps },
  });
  refuseSecretPlacement(subject, secrets);
  const { deployment, clusters: facts, karmada } = value as ResolvedArguments;
  const metadata = { name, ...deployment.metadata };
  const spec = { replicas: 1, ...deployment.spec };
  const object: KubeObject = { apiVersion: "apps/v1", kind: "Deployment", metadata, spec };

  const members = args.karmada ? [] : Object.entries(args.clusters ?? {});
  const connections = await Promise.all(
    members.map(async ([key, { provider }]) => [key, await clusterOf(provider)] as const),
  );
  refuseSameCluster(subject, connections, metadata.namespace);

  const review: Review = {
    name,
    object,
    secrets: secrets.map((location) => location.slice(1)),
    hasUnknowns: unknowns.length > 0,
    clusters: async () => (args.karmada ? [await clusterOf(home)] : connections.map(([, cluster]) => cluster)),
    context: facts && { clusters: clusterDocuments(facts) },
    isPlaced: true,
  };
  const outcome = await run.reviewer?.review(review);
  const undecided = outcome === "deferred" || unknowns.some(decidesPlacement);
  if (undecided && !pulumi.runtime.isDryRun()) throw new Error(`${subject}: what decides its placement is not known.`);
  const fromPolicy = outcome === "deferred" ? {} : outcome;
  const known = (location: Location) => !unknowns.some((unknown) => startsWith(location, unknown));
  return {
    review,
    name: metadata.name,
    namespace: metadata.namespace,
    replicas: spec.replicas,
    locatable: ["name", "namespace"].every((key) => known(["deployment", "metadata", key])),
    facts,
    propagateDeps: karmada.propagateDeps,
    connections,
    fromPolicy,
    rules: undecided ? undefined : readRules(subject, metadata.annotations ?? {}, fromPolicy ?? {}),
  };
}
