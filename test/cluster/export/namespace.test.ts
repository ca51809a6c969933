import { installCrd, schemalessCrd } from "../../support/crds";
import { testCluster, waitFor } from "../../support/cluster";
import { FaultProxy, status } from "../../support/fault-proxy";
import { configMap, deployment, secret } from "../../support/objects";
import { succeeded } from "../../support/stack";
import { asAdmin, manifestFile } from "../cli/support";
import { adopt, refsIn } from "./adopt";

const cluster = testCluster();
const PASSWORD = "hunter2-by-hand";
const APPLIED = "also-in-an-annotation";
const OTHERS = "a-deployers-token";
let namespace: string;

const kubectl = (line: string) => cluster.kubectl(line.split(" "), { namespace });
const namesIn = (yaml: string) => refsIn(yaml).map(({ kind, name }) => `${kind}/${name.replace(namespace, "NS")}`);
const exported = (line: string, env = {}) => asAdmin(["export", "-n", namespace, ...line.split(" ")], { env });

const BY_HAND = [
  ...["Namespace/NS", "ClusterRole/NS", "ServiceAccount/robot", "ClusterRoleBinding/NS", "ConfigMap/settings"],
  ...[
    "Secret/applied",
    "Secret/login",
    "Service/web",
    "Widget/web",
    "CronJob/nightly",
    "Deployment/web",
    "Job/once",
    "Pod/shell",
  ],
  "StatefulSet/db",
];

beforeAll(async () => {
  namespace = `adopt-${Date.now().toString(36)}`;
  await kubectl(`create namespace ${namespace}`);
  await installCrd(cluster, schemalessCrd(`widgets.${namespace}.example.com`, "Widget", ["v1"]));
  const db = { ...deployment(namespace, "db"), kind: "StatefulSet" };
  const spec = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
  db.spec.volumeClaimTemplates = [{ metadata: { name: "data" }, spec }];
  const widget = {
    apiVersion: `${namespace}.example.com/v1`,
    kind: "Widget",
    metadata: { name: "web" },
    spec: { size: 1 },
  };
  const inTurn = async (...lines: string[]) => {
    for (const line of lines) await kubectl(line);
  };
  await waitFor("the default account", () =>
    cluster.get({ apiVersion: "v1", kind: "ServiceAccount", namespace, name: "default" }),
  );
  await Promise.all([
    inTurn(
      "create deployment web --image app:1",
      "expose deployment web --port 80",
      `set env deployment/web TOKEN=${OTHERS}`,
    ),
    inTurn("create cronjob nightly --image app:1 --schedule @yearly", "create job once --from cronjob/nightly"),
    inTurn("create serviceaccount robot", "run shell --image tools:1"),
    inTurn(`create secret generic login --from-literal password=${PASSWORD}`),
    inTurn(`create configmap settings --from-literal dsn=db://app:${PASSWORD}@db`),
    inTurn(`create clusterrole ${namespace} --verb get --resource nodes`),
    inTurn(`create clusterrolebinding ${namespace} --clusterrole ${namespace} --serviceaccount ${namespace}:robot`),
    cluster.kubectl(
      ["apply", "--validate=false", "-f", manifestFile(db, widget, secret(namespace, "applied", { key: APPLIED }))],
      { namespace },
    ),
  ]);
  await cluster.apply(secret(namespace, "deployed", { token: OTHERS }), { fieldManager: "kustomize-controller" });
  await waitFor("the rollout", async () => {
    const pods = await cluster.list({ apiVersion: "v1", kind: "Pod", namespace });
    const web = pods.filter(({ metadata }) => metadata.labels.app === "web");
    return pods.length === 4 && web.length === 1 && web[0].spec.containers[0].env;
  });
});

test("a namespace becomes a program that imports what people made, and changes nothing", async () => {
  const { refs, stderr, printed, stack } = await adopt(["-n", namespace, "--all"]);
  expect(refs.map(({ kind, name }) => `${kind}/${name.replace(namespace, "NS")}`)).toEqual(BY_HAND);
  for (const value of [PASSWORD, btoa(PASSWORD), APPLIED, OTHERS]) expect(printed).not.toContain(value);
  expect(JSON.stringify(await stack.export())).not.toContain(APPLIED);
  expect(stderr).toMatch(
    /Pod \(3\), .*ReplicaSet \(2\), .*PersistentVolumeClaim \(1\).*: created by kube-controller-manager/,
  );
  expect(stderr).toContain("Secret (1): deployed by kustomize-controller");
  expect(stderr).toMatch(/warning: Exported, but owned by a CronJob.*: Job \S+once\./);

  const options = { cwd: stack.directory, env: stack.env };
  await kubectl("create configmap later --from-literal a=1");
  const rest = succeeded(await asAdmin(["export", "--undeclared", "--stack", stack.name], options));
  expect(namesIn(rest.stdout)).toEqual(["ConfigMap/later"]);
  await kubectl("delete configmap later");
}, 300_000);

