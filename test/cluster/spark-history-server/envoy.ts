import http from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { mustRun } from "../../../dev/process";
import { condaProgram } from "../../../dev/toolchain/conda";
import { applyRoute } from "../../support/spark-history-server";

export const HOST = "kubeflow.example.com";

export function scriptOf(envoyFilter: any): string {
  return envoyFilter.spec.configPatches[0].patch.value.typed_config.inlineCode;
}

/** The Location that a response has after the script. It runs in LuaJIT, as it would in Envoy. */
export async function filterLocation(script: string, host: string, target: string, location?: string): Promise<string> {
  const args = [path.join(__dirname, "envoy-stub.lua"), host, target, ...(location === undefined ? [] : [location])];
  return mustRun(await condaProgram("luajit"), args, { input: script });
}

export interface Answer {
  status: number;
  location?: string;
  body: string;
}

/** One request to a loopback port, as a gateway that ends TLS for HOST would pass it on. */
export function get(port: number, target: string): Promise<Answer> {
  const headers = { host: HOST, "x-forwarded-proto": "https" };
  return new Promise((resolve, reject) => {
    const request = http.get({ host: "127.0.0.1", port, path: target, headers, agent: false }, (response) => {
      let body = "";
      response.setEncoding("utf8").on("data", (text) => (body += text));
      response.on("end", () => resolve({ status: response.statusCode!, location: response.headers.location, body }));
    });
    request.on("error", reject);
  });
}

/** Stands in for Istio's gateway and, given an EnvoyFilter, for the sidecar. */
export async function startGateway(backend: number, virtualService: any, envoyFilter?: any) {
  async function answer(url: string): Promise<Answer> {
    const target = applyRoute(virtualService, url);
    if (target === undefined) return { status: 404, body: "no route" };
    const answered = await get(backend, target);
    if (envoyFilter === undefined || answered.location === undefined) return answered;
    return { ...answered, location: await filterLocation(scriptOf(envoyFilter), HOST, target, answered.location) };
  }
  const server = http.createServer((request, response) => {
    answer(request.url!).then(
      ({ status, location, body }) => response.writeHead(status, location ? { location } : {}).end(body),
      (error) => response.writeHead(502).end(String(error)),
    );
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { port } = server.address() as AddressInfo;

  /** Follows redirects as a browser would, but sends every request to this gateway. */
  async function browse(target: string): Promise<Answer & { visited: string[] }> {
    const visited: string[] = [];
    for (let url = new URL(target, `https://${HOST}`); visited.length < 10;) {
      visited.push(url.href);
      const answered = await get(port, url.pathname + url.search);
      if (answered.location === undefined) return { ...answered, visited };
      url = new URL(answered.location, url);
    }
    throw new Error(`Too many redirects: ${visited.join(" ")}`);
  }
  return { browse, close: () => new Promise((resolve) => server.close(resolve)) };
}
