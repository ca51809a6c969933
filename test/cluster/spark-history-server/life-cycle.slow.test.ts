import { testCluster, waitFor } from "../../support/cluster";
import { installCrds } from "../../support/crds";
import { exampleStack } from "../../support/example";
import { uniqueName } from "../../support/files";
import { containerOf, propertiesOf } from "../../support/spark-history-server";
import { Stack, succeeded } from "../../support/stack";

const cluster = testCluster();
const NAME = "sparkhistoryserver";
const KINDS = {
  Deployment: "apps/v1",
  Service: "v1",
  VirtualService: "networking.istio.io/v1",
  EnvoyFilter: "networking.istio.io/v1alpha3",
};
const ALL_KINDS = "deploy,rs,pod,svc,secret,pdb,ingress,httproute,virtualservice,envoyfilter,destinationrule";

beforeAll(() =>
  installCrds(cluster, [
    "virtualservices.networking.istio.io",
    "envoyfilters.networking.istio.io",
    "destinationrules.networking.istio.io",
    "httproutes.gateway.networking.k8s.io",
  ]),
);

/** A namespace as a Kubeflow profile has it, which also enforces the restricted level. */
async function profile(artifacts?: Record<string, string>): Promise<string> {
  const namespace = await cluster.namespace("spark", { "pod-security.kubernetes.io/enforce": "restricted" });
  await cluster.create({ apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "default-editor", namespace } });
  const metadata = { name: "artifact-repositories", namespace };
  if (artifacts) await cluster.create({ apiVersion: "v1", kind: "ConfigMap", metadata, data: artifacts });
  return namespace;
}

const PROGRAM = `
  import * as pulumi from "@pulumi/pulumi";
  import { SparkHistoryServer } from "pulumi-plumbline";

  const config = new pulumi.Config();
  const namespace = config.require("namespace");
  const image = "apache/spark:4.1.2";
  const changed = config.getBoolean("changed");
  const server = new SparkHistoryServer("${NAME}", {
    namespace,
    image,
    ...(changed && { cleaner: { maxAge: "7d" }, path: "/moved/" + namespace, replicas: 2 }),
  });
  new SparkHistoryServer("gateway", {
    namespace: config.require("other"),
    image,
    gatewayApi: { parentRefs: [{ name: "web", namespace: "edge" }], hostnames: ["spark.example.com"] },
    diskStore: true,
    sparkConf: { "spark.ssl.keyPassword": pulumi.secret(changed ? "hunter3" : "hunter2") },
    initContainers: [{ name: "jars", image }],
    kubeflowEditorRole: true,
  });
  new SparkHistoryServer("ingress", {
    namespace: config.require("other"),
    image,
    volumeClaim: { claimName: "events" },
    // Nothing gives an Ingress an address here.
    ingress: { host: "spark.example.com", tlsSecretName: "tls", annotations: { "pulumi.com/skipAwait": "true" } },
  });
  export const { url, spec } = server;
`;

