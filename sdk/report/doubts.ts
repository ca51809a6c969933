import { bareResult, type ReportedObject } from "../check/target";

/** Why a watcher's objects are not the whole truth. Empty if they are. */
export function doubtsOf({ isReady, problems }: { isReady: boolean; problems: readonly string[] }): string[] {
  return isReady ? [...problems] : ["The first pass is not over.", ...problems];
}

/** With doubts, the watcher itself is first among its objects, as an error. Every format shows one. */
export function withDoubts(objects: ReportedObject[], doubts: readonly string[], source: string): ReportedObject[] {
  if (doubts.length === 0) return objects;
  const ref = { apiVersion: "plumbline", kind: "Watcher", name: source };
  return [bareResult(ref, "error", doubts.join(" ")), ...objects];
}
