import { ignoredAbsence } from "../check/absence";
import { emptyResult } from "../check/results";
import { ruleCovering, rulesFor, rulesFromIgnoreChanges } from "../drift/ignore-rules";
import type { Finding, ObjectResult } from "../drift/result";
import type { IgnoreRule } from "../drift/settings";
import { releaseRef, type ReleaseId } from "../kube/helm";
import { formatPath } from "../kube/path";
import { MASK, type SecretSet } from "../secrets/secret-set";
import type { ReleaseChange } from "./changes";
import type { Revision } from "./revision";
import type { Standing } from "./standing";

// A release's own entry in a report.

export interface EntryOptions {
  ignore: readonly IgnoreRule[];
  /** The Release's own option. */
  ignoreChanges: readonly string[];
  today: string;
  secrets: SecretSet;
}

/** A standing as it may be shown: without what is ignored, and with every value masked. */
export function entryOf(standing: Standing, newest: Revision, options: EntryOptions): ObjectResult {
  const { rule, changes = [], notice } = standing;
  const { ignore, ignoreChanges, today, secrets } = options;
  const ref = releaseRef(newest);
  const rules = [...rulesFromIgnoreChanges(ignoreChanges), ...rulesFor(ref, ignore, today)];
  const writer = { by: newest.creator, at: new Date(newest.createdAt || 0).toISOString().replace(".000", "") };
  const judged = changes.map((change) => ({
    finding: { ...findingOf(change, secrets), ...writer, rule },
    excuse: ruleCovering(rules, { path: change.at, declaredAt: change.at }, [newest.creator ?? ""]),
  }));
  const findings = judged.flatMap(({ finding, excuse }) => (excuse ? [] : finding));
  const status = changes.length > 0 && findings.length === 0 ? "clean" : standing.status;
  return {
    ...emptyResult(ref, status),
    [status === "pending" ? "pending" : "drift"]: findings,
    ignored: judged.flatMap(({ finding: { path }, excuse }) =>
      excuse ? { path, reason: excuse.reason, rule: "ignore-rule" } : [],
    ),
    notices: notice === undefined || status === "clean" ? [] : [notice],
  };
}

function findingOf({ at, change, declared, live, note }: ReleaseChange, secrets: SecretSet): Finding {
  const shown = (value: unknown): unknown => (value !== undefined && at[0] === "values" ? MASK : value);
  const path = formatPath(at.map((key, depth) => (depth === 0 ? key : secrets.mask(key))));
  return { path, change, declared: shown(declared), live: shown(live), note: note && secrets.mask(note) };
}

/** The entry of a release that is not installed. */
export function uninstalledEntry(release: ReleaseId, isOfStack: boolean, options: EntryOptions): ObjectResult {
  const ref = releaseRef(release);
  const ignored = ignoredAbsence(ref, options.ignore, options.today);
  if (ignored) return ignored;
  const notice = isOfStack
    ? "It was uninstalled outside Pulumi. To install it again, run: pulumi up --refresh"
    : "It was uninstalled, and only its history is left.";
  return { ...emptyResult(ref, "missing"), notices: [notice] };
}
