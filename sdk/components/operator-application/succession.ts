import * as pulumi from "@pulumi/pulumi";
import type { StoredResource } from "../../guard/state";
import { isCrd } from "../../kube/kinds";
import { once, remembered } from "../../kube/lookup";
import { describeRef, groupKind, type KubeObject, type ObjectRef } from "../../kube/object";
import { typeToken } from "../../kube/pulumi-provider";
import { UNKNOWN } from "../../kube/unknown";
import { Declared, isConstructed } from "../../pulumi/declared";
import { boundHook } from "../../pulumi/hooks";
import { currentRun, isMocked } from "../../pulumi/run";
import { keepingOptions } from "../../pulumi/transforms";
import { childUrn, partsOfUrn, urnOf } from "../../pulumi/urns";
import { escapeText } from "../../report/escape";
import { InputError } from "../../validation/problems";
import type { OperatorManifest } from "./args";
import { knownRef, type OperatorContext } from "./context";
import { isWorkload } from "./kinds";
import { gateName, gateUrn, storedChildren, type StoredChildren } from "./stored-children";

// To Pulumi a child with a new name is one resource to create and another to delete, and the deletion comes last and
// takes the object that both name. So a child finds the resource that has its object, and takes that one's place.

/** Who had a child's object before this run. With neither, nobody, as far as can be told. */
export interface Provenance {
  /** The child's own resource in the state, under whatever URN. */
  stored?: StoredResource;
  /** The object, if it exists and no resource of the stack has it. */
  foreign?: KubeObject;
}

const isShareable = (ref: ObjectRef): boolean => isCrd(ref) || groupKind(ref) === "Namespace";

/** The URNs in the state that a child has taken in this run. The engine gives each to only one. */
class Taken {
  private readonly urns = new Set<string>();

  take(urn: string): boolean {
    return !this.urns.has(urn) && Boolean(this.urns.add(urn));
  }
}

/** Finds the predecessors of one component's children. */
class Succession {
  /** By the child's URN. */
  private readonly predecessors = new Map<string, StoredResource>();
  private readonly refs: Promise<ObjectRef | undefined>[] = [];
  private refused?: InputError;
  private readonly hook = once(() => this.replacementHook());

  constructor(private readonly context: OperatorContext) {}

  /** The options that give a child its predecessor's place. */
  of(name: string, manifest: OperatorManifest): { provenance: Promise<Provenance>; options: pulumi.ResourceOptions } {
    const ref = knownRef(manifest, this.context.args.namespace);
    this.refs.push(ref);
    const found = this.find(name, typeToken(manifest), ref);
    const alias = found.then(({ stored }) => stored?.urn ?? { name });
    // A refusal fails the child through its alias. Through an input, the SDK would garble the message.
    const provenance = found.catch((): Provenance => ({}));
    const isAtRisk = !isMocked() && !pulumi.runtime.isDryRun() && !isCrd(manifest);
    return { provenance, options: { aliases: [alias], transforms: isAtRisk ? [this.withHook()] : [] } };
  }

  /** The resources in the state that the component's children are. */
  stored(): StoredResource[] {
    return [...this.predecessors.values()];
  }

  /**
   * The gate goes with the operator's workloads. Left behind, it would need a `deleteCrds` hook that nobody registers.
   * @param operator the children before the gate
   */
  async gateAlias(operator: pulumi.Resource[], crds: string[]): Promise<string | pulumi.Alias> {
    const [children] = await Promise.all([storedChildren(), ...operator.map(urnOf)]);
    const { component } = this.context;
    const urn = await urnOf(component);
    const all = this.stored();
    const workloads = all.filter(({ ref }) => isWorkload(ref));
    const formers = new Set([
      ...((await children?.urnsOf(component)) ?? []),
      ...(workloads.length > 0 ? workloads : all).flatMap((it) => children?.componentOf(it.urn) ?? []),
      ...(all.length > 0 && children && !children.gateOf(urn) ? children.desertedWith(crds) : []),
    ]);
    formers.delete(urn);
    const gone = [...formers].filter((former) => !this.remains(former));
    for (const gate of gone.flatMap((former) => children?.gateOf(former) ?? [])) {
      const stays = await currentRun().part(Declared).has(gate, component);
      if (!stays && currentRun().part(Taken).take(gate)) return gate;
    }
    return { name: gateName(this.context.name) };
  }

  private async find(name: string, type: string, wanted: Promise<ObjectRef | undefined>): Promise<Provenance> {
    const [children, ref] = await Promise.all([storedChildren(), wanted]);
    if (!children || !ref) return {};
    const urn = childUrn(await urnOf(this.context.component), type, name);
    const holders = children.holdersOf(ref);
    const own = holders.find((holder) => holder.urn === urn);
    const provenance = own ? { stored: own } : await this.findAmong(holders, urn, ref, children);
    if (provenance.stored) this.predecessors.set(urn, provenance.stored);
    return provenance;
  }

