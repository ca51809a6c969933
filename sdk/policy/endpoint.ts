import * as http from "node:http";
import * as https from "node:https";
import type * as pulumi from "@pulumi/pulumi";
import { Credentials } from "../cluster/credentials";
import { selectTarget } from "../cluster/kubeconfig";
import { Wire, type Message } from "../cluster/wire";
import type { Fields } from "../kube/object";
import { promptListener } from "../pulumi/log";
import { InputError } from "../validation/problems";
import type { AdmissionConfig } from "./config-file";
import { NoDecision, type Reply } from "./decision";
import type { Endpoint } from "./opa-client";
import type { SchedulingPolicyOptions } from "./options";
import { exposureOf, urlFault } from "./validate";

export type PlainOptions = pulumi.Unwrap<Omit<SchedulingPolicyOptions, "policyProvider">>;

type Route = Pick<Endpoint, "url" | "post" | "get">;

const DEFAULT_BACKOFF_MS = 100;
const DEFAULT_TIMEOUT_MS = 10_000;
/** A list of policies is some twenty times as large as their source. */
const MAX_REPLY_MIB = { POST: 16, GET: 256 };

async function readReply(response: http.IncomingMessage, maxMiB: number): Promise<Reply> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > maxMiB * 2 ** 20) throw new NoDecision(`the policy engine's answer is larger than ${maxMiB} MiB`);
    chunks.push(chunk);
  }
  const { statusCode: status = 0, headers } = response;
  return { status, retryAfter: headers["retry-after"], text: Buffer.concat(chunks).toString() };
}

/** Not through the cluster's client, which withholds a token from an `http` URL such as that of an in-cluster OPA. */
function directRoute({ url: address = "", token, tls = {} }: PlainOptions, timeout: number): Route {
  const url = new URL(address);
  const { ca, cert, key, serverName: servername, insecureSkipVerify } = tls;
  const headers = {
    "Content-Type": "application/json",
    Accept: "application/json",
    ...(token !== undefined && { Authorization: `Bearer ${token.trim()}` }),
  };
  const options = {
    headers,
    ca,
    cert,
    key,
    rejectUnauthorized: !insecureSkipVerify,
    ...(servername && { servername }),
  };
  const transport = url.protocol === "https:" ? https : http;

  async function exchange(method: "GET" | "POST", to: URL, body?: Fields): Promise<Reply> {
    const signal = AbortSignal.timeout(timeout);
    try {
      // Redirects are not followed: they would take the object and the token to a place that the user did not name.
      const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
        const request = transport.request(to, { ...options, method, signal }, resolve);
        request.on("error", reject).end(body && JSON.stringify(body));
      });
      return await readReply(response, MAX_REPLY_MIB[method]);
    } catch (error) {
      throw signal.aborted ? Object.assign(new Error("timed out"), { reason: "TimedOut" }) : error;
    }
  }
  return { url, post: (body) => exchange("POST", url, body), get: (to) => exchange("GET", to) };
}

function kubeconfigRoute(kubeconfig: string, timeout: number, sendsSecrets: boolean): Route {
  const target = selectTarget({ kubeconfig });
  const fault = urlFault(target.server.href);
  if (fault) throw new InputError(kubeconfig, [{ path: "server", message: fault }]);
  const exposure =
    sendsSecrets && exposureOf(target.server, target.cluster.fields["insecure-skip-tls-verify"] === true);
  if (exposure) throw new InputError("enforceSchedulingPolicy", [{ path: "secrets", message: exposure }]);
  const credentials = new Credentials(target, timeout, promptListener());
  const wire = new Wire(target, timeout);

  async function exchange(message: Message, to?: URL, renewed = false): Promise<Reply> {
    const identity = await credentials.current();
    const reply = await wire.exchange(message, identity, to);
    if (reply.status !== 401 || renewed) return reply;
    // A token from a file or a plugin can expire during a long update.
    credentials.expire(identity);
    return exchange(message, to, true);
  }
  return {
    url: target.server,
    post: (body) => exchange({ method: "POST", path: target.server.search, body }),
    get: (to) => exchange({ method: "GET", path: "" }, to),
  };
}

/** The endpoint that valid options describe. Nothing is sent yet. */
export function endpointOf(options: PlainOptions, config?: AdmissionConfig): Endpoint {
  const timeout = options.timeout ?? DEFAULT_TIMEOUT_MS;
  return {
    ...(config
      ? kubeconfigRoute(config.kubeconfig, timeout, options.secrets === "send")
      : directRoute(options, timeout)),
    retryBackoff: options.retryBackoff || config?.retryBackoff || DEFAULT_BACKOFF_MS,
    timeout,
  };
}
