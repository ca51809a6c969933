import * as pulumi from "@pulumi/pulumi";
import { guardRun } from "../../guard/run";
import { isPatch, type StackState, type StoredResource } from "../../guard/state";
import { groupBy, remembered } from "../../kube/lookup";
import { field, groupKind, isSameValue, type ObjectRef } from "../../kube/object";
import { isConstructed } from "../../pulumi/declared";
import { currentRun, isMocked } from "../../pulumi/run";
import { childUrn, partsOfUrn, urnOf } from "../../pulumi/urns";
import { openProperties } from "../../sources/stack/properties";
import { RECORDS } from "./history";

export const COMPONENT_TYPE = "plumbline:index:OperatorApplication";
const STASH = "pulumi:index:Stash";

/** Says which component created a Namespace, claim or volume. No other deletes it. */
export const CREATED_BY = "plumbline/created-by";
/** In the input of a gate that came after 0.1, which stored its Namespaces without `retainOnDelete`. */
export const KEEPS_NAMESPACES = "keepsNamespaces";
/** In the input of a gate whose component was deployed with that argument. */
export const KEEP_DATA = "keepData";

export function creatorNamed(component: string): string {
  return [pulumi.getProject(), pulumi.getStack(), component].join("/");
}

const GATE = "crds";
/** The suffixes of a component's Stashes, each before any that it ends with. */
const STASHES = [GATE, ...Object.values(RECORDS.resources), ...Object.values(RECORDS.operator)];

export function gateName(component: string): string {
  return `${component}-${GATE}`;
}

export function gateUrn(component: string): string {
  return childUrn(component, STASH, gateName(partsOfUrn(component).name));
}

/** What follows the component's name in a child's, or "" if nothing does. Undefined if it cannot be that one's child. */
export function suffixUnder(component: string, child: string): string | undefined {
  const [own, { parentType, name }] = [partsOfUrn(component), partsOfUrn(child)];
  const fits = own.qualifiedType === parentType && `${name}-`.startsWith(`${own.name}-`);
  return fits ? name.slice(own.name.length + 1) : undefined;
}

/**
 * The components that only their children still name. An update saves a renamed component at once, maybe before the
 * state is read, and may fail before its children have followed.
 */
function formerComponents(state: StackState, objects: StoredResource[]): string[] {
  const formerAmong = (child: string, names: string[]): string[] => {
    const { parentType } = partsOfUrn(child);
    const urns = names.map((name) => [...child.split("::").slice(0, 2), parentType, name].join("::"));
    const isOrphan = parentType.endsWith(COMPONENT_TYPE) && !urns.some((urn) => state.resources.has(urn));
    return isOrphan ? urns.slice(0, 1).filter((urn) => suffixUnder(urn, child) !== undefined) : [];
  };
  const ofStashes = [...state.resources.keys()].flatMap((urn) => {
    const { type, name } = partsOfUrn(urn);
    const suffixes = type === STASH ? STASHES.filter((suffix) => name.endsWith(`-${suffix}`)) : [];
    const names = suffixes.map((suffix) => name.slice(0, -suffix.length - 1));
    return formerAmong(urn, names);
  });
  // A first installation may have failed before any Stash.
  const saved = [...state.resources.keys()].filter((urn) => partsOfUrn(urn).type === COMPONENT_TYPE);
  const ofData = objects.flatMap((stored) => {
    const creator = creatorOf(stored);
    const isNobodys = creator !== undefined && saved.every((urn) => suffixUnder(urn, stored.urn) === undefined);
    return isNobodys ? formerAmong(stored.urn, [creator]) : [];
  });
  return [...new Set([...ofStashes, ...ofData])];
}

/** The name of the component of this stack that created a Namespace, claim or volume. */
function creatorOf({ outputs }: StoredResource): string | undefined {
  const [mark, prefix] = [outputs.metadata.annotations?.[CREATED_BY], creatorNamed("")];
  return mark?.startsWith(prefix) ? mark.slice(prefix.length) : undefined;
}

const identityOf = (ref: ObjectRef): string => `${groupKind(ref)} ${ref.name}`;

/** What the state from before this run has of OperatorApplications. It names no parents, so the URNs must tell. */
export class StoredChildren {
  /** Every resource that has a whole object, as a patch has not. */
  readonly objects: StoredResource[];
  private readonly byIdentity: Map<string, StoredResource[]>;
  private readonly byUrn: Map<string, StoredResource>;
  private readonly formers: string[];
  /** With the former ones, and the longest name first. */
  private readonly components: string[];

