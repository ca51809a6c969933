// An `apply` makes all that it renders secret for one secret argument. Here a field is as secret as its own arguments.
import * as pulumi from "@pulumi/pulumi";
import { isFields, type Fields } from "../../kube/object";
import { asSecretAs, fromEntriesOf, readAt } from "../../pulumi/inputs";
import { resolveOutputs } from "../../pulumi/outputs";
import type { CommonMachineArgs, MachineTaint } from "./args";
import type { HARDWARE_FIELDS } from "./merge-hardware";
import { keysOf } from "./partly-known";

/** For each field that a renderer works out, every argument that can decide its value. */
interface FieldSources {
  [key: string]: unknown[] | FieldSources;
}

/** For fields that are each made from the field of the same name in one of `origins`. */
function namesakes(keys: string[], ...origins: unknown[]): FieldSources {
  return Object.fromEntries(keys.map((key) => [key, origins.map((origin) => readAt(origin, [key]))]));
}

function hardware(args: CommonMachineArgs, key: (typeof HARDWARE_FIELDS)[number]): unknown[] {
  return [args[key], readAt(args.hardware, ["aws", key]), readAt(args.cluster, ["defaultHardwareSpec", "aws", key])];
}

function clusterHardware(args: CommonMachineArgs, key: string): unknown[] {
  return [readAt(args.clusterHardware, ["aws", key]), readAt(args.cluster, ["hardware", "aws", key])];
}

function sharedSources(args: CommonMachineArgs, zone: unknown): FieldSources {
  const region = readAt(args.cluster, ["hardware", "aws", "region"]);
  return {
    ami: [args.vmImage, readAt(args.version, ["vmImages"]), region, args.nodeType],
    instanceType: hardware(args, "instanceType"),
    subnet: [hardware(args, "subnet"), hardware(args, "zoneSubnets"), zone],
    spotMarketOptions: hardware(args, "spot"),
  };
}

/** Of `awsMachineSpec`. */
export function awsMachineSources(args: CommonMachineArgs, zone: unknown): FieldSources {
  return {
    ...sharedSources(args, zone),
    iamInstanceProfile: [hardware(args, "iamInstanceProfile"), args.nodeType],
    sshKeyName: clusterHardware(args, "keyPairName"),
    additionalSecurityGroups: hardware(args, "securityGroups"),
    rootVolume: namesakes(
      ["size", "type", "iops", "throughput", "encrypted", "encryptionKey"],
      ...hardware(args, "rootVolume"),
    ),
  };
}

/** Of `clusterApiBootstrap`. */
export function bootstrapSources({ bootstrap }: CommonMachineArgs): FieldSources {
  const configRef = namesakes(["apiGroup", "kind", "name"], readAt(bootstrap, ["configRef"]));
  return { ...namesakes(["dataSecretName"], bootstrap), configRef };
}

/** Of `awsProviderConfig`. */
export function providerConfigSources(args: CommonMachineArgs, zone: unknown): FieldSources {
  return {
    ...sharedSources(args, zone),
    apiVersion: [],
    kind: [],
    placement: [readAt(args.providerSpec, ["placement"]), clusterHardware(args, "region"), zone],
    iamInstanceProfile: hardware(args, "iamInstanceProfile"),
    keyName: clusterHardware(args, "keyPairName"),
    securityGroups: hardware(args, "securityGroups"),
    blockDevices: [hardware(args, "rootVolume"), readAt(args.providerSpec, ["blockDevices"])],
    credentialsSecret: clusterHardware(args, "accountSecret"),
    userDataSecret: [readAt(args.bootstrap, ["dataSecretName"]), args.nodeType],
  };
}

/**
 * A rendered object, whose fields are secret only where their sources are. A field with no known source stays secret.
 * The result is a Promise, which unlike an Output keeps the Outputs inside its value apart.
 * @param copied the argument whose other fields the renderer passes on as they are
 */
export async function fieldByField(
  rendered: pulumi.Output<Fields>,
  sources: FieldSources,
  copied?: unknown,
): Promise<unknown> {
  const [{ known, secrets }, given] = await Promise.all([resolveOutputs(rendered), resolveOutputs(copied)]);
  if (secrets.length === 0 || !isFields(known)) return rendered;
  const narrowed = (value: unknown, own: FieldSources[string] | undefined): unknown => {
    const secret = rendered.apply(() => value);
    if (Array.isArray(own)) return asSecretAs(own, secret);
    return own && isFields(value) ? mapFields(value, (key, entry) => narrowed(entry, ownField(own, key))) : secret;
  };
  return mapFields(known, (key, value) => {
    const own = ownField(sources, key);
    return own === undefined && keysOf(given.known).includes(key) ? readAt(copied, [key]) : narrowed(value, own);
  });
}

function ownField(sources: FieldSources, key: string): FieldSources[string] | undefined {
  return Object.hasOwn(sources, key) ? sources[key] : undefined;
}

function mapFields(fields: Fields, change: (key: string, value: unknown) => unknown): Fields {
  return Object.fromEntries(keysOf(fields).map((key) => [key, change(key, fields[key])]));
}

/** Each field of a taint is made from the argument's field of that name. No taints give undefined. */
export function taintByTaint(taints: unknown, render: (taint: pulumi.Unwrap<MachineTaint>) => Fields): unknown {
  const renderOne = (taint: pulumi.Input<MachineTaint>) => {
    const sources = namesakes(["key", "value", "effect", "propagation"], taint);
    return fieldByField(pulumi.output(taint).apply(render), sources);
  };
  return fromEntriesOf([taints], ([list]) =>
    Array.isArray(list) && list.length > 0 ? list.map(renderOne) : undefined,
  );
}
