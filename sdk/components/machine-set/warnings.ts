import { listAt, type Fields } from "../../kube/object";
import { hasUnknowns } from "../../kube/unknown";
import { childPath } from "../../validation/spelling";
import { reachesNode } from "./keys";
import { keysOf, peek } from "./partly-known";
import { awsHardwareOf, regionOf, zonesOf } from "./validate";

function clusterApiWarnings(args: Fields): string[] {
  const warnings: string[] = [];
  const patterns = peek(args, "cluster", "additionalSyncMachineLabels");
  for (const key of hasUnknowns(patterns) ? [] : keysOf(args.nodeLabels)) {
    if (reachesNode(key, listAt(patterns).map(String))) continue;
    warnings.push(
      `${childPath("nodeLabels", key)} will never reach the Node. Cluster API passes on only labels under ` +
        "node-role.kubernetes.io, node-restriction.kubernetes.io and node.cluster.x-k8s.io. " +
        "Use one of those, or set it with the kubelet's node-labels argument in the bootstrap configuration.",
    );
  }
  if (listAt(args.taints).length > 0 && peek(args, "cluster", "taintPropagation") === undefined) {
    warnings.push(
      "Cluster API rejects taints unless its feature gate MachineTaintPropagation is on, and by default it is off. " +
        "If it is on, say so with cluster.taintPropagation: true.",
    );
  }
  const [region, clusterRegion] = [regionOf(args), peek(args, "cluster", "hardware", "aws", "region")];
  if (typeof region === "string" && typeof clusterRegion === "string" && region !== clusterRegion) {
    warnings.push("clusterHardware.aws.region has no effect: Cluster API puts every machine in the cluster's region.");
  }
  return warnings;
}

function openShiftWarnings(args: Fields): string[] {
  const aws = awsHardwareOf(args);
  const warnings: string[] = [];
  if (peek(aws, "subnet") === undefined && peek(aws, "zoneSubnets") === undefined) {
    warnings.push("no subnet is given, so the machines may start outside the cluster's network.");
  }
  if (peek(aws, "iamInstanceProfile") === undefined) {
    warnings.push("no iamInstanceProfile is given, so the machines may be unable to join the cluster.");
  }
  return warnings;
}

/** What is allowed but probably not meant, in valid arguments of which some may be unknown. */
export function warningsFor(args: Fields): string[] {
  const warnings = args.api === "openshift" ? openShiftWarnings(args) : clusterApiWarnings(args);
  const zones = zonesOf(args);
  const max = peek(args, "autoscaling", "max");
  if (typeof max === "number" && max < zones.length) {
    warnings.push(`autoscaling.max is ${max}, so ${zones.slice(max).join(", ")} can never have a machine.`);
  }
  const region = regionOf(args);
  for (const zone of zones) {
    if (typeof region !== "string" || zone.startsWith(region)) continue;
    warnings.push(`"${zone}" does not look like a zone of ${region}. Give a full name, such as ${region}a.`);
  }
  return warnings;
}
