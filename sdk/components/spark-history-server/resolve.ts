import * as pulumi from "@pulumi/pulumi";
import { resolveOutputs } from "../../pulumi/outputs";
import { reserveLogs, reserveRoute } from "./collisions";
import type { Named, ServerContext } from "./context";
import { checkLimits } from "./limit-check";
import { kubeflowRepository } from "./lookups";
import { changesLogs, propertiesFile, suggestsCredential } from "./render-properties";
import { placesOf, type Route } from "./render-routes";
import { addressOf, withDefaults, type ResolvedArgs, type SparkHistoryServerSpec } from "./spec";

export interface Resolved {
  route: pulumi.Output<Route>;
  server: pulumi.Output<{ resolved: ResolvedArgs; spec: SparkHistoryServerSpec }>;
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

function resolveRoute(context: ServerContext, args: Named): pulumi.Output<Route> {
  const { name, namespace, routing, path, publicUrl, istio, gatewayApi, ingress } = args;
  return pulumi.output({ name, namespace, routing, path, publicUrl, istio, gatewayApi, ingress }).apply((resolved) => {
    const route = { ...resolved, ...addressOf(resolved) };
    reserveRoute(context, placesOf(route));
    return route;
  });
}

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
  const notForPods = { labels: undefined, annotations: undefined, podLabels: undefined, podAnnotations: undefined };
  const forPods = pulumi.output({ ...args, ...notForPods, sparkConf: open, limitRanges: undefined });
  const location = resolveLocation(context, componentName, args);
  const server = pulumi.all([forPods, location, checkLimits(context, args)]).apply(([rest, found]) => {
    const resolved = { ...rest, ...found } as ResolvedArgs;
    const spec = withDefaults(resolved);
    const { claimName, subPath = "" } = resolved.volumeClaim ?? {};
    const directory = claimName === undefined ? spec.logDirectory : `${spec.namespace}/${claimName}/${subPath}`;
    const shared = claimName !== undefined || /^(?!file:)\w+:/.test(directory);
    if (shared && changesLogs(args)) reserveLogs(context, directory.replace(/\/+$/, ""));
    return { resolved, spec };
  });
  const route = resolveRoute(context, args);
  const secretFile = pulumi.output(secret).apply(propertiesFile);
  const passed = resolveOutputs([route, server, secretFile]);
  return { route, server, keysInSecret: Object.keys(secret).sort(), secretFile, passed };
}
