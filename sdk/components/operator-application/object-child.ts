import * as pulumi from "@pulumi/pulumi";
import { isCrd } from "../../kube/kinds";
import { typeToken } from "../../kube/pulumi-provider";
import { childUrn, urnOf } from "../../pulumi/urns";
import { manifestChild, type ManifestChild } from "../common/manifest-child";
import { adoptionOf } from "./adoption";
import type { OperatorManifest } from "./args";
import type { OperatorContext } from "./context";
import { checkDeparturesAtEnd } from "./departures";
import { containsData } from "./kinds";
import { retainedCrd, retainedData } from "./retention";
import { successionOf } from "./succession";

/**
 * Registers one object, with what it takes to keep it from whoever had it before, and for whoever comes after.
 * @param source where the user gave it
 */
export function objectChild(
  context: OperatorContext,
  name: string,
  manifest: OperatorManifest,
  given: pulumi.CustomResourceOptions,
  source = "",
): ManifestChild {
  checkDeparturesAtEnd(context);
  const { provenance, options: succession } = successionOf(context).of(name, manifest);
  const urn = urnOf(context.component).then((parent) => childUrn(parent, typeToken(manifest), name));
  const taken = containsData(manifest)
    ? retainedData(context, manifest, provenance)
    : adoptionOf(context).of(urn, manifest, provenance);
  const crd = isCrd(manifest) ? retainedCrd(context, taken.manifest, source) : undefined;

  const options = [given, succession, taken.options, crd?.options].reduce<pulumi.CustomResourceOptions>(
    (merged, more) => pulumi.mergeOptions(merged, more),
    {},
  );
  const resource = manifestChild(context.component, name, (crd ?? taken).manifest, options);
  // A child that is not targeted, or is about to be destroyed, gets no ID.
  if (!pulumi.runtime.isDryRun()) resource.id.apply((id) => (id ? taken.afterwards?.() : undefined));
  return resource;
}
