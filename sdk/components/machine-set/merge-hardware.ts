import { field, isFields, type Fields } from "../../kube/object";
import { UNKNOWN } from "../../kube/unknown";
import { childPath } from "../../validation/spelling";
import { keysOf, peek } from "./partly-known";

/** For the path of each resolved value, the path of the input that gave it. */
export type Sources = Record<string, string>;

/** The fields of `hardware.aws`, which a component also takes directly. */
export const HARDWARE_FIELDS = [
  "instanceType",
  "rootVolume",
  "spot",
  "subnet",
  "zoneSubnets",
  "securityGroups",
  "iamInstanceProfile",
] as const;

// A reference has an ID or filters, so merging two could give it both.
const REFERENCE = /^\.aws\.(subnet$|zoneSubnets[.[])/;

function isUnset(value: unknown): boolean {
  return value === undefined || value === null || value === "";
}

/** The keys of a default that make no sense beside what the machine has chosen. */
function superseded(path: string, defaults: Fields, own: Fields): string[] {
  if (path === ".aws") return isUnset(own.subnet) ? [] : ["zoneSubnets"];
  if (path !== ".aws.rootVolume") return [];
  const otherType = !isUnset(own.type) && !isUnset(defaults.type) && own.type !== defaults.type;
  return [...(otherType ? ["iops", "throughput"] : []), ...(own.encrypted === false ? ["encryptionKey"] : [])];
}

/** Merges a machine's hardware over the default. Objects merge and lists replace. The result may share their lists. */
export function mergeHardware(defaultSpec: unknown, machineSpec: unknown): { hardware: unknown; sources: Sources } {
  const sources: Sources = {};

  function merge(path: string, defaults: unknown, given: unknown): unknown {
    // `spot: true` asks for Spot instances, and does not lift the cluster's price limit.
    const own = path === ".aws.spot" && given === true && isFields(defaults) ? {} : given;
    const chosen = isUnset(own) ? defaults : own;
    if (isUnset(chosen)) return undefined;
    const origin = `${isUnset(own) ? "cluster.defaultHardwareSpec" : "machine.hardware"}${path}`;
    if (!isFields(chosen) || REFERENCE.test(path)) {
      sources[`hardware${path}`] = origin;
      return chosen;
    }
    if (defaults === UNKNOWN) return UNKNOWN;

    const dropped = isFields(defaults) && isFields(own) ? superseded(path, defaults, own) : [];
    const entries = [...new Set([...keysOf(defaults), ...keysOf(own)])]
      .map((key) => {
        const inherited = dropped.includes(key) ? undefined : field(defaults, key);
        return [key, merge(childPath(`_${path}`, key).slice(1), inherited, field(own, key))] as const;
      })
      .filter(([, value]) => value !== undefined);
    if (entries.length === 0) sources[`hardware${path}`] = origin;
    return Object.fromEntries(entries);
  }

  return { hardware: merge("", defaultSpec, machineSpec), sources };
}

/** A component's `hardware`, with the fields that were given directly moved into it. */
export function statedHardware(args: unknown): unknown {
  const aws = peek(args, "hardware", "aws");
  if (aws === UNKNOWN) return UNKNOWN;
  const direct = HARDWARE_FIELDS.map((key) => [key, peek(args, key)] as const).filter(([, value]) => !isUnset(value));
  if (direct.length === 0) return peek(args, "hardware");
  return { aws: { ...(isFields(aws) ? aws : {}), ...Object.fromEntries(direct) } };
}
