import { isFields, listAt, type Fields } from "../../kube/object";
import { UNKNOWN } from "../../kube/unknown";
import type { Check } from "../../validation/checks";
import { isDnsSubdomain } from "../../validation/names";
import type { Problems } from "../../validation/problems";
import { childPath } from "../../validation/spelling";
import { checkClusterApi, checkOpenShift, checkVolume } from "./api-rules";
import { KEYS } from "./keys";
import { HARDWARE_FIELDS, mergeHardware, statedHardware } from "./merge-hardware";
import { keysOf, peek } from "./partly-known";
import { findImage, requireInstanceType } from "./resolve";
import { machineSetShape, machineShape } from "./shapes";
import { inZone } from "./zones";

export type ComponentKind = "MachineSet" | "Machine";

/** The merged `hardware.aws`, from arguments that may be invalid or unknown. */
export function awsHardwareOf(args: Fields): unknown {
  return peek(mergeHardware(peek(args, "cluster", "defaultHardwareSpec"), statedHardware(args)).hardware, "aws");
}

export function regionOf(args: Fields): unknown {
  return peek(args, "clusterHardware", "aws", "region") ?? peek(args, "cluster", "hardware", "aws", "region");
}

export function zonesOf(args: Fields): string[] {
  return [...listAt(args.zones), args.zone].filter((zone) => typeof zone === "string");
}

function checkName(problems: Problems, args: Fields, componentName: string): void {
  if (args.name === undefined && !isDnsSubdomain(componentName, 63)) {
    const fix = 'Give a name of at most 63 lower-case letters, digits, "-" and ".".';
    return problems.add("name", `is missing, and the component's name cannot stand in for it. ${fix}`);
  }
  const name = args.name ?? componentName;
  if (!isDnsSubdomain(name, 63) || !Array.isArray(args.zones)) return;
  const tooLong = zonesOf(args).find((zone) => inZone(name, zone).length > 63);
  if (tooLong === undefined) return;
  problems.invalid("name", name, `With "-${tooLong}" added it is over the 63 characters of a label value. Shorten it.`);
}

function checkSize(problems: Problems, args: Fields): void {
  if (args.size !== undefined && args.autoscaling !== undefined) {
    problems.add("size", "cannot be given with autoscaling, which leaves the size to the autoscaler. Remove one.");
  }
  const [min, max] = [peek(args.autoscaling, "min"), peek(args.autoscaling, "max")];
  if (typeof min === "number" && typeof max === "number" && min > max) {
    problems.invalid("autoscaling.max", max, `It must be at least autoscaling.min, which is ${min}.`);
  }
}

function checkWaiting(problems: Problems, args: Fields): void {
  if (args.timeoutSeconds === undefined || args.waitForMachines !== undefined) return;
  problems.add("timeoutSeconds", "applies only with waitForMachines. Set that, or remove this.");
}

function checkZones(problems: Problems, args: Fields, aws: unknown): void {
  const zones = zonesOf(args);
  const region = regionOf(args);
  for (const [index, zone] of zones.entries()) {
    const zoneRegion = /^[a-z]{2,4}(-[a-z]+)+-\d+/.exec(zone)?.[0];
    if (typeof region !== "string" || zoneRegion === undefined || zoneRegion === region) continue;
    problems.invalid(args.zone === zone ? "zone" : `zones[${index}]`, zone, `Give a zone in region ${region}.`);
  }

  const subnet = peek(aws, "subnet");
  const uncovered = zones.filter((zone) => peek(aws, "zoneSubnets", zone) === undefined);
  if (uncovered.length > 1 && (typeof subnet === "string" || peek(subnet, "id") !== undefined) && subnet !== UNKNOWN) {
    problems.add("subnet", `one subnet cannot serve zones ${uncovered.join(", ")}. Give zoneSubnets, or use filters.`);
  }
  if (subnet !== undefined || keysOf(peek(aws, "zoneSubnets")).length === 0 || args.zone === UNKNOWN) return;
  if (zones.length === 0) problems.add("zoneSubnets", "applies only where a zone is given. Give one, or a subnet.");
  if (uncovered.length > 0) problems.add("zoneSubnets", `has no subnet for ${uncovered.join(", ")}. Add one for each.`);
}

function checkMetadata(problems: Problems, args: Fields): void {
  const keys = KEYS[args.api === "openshift" ? "openshift" : "cluster-api"];
  const reserved = {
    labels: [keys.cluster, keys.set],
    nodeLabels: [keys.cluster, keys.set],
    annotations: [keys.minSize, keys.maxSize],
  };
  for (const [argument, own] of Object.entries<string[]>(reserved)) {
    for (const key of keysOf(args[argument]).filter((key) => own.includes(key))) {
      const source = argument === "annotations" ? "autoscaling" : "the cluster's name and the set's";
      problems.add(childPath(argument, key), `is set from ${source}. Remove it.`);
    }
  }

  const seen = new Set<string>();
  for (const [index, taint] of listAt(args.taints).entries()) {
    const [key, effect] = [peek(taint, "key"), peek(taint, "effect")];
    if (typeof key !== "string" || typeof effect !== "string") continue;
    if (seen.has(`${key}:${effect}`))
      problems.invalid(`taints[${index}].key`, key, `It is listed twice with ${effect}.`);
    seen.add(`${key}:${effect}`);
  }
}

/** Everything that can be checked without the cluster: each argument, then resolution, then the API's own rules. */
export function machineCheck(kind: ComponentKind, componentName: string): Check {
  const isSet = kind === "MachineSet";
  return (problems, path, args) => {
    (isSet ? machineSetShape : machineShape)(problems, path, args);
    if (!isFields(args)) return;
    checkName(problems, args, componentName);
    checkSize(problems, args);
    if (isSet) checkWaiting(problems, args);
    checkMetadata(problems, args);

    for (const key of keysOf(peek(args, "hardware", "aws"))) {
      if (HARDWARE_FIELDS.some((known) => known === key) && args[key] !== undefined) {
        problems.add(key, `is also given as hardware.aws.${key}. Remove one.`);
      }
    }
    const aws = awsHardwareOf(args);
    if (args.cluster !== undefined) {
      findImage(problems, { cluster: args.cluster, version: args.version, machine: args });
      requireInstanceType(problems, { aws });
    }
    checkZones(problems, args, aws);
    checkVolume(problems, "rootVolume", peek(aws, "rootVolume"));

    if (args.api === "openshift") checkOpenShift(problems, args, regionOf(args));
    else if (args.api === undefined || args.api === "cluster-api") checkClusterApi(problems, args, aws, isSet);
  };
}
