import * as pulumi from "@pulumi/pulumi";
import fc from "fast-check";
import { readArtifactRepository } from "../../../sdk/components/spark-history-server/artifact-repository";
import { optionsVariable } from "../../../sdk/components/spark-history-server/render-properties";
import { valueOf } from "../../support/mocks";
import { containerOf, environmentOf, propertiesOf, render, splitOptions } from "../../support/spark-history-server";

const PROVIDER = "spark.hadoop.fs.s3a.aws.credentials.provider";
const secret = (key: string) => ({ name: "storage", key });
const fromSecret = (name: string, key: string) => ({ name, valueFrom: { secretKeyRef: secret(key) } });
const deploymentFor = async (args: object) => (await render({ bucket: undefined, ...args })).object("Deployment");

test.each([
  ["apache/spark:3.5.8", undefined, "com.amazonaws."],
  ["apache/spark:4.1.2-java21", undefined, "software.amazon.awssdk."],
  ["registry:4000/history:v7-spark4.0@sha256:00", undefined, "software.amazon.awssdk."],
  ["registry:4000/history:14469", undefined, "com.amazonaws."],
  ["registry/history:latest", "4", "software.amazon.awssdk."],
  ["registry/history:4.0.1", "3.5", "com.amazonaws."],
])("web identity for %s with sparkVersion %s comes from %s", async (image, sparkVersion, prefix) => {
  const properties = propertiesOf(await deploymentFor({ bucket: "logs", image, sparkVersion }));
  expect(properties[PROVIDER]!.slice(0, prefix.length)).toBe(prefix);
});

test("S3 keys come from a Secret, and an endpoint implies path-style access", async () => {
  const s3 = {
    endpoint: "http://minio:9000",
    region: "eu",
    accessKeySecret: secret("a"),
    secretKeySecret: secret("s"),
  };
  const deployment = await deploymentFor({ logDirectory: "s3a://b/events", s3 });
  expect(propertiesOf(deployment)).toMatchObject({
    "spark.hadoop.fs.s3a.endpoint": "http://minio:9000",
    "spark.hadoop.fs.s3a.endpoint.region": "eu",
    "spark.hadoop.fs.s3a.path.style.access": "true",
  });
  expect(propertiesOf(deployment)[PROVIDER]).toBeUndefined();
  expect(containerOf(deployment).env.slice(2)).toEqual([
    fromSecret("AWS_ACCESS_KEY_ID", "a"),
    fromSecret("AWS_SECRET_ACCESS_KEY", "s"),
  ]);
});

test("a GCS key file is mounted where the property says", async () => {
  const deployment = await deploymentFor({ logDirectory: "gs://b/events", gcs: { keyFileSecret: secret("sa") } });
  const [{ secret: source }] = deployment.spec.template.spec.volumes;
  expect(source).toMatchObject({ secretName: "storage", items: [{ key: "sa" }] });
  expect(propertiesOf(deployment)["spark.hadoop.fs.gs.auth.service.account.json.keyfile"]).toBe(
    `${containerOf(deployment).volumeMounts[0].mountPath}/${source.items[0].path}`,
  );
});

describe("Azure", () => {
  const logDirectory = "abfss://logs@account.dfs.core.windows.net/events";
  const identity = { tenantId: "tenant", clientId: "client" };
  const LABEL = "azure.workload.identity/use";

  test("workload identity labels the Pod, but not the selector", async () => {
    const deployment = await deploymentFor({ logDirectory, azure: identity });
    expect(deployment.spec.template.metadata.labels[LABEL]).toBe("true");
    expect(deployment.spec.selector.matchLabels[LABEL]).toBeUndefined();
    expect(propertiesOf(deployment)["spark.hadoop.fs.azure.account.oauth.provider.type"]).toMatch(/WorkloadIdentity/);
  });

  test.each([
    [{ ...identity, clientSecret: secret("k") }, "oauth2.client.secret", "AZURE_CLIENT_SECRET"],
    [{ accountKeySecret: secret("k") }, "key", "AZURE_STORAGE_KEY"],
  ])("%j puts only a variable's name on the command line", async (azure, property, variable) => {
    const deployment = await deploymentFor({ logDirectory, azure });
    expect(propertiesOf(deployment)[`spark.hadoop.fs.azure.account.${property}`]).toBe(`\${env.${variable}}`);
    expect(containerOf(deployment).env).toContainEqual(fromSecret(variable, "k"));
    expect(deployment.spec.template.metadata.labels[LABEL]).toBeUndefined();
  });
});

