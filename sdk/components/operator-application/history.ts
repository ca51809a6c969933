import type { StoredResource } from "../../guard/state";
import { isBuiltInNamespaced } from "../../kube/kinds";
import { field, listAt, textAt, type KubeObject, type ObjectRef } from "../../kube/object";
import { knownRef, type OperatorContext } from "./context";
import type { Deployed } from "./deployed";
import { expires, isWorkload, runsOnce } from "./kinds";
import type { Member } from "./members";
import type { History, Revision } from "./revision";

// What the stack and the cluster tell of a bundle's earlier runs.

/** The suffixes of the Stashes that record a list's revisions. They are stored in users' stacks. */
export const RECORDS = {
  operator: { begun: "revision", finished: "revision-finished" },
  resources: { begun: "resources-revision", finished: "resources-revision-finished" },
} as const;

/** What every decision about one list needs. */
export interface Setting {
  context: OperatorContext;
  deployed: Deployed;
  namespace: unknown;
}

/** Null for an object that does not exist, and undefined where that cannot be told. */
async function readLive({ context }: Setting, ref: ObjectRef): Promise<KubeObject | null | undefined> {
  try {
    const cluster = await context.cluster();
    return cluster && ((await cluster.get(ref)) ?? null);
  } catch {
    return undefined;
  }
}

async function isThereToAdopt(members: Member[], setting: Setting): Promise<boolean> {
  if (!setting.context.args.adopt) return false;
  const found = members
    .filter(({ manifest, hook }) => !hook && isWorkload(manifest))
    .map(async ({ manifest }) => {
      const ref = await knownRef(manifest, setting.namespace);
      return ref && readLive(setting, ref);
    });
  return (await Promise.all(found)).some(Boolean);
}

export async function historyOf(list: Member["list"], members: Member[], setting: Setting): Promise<History> {
  const { deployed, namespace } = setting;
  const last = deployed.stash(RECORDS[list].begun) as Revision | undefined;
  const finished = field(deployed.stash(RECORDS[list].finished), "number") as number | undefined;
  if (last) {
    const leavesTraces = members.some(
      (member) => !member.hook && !expires(member.manifest) && isBuiltInNamespaced(member.manifest) === true,
    );
    const traces = [...deployed.objects, ...members.map((member) => deployed.find(member, namespace))];
    return { last, finished, isInstalled: !leavesTraces || traces.some((stored) => stored?.ref.namespace) };
  }
  // The stack has deployed it with no record if it had no hooks then, or if an older Plumbline did.
  const isInStack = deployed.stash("crds") !== undefined && members.some((member) => deployed.find(member, namespace));
  return { isInstalled: isInStack || (await isThereToAdopt(members, setting)) };
}

function outcomeOf(object: KubeObject): "succeeded" | "failed" | undefined {
  const shows = (type: string) =>
    textAt(object, "status", "phase") === type ||
    listAt(object, "status", "conditions").some((it) => field(it, "type") === type && field(it, "status") === "True");
  if (shows("Failed") || shows("FailureTarget")) return "failed";
  return shows("Complete") || shows("Succeeded") ? "succeeded" : undefined;
}

/** Whether a Job or a Pod has failed, or another object is gone. */
export async function isLost({ ref, outputs }: StoredResource, setting: Setting): Promise<boolean> {
  const live = await readLive(setting, ref);
  if (!runsOnce(ref)) return live === null;
  return live === null ? outcomeOf(outputs) !== "succeeded" : live !== undefined && outcomeOf(live) === "failed";
}
