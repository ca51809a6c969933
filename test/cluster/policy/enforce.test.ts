import { testCluster } from "../../support/cluster";
import { exampleStack } from "../../support/example";
import { uniqueName } from "../../support/files";
import { Stack, succeeded } from "../../support/stack";
import { useFakeEngine } from "../../unit/policy/fake-engine";
import { startOpa, type Opa } from "./opa";

const policy = `package kubernetes.placement
annotations["tier"] := "gold"
errors contains reason if some reason in split(input.metadata.annotations.deny, ",")
`;
const imports = `
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import * as plumbline from "pulumi-plumbline";
const config = new pulumi.Config();
`;

const cluster = testCluster();
const relay = useFakeEngine();
let opa: Opa;
let url: string;

beforeAll(async () => {
  opa = await startOpa({ policies: { policy } });
  url = `${relay.origin}/v0/data/kubernetes/placement`;
});
afterAll(() => opa?.stop());
// Everything goes to the real OPA through a relay, which shows what the engine was sent.
beforeEach(() => {
  relay.script = [
    async (response, { method, path, body }) => {
      const answer = await fetch(opa.origin + path, { method, body: JSON.stringify(body) });
      response.writeHead(answer.status).end(await answer.text());
    },
  ];
});

const inputs = () => relay.received.flatMap(({ body }) => body ?? []);
const asked = () =>
  inputs()
    .map(({ kind, metadata }) => `${kind} ${metadata.name ?? metadata.generateName}`)
    .sort();

