import { isPod } from "../kube/kinds";
import { claimOf, countOwned } from "../kube/managed-fields";
import { field, isFields, withValueAt, type KubeObject } from "../kube/object";
import { formatPath, trailOf } from "../kube/path";
import { Shape } from "../kube/schema";
import { compare, type Difference } from "./compare/compare";
import { withoutServerFields } from "./declaration";
import { writersOf } from "./field-managers";
import { asBuiltInAdmission, LIMIT_RANGER, type Facts } from "./known/admission-plugins";
import { asBookkeeping, asClustersOwn, asControllersJob } from "./known/controllers";
import { isBuiltInDefault } from "./known/defaults";
import { restore } from "./repair/undo";
import type { Explained } from "./result";

/** Maps that the server owns as one value. With no schema at hand they are known by name. */
const OWNED_BY_FIELD =
  /(^|\.)(metadata|labels|annotations|resources|limits|requests|securityContext|spec|data|strategy)$/;

/** The object without its status and without what the cluster added: what its author would have written. */
export function declaredForm(live: KubeObject): KubeObject {
  return declaredFormGiven(live, {});
}

/** The same, knowing what admission reads. */
export function declaredFormGiven(live: KubeObject, facts: Facts): KubeObject {
  const form = restore(live, identityOf(live), clustersPart(live, facts));
  return structuredClone(withoutEmptyGroups(withoutServerFields(form)));
}

/** What the cluster added to an object, and why. Plain defaults are left out. */
export function injectedInto(live: KubeObject, facts: Facts = {}): Explained[] {
  return clustersPart(live, facts)
    .filter(({ injected }) => injected)
    .map(({ path, reason }) => ({ path: formatPath(path), reason }));
}

function identityOf({ apiVersion, kind }: KubeObject): KubeObject {
  return { apiVersion, kind, metadata: {} };
}

function clustersPart(live: KubeObject, facts: Facts): (Difference & { reason: string; injected: boolean })[] {
  const declared = identityOf(live);
  const writers = writersOf(live, live, {});
  const scores = writers.map(({ entry }) =>
    entry.subresource ? -1 : countOwned(entry.fieldsV1, { ...live, status: null }),
  );
  const author = writers[scores.indexOf(Math.max(...scores))];

  const reasonFor = (difference: Difference): string | undefined => {
    const { path } = difference;
    const owners = writers.filter(({ entry }) => {
      // Whoever wrote `resources: {}` owns nothing that was put into it later.
      const depth = claimOf(entry, { path, atomicFrom: 1 })?.keys.length;
      return depth !== undefined && (depth === path.length || !OWNED_BY_FIELD.test(trailOf(path.slice(0, depth))));
    });
    const situation = { difference, declared, live, writers };
    const plugin = asBuiltInAdmission(difference, declared, live, facts);
    if (writers.length === 0) return plugin ?? asClustersOwn(situation) ?? asControllersJob(situation);
    if (owners.length === 0)
      return plugin ?? asClustersOwn(situation) ?? asControllersJob(situation) ?? unownedReason(difference, live);
    // These have one possible value or a fixed shape, so they are the cluster's even in a list or a copy that someone owns.
    if (plugin && /^spec\.(tolerations|volumes|priority|preemptionPolicy|\w+\.volumeMounts)$/.test(trailOf(path)))
      return plugin;
    const controllers = owners.filter((owner) => owner.role === "unknown" && owner !== author);
    if (controllers.length < owners.length)
      return path[0] === "spec" && path[1] === "template" ? asControllersJob(situation, owners) : undefined;
    return (
      asControllersJob(situation, owners) ?? (path[0] === "metadata" ? `added by ${controllers[0]?.name}` : undefined)
    );
  };

  const visit = (difference: Difference): ReturnType<typeof clustersPart> => {
    const { liveAt } = difference;
    const applied = writers.some(
      ({ entry }) => entry.operation === "Apply" && claimOf(entry, { ...difference, atomicFrom: Infinity }),
    );
    const isDefault =
      !applied &&
      isBuiltInDefault({
        value: difference.live,
        declared: withValueAt(live, liveAt, undefined),
        live,
        declaredAt: liveAt,
        liveAt,
      });
    const quiet =
      asBookkeeping({ difference, declared, live, writers }) ??
      (isDefault || (difference.harmless && !applied) ? "default value" : undefined);
    const reason = quiet ?? reasonFor(difference);
    return reason ? [{ ...difference, reason, injected: !quiet }] : (difference.parts ?? []).flatMap(visit);
  };
  return compare(declared, live, Shape.NONE).flatMap(visit);
}

function unownedReason({ path }: Difference, live: KubeObject): string {
  const trail = trailOf(path);
  if (/\.resources\.(limits|requests)\./.test(trail) && field(live.metadata.annotations, LIMIT_RANGER))
    return "LimitRange default";
  return isPod(live) && trail === "spec.imagePullSecrets" ? "pull secret of the ServiceAccount" : "added at admission";
}

/** The server writes these even when they were left out. */
function withoutEmptyGroups<T>(value: T): T {
  if (Array.isArray(value)) return value.map(withoutEmptyGroups) as T;
  if (!isFields(value)) return value;
  const entries = Object.entries(value)
    .map(([name, child]) => [name, withoutEmptyGroups(child)] as const)
    .filter(([name, child]) => {
      if (name === "creationTimestamp") return child !== null;
      return !(isFields(child) && Object.keys(child).length === 0 && OWNED_BY_FIELD.test(name));
    });
  return Object.fromEntries(entries) as T;
}
