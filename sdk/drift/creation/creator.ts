import { field, isFields, valueAt, type KubeObject, type Location } from "../../kube/object";
import type { FieldManager } from "../field-managers";
import { invitationsOf } from "../known/invitations";
import { CREATING_TOOLS, EDITING_TOOLS } from "../known/tools";

// The server does not record who created an object. managedFields say who owns each field, and when they last wrote.

/** Fields that an object has from its first moment, and that a later edit does not take over. */
const BIRTH_FIELDS: Location[] = [
  ["f:metadata", "f:generateName"],
  ["f:spec", "."],
  ["f:type"],
  ["f:roleRef"],
  ["f:aggregationRule"],
];

/** managedFields have whole seconds, and are stamped just before the object is. */
export const SAME_MOMENT_MS = 1000;

type Clue = (manager: FieldManager, rivals: readonly FieldManager[], object: KubeObject) => boolean;

/** Each narrows the candidates, unless it would leave none. */
const CLUES: [name: string, fits: Clue][] = [
  ["its command can create", ({ name }) => !EDITING_TOOLS.includes(name)],
  ["its command only creates", ({ name }) => CREATING_TOOLS.includes(name)],
  ["it owns a field from the birth", ({ entry }) => BIRTH_FIELDS.some((at) => valueAt(entry.fieldsV1, at))],
  ["no rival asked for it", (manager, rivals, object) => !isAskedFor(manager, rivals, object)],
  // One edit takes all of an atomic list, such as a Role's rules, and leaves the creator only its labels.
  [
    "its rivals came later, and only changed values",
    (manager, rivals, object) =>
      wroteOnlyAtBirth(manager, object) &&
      rivals.every((rival) => rival === manager || (!wroteOnlyAtBirth(rival, object) && onlyChangedValues(rival))),
  ],
  ["it owns more than metadata", (manager) => bodySize(manager) > 0],
  // A spec's creator owns its defaults, and so the most. Data has none, and an edit may well be the larger part.
  ["it began the data", ({ entry }) => valueAt(entry.fieldsV1, ["f:data", "."]) !== undefined],
  [
    "its data is as old as the object",
    (it, _, object) => field(it.entry.fieldsV1, "f:data") !== undefined && wroteOnlyAtBirth(it, object),
  ],
  ["it owns the most", (manager, rivals) => rivals.every((rival) => bodySize(rival) <= bodySize(manager))],
  ["it has not written since", (manager, _, object) => wroteOnlyAtBirth(manager, object)],
];

/** The field manager that created an object. An edit that took all of that one's fields leaves only the editor. */
export function creatorOf(object: KubeObject, managers: readonly FieldManager[]): FieldManager | undefined {
  const writers = managers.filter(({ entry }) => !entry.subresource);
  const [creator] = CLUES.reduce((candidates, [, fits]) => {
    const fitting = candidates.length > 1 ? candidates.filter((it) => fits(it, candidates, object)) : [];
    return fitting.length > 0 ? fitting : candidates;
  }, writers);
  return creator?.role === "unrecorded" ? undefined : creator;
}

function wroteOnlyAtBirth({ entry }: FieldManager, { metadata }: KubeObject): boolean {
  return Date.parse(entry.time ?? "") - Date.parse(metadata.creationTimestamp ?? "") <= SAME_MOMENT_MS;
}

/** An update that brings a map or an item into being owns its `.` too. An apply never does. */
function onlyChangedValues({ entry }: FieldManager): boolean {
  return entry.operation === "Update" && !JSON.stringify(entry.fieldsV1 ?? {}).includes('".":');
}

/** Whether another writer set the annotation or label that brings this one in, as for a replicated ConfigMap. */
function isAskedFor({ name, entry }: FieldManager, rivals: readonly FieldManager[], object: KubeObject): boolean {
  const sets = (fieldsV1: unknown, key: string): boolean =>
    ["f:annotations", "f:labels"].some((map) => valueAt(fieldsV1, ["f:metadata", map, `f:${key}`]));
  return invitationsOf(name, [entry], object).some(
    (key) => !sets(entry.fieldsV1, key) && rivals.some((rival) => sets(rival.entry.fieldsV1, key)),
  );
}

/** How many fields a manager owns, outside metadata and status. */
function bodySize({ entry }: FieldManager): number {
  const count = (set: unknown): number =>
    Object.values(isFields(set) ? set : {}).reduce((sum: number, inner) => sum + count(inner), 1);
  const body = Object.entries(entry.fieldsV1 ?? {}).filter(([key]) => key !== "f:metadata" && key !== "f:status");
  return body.reduce((sum, [, set]) => sum + count(set), 0);
}
