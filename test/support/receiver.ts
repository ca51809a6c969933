import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export interface Received {
  url?: string;
  headers: IncomingHttpHeaders;
  body: string;
}

/** A webhook's receiver on loopback. Set `answer` to make it fail or hang. */
export async function startReceiver() {
  const server = createServer(async (request, response) => {
    const received = { url: request.url, headers: request.headers, body: await text(request).catch(() => "") };
    receiver.requests.push(received);
    receiver.answer(response);
    if (response.writableEnded && response.statusCode === 200) receiver.accepted.push(received);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const receiver = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/services/T0KEN-IN-PATH?key=T0KEN-IN-QUERY`,
    requests: [] as Received[],
    accepted: [] as Received[],
    answer: (response: ServerResponse): unknown => response.end("ok"),
    stop: () => server.close().closeAllConnections(),
  };
  return receiver;
}
