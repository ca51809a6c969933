import * as pulumi from "@pulumi/pulumi";
import { withValuesAt } from "../../kube/draft";
import { isCrd } from "../../kube/kinds";
import { groupKind, isFields, isSameValue, leavesOf, valueAt } from "../../kube/object";
import type { KubeObject, Location } from "../../kube/object";
import { startsWith } from "../../kube/path";
import { unknownOutput } from "../../pulumi/outputs";
import { renderedSecrets } from "../../secrets/rendered";
import { SecretSet } from "../../secrets/secret-set";
import type { Problems } from "../../validation/problems";
import type { OperatorManifest } from "./args";
import { memberOf, type Member } from "./members";

/** Takes the place of a value that a preview does not know. It passes for a name, a host or a tag. */
export const STAND_IN = "plumbline-unknown";

/** A rendering has no marks of where its values came from, so other renderings show that. */
export interface Renderings {
  objects: KubeObject[];
  /** With the same values, so it differs where the chart generates one. */
  again: KubeObject[];
  /** With each secret value changed, so it differs where one lands, however it is encoded. The chart may refuse that. */
  disguised?: KubeObject[];
}

export interface ChartSource {
  namespace: string;
  secrets: unknown[];
  /** The digest of the chart and its values. */
  digest: string;
}

/** Another value of the same form: each letter and digit is the next one. */
export function disguise(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(disguise);
  if (isFields(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, disguise(item)]));
  if (typeof value === "number") return value + 1;
  if (typeof value !== "string") return value;
  const next = (it: string) => ({ z: "a", Z: "A", 9: "1" })[it] ?? String.fromCharCode(it.charCodeAt(0) + 1);
  const shifted = value.replace(/[A-Za-z0-9]/g, next);
  return shifted === value && value !== "" ? `${value}a` : shifted;
}

/** The narrowest places at which `one` has a value, and `other` has not the same. */
function differences(one: unknown, other: unknown, at: Location = []): Location[] {
  if (one === undefined || isSameValue(one, other)) return [];
  if (Array.isArray(one) && Array.isArray(other) && one.length === other.length) {
    return one.flatMap((item, index) => differences(item, other[index], [...at, index]));
  }
  if (!isFields(one) || !isFields(other)) return [at];
  const keys = Object.keys(one);
  const isIdentifying = at.length === 0 || at.join() === "metadata";
  // A key may be the value that differs.
  if (!isIdentifying && !keys.every((key) => key in other)) return [at];
  return keys.flatMap((key) => differences(one[key], other[key], [...at, key]));
}

/** Finds each object in another rendering, where its name may differ. */
function counterparts(objects: KubeObject[], others: KubeObject[] = []): (KubeObject | undefined)[] {
  if (isSameValue(objects.map(groupKind), others.map(groupKind))) return others;
  const identity = (it: KubeObject) => [groupKind(it), it.metadata.namespace, it.metadata.name].join(" ");
  const byIdentity = new Map(others.map((other) => [identity(other), other]));
  return objects.map((object) => byIdentity.get(identity(object)));
}

/** What the component and the engine must read at once. */
function isStructural([top, key, annotation]: Location): boolean {
  if (top !== "metadata") return top === "apiVersion" || top === "kind";
  return key === "name" || key === "namespace" || (key === "annotations" && String(annotation).startsWith("helm.sh/"));
}

function marked(object: OperatorManifest, secrets: Location[]): OperatorManifest {
  const unknowns = leavesOf(isCrd(object) ? {} : object).flatMap(([at, text]) => (text.includes(STAND_IN) ? [at] : []));
  const places = secrets.filter((at) => !isStructural(at) && valueAt(object, at) !== undefined);
  const outside = unknowns.filter((at) => !isStructural(at) && !places.some((secret) => startsWith(at, secret)));
  return withValuesAt(object, [
    ...places.map((at) => [at, pulumi.secret(valueAt(object, at))] as const),
    ...outside.map((at) => [at, unknownOutput()] as const),
  ]);
}

/** A chart's objects, with its secret values secret again and its unknown ones unknown, each in its own place. */
export function chartMembers(renderings: Renderings, source: ChartSource, problems: Problems): Member[] {
  const { objects } = renderings;
  const [again, disguised] = [counterparts(objects, renderings.again), counterparts(objects, renderings.disguised)];
  const texts = SecretSet.ofValues(source.secrets);
  // Values that are secret as a whole have names among them, which are meant to be seen.
  const singleSecrets = SecretSet.ofValues(source.secrets.filter((secret) => typeof secret !== "object"));
  let generatedNames = 0;

  return objects.flatMap((object, index): Member[] => {
    const { name = "", namespace } = object.metadata;
    const other = disguised[index];
    const shown = [name, namespace ?? ""].filter(
      (it) => it !== other?.metadata.name && it !== other?.metadata.namespace,
    );
    if (!name || shown.some((it) => it !== source.namespace && singleSecrets.occursIn(it))) {
      const fault = name
        ? "a secret value in its name or namespace, which Pulumi shows. Give that value with pulumi.unsecret()"
        : "only metadata.generateName. Give the object a fixed name";
      problems.add("chart", `renders a ${object.kind} with ${fault}.`);
      return [];
    }
    const byText = () => (isCrd(object) ? [] : renderedSecrets(object, { values: [], texts, everything: false }));
    const secrets = source.secrets.length === 0 ? [] : other ? differences(object, other) : byText();
    // Nothing inside a secret place can be set apart from the rest of it.
    const widened = (at: Location) => secrets.find((secret) => startsWith(at, secret)) ?? at;
    const places = differences(object, again[index] ?? object).map(widened);
    // Without the namespace, the object's key stays the same where a preview does not know it.
    const metadata = { ...object.metadata, name, namespace: namespace === source.namespace ? undefined : namespace };
    const member = memberOf({ ...object, metadata }, "operator", `chart (${object.kind} ${name})`);
    const hasGeneratedName = places.some((at) => at.join() === "metadata,name");
    return [
      {
        ...member,
        manifest: marked(member.manifest, secrets),
        // A chart and its subcharts may each bring a CRD.
        ...(isCrd(object) && { yields: true }),
        ...(places.length > 0 && { generated: { places, from: source.digest } }),
        ...(hasGeneratedName && { key: `generated-${++generatedNames}` }),
      },
    ];
  });
}
