import type { Identity } from "./credentials";
import { ClusterError } from "./errors";
import type { Answer, Message, Wire } from "./wire";

export interface Redirectable extends Message {
  /** A redirect's status that is an answer in itself, and is not followed. */
  stopAt?: number;
}

/** One request of a chain of redirects. */
export interface Hop {
  url: URL;
  /** Whether it carries the user's token, client certificate and impersonation headers. */
  withCredentials: boolean;
}

/** As in Go's HTTP client. */
const MOST_REQUESTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
const ANONYMOUS: Identity = { headers: {} };

/** Sends a message, and follows its redirects. `onRedirect` is told of each before it is followed. */
export async function followRedirects(
  wire: Wire,
  message: Redirectable,
  identity: Identity,
  onRedirect?: (hop: Hop) => void,
): Promise<Answer> {
  let hop: Hop = { url: new URL(wire.server.origin + wire.pathOf(message)), withCredentials: true };
  let answer = await wire.exchange(message, identity);
  for (let sent = 1; ; sent++) {
    const next = nextHop(wire.server, hop, message, answer);
    if (!next) return answer;
    if (sent === MOST_REQUESTS) throw notFollowed(answer, `there were ${MOST_REQUESTS} redirects in a row`);
    hop = next;
    onRedirect?.(hop);
    answer = await wire.exchange(message, hop.withCredentials ? identity : ANONYMOUS, hop.url);
  }
}

/** Where an answer sends the request next. Undefined if it is not a redirect; an error if it is not safe to follow. */
export function nextHop(server: URL, from: Hop, { method, stopAt }: Redirectable, answer: Answer): Hop | undefined {
  const { status, location } = answer;
  if (!location || !REDIRECTS.includes(status) || status === stopAt) return undefined;
  const url = URL.canParse(location, from.url.href) ? new URL(location, from.url) : undefined;
  if (url?.protocol !== "https:" && url?.protocol !== "http:") throw notFollowed(answer, "its Location is not a URL");
  // Go's client does send a GET. Its answer would pass for the result of a write or a dry run that never happened.
  if (method !== "GET" && status < 307) throw notFollowed(answer, `it would turn the ${method} into a GET`);
  if (from.url.protocol === "https:" && url.protocol === "http:") throw notFollowed(answer, "it leads to plain HTTP");
  // Go's rule for the Authorization header: any port of the server's host or its subdomains, until the chain leaves them.
  const sameDomain = url.hostname === server.hostname || url.hostname.endsWith(`.${server.hostname}`);
  return { url, withCredentials: from.withCredentials && sameDomain };
}

function notFollowed({ status }: Answer, why: string): ClusterError {
  return new ClusterError(`a redirect (HTTP ${status}) was not followed, as ${why}`, { status, reason: "BadResponse" });
}
