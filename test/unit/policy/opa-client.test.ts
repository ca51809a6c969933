import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readConfigFile } from "../../../sdk/policy/config-file";
import { endpointOf } from "../../../sdk/policy/endpoint";
import { askEngine, readPolicy, retryDelay } from "../../../sdk/policy/opa-client";
import { reply, useFakeEngine, type Respond } from "./fake-engine";

const engine = useFakeEngine();
// A request that timed out may arrive during a later test, which must not count it.
const slowEngine = useFakeEngine();
const pod = { apiVersion: "v1", kind: "Pod", metadata: { name: "web" } };
const folder = mkdtempSync(join(tmpdir(), "plumbline-policy-"));
afterAll(() => rmSync(folder, { recursive: true }));

function configFile(server: string, rest = "retryBackoff: 1"): string {
  const kubeconfig = {
    "current-context": "opa",
    contexts: [{ name: "opa", context: { cluster: "opa", user: "deployer" } }],
    clusters: [{ name: "opa", cluster: { server } }],
    users: [{ name: "deployer", user: { token: "s3cret" } }],
  };
  writeFileSync(join(folder, "opa.kubeconfig"), JSON.stringify(kubeconfig));
  writeFileSync(join(folder, "config.yaml"), `kubeconfig: opa.kubeconfig\n${rest}\n`);
  return join(folder, "config.yaml");
}

describe.each([
  ["v0", "url"],
  ["v1", "url"],
  ["v0", "configFile"],
  ["v1", "configFile"],
])("the %s API, by %s", (api, route) => {
  const path = `/${api}/data/kubernetes/placement`;
  const decide = (document: unknown) => reply(200, api === "v1" ? { result: document, decision_id: "1" } : document);

  function ask(script: Respond[], timeout?: number, asked = engine) {
    asked.script = script;
    const url = asked.origin + path;
    const endpoint =
      route === "url"
        ? endpointOf({ url, token: "s3cret\n", retryBackoff: 1, timeout })
        : endpointOf({ timeout }, readConfigFile(configFile(url)));
    return askEngine(endpoint, pod);
  }

  test("the request is the object, with the token", async () => {
    await ask([decide({})]);
    expect(engine.received).toEqual([
      {
        method: "POST",
        path,
        body: api === "v1" ? { input: pod } : pod,
        headers: expect.objectContaining({ authorization: "Bearer s3cret", "content-type": "application/json" }),
      },
    ]);
  });

  test.each([
    ["an empty decision", {}, [], {}],
    ["null fields", { errors: null, annotations: null }, [], {}],
    ["annotations, beside other rules", { errors: [], annotations: { a: "1" }, helper: [1] }, [], { a: "1" }],
    ["errors, which drop the annotations", { errors: ["x", "y"], annotations: { a: "1" } }, ["x", "y"], {}],
  ])("reads %s", async (_name, document, errors, annotations) => {
    expect(await ask([decide(document)])).toEqual({ errors, annotations });
  });

  test.each<[string, Respond, string]>([
    ["404", reply(404, { code: "undefined_document", message: "missing" }), "policy decision is undefined"],
    ["an empty body", reply(200, ""), "it is empty"],
    ["204", reply(204, ""), "it is empty"],
    ["a body that is not JSON", reply(200, "<html>"), "it is not JSON"],
    ["null", decide(null), "not an object"],
    ["true", decide(true), "not an object"],
    ["a list", decide([]), "not an object"],
    ["errors as text", decide({ errors: "no" }), '"errors" is not a list of strings'],
    ["errors as false", decide({ errors: false }), '"errors" is not a list of strings'],
    ["errors as an old partial set", decide({ errors: { no: true } }), '"errors" is not a list of strings'],
    ["an error that is an object", decide({ errors: [{}] }), '"errors" is not a list of strings'],
    ["annotations as a list", decide({ annotations: [] }), '"annotations" is not an object'],
    ["an annotation that is a number", decide({ annotations: { a: 1 } }), 'the annotation "a" is not a string'],
    ["400", reply(400, { code: "invalid_parameter", message: "bad input" }), "HTTP 400 (bad input)"],
    ["403", reply(403, "Bearer s3cret is not welcome"), "HTTP 403"],
    ["a plain 503", reply(503, ""), "HTTP 503"],
    ["a redirect", reply(307, "", { location: "/elsewhere" }), "HTTP 307"],
  ])("%s denies, with no retry", async (_name, respond, message) => {
    const error = await ask([respond]).catch((thrown) => thrown);
    expect(error.message).toContain(message);
    expect(error.message).not.toContain("s3cret");
    expect(engine.received).toHaveLength(1);
  });

  const retriable: [string, Respond][] = [
    ["500", reply(500, "")],
    ["502", reply(502, "")],
    ["429", reply(429, "")],
    ["503 with Retry-After", reply(503, "", { "retry-after": "1" })],
    ["a reset connection", (response) => response.socket!.resetAndDestroy()],
  ];

  test.each(retriable)("%s denies after five attempts", async (_name, respond) => {
    await expect(ask([respond])).rejects.toThrow("after 5 attempts");
    expect(engine.received).toHaveLength(5);
  });

  test.each(retriable)("a decision after %s counts", async (_name, respond) => {
    const decision = await ask([respond, respond, decide({ annotations: { a: "1" } })]);
    expect(decision.annotations).toEqual({ a: "1" });
  });

  test.each<[string, Respond]>([
    ["no answer", () => undefined],
    ["an answer that never ends", (response) => response.writeHead(200).write("{")],
  ])("%s denies at the time limit", async (_name, respond) => {
    await expect(ask([respond], 50, slowEngine)).rejects.toThrow("did not answer within 50 ms");
  });
});

