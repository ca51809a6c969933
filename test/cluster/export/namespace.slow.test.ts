import { rmSync } from "node:fs";
import { testCluster, waitFor } from "../../support/cluster";
import { installCrd, schemalessCrd } from "../../support/crds";
import { FaultProxy } from "../../support/fault-proxy";
import { tempDirectory, uniqueName } from "../../support/files";
import { helmIn, shopChart } from "../../support/helm";
import { configMap, deployment, pod, roleBinding, secret } from "../../support/objects";
import { Stack, succeeded } from "../../support/stack";
import { asAdmin, reportOf } from "../cli/support";
import { adopt, compileErrors, refsIn, runAdvice } from "./adopt";
import { generate, prepareNamespace } from "./generate";
import { WAYS } from "./round-trip";

const cluster = testCluster();

const create = (items: object[], verb = "create") =>
  cluster.kubectl([verb, "--validate=false", "-f", "-"], { input: { apiVersion: "v1", kind: "List", items } });

test("namesakes in two namespaces, and secrets in awkward places, are imported as they are", async () => {
  const namespaces = await Promise.all([cluster.namespace("one"), cluster.namespace("two")]);
  const batch = uniqueName("batch");
  const group = `${batch}.example.com`;
  await installCrd(cluster, schemalessCrd(`secrets.${group}`, "Secret", ["v1"]));
  const [word, pin] = ["tangerine-dream", "48151623"];
  const items = namespaces.flatMap((namespace): any[] => {
    const password = `pw '$(x)" of ${namespace}!`;
    const login = secret(namespace, "login", { password, word, pin, empty: "", "a.b": "first-of-two" });
    login.data = { binary: Buffer.from([0, 255, 10, 13, 10]).toString("base64") };
    login.metadata.annotations = { "example.com/note": `it is ${password}`, team: "shop" };
    const shell = pod(namespace, "shell");
    shell.metadata.labels = { [word]: "yes" };
    shell.metadata.annotations = { [`${word}.example.com/scrape`]: "true" };
    shell.spec.containers[0].args = ["--pin", pin];
    shell.spec.securityContext = { runAsUser: Number(pin) };
    const binding = roleBinding(namespace, "it's::$(odd) `name`", word);
    const custom = { apiVersion: `${group}/v1`, kind: "Secret", metadata: { namespace, name: "login" } };
    return [
      login,
      secret(namespace, "login.a", { b: "second-of-two" }),
      configMap(namespace, "files", { "app.ini": `[db]\r\npassword = ${password}\r\n\n`, plain: "text" }),
      configMap(namespace, "keyed", { [`${word}.conf`]: "a <b> & c\n", plain: "text" }),
      { ...custom, spec: { "a key's [odd] {name}.*": password } },
      shell,
      binding,
    ];
  });
  for (const { metadata } of items) metadata.labels = { ...metadata.labels, batch };
  await create(items, "apply");

  const { refs, stdout, printed } = await adopt(["-A", "-l", `batch=${batch}`]);
  expect(refs).toHaveLength(items.length);
  for (const text of [word, pin, "$(x)", "of-two"]) expect(printed).not.toContain(text);
  expect(compileErrors(stdout)).toEqual([]);
});

test("what kubectl's own commands made is adopted, and a release beside it is not", async () => {
  const namespace = await cluster.namespace("commands");
  const helm = await helmIn(namespace, 3);
  await helm("install", "released", tempDirectory(shopChart(`${namespace}.example.com`)));
  const lines = [
    "create deployment web --image app:1 --replicas 2 --port 80",
    "expose deployment web --type NodePort",
    "autoscale deployment web --min 2 --max 4",
    "set resources deployment web --limits cpu=0.5,memory=1Gi",
    "rollout restart deployment web",
    "create service clusterip headless --clusterip None",
    "create service externalname outside --external-name db.example.com",
    "create ingress web --rule shop.example.com/*=web:80",
    "create poddisruptionbudget web --selector app=web --min-available 1",
    "create quota counts --hard configmaps=50",
    "create serviceaccount robot",
    "create role reader --verb get --resource pods",
    "create rolebinding reader --role reader --user oncall@example.com",
    "create secret docker-registry pull --docker-username robot --docker-password a-pull-password",
    "create configmap empty",
    "create job migrate --image app:1 -- migrate up",
  ];
  for (const line of lines) await cluster.kubectl(line.split(" "), { namespace });
  const metadata = { namespace, name: "robot", annotations: { "kubernetes.io/service-account.name": "robot" } };
  const token = { apiVersion: "v1", kind: "Secret", metadata, type: "kubernetes.io/service-account-token" };
  await create([token]);
  await waitFor("the token", async () => (await cluster.get(token)).data);
  await cluster.kubectl(["rollout", "status", "deployment/web"], { namespace });
  const pods = () => cluster.list({ apiVersion: "v1", kind: "Pod", namespace, labelSelector: "app=web" });
  await waitFor("the old Pods to go", async () => (await pods()).length === 2);

  const { refs, stdout, stderr } = await adopt(["-n", namespace, "--all"]);
  // Two lines only edit, and the token and the Namespace have none.
  expect(refs).toHaveLength(lines.length);
  expect(stderr).toContain(`part of the Helm release ${namespace}/released`);
  expect(stderr).toContain("Secret (1): Helm's record");
  expect(compileErrors(stdout)).toEqual([]);
});

