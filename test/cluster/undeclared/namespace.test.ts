import { testCluster, waitFor } from "../../support/cluster";
import { FaultProxy, status } from "../../support/fault-proxy";
import { tempDirectory, uniqueName } from "../../support/files";
import { helmIn } from "../../support/helm";
import { Stack, succeeded } from "../../support/stack";
import { Watching } from "../../support/watching";
import { asAdmin, configMap, manifestFile, reportOf } from "../cli/support";
import { kubectlIn, RBAC, undeclaredIn } from "./support";

// One project with two stacks, neither of which uses this library.
const program = `
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";

const namespace = process.env.NAMESPACE;
const metadata = (name) => ({ namespace, name, annotations: { "pulumi.com/skipAwait": "true" } });
const pods = (app, more = {}) => ({ metadata: { labels: { app } }, spec: { containers: [{ name: "app", image: "app:1" }], ...more } });
const workload = (app) => ({ selector: { matchLabels: { app } }, template: pods(app) });
if (pulumi.getStack() === "test") {
  new k8s.apps.v1.Deployment("web", { metadata: metadata("web"), spec: workload("web") });
  new k8s.core.v1.Service("web", { metadata: metadata("web"), spec: { selector: { app: "web" }, ports: [{ port: 80 }] } });
  const claim = { metadata: { name: "data" }, spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } } };
  new k8s.apps.v1.StatefulSet("db", { metadata: metadata("db"), spec: { ...workload("db"), serviceName: "db", volumeClaimTemplates: [claim] } });
  const jobTemplate = { spec: { template: pods("report", { restartPolicy: "Never" }) } };
  new k8s.batch.v1.CronJob("report", { metadata: metadata("report"), spec: { schedule: "0 0 30 2 *", jobTemplate } });
  new k8s.core.v1.ServiceAccount("web", { metadata: metadata("web") });
  new k8s.core.v1.Secret("login", { metadata: metadata("login"), stringData: { password: "correct-horse-battery" } });
} else {
  new k8s.core.v1.ConfigMap("theirs", { metadata: { namespace, name: "theirs" }, data: { a: "1" } });
  new k8s.helm.v3.Release("cache", { name: "cache", namespace, chart: "./chart", skipAwait: true });
}`;

const chart = {
  "chart/Chart.yaml": "apiVersion: v2\nname: small\nversion: 1.0.0\n",
  "chart/templates/all.yaml":
    "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Release.Name }} }\ndata: {a: '1'}\n",
  "chart/templates/hook.yaml":
    "apiVersion: v1\nkind: Secret\nmetadata: {name: {{ .Release.Name }}-hook, annotations: {helm.sh/hook: pre-install}}\n",
};

const cluster = testCluster();
const [granting, role, elsewhere] = [uniqueName("granting"), uniqueName("role"), uniqueName("elsewhere")];
let stack: Stack;
let namespace: string;
let kubectl: ReturnType<typeof kubectlIn>;
let state: string;

const inProject = () => ({ cwd: stack.directory, env: stack.env });
const search = (...more: string[]) => reportOf(["diff", "--state", state, "--undeclared", ...more]);

beforeAll(async () => {
  namespace = await cluster.namespace("undeclared");
  kubectl = kubectlIn(namespace);
  stack = await Stack.create({ program, files: chart, env: { NAMESPACE: namespace } });
  const helm = await helmIn(namespace, 3);
  succeeded(await stack.pulumi(["stack", "init", "other", "--no-select"]));
  succeeded(await stack.pulumi(["stack", "init", "empty", "--no-select"]));
  succeeded(await stack.up());
  await Promise.all([
    stack.up({ args: ["--stack", "other"] }).then(succeeded),
    helm("install", "queue", `${stack.directory}/chart`),
  ]);
  state = `${tempDirectory({ "state.json": JSON.stringify(await stack.export({ showSecrets: true })) })}/state.json`;
  await waitFor("the claim", () =>
    cluster.get({ apiVersion: "v1", kind: "PersistentVolumeClaim", namespace, name: "data-db-0" }),
  );
});

afterEach(Watching.stopAll);

