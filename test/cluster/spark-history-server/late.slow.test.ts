import { run } from "../../../dev/process";
import { testCluster } from "../../support/cluster";
import { Stack, succeeded } from "../../support/stack";

const cluster = testCluster();

const inline = `
  const program = async () => void require("./index.js");
  require("@pulumi/pulumi/automation")
    .LocalWorkspace.selectStack({ stackName: "test", projectName: "test", program }, { workDir: process.cwd() })
    .then(async (stack) => console.log((await stack[process.argv[2]]()).stdout))
    .catch((error) => (console.error(error), (process.exitCode = 1)));`;

const runInline = (stack: Stack, command: "preview" | "up") =>
  run(process.execPath, ["inline.js", command], { cwd: stack.directory, env: stack.env });

test("an inline program is warned of what is missing", async () => {
  const namespace = await cluster.namespace("spark");
  const stack = await Stack.create({
    config: { "kubernetes:namespace": namespace, "kubernetes:kubeconfig": cluster.kubeconfig },
    files: { "inline.js": inline },
    program: `
      import * as k8s from "@pulumi/kubernetes";
      import { SparkHistoryServer } from "pulumi-plumbline";
      const envFrom = [{ secretRef: { name: "absent" } }];
      const server = new SparkHistoryServer("history", { image: "spark", bucket: "logs", routing: "none", envFrom });
      // The warning has to wait for this, the program's last resource.
      new k8s.core.v1.Secret("last", { metadata: { name: "last" } }, { dependsOn: server });`,
  });
  const { text } = succeeded(await runInline(stack, "preview"));
  expect(text).toContain(`its Pods need ServiceAccount ${namespace}/default-editor, which does not exist`);
  expect(text).toContain(`its Pods need Secret ${namespace}/absent, which does not exist`);
});

test("an inline program adopts the controller's objects", async () => {
  const namespace = await cluster.namespace("spark");
  const labels = { "app.kubernetes.io/name": "history", "app.kubernetes.io/instance": namespace };
  const metadata = { name: "history", namespace, labels };
  const containers = [{ name: "history", image: "spark", env: [{ name: "OF_THE_CONTROLLER", value: "1" }] }];
  const spec = { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers } } };
  const old = await Promise.all(
    [
      { apiVersion: "apps/v1", kind: "Deployment", metadata, spec },
      {
        apiVersion: "v1",
        kind: "Service",
        metadata,
        spec: { selector: labels, ports: [{ name: "http", port: 18080 }] },
      },
      { apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "default-editor", namespace } },
    ].map((object) => cluster.create(object, { fieldManager: "manager" })),
  );
  const stack = await Stack.create({
    config: { "kubernetes:kubeconfig": cluster.kubeconfig },
    files: { "inline.js": inline },
    program: `
      import { SparkHistoryServer } from "pulumi-plumbline";
      const place = { name: "history", namespace: "${namespace}" };
      new SparkHistoryServer("history", { ...place, image: "spark", bucket: "logs", routing: "none", adopt: true });`,
  });
  succeeded(await runInline(stack, "up"));
  const deployment = await cluster.get(old[0]);
  expect(deployment.metadata.uid).toBe(old[0].metadata.uid);
  expect(JSON.stringify(deployment.spec)).not.toContain("OF_THE_CONTROLLER");
});

test("two servers on one HTTPRoute's path end the preview with a message", async () => {
  const stack = await Stack.create({
    config: { "kubernetes:namespace": await cluster.namespace("spark") },
    // A program that hangs over the error fills its memory. This ends it soon.
    env: { NODE_OPTIONS: "--max-old-space-size=512" },
    program: `
      import { SparkHistoryServer } from "pulumi-plumbline";
      const gatewayApi = { parentRefs: [{ name: "web" }] };
      for (const name of ["a", "b"]) new SparkHistoryServer(name, { image: "spark", logDirectory: "s3a://logs/" + name, gatewayApi });`,
  });
  const { code, text } = await stack.preview();
  expect(code).not.toBe(0);
  expect(text).toContain('SparkHistoryServer "b": path: SparkHistoryServer "a" is also served at');
});
