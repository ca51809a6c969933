import { judgeCreation } from "../drift/creation/judge";
import { groupKind, type KubeObject } from "../kube/object";
import { withEvidence, type Found, type Search } from "../undeclared/find";
import type { Item } from "./inventory";

/**
 * Judges the changed objects of an inventory as a whole search would.
 * @returns for each, where it comes from; or nothing, if it is declared or out of the scope
 */
export async function judgeItems(
  uids: ReadonlySet<string>,
  items: ReadonlyMap<string, Item>,
  search: Search,
): Promise<Map<Item, Found | undefined>> {
  const all = [...items.values()];
  const changed = [...uids].flatMap((uid) => items.get(uid) ?? []);
  const subjects = new Set([...changed, ...(changed.some(isLinked) ? all.filter(isLinked) : [])]);
  const isUndeclared = ({ found }: Item): boolean => !search.isDeclared?.(found.object);
  const alone = new Map([...subjects].filter(isUndeclared).map((item) => [item, wholeOf(item, search)]));
  const neighbors = all.filter((it) => it.found.is === "explained" && !subjects.has(it) && isUndeclared(it));
  const outlines = all.map(({ found }) => found.object);
  const inScope = await withEvidence([...alone.values(), ...neighbors.map(({ found }) => found)], outlines, search);
  const byObject = new Map<KubeObject | undefined, Found>(inScope.map((found) => [found.object, found]));
  return new Map([...subjects].map((item) => [item, byObject.get(alone.get(item)?.object)]));
}

/** A binding brings its role into the scope, so those that are not explained are judged together. */
function isLinked({ found: { is, object } }: Item): boolean {
  return is !== "explained" && /^(RoleBinding|ClusterRole|ClusterRoleBinding)\.rbac/.test(groupKind(object));
}

function wholeOf({ text, found }: Item, search: Search): Found {
  if (text === undefined) return found;
  const object = JSON.parse(text) as KubeObject;
  return { object, ...judgeCreation(object, search) };
}