test.each([
  ["pods", ["Pod/shell"]],
  ["svc,deploy,rs,endpoints,events,pvc", ["Service/web", "Deployment/web"]],
  ["-l app=web", ["Service/web", "Deployment/web"]],
  ["--all ns,clusterroles", ["Namespace/NS", "ClusterRole/NS"]],
  ["deploy,svc web", ["Deployment/web", "Service/web"]],
])("export %s gives %j", async (line, names) => {
  expect(namesIn(succeeded(await exported(line)).stdout)).toEqual(names);
});

test("an empty selection says so, and a mistyped one is an error", async () => {
  const [empty, selector, elsewhere] = await Promise.all([
    exported("cm -l app=none -o ts"),
    exported("cm -l a=b=c"),
    asAdmin(["export", "--all", "-n", `${namespace}-not`]),
  ]);
  expect(empty).toMatchObject({ code: 0, stdout: "", stderr: "Found nothing to export.\n" });
  expect(selector).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining('not take "a=b=c"') });
  expect(elsewhere).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("There is no Namespace") });
});

test("--undeclared takes kinds, and masks the secrets of its source", async () => {
  const file = manifestFile(deployment(namespace, "web"), secret(namespace, "future", { token: "tools:1" }));
  const { stdout } = succeeded(await exported(`--undeclared deploy,pod -f ${file}`));
  expect([namesIn(stdout), stdout.includes("tools:1")]).toEqual([["Pod/shell"], false]);
});

describe("among many ConfigMaps", () => {
  const COUNT = 60;
  let [crowded, proxy] = ["", undefined as unknown as FaultProxy];
  const run = (kubeconfig: string, ...args: string[]) =>
    asAdmin(["export", "-n", crowded, "--kubeconfig", kubeconfig, ...args]);

  beforeAll(async () => {
    [crowded, proxy] = await Promise.all([cluster.namespace("crowded"), FaultProxy.start(cluster.kubeconfig)]);
    const maps = Array.from({ length: COUNT }, (_, index) => configMap(crowded, `map-${index}`));
    await Promise.all(maps.map((map) => cluster.create(map, { fieldManager: "kubectl-create" })));
  });
  afterEach(() => proxy.clear());
  afterAll(() => proxy.stop());

  test("a few lists read them all, and nothing is written", async () => {
    expect(refsIn(succeeded(await run(proxy.kubeconfig(), "cm")).stdout)).toHaveLength(COUNT);
    expect(proxy.seen(/GET .*\/(configmaps|secrets)/).length).toBeLessThanOrEqual(3);
    expect(proxy.seen(/POST/).length).toBeLessThanOrEqual(COUNT);
    expect(proxy.seen(({ write }) => write)).toEqual([]);
  });

  test("a list that fails is an error, and the rest is still printed", async () => {
    proxy.inject(/GET .*\/services\?/, status(422, "Invalid"));
    const { code, stdout, stderr } = await run(proxy.kubeconfig(), "cm,svc");
    expect([code, refsIn(stdout).length]).toEqual([2, COUNT]);
    expect(stderr).toMatch(/error: Cannot list services.*\nerror: The export is incomplete/);
  });

  test("what may not be listed is named", async () => {
    const rules = [{ apiGroups: [""], resources: ["configmaps"], verbs: ["list"] }];
    const kubeconfig = await cluster.kubeconfigFor({ namespace: crowded, rules });
    const [all, named] = await Promise.all([run(kubeconfig, "--all"), run(kubeconfig, "deploy")]);
    expect([all.code, refsIn(all.stdout).length]).toEqual([0, COUNT]);
    expect(all.stderr).toMatch(/could not be listed.*Deployment\.apps/);
    expect(all.stderr).toContain(`The Secrets of ${crowded} may not be listed`);
    expect(named).toMatchObject({ code: 2, stderr: expect.stringContaining("may not list Deployment.apps") });
  });

  test("one that cannot be exported, or goes meanwhile, does not cost the others", async () => {
    const large = `{"apiVersion":"${namespace}.example.com/v1","kind":"Widget","metadata":{"name":"large"},"n":9007199254740993}`;
    await cluster.kubectl(["create", "--validate=false", "-f", "-"], { namespace: crowded, input: large });
    const isWholeList = ({ path, headers }: any) => path.includes("/configmaps?") && !/Partial/.test(headers.accept);
    proxy.inject(
      isWholeList,
      async ({ forward }) => {
        await cluster.patch(configMap(crowded, "map-2"), { metadata: { finalizers: ["example.com/hold"] } });
        await Promise.all([0, 1, 2].map((index) => cluster.delete(configMap(crowded, `map-${index}`))));
        await cluster.create(configMap(crowded, "map-1"), { fieldManager: "helm" });
        forward();
      },
      1,
    );
    const { code, stdout, stderr } = await run(proxy.kubeconfig(), `cm,widgets.${namespace}.example.com`);
    expect([code, refsIn(stdout).length]).toEqual([2, COUNT - 3]);
    expect(stderr).toMatch(/map-0, .*map-1, .*map-2: deleted, or being deleted/);
    expect(stderr).toMatch(/error: Widget \S+large has an integer above 2\^53/);
  });
});
