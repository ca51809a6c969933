import * as pulumi from "@pulumi/pulumi";
import { guardRun } from "../../guard/run";
import { isPatch, StackState, type StoredResource } from "../../guard/state";
import { groupBy, remembered } from "../../kube/lookup";
import { groupKind, valueAt, type Fields, type ObjectRef } from "../../kube/object";
import { partsOfUrn } from "../../pulumi/aliases";
import { isMocked } from "../../pulumi/run";
import { childUrn } from "../../pulumi/urns";
import { RECORDS } from "./history";

export const COMPONENT_TYPE = "plumbline:index:OperatorApplication";
const STASH = "pulumi:index:Stash";

/** Says which component created a Namespace, claim or volume. No other deletes it. */
export const CREATED_BY = "plumbline/created-by";
/** In the input of a gate that came after 0.1, which stored its Namespaces without `retainOnDelete`. */
export const KEEPS_NAMESPACES = "keepsNamespaces";

export function creatorNamed(component: string): string {
  return [pulumi.getProject(), pulumi.getStack(), component].join("/");
}

export function gateName(component: string): string {
  return `${component}-crds`;
}

const identityOf = (ref: ObjectRef): string => `${groupKind(ref)} ${ref.name}`;

/** What the state from before this run has of OperatorApplications. It names no parents, so the URNs must tell. */
export class StoredChildren {
  /** Every resource that has a whole object, as a patch has not. */
  readonly objects: StoredResource[];
  private readonly byIdentity: Map<string, StoredResource[]>;
  /** The longest name first. */
  private readonly components: string[];

  constructor(readonly state: StackState) {
    this.objects = state.objects().filter((stored) => !isPatch(stored));
    this.byIdentity = groupBy(this.objects, ({ ref }) => identityOf(ref));
    this.components = [...state.resources.keys()]
      .filter((urn) => partsOfUrn(urn).type === COMPONENT_TYPE)
      .sort((a, b) => b.length - a.length);
  }

  /** The resources that have an object of this name, in any cluster. A cluster-scoped one is in every namespace. */
  holdersOf(wanted: ObjectRef): StoredResource[] {
    const namesakes = this.byIdentity.get(identityOf(wanted)) ?? [];
    return namesakes.filter(({ ref }) => ref.namespace === undefined || ref.namespace === wanted.namespace);
  }

  /** The URN of the OperatorApplication whose child this is, if any. */
  componentOf(child: string): string | undefined {
    const { parentType, name } = partsOfUrn(child);
    return this.components.find((urn) => {
      const component = partsOfUrn(urn);
      return component.qualifiedType === parentType && `${name}-`.startsWith(`${component.name}-`);
    });
  }

  /** Whether a Namespace, claim or volume is the child of the component that created it. */
  isCreatorsChild({ urn, outputs }: StoredResource): boolean {
    const component = this.componentOf(urn);
    const creator = outputs.metadata.annotations?.[CREATED_BY];
    return component !== undefined && creator === creatorNamed(partsOfUrn(component).name);
  }

  gateOf(component: string): string | undefined {
    return this.stashOf(component, gateName(partsOfUrn(component).name));
  }

  hasRevisions(component: string): boolean {
    const { name } = partsOfUrn(component);
    return Object.values(RECORDS).some(({ begun }) => this.stashOf(component, `${name}-${begun}`));
  }

  keepsNamespaces(component: string): boolean {
    const gate = this.state.resources.get(this.gateOf(component) ?? "");
    return valueAt(gate, ["outputs", "input", KEEPS_NAMESPACES]) === true;
  }

  private stashOf(component: string, name: string): string | undefined {
    const urn = childUrn(component, STASH, name);
    return this.state.resources.has(urn) ? urn : undefined;
  }
}

/**
 * An update may save a component under its new name before the state is read, while its children still have their old
 * ones. Its gate, which comes late, shows what it was called.
 */
export function withFormerNames(resources: ReadonlyMap<string, Fields>): ReadonlyMap<string, Fields> {
  const gated = [...resources.keys()].flatMap((urn) => {
    const { parentType, type, name } = partsOfUrn(urn);
    const isGate = type === STASH && parentType.endsWith(COMPONENT_TYPE) && name.endsWith(gateName(""));
    return isGate ? [...urn.split("::").slice(0, 2), parentType, name.slice(0, -gateName("").length)].join("::") : [];
  });
  const former = gated.filter((urn) => !resources.has(urn));
  if (former.length === 0) return resources;
  const rest = [...resources].filter(([urn]) => partsOfUrn(urn).type !== COMPONENT_TYPE || gated.includes(urn));
  return new Map([...rest, ...former.map((urn): [string, Fields] => [urn, { type: COMPONENT_TYPE }])]);
}

const childrenIn = remembered((state: StackState) => {
  const resources = withFormerNames(state.resources);
  return new StoredChildren(resources === state.resources ? state : new StackState(resources));
});

/** Undefined under mocks, and if the engine does not give the state. */
export async function storedChildren(): Promise<StoredChildren | undefined> {
  const state = isMocked() ? undefined : await guardRun().state();
  return state && childrenIn(state);
}