test("a volume claim and any other URI get no cloud settings", async () => {
  const volumeClaim = { claimName: "events", subPath: "spark", mountPath: "/logs" };
  const { object, value } = await render({ bucket: undefined, volumeClaim });
  expect(containerOf(object("Deployment")).volumeMounts[0]).toMatchObject({ mountPath: "/logs", subPath: "spark" });
  expect((await valueOf(value.eventLogConf))["spark.eventLog.dir"]).toBe("file:/logs");
  const hdfs = await deploymentFor({ logDirectory: "hdfs://name:8020/events" });
  expect(JSON.stringify([hdfs, object("Deployment")])).not.toContain("spark.hadoop");
});

test("credentials in sparkConf go to a Secret, and a new value rolls the Pods", async () => {
  const renderWith = (word: string) =>
    render({
      sparkConf: {
        "spark.hadoop.fs.s3a.secret.key": `plain-${word}`,
        "spark.custom.login": pulumi.secret(`output-${word}`),
        "spark.history.retainedApplications": "10",
      },
    });
  const first = await renderWith("hunter2");
  expect(JSON.stringify(first.objects.filter(({ kind }) => kind !== "Secret"))).not.toContain("hunter2");
  expect(first.object("Secret").stringData.value).toEqual({
    "spark.properties": "spark.custom.login=output-hunter2\nspark.hadoop.fs.s3a.secret.key=plain-hunter2\n",
  });
  expect(propertiesOf(first.object("Deployment"))["spark.history.retainedApplications"]).toBe("10");
  const template = async (word: string) => (await renderWith(word)).object("Deployment").spec.template;
  expect(await template("hunter2")).toEqual(first.object("Deployment").spec.template);
  expect(await template("hunter3")).not.toEqual(first.object("Deployment").spec.template);
});

test("any option comes back unchanged from the kubelet and the launcher", () => {
  const piece = fc.constantFrom("$", "(", ")", "$(A)", '"', "'", "\\", "\n", " ", "\t", "Xmx", "`", "é", "a", ";");
  const option = fc.array(piece).map((pieces) => `-Dk=${pieces.join("")}`);
  const property = fc.property(fc.array(option), (options) => {
    const env = [
      { name: "A", value: "expanded" },
      { name: "OPTS", value: optionsVariable(options) },
    ];
    const seen = environmentOf({ env }).OPTS!;
    expect(seen).not.toContain("Xmx");
    expect(splitOptions(seen)).toEqual(options);
  });
  fc.assert(property, { seed: 6, numRuns: 500 });
});

describe("Kubeflow's artifact ConfigMap", () => {
  const store = { endpoint: "seaweedfs.kubeflow:9000", insecure: true, bucket: "mlpipeline" };
  const keys = { accessKeySecret: secret("accesskey"), secretKeySecret: secret("secretkey") };
  const current = { "default-namespaced": JSON.stringify({ s3: { ...store, ...keys } }) };

  test.each([
    [
      "old",
      { "default-v1": "archiveLogs: true\ns3:\n  endpoint: s3.amazonaws.com\n  bucket: old\n" },
      { bucket: "old" },
    ],
    ["old, quoted", { "default-v1": 's3:\n  # bucket: no\n  bucket: "old" # yes\n' }, { bucket: "old" }],
    ["old, not YAML", { "default-v1": "s3:\n  keyFormat: {{pod.name}}/x\n  bucket: old\n" }, { bucket: "old" }],
    ["current", current, { bucket: "mlpipeline", s3: { endpoint: "http://seaweedfs.kubeflow:9000", ...keys } }],
    ["without S3", { "default-v1": "gcs:\n  bucket: other\n" }, undefined],
    ["empty", undefined, undefined],
  ])("is read in its %s form", (_form, data, expected) => {
    expect(readArtifactRepository({ data })).toEqual(expected);
  });

  test("names its own default key", () => {
    const metadata = { annotations: { "workflows.argoproj.io/default-artifact-repository": "mine" } };
    expect(readArtifactRepository({ metadata, data: { ...current, mine: "s3: {bucket: b}" } })?.bucket).toBe("b");
  });

  test("can be supplied by mocks", async () => {
    const outputs = ({ type }: { type: string }) => (type.endsWith(":ConfigMap") ? { data: current } : undefined);
    const { value } = await render({ bucket: undefined }, { outputs });
    expect((await valueOf(value.spec)).logDirectory).toBe("s3a://mlpipeline/pipelines/team/history");
  });
});