describe("a namespace with workloads, claims, Helm releases and a second stack", () => {
  it("has no undeclared object, and --explain says where each comes from", async () => {
    const { code, objects, stderr } = await search("--explain");
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    expect(objects.filter((it) => it.status !== "clean")).toEqual([]);
    const rules = Object.fromEntries(
      objects.filter((it) => !it.urn).map((it) => [`${it.kind}/${it.name}`, it.ignored[0].rule]),
    );
    expect(rules).toMatchObject({
      "ConfigMap/kube-root-ca.crt": "control-plane",
      "PersistentVolumeClaim/data-db-0": "control-plane",
      "Pod/db-0": "control-plane",
      "Endpoints/web": "control-plane",
      "ServiceAccount/default": "built-in-account",
      "ConfigMap/theirs": "other-deployer",
      "ConfigMap/cache": "helm-release",
      "ConfigMap/queue": "helm-release",
      "Secret/queue-hook": "helm-release",
      "Secret/sh.helm.release.v1.cache.v1": "helm-record",
      "Secret/sh.helm.release.v1.queue.v1": "helm-record",
    });
  });
});

describe("many sources", () => {
  const sourcesOf = (objects: any[]) => objects.map((it) => `${it.source}: ${it.kind}/${it.name}`).sort();

  it("gives one report of stacks, releases and files, in which each object stands once with its source", async () => {
    const file = manifestFile(configMap(namespace, "absent"));
    const args = [
      "diff",
      "--stack",
      "*",
      "--stack",
      "organization/test/test",
      "--release",
      `${namespace}/*`,
      "-f",
      file,
    ];
    const { code, objects, stderr } = await reportOf(args, inProject());
    const ofTest = [
      "CronJob/report",
      "Deployment/web",
      "Secret/login",
      "Service/web",
      "ServiceAccount/web",
      "StatefulSet/db",
    ];
    expect(sourcesOf(objects)).toEqual([
      `${file}: ConfigMap/absent`,
      ...["ConfigMap/queue", "Release/queue"].map((it) => `release ${namespace}/queue: ${it}`),
      ...["ConfigMap/cache", "ConfigMap/theirs", "Release/cache"].map((it) => `stack other: ${it}`),
      ...ofTest.map((it) => `stack test: ${it}`),
    ]);
    expect({ code, stderr }).toEqual({ code: 1, stderr: "" });
  });

  it("names every source that cannot be read", async () => {
    const args = ["diff", "--stack", "nope", "--stack", "test", "-f", "nope.yaml", "--release", "nope"];
    const { code, stdout, stderr } = await asAdmin(args, inProject());
    expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
    expect(stderr.trim().split("\n")).toEqual(
      [/nope\.yaml/, /no stack named 'nope'/, /No Helm release/].map((it) => expect.stringMatching(it)),
    );
  });

  it("shares its reads, and masks one source's secret in another's object", async () => {
    await cluster.create(configMap(namespace, "pasted", { url: "db://correct-horse-battery" }), {
      fieldManager: "helm",
    });
    const file = manifestFile(configMap(namespace, "pasted"), {
      apiVersion: "v1",
      kind: "Service",
      metadata: { namespace, name: "none" },
    });
    const proxy = await FaultProxy.start(cluster.kubeconfig);
    const { text } = await asAdmin([
      "diff",
      "--state",
      state,
      "-f",
      file,
      "--kubeconfig",
      proxy.kubeconfig(),
      "--context=proxy",
    ]);
    await proxy.stop();
    expect(text).toContain("db://[secret]");
    expect(text).not.toContain("horse");
    expect(proxy.seen(/GET .*\/services/)).toHaveLength(1);
    expect(proxy.seen(/GET \/api\/v1$/)).toHaveLength(1);
  });

  it("does not repair an object that two sources declare", async () => {
    await kubectl("label serviceaccount web touched=yes");
    const file = manifestFile({ apiVersion: "v1", kind: "ServiceAccount", metadata: { namespace, name: "web" } });
    const { code, objects } = await reportOf(["repair", "--state", state, "-f", file, "--yes"]);
    await kubectl("label serviceaccount web touched-");
    expect(objects.flatMap(({ repair }) => repair?.detail ?? []).sort()).toEqual(
      [file, `state ${state}`].map((it) => `it is also declared by ${it}. Repair it from one source.`),
    );
    expect(code).toBe(1);
  });

  it("does not let one stack vouch for the cluster of another", async () => {
    const theirs = JSON.stringify(await stack.export({ showSecrets: true }))
      .replaceAll("urn:pulumi:test::", "urn:pulumi:far::")
      .replaceAll(namespace, "default")
      .replaceAll(/"uid":"/g, '"uid":"0');
    const far = `${tempDirectory({ "far.json": theirs })}/far.json`;
    const sources = ["--state", state, "--state", far];
    const watching = new Watching(sources, { env: { KUBECONFIG: cluster.kubeconfig } });
    const [diff, repair] = await Promise.all([
      asAdmin(["diff", ...sources]),
      asAdmin(["repair", ...sources, "--dry-run"]),
      watching.until("ready"),
    ]);
    await watching.stop();
    for (const { stderr } of [diff, watching])
      expect(stderr.match(/has the UID that .* stored/g)).toEqual([`has the UID that the state ${far} stored`]);
    expect(repair).toMatchObject({ code: 2, stderr: expect.stringContaining("may be the wrong cluster") });
  });
});

describe("after people have worked there", () => {
  const planted = {
    "RoleBinding/oncall": "kubectl-create",
    "Job/now": "kubectl-create",
    "Pod/shell": "kubectl-run",
    "Deployment/hotfix": "kubectl-create",
    "Service/open": "kubectl-expose",
    "Secret/token": "kubectl-client-side-apply",
    "ConfigMap/copy": "kubectl-create",
    "ConfigMap/scripted": "OpenAPI-Generator",
    "ServiceAccount/backdoor": null,
    [`ClusterRoleBinding/${granting}`]: "kubectl-create",
    [`ClusterRole/${role}`]: "kubectl-create",
  };

  beforeAll(async () => {
    const { metadata } = await cluster.get({ apiVersion: "v1", kind: "ConfigMap", namespace, name: "queue" });
    const copy = {
      ...configMap(namespace, "copy"),
      metadata: { name: "copy", labels: metadata.labels, annotations: metadata.annotations },
    };
    const annotations = { "kubernetes.io/service-account.name": "web" };
    const token = {
      apiVersion: "v1",
      kind: "Secret",
      type: "kubernetes.io/service-account-token",
      metadata: { name: "token", annotations },
    };
    await Promise.all([
      kubectl(
        "create rolebinding oncall --clusterrole=cluster-admin --user=oncall",
        "create job now --from=cronjob/report",
        "run shell --image=app:1",
        "create deployment hotfix --image=app:2",
        "expose deployment web --name=open --port=80",
        "create serviceaccount backdoor",
        `create clusterrole ${role} --verb=get --resource=secrets`,
        `create clusterrolebinding ${granting} --clusterrole=${role} --serviceaccount=${namespace}:web`,
        `create clusterrolebinding ${elsewhere} --clusterrole=view --serviceaccount=${namespace}-not:web`,
        // An edit does not make an object the editor's.
        "label configmap theirs queue kube-root-ca.crt touched=yes",
      ),
      cluster.kubectl(["create", "-f", "-"], { namespace, input: copy }),
      cluster.kubectl(["apply", "-f", "-"], { namespace, input: token }),
      cluster.create(configMap(namespace, "scripted"), { fieldManager: "OpenAPI-Generator" }),
      cluster.create(configMap(namespace, "mystery"), { fieldManager: "mystery" }),
    ]);
    await waitFor(
      "the token",
      async () => (await cluster.get({ apiVersion: "v1", kind: "Secret", namespace, name: "token" })).data,
    );
  });

  it("finds exactly the planted objects, by lists of metadata, and writes nothing", async () => {
    const proxy = await FaultProxy.start(cluster.kubeconfig);
    const through = ["--kubeconfig", proxy.kubeconfig(), "--context=proxy"];
    const without = await reportOf(["diff", "--state", state, ...through]);
    const ofCheck = new Set(proxy.requests.map(({ path }) => path));
    proxy.clear();
    const { code, objects, statuses } = await search(...through);
    await proxy.stop();

    expect(without).toMatchObject({ code: 0, stdout: expect.not.stringContaining('undeclared"') });
    expect(undeclaredIn(objects)).toEqual(planted);
    expect(code).toBe(1);
    expect(statuses["ConfigMap/mystery"]).toBe("unchecked");
    const binding = await cluster.get({ apiVersion: `${RBAC}/v1`, kind: "RoleBinding", namespace, name: "oncall" });
    expect(objects.find(({ name }) => name === "oncall").at).toBe(binding.metadata.creationTimestamp);

    const lists = proxy.requests.filter(({ path }) => path.includes("limit=") && !ofCheck.has(path));
    expect(lists.length).toBeGreaterThan(40);
    expect(lists.filter(({ headers }) => !headers.accept?.includes("PartialObjectMetadataList"))).toEqual([]);
    expect(proxy.seen(({ method }) => method !== "GET")).toEqual([]);
  });

  it("obeys ignore rules, and strict", async () => {
    const ignore = [
      { kind: "*Binding" },
      { manager: "kubectl-run" },
      { name: "backdoor", manager: "unrecorded" },
      { name: "hotfix", path: "spec.replicas" },
      { name: "open", manager: "helm" },
    ];
    const directory = tempDirectory({ "plumbline.yaml": JSON.stringify({ ignore, strict: true }) });
    const { objects } = await search("--config", `${directory}/plumbline.yaml`);
    const hidden = /Binding|shell|backdoor|ClusterRole/;
    const left = Object.entries(planted).filter(([name]) => !hidden.test(name));
    expect(undeclaredIn(objects)).toEqual({ ...Object.fromEntries(left), "ConfigMap/mystery": "mystery" });
  });

  it("names each kind that it may not list once, and finds the rest with list alone", async () => {
    const rules = [
      { apiGroups: ["", "apps", "batch"], resources: ["*"], verbs: ["list"] },
      { apiGroups: [RBAC], resources: ["clusterrolebindings"], verbs: ["list"] },
    ];
    const reader = await cluster.namespace("reader");
    const kubeconfig = await cluster.kubeconfigFor({ namespace: reader, clusterRules: rules });
    const file = manifestFile(configMap(reader, "absent"));
    const { objects, text, code } = await search("-f", file, "--kubeconfig", kubeconfig);
    expect(text.split(` RoleBinding.${RBAC}`)).toHaveLength(2);
    expect(Object.keys(undeclaredIn(objects))).toEqual(
      expect.arrayContaining(["Job/now", "ConfigMap/scripted", `ClusterRoleBinding/${granting}`]),
    );
    expect(code).toBe(1);
  });

  it("still searches the sources' namespaces where -A is forbidden, and warns of a namespace that is not there", async () => {
    const rules = [{ apiGroups: ["", "apps", "batch"], resources: ["*"], verbs: ["get", "list"] }];
    const kubeconfig = await cluster.kubeconfigFor({ namespace, rules });
    const file = manifestFile(configMap(namespace, "absent"));
    const [wide, misspelt] = await Promise.all([
      search("-A", "--kubeconfig", kubeconfig),
      search("-f", file, "-n", "no-such"),
    ]);
    expect(undeclaredIn(wide.objects)).toHaveProperty(["Job/now"]);
    expect(misspelt.stderr).toMatch(/has no objects to check in namespace "no-such".*There is no Namespace no-such/s);
    expect(misspelt.statuses).toEqual({ "ConfigMap/absent": "missing" });
  });

  it("takes a list that fails for an error, and a forbidden one for unchecked", async () => {
    const quiet = await cluster.namespace("quiet");
    const file = manifestFile(await cluster.create(configMap(quiet, "only")).then(() => configMap(quiet, "only")));
    const proxy = await FaultProxy.start(cluster.kubeconfig);
    const args = ["diff", "-f", file, "--undeclared", "--kubeconfig", proxy.kubeconfig()];
    proxy.inject(/\/secrets/, status(403, "Forbidden"));
    const codes = await Promise.all(
      [args, [...args, "--fail-on=unchecked"]].map(async (it) => (await asAdmin(it)).code),
    );
    proxy.inject(/\/roles\?/, status(400, "BadRequest"));
    const failed = await reportOf(args);
    await proxy.stop();
    expect(codes).toEqual([0, 1]);
    expect(failed).toMatchObject({ code: 2, statuses: { "Role/*": "error" } });
  });
});
