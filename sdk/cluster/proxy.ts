import type { Agent } from "node:http";
import { BlockList, isIP } from "node:net";
import { textAt } from "../kube/object";
import type { ResolvedCluster } from "./kubeconfig";

/* eslint-disable @typescript-eslint/no-require-imports -- Loaded only for a proxy. Inside Jest, import() fails. */
const socksAgent = () => require("socks-proxy-agent") as typeof import("socks-proxy-agent");
const httpAgents = () => require("hpagent") as typeof import("hpagent");
/* eslint-enable @typescript-eslint/no-require-imports */

/** The host's name or address, without the brackets of an IPv6 one. */
export function hostOf(server: URL): string {
  return server.hostname.replace(/^\[|\]$/g, "");
}

export function isLoopback(server: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(server.hostname);
}

/** The proxy that kubectl would use: the kubeconfig's `proxy-url`, or else that of the environment. */
export function proxyFor({ server, cluster }: ResolvedCluster): string | undefined {
  return textAt(cluster.fields, "proxy-url") || ambientProxy(server, process.env);
}

/** The proxy that `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` choose for a server. */
export function ambientProxy(server: URL, env: NodeJS.ProcessEnv): string | undefined {
  const proxy = server.protocol === "https:" ? env.HTTPS_PROXY || env.https_proxy : env.HTTP_PROXY || env.http_proxy;
  const exceptions = (env.NO_PROXY || env.no_proxy || "").toLowerCase().split(",");
  if (!proxy || isLoopback(server) || exceptions.some((entry) => covers(entry.trim(), server))) return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

/** @param options.timeoutMs the limit on one request */
export function proxyAgent(proxy: string, server: URL, options: { keepAlive: boolean; timeoutMs: number }): Agent {
  const { keepAlive, timeoutMs } = options;
  if (proxy.startsWith("socks")) {
    const { SocksProxyAgent } = socksAgent();
    // kubectl lets the proxy resolve names, which this library calls socks5h.
    return new SocksProxyAgent(proxy.replace(/^socks5:/, "socks5h:"), { keepAlive });
  }
  const { HttpProxyAgent, HttpsProxyAgent } = httpAgents();
  const ProxyAgent = server.protocol === "https:" ? HttpsProxyAgent : HttpProxyAgent;
  // Without this timeout, a CONNECT that the proxy never answers would outlive its request and keep the process alive.
  return new ProxyAgent({ keepAlive, proxy, timeout: timeoutMs + 500 });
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
