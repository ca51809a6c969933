import { matchesAnyGlob } from "../kube/glob";
import { remembered } from "../kube/lookup";
import { countOwned, ownedPathOf, type FieldPosition } from "../kube/managed-fields";
import type { KubeObject, ManagedFieldsEntry } from "../kube/object";
import { OwnerIndex } from "../kube/owner-index";
import { PATCH_FIELD_MANAGER, PULUMI_MANAGERS } from "../kube/pulumi-provider";
import { DEPLOY_TOOLS, PERSON_TOOLS, SCRIPT_NAMES } from "./known/tools";
import { KEPT_PREFIX } from "./stored/annotations";

/**
 * - `deployer`: what deploys this declaration.
 * - `peer`: another Pulumi resource that shares the object.
 * - `person`: a tool that people use by hand.
 * - `script`: a name that people's scripts and operators share, such as a client library's default.
 * - `tool`: another deploy tool.
 * - `unrecorded`: the server's stand-in for whoever wrote before the object had managedFields.
 */
type Role = "deployer" | "peer" | "person" | "script" | "tool" | "unknown" | "unrecorded";

/** The name by which settings select a change that has no field manager. */
export const UNRECORDED = "unrecorded";

export interface FieldManager {
  name: string;
  role: Role;
  entry: ManagedFieldsEntry;
}

export interface ManagerRoles {
  /** Field managers that deploy. Without it, the known tool that owns most of the declaration. */
  deployers?: readonly string[];
  /** The Pulumi resource's own field manager, when it is known. */
  fieldManager?: string;
  personTools?: readonly string[];
}

const ALL_DEPLOY_TOOLS = DEPLOY_TOOLS.flat();
const KUBECTL_CREATORS = ["kubectl", "kubectl-create", "kubectl-client-side-apply"];
/** The same few names are on object after object. */
const rolesByName = new Map<string, Role>();
const MOST_NAMES = 1000;

/** Who has written to an object, and in what role. */
export function managersOf(declared: KubeObject, live: KubeObject, roles: ManagerRoles): FieldManager[] {
  const entries = (live.metadata.managedFields ?? []).filter((entry) => entry.manager);
  const mostOwning = (candidates: ManagedFieldsEntry[]): string | undefined => {
    if (candidates.length < 2) return candidates[0]?.manager;
    const scores = candidates.map((entry) => countOwned(entry.fieldsV1, declared));
    return candidates[scores.indexOf(Math.max(...scores))]?.manager;
  };
  const named = (patterns: readonly string[]): ManagedFieldsEntry[] =>
    entries.filter((entry) => !entry.subresource && matchesAnyGlob(patterns, entry.manager ?? ""));

  // A tool may only have added to the object, as Argo CD's controller does to an Application that kubectl has deployed.
  const ownsDeclared = (entry: ManagedFieldsEntry): boolean => countOwned(entry.fieldsV1, declared) > 0;
  const tools = roles.deployers ? [] : named(ALL_DEPLOY_TOOLS);
  const isOnlyAddedTo = tools.length > 0 && named(KUBECTL_CREATORS).some(ownsDeclared) && !tools.some(ownsDeclared);
  const main = isOnlyAddedTo ? undefined : mostOwning(tools);
  const deployers = roles.deployers ?? DEPLOY_TOOLS.find((tool) => matchesAnyGlob(tool, main ?? "")) ?? [];
  const own =
    declared.metadata.annotations?.[PATCH_FIELD_MANAGER] ?? roles.fieldManager ?? mostOwning(named(PULUMI_MANAGERS));
  const personTools = roles.personTools?.map((tool) => tool.toLowerCase()) ?? [];

  return entries.map((entry) => {
    const manager = entry.manager ?? "";
    const name = manager.startsWith(KEPT_PREFIX) ? manager.slice(KEPT_PREFIX.length) : manager;
    const isPeer = entry.operation === "Apply" && manager !== own && matchesAnyGlob(PULUMI_MANAGERS, manager);
    const isDeployer = matchesAnyGlob(deployers, manager) || (manager === own && !matchesAnyGlob(PULUMI_MANAGERS, own));
    return { name, role: isPeer ? "peer" : isDeployer ? "deployer" : foreignRoleOf(name, personTools), entry };
  });
}

function foreignRoleOf(name: string, personTools: readonly string[]): Role {
  if (name === "before-first-apply") return "unrecorded";
  if (matchesAnyGlob(personTools, name.toLowerCase())) return "person";
  if (rolesByName.size > MOST_NAMES) rolesByName.clear();
  const role = rolesByName.get(name) ?? listedRoleOf(name);
  rolesByName.set(name, role);
  return role;
}

function listedRoleOf(name: string): Role {
  if (matchesAnyGlob(PERSON_TOOLS, name.toLowerCase())) return "person";
  if (matchesAnyGlob(SCRIPT_NAMES, name.toLowerCase())) return "script";
  return matchesAnyGlob(ALL_DEPLOY_TOOLS, name) ? "tool" : "unknown";
}

/** The field managers that own a place itself, and not only something inside it. */
export function ownersOf(managers: readonly FieldManager[], place: FieldPosition): FieldManager[] {
  return candidatesFor(managers, place).filter(({ entry }) => ownedPathOf(entry, place)?.whole);
}

/** The field managers that own a place, or something inside it. */
export function writersOf(managers: readonly FieldManager[], place: FieldPosition): FieldManager[] {
  return candidatesFor(managers, place).filter(({ entry }) => ownedPathOf(entry, place));
}

/** The server keeps ten updaters, and any number of appliers. */
const FEW_MANAGERS = 12;
const indexOf = remembered((managers: readonly FieldManager[]) =>
  OwnerIndex.of(managers.map(({ entry }) => entry.fieldsV1)),
);

function candidatesFor(managers: readonly FieldManager[], place: FieldPosition): readonly FieldManager[] {
  if (managers.length <= FEW_MANAGERS) return managers;
  return indexOf(managers)
    .candidates(place)
    .map((position) => managers[position] as FieldManager);
}

export function isForeign({ role }: FieldManager): boolean {
  return role !== "deployer" && role !== "peer";
}
