import * as pulumi from "@pulumi/pulumi";
import { SparkHistoryServer } from "pulumi-plumbline";
import { underMocks, valueOf } from "../../support/mocks";
import { containerOf, environmentOf, MINIMAL, propertiesOf, render } from "../../support/spark-history-server";

const LABELS = { "app.kubernetes.io/name": "shs", "app.kubernetes.io/instance": "team" };
const RESOURCES = { requests: { cpu: "100m", memory: "512Mi" }, limits: { cpu: "1000m", memory: "1Gi" } };

describe("with the original resource's arguments", () => {
  test("it makes the controller's four objects, with its names, labels and defaults", async () => {
    const { objects, object } = await render();
    expect(objects.map(({ kind }) => kind).sort()).toEqual(["Deployment", "EnvoyFilter", "Service", "VirtualService"]);
    for (const { metadata } of objects) expect(metadata).toEqual({ name: "shs", namespace: "team", labels: LABELS });

    const deployment = object("Deployment");
    expect(deployment.spec).toMatchObject({
      replicas: 1,
      template: { spec: { serviceAccountName: "default-editor" } },
    });
    expect(deployment.spec.selector).toEqual({ matchLabels: LABELS });
    expect(containerOf(deployment)).toMatchObject({
      name: "shs",
      image: MINIMAL.image,
      imagePullPolicy: "IfNotPresent",
      command: ["/opt/spark/bin/spark-class", "org.apache.spark.deploy.history.HistoryServer"],
      ports: [{ name: "historyport", containerPort: 18080 }],
      resources: RESOURCES,
    });
    expect(propertiesOf(deployment)).toEqual({
      "spark.hadoop.fs.s3a.impl": "org.apache.hadoop.fs.s3a.S3AFileSystem",
      "spark.hadoop.fs.s3a.aws.credentials.provider": "com.amazonaws.auth.WebIdentityTokenCredentialsProvider",
      "spark.history.fs.logDirectory": "s3a://logs/pipelines/team/history",
      "spark.history.fs.cleaner.enabled": "true",
      "spark.history.fs.cleaner.maxAge": "30d",
      "spark.ui.proxyBase": "/sparkhistory/team",
      "spark.ui.proxyRedirectUri": "/",
    });
    expect(object("Service").spec).toEqual({
      selector: LABELS,
      ports: [{ name: "http", port: 18080, targetPort: "historyport", protocol: "TCP" }],
    });
  });

  test("the outputs give the URL, the defaults and the settings for jobs", async () => {
    const { value } = await render();
    expect(await valueOf(value.url)).toBe("/sparkhistory/team");
    expect(await valueOf(value.spec)).toEqual({
      ...MINIMAL,
      name: "shs",
      imagePullPolicy: "IfNotPresent",
      replicas: 1,
      serviceAccountName: "default-editor",
      resources: RESOURCES,
      cleaner: { enabled: true, maxAge: "30d" },
      logDirectory: "s3a://logs/pipelines/team/history",
      sparkVersion: "3.5",
      heap: "640m",
      restricted: true,
      routing: "istio",
      path: "/sparkhistory/team",
    });
    expect(await valueOf(value.eventLogConf)).toEqual({
      "spark.eventLog.enabled": "true",
      "spark.eventLog.dir": "s3a://logs/pipelines/team/history",
    });
  });

  test("Outputs render what plain values do", async () => {
    const plain = await render({ cleaner: { maxAge: "2d" } });
    const { objects } = await underMocks(() => {
      const args = Object.entries({ ...MINIMAL, name: "shs" }).map(([key, value]) => [key, pulumi.output(value)]);
      return new SparkHistoryServer("shs", { ...Object.fromEntries(args), cleaner: { maxAge: Promise.resolve("2d") } });
    });
    expect(objects).toEqual(expect.arrayContaining(plain.objects));
  });

  test("an unknown image leaves names, selectors and routes known", async () => {
    const plain = await render();
    const { object } = await underMocks(
      () => new SparkHistoryServer("shs", { ...MINIMAL, image: pulumi.output((pulumi as any).unknown) }),
      { preview: true },
    );
    expect(object("Deployment").spec.selector).toEqual({ matchLabels: LABELS });
    expect(object("Deployment").spec.template.metadata.labels).toEqual(LABELS);
    for (const kind of ["Service", "VirtualService", "EnvoyFilter"]) expect(object(kind)).toEqual(plain.object(kind));
  });
});