describe("from up to destroy", () => {
  let stack: Stack;
  let namespace: string;
  let other: string;
  const changed = { config: { changed: true } };
  const live = (kind: keyof typeof KINDS) => cluster.get({ apiVersion: KINDS[kind], kind, namespace, name: NAME });
  const uids = () => Promise.all(Object.keys(KINDS).map(async (kind: any) => (await live(kind)).metadata.uid));
  const otherDeployment = () =>
    cluster.get({ apiVersion: "apps/v1", kind: "Deployment", namespace: other, name: "gateway" });

  beforeAll(async () => {
    namespace = await profile({ "default-v1": "s3:\n  endpoint: s3.amazonaws.com\n  bucket: old-form\n" });
    other = await profile({ "default-namespaced": JSON.stringify({ s3: { bucket: "new-form" } }) });
    stack = await Stack.create({ program: PROGRAM, config: { namespace, other } });
  });

  test("up finds Kubeflow's bucket, and the Pods pass the restricted level", async () => {
    const { diagnostics, text } = succeeded(await stack.up());
    // Nothing would bind the claim here, and the provider would wait for one that exists.
    expect(diagnostics.filter(({ severity }) => severity === "warning").map(({ message }) => message)).toEqual([
      expect.stringContaining(`PersistentVolumeClaim ${other}/events, which does not exist`),
      expect.stringContaining(`Secret ${other}/tls, which does not exist`),
    ]);
    expect(text).not.toContain("hunter2");
    expect(await stack.outputs()).toMatchObject({ url: `/sparkhistory/${namespace}`, spec: { bucket: "old-form" } });
    expect((await live("Deployment")).status.readyReplicas).toBe(1);
    const directory = propertiesOf(await otherDeployment())["spark.history.fs.logDirectory"];
    expect(directory).toBe(`s3a://new-form/pipelines/${other}/history`);
  });

  test("changed arguments update in place and roll the Pods", async () => {
    const before = await uids();
    expect(succeeded(await stack.up(changed)).changes).toEqual({
      [`Deployment ${NAME}`]: "update",
      [`VirtualService ${NAME}`]: "update",
      [`EnvoyFilter ${NAME}`]: "update",
      [`Deployment ${NAME}-cleaner`]: "create",
      [`PodDisruptionBudget ${NAME}`]: "create",
      [`DestinationRule ${NAME}`]: "create",
      "Secret gateway-config": "replace",
      "Deployment gateway": "update",
    });
    expect(await uids()).toEqual(before);
    for (const { metadata } of [await live("Deployment"), await otherDeployment()]) {
      expect(metadata.annotations["deployment.kubernetes.io/revision"]).toBe("2");
    }
    const cleans = async () =>
      (await cluster.list({ apiVersion: "v1", kind: "Pod", namespace }))
        .map((pod) => propertiesOf({ spec: { template: pod } })["spark.history.fs.cleaner.enabled"])
        .sort();
    await waitFor("the old Pod to go", async () => (await cleans()).length === 3);
    expect(await cleans()).toEqual(["false", "false", "true"]);
  });

  test("every object passes strict field validation", async () => {
    const { resources } = (await stack.export({ showSecrets: true })).deployment;
    const objects = resources.filter(({ type }: any) => /^kubernetes:(?!core\/v1:Secret)/.test(type));
    expect(objects).toHaveLength(14);
    // The state holds what the program rendered for a custom kind, before the server pruned anything.
    const input = { apiVersion: "v1", kind: "List", items: objects.map(({ inputs }: any) => inputs) };
    const flags = ["--server-side", "--force-conflicts", "--dry-run=server", "--validate=strict"];
    expect(await cluster.tryKubectl(["apply", ...flags, "-f", "-"], { input })).toMatchObject({ code: 0, stderr: "" });
  });

  test("hand edits are found and repaired, and then the preview is quiet", async () => {
    const patch = (kind: string, op: string, path: string, value: unknown) =>
      cluster.kubectl(["patch", kind, NAME, "--type=json", "-p", JSON.stringify([{ op, path, value }])], { namespace });
    await cluster.kubectl(["set", "env", `deployment/${NAME}`, "DEBUG=1"], { namespace });
    await patch("service", "add", "/spec/externalIPs", ["192.0.2.1"]);
    await patch("virtualservice", "add", "/spec/exportTo", ["*"]);
    await patch("envoyfilter", "replace", "/spec/configPatches/0/match/context", "GATEWAY");

    const { changes, diagnostics } = succeeded(await stack.up(changed));
    const findings = diagnostics.map(({ message }) => message).filter((message) => message.includes("drift in"));
    expect(findings).toHaveLength(4);
    expect(changes).toEqual(Object.fromEntries(Object.keys(KINDS).map((kind) => [`${kind} ${NAME}`, "update"])));
    for (const found of ["DEBUG", "externalIPs", "exportTo", "configPatches"]) expect(findings.join()).toContain(found);
    expect(containerOf(await live("Deployment")).env).not.toContainEqual({ name: "DEBUG", value: "1" });
    expect((await live("Service")).spec.externalIPs).toBeUndefined();
    expect((await live("VirtualService")).spec.exportTo).toBeUndefined();
    expect((await live("EnvoyFilter")).spec.configPatches[0].match.context).toBe("SIDECAR_INBOUND");
    succeeded(await stack.preview({ ...changed, args: ["--expect-no-changes"] }));
  });

  test("destroy leaves nothing", async () => {
    const role = ["get", "clusterrole", `spark-history-editor.${other}.gateway`, "--ignore-not-found", "-o", "name"];
    expect(await cluster.kubectl(role)).not.toBe("");
    succeeded(await stack.destroy());
    expect(await cluster.kubectl(role)).toBe("");
    for (const each of [namespace, other]) {
      expect(await cluster.kubectl(["get", ALL_KINDS, "-o", "name"], { namespace: each })).toBe("");
    }
  });
});

