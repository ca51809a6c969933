import * as pulumi from "@pulumi/pulumi";
import { withValuesAt } from "../../kube/draft";
import { isCrd } from "../../kube/kinds";
import { leavesOf, valueAt, type Location } from "../../kube/object";
import { startsWith } from "../../kube/path";
import { unknownOutput } from "../../pulumi/outputs";
import type { Problems } from "../../validation/problems";
import type { OperatorManifest } from "./args";
import { changedParts, counterparts } from "./differences";
import { memberOf, type Member } from "./members";
import type { Renderings } from "./renderings";
import { SecretTrace } from "./secret-trace";

/** Takes the place of a value that a preview does not know. It passes for a name, a host or a tag. */
export const STAND_IN = "plumbline-unknown";

export interface ChartSource {
  namespace: string;
  secrets: unknown[];
  /** The digest of the chart and its values. */
  digest: string;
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
  const again = counterparts(objects, renderings.again);
  const trace = new SecretTrace(objects, renderings.disguised, source.secrets);
  let generatedNames = 0;

  return objects.flatMap((object): Member[] => {
    const { name = "", namespace } = object.metadata;
    const shown = [name, namespace ?? ""].filter((it) => it !== source.namespace);
    if (!name || shown.some((it) => trace.isInName(object, it))) {
      const fault = name
        ? "a secret value in its name or namespace, which Pulumi shows. Give that value with pulumi.unsecret()"
        : "only metadata.generateName. Give the object a fixed name";
      problems.add("chart", `renders a ${object.kind} with ${fault}.`);
      return [];
    }
    const secrets = trace.placesIn(object);
    // Nothing inside a secret place can be set apart from the rest of it.
    const widened = (at: Location) => secrets.find((secret) => startsWith(at, secret)) ?? at;
    const places = changedParts(object, again.get(object) ?? object).map(widened);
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
