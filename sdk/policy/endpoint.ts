import * as http from "node:http";
import * as https from "node:https";
import type * as pulumi from "@pulumi/pulumi";
import { Credentials } from "../cluster/credentials";
import { selectTarget } from "../cluster/kubeconfig";
import { Wire } from "../cluster/wire";
import type { Fields } from "../kube/object";
import { promptListener } from "../pulumi/log";
import { InputError } from "../validation/problems";
import type { AdmissionConfig } from "./config-file";
import { NoDecision, type Reply } from "./decision";
import type { Endpoint } from "./opa-client";
import type { SchedulingPolicyOptions } from "./options";
import { urlFault } from "./validate";

export type PlainOptions = pulumi.Unwrap<Omit<SchedulingPolicyOptions, "policyProvider">>;

type Route = Pick<Endpoint, "url" | "post">;

const DEFAULT_BACKOFF_MS = 100;
const DEFAULT_TIMEOUT_MS = 10_000;
const MAX_REPLY_BYTES = 16 * 2 ** 20;

async function readReply(response: http.IncomingMessage): Promise<Reply> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES) throw new NoDecision("the policy engine's answer is larger than 16 MiB");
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
  const options = { method: "POST", headers, ca, cert, key, rejectUnauthorized: !insecureSkipVerify };
  const transport = url.protocol === "https:" ? https : http;

  async function post(body: Fields): Promise<Reply> {
    const signal = AbortSignal.timeout(timeout);
    try {
      // Redirects are not followed: they would take the object and the token to a place that the user did not name.
      const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
        const request = transport.request(url, { ...options, ...(servername && { servername }), signal }, resolve);
        request.on("error", reject).end(JSON.stringify(body));
      });
      return await readReply(response);
    } catch (error) {
      throw signal.aborted ? Object.assign(new Error("timed out"), { reason: "TimedOut" }) : error;
    }
  }
  return { url, post };
}

function kubeconfigRoute(kubeconfig: string, timeout: number): Route {
  const target = selectTarget({ kubeconfig });
  const fault = urlFault(target.server.href);
  if (fault) throw new InputError(kubeconfig, [{ path: "server", message: fault }]);
  const credentials = new Credentials(target, timeout, promptListener());
  const wire = new Wire(target, timeout);

  async function post(body: Fields, renewed = false): Promise<Reply> {
    const identity = await credentials.current();
    const reply = await wire.exchange({ method: "POST", path: target.server.search, body }, identity);
    if (reply.status !== 401 || renewed) return reply;
    // A token from a file or a plugin can expire during a long update.
    credentials.expire(identity);
    return post(body, true);
  }
  return { url: target.server, post };
}

/** The endpoint that valid options describe. Nothing is sent yet. */
export function endpointOf(options: PlainOptions, config?: AdmissionConfig): Endpoint {
  const timeout = options.timeout ?? DEFAULT_TIMEOUT_MS;
  return {
    ...(config ? kubeconfigRoute(config.kubeconfig, timeout) : directRoute(options, timeout)),
    retryBackoff: options.retryBackoff || config?.retryBackoff || DEFAULT_BACKOFF_MS,
    timeout,
  };
}
