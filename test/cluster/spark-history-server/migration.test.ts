import { testCluster, waitFor } from "../../support/cluster";
import { awaitCollector, installCrd, installCrds, schemalessCrd } from "../../support/crds";
import { containerOf } from "../../support/spark-history-server";
import { Stack, succeeded } from "../../support/stack";

const cluster = testCluster();
const name = "sparkhistoryserver";
const image = "example.com/spark:3.2.1";

/** What the controller makes of a resource, under the field manager that its binary's name gives it. */
async function actAsController(resource: any): Promise<any[]> {
  const { apiVersion, kind, metadata: owner } = resource;
  const { namespace } = owner;
  const labels = { "app.kubernetes.io/name": name, "app.kubernetes.io/instance": namespace };
  const ownerReferences = [{ apiVersion, kind, name, uid: owner.uid, controller: true, blockOwnerDeletion: true }];
  const metadata = { name, namespace, ownerReferences };
  const container = {
    name,
    image,
    command: ["/bin/sh", "-c", "/opt/spark/bin/spark-class org.apache.spark.deploy.history.HistoryServer"],
    env: [{ name: "SPARK_NO_DAEMONIZE", value: "false" }],
    ports: [{ name: "historyport", containerPort: 18080 }],
    resources: { requests: { cpu: "100m", memory: "512Mi" }, limits: { cpu: "1000m", memory: "1Gi" } },
  };
  const template = { metadata: { labels }, spec: { serviceAccountName: "default-editor", containers: [container] } };
  const route = {
    match: [{ uri: { prefix: `/sparkhistory/${namespace}/` } }, { uri: { prefix: `/sparkhistory/${namespace}` } }],
    rewrite: { uri: "/" },
    route: [{ destination: { host: `${name}.${namespace}.svc.cluster.local`, port: { number: 18080 } } }],
  };
  const istio = { apiVersion: "networking.istio.io/v1alpha3", metadata };
  const objects = [
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { ...metadata, labels },
      spec: { replicas: 1, selector: { matchLabels: labels }, template },
    },
    {
      apiVersion: "v1",
      kind: "Service",
      metadata: { ...metadata, labels },
      spec: { selector: labels, ports: [{ name: "http", port: 18080, targetPort: "historyport" }] },
    },
    {
      ...istio,
      kind: "VirtualService",
      spec: { hosts: ["*"], gateways: ["kubeflow/kubeflow-gateway"], http: [route] },
    },
    {
      ...istio,
      kind: "EnvoyFilter",
      spec: { workloadSelector: { labels }, configPatches: [{ applyTo: "HTTP_FILTER" }] },
    },
  ];
  return Promise.all(objects.map((object) => cluster.create(object, { fieldManager: "manager" })));
}

test("the controller's objects are adopted in place, and outlive the old resource", async () => {
  await installCrds(cluster, ["virtualservices.networking.istio.io", "envoyfilters.networking.istio.io"]);
  await installCrd(cluster, schemalessCrd("sparkhistoryservers.platform.kubesoup.io", "SparkHistoryServer", ["v1"]));
  await awaitCollector(cluster, { apiVersion: "platform.kubesoup.io/v1", kind: "SparkHistoryServer" });
  const namespace = await cluster.namespace("spark-migration");
  await cluster.create({ apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "default-editor", namespace } });
  const resource = await cluster.create({
    apiVersion: "platform.kubesoup.io/v1",
    kind: "SparkHistoryServer",
    metadata: { name, namespace },
    spec: { image, bucket: "logs" },
  });
  const old = await actAsController(resource);
  const now = () => Promise.all(old.map((object) => cluster.get(object)));
  await waitFor("the old Pod", async () => (await now())[0].status.readyReplicas);
  // It has the same owner and is not adopted, so its end shows that the garbage collector has done its work.
  const witness = await cluster.create({
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name, namespace, ownerReferences: old[0].metadata.ownerReferences },
  });

  const stack = await Stack.create({
    files: { "server.yaml": await cluster.kubectl(["get", "sparkhistoryserver", name, "-o", "yaml"], { namespace }) },
    config: { adopt: true },
    program: `
      import { readFileSync } from "node:fs";
      import * as pulumi from "@pulumi/pulumi";
      import { SparkHistoryServer } from "pulumi-plumbline";

      const adopt = new pulumi.Config().requireBoolean("adopt");
      SparkHistoryServer.fromManifest(readFileSync("server.yaml", "utf8"), { args: { adopt } });
    `,
  });
  const versions = async () => (await now()).map(({ metadata }) => metadata.resourceVersion);
  const untouched = await versions();
  succeeded(await stack.preview());
  expect(await versions()).toEqual(untouched);

  succeeded(await stack.up());
  const [deployment, service, virtualService] = await now();
  expect(containerOf(deployment).env.map((variable: any) => variable.name)).not.toContain("SPARK_NO_DAEMONIZE");
  expect(containerOf(deployment).command[0]).toBe("/opt/spark/bin/spark-class");
  // A quarter of one replica rounds down, so the old Pod serves until the new one is ready.
  expect(deployment.spec.strategy.rollingUpdate).toEqual({ maxSurge: "25%", maxUnavailable: "25%" });
  expect(virtualService.spec.http[0].match[1]).toEqual({ uri: { exact: `/sparkhistory/${namespace}` } });
  expect(service.spec.clusterIP).toBe(old[1].spec.clusterIP);

  await cluster.delete(resource);
  await waitFor("the garbage collector", async () => (await cluster.get(witness)) === undefined);
  const identities = (objects: any[]) => objects.map(({ metadata }) => [metadata.uid, metadata.ownerReferences]);
  const adopted = old.map(({ metadata }) => [metadata.uid, undefined]);
  expect(identities(await now())).toEqual(adopted);
  succeeded(await stack.preview({ args: ["--expect-no-changes"] }));

  succeeded(await stack.up({ config: { adopt: false } }));
  expect(identities(await now())).toEqual(adopted);
});
