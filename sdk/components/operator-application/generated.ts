import * as pulumi from "@pulumi/pulumi";
import type { StoredResource } from "../../guard/state";
import { withValuesAt } from "../../kube/draft";
import { isDeploying } from "../../kube/helm-hooks";
import { isSecretKind } from "../../kube/kinds";
import { field, textAt, valueAt, type Location } from "../../kube/object";
import { isDeferred } from "../../pulumi/outputs";
import type { OperatorManifest } from "./args";
import type { Member } from "./members";

// A chart that calls `randAlphaNum` or `genCA` gives other values each time. Helm renders only to upgrade. A program
// renders at every `up`, which must not replace a password or run the upgrade hooks.

export interface Generated {
  /** Where two renderings with the same values differ. */
  places: Location[];
  /** The digest of the chart and its values, since a change to either may show nowhere but at those places. */
  from: string;
}

export function withoutGenerated({ manifest, generated }: Member): OperatorManifest {
  return withValuesAt(manifest, generated?.places.map((at) => [at, null] as const) ?? []);
}

/** Follows a named item by its name, since the component may have added a variable before it. */
function counterpartAt(own: unknown, other: unknown, [step, ...rest]: Location): unknown {
  if (step === undefined) return other;
  const inner = valueAt(own, [step]);
  const name = typeof step === "number" && rest[0] !== "name" ? textAt(inner, "name") : undefined;
  const named = name !== undefined && Array.isArray(other) ? other.filter((it) => field(it, "name") === name) : [];
  return counterpartAt(inner, named.length === 1 ? named[0] : valueAt(other, [step]), rest);
}

function storedValue(manifest: OperatorManifest, { inputs }: StoredResource, at: Location): unknown {
  const [top, key = ""] = at;
  const encoded = isSecretKind(manifest) && top === "stringData" ? textAt(inputs, "data", key) : undefined;
  const value = encoded === undefined ? counterpartAt(manifest, inputs, at) : Buffer.from(encoded, "base64").toString();
  return value !== undefined && isDeferred(valueAt(manifest, at)) ? pulumi.secret(value) : value;
}

/**
 * The members with the values that were generated for their last deployment. That is all or none, since a new
 * certificate does not fit an old authority.
 */
export function withStoredValues(
  members: Member[],
  storedOf: (member: Member) => StoredResource | undefined,
): Member[] {
  const changes = members.map((member) => {
    const { manifest, generated, hook } = member;
    const stored = storedOf(member);
    if (!generated || (hook && (!stored || !isDeploying(hook)))) return [];
    return generated.places.map((at) => [at, stored && storedValue(manifest, stored, at)] as const);
  });
  if (changes.flat().some(([, value]) => value === undefined)) return members;
  return members.map((member, index) => ({ ...member, manifest: withValuesAt(member.manifest, changes[index] ?? []) }));
}
