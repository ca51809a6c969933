import { isRelease, type ReportedObject, type Source } from "../check/target";
import { matchesGlob } from "../kube/glob";
import type { Context } from "./context";
import { findingsOf } from "./findings";
import { uniqueKeyOf } from "./keys";

const NOT_DECLARED = "No source declares it any more.";

/** The objects whose status the sources give with no comparison, such as a Helm release's own; and those that they drop. */
export class DecidedObjects {
  constructor(private readonly context: Context) {}

  /** @param isLookedAt whether another part of the watcher has this key */
  declare({ decided }: Source, isLookedAt: (key: string) => boolean): void {
    const { ledger, request } = this.context;
    const keys = new Set<string>();
    const taken = { has: (key: string) => keys.has(key) || isLookedAt(key) };
    for (const reported of decided) {
      const key = uniqueKeyOf(reported, reported, taken);
      keys.add(key);
      const findings = findingsOf({ reported }, request.failing);
      ledger.note(key, { reported, findings, isInconclusive: isUnread(reported), seenAt: performance.now() });
    }
    // The objects of a release that cannot be read have not left it.
    const unread = decided.filter((it) => isRelease(it) && isUnread(it));
    const mayRemain = ({ release }: ReportedObject): boolean =>
      release !== undefined &&
      unread.some((it) => matchesGlob(it.namespace ?? "*", release.namespace) && matchesGlob(it.name, release.name));
    for (const [key, object] of [...ledger.objects()])
      if (!taken.has(key) && !mayRemain(object)) ledger.close(key, NOT_DECLARED);
  }
}

function isUnread({ status }: ReportedObject): boolean {
  return status === "error" || status === "unchecked";
}
