import * as pulumi from "@pulumi/pulumi";
import { isFields, type Fields } from "../kube/object";
import { isDeferred } from "../pulumi/outputs";
import { Problems } from "../validation/problems";
import { refuseUnknownKeys } from "../validation/spelling";
import { MAX_TIMER } from "./opa-client";

const KEYS = ["url", "token", "tls", "configFile", "retryBackoff", "timeout", "policyNamespace", "policyProvider"];
const TLS_KEYS = ["ca", "cert", "key", "serverName", "insecureSkipVerify"];
const EXAMPLE = "https://opa.example.com/v1/data/kubernetes/placement";

/** What is wrong with the engine's address. It is never quoted, since it may hold a password. */
export function urlFault(text: unknown): string | undefined {
  const url = typeof text === "string" && URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    return `is not an http or https URL. Give the decision's whole address, such as ${EXAMPLE}.`;
  }
  // The root document has no "errors" of its own, so it would admit everything.
  if (/\/v[01]\/data\/*$/.test(url.pathname)) return `names no decision. Add the policy's package, as in ${EXAMPLE}.`;
  return undefined;
}

export function checkMilliseconds(problems: Problems, path: string, value: unknown, least: number): void {
  if (value === undefined) return;
  if (typeof value === "number" && Number.isInteger(value) && value >= least && value <= MAX_TIMER) return;
  problems.invalid(path, value, `Give a whole number of milliseconds from ${least} to ${MAX_TIMER}.`);
}

/** Values are never shown here: any of them may be a secret. */
function checkValue(problems: Problems, path: string, value: unknown, pattern: RegExp, fix: string): void {
  if (value === undefined || isDeferred(value) || (typeof value === "string" && pattern.test(value))) return;
  problems.add(path, `is not valid. ${fix}`);
}

function checkTls(problems: Problems, { tls, url }: Fields): void {
  if (tls === undefined) return;
  if (!isFields(tls) || isDeferred(tls))
    return problems.add("tls", "is not a plain object. Its values may be Outputs.");
  refuseUnknownKeys(problems, "tls", tls, TLS_KEYS);
  for (const key of ["ca", "cert", "key"]) {
    checkValue(problems, `tls.${key}`, tls[key], /-----BEGIN /, "Give PEM text, not a path or base64.");
  }
  checkValue(problems, "tls.serverName", tls.serverName, /^\S+$/, "Give a host name.");
  if (!["undefined", "boolean"].includes(typeof tls.insecureSkipVerify) && !isDeferred(tls.insecureSkipVerify)) {
    problems.add("tls.insecureSkipVerify", "is not valid. Give true or false.");
  }
  if ((tls.cert === undefined) !== (tls.key === undefined)) problems.add("tls", "needs both cert and key, or neither.");
  if (typeof url === "string" && /^http:/i.test(url)) problems.add("tls", "has no effect on an http URL. Use https.");
}

/** Checks the options, passing over Outputs. It runs again when they have resolved. */
export function checkOptions(given: unknown): void {
  const problems = new Problems("enforceSchedulingPolicy");
  const options = isFields(given) ? given : {};
  const { url, configFile, policyNamespace, policyProvider } = options;
  refuseUnknownKeys(problems, "", options, KEYS);

  if (configFile !== undefined) {
    if (typeof configFile !== "string" || configFile === "") problems.add("configFile", "is not a path.");
    for (const key of ["url", "token", "tls"].filter((other) => options[other] !== undefined)) {
      problems.add(key, "cannot be given with configFile, whose kubeconfig has the address and the credentials.");
    }
  } else if (url === undefined) {
    problems.add("url", `is missing. Give an address such as ${EXAMPLE}, or a configFile.`);
  } else if (!isDeferred(url)) {
    const fault = urlFault(url);
    if (fault) problems.add("url", fault);
  }
  checkValue(problems, "token", options.token, /^\s*[!-~]+\s*$/, "Give printable ASCII with no space in it.");
  checkTls(problems, options);
  checkMilliseconds(problems, "retryBackoff", options.retryBackoff, 0);
  checkMilliseconds(problems, "timeout", options.timeout, 1);
  const namespace = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;
  checkValue(problems, "policyNamespace", policyNamespace, namespace, "Give the name of a namespace.");
  if (policyProvider !== undefined && !pulumi.Resource.isInstance(policyProvider)) {
    problems.add("policyProvider", "is not a Kubernetes provider.");
  }
  if (policyProvider !== undefined && policyNamespace === undefined) {
    problems.add("policyProvider", "has no effect without policyNamespace.");
  }
  problems.throwIfAny();
}