  constructor(readonly state: StackState) {
    this.objects = state.objects().filter((stored) => !isPatch(stored));
    this.byIdentity = groupBy(this.objects, ({ ref }) => identityOf(ref));
    this.byUrn = new Map(this.objects.map((stored) => [stored.urn, stored]));
    this.formers = formerComponents(state, this.objects);
    this.components = [...state.resources.keys(), ...this.formers]
      .filter((urn) => partsOfUrn(urn).type === COMPONENT_TYPE)
      .sort((a, b) => b.length - a.length);
  }

  /** The resources that have an object of this name, in any cluster. A cluster-scoped one is in every namespace. */
  holdersOf(wanted: ObjectRef): StoredResource[] {
    const namesakes = this.byIdentity.get(identityOf(wanted)) ?? [];
    return namesakes.filter(({ ref }) => ref.namespace === undefined || ref.namespace === wanted.namespace);
  }

  /** The URNs that the stored children of a component of this run are named after: two, while a rename is under way. */
  async urnsOf(component: pulumi.Resource): Promise<string[]> {
    const { aliases } = currentRun();
    aliases.note(component);
    const urn = await urnOf(component);
    const isSaved = (it: string): boolean => this.state.resources.has(it);
    const former = await aliases.storedUrnOf(urn, (it) => it !== urn && (isSaved(it) || this.formers.includes(it)));
    // Both may be saved, after an update that was refused for want of the alias.
    const isOwn = former !== undefined && !isConstructed(former, component);
    return [...(this.components.includes(urn) ? [urn] : []), ...(isOwn ? [former] : [])];
  }

  /** The URN of the OperatorApplication whose child this is, if any. */
  componentOf(child: string): string | undefined {
    const possible = this.components.filter((urn) => suffixUnder(urn, child) !== undefined);
    const stored = this.byUrn.get(child);
    if (possible.length < 2 || !stored) return possible[0];
    // `db-backup-data` may be `backup-data` of `db`, or `data` of `db-backup`.
    const { name, namespace } = stored.ref;
    const keys = [name, `${namespace}/${name}`];
    return (
      possible.find((urn) => keys.includes(suffixUnder(urn, child) ?? "")) ??
      possible.find((urn) => partsOfUrn(urn).name === creatorOf(stored)) ??
      possible[0]
    );
  }

  /** Whether a Namespace, claim or volume is the child of the component that created it. */
  isCreatorsChild(stored: StoredResource): boolean {
    const component = this.componentOf(stored.urn);
    return component !== undefined && creatorOf(stored) === partsOfUrn(component).name;
  }

  gateOf(component: string): string | undefined {
    return this.stashOf(component, GATE);
  }

  /** The components with a gate for these CRDs, whose objects have all moved on in a run that then failed. */
  desertedWith(crds: string[]): string[] {
    return this.components.filter(
      (component) =>
        isSameValue(field(this.inputOf(this.gateOf(component)), "crds"), crds) &&
        !this.objects.some(({ urn }) => this.componentOf(urn) === component),
    );
  }

  hasRevisions(component: string): boolean {
    return Object.values(RECORDS).some(({ begun }) => this.stashOf(component, begun));
  }

  keepsNamespaces(component: string): boolean {
    return field(this.inputOf(this.gateOf(component)), KEEPS_NAMESPACES) === true;
  }

  /** As it was deployed, which is what the engine goes by. */
  keepDataOf(component: string): boolean | undefined {
    const keepData = field(this.inputOf(this.gateOf(component)), KEEP_DATA);
    return typeof keepData === "boolean" ? keepData : undefined;
  }

  stashOf(component: string, suffix: string): string | undefined {
    const urn = childUrn(component, STASH, `${partsOfUrn(component).name}-${suffix}`);
    return this.state.resources.has(urn) ? urn : undefined;
  }

  inputOf(stash: string | undefined): unknown {
    return field(openProperties(this.state.resources.get(stash ?? "")?.outputs).value, "input");
  }
}

const childrenIn = remembered((state: StackState) => new StoredChildren(state));

/** Undefined under mocks, and if the engine does not give the state. */
export async function storedChildren(): Promise<StoredChildren | undefined> {
  const state = isMocked() ? undefined : await guardRun().state();
  return state && childrenIn(state);
}
