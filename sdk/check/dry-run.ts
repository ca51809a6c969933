import { randomBytes } from "node:crypto";
import type { Cluster } from "../cluster/cluster";
import { hasStatus, messageOf } from "../cluster/errors";
import { tokenVolumeOf } from "../drift/known/admission-plugins";
import { withValuesAt } from "../kube/draft";
import { CRD } from "../kube/kinds";
import { groupKind, listAt, textAt, valueAt, withValueAt, type KubeObject } from "../kube/object";
import { hasUnknowns } from "../kube/unknown";
import { exceedsQuotaAlone } from "../limits/quota";

/** What a dry run gave: the object as the server would store it, or why there is none. */
export type DryRun =
  | { admitted: KubeObject }
  | {
      noDryRun: string;
      /** The server's answer, if a real create would get it too. */
      rejection?: string;
      /** What the answer comes from, if it is not the object itself. */
      cause?: "permission" | "quota" | "outage";
    };

/**
 * Asks what the server would make of a declaration. It is a dry-run create under another name, since a dry-run update
 * would keep the very additions that are in question.
 */
export async function dryRunCreate(cluster: Cluster, declared: KubeObject, live: KubeObject): Promise<DryRun> {
  if (hasUnknowns(declared)) return { noDryRun: "some values are not known yet" };
  if ([CRD, "APIService.apiregistration.k8s.io"].includes(groupKind(declared))) {
    return { noDryRun: `a ${declared.kind} cannot be tried under another name` };
  }
  const name = live.metadata.name ?? "";
  // As long as the real name where it can be, so that limits on length give the same answer.
  const alias = `${name.slice(0, Math.max(1, name.length - 8))}${randomBytes(4).toString("hex")}`;
  let admitted: KubeObject;
  try {
    admitted = await cluster.create(withoutAllocations(withValueAt(declared, ["metadata", "name"], alias)), {
      dryRun: true,
    });
  } catch (error) {
    if (!hasStatus(error, 400, 403, 404, 405, 409, 422) && !/webhook/.test(String(error))) throw error;
    const rejection = messageOf(error).replaceAll(alias, name);
    return refusal(rejection, live);
  }
  const renames = [
    [alias, name],
    [admitted.metadata.uid, live.metadata.uid],
    [tokenVolumeOf(admitted, {}), tokenVolumeOf(live, {})],
  ];
  const text = renames.reduce(
    (json, [from, to]) => (from && to ? json.replaceAll(from, () => JSON.stringify(to).slice(1, -1)) : json),
    JSON.stringify(admitted),
  );
  return { admitted: withAllocations(JSON.parse(text) as KubeObject, declared) };
}

function refusal(rejection: string, live: KubeObject): DryRun {
  if (/ cannot create resource /.test(rejection)) {
    return { noDryRun: "these credentials may not create it", rejection, cause: "permission" };
  }
  const noDryRun = "the server refused one";
  // The live object still uses its share of a quota, and some webhooks refuse every dry run.
  if (/exceeded quota/.test(rejection)) {
    return exceedsQuotaAlone(rejection, live) ? { noDryRun, rejection, cause: "quota" } : { noDryRun };
  }
  if (/does not support dry run/.test(rejection)) return { noDryRun };
  return { noDryRun, rejection, cause: /failed calling webhook/.test(rejection) ? "outage" : undefined };
}

/**
 * The addresses and ports that the server allocates to a Service. The live one has them, so a dry run cannot ask for
 * them.
 */
function allocationsOf(service: KubeObject): (string | number)[][] {
  if (groupKind(service) !== "Service") return [];
  const addresses = textAt(service, "spec", "clusterIP") === "None" ? [] : ["clusterIP", "clusterIPs"];
  return [
    ...[...addresses, "healthCheckNodePort"].map((name) => ["spec", name]),
    ...listAt(service, "spec", "ports").map((_, index) => ["spec", "ports", index, "nodePort"]),
  ];
}

function withoutAllocations(declared: KubeObject): KubeObject {
  return withValuesAt(
    declared,
    allocationsOf(declared).map((location) => [location, undefined]),
  );
}

function withAllocations(admitted: KubeObject, declared: KubeObject): KubeObject {
  return withValuesAt(
    admitted,
    allocationsOf(declared).map((location) => [location, valueAt(declared, location) || undefined]),
  );
}