test.each([
  [{ limits: { memory: "512Mi" } }, undefined, "256m"],
  [{ limits: { memory: "1G" } }, undefined, "569m"],
  [{ limits: { memory: "8Gi" } }, undefined, "6g"],
  [{ requests: { cpu: "1" } }, undefined, "1g"],
  [{ limits: { memory: "4Gi" } }, "3Gi", "3g"],
])("resources %j and heap %s give a heap of %s", async (resources, heap, expected) => {
  const container = containerOf((await render({ resources, heap })).object("Deployment"));
  expect(container.resources).toEqual(resources);
  expect(environmentOf(container).SPARK_DAEMON_MEMORY).toBe(expected);
});

describe("several replicas", () => {
  const COMPACTION = "spark.history.fs.eventLog.rolling.maxFilesToRetain";

  test("only read, beside one cleaner that nothing else selects", async () => {
    const volumeClaim = { claimName: "events" };
    const { object } = await render({ replicas: 3, bucket: undefined, volumeClaim, sparkConf: { [COMPACTION]: "2" } });
    const [readers, cleaner] = [object("Deployment", "shs"), object("Deployment", "shs-cleaner")];
    expect([readers.spec.replicas, cleaner.spec.replicas]).toEqual([3, 1]);
    const enabled = "spark.history.fs.cleaner.enabled";
    expect(propertiesOf(readers)).toMatchObject({ [enabled]: "false", [COMPACTION]: "2147483647" });
    expect(propertiesOf(cleaner)).toMatchObject({ [enabled]: "true", [COMPACTION]: "2" });
    expect([readers, cleaner].map((each) => containerOf(each).volumeMounts[0].readOnly)).toEqual([true, undefined]);
    expect(cleaner.spec.strategy).toEqual({ type: "Recreate" });
    expect(cleaner.spec.template.metadata.labels).not.toMatchObject(LABELS);
    expect(object("PodDisruptionBudget").spec).toEqual({ maxUnavailable: 1, selector: { matchLabels: LABELS } });
    expect(object("DestinationRule").spec.host).toBe("shs.team.svc.cluster.local");
  });

  test("have no cleaner when nothing is to be cleaned", async () => {
    const { value } = await render({ replicas: 2, cleaner: { enabled: false } });
    expect(value.cleanerDeployment).toBeUndefined();
  });

  test("one replica that compacts stops before its successor starts", async () => {
    const { object } = await render({ sparkConf: { [COMPACTION]: "2" } });
    expect(object("Deployment").spec.strategy.rollingUpdate).toEqual({ maxSurge: 0, maxUnavailable: 1 });
  });
});

test("with no replicas, nothing cleans and nothing waits for a Pod", async () => {
  const { object } = await render({ replicas: 0 });
  expect(object("Deployment").spec.replicas).toBe(0);
  expect(object("Service").metadata.annotations).toEqual({ "pulumi.com/skipAwait": "true" });
});

