import { isDeepStrictEqual } from "node:util";
import * as pulumi from "@pulumi/pulumi";
import { describeRef, field, isFields, refOf, valueAt, type Fields, type KubeObject } from "../../kube/object";
import { PATCH_FIELD_MANAGER } from "../../kube/pulumi-provider";
import { sameQuantity } from "../../kube/quantity";
import { UNKNOWN } from "../../kube/unknown";
import { changeAt } from "../../pulumi/inputs";
import { resolveOutputs } from "../../pulumi/outputs";
import { isMocked, warnOn } from "../../pulumi/run";
import { Problems } from "../../validation/problems";
import type { OperatorManifest } from "./args";
import type { OperatorContext } from "./context";
import { upgradeProblems } from "./crds";

/** Says which component created a Namespace, claim or volume. No other deletes it. */
const CREATED_BY = "plumbline/created-by";
const OWN_KEY = /^(pulumi\.com|(guard\.)?plumbline)\//;

export interface Child {
  manifest: OperatorManifest;
  options: pulumi.CustomResourceOptions;
}

async function readLive(
  context: OperatorContext,
  { apiVersion, kind, metadata }: OperatorManifest,
): Promise<KubeObject | undefined> {
  // The component's namespace may be another resource's output. That resource creates it, though the bundle lists it.
  const { known } = await resolveOutputs([metadata.name, metadata.namespace ?? "", context.args.namespace]);
  const [name, namespace] = known as unknown[];
  if (typeof name !== "string" || typeof namespace !== "string") return undefined;
  return (await context.cluster())?.get({ apiVersion, kind, name, namespace });
}

/**
 * From 4.29 the provider refuses to create an object that exists, so a kept one is imported. The engine passes over
 * `import` for an object that is already in the state. It must be a plain value, hence a transform.
 */
function adopting(
  live: Promise<KubeObject | undefined>,
  optionsFor: (found: KubeObject, declared: unknown) => pulumi.CustomResourceOptions,
): pulumi.ResourceTransform[] {
  const transform: pulumi.ResourceTransform = async ({ props, opts }) => {
    const found = await live;
    if (!found) return undefined;
    const options = optionsFor(found, (await resolveOutputs(props)).known);
    const { namespace, name, deletionTimestamp } = found.metadata;
    const id = deletionTimestamp ? {} : { import: namespace ? `${namespace}/${name}` : name };
    return { props, opts: pulumi.mergeOptions(opts, { ...options, ...id }) };
  };
  return isMocked() ? [] : [transform];
}

/** A bundled CRD: never deleted by the provider, taken over where it exists, and never upgraded unsafely. */
export function retainedCrd(context: OperatorContext, manifest: OperatorManifest, source: string): Child {
  const live = readLive(context, manifest);
  const name = Promise.all([live, resolveOutputs(manifest.spec)]).then(([found, spec]) => {
    const problems = new Problems(context.subject);
    for (const problem of found ? upgradeProblems(found, spec.known) : []) problems.add(source, problem);
    problems.throwIfAny();
    return manifest.metadata.name;
  });
  return {
    manifest: changeAt(manifest, ["metadata", "name"], () => name),
    options: { retainOnDelete: true, transforms: adopting(live, () => ({})) },
  };
}

/** An import reads these from a bound claim, and the provider would take their absence as a call to replace it. */
const ASSIGNED = ["volumeName", "storageClassName"];

/** The declared labels, annotations and spec fields that the live object lacks. Pulumi's and our own do not count. */
function unmet(found: KubeObject, declared: unknown): string[] {
  const includes = (wanted: unknown, live: unknown): boolean =>
    isFields(wanted)
      ? Object.entries(wanted).every(([key, value]) => OWN_KEY.test(key) || includes(value, field(live, key)))
      : wanted === undefined || wanted === UNKNOWN || isDeepStrictEqual(wanted, live) || sameQuantity(wanted, live);
  return [["metadata", "labels"], ["metadata", "annotations"], ["spec"]]
    .filter((location) => !includes(valueAt(declared, location), valueAt(found, location)))
    .map((location) => location.join("."));
}

/**
 * A Namespace, claim or volume. Only the component that created it deletes it, and not under `keepData`. One that was
 * there before is not even updated: the provider's update would strip what kubectl put there, such as a Pod security level.
 */
export function retainedData(context: OperatorContext, manifest: OperatorManifest): Child {
  const creator = [pulumi.getProject(), pulumi.getStack(), context.name].join("/");
  const transforms = adopting(readLive(context, manifest), (found, declared) => {
    if (found.metadata.annotations?.[CREATED_BY] === creator) {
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
        `are not applied. To have it managed, and deleted on removal, annotate it with ${CREATED_BY}=${creator}.`;
      void warnOn(context.component, message);
    }
    return { retainOnDelete: true, ignoreChanges: ["metadata", "spec"] };
  });
  return {
    manifest: changeAt(manifest, ["metadata", "annotations"], (annotations) => ({
      // With the provider's random name, the next installation would conflict with this one's fields.
      [PATCH_FIELD_MANAGER]: "pulumi-kubernetes-kept",
      ...(annotations as Fields | undefined),
      [CREATED_BY]: creator,
    })),
    options: { ...(context.args.keepData ? { retainOnDelete: true } : {}), transforms },
  };
}