test("custom resources with defaults, and what is autoscaled, are adopted however they were made", async () => {
  const namespace = await cluster.namespace("custom");
  const apiVersion = `${namespace}.example.com/v1`;
  const crd: any = schemalessCrd(`pools.${namespace}.example.com`, "Pool", ["v1"]);
  const rule = { type: "object", properties: { to: { type: "string" }, weight: { type: "integer", default: 1 } } };
  const properties = { replicas: { type: "integer", default: 1 }, rules: { type: "array", items: rule } };
  crd.spec.versions[0].schema.openAPIV3Schema.properties = { spec: { type: "object", properties } };
  crd.spec.versions[0].subresources.scale = {
    specReplicasPath: ".spec.replicas",
    statusReplicasPath: ".status.replicas",
  };
  await installCrd(cluster, crd);
  for (const [index, way] of [...Object.values(WAYS), ["create", "--field-manager=python"]].entries()) {
    const metadata = { namespace, name: `pool-${index}` };
    const pool = { apiVersion, kind: "Pool", metadata, spec: { replicas: 3, rules: [{ to: "web" }] } };
    const web = deployment(namespace, `web-${index}`);
    web.spec.replicas = 2;
    const items = [pool, web].flatMap(({ apiVersion, kind, metadata }, at, both) => {
      const spec = { scaleTargetRef: { apiVersion, kind, name: metadata.name }, maxReplicas: 5 };
      return [both[at], { apiVersion: "autoscaling/v2", kind: "HorizontalPodAutoscaler", metadata, spec }];
    });
    await cluster.kubectl([...way, "--validate=false", "-f", "-"], {
      input: { apiVersion: "v1", kind: "List", items },
    });
  }
  expect((await adopt(["-n", namespace, "--all"])).refs).toHaveLength(17);
});

test("the program of generated objects compiles", async () => {
  const namespace = await prepareNamespace(cluster);
  const items = [71, 72, 73, 74, 75, 76].flatMap((seed) => generate(seed, namespace));
  const local = items.filter(({ kind, metadata }) => metadata.namespace && kind !== "Service");
  await create(local, "apply");
  const { stdout } = succeeded(await asAdmin(["export", "-n", namespace, "--all", "-o", "ts"]));
  expect(stdout.match(/ import: /g)!.length).toBeGreaterThan(local.length);
  expect(compileErrors(stdout)).toEqual([]);
});

test("the script takes no value from another object of the same name", async () => {
  const login = secret(await cluster.namespace("namesake"), "login", { password: "the-first-one" });
  await create([login]);
  const exported = succeeded(await asAdmin(["export", "secrets", "-n", login.metadata.namespace, "-o", "ts"]));
  await cluster.delete(login);
  const stack = await Stack.create({ program: exported.stdout });
  const absent = await runAdvice(stack, exported);
  await create([login]);
  const namesake = await runAdvice(stack, exported);
  expect(absent).toMatchObject({ code: 1, config: {}, stderr: expect.stringContaining("not found") });
  expect(namesake).toMatchObject({ code: 1, stderr: expect.stringContaining("login.password is not set") });
  expect(namesake.config).toEqual({});
});

test("undeclared objects join their stack, one cluster at a time", async () => {
  const [near, far, hidden] = await Promise.all(["near", "far", "hidden"].map((name) => cluster.namespace(name)));
  const proxy = await FaultProxy.start(cluster.kubeconfig);
  try {
    const kubeconfig = proxy.kubeconfig();
    const program = `
      const [k8s, pulumi] = [require("@pulumi/kubernetes"), require("@pulumi/pulumi")];
      require("pulumi-plumbline").guard();
      const provider = new k8s.Provider("far", { kubeconfig: ${JSON.stringify(kubeconfig)} });
      new k8s.core.v1.ConfigMap("settings", { metadata: { namespace: "${near}" }, data: { a: pulumi.secret("the-stacks-secret") } });
      new k8s.core.v1.ConfigMap("other", { metadata: { namespace: "${far}" } }, { provider });
      new k8s.core.v1.ConfigMap("hidden", { metadata: { namespace: pulumi.secret("${hidden}") } });`;
    const stack = await Stack.create({ program });
    succeeded(await stack.up());
    await create([near, far, hidden].map((it) => configMap(it, "settings", { copy: "the-stacks-secret" })));
    const options = { cwd: stack.directory, env: stack.env };
    const exported = (...args: string[]) =>
      asAdmin(["export", "--undeclared", "--stack", stack.name, ...args], options);

    expect(await exported()).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("in 2 clusters") });
    const distant = succeeded(await exported("--provider", "far"));
    expect(refsIn(distant.stdout).map(({ namespace }) => namespace)).toEqual([far]);
    expect(distant.stderr).toContain(`The objects are on ${proxy.url}`);

    const local = await exported("--provider", "default", "-o", "ts");
    expect([local.code, local.stderr]).toEqual([2, expect.stringContaining("a name that is secret")]);
    for (const text of [hidden, "the-stacks-secret"]) expect(local.text).not.toContain(text);
    const { config } = succeeded(await runAdvice(stack, local));
    stack.setProgram(`{${program}}\n${local.stdout}`);
    expect(succeeded(await stack.up({ config })).changes).toEqual({ [`ConfigMap ${near}/settings`]: "import" });
    const { code } = await reportOf(
      ["diff", "--undeclared", "--stack", stack.name, "--provider", "default", "-n", near],
      options,
    );
    expect(code).toBe(0);

    rmSync(kubeconfig);
    expect(await exported("-n", far)).toMatchObject({ code: 2, stderr: expect.stringContaining("kubeconfig") });
  } finally {
    await proxy.stop();
  }
});
