import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { codeOf } from "../cluster/errors";
import { remembered } from "../kube/lookup";
import { escapeText } from "../report/escape";
import { formatJson } from "../report/json";
import { CommandError } from "../validation/problems";
import { describeAddress, isLoopbackAddress, isOwnHost, type Address } from "./address";
import { formatMetrics, type Measured } from "./metrics";
import type { Log } from "./outlet";
import { reportOf, type Sight } from "./view";

/** A client that stops reading holds a copy of the report for this long. */
const IDLE_MS = 30_000;

interface Page {
  status: number;
  body: string | Buffer;
  headers?: Record<string, string>;
}

const plain = (status: number, ...lines: string[]): Page => ({ status, body: `${lines.map(escapeText).join("\n")}\n` });

const jsonOf = remembered((sight: Sight) => Buffer.from(formatJson(reportOf(sight))));

function report({ view }: Measured): Page {
  const sight = view.look();
  const body = jsonOf(sight);
  return { status: sight.doubts.length === 0 ? 200 : 503, body, headers: { "Content-Type": "application/json" } };
}

function health({ view }: Measured): Page {
  const { doubts } = view.health();
  return doubts.length === 0 ? plain(200, "ok") : plain(503, ...doubts);
}

function metrics(measured: Measured): Page {
  const headers = { "Content-Type": "text/plain; version=0.0.4; charset=utf-8" };
  return { status: 200, body: formatMetrics(measured), headers };
}

const PAGES = new Map<string, (measured: Measured) => Page>([
  ["/metrics", metrics],
  ["/healthz", health],
  // A restart would cure no blindness, and would tell all drift again.
  ["/livez", () => plain(200, "ok")],
  ["/report", report],
  ["/report.json", report],
  ["/", report],
]);

function pageFor({ method, url = "" }: IncomingMessage, measured: Measured): Page {
  const page = PAGES.get(url.replace(/\?.*/, ""));
  if (!page) return plain(404, `There is no such page. These exist: ${[...PAGES.keys()].join(" ")}`);
  if (method !== "GET" && method !== "HEAD") return { ...plain(405, "Use GET."), headers: { Allow: "GET, HEAD" } };
  return page(measured);
}

const CAUSES: Record<string, string> = {
  EADDRINUSE: "the port is in use. Give another, or 0 for any that is free",
  EACCES: "permission is denied. Give a port from 1024",
  EADDRNOTAVAIL: "that is not an address of this machine. Give 0.0.0.0 for all of them",
};

export interface Listener {
  url: string;
  close(): void;
}

export async function listen(address: Address, measured: Measured, log: Log): Promise<Listener> {
  const server = createServer().setTimeout(IDLE_MS);
  await once(server.listen(address), "listening").catch((error: unknown) => {
    throw new CommandError(`Cannot listen on ${describeAddress(address)}: ${CAUSES[codeOf(error)] ?? codeOf(error)}.`);
  });
  const { address: host, port } = server.address() as AddressInfo;
  server.on("error", (error) => log("warning", `Cannot accept a connection: ${codeOf(error)}.`));
  server.on("request", (request, response) => {
    const isAllowed = !isLoopbackAddress(host) || isOwnHost(request.headers.host ?? address.host, address);
    const { status, body, headers } = isAllowed
      ? pageFor(request, measured)
      : plain(403, "On loopback, ask for localhost or an IP address.");
    response.writeHead(status, {
      "Content-Type": "text/plain; charset=utf-8",
      "Content-Length": Buffer.byteLength(body),
      "Cache-Control": "no-store",
      "X-Content-Type-Options": "nosniff",
      ...headers,
    });
    response.end(body);
  });
  return { url: `http://${describeAddress({ host, port })}`, close: () => server.close().closeAllConnections() };
}
