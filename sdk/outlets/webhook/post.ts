import * as http from "node:http";
import * as https from "node:https";
import { codeOf } from "../../cluster/errors";
import { ambientProxy, proxyAgent } from "../../cluster/proxy";

const TIMEOUT_MS = 15_000;

/** What became of a request. It has no word of the receiver's or of Node's, since either may quote the URL. */
export interface Outcome {
  /** Absent when there was no answer. */
  status?: number;
  retryAfter?: string;
  /** Absent when it was accepted. */
  failure?: string;
}

export type Post = (body: string, contentType: string, signal: AbortSignal) => Promise<Outcome>;

function outcomeOf({ statusCode: status = 0, headers }: http.IncomingMessage): Outcome {
  if (status >= 200 && status < 300) return { status };
  const failure = `HTTP ${status}${status >= 300 && status < 400 ? ", a redirect, which is not followed" : ""}`;
  return { status, retryAfter: headers["retry-after"], failure };
}

/** Sends one request, within a time limit, and never rejects. */
export function postTo(url: URL, timeoutMs = TIMEOUT_MS): Post {
  return async (body, contentType, signal) => {
    const headers = { "Content-Type": contentType, "User-Agent": "plumbline" };
    let timer: NodeJS.Timeout | undefined;
    try {
      const proxy = ambientProxy(url, process.env);
      // Each request has its own connection: one that is kept may be closing when it is next used.
      const agent = proxy ? proxyAgent(proxy, url, { keepAlive: false, timeoutMs }) : false;
      const options = { method: "POST", headers, signal, agent };
      return await new Promise<Outcome>((resolve, reject) => {
        const request = (url.protocol === "https:" ? https : http).request(url, options, (response) => {
          resolve(outcomeOf(response));
          response.destroy();
        });
        timer = setTimeout(() => {
          resolve({ failure: `no answer in ${timeoutMs / 1000} s` });
          request.destroy();
        }, timeoutMs);
        request.on("error", reject).end(body);
      });
    } catch (error) {
      return { failure: codeOf(error) };
    } finally {
      clearTimeout(timer);
    }
  };
}
