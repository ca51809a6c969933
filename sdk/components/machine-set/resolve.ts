import type { Unwrap } from "@pulumi/pulumi";
import { isFields, listAt } from "../../kube/object";
import { hasUnknowns, UNKNOWN } from "../../kube/unknown";
import { nonEmptyText, oneOf, required, text } from "../../validation/checks";
import { Problems } from "../../validation/problems";
import type { NodeType, VmImage } from "./args";
import type { AwsHardware, ClusterHardware, ClusterVersion, MachineCluster, MachineHardware } from "./cluster-args";
import { mergeHardware, type Sources } from "./merge-hardware";
import { peek } from "./partly-known";

/** A machine as its author wrote it. Fields that resolution does not fill in are carried over. */
export interface MachineSpec {
  nodeType?: NodeType;
  infra?: boolean;
  size?: number;
  nodeLabels?: Record<string, string>;
  hardware?: Unwrap<MachineHardware>;
  vmImage?: Unwrap<VmImage>;
  clusterHardware?: Unwrap<ClusterHardware>;
}

/** A machine that needs neither its cluster nor its version any more. */
export interface ResolvedMachine extends MachineSpec {
  hardware: { aws: Unwrap<AwsHardware> & { instanceType: string } };
  vmImage: { awsImage: string };
}

export interface ResolveMachineArgs {
  cluster: Partial<Unwrap<MachineCluster>>;
  version?: Unwrap<ClusterVersion>;
  machine?: MachineSpec;
}

const IMAGES = "version.vmImages.awsVMImages.regionAMIs";

export const nodeType = oneOf("Compute", "Master");

/** The machine's image. It is undefined if there is a problem, or if it depends on something unknown. */
export function findImage(problems: Problems, args: unknown): { image: unknown; source: string } | undefined {
  const named = peek(args, "machine", "vmImage", "awsImage");
  if (named !== undefined) return { image: named, source: "machine.vmImage.awsImage" };

  const aws = peek(args, "cluster", "hardware", "aws");
  const region = peek(aws, "region");
  const entries = peek(args, ...IMAGES.split("."));
  const regions = listAt(entries).map((entry) => peek(entry, "region"));
  const otherwise = "or name an image in vmImage.awsImage.";
  if (aws === undefined) {
    problems.add("cluster.hardware.aws", `the cluster has no AWS hardware. Give its region, ${otherwise}`);
    return undefined;
  }
  if (entries !== UNKNOWN && regions.length === 0) {
    problems.add(IMAGES, `the version has no AWS images. List one for each region, ${otherwise}`);
    return undefined;
  }
  if (entries === UNKNOWN || hasUnknowns([region, regions]) || typeof region !== "string") return undefined;

  const index = regions.indexOf(region);
  if (index === -1) {
    const known = [...new Set(regions)].join(", ");
    problems.add(IMAGES, `the version has no image for region "${region}", only for ${known}. Add one, ${otherwise}`);
    return undefined;
  }
  const entry = listAt(entries)[index];
  const key = peek(args, "machine", "nodeType") === "Master" && peek(entry, "masterAMI") ? "masterAMI" : "ami";
  return { image: peek(entry, key), source: `${IMAGES}[${index}].${key}` };
}

export function requireInstanceType(problems: Problems, merged: unknown): void {
  if (peek(merged, "aws", "instanceType") !== undefined) return;
  problems.add(
    "hardware.aws.instanceType",
    "there is no instance type. Give one for the machine, or in cluster.defaultHardwareSpec.aws.instanceType.",
  );
}

function copy(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(copy);
  if (!isFields(value)) return value;
  const entries = Object.entries(value).filter(([, entry]) => entry !== undefined);
  return Object.fromEntries(entries.map(([key, entry]) => [key, copy(entry)]));
}

/** `resolveMachine`, and where each value came from. */
export function resolveWithSources(args: ResolveMachineArgs): { machine: ResolvedMachine; sources: Sources } {
  const problems = new Problems("resolveMachine");
  nodeType(problems, "machine.nodeType", peek(args, "machine", "nodeType"));

  const named = peek(args, "machine", "vmImage", "awsImage");
  const aws = peek(args, "cluster", "hardware", "aws");
  if (named === undefined && aws !== undefined) {
    required(nonEmptyText)(problems, "cluster.hardware.aws.region", peek(aws, "region"));
  }
  const found = findImage(problems, args);
  if (found) (named === undefined ? required(nonEmptyText) : text)(problems, found.source, found.image);

  const merged = mergeHardware(peek(args, "cluster", "defaultHardwareSpec"), peek(args, "machine", "hardware"));
  requireInstanceType(problems, merged.hardware);
  text(problems, "hardware.aws.instanceType", peek(merged.hardware, "aws", "instanceType"));
  problems.throwIfAny();

  const own = peek(args, "machine", "clusterHardware");
  const ownIsSet = peek(own, "aws") !== undefined;
  const clusterHardware = ownIsSet ? own : (peek(args, "cluster", "hardware") ?? own);
  const machine = {
    ...args.machine,
    vmImage: { ...args.machine?.vmImage, awsImage: found?.image },
    hardware: merged.hardware,
    clusterHardware,
  };
  return {
    machine: copy(machine) as ResolvedMachine,
    sources: {
      ...(found && { "vmImage.awsImage": found.source }),
      ...merged.sources,
      ...(isFields(clusterHardware) && { clusterHardware: ownIsSet ? "machine.clusterHardware" : "cluster.hardware" }),
    },
  };
}

/**
 * Completes a machine: its image from the version and the cluster's region, its hardware from the cluster's default,
 * and a copy of the cluster's own hardware. It changes no input, and the result shares no object with one.
 *
 * @throws InputError if there is no image or no instance type
 */
export function resolveMachine(args: ResolveMachineArgs): ResolvedMachine {
  return resolveWithSources(args).machine;
}
