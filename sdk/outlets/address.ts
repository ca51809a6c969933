import { isIP, isIPv6 } from "node:net";
import { CommandError } from "../validation/problems";

export interface Address {
  host: string;
  port: number;
}

const ADDRESS = /^(?:(?:\[(?<ipv6>.+)\]|(?<name>[\w.-]*)):)?(?<port>\d{1,5})$/;

/** `9090`, `:9090`, `host:9090` or `[::1]:9090`. With no host it is loopback. */
export function parseAddress(text: string): Address {
  const { ipv6, name, port } = ADDRESS.exec(text)?.groups ?? {};
  if (port === undefined || Number(port) > 65_535 || (ipv6 !== undefined && !isIPv6(ipv6))) {
    const fix = "Give a port from 0 to 65535, alone or after a host: 9090, 0.0.0.0:9090 or [::1]:9090";
    throw new CommandError(`--listen does not take "${text}". ${fix}.`);
  }
  return { host: ipv6 ?? (name || "127.0.0.1"), port: Number(port) };
}

export function describeAddress({ host, port }: Address): string {
  return `${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

export function isLoopbackAddress(address: string): boolean {
  return /^(::1$|(::ffff:)?127\.)/.test(address);
}

/**
 * Whether a Host header is one that no web page can have. A page can point a name of its own at loopback, and then read
 * what is served there.
 */
export function isOwnHost(header: string, { host }: Address): boolean {
  const name = header.toLowerCase().replace(/\.?(:\d*)?$/, "");
  return isIP(name.replace(/^\[(.*)\]$/, "$1")) !== 0 || name === "localhost" || name === host.toLowerCase();
}
