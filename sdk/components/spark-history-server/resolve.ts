import * as pulumi from "@pulumi/pulumi";
import { failingFast } from "../../pulumi/failing-fast";
import { derive } from "../../pulumi/inputs";
import { resolveOutputs } from "../../pulumi/outputs";
import { reserveLogs, reserveRoute } from "./collisions";
import type { Named, ServerContext } from "./context";
import { checkLimits } from "./limit-check";
import { hostsOf, needsKubeflowWildcard } from "./hosts";
import { kubeflowRepository, mayHaveKubeflowGateway } from "./lookups";
import { changesLogs, propertiesFile, suggestsCredential } from "./render-properties";
import { placesOf, type Route } from "./render-routes";
import { addressOf, routingOf, withDefaults, type ResolvedArgs, type Server } from "./spec";

export interface Resolved {
  route: pulumi.Output<Route>;
  server: pulumi.Output<Server>;
  keysInSecret: string[];
  /** The properties that stay off the command line. */
  secretFile: pulumi.Output<string>;
  /** Rejects if any check or lookup fails. It resolves even in a preview that knows nothing. */
  passed: Promise<unknown>;
}

/** Whether an Output is secret is learnt too late to decide on a child, so every Output counts as one. */
function splitSparkConf(sparkConf: Named["sparkConf"] = {}) {
  const entries = Object.entries(sparkConf).filter(([, value]) => value !== undefined);
  const inSecret = ([key, value]: [string, unknown]) => suggestsCredential(key) || pulumi.Output.isInstance(value);
  return {
    open: Object.fromEntries(entries.filter((entry) => !inSecret(entry))),
    secret: Object.fromEntries(entries.filter(inSecret)),
  };
}

/** The annotations stay out, since a secret one would make the whole route secret. */
function ingressOf({ ingress }: Named) {
  return derive(ingress, (given) => given && { ...given, annotations: undefined });
}

function resolveRoute(context: ServerContext, args: Named): pulumi.Output<Route> {
  const { name, namespace, routing, path, publicUrl, istio, gatewayApi } = args;
  const given = { name, namespace, routing, path, publicUrl, istio, gatewayApi, ingress: ingressOf(args) };
  return pulumi.output(given).apply((resolved) => {
    const reserved = failingFast(async () => {
      const address = { ...resolved, ...addressOf(resolved) };
      const wildcard = needsKubeflowWildcard(address) && (await mayHaveKubeflowGateway(context));
      const route = { ...address, hosts: wildcard ? undefined : hostsOf(address) };
      reserveRoute(context, placesOf(route));
      return route;
    });
    // An awaited Promise would put "node_modules/@pulumi/output.ts" in an error's stack, which Node 20.20 never finishes printing.
    return pulumi.output(reserved) as pulumi.Output<Route>;
  });
}

/** The arguments that the `spec` output, the heap and Spark's properties are worked out from. */
const SETTINGS = [
  ...["name", "namespace", "image", "imagePullPolicy", "replicas", "serviceAccountName", "resources", "restricted"],
  ...["cleaner", "logDirectory", "volumeClaim", "gcs", "azure", "sparkVersion", "heap", "javaOptions", "diskStore"],
  ...["path", "publicUrl"],
] as const;

function resolveLocation(context: ServerContext, componentName: string, args: Named) {
  const { namespace, bucket, logDirectory, volumeClaim, s3 } = args;
  return pulumi.output({ namespace, bucket, logDirectory, volumeClaim, s3 }).apply((resolved) => {
    const named = (resolved.bucket ?? resolved.logDirectory ?? resolved.volumeClaim) !== undefined;
    if (named) return pulumi.output<Pick<ResolvedArgs, "bucket" | "s3">>({ bucket: resolved.bucket, s3: resolved.s3 });
    return kubeflowRepository(context, componentName, resolved.namespace).apply((found) => ({
      bucket: found.bucket,
      s3: resolved.s3 ?? found.s3,
    }));
  });
}

/** Waits for the arguments and the lookups, in groups, so that one unknown or secret value affects little else. */
export function resolve(context: ServerContext, componentName: string, args: Named): Resolved {
  const { open, secret } = splitSparkConf(args.sparkConf);
  const settings = {
    ...Object.fromEntries(SETTINGS.map((key) => [key, args[key]])),
    routing: routingOf(args),
    ingress: ingressOf(args),
    sparkConf: open,
  };
  const mounted = pulumi.output(args.volumeMounts).apply((all) => all?.some(({ mountPath }) => mountPath === "/tmp"));
  const location = resolveLocation(context, componentName, args);
  const limits = failingFast(() => checkLimits(context, args));
  const inputs = pulumi.all([settings, location, pulumi.unsecret(mounted), limits]);
  const server = inputs.apply(([rest, found, mountsTmp = false]) => {
    const resolved = { ...rest, ...found } as ResolvedArgs;
    const spec = withDefaults(resolved);
    const { claimName, subPath = "" } = resolved.volumeClaim ?? {};
    const directory = claimName === undefined ? spec.logDirectory : `${spec.namespace}/${claimName}/${subPath}`;
    const shared = claimName !== undefined || /^(?!file:)\w+:/.test(directory);
    if (shared && changesLogs(args)) reserveLogs(context, directory.replace(/\/+$/, ""));
    return { resolved, spec, mountsTmp };
  });
  const route = resolveRoute(context, args);
  const secretFile = pulumi.output(secret).apply(propertiesFile);
  const passed = resolveOutputs([args, route, server, secretFile]);
  return { route, server, keysInSecret: Object.keys(secret).sort(), secretFile, passed };
}
