import { once } from "node:events";
import { readFileSync } from "node:fs";
import https from "node:https";
import type { AddressInfo } from "node:net";
import path from "node:path";
import type { TLSSocket } from "node:tls";
import { endpointOf, type PlainOptions } from "../../../sdk/policy/endpoint";
import { askEngine } from "../../../sdk/policy/opa-client";
import { testCluster } from "../../support/cluster";
import { examplePolicy, startOpa, type Opa } from "./opa";

const ask = (options: PlainOptions, input = {}) => askEngine(endpointOf({ retryBackoff: 1, ...options }), input);
const probes = `package probes
echo := input.answer
conflict := 1 if input.answer
conflict := 2 if input.answer
limit := {"annotations": {"limit": data.limits.replicas}}
`;

let opa: Opa;
beforeAll(async () => {
  opa = await startOpa({
    policies: { placement: examplePolicy, "probes.rego": probes },
    clusters: { east: { annotations: { "pci-certified": "true" } }, west: {} },
    data: { limits: { replicas: "9" } },
  });
});
afterAll(() => opa?.stop());

describe.each(["v0", "v1"])("a real OPA's %s API", (api) => {
  const at = (document: string) => ({ url: `${opa.origin}/${api}/data/${document}` });

  test("the example policy admits, annotates from the cluster data, and denies", async () => {
    const pci = { metadata: { annotations: { "requires-pci": "true" } } };
    const preferences = '{"clusters":{"east":{"weight":1}},"rebalance":true}';
    const placement = at("kubernetes/placement");
    expect(await ask(placement, { metadata: {} })).toEqual({ errors: [], annotations: {} });
    expect(await ask(placement, { ...pci, clusters: {} })).toEqual({
      errors: [],
      annotations: { "federation.kubernetes.io/deployment-preferences": preferences },
    });
    expect(await ask(placement, pci)).toEqual({
      errors: ["a PCI workload must be a PlacedDeployment"],
      annotations: {},
    });
  });

  test("other data is at the root", async () => {
    expect((await ask(at("probes/limit"))).annotations).toEqual({ limit: "9" });
  });

  test.each([
    ["probes/echo", {}, "policy decision is undefined"],
    ["no/such/package", {}, "policy decision is undefined"],
    ["probes/echo", { answer: true }, "malformed"],
    ["probes/echo", { answer: null }, "malformed"],
    ["probes/echo", { answer: { annotations: { a: 1 } } }, "malformed"],
    ["probes/conflict", { answer: true }, /HTTP 500 .*must not produce multiple outputs.* after 5 attempts/],
  ])("%s with %j denies", async (document, input, message) => {
    await expect(ask(at(document), input)).rejects.toThrow(message);
  });
});

test("the engine answers its probe, and lets nobody change its policies or data", async () => {
  const status = async (method: string, at: string, body?: string) =>
    (await fetch(opa.origin + at, { method, body })).status;
  expect(await status("GET", "/health")).toBe(200);
  expect(await status("PUT", "/v1/policies/open", "package open")).toBe(401);
  expect(await status("PUT", "/v1/data/kubernetes/clusters", "{}")).toBe(401);
});

describe("with TLS", () => {
  // The API server's own certificate is valid for 127.0.0.1, and its file ends with the authority's.
  const pem = (type: string) => readFileSync(path.join(testCluster().directory, "certs", `apiserver.${type}`), "utf8");

  test("an engine with a token and old Rego answers only those who have the token and trust it", async () => {
    const old = 'package kubernetes.placement\nerrors["no"] { input.bad }';
    const secured = await startOpa(
      { policies: { old }, regoVersion: "v0", token: "s3cret", tlsSecretName: "opa-tls" },
      { "tls.crt": pem("crt"), "tls.key": pem("key") },
    );
    const { url } = secured;
    const tls = { ca: pem("crt") };
    try {
      expect((await ask({ url, tls, token: "s3cret" }, { bad: true })).errors).toEqual(["no"]);
      expect((await ask({ url, tls: { insecureSkipVerify: true }, token: "s3cret" })).errors).toEqual([]);
      await expect(ask({ url, tls, token: "wrong" })).rejects.toThrow("HTTP 401");
      await expect(ask({ url, tls })).rejects.toThrow("HTTP 401");
      await expect(ask({ url, token: "s3cret" })).rejects.toThrow(/certificate/);
      await expect(ask({ url, tls: { ...tls, serverName: "other.test" } })).rejects.toThrow(/does not match/);
    } finally {
      await secured.stop();
    }
    await expect(ask({ url, tls })).rejects.toThrow(/cannot be reached: connect ECONNREFUSED [\d.:]+$/);
  });

  test("a client certificate is presented", async () => {
    const identity = { cert: pem("crt"), key: pem("key") };
    const server = https.createServer(
      { ...identity, requestCert: true, rejectUnauthorized: false },
      (request, response) => {
        const presented = (request.socket as TLSSocket).getPeerCertificate().subject !== undefined;
        response.end(JSON.stringify({ errors: presented ? [] : ["anonymous"] }));
      },
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    const url = `https://127.0.0.1:${(server.address() as AddressInfo).port}/v0/data/x`;
    try {
      expect((await ask({ url, tls: { ca: identity.cert, ...identity } })).errors).toEqual([]);
      expect((await ask({ url, tls: { ca: identity.cert } })).errors).toEqual(["anonymous"]);
    } finally {
      server.close().closeAllConnections();
    }
  });
});
