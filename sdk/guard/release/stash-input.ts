import { hash } from "node:crypto";
import { isFields, type Fields } from "../../kube/object";

// Any update of a Release is a Helm upgrade, which runs hooks and renders new passwords. So a Stash beside the Release
// carries its repair. The Stash's name and its input are stored in users' stacks, and must never change.

/** Keeps the state small. The warnings list every finding. */
const MOST_OBJECTS = 100;
const DRIFT_KEY = /^drift-(\d+)$/;

/** The name of a Release's Stash. It stays the same when the stack or the project is renamed. */
export function stashName(releaseUrn: string): string {
  const [, , types, ...name] = releaseUrn.split("::");
  return `plumbline-${name.join("::")}-${hash("sha256", String(types), "hex").slice(0, 6)}`;
}

/**
 * The input that shows some drift, and the keys of the stored one that are of no more interest. The key is a new one each
 * time, so that Pulumi plans an update and prints all of it, even for the same drift again.
 * @param drift what to show for each object
 */
export function nextInput(
  stored: unknown,
  drift: [object: string, shown: unknown][],
): { input: Fields; old: string[] } {
  const old = Object.keys(isFields(stored) ? stored : {});
  const number = Math.max(0, ...old.map((key) => Number(DRIFT_KEY.exec(key)?.[1] ?? 0))) + 1;
  const rest = drift.length > MOST_OBJECTS ? [["(more)", `${drift.length - MOST_OBJECTS} objects`]] : [];
  return { input: { [`drift-${number}`]: Object.fromEntries([...drift.slice(0, MOST_OBJECTS), ...rest]) }, old };
}
