import { tierOf } from "../../kube/creation-order";
import type { HookPhase } from "../../kube/helm-hooks";
import { inTurn } from "./hook-order";
import { isJob, RESOURCE_STAGES, type Stage } from "./kinds";
import type { Member } from "./members";
import type { Planned } from "./plan";
import { jobsAfterWebhooks } from "./webhook-jobs";

/** Members that are created together, once all before them are ready. */
export interface Batch {
  members: Planned[];
  /** Members that start now too, and that nothing waits for until the next `join`. */
  beside?: Planned[];
}

/** The steps that are no members. `begin` and `finish` write the records of the revisions. */
export type Milestone = "application" | "begin" | "join" | "gate" | `finish ${Member["list"]}`;

export type Step = Batch | Milestone;

/** The order of creation. Removal goes the other way. */
export function stepsOf(members: Planned[]): Step[] {
  const left = new Set(members);
  const take = (chosen: Planned[]) => chosen.filter((member) => left.delete(member));
  const ordinary = (stage: Stage) => [...left].filter((member) => member.stage === stage && !phaseOf(member));
  const batch = (stage: Stage, list?: Member["list"]): Batch => ({
    members: take(ordinary(stage).filter((member) => (list ?? member.list) === member.list)),
  });
  const hooksOf = (list: Member["list"], phase: HookPhase) =>
    members.filter((member) => member.list === list && phaseOf(member) === phase);
  const turns = (list: Member["list"], phase: HookPhase): Batch[] => {
    const later = [...left].filter((member) => member.list === list && !phaseOf(member));
    // A Service or a claim is ready only with the Pods that come after it.
    return take(inTurn(hooksOf(list, phase), later)).map((member) =>
      tierOf(member.manifest) === "services" ? { members: [], beside: [member] } : { members: [member] },
    );
  };

  const workloads = (): Step[] => {
    const unhooked = members.filter((member) => !member.managed && !phaseOf(member));
    const late = take(jobsAfterWebhooks(unhooked, ordinary("webhooks")));
    const beside = take(ordinary("workloads").filter(({ manifest }) => isJob(manifest)));
    return [{ ...batch("workloads"), beside }, batch("webhooks"), { members: late }, "join"];
  };

  // Helm's last hooks follow all of a chart, and so its objects of the operator's own kinds, which follow the gate.
  const endOfOperator = (): Step[] => {
    const hasOwnKinds = members.some(({ list, managed }) => list === "operator" && managed);
    if (!hasOwnKinds || hooksOf("operator", "post").length === 0) return [...turns("operator", "post"), "join", "gate"];
    const ownKinds = RESOURCE_STAGES.map((stage) => batch(stage, "operator"));
    return ["gate", ...ownKinds, ...turns("operator", "post"), "join"];
  };

  return [
    ...[batch("crds"), batch("namespaces"), "application" as const, "begin" as const],
    ...turns("operator", "pre"),
    ...[batch("accounts"), batch("configuration")],
    ...workloads(),
    ...endOfOperator(),
    "finish operator",
    ...turns("resources", "pre"),
    ...RESOURCE_STAGES.map((stage) => batch(stage)),
    ...turns("resources", "post"),
    "join",
    "finish resources",
  ];
}

/** An object of the operator's own kind must not come before the operator, since it would be deleted after it. */
function phaseOf({ phase, list, managed }: Planned): HookPhase | undefined {
  return phase && list === "operator" && managed ? "post" : phase;
}
