import { HOOK_ANNOTATION, isKept, RESOURCE_POLICY } from "../../kube/helm-hooks";
import { groupBy } from "../../kube/lookup";
import { failingFast } from "../../pulumi/failing-fast";
import { readAt } from "../../pulumi/inputs";
import { resolveOutputs } from "../../pulumi/outputs";
import { Problems } from "../../validation/problems";
import { bundleOf, needsRevision } from "./bundle";
import { renderChart } from "./chart";
import type { OperatorContext } from "./context";
import type { Revisions } from "./create-children";
import { readDeployed } from "./deployed";
import { withHook } from "./hook-members";
import { kept } from "./kept";
import type { Member } from "./members";
import { plan, type Plan } from "./plan";
import { checkReleaseName } from "./release-name";

/** What one run registers. */
export interface Listing {
  plan: Plan;
  revisions: Revisions;
  /** False in a preview that cannot render the chart. */
  isComplete: boolean;
}

function hasHelmAnnotations({ manifest }: Member): boolean {
  return [HOOK_ANNOTATION, RESOURCE_POLICY].some((key) => readAt(manifest.metadata.annotations, [key]) !== undefined);
}

function planned({ args, name }: OperatorContext, members: Member[], problems: Problems): Plan {
  const result = plan(members, args, args.name ?? name, problems);
  problems.throwIfAny();
  return result;
}

/**
 * It is there at once, unless it depends on a chart or on earlier runs.
 * @param problems those that were found in reading the members
 */
export function listingOf(context: OperatorContext, members: Member[], problems: Problems): Listing | Promise<Listing> {
  if (context.args.chart === undefined && !members.some((it) => hasHelmAnnotations(it) || needsRevision(it))) {
    return { plan: planned(context, members, problems), revisions: {}, isComplete: true };
  }
  problems.throwIfAny();
  return failingFast(() => lateListing(context, members));
}

async function lateListing(context: OperatorContext, listed: Member[]): Promise<Listing> {
  const problems = new Problems(context.subject);
  const ofChart = context.args.chart === undefined ? [] : await renderChart(context, problems);
  problems.throwIfAny();
  const annotated = [...listed, ...(ofChart ?? [])].map(async (member) => {
    const { known: annotations } = await resolveOutputs(member.manifest.metadata.annotations);
    const hooked = withHook(member, annotations);
    return isKept(annotations) ? kept(context, hooked) : hooked;
  });
  const members = await Promise.all(annotated);
  const deployed = await readDeployed(context);
  await checkReleaseName(context, ofChart ?? [], deployed, problems);
  problems.throwIfAny();
  const lists = groupBy(members, ({ list }) => list);
  const operator = await bundleOf(context, deployed, "operator", lists.get("operator") ?? []);
  const resources = await bundleOf(context, deployed, "resources", lists.get("resources") ?? []);

  // Without the chart there is no workload to give access to.
  const noAccess = { rules: undefined, clusterRules: undefined, watchNamespacesEnv: undefined };
  const args = ofChart ? context.args : { ...context.args, ...noAccess };
  return {
    plan: planned({ ...context, args }, [...operator.members, ...resources.members], problems),
    revisions: { operator: operator.revision, resources: resources.revision },
    isComplete: ofChart !== undefined,
  };
}