describe("in an ordinary program", () => {
  const program = `${imports}
if (config.get("guard") === "before") plumbline.guard();
plumbline.enforceSchedulingPolicy({ url: config.require("url"), token: pulumi.secret("t0ken") });
if (config.get("guard") === "after") plumbline.guard();

const annotations = { tier: "tin", team: "shop", deny: config.get("deny") };
const plain = new k8s.core.v1.ConfigMap("plain", { metadata: { name: "plain", annotations }, data: { key: pulumi.secret("hunter2") } });
new k8s.core.v1.ConfigMap("later", { metadata: { name: "later" }, data: { of: plain.id } });
new k8s.core.v1.Secret("db", { stringData: { password: "hunter2" } });
new k8s.helm.v4.Chart("chart", { chart: "./chart", values: { password: pulumi.secret("swordfish") } });
new k8s.yaml.v2.ConfigGroup("group", {
  objs: [
    { apiVersion: "v1", kind: "Secret", metadata: { name: "from-yaml" }, stringData: { password: "hunter2" } },
    { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "from-yaml" }, data: { key: pulumi.secret("swordfish"), open: "yes" } },
  ],
});
`;
  const files = {
    "chart/Chart.yaml": "{apiVersion: v2, name: chart, version: 1.0.0}",
    "chart/templates/db.yaml":
      'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: from-chart}\ndata: {url: "app:{{ .Values.password }}@db"}',
  };
  let stack: Stack;
  let namespace: string;
  const plain = () => cluster.get({ apiVersion: "v1", kind: "ConfigMap", namespace, name: "plain" });

  beforeAll(async () => {
    namespace = await cluster.namespace("policy");
    stack = await Stack.create({ program, files, config: { url, "kubernetes:namespace": namespace } });
  });

  test("an object with an unknown value is deferred in a preview", async () => {
    const { text } = succeeded(await stack.preview());
    expect(text).toMatch(/ConfigMap \S*later: the scheduling policy's decision is deferred/);
    expect(asked()).toEqual([
      "ConfigMap from-chart",
      "ConfigMap from-yaml",
      "ConfigMap plain",
      "Secret db-",
      "Secret from-yaml",
    ]);
  });

  test("up asks once about each object, sends no secret, and merges the annotations", async () => {
    succeeded(await stack.up({ config: { guard: "before" } }));
    expect(asked()).toEqual([
      "ConfigMap from-chart",
      "ConfigMap from-yaml",
      "ConfigMap later",
      "ConfigMap plain",
      "Secret db-",
      "Secret from-yaml",
    ]);
    expect(JSON.stringify(relay.received)).not.toMatch(/hunter2|aHVudGVyMg|swordfish/);
    expect(inputs().map(({ data }) => data)).toEqual(
      expect.arrayContaining([{ key: "[secret]" }, { key: "[secret]", open: "yes" }, { url: "[secret]" }]),
    );
    expect(relay.received.filter(({ method }) => method === "GET")).toMatchObject([
      { path: "/v1/policies", headers: { authorization: "Bearer t0ken" } },
    ]);
    expect(relay.received[0]).toMatchObject({
      headers: { authorization: "Bearer t0ken" },
      body: { metadata: { namespace } },
    });
    expect(await plain()).toMatchObject({
      metadata: { annotations: { tier: "gold", team: "shop" } },
      data: { key: "hunter2" },
    });
    expect(JSON.stringify(await stack.export())).not.toMatch(/hunter2|aHVudGVyMg/);
  });

  test.each(["before", "after"])(
    "a guard called %s it holds the merged object to be the declared one",
    async (guard) => {
      await cluster.kubectl(["annotate", "--overwrite", "configmap/plain", "tier=tin"], { namespace });
      const { changes, text } = succeeded(await stack.preview({ config: { guard } }));
      expect(changes).toEqual({ "ConfigMap plain": "update" });
      expect(text).toMatch(/tier.*gold.*tin|tier.*tin.*gold/);
    },
  );

  test("a denial stops the write and gives every reason, also with the guard off", async () => {
    const { code, text } = await stack.up({
      config: { guard: "before", deny: "one,two" },
      env: { PLUMBLINE_MODE: "off" },
    });
    expect(text).toContain(`ConfigMap ${namespace}/plain is denied by the scheduling policy: reason(s): one; two`);
    expect(code).not.toBe(0);
    expect((await plain()).metadata.annotations.deny).toBeUndefined();
    expect(await cluster.list({ apiVersion: "v1", kind: "Event", namespace })).toMatchObject([
      { type: "Warning", source: { component: "schedulingpolicy" }, involvedObject: { name: "plain" } },
    ]);
  });

  test("a Helm Release is announced as unchecked, also with the guard off", async () => {
    stack.setProgram(`${imports}
plumbline.enforceSchedulingPolicy({ url: config.require("url") });
new k8s.helm.v3.Release("opaque", { chart: "./chart" });`);
    const { text } = succeeded(await stack.preview({ env: { PLUMBLINE_MODE: "off" } }));
    expect(text).toContain("Helm Release opaque is not checked by the scheduling policy");
    expect(asked()).toEqual([]);
  });
});

describe("in the program that installs the engine", () => {
  const program = `${imports}
const namespace = config.require("namespace");
const engine = new plumbline.PolicyEngine("opa", { namespace, createNamespace: true, token: "t0ken", policies: { p: "package p" } });
plumbline.enforceSchedulingPolicy({ url: engine.url.apply(() => config.require("url")), policyNamespace: namespace });

const labels = { "app.kubernetes.io/name": "opa", "app.kubernetes.io/instance": "opa" };
new k8s.core.v1.ConfigMap("opa-adopted", { metadata: { namespace, name: "adopted", labels } }, { parent: engine });
const lookalike = new pulumi.ComponentResource("plumbline:index:PolicyEngine", "other");
new k8s.core.v1.ConfigMap("other-policies", { metadata: { namespace, name: "lookalike", labels } }, { parent: lookalike });
new k8s.core.v1.ServiceAccount("opa", { metadata: { namespace, name: "opa", labels } }, { parent: engine });
`;
  let stack: Stack;
  beforeAll(async () => {
    stack = await Stack.create({ program, config: { url, namespace: uniqueName("opa") } });
  });

  test("the first preview defers, since there is no engine yet", async () => {
    expect(succeeded(await stack.preview()).text).toContain("deferred, since the policy's options are not known yet");
    expect(asked()).toEqual([]);
  });

  test("its children are exempt, and nothing that shares their labels, name or parent is", async () => {
    const { changes } = succeeded(await stack.up());
    expect(Object.keys(changes)).toEqual(
      expect.arrayContaining([
        "Namespace opa-namespace",
        "ConfigMap opa-in-force",
        "ConfigMap opa-policies",
        "Secret opa-token",
        "Deployment opa",
        "Service opa-service",
      ]),
    );
    expect(asked()).toEqual(["ConfigMap adopted", "ConfigMap lookalike", "ServiceAccount opa"]);
  });

  test("options that come from an object to be decided fail instead of hanging", async () => {
    stack.setProgram(`${imports}
const home = new k8s.core.v1.Namespace("home");
plumbline.enforceSchedulingPolicy({ url: config.require("url"), policyNamespace: home.metadata.name });`);
    const { code, text } = await stack.preview();
    expect(text).toContain("enforceSchedulingPolicy depends on it");
    expect(code).not.toBe(0);
  });
});

test("the engine is skipped until the example has put a policy in policyNamespace", async () => {
  const stack = await exampleStack("policy-engine");
  const { namespace } = stack;
  const source = `${imports}
plumbline.enforceSchedulingPolicy({ url: "${url}", policyNamespace: "${namespace}" });
new k8s.core.v1.ServiceAccount("app", { metadata: { name: "app" } });`;
  const app = await Stack.create({ program: source, config: { "kubernetes:namespace": namespace } });

  expect(succeeded(await app.preview()).text).toContain("The scheduling policy is skipped");
  expect(asked()).toEqual([]);
  succeeded(await stack.up());
  expect(await stack.outputs()).toEqual({ url: `http://opa.${namespace}.svc:8181/v1/data/kubernetes/placement` });
  succeeded(await app.preview());
  expect(asked()).toEqual(["ServiceAccount app"]);
});
