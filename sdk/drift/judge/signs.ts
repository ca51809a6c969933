import { isBuiltIn } from "../../kube/kinds";
import { groupBy, remembered } from "../../kube/lookup";
import { countOwned } from "../../kube/managed-fields";
import { field, groupOf, valueAt, type KubeObject } from "../../kube/object";
import type { FieldManager } from "../field-managers";
import { belongsTo, invitationsOf, isNamedAfter } from "../known/invitations";
import type { Evidence } from "./input";

/**
 * What shows a field manager to be a controller.
 * - `own`: it runs this object.
 * - `invited`: the declaration asks for it.
 * - `cluster`: it runs other objects.
 * - `name`: a controller has this name. That keeps its work from being undone, and excuses none of it.
 */
export interface Sign {
  of: "own" | "invited" | "cluster" | "name";
  /** Completes "NAME ...". */
  because: string;
  /** The keys of the declaration's annotations and labels that ask for it. */
  invitations: string[];
}

interface Writer {
  manager: FieldManager;
  managers: readonly FieldManager[];
  /** The object may have been created again from a copy. */
  mayBeCopy: boolean;
  declared: KubeObject;
  live: KubeObject;
  /** A table has its name. */
  isListed: boolean;
  evidence: Evidence;
}

interface SignRule {
  of: Sign["of"];
  /** The roles for which it counts. A deploy tool also writes the finalizers of a manifest, and renews a Lease. */
  roles: FieldManager["role"][];
  find(writer: Writer, invitations: string[]): string | false | undefined;
}

/** The first that finds something gives the sign. */
const SIGNS: SignRule[] = [
  {
    of: "own",
    roles: ["unknown", "script", "tool"],
    find: (writer) =>
      (entriesOf(writer).some(({ subresource }) => subresource === "status") || owns(writer, "f:status")) &&
      "writes this object's status",
  },
  {
    of: "own",
    roles: ["unknown", "script"],
    find: (writer) => owns(writer, "f:metadata", "f:finalizers") && "holds a finalizer on this object",
  },
  {
    of: "own",
    roles: ["unknown", "script"],
    find: (writer) => owns(writer, "f:metadata", "f:ownerReferences") && "set this object's owner",
  },
  {
    of: "own",
    roles: ["unknown"],
    find: ({ manager, live }) =>
      !isBuiltIn(live) && isNamedAfter(manager.name, groupOf(live)) && "has the name of this object's API group",
  },
  {
    of: "invited",
    roles: ["unknown", "script"],
    find: (_, invitations) => invitations.length > 0 && "is asked for by an annotation or a label",
  },
  {
    of: "invited",
    roles: ["unknown"],
    find: ({ manager, declared }) => belongsTo(manager.name, declared) && "is the application that the labels name",
  },
  { of: "cluster", roles: ["unknown"], find: ({ manager, evidence }) => workOf(manager, evidence)[0]?.what },
  // Anyone's script has the same name as an operator that uses its library, so that counts only close by.
  {
    of: "cluster",
    roles: ["script"],
    find: ({ manager, evidence, live }) =>
      workOf(manager, evidence).find(({ namespace }) => namespace === live.metadata.namespace)?.what,
  },
  {
    of: "name",
    roles: ["script"],
    find: ({ manager, evidence }) => workOf(manager, evidence).length > 0 && "is also a controller's name here",
  },
  { of: "name", roles: ["unknown", "tool"], find: ({ isListed }) => isListed && "is a known controller" },
];

export function signOf(writer: Writer): Sign | undefined {
  const { manager, declared } = writer;
  const rules = SIGNS.filter(({ roles }) => roles.includes(manager.role));
  const invitations = rules.length > 0 ? invitationsOf(manager.name, entriesOf(writer), declared) : [];
  for (const { of, find } of rules) {
    const because = find(writer, invitations);
    if (because) return { of, because, invitations };
  }
  return undefined;
}

function workOf({ name }: FieldManager, { controllers }: Evidence) {
  return controllers?.work.filter(({ manager }) => manager === name) ?? [];
}

function entriesOf({ manager, managers }: Writer) {
  return (
    byName(managers)
      .get(manager.name)
      ?.map(({ entry }) => entry) ?? []
  );
}

const byName = remembered((managers: readonly FieldManager[]) => groupBy(managers, ({ name }) => name));

/** Whoever re-creates an object from a copy owns its finalizers too, and that says nothing. */
function owns(writer: Writer, ...keys: string[]): boolean {
  const { mayBeCopy, managers, declared } = writer;
  const share = (fieldsV1: unknown): number =>
    countOwned(field(fieldsV1, "f:spec") ?? field(fieldsV1, "f:data"), declared.spec ?? declared.data);
  const isCreator = (fieldsV1: unknown): boolean =>
    mayBeCopy && share(fieldsV1) > 0 && managers.every(({ entry }) => share(entry.fieldsV1) <= share(fieldsV1));
  return entriesOf(writer).some(({ fieldsV1 }) => valueAt(fieldsV1, keys) !== undefined && !isCreator(fieldsV1));
}
