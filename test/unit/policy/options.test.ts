import * as pulumi from "@pulumi/pulumi";
import { checkOptions } from "../../../sdk/policy/validate";

const url = "https://opa.example.com/v1/data/kubernetes/placement";
const pem = "-----BEGIN CERTIFICATE-----";

test.each([
  [undefined, "url: is missing"],
  [{ url: "opa:8181" }, "url: is not an http or https URL"],
  [{ url: "https://user:hunter2@opa.example.com/v1/data/" }, "url: names no decision"],
  [{ url, configFile: "c.yaml" }, "url: cannot be given with configFile"],
  [{ url, token: "" }, "token: is not valid"],
  [{ url, token: "hunter2\nhunter2" }, "token: is not valid"],
  [{ url, tls: { ca: "hunter2.pem" } }, "tls.ca: is not valid. Give PEM text"],
  [{ url, tls: { cert: pem } }, "needs both cert and key"],
  [{ url, tls: { insecureSkipVerify: "false" } }, "Give true or false"],
  [{ url: url.replace("https", "http"), tls: { ca: pem } }, "has no effect on an http URL"],
  [{ url, secrets: "show" }, 'secrets: "show" is not valid'],
  [{ url: url.replace("https", "http"), secrets: "send" }, "cross the network over plain http"],
  [{ url, tls: { insecureSkipVerify: true }, secrets: "send" }, "whose certificate is not verified"],
  [{ url, retryBackoff: -1 }, "retryBackoff: -1 is not valid"],
  [{ url, timeout: 0 }, "timeout: 0 is not valid"],
  [{ url, policyNamespace: "" }, "policyNamespace: is not valid"],
  [{ url, policyNamspace: "opa" }, 'Did you mean "policyNamespace"?'],
  [{ url, policyNamespace: "opa", policyProvider: "hunter2" }, "is not a Kubernetes provider"],
])("%j is refused, and no credential is shown", (options, message) => {
  expect(() => checkOptions(options)).toThrow(message);
  expect(() => checkOptions(options)).not.toThrow("hunter2");
});

test.each([url, "http://127.0.0.1:8181/v1/data/p", "http://localhost/v1/data/p"])("secrets may go to %s", (address) => {
  expect(() => checkOptions({ url: address, secrets: "send" })).not.toThrow();
});

test("Outputs pass until they resolve", () => {
  const later = pulumi.output("");
  expect(() => checkOptions({ url: later, token: later, tls: { ca: later }, policyNamespace: later })).not.toThrow();
});
