import { readHoldings } from "../../check/holdings";
import { messageOf } from "../../cluster/errors";
import { field, listAt, textAt, type KubeObject } from "../../kube/object";
import { typeToken } from "../../kube/pulumi-provider";
import { countDaemonNodes } from "../../limits/daemon-nodes";
import { countingValues, countPods } from "../../limits/pod-count";
import { quotaWarnings } from "../../limits/quota-fit";
import { missingClaims } from "../../limits/quota-usage";
import { resolveOutputs } from "../../pulumi/outputs";
import { resourcesOfType } from "../../pulumi/program-resources";
import { currentRun, warnOn } from "../../pulumi/run";
import { includes } from "../common/includes";
import { deployedBy, standInOf, withStandIns } from "../common/stand-ins";
import type { Forecast } from "../pod/forecast";
import type { Candidate } from "./admission";
import { KINDS } from "./kinds";

const QUOTA_TYPE = typeToken({ apiVersion: "v1", kind: "ResourceQuota" });

/**
 * Warns of a workload that does not fit its namespace's ResourceQuotas. It resolves once the cluster is read, which must
 * be before the workload is written. The program's own quotas may depend on the workload, so it does not wait for those.
 */
export async function startQuotaCheck(candidate: Candidate, forecast: Forecast): Promise<void> {
  const { component, subject, kind, args, rendered, provider } = candidate;
  const { from, ranges: limitRanges } = forecast.set;
  const { known: name } = await resolveOutputs(args.name);
  if (from === undefined || typeof name !== "string") return;
  const { cluster, namespace } = from;
  const inProgram = deployedBy(provider, resourcesOfType(component, QUOTA_TYPE));
  const ref = { apiVersion: KINDS[kind].apiVersion, kind, namespace, name };
  const snapshot = currentRun().providers.freshSnapshotOf(cluster);
  const holdings = await readHoldings(snapshot, ref, inProgram.length > 0).catch((error: unknown) =>
    warnOn(component, `${subject} was not checked against the ResourceQuotas: ${messageOf(error)}`),
  );
  if (!holdings) return;

  const { live, pods: ownPods, nodes, claims, defaultPriorityClass } = holdings;
  const { known: spec } = await resolveOutputs(rendered.spec);
  const podSpec = { priorityClassName: defaultPriorityClass, ...(forecast.spec as object) };
  const count = countPods(kind, { spec, live, nodes: nodes && countDaemonNodes(podSpec, nodes) });
  if (count === undefined || hasFinished(live, forecast.spec)) return;
  const { secrets } = await resolveOutputs([countingValues(rendered.spec), rendered.spec.volumeClaimTemplates]);
  const newClaims = claims && missingClaims(name, spec, count.steady, claims);
  const demand = { podSpec, limitRanges, count, ownPods, newClaims, secret: forecast.secret || secrets.length > 0 };

  const warn = async () => {
    const standIns = await Promise.all(inProgram.map(standInOf));
    for (const { object, isSecret } of withStandIns(holdings.quotas, standIns, namespace)) {
      const warnings = quotaWarnings(object, { ...demand, secret: demand.secret || isSecret });
      for (const warning of warnings) await warnOn(component, `${subject}: ${warning}`);
    }
  };
  // A quota that cannot be deployed fails the run by itself.
  if (inProgram.length > 0) void warn().catch(() => undefined);
  else await warn();
}

/** A Job that is over runs again only if it is replaced. */
function hasFinished(live: KubeObject | undefined, podSpec: unknown): boolean {
  const isOver = listAt(live, "status", "conditions").some(
    (it) => ["Complete", "Failed"].includes(textAt(it, "type") ?? "") && field(it, "status") === "True",
  );
  return isOver && includes(field(live?.spec, "template"), { spec: podSpec });
}
