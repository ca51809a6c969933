import type { ReleaseOrigin } from "../check/declaration";
import { Survey } from "../check/survey";
import type { Cluster } from "../cluster/cluster";
import { hasStatus } from "../cluster/errors";
import { Snapshot } from "../cluster/snapshot";
import {
  judgeCreation,
  wantsOf,
  type Creation,
  type CreationEvidence,
  type CreationOptions,
} from "../drift/creation/judge";
import { Neighbors } from "../drift/creation/neighbors";
import { clusterRoleOf, mayReach, reachesInto, type Namespaces } from "../drift/creation/reach";
import type { FieldManager } from "../drift/field-managers";
import { computedIn } from "../kube/lookup";
import { groupKind, refOf, type KubeObject, type ObjectRef } from "../kube/object";
import { takeInventory, type Inventory, type Scope } from "./inventory";

export interface Search extends Scope, CreationOptions {
  /** @default no object is */
  isDeclared?(object: KubeObject): boolean;
  /** The ClusterRoles that declared bindings grant. */
  boundRoles?: readonly string[];
  /** By namespace, the Helm releases that deploy there. Their hooks may have created objects. */
  releases?: ReadonlyMap<string | undefined, readonly ReleaseOrigin[]>;
}

/** An object that no source declares, and where it comes from. */
export interface Found extends Creation {
  /** Its metadata alone. */
  object: KubeObject;
}

export interface Findings extends Omit<Inventory, "objects"> {
  found: Found[];
}

const CLUSTER_ROLE = "ClusterRole.rbac.authorization.k8s.io";
const ROLE_BINDING = "RoleBinding.rbac.authorization.k8s.io";

/**
 * Judges each object of a scope that is not declared. With namespaces, a cluster-scoped object is among them only if
 * it is not explained, and reaches into one of those. Nothing is written.
 */
export async function findUndeclared(search: Search): Promise<Findings> {
  const { objects, ...gaps } = await takeInventory(search);
  const judged = objects
    .filter((it) => !search.isDeclared?.(it))
    .map((object) => ({ object, ...judgeCreation(object, search) }));
  return { found: await withEvidence(judged, objects, search), ...gaps };
}

/**
 * Keeps the objects that are in scope, and judges again those that their own metadata does not explain.
 * @param objects has the Namespaces, declared or not
 */
export async function withEvidence(judged: Found[], objects: KubeObject[], search: Search): Promise<Found[]> {
  const inScope = search.namespaces ? await withinReach(judged, objects, search.namespaces, search) : judged;
  const gather = evidenceFor(search, new Neighbors(judged));
  return Promise.all(
    inScope.map(async (it) =>
      it.is === "explained" ? it : { object: it.object, ...judgeCreation(it.object, search, await gather(it)) },
    ),
  );
}

function evidenceFor({ cluster, releases }: Search, neighbors: Neighbors): (found: Found) => Promise<CreationEvidence> {
  const survey = new Survey(cluster, new Snapshot(cluster));
  const work = new Map<string, Promise<CreationEvidence["controllers"]>>();
  const workOf = (creator: FieldManager, object: KubeObject) => {
    const key = JSON.stringify([creator.name, object.metadata.namespace]);
    return computedIn(work, key, () => survey.workOf([creator], object));
  };
  const hooksAround = async ({ metadata }: KubeObject) => {
    const time = Date.parse(metadata.creationTimestamp ?? "");
    const hooked = (releases?.get(metadata.namespace) ?? []).filter(({ hooks }) => hooks.length > 0);
    return (await Promise.all(hooked.map(async (it) => [...it.hooks, ...(await it.hooksAt([time]))]))).flat();
  };
  return async (found) => {
    const { object, creator } = found;
    const wants = wantsOf(found);
    return {
      controllers: wants.controllers && creator ? await workOf(creator, object) : undefined,
      hooks: wants.hooks ? await hooksAround(object) : undefined,
      ...(wants.neighbors && neighbors.of(object)),
    };
  };
}

/** Metadata does not say whom a cluster-scoped object concerns, so those that are not explained are read. */
async function withinReach(
  judged: Found[],
  objects: KubeObject[],
  names: readonly string[],
  search: Search,
): Promise<Found[]> {
  const read = (found: Found) => readWhole(search.cluster, refOf(found.object));
  const inside = judged.filter(({ object }) => object.metadata.namespace !== undefined);
  const suspects = judged.filter(({ object, is }) => object.metadata.namespace === undefined && is !== "explained");
  const labels = new Map(
    objects.filter((it) => groupKind(it) === "Namespace").map(({ metadata }) => [metadata.name, metadata.labels]),
  );
  const namespaces: Namespaces = new Map(
    names.map((name) => [name, labels.get(name) ?? { "kubernetes.io/metadata.name": name }]),
  );

  const bodies = await Promise.all(suspects.map((found) => (mayReach(found.object) ? read(found) : undefined)));
  const reaching = bodies.map((body) => (body && reachesInto(body, namespaces) ? body : undefined));
  const hasRoles = suspects.some(({ object }) => groupKind(object) === CLUSTER_ROLE);
  const bindings = inside.filter(
    ({ object, is }) => hasRoles && is !== "explained" && groupKind(object) === ROLE_BINDING,
  );
  const granting = [...reaching, ...(await Promise.all(bindings.map(read)))];
  const bound = new Set([...(search.boundRoles ?? []), ...granting.flatMap((it) => (it && clusterRoleOf(it)) ?? [])]);
  const isBound = ({ object }: Found): boolean => groupKind(object) === CLUSTER_ROLE && bound.has(refOf(object).name);
  return [...inside, ...suspects.filter((found, index) => reaching[index] !== undefined || isBound(found))];
}

/** A role can allow list without get. */
async function readWhole(cluster: Cluster, ref: ObjectRef): Promise<KubeObject | undefined> {
  try {
    return await cluster.get(ref);
  } catch (error) {
    if (!hasStatus(error, 403)) throw error;
    // RBAC's names may have the characters that a field selector splits at.
    const fieldSelector = `metadata.name=${ref.name.replace(/[\\,=]/g, "\\$&")}`;
    return (await cluster.list({ ...ref, fieldSelector }))[0];
  }
}
