import { isDeepStrictEqual } from "node:util";
import type { Declaration, ReleaseOrigin } from "../check/declaration";
import { bareResult, ONLY_GENERATE_NAME } from "../check/target";
import type { Cluster } from "../cluster/cluster";
import type { ObjectResult } from "../drift/result";
import { isBuiltIn, isCrd } from "../kube/kinds";
import {
  groupKind,
  groupOf,
  keyOfObject,
  refOf,
  textAt,
  withValueAt,
  type KubeObject,
  type Location,
} from "../kube/object";
import { templatesOf } from "./manifest";
import { describeUnfinished } from "./revision";
import type { Opened } from "./standing";

/** A release's objects: those that can be compared with the cluster, and the rest. */
export interface ReleaseObjects {
  declarations: Declaration[];
  unchecked: ObjectResult[];
}

export interface DeclarationOptions {
  /** The revisions after the deployed one, which may have written some of their objects. */
  unfinished: readonly Opened[];
  patches: readonly KubeObject[];
  origin: Omit<ReleaseOrigin, "unfinished">;
  secretsOf(object: KubeObject): Location[];
}

export async function declarationsOf(
  { objects, revision, record }: Opened,
  cluster: Cluster,
  { unfinished, patches, origin, secretsOf }: DeclarationOptions,
): Promise<ReleaseObjects> {
  const scoped = await Promise.all(objects.map((object) => inScope(object, cluster)));
  const later = await Promise.all(
    unfinished.map(async (it) => ({
      description: describeUnfinished(it.revision),
      objects: byKey(await Promise.all(it.objects.map(async (each) => (await inScope(each, cluster)).object))),
    })),
  );
  const firsts = byKey(scoped.map(({ object }) => object).reverse());
  const twice = new Set(
    scoped.flatMap(({ object }) =>
      isDeepStrictEqual(object, firsts.get(keyOfObject(object))) ? [] : keyOfObject(object),
    ),
  );
  const defined = objects.filter(isCrd).map(({ spec }) => `${textAt(spec, "names", "kind")}.${textAt(spec, "group")}`);
  const patched = byKey(patches);

  const result: ReleaseObjects = { declarations: [], unchecked: [] };
  let templates: (string | undefined)[] | undefined;
  for (const [index, { object, served }] of scoped.entries()) {
    const key = keyOfObject(object);
    if (object.metadata.name && firsts.get(key) !== object) continue;
    const obstacle = [
      !object.metadata.name && ONLY_GENERATE_NAME,
      twice.has(key) && "The manifest has it twice, in two forms.",
      served === "no longer" &&
        `The cluster no longer serves ${object.kind} in ${object.apiVersion}. Upgrade the chart.`,
      revision.status !== "deployed" && `The release has no deployed revision, only ${describeUnfinished(revision)}.`,
    ].find(Boolean);
    if (obstacle) {
      const name = object.metadata.name ?? object.metadata.generateName ?? "";
      result.unchecked.push(bareResult({ ...refOf(object), name }, "unchecked", obstacle));
      continue;
    }
    const lacksCrd = served === "no" && !defined.includes(groupKind(object));
    result.declarations.push({
      object,
      secrets: secretsOf(object),
      origin: {
        ...origin,
        template: () => (templates ??= templatesOf(record))[index],
        patches: patched.has(key) ? patches.filter((it) => keyOfObject(it) === key) : undefined,
        frozen: origin.frozen ?? (lacksCrd ? "its CustomResourceDefinition is gone" : undefined),
        unfinished: later.map(({ description, objects }) => ({ description, declared: objects.get(key) })),
      },
    });
  }
  return result;
}

function byKey(objects: readonly KubeObject[]): Map<string, KubeObject> {
  return new Map(objects.map((object) => [keyOfObject(object), object]));
}

/** A stored manifest outlives the API versions that it names. */
async function inScope(object: KubeObject, cluster: Cluster) {
  const resource = await cluster.resolve(object);
  if (resource) {
    const scoped = resource.namespaced ? object : withValueAt(object, ["metadata", "namespace"], undefined);
    return { object: scoped, served: "yes" as const };
  }
  const isRemoved = isBuiltIn(object) || !groupOf(object).includes(".") || (await cluster.findKind(groupKind(object)));
  return { object, served: isRemoved ? ("no longer" as const) : ("no" as const) };
}
