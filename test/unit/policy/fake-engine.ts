import * as http from "node:http";
import type { AddressInfo } from "node:net";

export interface Received {
  method: string;
  path: string;
  headers: http.IncomingHttpHeaders;
  body: any;
}

export type Respond = (response: http.ServerResponse, received: Received) => void;

export function reply(status: number, body: unknown, headers: Record<string, string> = {}): Respond {
  return (response) => response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
}

/** A loopback server for the file's tests, for the answers that a real OPA cannot be made to give. */
export function useFakeEngine() {
  const engine = { origin: "", received: [] as Received[], script: [] as Respond[] };
  const server = http.createServer(async (request, response) => {
    const chunks: Buffer[] = [];
    for await (const chunk of request) chunks.push(chunk);
    const received = {
      method: request.method!,
      path: request.url!,
      headers: request.headers,
      body: chunks.length === 0 ? undefined : JSON.parse(Buffer.concat(chunks).toString()),
    };
    // The last step of the script repeats.
    engine.script[Math.min(engine.received.push(received), engine.script.length) - 1]!(response, received);
  });
  beforeAll(async () => {
    await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
    engine.origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  });
  beforeEach(() => {
    engine.received = [];
    engine.script = [reply(200, {})];
  });
  afterAll(() => {
    server.closeAllConnections();
    server.close();
  });
  return engine;
}
