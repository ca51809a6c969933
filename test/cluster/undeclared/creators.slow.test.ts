import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { startTestCluster, testCluster } from "../../support/cluster";
import { installCrd, schemalessCrd } from "../../support/crds";
import { FaultProxy } from "../../support/fault-proxy";
import { tempDirectory, uniqueName } from "../../support/files";
import { HELM_VERSIONS, helmIn, shopChart } from "../../support/helm";
import { configMap, deployment, manifestFile, reportOf } from "../cli/support";
import { kubectlIn, RBAC, undeclaredIn } from "./support";

const cluster = testCluster();

/** A manifest that gives a search its namespaces. */
async function anchorIn(...namespaces: string[]): Promise<string> {
  await Promise.all(namespaces.map((namespace) => cluster.create(configMap(namespace, "anchor"))));
  return manifestFile(...namespaces.map((namespace) => configMap(namespace, "anchor")));
}

it("judges generated objects by their creator, whoever has edited them since", async () => {
  const namespace = await cluster.namespace("creators");
  const group = `${uniqueName("creators")}.example.com`;
  await installCrd(cluster, schemalessCrd(`gadgets.${group}`, "Gadget", ["v1"]));
  const spec = { holderIdentity: "one", renewTime: "2030-01-01T00:00:00.000000Z" };
  const lease = { apiVersion: "coordination.k8s.io/v1", kind: "Lease", metadata: { namespace, name: "leader" }, spec };
  await cluster.create(lease, { fieldManager: "gizmo-operator" });

  const rules = (verb: string) => [{ apiGroups: [""], resources: ["pods"], verbs: [verb] }];
  const KINDS: Record<string, [body: object, edit: (n: number) => object]> = {
    ConfigMap: [
      { apiVersion: "v1", data: { a: "1", b: "1" } },
      (n) => ({ data: { a: `${n}`, c: `${n}`, d: `${n}`, e: `${n}` } }),
    ],
    Secret: [
      { apiVersion: "v1", type: "Opaque", data: { a: "MQ==" } },
      (n) => ({ data: { a: btoa(`${n}`), c: btoa(`${n}`) } }),
    ],
    Deployment: [deployment(namespace, "any"), (n) => ({ spec: { minReadySeconds: n, revisionHistoryLimit: n } })],
    Service: [{ apiVersion: "v1", spec: { ports: [{ port: 80 }] } }, (n) => ({ spec: { selector: { app: `a${n}` } } })],
    Role: [{ apiVersion: `${RBAC}/v1`, rules: rules("get") }, (n) => ({ rules: rules(`v${n}`) })],
    Gadget: [{ apiVersion: `${group}/v1`, spec: { size: 1, shape: "round" } }, (n) => ({ spec: { size: n, more: n } })],
  };
  const BY_HAND = ["kubectl-create", "kubectl-client-side-apply", "curl", "OpenAPI-Generator"];
  const history = fc.record({
    kind: fc.constantFrom(...Object.keys(KINDS)),
    creator: fc.constantFrom(
      ...BY_HAND,
      "kubectl",
      "gizmo-operator",
      "helm",
      "pulumi-kubernetes-0a1b2c3d",
      "kustomize-controller",
    ),
    edits: fc.array(
      fc.record({
        by: fc.constantFrom(
          "kubectl-edit",
          "kubectl-patch",
          "kubectl-client-side-apply",
          "k9s",
          "python-requests",
          "gizmo-operator",
        ),
        what: fc.constantFrom("label", "body"),
      }),
      { maxLength: 3 },
    ),
  });
  const histories = fc.sample(history, { seed: 18, numRuns: 400 }).map((it, index) => {
    const metadata = { namespace, name: `object-${index}`, labels: { app: "shop" } };
    return { ...it, object: { ...KINDS[it.kind]![0], kind: it.kind, metadata } as any };
  });
  for (const { creator: fieldManager, object } of histories) {
    const applies = /^(kubectl$|pulumi|kustomize)/.test(fieldManager);
    await (applies ? cluster.apply(object, { fieldManager }) : cluster.create(object, { fieldManager }));
  }
  // managedFields have whole seconds.
  await sleep(2000);
  for (const { kind, edits, object } of histories) {
    for (const [index, { by, what }] of edits.entries()) {
      const patch =
        what === "body" ? KINDS[kind]![1](index + 2) : { metadata: { labels: { [`edit-${index}`]: "yes" } } };
      await cluster.patch(object, patch, { fieldManager: by });
    }
  }

  const { objects } = await reportOf(["diff", "-f", await anchorIn(namespace), "--undeclared"]);
  const found = undeclaredIn(objects);
  const wrong = histories
    .map(({ object, ...it }) => ({ ...it, found: found[`${it.kind}/${object.metadata.name}`] }))
    .filter(({ creator, found }) => found !== ([...BY_HAND, "kubectl"].includes(creator) ? creator : undefined));
  expect(wrong.map((it) => JSON.stringify(it))).toEqual([]);
});

