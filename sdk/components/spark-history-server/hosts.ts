import { isIP } from "node:net";
import { isDnsSubdomain } from "../../validation/names";
import type { Address, ResolvedArgs } from "./spec";

export const KUBEFLOW_GATEWAY = { namespace: "kubeflow", name: "kubeflow-gateway" };
export const DEFAULT_GATEWAYS = [`${KUBEFLOW_GATEWAY.namespace}/${KUBEFLOW_GATEWAY.name}`];

type Routing = Address & Pick<ResolvedArgs, "istio" | "gatewayApi" | "ingress">;

function givenHosts({ istio, gatewayApi, ingress }: Routing): string[] | undefined {
  return istio?.hosts ?? gatewayApi?.hostnames ?? (ingress?.host === undefined ? undefined : [ingress.host]);
}

/** No route takes an IP address for a host, and Istio would read a name with no dot as a Service's. */
function publicHost({ publicUrl, routing }: Routing): string | undefined {
  const host = publicUrl === undefined ? "" : new URL(publicUrl).hostname.replace(/\.$/, "");
  return isDnsSubdomain(host) && !isIP(host) && (routing !== "istio" || host.includes(".")) ? host : undefined;
}

/** The hosts that the route answers on: those given, or else that of `publicUrl`. Undefined is every host. */
export function hostsOf(routing: Routing): string[] | undefined {
  const [given, named] = [givenHosts(routing), publicHost(routing)];
  return given ?? (named === undefined ? undefined : [named]);
}

/**
 * Kubeflow's own routes are all for the host `*`. Istio gives a request to the routes of the most specific host alone,
 * so a route for the public host would leave the dashboard and every notebook with a 404.
 */
export function needsKubeflowWildcard(routing: Routing): boolean {
  const isOnKubeflow = (routing.istio?.gateways ?? DEFAULT_GATEWAYS).some((one) => DEFAULT_GATEWAYS.includes(one));
  const followsUrl = givenHosts(routing) === undefined && publicHost(routing) !== undefined;
  return routing.routing === "istio" && isOnKubeflow && followsUrl && routing.path !== "/";
}
