import { BlockList, isIP } from "node:net";
import { textAt } from "../kube/object";
import type { ResolvedCluster } from "./kubeconfig";

/** The host's name or address, without the brackets of an IPv6 one. */
export function hostOf(server: URL): string {
  return server.hostname.replace(/^\[|\]$/g, "");
}

export function isLoopback(server: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(server.hostname);
}

/** The proxy that kubectl would use: the kubeconfig's `proxy-url`, or else that of the environment. */
export function proxyFor(
  { server, cluster }: ResolvedCluster,
  env: NodeJS.ProcessEnv = process.env,
): string | undefined {
  const configured = textAt(cluster.fields, "proxy-url");
  if (configured) return configured;
  const proxy = server.protocol === "https:" ? env.HTTPS_PROXY || env.https_proxy : env.HTTP_PROXY || env.http_proxy;
  const exceptions = (env.NO_PROXY || env.no_proxy || "").toLowerCase().split(",");
  if (!proxy || isLoopback(server) || exceptions.some((entry) => covers(entry.trim(), server))) return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

function covers(entry: string, server: URL): boolean {
  const host = hostOf(server);
  if (entry === "*" || entry === host) return true;
  const [, network = "", bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (isIP(network) !== 0) {
    const family = isIP(network) === 4 ? "ipv4" : "ipv6";
    if (isIP(host) !== isIP(network) || Number(bits) > (family === "ipv4" ? 32 : 128)) return false;
    const range = new BlockList();
    range.addSubnet(network, Number(bits), family);
    return range.check(host, family);
  }
  const [, name = "", port] = /^\*?(.*?)(?::(\d+))?$/.exec(entry) ?? [];
  if (name === "" || (port && port !== (server.port || (server.protocol === "https:" ? "443" : "80")))) return false;
  return server.hostname === name || host.endsWith(name.startsWith(".") ? name : `.${name}`);
}
