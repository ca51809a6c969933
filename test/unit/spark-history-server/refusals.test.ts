import { SecretSafeProblems } from "../../../sdk/validation/secret-safe-problems";
import { javaOptions } from "../../../sdk/components/spark-history-server/validate-options";
import { render } from "../../support/spark-history-server";

async function refusal(args: object): Promise<string> {
  return render(args).then(
    () => "accepted",
    (error: Error) => error.message,
  );
}

test.each([
  [{ image: undefined }, "image: is missing"],
  [{ image: "" }, 'image: "" is not valid'],
  [{ replica: 2 }, 'replica: is not a known key. Did you mean "replicas"?'],
  [{ replicas: Promise.resolve(2) }, "replicas: decides which resources exist"],
  [{ name: "9lives" }, "starting with a letter"],
  [{ name: "x".repeat(60), replicas: 2 }, "at most 55 characters"],
  ...["30", "30 days", "0d", "-1d", "6M", "1.5h", "1w", "$(id)", "30d\n"].map((maxAge) => [
    { cleaner: { maxAge } },
    `cleaner.maxAge: ${JSON.stringify(maxAge)} is not valid`,
  ]),
  [{ sparkConf: { "spark.history.fs.update.interval": "soon" } }, '"soon" is not valid'],
  [{ javaOptions: ["-Xmx2g"] }, "javaOptions[0]: holds Xmx"],
  [{ env: { SPARK_DAEMON_JAVA_OPTS: "-Xmx2g" } }, "holds Xmx"],
  [{ env: [{ name: "SPARK_HISTORY_OPTS", value: "-Xmx2g" }] }, "env[0]: holds Xmx"],
  [{ sparkConf: { "spark.driver.extraJavaOptions": "-Xmx2g" } }, "holds Xmx"],
  [{ env: { SPARK_DAEMON_MEMORY: "2g" } }, "Use the argument heap"],
  [{ heap: "1g" }, "heap: 1g does not fit the default memory limit of 1Gi"],
  [{ heap: "4g", resources: { limits: { memory: "2Gi" } } }, "Set resources.limits.memory to at least 4288Mi"],
  [{ heap: "512" }, 'heap: "512" is not valid'],
  [{ resources: { limits: { memory: "512m" } } }, "is too small for a heap"],
  [{ resources: { limits: { memory: "lots" } } }, 'resources.limits.memory: "lots" is not valid'],
  [{ sparkConf: { "spark.history.store.hybridStore.enabled": "true" } }, "2g does not fit the heap of 640m"],
  [{ path: "/spark/history" }, 'such as path: "/spark/history-ui"'],
  [{ namespace: "proxy" }, 'the default path /sparkhistory/proxy has the segment "proxy"'],
  [{ publicUrl: "https://kf.example/history" }, 'publicUrl: the path /history has the segment "history"'],
  ...["spark", "/a//b", "/a/../b", '/a"b', "/a b", "/a\n"].map((path) => [{ path }, "path: "]),
  [{ publicUrl: "kf.example" }, "Give a URL"],
  [{ publicUrl: "https://kf.example/a", path: "/b" }, "ends in /a, but path is /b"],
  [{ routing: "gatewayApi" }, "gatewayApi: is missing"],
  [{ routing: "none", ingress: {} }, 'ingress: has no effect when routing is "none"'],
  [{ bucket: "s3://logs" }, "Give the bare name"],
  [{ bucket: 'logs"; $(id)' }, "Give the bare name"],
  [{ logDirectory: "gs://b/x" }, "logDirectory: cannot be given with bucket"],
  [{ gcs: {} }, "gcs: has no effect unless logDirectory starts with gs://"],
  [{ s3: { accessKeySecret: { name: "s", key: "k" } } }, "needs both"],
  [
    { bucket: undefined, logDirectory: "abfss://c@a/x", azure: { clientId: "c" } },
    "needs either tenantId and clientId",
  ],
  [{ sparkConf: { "spark.history.fs.cleaner.enabled": "true" } }, "Use the argument cleaner.enabled"],
  [{ sparkConf: { "fs.s3a.endpoint": "x" } }, 'start with "spark."'],
  [{ javaOptions: ["-Dspark.history.fs.cleaner.enabled=true"] }, "Put it in sparkConf"],
  [{ replicas: 2, diskStore: { claimName: "store" } }, "cannot be shared by replicas"],
  [{ podLabels: { "app.kubernetes.io/name": "x" } }, "is part of the selector"],
  [{ podSpec: { tolerations: [] } }, "has its own argument"],
  [{ adopt: true, namespace: undefined }, "namespace: says what to adopt"],
] as [object, string][])("%j is refused", async (args, message) => {
  expect(await refusal(args)).toContain(message);
});

test("every problem is reported at once", async () => {
  const message = await refusal({ image: undefined, cleaner: { maxAge: "soon" }, heap: "8g", path: "/proxy" });
  expect(message).toContain('SparkHistoryServer "shs" has 4 problems');
});

test.each([
  { bucket: undefined, logDirectory: "s3a://AKIA:hunter2/x@logs/events" },
  { bucket: "s3a://AKIA:hunter2@logs" },
  { s3: { endpoint: "https://admin:hunter2@minio" } },
  { s3: { accessKeySecret: "AKIA", secretKeySecret: "hunter2" } },
  { javaOptions: ["-Dspark.ssl.keyPassword=hunter2"] },
  { javaOptions: "-Djavax.net.ssl.keyStorePassword=hunter2" },
  { javaOptions: [["-Djavax.net.ssl.keyStorePassword=hunter2"]] },
  { javaOptions: ["-Djavax.net.ssl.keyStorePassword=hunter2"] },
  { javaOptions: ["-Daws.secretAccessKey=hunter2"] },
  { publicUrl: "https://me:hunter2@kf.example" },
])("a credential in %j is refused without being shown", async (args) => {
  const message = await refusal(args);
  expect(message).toMatch(/^SparkHistoryServer "shs"/);
  expect(message).not.toContain("hunter2");
});

test("a secret Java option is refused, and a path to a credential is not", () => {
  const problems = new SecretSafeProblems("shs", ["-Dpin=hunter2"]);
  javaOptions(problems, "javaOptions", ["-Daws.webIdentityTokenFile=/var/token", "-Dpin=hunter2"]);
  expect(() => problems.throwIfAny()).toThrow(
    /^shs: javaOptions\[1\]: holds a credential.*-XX:VMOptionsFile=<path>\.$/,
  );
});

test("a port, and an @ in the path after it, are no credential", async () => {
  expect(await refusal({ bucket: undefined, logDirectory: "hdfs://nn:8020/user/a@example.com/logs" })).toBe("accepted");
});
