import type { Cluster } from "../../cluster/cluster";
import { CRD_KIND } from "../../kube/kinds";
import type { KindRef, ObjectRef } from "../../kube/object";
import { escapeText } from "../../report/escape";
import { pollUntilNone, type PollOptions } from "../common/polling";
import { whyNotReady } from "./crds";
import { describeOperator } from "./operator-state";

export type Reader = Pick<Cluster, "get" | "list">;

export interface Awaited {
  /** The CRDs that the operator installs. */
  names: string[];
  /** The kinds of the resources, whose versions must be served. */
  kinds: KindRef[];
}

/** One sentence for each CRD that is not ready. */
export async function unreadyCrds(cluster: Reader, { names, kinds }: Awaited): Promise<string[]> {
  const reasons = await Promise.all(
    names.map(async (name) => whyNotReady(await cluster.get({ ...CRD_KIND, name }), kinds)),
  );
  return reasons.flatMap((reason, index) => (reason ? [`CRD ${names[index]} ${escapeText(reason)}`] : []));
}

export async function waitForCrds(cluster: Reader, awaited: Awaited, workloads: ObjectRef[], polling: PollOptions) {
  const unready = await pollUntilNone(() => unreadyCrds(cluster, awaited), polling);
  if (unready.length === 0) return;
  const state = await describeOperator(cluster, workloads);
  throw new Error(
    [
      `The operator did not install its CRDs within ${polling.timeoutSeconds}s: ${unready.join("; ")}.`,
      ...state.map((line) => `  ${line}`),
      "Check installsCrds, the operator's logs and its permission to create CRDs, or raise crdTimeoutSeconds.",
      "The next pulumi up carries on from here.",
    ].join("\n"),
  );
}
