import type * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { field, type Fields } from "../../kube/object";
import { resolveOutputs } from "../../pulumi/outputs";
import { checkArguments } from "../common/arguments";
import type { PodSpecArgs } from "./args";
import { ArgumentNode, compact } from "./argument-node";
import { RENDERED_ARGUMENTS, RENDERED_FIELDS, renderSpec } from "./render";
import { podSpecCheck } from "./validate";

/**
 * The native PodSpec that `Pod` would have, for the template of a Deployment, StatefulSet, DaemonSet or Job.
 * Plain arguments give a plain result, and an Output makes only its own place unknown or secret.
 */
export function podSpec(args: PodSpecArgs): k8s.types.input.core.v1.PodSpec {
  return expandSpec(checkArguments("podSpec", args, podSpecCheck));
}

/** @param checked what `checkArguments` returned, in which every Promise has become an Output */
export function expandSpec(checked: PodSpecArgs): k8s.types.input.core.v1.PodSpec {
  const read = Object.fromEntries(RENDERED_ARGUMENTS.map((key) => [key, field(checked, key)]));
  const passed = { ...checked, sidecars: undefined, securityPreset: undefined };
  let rendered: Fields;
  if (hasOutputs(read)) {
    // A Promise, unlike an `apply`, leaves the Outputs inside its value apart.
    const later = resolveOutputs(read).then(({ known }) => renderSpec(new ArgumentNode(known, read)));
    rendered = Object.fromEntries(RENDERED_FIELDS.map((key) => [key, later.then((fields) => fields[key])]));
  } else {
    const fields = renderSpec(new ArgumentNode(read));
    rendered = Object.fromEntries(RENDERED_FIELDS.map((key) => [key, fields[key]]));
  }
  return compact({ ...passed, ...rendered }) as unknown as k8s.types.input.core.v1.PodSpec;
}

function hasOutputs(value: unknown): boolean {
  if (pulumi.Output.isInstance(value)) return true;
  return typeof value === "object" && value !== null && Object.values(value).some(hasOutputs);
}