describe("the Pod", () => {
  test("takes settings as they are, and leaves the user's objects alone", async () => {
    const passed = {
      nodeSelector: { pool: "tools" },
      tolerations: [{ key: "tools", operator: "Exists" }],
      imagePullSecrets: [{ name: "registry" }],
      priorityClassName: "low",
    };
    const args = {
      ...passed,
      podSpec: { runtimeClassName: "gvisor" },
      env: { TZ: "UTC" },
      volumes: [{ name: "scratch", emptyDir: { medium: "Memory" } }],
      volumeMounts: [{ name: "scratch", mountPath: "/tmp" }],
      labels: { team: "data" },
      podLabels: { tier: "ui" },
      podAnnotations: { note: "kept" },
      podSecurityContext: { runAsUser: 1000 },
      livenessProbe: { exec: { command: ["true"] } },
    };
    const before = structuredClone(args);
    const deployment = (await render(args)).object("Deployment");
    expect(args).toEqual(before);
    expect(deployment.spec.template).toMatchObject({
      metadata: { labels: { ...LABELS, team: "data", tier: "ui" }, annotations: { note: "kept" } },
      spec: {
        ...passed,
        ...args.podSpec,
        volumes: args.volumes,
        securityContext: { runAsUser: 1000, runAsNonRoot: true },
      },
    });
    expect(containerOf(deployment).livenessProbe).toEqual(args.livenessProbe);
    expect(containerOf(deployment).volumeMounts).toEqual(args.volumeMounts);
    expect(environmentOf(containerOf(deployment)).TZ).toBe("UTC");
  });

  test("has no security context when it is not restricted", async () => {
    const deployment = (await render({ restricted: false })).object("Deployment");
    expect(JSON.stringify(deployment)).not.toContain("securityContext");
  });

  test("is probed by TCP behind a login filter", async () => {
    const { object } = await render({ sparkConf: { "spark.ui.filters": "org.apache.spark.ui.JWSFilter" } });
    expect(containerOf(object("Deployment")).livenessProbe.tcpSocket).toEqual({ port: "historyport" });
  });

  test("owns the disk store's claim, but never changes the group of the logs", async () => {
    const diskStore = { claimName: "store", maxDiskUsage: "5Gi" };
    const alone = (await render({ diskStore })).object("Deployment");
    expect(propertiesOf(alone)["spark.history.store.maxDiskUsage"]).toBe("5g");
    expect(alone.spec.template.spec.securityContext.fsGroup).toBe(185);
    expect(alone.spec.strategy.rollingUpdate.maxSurge).toBe(0);
    const beside = await render({ diskStore, bucket: undefined, volumeClaim: { claimName: "events" } });
    expect(beside.object("Deployment").spec.template.spec.securityContext.fsGroup).toBeUndefined();
  });
});

test("the editor role is opt-in, and covers the kinds that were made", async () => {
  const role = (await render({ kubeflowEditorRole: true })).object("ClusterRole");
  expect(role.metadata.name).toBe("spark-history-editor.team.shs");
  expect(role.metadata.labels["rbac.authorization.kubeflow.org/aggregate-to-kubeflow-edit"]).toBe("true");
  expect(role.rules.map(({ apiGroups, resources }: any) => [...apiGroups, ...resources])).toEqual([
    ["", "services"],
    ["apps", "deployments"],
    ["networking.istio.io", "envoyfilters", "virtualservices"],
  ]);
  const withoutIstio = (await render({ kubeflowEditorRole: true, ingress: {} })).object("ClusterRole");
  expect(withoutIstio.rules.flatMap(({ resources }: any) => resources)).toEqual([
    "services",
    "deployments",
    "ingresses",
  ]);
});

describe("fromManifest", () => {
  const MANIFEST = `
apiVersion: platform.kubesoup.io/v1
kind: SparkHistoryServer
metadata: { name: shs, namespace: team, uid: "1", resourceVersion: "7" }
spec:
  image: ${MINIMAL.image}
  bucket: logs
  serviceAccountName: ""
  replicas:
  cleaner: { enabled: false }
  resources: { limits: { cpu: 2, memory: 2Gi } }
status: {}
`;

  test("renders what the same arguments do", async () => {
    const expected = await render({ cleaner: { enabled: false }, resources: { limits: { cpu: "2", memory: "2Gi" } } });
    const { objects } = await underMocks(() => SparkHistoryServer.fromManifest(MANIFEST));
    expect(objects).toEqual(expect.arrayContaining(expected.objects));
  });

  test("takes an object, a name for the component, and more arguments", async () => {
    const manifest = {
      apiVersion: "platform.kubesoup.io/v1",
      kind: "SparkHistoryServer",
      metadata: { name: "shs" },
      spec: { image: MINIMAL.image, bucket: "logs" },
    };
    const { object } = await underMocks(() =>
      SparkHistoryServer.fromManifest("b", manifest, { args: { namespace: "b" } }),
    );
    expect(object("Deployment", "b").metadata).toMatchObject({ name: "shs", namespace: "b" });
  });

  test.each([
    [MANIFEST.replace("bucket:", "buckit:"), 'spec.buckit: is not a known key. Did you mean "bucket"?'],
    [MANIFEST.replace("kind: SparkHistoryServer", "kind: Pod"), 'kind: "Pod" is not valid'],
    [`${MANIFEST}---${MANIFEST}`, "has 2 documents"],
    [MANIFEST.replace(/ {2}image.*\n/, ""), "image: is missing"],
  ])("refuses a manifest that is wrong (%#)", async (manifest, message) => {
    await expect(underMocks(() => SparkHistoryServer.fromManifest(manifest))).rejects.toThrow(message);
  });
});
