import { dryRunCreate } from "../check/dry-run";
import { readRelated } from "../check/related-objects";
import { ClusterError, type Cluster } from "../cluster/cluster";
import { Snapshot } from "../cluster/snapshot";
import { managersOf } from "../drift/field-managers";
import { AUTOSCALED } from "../drift/form/assigned";
import { locationsOf, omissionsOf, outermost, UNWRITTEN, type Omission } from "../drift/form/omissions";
import { writersOf } from "../drift/form/place";
import type { KubeObject, Location } from "../kube/object";
import { Schema } from "../kube/schema";
import { lossesOf, type Losses } from "./losses";
import { gapsBetween } from "./gaps";
import { narrow, type Trial } from "./narrow";
import { predictGaps } from "./predict";

/** A manifest for a live object, with its secrets still in it. It must not be used if anything is missing or rounded. */
export interface Export extends Losses {
  form: KubeObject;
  /** What admission seems to have added, and is kept because there was no dry run to show that it would again. */
  unconfirmed: Location[];
  /** `replicas`, if it is left out on the word of managedFields alone. */
  presumedAutoscaled: Location[];
}

/** What a declaration is for. Pulumi imports a kind that it does not know without its fields, and then applies them. */
export type Purpose = "manifest" | "import" | "import and apply";

/** Which omissions suit each. */
const SUITS: Record<Purpose, (omission: Omission) => boolean> = {
  manifest: () => true,
  import: (omission) => !isSizeByHand(omission),
  // An atomic list that lacked a default would conflict with its creator's.
  "import and apply": (omission) => omission.basis === "assigned" && !isSizeByHand(omission),
};

export async function exportObject(
  cluster: Cluster,
  live: KubeObject,
  snapshot = new Snapshot(cluster),
  purpose: Purpose = "manifest",
): Promise<Export> {
  const [document, related] = await Promise.all([
    cluster.openApi(live.apiVersion).catch(unlessFromCluster),
    readRelated(snapshot, live),
  ]);
  const schema = Schema.ofKind(document, live);
  const possible = omissionsOf(live, { schema, limitRanges: related.limitRanges, autoscalers: related.autoscalers });
  const omissions = possible.filter(SUITS[purpose]);
  const assigned = locationsOf(omissions.filter(({ basis }) => basis === "assigned"));

  const needsServer = omissions.length > assigned.length;
  const tried = needsServer ? await narrow(live, omissions, dryRuns(cluster, live, assigned)) : undefined;
  const predict: Trial = (form) => Promise.resolve(predictGaps(live, form, assigned, { schema, related }));
  const attempt = tried ?? (await narrow(live, omissions, predict));
  if (attempt === undefined) throw new Error("A prediction always has an answer.");

  const left = new Set(attempt.omissions);
  const unwritten = outermost(omissions.filter((omission) => omission.reason === UNWRITTEN && !left.has(omission)));
  const autoscaled = omissions.filter(({ reason }) => reason === AUTOSCALED);
  return {
    form: attempt.form,
    ...lossesOf(live, attempt.form, assigned, attempt.gaps),
    unconfirmed: tried ? [] : locationsOf(unwritten),
    presumedAutoscaled: related.autoscalers ? [] : locationsOf(autoscaled),
  };
}

/** Until its autoscaler has set it, `replicas` is a person's, and would be drift in a program that lacks it. */
function isSizeByHand({ reason, place }: Omission): boolean {
  if (reason !== AUTOSCALED) return false;
  const writers = writersOf(place);
  const managers = managersOf(place.live, place.live, { deployers: [] });
  return managers.some(({ role, entry }) => writers.includes(entry) && (role === "person" || role === "script"));
}

/** The server's reason for a refusal may quote values, so it is not passed on. */
function dryRuns(cluster: Cluster, live: KubeObject, assigned: readonly Location[]): Trial {
  let hopeless = false;
  return async (form) => {
    if (hopeless) return undefined;
    const run = await dryRunCreate(cluster, form, live).catch(unlessFromCluster);
    if (run && "admitted" in run) return gapsBetween(live, run.admitted, assigned);
    // Only a refusal of this very manifest leaves hope for a fuller one.
    hopeless = run?.rejection === undefined || run.cause !== undefined;
    return undefined;
  };
}

/** The schema and dry runs only make a manifest shorter, so the export goes on without them. */
function unlessFromCluster(error: unknown): undefined {
  if (!(error instanceof ClusterError)) throw error;
  return undefined;
}