test("a preview refuses what only the cluster or the rest of the program reveals", async () => {
  const namespace = await profile();
  const limits = [{ type: "Container", max: { memory: "768Mi" } }];
  await cluster.create({
    apiVersion: "v1",
    kind: "LimitRange",
    metadata: { name: "small", namespace },
    spec: { limits },
  });
  const stack = await Stack.create({
    config: { "kubernetes:namespace": namespace },
    program: `
      import * as pulumi from "@pulumi/pulumi";
      import { SparkHistoryServer } from "pulumi-plumbline";

      const fits = { image: "spark", bucket: "logs", resources: { limits: { memory: "512Mi" } } };
      for (const [index, args] of new pulumi.Config().requireObject<object[]>("servers").entries()) {
        const server = new SparkHistoryServer("server-" + index, { ...fits, ...args });
        // After a throw, a chain as long as this makes V8 search for a handler without end.
        for (let outputs: any = [server.url, server.eventLogConf], left = 8; left > 0; left--)
          outputs = pulumi.output(outputs).apply((same) => same);
      }
    `,
  });
  const refusal = async (...servers: object[]) => {
    const { code, text } = await stack.preview({ config: { servers } });
    expect(text).not.toContain("error serializing");
    return code === 0 ? "accepted" : text;
  };
  expect(await refusal({ resources: { limits: { memory: "1Gi" } } })).toMatch(/would reject it: .*768Mi/);
  expect(await refusal({ resources: {} })).toContain(
    "1g does not fit LimitRange small's default memory limit of 768Mi",
  );
  expect(await refusal({}, {})).toContain(`is also served at /sparkhistory/${namespace} on host *`);
  stack.setProgram(`const spec = { limits: [{ type: "Container", max: { memory: "2Gi" } }] };
    const limits = { metadata: { name: "small", annotations: { "pulumi.com/patchForce": "true" } }, spec };
    new (require("@pulumi/kubernetes").core.v1.LimitRange)("raised", limits);
    new (require("pulumi-plumbline").SparkHistoryServer)("fits", { image: "spark", bucket: "logs", routing: "none" });`);
  expect(await refusal()).toBe("accepted");
  stack.setProgram(`const { guard, SparkHistoryServer } = require("pulumi-plumbline");
    guard({ limitCheck: "fail" });
    new SparkHistoryServer("warned", { image: "spark", bucket: "logs", routing: "none", limitCheck: "warn" });`);
  const { diagnostics } = succeeded(await stack.preview());
  expect(diagnostics.filter(({ message }) => message.includes("768Mi"))).toHaveLength(1);
  stack.setProgram(
    `new (require("pulumi-plumbline").SparkHistoryServer)("lost", { image: "spark", limitCheck: "warn" })`,
  );
  expect(await refusal()).toContain(
    `bucket: is missing, and ConfigMap ${namespace}/artifact-repositories does not exist`,
  );
});

test("a preview passes while the namespace, its ConfigMap or the cluster does not exist yet", async () => {
  const stack = await Stack.create({
    program: `
      import * as k8s from "@pulumi/kubernetes";
      import * as pulumi from "@pulumi/pulumi";
      import { SparkHistoryServer } from "pulumi-plumbline";

      const namespace = new k8s.core.v1.Namespace("new", { metadata: { name: "${uniqueName("spark")}" } }).metadata.name;
      new SparkHistoryServer("new-namespace", { namespace, image: "spark" });
      const provider = new k8s.Provider("new", { kubeconfig: pulumi.output(pulumi.unknown) });
      new SparkHistoryServer("new-cluster", { image: "spark" }, { provider });
    `,
  });
  const { changes, text } = succeeded(await stack.preview());
  expect(changes).toMatchObject({ "Deployment new-namespace": "create", "Deployment new-cluster": "create" });
  expect(text).toContain("does not exist yet, so the bucket is not known");
});

test("the example deploys", async () => {
  const stack = await exampleStack("spark-history-server");
  succeeded(await stack.up());
  expect(await stack.outputs()).toEqual({
    url: `http://${NAME}.${stack.namespace}.svc:18080`,
    heap: "640m",
    eventLogConf: { "spark.eventLog.enabled": "true", "spark.eventLog.dir": "file:/var/spark-events" },
  });
});
