import { isLoopback } from "../cluster/proxy";
import { field, isFields, type Fields } from "../kube/object";
import { UNKNOWN } from "../kube/unknown";
import { mapDeferred } from "../pulumi/outputs";
import { providerResource } from "../pulumi/providers";
import {
  anything,
  isKnown,
  objectOf,
  objectOr,
  oneOf,
  plain,
  rule,
  secretRule,
  type Check,
} from "../validation/checks";
import { isDnsLabel } from "../validation/names";
import { Problems } from "../validation/problems";
import { MAX_TIMER } from "./opa-client";
import type { PolicyTls, SchedulingPolicyOptions } from "./options";
const EXAMPLE = "https://opa.example.com/v1/data/kubernetes/placement";

/** What is wrong with the engine's address. It is never quoted, since it may contain a password. */
export function urlFault(text: unknown): string | undefined {
  const url = typeof text === "string" && URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    return `is not an http or https URL. Give the decision's whole address, such as ${EXAMPLE}.`;
  }
  // The root document has no "errors" of its own, so it would admit everything.
  if (/\/v[01]\/data\/*$/.test(url.pathname)) return `names no decision. Add the policy's package, as in ${EXAMPLE}.`;
  return undefined;
}

/** Why secrets may not be sent to an engine. */
export function exposureOf(url: URL, skipsVerification: boolean): string | undefined {
  if (isLoopback(url) || (url.protocol === "https:" && !skipsVerification)) return undefined;
  const how = url.protocol === "https:" ? "to a server whose certificate is not verified" : "over plain http";
  return `"send" would let secrets cross the network ${how}. Use https with the engine's authority, or a tunnel on loopback.`;
}

const AT_ONCE = "is read when the function is called";

export function milliseconds(least: number): Check {
  return rule(
    (value) => typeof value === "number" && Number.isInteger(value) && value >= least && value <= MAX_TIMER,
    `Give a whole number of milliseconds from ${least} to ${MAX_TIMER}.`,
  );
}

function secretText(pattern: RegExp, fix: string): Check {
  return secretRule((value) => typeof value === "string" && pattern.test(value), fix);
}

const pem = secretText(/-----BEGIN /, "Give PEM text, not a path or base64.");

const tls = objectOr(
  objectOf<PolicyTls>(
    {
      ca: pem,
      cert: pem,
      key: pem,
      serverName: secretText(/^\S+$/, "Give a host name."),
      insecureSkipVerify: secretRule((value) => typeof value === "boolean", "Give true or false."),
    },
    (problems, path, { cert, key }) => {
      if ((cert === undefined) !== (key === undefined)) problems.add(path, "needs both cert and key, or neither.");
    },
  ),
  (problems, path, value) => {
    if (value !== undefined) problems.add(path, "is not a plain object. Its values may be Outputs.");
  },
);

function checkAcross(problems: Problems, _path: string, options: Fields): void {
  const { url, configFile, policyNamespace, policyProvider } = options;
  if (configFile !== undefined) {
    for (const key of ["url", "token", "tls"].filter((other) => options[other] !== undefined)) {
      problems.add(key, "cannot be given with configFile, whose kubeconfig has the address and the credentials.");
    }
  } else if (url === undefined) {
    problems.add("url", `is missing. Give an address such as ${EXAMPLE}, or a configFile.`);
  } else if (isKnown(url)) {
    const fault = urlFault(url);
    if (fault) problems.add("url", fault);
    else if (options.secrets === "send") {
      const exposure = exposureOf(new URL(String(url)), field(options.tls, "insecureSkipVerify") === true);
      if (exposure) problems.add("secrets", exposure);
    }
  }
  if (isFields(options.tls) && typeof url === "string" && /^http:/i.test(url)) {
    problems.add("tls", "has no effect on an http URL. Use https.");
  }
  if (policyProvider !== undefined && policyNamespace === undefined) {
    problems.add("policyProvider", "has no effect without policyNamespace.");
  }
}

const optionsCheck = objectOf<SchedulingPolicyOptions>(
  {
    url: anything,
    token: secretText(/^\s*[!-~]+\s*$/, "Give printable ASCII with no space in it."),
    tls,
    configFile: plain(secretText(/./, "Give a path."), AT_ONCE),
    retryBackoff: plain(milliseconds(0), AT_ONCE),
    timeout: plain(milliseconds(1), AT_ONCE),
    policyNamespace: secretRule(isDnsLabel, "Give the name of a namespace."),
    policyProvider: plain(providerResource, AT_ONCE),
    secrets: plain(oneOf("mask", "warn", "send"), AT_ONCE),
  },
  checkAcross,
);

/** Checks the options, passing over Outputs. It runs again when they have resolved. */
export function checkOptions(options: unknown): void {
  const problems = new Problems("enforceSchedulingPolicy");
  const known = mapDeferred(options, () => UNKNOWN);
  optionsCheck(problems, "", isFields(known) ? known : {});
  problems.throwIfAny();
}
