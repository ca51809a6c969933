import { matchesAnyGlob } from "../kube/glob";
import { describeRelease, HELM_MANAGERS, RELEASE_NAME, RELEASE_NAMESPACE, releaseMarkedOn } from "../kube/helm";
import { textAt, type KubeObject } from "../kube/object";
import { managersOf, ownersOf, type FieldManager } from "./field-managers";

// Which field managers of a Helm release's object are its deployer. A program that has Helm built in uses its own name.

export function ownersOfMark(
  managers: readonly FieldManager[],
  mark: readonly string[] = RELEASE_NAME,
): FieldManager[] {
  return ownersOf(managers, { path: mark, atomicFrom: Infinity });
}

/**
 * @param fieldManager that of the program which deployed the revision, as far as its record tells
 * @param writtenAt when that record was last written, in milliseconds
 */
export function deployersOfRelease(
  declared: KubeObject,
  live: KubeObject,
  { fieldManager, writtenAt }: { fieldManager: string; writtenAt: number },
): string[] {
  if (releaseThatTookOver(declared, live)) return [];
  const known = [...HELM_MANAGERS, fieldManager];
  const managers = managersOf(declared, live, { deployers: known, fieldManager });
  if (managers.some(({ role }) => role === "deployer")) return known;
  // Whoever re-creates an object from a copy owns the marks too, but does so after the release was deployed.
  const markers = ownersOfMark(managers).filter(
    ({ role, entry }) => role !== "person" && Date.parse(entry.time ?? "") <= writtenAt,
  );
  return [...known, ...markers.map(({ name }) => name)];
}

/** The other release that Helm has given an object to, as `--take-ownership` does. Both have the same field manager. */
export function releaseThatTookOver(declared: KubeObject, live: KubeObject): string | undefined {
  const other = releaseMarkedOn(live);
  const changed = [RELEASE_NAME, RELEASE_NAMESPACE].filter((at) => textAt(live, ...at) !== textAt(declared, ...at));
  const owners = changed.flatMap((mark) => ownersOfMark(managersOf(declared, live, { deployers: [] }), mark));
  return other && owners.some(({ name }) => matchesAnyGlob(HELM_MANAGERS, name)) ? describeRelease(other) : undefined;
}
