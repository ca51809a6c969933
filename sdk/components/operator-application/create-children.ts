import * as pulumi from "@pulumi/pulumi";
import type { OperatorContext } from "./context";
import { crdGate } from "./crd-gate";
import { RECORDS } from "./history";
import { memberChild } from "./member-child";
import type { Member } from "./members";
import { stepsOf, type Batch, type Milestone } from "./order";
import { Ownership } from "./ownership";
import type { Plan, Planned } from "./plan";
import type { Revision } from "./revision";

export type Revisions = Partial<Record<Member["list"], Revision>>;

/** Registers every child, and gives the one that stands for a ready operator. */
export function createChildren(context: OperatorContext, plan: Plan, revisions: Revisions): pulumi.Resource {
  // Each child depends on all earlier ones, not only the last step: Pulumi orders deletions by direct edges alone.
  let earlier: pulumi.Resource[] = [];
  const unawaited: pulumi.Resource[] = [];
  let owner: Ownership | undefined;
  let ready: pulumi.Resource = context.component;

  const add = <T extends pulumi.Resource>(resource: T): T => ((earlier = [...earlier, resource]), resource);
  const record = (suffix: string, input: object) =>
    add(new pulumi.Stash(`${context.name}-${suffix}`, { input }, { parent: context.component, dependsOn: earlier }));
  const finish = (list: Member["list"]) =>
    revisions[list] && record(RECORDS[list].finished, { number: revisions[list].number });

  const milestones: Record<Milestone, () => unknown> = {
    application() {
      if (!context.args.application) return;
      owner = new Ownership(context, context.args.application, plan, earlier);
      add(owner.resource);
    },
    begin() {
      for (const list of ["operator", "resources"] as const) {
        const revision = revisions[list];
        // The digests cover secret values.
        const digests = revision && { digest: pulumi.secret(revision.digest), runs: pulumi.secret(revision.runs) };
        if (revision) record(RECORDS[list].begun, { ...revision, ...digests });
      }
    },
    join: () => (earlier = [...earlier, ...unawaited.splice(0)]),
    gate: () => (ready = add(crdGate(context, plan, earlier))),
    "finish operator": () => (ready = finish("operator") ?? ready),
    "finish resources": () => finish("resources"),
  };
  const create = ({ members, beside = [] }: Batch) => {
    const child = (member: Planned) => memberChild(context, plan, member, earlier, owner);
    unawaited.push(...beside.map(child));
    earlier = [...earlier, ...members.map(child)];
  };

  for (const step of stepsOf(plan.members)) {
    if (typeof step === "string") milestones[step]();
    else create(step);
  }
  owner?.assembled(earlier);
  return ready;
}
