import { tierOf } from "../../kube/creation-order";
import { isDeploying, type HookPhase } from "../../kube/helm-hooks";
import { isPod, isSecretKind } from "../../kube/kinds";
import { changeAt } from "../../pulumi/inputs";
import { resolveOutputs } from "../../pulumi/outputs";
import { warnOn } from "../../pulumi/run";
import { checksum } from "../common/checksums";
import type { OperatorContext } from "./context";
import type { Deployed } from "./deployed";
import { withoutGenerated, withStoredValues } from "./generated";
import { historyOf, isLost, type Setting } from "./history";
import { identityOf, selectHooks } from "./hook-members";
import { expires, isJob, runsOnce } from "./kinds";
import { keyOf, type Member } from "./members";
import { decide, standingOf, type Candidate, type Decision, type Revision } from "./revision";

/** `operator` with the chart, or `resources`, as this run deploys it. */
export interface Bundle {
  members: Member[];
  /** Undefined where nothing depends on it. */
  revision?: Revision;
}

/** Whether what is registered for a member depends on earlier runs. */
export function needsRevision(member: Member): boolean {
  return member.hook !== undefined || member.generated !== undefined || expires(member.manifest);
}

async function digestOf(member: Member, { namespace }: Setting): Promise<string> {
  const manifest = withoutGenerated(member);
  const placed = {
    ...manifest,
    metadata: { ...manifest.metadata, namespace: manifest.metadata.namespace ?? namespace },
  };
  return checksum([(await resolveOutputs(placed)).known, member.generated?.from]);
}

/** A preview's unknown value is left out, so it counts as a change. */
async function digestOfAll(members: Member[], setting: Setting): Promise<string> {
  const deploying = members.filter(({ hook }) => !hook || isDeploying(hook));
  return checksum((await Promise.all(deploying.map((member) => digestOf(member, setting)))).sort());
}

/** Left as it was deployed. */
function held(member: Member): Member {
  const { manifest, options } = member;
  const fields = Object.keys(manifest).filter((key) => key !== "apiVersion" && key !== "kind");
  // The provider stores `stringData` as `data`.
  const ignoreChanges = [...new Set([...fields, ...(isSecretKind(manifest) ? ["data"] : [])])];
  // `--refresh --run-program` finds a Job gone only once it is registered, and creates it. This one starts no Pod.
  const idle = isJob(manifest) ? changeAt(manifest, ["spec", "completions"], () => 0) : manifest;
  return { ...member, manifest: idle, options: { ...options, ignoreChanges } };
}

function carriedOut(member: Member, { action, run, isDue }: Decision): Member[] {
  if (action === "omit") return [];
  // Nothing is replaced that may have data, or that the stack had before there was a record.
  const isReplaceable = runsOnce(member.manifest) || ["accounts", "configuration"].includes(tierOf(member.manifest));
  const trigger = isReplaceable && run?.count ? { replacementTrigger: String(run.count) } : {};
  const options = { ...member.options, ...trigger, deleteBeforeReplace: true };
  const placed = { ...member, options, phase: member.phase ?? (member.hook && restingPhase(member)) };
  return [action === "hold" || (!isDue && member.generated && !member.phase) ? held(placed) : placed];
}

/** A hook that is not called only needs a place among the others. */
function restingPhase({ hook }: Member): HookPhase {
  return hook?.events.some((event) => event.startsWith("post-")) ? "post" : "pre";
}

/** The provider takes a running Pod for a ready one, where Helm waits for its end. */
function awaitingItsEnd(member: Member): Member {
  if (!member.hook || !isPod(member.manifest)) return member;
  return { ...member, waitFor: member.waitFor ?? "jsonpath={.status.phase}=Succeeded" };
}

function describe(members: Member[]): string {
  const hookOf = ({ hook }: Member) => (hook ? ` (${hook.events.join(", ")})` : "");
  return members.map((member) => `${member.manifest.kind} ${keyOf(member)}${hookOf(member)}`).join(", ");
}

/** Decides which of a list's hooks are due in this run, and how each of the others is left alone. */
export async function bundleOf(
  context: OperatorContext,
  deployed: Deployed,
  list: Member["list"],
  all: Member[],
): Promise<Bundle> {
  const { known: namespace } = await resolveOutputs(context.args.namespace);
  if (!all.some(needsRevision)) return { members: selectHooks(all, "install", namespace).members };
  const setting = { context, deployed, namespace };
  const history = await historyOf(list, all, setting);
  const standing = standingOf(history, await digestOfAll(all, setting));
  // The first record of a stack that has its hooks already must run none of them again.
  const isTakenUp = !history.last && all.some((member) => member.hook && deployed.find(member, namespace));
  const selection = selectHooks(all, standing.operation, namespace, !isTakenUp);
  const storedOf = (member: Member) => deployed.find(member, namespace);
  const members = standing.isNew ? selection.members : withStoredValues(selection.members, storedOf);

  const runs: Revision["runs"] = {};
  const decided = selection.members.map(async (member, index) => {
    const given = members[index] ?? member;
    if (!member.hook && !expires(member.manifest)) return [given];
    const [identity, stored] = [identityOf(member, namespace), storedOf(member)];
    const candidate: Candidate = {
      call: member.hook ? (member.phase ? "called" : "not called") : "unhooked",
      runsOnce: runsOnce(member.manifest),
      digest: await digestOf(member, setting),
      last: history.last?.runs[identity],
      isStored: stored !== undefined,
      isLost: stored !== undefined && standing.number > standing.finished && (await isLost(stored, setting)),
    };
    const decision = decide(candidate, standing);
    if (decision.run) runs[identity] = decision.run;
    return carriedOut(isTakenUp ? given : awaitingItsEnd(given), decision);
  });
  const registered = (await Promise.all(decided)).flat();

  if (standing.isNew) await explain(context, list, all, selection.displaced);
  const { number, operation, digest } = standing;
  return { members: registered, revision: { number, operation, digest, runs } };
}

/** Says once for each revision what Helm would do otherwise. */
async function explain({ component }: OperatorContext, list: string, all: Member[], displaced: Member[]) {
  const never = all.filter(({ hook }) => hook && !isDeploying(hook));
  const generating = all.filter((member) => member.generated && !never.includes(member));
  if (never.length > 0) {
    await warnOn(component, `Only install and upgrade hooks run, so these in ${list} do not: ${describe(never)}.`);
  }
  if (displaced.length > 0) {
    const message = "differ from another object with their name, which is deployed in their place";
    await warnOn(component, `These hooks ${message}: ${describe(displaced)}.`);
  }
  if (generating.length > 0) {
    await warnOn(
      component,
      `The chart generates values, such as passwords or certificates, in ${describe(generating)}. They are generated ` +
        "again whenever the chart, its values or the operator's manifests change. Set those that must last in chart.values.",
    );
  }
}
