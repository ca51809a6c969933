import { AsyncResource } from "node:async_hooks";
import * as pulumi from "@pulumi/pulumi";
import {
  describeRef,
  field,
  groupKind,
  leavesOf,
  refOf,
  textAt,
  valueAt,
  type Fields,
  type KubeObject,
} from "../../kube/object";
import { PATCH_FIELD_MANAGER } from "../../kube/pulumi-provider";
import { failingFast } from "../../pulumi/failing-fast";
import { changeAt } from "../../pulumi/inputs";
import { resolveOutputs } from "../../pulumi/outputs";
import { isMocked, warnOn } from "../../pulumi/run";
import { Problems } from "../../validation/problems";
import { includes } from "../common/includes";
import type { OperatorManifest } from "./args";
import { knownRef, type OperatorContext } from "./context";
import { upgradeProblems } from "./crds";
import { removalOf } from "./removal";
import { CREATED_BY, creatorNamed, storedChildren } from "./stored-children";
import type { Provenance } from "./succession";

const OWN_KEY = /^(pulumi\.com|(guard\.)?plumbline)\//;

export interface Child {
  manifest: OperatorManifest;
  options: pulumi.CustomResourceOptions;
  /** What to do once an update has the child in the state. */
  afterwards?(): Promise<void>;
}

async function readLive(context: OperatorContext, manifest: OperatorManifest): Promise<KubeObject | undefined> {
  // The component's namespace may be another resource's output. That resource creates it, though the bundle lists it.
  await resolveOutputs(context.args.namespace);
  const ref = await knownRef(manifest, "");
  return ref && (await context.cluster())?.get(ref);
}

/** Adds options that must be plain values, and are known only later. */
export function laterOptions(
  optionsFor: (props: unknown) => Promise<pulumi.CustomResourceOptions | undefined>,
): pulumi.ResourceTransform[] {
  const transform: pulumi.ResourceTransform = async ({ props, opts }) => {
    const options = await optionsFor(props);
    // The SDK reports an unset option as false, which would override the provider's wish to delete first.
    const given: pulumi.CustomResourceOptions = opts;
    const deleteBeforeReplace = given.deleteBeforeReplace || undefined;
    return options && { props, opts: pulumi.mergeOptions({ ...given, deleteBeforeReplace }, options) };
  };
  return isMocked() ? [] : [AsyncResource.bind(transform)];
}

/**
 * From 4.29 the provider refuses to create an object that exists, so it is imported. The engine passes over `import`
 * for an object that is already in the state, and then refuses to replace it.
 */
export function importing(
  live: Promise<KubeObject | undefined>,
  optionsFor: (found: KubeObject, props: unknown) => Promise<pulumi.CustomResourceOptions> | undefined,
): pulumi.ResourceTransform[] {
  return laterOptions(async (props) => {
    const found = await live;
    if (!found) return undefined;
    const { namespace, name, deletionTimestamp } = found.metadata;
    const id = deletionTimestamp ? {} : { import: namespace ? `${namespace}/${name}` : name };
    return { ...(await optionsFor(found, props)), ...id };
  });
}

/** A bundled CRD: never deleted by the provider, taken over where it exists, and never upgraded unsafely. */
export function retainedCrd(context: OperatorContext, manifest: OperatorManifest, source: string): Child {
  const live = readLive(context, manifest);
  const name = failingFast(async () => {
    const [found, spec] = await Promise.all([live, resolveOutputs(manifest.spec)]);
    const problems = new Problems(context.subject);
    for (const problem of found ? upgradeProblems(found, spec.known) : []) problems.add(source, problem);
    problems.throwIfAny();
    return manifest.metadata.name;
  });
  return {
    manifest: changeAt(manifest, ["metadata", "name"], () => name),
    options: { retainOnDelete: true, transforms: importing(live, () => undefined) },
  };
}

/** An import reads these from a bound claim, and the provider would take their absence as a call to replace it. */
const ASSIGNED = ["volumeName", "storageClassName"];

/** The declared labels, annotations and spec fields that the live object lacks. Pulumi's and our own do not count. */
function unmet(found: KubeObject, declared: unknown): string[] {
  const lacking = ["labels", "annotations"].filter((map) =>
    leavesOf(valueAt(declared, ["metadata", map])).some(
      ([at, text]) => !OWN_KEY.test(at.join()) && text !== textAt(found, "metadata", map, ...at),
    ),
  );
  return [
    ...lacking.map((map) => `metadata.${map}`),
    ...(includes(found.spec, field(declared, "spec")) ? [] : ["spec"]),
  ];
}

/** A child that has taken the place of its creator's child, as after a rename, counts as the creator's. */
async function isOwn(found: KubeObject, creator: string, { stored }: Provenance): Promise<boolean> {
  const mark = found.metadata.annotations?.[CREATED_BY];
  if (mark === creator) return true;
  const isUnchanged = stored !== undefined && stored.outputs.metadata.annotations?.[CREATED_BY] === mark;
  return isUnchanged && (await storedChildren())?.isCreatorsChild(stored) === true;
}

/**
 * A Namespace, claim or volume. Only the component that created it deletes it, and not under `keepData`. One that was
 * there before is not even updated: the provider's update would strip what kubectl put there, such as a Pod security level.
 */
export function retainedData(
  context: OperatorContext,
  manifest: OperatorManifest,
  provenance: Promise<Provenance>,
): Child {
  const creator = creatorNamed(context.name);
  const { keepData, deleteCrds } = context.args;
  const isNamespace = groupKind(manifest) === "Namespace";
  const transforms = importing(readLive(context, manifest), async (found, props) => {
    const declared = (await resolveOutputs(props)).known;
    if (await isOwn(found, creator, await provenance)) {
      const assigned = ASSIGNED.filter(
        (key) => valueAt(found, ["spec", key]) !== undefined && valueAt(declared, ["spec", key]) === undefined,
      );
      // A Namespace's spec is the server's finalizer, which an import reads too.
      return { ignoreChanges: field(declared, "spec") ? assigned.map((key) => `spec.${key}`) : ["spec"] };
    }
    const skipped = unmet(found, declared);
    if (skipped.length > 0) {
      const message =
        `${describeRef(refOf(found))} was not created by this component, so the declared ${skipped.join(" and ")} ` +
        `are not applied. To have it managed, annotate it with ${CREATED_BY}=${creator}.`;
      void warnOn(context.component, message);
    }
    return { retainOnDelete: true, ignoreChanges: ["metadata", "spec"] };
  });
  // No code runs in most removals, so nothing could look for other people's objects in a Namespace. A delete hook
  // would make `pulumi destroy` need the program, as it does anyway under `deleteCrds`.
  const isKept = keepData ?? isNamespace;
  const removal = laterOptions(async () => ({ hooks: { afterDelete: [(await removalOf(context).hooks).namespace] } }));
  const isRemovedIfEmpty = isNamespace && keepData === undefined && deleteCrds;
  return {
    manifest: changeAt(manifest, ["metadata", "annotations"], (annotations) => ({
      // With the provider's random name, the next installation would conflict with this one's fields.
      [PATCH_FIELD_MANAGER]: "pulumi-kubernetes-kept",
      ...(annotations as Fields | undefined),
      [CREATED_BY]: creator,
    })),
    options: {
      ...(isKept && { retainOnDelete: true }),
      transforms: [...transforms, ...(isRemovedIfEmpty ? removal : [])],
    },
  };
}
