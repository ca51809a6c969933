import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { SKIP_AWAIT } from "../../kube/pulumi-provider";
import { policyRun } from "../../policy/run";
import { unknownOutput } from "../../pulumi/outputs";
import { urnOf } from "../../pulumi/urns";
import { childOptions, providerOf } from "../common/children";
import { manifestChild } from "../common/manifest-child";
import type { PlacedDeploymentArgs } from "./args";
import { eligibility, place, type Placement } from "./place";
import { plan, type Plan } from "./plan";
import { renderPropagation } from "./render-karmada";
import { PLACED_IN, PLACED_REPLICAS, readRunning, refuseReusedNames } from "./running";
import { childArguments, reviewOfChild, withoutOuterPromises, type Additions } from "./workload";

/** One component's way to its children. */
interface PlacementContext {
  subject: string;
  name: string;
  args: PlacedDeploymentArgs;
  plan: Plan;
  parent: pulumi.ComponentResource;
  deploy(childName: string, additions: Additions, options: pulumi.CustomResourceOptions): void;
}

async function placeInClusters({
  subject,
  name,
  args,
  plan,
  deploy,
}: PlacementContext): Promise<Placement | undefined> {
  const { rules, facts = {}, replicas, connections } = plan;
  const candidates = rules && eligibility(subject, rules, facts).eligible;
  const toRead = connections.filter(([cluster]) => plan.locatable && (candidates?.includes(cluster) ?? true));
  const running = await readRunning(subject, plan, toRead);
  refuseReusedNames(subject, running, facts);

  function deployTo(cluster: string, share: pulumi.Input<number>, recorded: pulumi.Input<string>): void {
    const annotations = { ...plan.fromPolicy, [PLACED_REPLICAS]: recorded, [PLACED_IN]: cluster };
    // Without the alias, renaming a cluster would remove the old child, and with it the object that both name.
    const former = running.get(cluster)?.placedIn;
    const renamed = former !== undefined && !Object.hasOwn(facts, former);
    const aliases = renamed ? [{ name: `${name}-${former}` }] : [];
    deploy(
      `${name}-${cluster}`,
      { replicas: share, annotations },
      { provider: args.clusters?.[cluster]?.provider, aliases },
    );
  }

  if (rules === undefined) {
    // A child that is not registered would be previewed as a deletion.
    for (const [cluster, { placedIn }] of running) if (placedIn) deployTo(cluster, unknownOutput(), unknownOutput());
    return undefined;
  }
  const placement = place(subject, {
    rules,
    clusters: facts,
    replicas,
    running: Object.fromEntries([...running].map(([cluster, now]) => [cluster, now.replicas])),
    key: `${plan.namespace ?? "default"}/${plan.name}`,
  });
  for (const [cluster, share] of Object.entries(placement.split)) deployTo(cluster, share, String(share));
  return placement;
}

function placeThroughKarmada({ subject, name, args, plan, parent, deploy }: PlacementContext): Placement | undefined {
  const { rules, facts: clusters, propagateDeps } = plan;
  const rendered = rules && renderPropagation(subject, { name: plan.name, rules, clusters, propagateDeps });
  const provider = args.karmada?.provider;
  const identity = { name: plan.name, namespace: plan.namespace };
  const manifest = {
    apiVersion: "policy.karmada.io/v1alpha1",
    kind: "PropagationPolicy",
    metadata: plan.locatable ? identity : { name: unknownOutput(), namespace: unknownOutput() },
    spec: rendered?.spec ?? unknownOutput(),
  };
  const propagation = manifestChild(parent, `${name}-propagation`, manifest, { provider });

  // Karmada's API server has no ReplicaSets, so the provider's usual wait would never end.
  const declared = Object.keys(plan.review.object.metadata.annotations ?? {});
  const waits = ["pulumi.com/waitFor", SKIP_AWAIT].some((key) => declared.includes(key));
  const annotations = { ...(waits ? {} : { [SKIP_AWAIT]: "true" }), ...plan.fromPolicy };
  // The policy comes first, or a broader one could take the Deployment and send it everywhere.
  deploy(name, { annotations }, { provider, dependsOn: [propagation] });
  return rendered && { split: {}, excluded: rendered.excluded };
}

/** Decides the placement and registers the children. It gives undefined in a preview that cannot decide yet. */
export async function createChildren(
  parent: pulumi.ComponentResource,
  subject: string,
  name: string,
  args: PlacedDeploymentArgs,
): Promise<Placement | undefined> {
  const run = policyRun();
  // By now the component's own dependencies exist, and a policy that the program sets a few lines later is in force.
  await urnOf(parent);
  const home = args.karmada?.provider ?? providerOf(parent);
  const decided = await plan({ subject, name, args, run, home });
  const workload = await withoutOuterPromises(args.deployment);

  function deploy(childName: string, additions: Additions, options: pulumi.CustomResourceOptions): void {
    const childReview = decided.rules
      ? reviewOfChild(decided.review, decided.fromPolicy, additions)
      : async () => "deferred" as const;
    const inputs = childArguments(name, workload, additions);
    new k8s.apps.v1.Deployment(
      childName,
      inputs,
      childOptions(parent, { ...options, transforms: run.reviewedBy(parent, childReview) }),
    );
  }

  if (decided.rules === undefined) {
    void pulumi.log.warn(
      "Placement is deferred: pulumi up may add clusters or remove some, which this preview cannot show.",
      parent,
    );
  }
  const context = { subject, name, args, plan: decided, parent, deploy };
  return args.karmada ? placeThroughKarmada(context) : placeInClusters(context);
}
