import { ignoring } from "../../../dev/cluster/api";
import { testCluster } from "../../support/cluster";
import { installCrds } from "../../support/crds";
import { Stack, succeeded } from "../../support/stack";

const cluster = testCluster();

beforeAll(() =>
  installCrds(cluster, [
    "virtualservices.networking.istio.io",
    "gateways.networking.istio.io",
    "httproutes.gateway.networking.k8s.io",
  ]),
);

test("a new publicUrl updates each route's hosts, but for a path on Kubeflow's gateway", async () => {
  const namespace = await cluster.namespace("hosts");
  await cluster.create({ apiVersion: "v1", kind: "Namespace", metadata: { name: "kubeflow" } }).catch(ignoring(409));
  const gateway = await cluster.create({
    apiVersion: "networking.istio.io/v1",
    kind: "Gateway",
    metadata: { namespace: "kubeflow", name: "kubeflow-gateway" },
    spec: { servers: [{ hosts: ["*"], port: { name: "http", number: 80, protocol: "HTTP" } }] },
  });
  const stack = await Stack.create({
    config: { "kubernetes:namespace": namespace },
    program: `
      import * as pulumi from "@pulumi/pulumi";
      import { SparkHistoryServer } from "pulumi-plumbline";

      const routes = {
        kubeflow: { istio: { envoyFilter: false } },
        istio: { istio: { envoyFilter: false, gateways: ["edge/web"] } },
        gateway: { gatewayApi: { parentRefs: [{ name: "web" }] } },
        ingress: { ingress: { annotations: { "pulumi.com/skipAwait": "true" } } },
      };
      const publicUrl = new pulumi.Config().get("url");
      for (const [name, route] of Object.entries(routes)) {
        const common = { image: "spark", logDirectory: "s3a://logs/" + name, serviceAccountName: "default" };
        new SparkHistoryServer(name, { ...common, ...route, publicUrl });
      }
    `,
  });
  succeeded(await stack.up());
  const config = { url: "https://spark.example.com" };
  const { changes } = succeeded(await stack.up({ config }));
  expect(
    Object.entries(changes)
      .filter(([name]) => !name.startsWith("Deployment"))
      .sort(),
  ).toEqual([
    ["HTTPRoute gateway", "update"],
    ["Ingress ingress", "update"],
    ["VirtualService istio", "update"],
  ]);
  const columns = "custom-columns=:.metadata.name,:.spec.hosts[*],:.spec.hostnames[*],:.spec.rules[*].host";
  const table = await cluster.kubectl(["get", "virtualservice,httproute,ingress", "-o", columns], { namespace });
  expect(table.replaceAll("<none>", "").trim().split(/\s+/)).toEqual([
    ...["istio", "spark.example.com", "kubeflow", "*"],
    ...["gateway", "spark.example.com", "ingress", "spark.example.com"],
  ]);

  await cluster.delete(gateway);
  expect(succeeded(await stack.preview({ config })).changes).toEqual({ "VirtualService kubeflow": "update" });
});

test("neither a user who may not read Secrets nor a YAML program gets a false warning", async () => {
  const namespace = await cluster.namespace("quiet");
  const server = { image: "spark", bucket: "logs", namespace, routing: "none" };
  const rules = [{ apiGroups: ["", "apps"], resources: ["deployments", "services", "limitranges"], verbs: ["*"] }];
  const limited = await Stack.create({
    env: { KUBECONFIG: await cluster.kubeconfigFor({ namespace, rules }) },
    program: `new (require("pulumi-plumbline").SparkHistoryServer)("limited", {
      ...${JSON.stringify(server)}, envFrom: [{ secretRef: { name: "hidden" } }] });`,
  });
  const properties = {
    ...server,
    serviceAccountName: "${account.metadata.name}",
    sparkConf: { "spark.ssl.keyPassword": "x" },
    envFrom: [{ secretRef: { name: "absent" } }],
  };
  const resources = {
    account: { type: "kubernetes:core/v1:ServiceAccount", properties: { metadata: { name: "spark", namespace } } },
    yaml: { type: "plumbline:SparkHistoryServer", properties },
  };
  const packages = { plumbline: "./node_modules/pulumi-plumbline/plugin" };
  const yaml = await Stack.create({
    files: { "Pulumi.yaml": JSON.stringify({ name: "test", runtime: "yaml", packages, resources }) },
  });
  const missing = async (stack: Stack) => succeeded(await stack.preview()).text.match(/\S+ \S+(?=, which does not)/g);
  expect(await missing(limited)).toBeNull();
  expect(new Set(await missing(yaml))).toEqual(new Set([`Secret ${namespace}/absent`]));
});