test("a v1 answer with no result is undefined", async () => {
  await expect(askEngine(endpointOf({ url: `${engine.origin}/v1/data/x` }), pod)).rejects.toThrow(
    "policy decision is undefined",
  );
});

test("the API is found behind a path prefix, and the first match counts", async () => {
  engine.script = [reply(200, { result: {} })];
  await askEngine(endpointOf({ url: `${engine.origin}/opa/v1/data/v0/data?strict-builtin-errors=true` }), pod);
  expect(engine.received[0]).toMatchObject({
    path: "/opa/v1/data/v0/data?strict-builtin-errors=true",
    body: { input: pod },
  });
});

test("a v1 answer to a URL that looks like v0 does not admit", async () => {
  engine.script = [reply(200, { result: { errors: [] } })];
  await expect(askEngine(endpointOf({ url: `${engine.origin}/decide` }), pod)).rejects.toThrow('wrapped in "result"');
});

test("each wait is half as long again, plus up to a fifth that does not compound", () => {
  expect([1, 2, 3, 4].map((attempt) => retryDelay(100, attempt, 0))).toEqual([100, 150, 225, 337.5]);
  expect([1, 2, 3, 4].map((attempt) => retryDelay(100, attempt, 1))).toEqual([120, 180, 270, 405]);
});

describe("reading the rules", () => {
  const read = (path: string, ...script: Respond[]) => {
    engine.script = script;
    return readPolicy(endpointOf({ url: engine.origin + path, retryBackoff: 1 }));
  };

  test("asks beside the decision's address, and never a plain webhook", async () => {
    expect(await read("/admit", reply(200, {}))).toEqual({ why: expect.stringContaining("not one of OPA's data API") });
    await read("/opa/v0/data/a/b?tenant=1", reply(404, ""));
    expect(engine.received).toMatchObject([{ method: "GET", path: "/opa/v1/policies?tenant=1" }]);
  });

  test.each<[number, unknown]>([
    [401, {}],
    [404, ""],
    [302, ""],
    [200, "<html>"],
    [200, { result: [] }],
  ])("HTTP %d with %j means that they are not shown", async (status, body) =>
    expect(await read("/v1/data/a", reply(status, body))).toHaveProperty("why"),
  );

  test.each([429, 500, 503])("HTTP %d is a failure", (status) =>
    expect(read("/v1/data/a", reply(status, ""))).rejects.toThrow(`HTTP ${status}`),
  );
});

describe("the configuration file", () => {
  test("cannot name plain http for secrets", () => {
    const config = readConfigFile(configFile("http://opa.test/v0/data/x"));
    expect(() => endpointOf({ secrets: "send" }, config)).toThrow("cross the network over plain http");
  });

  const backoffOf = (rest: string, retryBackoff?: number) =>
    endpointOf({ retryBackoff }, readConfigFile(configFile(`${engine.origin}/v0/data/x`, rest))).retryBackoff;

  test("retryBackoff is in milliseconds, 0 or absent means 100, and the option wins", () => {
    const backoffs = [
      backoffOf("retryBackoff: 250"),
      backoffOf("retryBackoff: 0"),
      backoffOf(""),
      backoffOf("retryBackoff: 250", 7),
    ];
    expect(backoffs).toEqual([250, 100, 100, 7]);
  });

  test.each([
    ["kubeconfig: opa.kubeconfig\nretryBackoff: -1", "retryBackoff: -1 is not valid"],
    ["kubeconfig: opa.kubeconfig\nretryBackoff: 1s", 'retryBackoff: "1s" is not valid'],
    ["kubeconfig: opa.kubeconfig\nretryBackof: 1", 'Did you mean "retryBackoff"?'],
    ['{"retryBackoff": 1}', "kubeconfig: must be the path"],
    ["", "kubeconfig: must be the path"],
    ["kubeconfig: nowhere", "There is no such file"],
    ["- a", "must hold one object"],
  ])("%j is refused", (text, message) => {
    const file = configFile(engine.origin);
    writeFileSync(file, text);
    expect(() => readConfigFile(file)).toThrow(message);
  });

  test("a missing file is refused", () => {
    expect(() => readConfigFile(join(folder, "absent.yaml"))).toThrow("there is no such file");
  });

  test("a server that names no decision is refused", () => {
    expect(() => endpointOf({}, readConfigFile(configFile(`${engine.origin}/v1/data`)))).toThrow("names no decision");
  });
});
