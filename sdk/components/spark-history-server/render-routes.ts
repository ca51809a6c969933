import type { Fields } from "../../kube/object";
import { DEFAULT_GATEWAYS } from "./hosts";
import { redirectScript } from "./redirect-script";
import { PORT, PORT_NAME, prefixOf, selectorLabels, type Address, type ResolvedArgs } from "./spec";

/** All that a route depends on, so that an unknown image or bucket does not make the route unknown. */
export interface Route extends Address, Pick<ResolvedArgs, "name" | "namespace" | "istio" | "gatewayApi" | "ingress"> {
  /** Undefined, empty or `*` is every host. */
  hosts: string[] | undefined;
}

/** Istio treats the port as HTTP, and so runs the EnvoyFilter, because of its name. */
export function servicePorts() {
  return [{ name: "http", port: PORT, targetPort: PORT_NAME, protocol: "TCP" }];
}

function serviceHost({ name, namespace, istio }: Route): string {
  return `${name}.${namespace}.svc.${istio?.clusterDomain ?? "cluster.local"}`;
}

export function urlOf(route: Route): string {
  const host = route.ingress?.host;
  const viaIngress = host === undefined || host.startsWith("*") ? "" : `http://${host}`;
  const inCluster = `http://${route.name}.${route.namespace}.svc:${PORT}`;
  const origin = route.publicUrl ?? (route.routing === "none" && route.path === "/" ? inCluster : viaIngress);
  return origin + prefixOf(route) || "/";
}

/** Each place at which the route answers, in words. Two servers cannot share one. */
export function placesOf(route: Route): string[] {
  const { routing, namespace, istio, gatewayApi, ingress, path } = route;
  const hosts = route.hosts?.length ? route.hosts : ["*"];
  const at = (gateways: string[]) =>
    gateways.flatMap((gateway) => hosts.map((host) => `${path} on host ${host} of ${gateway}`));
  switch (routing) {
    case "istio": {
      const gateways = (istio?.gateways ?? DEFAULT_GATEWAYS).map((one) =>
        one.includes("/") ? `gateway ${one}` : `gateway ${namespace}/${one}`,
      );
      return at(gateways);
    }
    case "gatewayApi": {
      const gateways = (gatewayApi?.parentRefs ?? []).map((ref) =>
        [`Gateway ${ref.namespace ?? namespace}/${ref.name}`, ref.sectionName ?? [], ref.port ?? []].flat().join(":"),
      );
      return at(gateways);
    }
    case "ingress":
      return at([`the ${ingress?.ingressClassName ?? "default"} ingress class`]);
    case "none":
      return [];
  }
}

export function virtualServiceSpec(route: Route): Fields {
  const prefix = prefixOf(route);
  // Istio's prefixes are plain text, so one without the slash would also capture /sparkhistory/team-b.
  const match = [{ uri: { prefix: `${prefix}/` } }, ...(prefix === "" ? [] : [{ uri: { exact: prefix } }])];
  const destination = { host: serviceHost(route), port: { number: PORT } };
  return {
    hosts: route.hosts ?? ["*"],
    gateways: route.istio?.gateways ?? DEFAULT_GATEWAYS,
    http: [{ match, rewrite: { uri: "/" }, route: [{ destination }] }],
  };
}

export function envoyFilterSpec(route: Route): Fields {
  const filter = {
    name: "envoy.filters.network.http_connection_manager",
    subFilter: { name: "envoy.filters.http.router" },
  };
  const lua = {
    "@type": "type.googleapis.com/envoy.extensions.filters.http.lua.v3.Lua",
    inlineCode: redirectScript(prefixOf(route)),
  };
  return {
    workloadSelector: { labels: selectorLabels(route.name, route.namespace) },
    configPatches: [
      {
        applyTo: "HTTP_FILTER",
        match: { context: "SIDECAR_INBOUND", listener: { portNumber: PORT, filterChain: { filter } } },
        patch: { operation: "INSERT_BEFORE", value: { name: "envoy.lua", typed_config: lua } },
      },
    ],
  };
}

/** Each replica parses an application for itself, so a browser should stay with one. */
export function destinationRuleSpec(route: Route): Fields {
  const httpCookie = { name: "spark-history-replica", path: route.path, ttl: "3600s" };
  return { host: serviceHost(route), trafficPolicy: { loadBalancer: { consistentHash: { httpCookie } } } };
}

export function httpRouteSpec({ name, path, hosts, gatewayApi }: Route): Fields {
  const strip = { type: "URLRewrite", urlRewrite: { path: { type: "ReplacePrefixMatch", replacePrefixMatch: "/" } } };
  return {
    parentRefs: gatewayApi?.parentRefs,
    hostnames: hosts,
    rules: [
      {
        matches: [{ path: { type: "PathPrefix", value: path } }],
        filters: path === "/" ? undefined : [strip],
        backendRefs: [{ name, port: PORT }],
      },
    ],
  };
}

function nginxStrips({ path, ingress }: Route): boolean {
  return path !== "/" && ingress?.rewrite !== "none";
}

export function rewriteAnnotations(route: Route): Record<string, string> {
  const rewrite = {
    "nginx.ingress.kubernetes.io/use-regex": "true",
    "nginx.ingress.kubernetes.io/rewrite-target": "/$2",
  };
  return nginxStrips(route) ? rewrite : {};
}

export function ingressSpec(route: Route): Fields {
  const { ingressClassName, tlsSecretName } = route.ingress ?? {};
  const host = route.hosts?.find((one) => one !== "*");
  // The dot is the only character of a valid path that is special in a regular expression.
  const match = nginxStrips(route)
    ? { path: `${route.path.replaceAll(".", "[.]")}(/|$)(.*)`, pathType: "ImplementationSpecific" }
    : { path: route.path, pathType: "Prefix" };
  const backend = { service: { name: route.name, port: { number: PORT } } };
  return {
    ingressClassName,
    tls: tlsSecretName === undefined ? undefined : [{ hosts: host && [host], secretName: tlsSecretName }],
    rules: [{ host, http: { paths: [{ ...match, backend }] } }],
  };
}
