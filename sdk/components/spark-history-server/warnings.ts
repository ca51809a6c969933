import type * as pulumi from "@pulumi/pulumi";
import { describeRef, field, isFields, textAt } from "../../kube/object";
import { referencesOfPod } from "../../kube/pod-references";
import { UNKNOWN } from "../../kube/unknown";
import { readAt } from "../../pulumi/inputs";
import { resolveOutputs } from "../../pulumi/outputs";
import { resolveInputs } from "../../pulumi/props";
import { warnOn } from "../../pulumi/run";
import { missingObjects } from "../common/references";
import type { Named, ServerContext } from "./context";
import type { Route } from "./render-routes";
import { DEFAULT_REPLICAS } from "./spec";

/** A route, with what else decides whether it serves well. */
export interface Served extends Route {
  replicas: number;
  /** The keys of the Ingress's annotations. */
  annotations: string[];
}

const HOST_ARGUMENT = { istio: "istio.hosts", gatewayApi: "gatewayApi.hostnames", ingress: "ingress.host" };
const WANDERS = "so a browser wanders between the replicas, and each parses the application again";

const ROUTE_RULES: Record<string, (route: Served) => string | false> = {
  "catch-all": ({ routing, path, hosts = [] }) =>
    routing !== "none" &&
    path === "/" &&
    (hosts.length === 0 || hosts.includes("*")) &&
    "its route names no host and no path, so a UI with no login gets every request that no other route of the gateway " +
      `takes. Name the host in publicUrl or ${HOST_ARGUMENT[routing]}, or give a path.`,
  "httproute-affinity": ({ routing, replicas, gatewayApi }) =>
    routing === "gatewayApi" &&
    replicas > 1 &&
    gatewayApi?.warnWithoutAffinity !== false &&
    `its HTTPRoute has no session affinity, ${WANDERS}. Attach your gateway's own policy for that, ` +
      "and set gatewayApi.warnWithoutAffinity to false.",
  "ingress-affinity": ({ routing, replicas, annotations }) =>
    routing === "ingress" &&
    replicas > 1 &&
    !annotations.some((key) => /affinity|sticky|cookie|hash-by|target-group-attributes/.test(key)) &&
    `its Ingress has no session affinity, ${WANDERS}. Add your controller's annotation to ingress.annotations, ` +
      'such as nginx.ingress.kubernetes.io/affinity: "cookie".',
};

export function routeWarnings(route: Served): string[] {
  return Object.values(ROUTE_RULES).flatMap((rule) => rule(route) || []);
}

/** The keys of the Ingress's annotations, if they are known. */
async function annotationKeys({ annotations, ingress }: Named): Promise<string[] | undefined> {
  const maps = (await resolveOutputs([annotations, readAt(ingress, ["annotations"])])).known as unknown[];
  return maps.includes(UNKNOWN) ? undefined : maps.filter(isFields).flatMap((map) => Object.keys(map));
}

export async function warnOfRoute(context: ServerContext, args: Named, route: pulumi.Output<Route>): Promise<void> {
  const [{ known: resolved }, annotations] = await Promise.all([resolveOutputs(route), annotationKeys(args)]);
  if (resolved === UNKNOWN || annotations === undefined) return;
  for (const warning of routeWarnings({
    ...(resolved as Route),
    replicas: args.replicas ?? DEFAULT_REPLICAS,
    annotations,
  }))
    await warnOn(context.component, `${context.subject}: ${warning}`);
}

/** With one of these on the Ingress, cert-manager creates its Secret. */
const ISSUES_CERTIFICATE = /^cert-manager\.io\/|^kubernetes\.io\/tls-acme$/;

/** The server takes a Deployment whose Pods cannot start, and `pulumi up` would then wait ten minutes for them. */
export async function warnOfMissing(context: ServerContext, args: Named, podSpec: unknown): Promise<void> {
  const isIssued = (await annotationKeys(args))?.some((key) => ISSUES_CERTIFICATE.test(key)) ?? true;
  const certificate = isIssued ? undefined : readAt(args.ingress, ["tlsSecretName"]);
  const { value } = await resolveInputs({ podSpec, namespace: args.namespace, certificate });
  const [namespace, tlsSecret] = [textAt(value, "namespace"), textAt(value, "certificate")];
  if (namespace === undefined) return;
  const needed = [
    ...referencesOfPod(field(value, "podSpec")).map((one) => ({ ...one, user: "its Pods need" })),
    ...(tlsSecret === undefined ? [] : [{ kind: "Secret", name: tlsSecret, user: "its Ingress needs" }]),
  ]
    // Kubernetes gives every namespace this account, a moment after it is created.
    .filter(({ kind, name }) => kind !== "ServiceAccount" || name !== "default")
    .map((one) => ({ ...one, apiVersion: "v1", namespace }));
  for (const ref of await missingObjects(context.component, needed, [context.dependsOn, args])) {
    const fix = ref.kind === "ServiceAccount" ? "set serviceAccountName" : "correct the name";
    const message = `${ref.user} ${describeRef(ref)}, which does not exist. Create it, or ${fix}.`;
    await warnOn(context.component, `${context.subject}: ${message}`);
  }
}