it("finds nothing in a new cluster with -A, and then what is planted anywhere", async () => {
  const fresh = await startTestCluster();
  try {
    const file = manifestFile(configMap("default", "anchor"));
    await fresh.kubectl(["apply", "-f", file]);
    const args = ["diff", "-f", file, "--undeclared", "--kubeconfig", fresh.kubeconfig];
    const before = await reportOf([...args, "-A"]);
    expect(before.objects.filter(({ status }) => status !== "clean")).toEqual([]);
    expect(before.stderr).toBe("");

    await kubectlIn("default", fresh)(
      "create namespace side",
      "create priorityclass urgent --value=9",
      "create configmap near",
    );
    await kubectlIn("side", fresh)("create configmap far --from-literal=a=1");
    const names = async (...more: string[]) =>
      Object.keys(undeclaredIn((await reportOf([...args, ...more])).objects)).sort();
    expect(await names()).toEqual(["ConfigMap/near"]);
    expect(await names("-n", "side")).toEqual(["ConfigMap/far"]);
    expect(await names("-A")).toEqual(["ConfigMap/far", "ConfigMap/near", "Namespace/side", "PriorityClass/urgent"]);
  } finally {
    await fresh.stop();
  }
});

it("lists each kind once for many namespaces", async () => {
  const namespaces = await Promise.all(Array.from({ length: 8 }, () => cluster.namespace("many")));
  const outside = await cluster.namespace("outside");
  for (const namespace of [namespaces[7]!, outside]) await kubectlIn(namespace)("create secret generic stray");
  const proxy = await FaultProxy.start(cluster.kubeconfig);
  const { objects } = await reportOf([
    "diff",
    "-f",
    await anchorIn(...namespaces),
    "--undeclared",
    "--kubeconfig",
    proxy.kubeconfig(),
  ]);
  await proxy.stop();
  expect(objects.filter(({ status }) => status !== "clean")).toMatchObject([
    { namespace: namespaces[7], name: "stray" },
  ]);
  expect(proxy.seen(/\/secrets/).filter(({ path }) => !path.includes("continue="))).toHaveLength(1);
});

it.each(HELM_VERSIONS)("takes what a hook of Helm %i created with kubectl for the release's", async (version) => {
  const namespace = await cluster.namespace("hooked", { "test.plumbline.dev/fate": "running" });
  const helm = await helmIn(namespace, version);
  const chart = tempDirectory(shopChart(`${uniqueName("shop")}.example.com`));
  const installing = helm(
    "install",
    "web",
    chart,
    "--timeout=60s",
    "--set-json",
    'hook=["kubectl", "create", "secret", "generic", "minted"]',
  );
  await kubectlIn(namespace)("wait --for=create job/web-hook --timeout=60s");
  await sleep(1500);
  await kubectlIn(namespace)("create secret generic minted --from-literal=a=1");
  await sleep(1500);
  const [pod] = await cluster.list({ apiVersion: "v1", kind: "Pod", namespace });
  const target = { apiVersion: "v1", kind: "Pod", namespace, name: pod.metadata.name };
  await cluster.patch(target, { status: { phase: "Succeeded" } }, { subresource: "status", fieldManager: "kubelet" });
  await installing;
  await sleep(1500);
  await kubectlIn(namespace)("create secret generic stray --from-literal=a=1");
  await cluster.patch(
    { apiVersion: "v1", kind: "Namespace", name: namespace },
    { metadata: { labels: { "test.plumbline.dev/fate": null } } },
  );
  await helm("upgrade", "web", chart, "--reset-values");

  const { objects } = await reportOf(["diff", "--release", "web", "-n", namespace, "--undeclared", "--explain"]);
  expect(undeclaredIn(objects)).toEqual({ "Secret/stray": "kubectl-create" });
  expect(objects.find(({ name }) => name === "minted").ignored).toMatchObject([{ rule: "release-hook" }]);
});
