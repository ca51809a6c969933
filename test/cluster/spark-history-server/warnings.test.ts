import { testCluster } from "../../support/cluster";
import { installCrds } from "../../support/crds";
import { Stack, succeeded } from "../../support/stack";

const cluster = testCluster();

test("a preview warns of a catch-all route and of what is missing, and not of what the program creates", async () => {
  await installCrds(cluster, ["httproutes.gateway.networking.k8s.io"]);
  const namespace = await cluster.namespace("spark");
  await cluster.create({ apiVersion: "v1", kind: "Secret", metadata: { name: "there", namespace } });
  const stack = await Stack.create({
    config: { "kubernetes:namespace": namespace },
    files: {
      "chart/Chart.yaml": "{ apiVersion: v2, name: keys, version: 1.0.0 }",
      "chart/templates/secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata:\n  name: released\n",
    },
    program: `
      import * as k8s from "@pulumi/kubernetes";
      import * as pulumi from "@pulumi/pulumi";
      import { SparkHistoryServer } from "pulumi-plumbline";

      const server = (name: string, args: object, opts = {}) =>
        new SparkHistoryServer(name, { image: "spark", logDirectory: "s3a://logs/" + name, ...args }, opts);
      const keys = (name: unknown) => ({ accessKeySecret: { name, key: "id" }, secretKeySecret: { name, key: "key" } });
      const gatewayApi = { parentRefs: [{ name: "web" }] };
      const bare = { routing: "none", serviceAccountName: "default" };

      server("lost", { gatewayApi, path: "/", replicas: 2, s3: keys("absent") });
      server("tls", { serviceAccountName: "default", ingress: { tlsSecretName: pulumi.secret("hunter2-tls") } });
      const issued = { tlsSecretName: "coming", annotations: { "cert-manager.io/issuer": "ca" } };
      server("issued", { serviceAccountName: "default", path: "/issued", ingress: issued });
      server("whole", {
        gatewayApi,
        publicUrl: "https://spark.example.com",
        path: "/",
        serviceAccountName: "later",
        s3: keys("there"),
        envFrom: [{ secretRef: { name: new k8s.core.v1.Secret("auto").metadata.name } }],
        volumes: [{ name: "extra", secret: { secretName: "absent", optional: true } }],
        sparkConf: { "spark.ssl.keyPassword": "x" },
      });
      new k8s.core.v1.ServiceAccount("later", { metadata: { name: "later" } });

      const secret = (name: string) => ({ apiVersion: "v1", kind: "Secret", metadata: { name } });
      const group = new k8s.yaml.v2.ConfigGroup("keys", { objs: [secret("bundled")] });
      new k8s.yaml.ConfigGroup("old", { objs: [secret("legacy")] });
      const release = new k8s.helm.v3.Release("release", { chart: "./chart" });
      server("released", { ...bare, s3: keys("released") }, { dependsOn: release });
      new k8s.core.v1.SecretPatch("patch", { metadata: { name: "patched" } });
      group.urn.apply(() => new k8s.core.v1.Secret("late", secret("late") as {}));
      const envFrom = ["bundled", "legacy", "late", "patched"].map((name) => ({ secretRef: { name } }));
      server("bundles", { ...bare, envFrom });
      server("after", { ...bare, s3: keys("unbundled") }, { dependsOn: group });
    `,
  });
  const { diagnostics, text } = succeeded(await stack.preview());
  const warnings = diagnostics.filter(({ severity }) => severity === "warning").map(({ message }) => message);
  expect(warnings.sort()).toEqual([
    expect.stringContaining(`"after": its Pods need Secret ${namespace}/unbundled,`),
    expect.stringContaining(`"bundles": its Pods need Secret ${namespace}/patched,`),
    expect.stringContaining('"lost": its HTTPRoute has no session affinity'),
    expect.stringContaining(`"lost": its Pods need Secret ${namespace}/absent, which does not exist`),
    expect.stringContaining(`"lost": its Pods need ServiceAccount ${namespace}/default-editor, which does not exist`),
    expect.stringContaining('"lost": its route names no host and no path'),
    expect.stringContaining(`"tls": its Ingress needs Secret ${namespace}/`),
  ]);
  expect(text).not.toContain("hunter2");
});