  private async findAmong(
    holders: StoredResource[],
    urn: string,
    ref: ObjectRef,
    children: StoredChildren,
  ): Promise<Provenance> {
    const run = currentRun();
    const isStored = (candidate: string): boolean => children.state.resources.has(candidate);
    const own = await children.urnsOf(this.context.component);
    const isSibling = (holder: StoredResource): boolean => own.includes(children.componentOf(holder.urn) ?? "");
    const isHere = await Promise.all(holders.map(async (it) => isSibling(it) || this.isInThisCluster(it, children)));
    const candidates = holders.filter((_, index) => isHere[index]);
    if (candidates.length === 0) {
      const live = await this.read(ref);
      return live && live !== UNKNOWN && !live.metadata.deletionTimestamp ? { foreign: live } : {};
    }

    // Of several, a sibling comes first, then one that would delete the object, then one whose component has left.
    const preferences = [
      isSibling,
      (it: StoredResource) => !children.componentOf(it.urn) || children.isCreatorsChild(it),
      (it: StoredResource) => !this.remains(children.componentOf(it.urn)),
    ];
    for (const holder of new Set([...preferences.flatMap((prefers) => candidates.filter(prefers)), ...candidates])) {
      const stays = await this.stays(holder, children);
      if (isSibling(holder) && (stays || isStored(urn))) throw this.keyReused(ref, holder);
      if (stays || isStored(urn) || !run.part(Taken).take(holder.urn)) continue;
      // A refused update has saved the component, so that alone does not show that it is installed.
      const isNew = !own.some((it) => children.gateOf(it) ?? children.hasRevisions(it));
      if (isNew && !isSibling(holder)) this.refuseLostHistory(holder, children);
      return { stored: holder };
    }
    return {};
  }

  /**
   * Whether the program still has a holder. In doubt it has not: the engine refuses a wrong alias, and a missing one
   * deletes the object. Only a Namespace or a CRD gets the benefit, unless its component loses more than those.
   */
  private async stays(holder: StoredResource, children: StoredChildren): Promise<boolean> {
    const { component } = this.context;
    const former = children.componentOf(holder.urn);
    const isFormers = (ref: ObjectRef | undefined): boolean =>
      ref !== undefined &&
      !isShareable(ref) &&
      children.holdersOf(ref).some(({ urn }) => children.componentOf(urn) === former);
    const isShared = isShareable(holder.ref) && !(former && (await Promise.all(this.refs)).some(isFormers));
    if (!isShared) return isConstructed(holder.urn, component);
    return (await currentRun().part(Declared).has(holder.urn, component)) || this.isWaiting(former);
  }

  private remains(component: string | undefined): boolean {
    return component !== undefined && isConstructed(component, this.context.component);
  }

  /** A component with a chart or hooks has no children until its `dependsOn` is done, which may be this one. */
  private isWaiting(component: string | undefined): boolean {
    if (component === undefined || !this.remains(component)) return false;
    return !isConstructed(gateUrn(component), this.context.component);
  }

  /** Only an alias brings along which hooks have run, and the passwords that a chart has generated. */
  private refuseLostHistory(holder: StoredResource, children: StoredChildren): void {
    const { args, component } = this.context;
    const former = children.componentOf(holder.urn);
    if (!former || isConstructed(former, component)) return;
    if (args.chart === undefined && !children.hasRevisions(former)) return;
    throw this.refusal(
      `it has the objects of ${partsOfUrn(former).name}, which the program no longer has, and would install them ` +
        `anew, with their hooks and generated values. Give it the option aliases: ["${former}"].`,
    );
  }

  private keyReused(ref: ObjectRef, holder: StoredResource): InputError {
    return this.refusal(
      `${describeRef(ref)} is in the state as ${partsOfUrn(holder.urn).name}, and a key passes from one object to ` +
        "another in this run, which would delete it. Give each of those entries a key that was not used before.",
    );
  }

  /** Every child fails with the first, since Pulumi prints each error that is not the same object. */
  private refusal(text: string): InputError {
    const message = escapeText(currentRun().secrets.mask(text));
    return (this.refused ??= new InputError(this.context.subject, [{ path: "", message }]));
  }

  /** An object that was deleted or made again by hand has lost its UID, but its component's others have not. */
  private async isInThisCluster(holder: StoredResource, children: StoredChildren): Promise<boolean> {
    const live = await this.read(holder.ref);
    if (live === UNKNOWN || live?.metadata.uid === holder.uid) return true;
    const component = children.componentOf(holder.urn);
    const others = component ? children.objects.filter(({ urn }) => children.componentOf(urn) === component) : [];
    const found = await Promise.all(others.map(({ ref }) => this.read(ref)));
    return found.some((object, index) => object && object !== UNKNOWN && object.metadata.uid === others[index]?.uid);
  }

  /** The guard reads each new object too, and shares this read. `UNKNOWN` for one that may not be read. */
  private async read(ref: ObjectRef): Promise<KubeObject | typeof UNKNOWN | undefined> {
    try {
      const cluster = await this.context.cluster();
      return cluster && (await currentRun().providers.snapshotOf(cluster).get(ref));
    } catch {
      return UNKNOWN;
    }
  }

  /** Only a transform sees a `retainOnDelete` that is inherited. */
  private withHook(): pulumi.ResourceTransform {
    const hooks = { beforeCreate: [this.hook()] };
    return keepingOptions(({ props, opts }) =>
      opts.retainOnDelete ? undefined : { props, opts: pulumi.mergeOptions(opts, { hooks }) },
    );
  }

  /** Pulumi takes another kubeconfig for another cluster. In the same one, it would delete what it has just created. */
  private replacementHook(): pulumi.ResourceHook {
    const refuse = async ({ urn }: pulumi.ResourceHookArgs): Promise<void> => {
      const stored = this.predecessors.get(urn);
      const live = stored && (await (await this.context.cluster())?.get(stored.ref).catch(() => undefined));
      if (!live || live.metadata.uid !== stored.uid || live.metadata.deletionTimestamp) return;
      throw new Error(
        `${escapeText(currentRun().secrets.mask(describeRef(stored.ref)))} would be replaced by itself, and then ` +
          "deleted. If its provider has changed and its cluster has not, give the old and the new provider the same " +
          "clusterIdentifier, and deploy that first.",
      );
    };
    return boundHook(currentRun().hooks.nameFor("replacement"), refuse);
  }
}

export const successionOf = remembered((context: OperatorContext) => new Succession(context));
