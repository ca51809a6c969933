// Finding and reading Helm's records. These are written here, so that they can be many, or broken.
import { gzipSync } from "node:zlib";
import { formatYaml } from "../../../sdk/input/yaml/yaml";
import { withHelmMarks } from "../../../sdk/kube/helm";
import { testCluster } from "../../support/cluster";
import { FaultProxy } from "../../support/fault-proxy";
import { uniqueName } from "../../support/files";
import { recordOf } from "../../support/helm";
import { asAdmin, configMap, reportOf } from "../cli/support";

const cluster = testCluster();
const RELEASE = "kubernetes:helm.sh/v3:Release";

async function install(namespace: string, name: string, more: object[] = []) {
  const object = configMap(namespace, name);
  await cluster.create(withHelmMarks(object, { namespace, name }), { fieldManager: "helm" });
  await cluster.create(recordOf(namespace, name, 1, { manifest: [object, ...more].map(formatYaml).join("---\n") }));
}

test("100 releases cost a request each, or two in a stack, beside the lists", async () => {
  const [prefix, namespaces] = [uniqueName("many"), await Promise.all([cluster.namespace(), cluster.namespace()])];
  await Promise.all(Array.from({ length: 100 }, (_, index) => install(namespaces[index % 2]!, `${prefix}-${index}`)));
  const proxy = await FaultProxy.start(cluster.kubeconfig);
  try {
    const { code, objects } = await reportOf([
      "diff",
      "--release",
      `${prefix}-*`,
      "-A",
      "--kubeconfig",
      proxy.kubeconfig(),
    ]);
    expect([code, objects.length]).toEqual([0, 200]);
    expect(proxy.seen(/secrets\/sh\.helm/)).toHaveLength(100);
    expect(proxy.seen(/secrets|configmaps/).length).toBeLessThanOrEqual(100 + 6);

    proxy.clear();
    const provider = { urn: "urn:pulumi:s::p::pulumi:providers:kubernetes::default", id: "1", custom: true };
    const resources = objects
      .filter(({ kind }) => kind === "Release")
      .map(({ namespace, name }) => ({
        ...{ urn: `urn:pulumi:s::p::${RELEASE}::${name}`, type: RELEASE, custom: true, id: `${namespace}/${name}` },
        ...{ provider: `${provider.urn}::1`, inputs: { name, namespace }, outputs: { status: { revision: 1 } } },
      }));
    const input = JSON.stringify({ deployment: { resources: [provider, ...resources] } });
    const ofStack = await reportOf(["diff", "--state", "-", "--kubeconfig", proxy.kubeconfig()], { input });
    expect([ofStack.code, ofStack.objects.length]).toEqual([0, 200]);
    expect(proxy.seen(/secrets/).length).toBeLessThanOrEqual(200);
  } finally {
    await proxy.stop();
  }
}, 120_000);

test("a record that is corrupt or too large is an error of its release alone", async () => {
  const namespace = await cluster.namespace();
  await Promise.all([
    install(namespace, "good"),
    cluster.create(recordOf(namespace, "cut", 1, gzipSync('{"info": {}}').subarray(0, 15))),
    cluster.create(recordOf(namespace, "huge", 1, gzipSync(Buffer.alloc(200 << 20)))),
    cluster.create(recordOf(namespace, "garbled", 1, { manifest: "kind: [hunter2" })),
    cluster.create(recordOf(namespace, "gone", 1, {}, "uninstalled")),
  ]);
  const { code, objects, text } = await reportOf(["diff", "--release", "*", "-n", namespace]);
  expect(code).toBe(2);
  expect(Object.fromEntries(objects.map((it) => [`${it.kind}/${it.name}`, it.error ?? it.status]))).toEqual({
    "ConfigMap/good": "clean",
    "Release/good": "clean",
    "Release/cut": expect.stringContaining("is corrupt"),
    "Release/huge": expect.stringContaining("limit of 64 MiB"),
    "Release/garbled": expect.stringContaining("manifest:1"),
  });
  expect(text).not.toContain("hunter2");
  expect((await reportOf(["diff", "--release", `${namespace}/gone`])).statuses).toEqual({
    "Release/gone": "missing",
  });
}, 60_000);

test("a release that is misspelt or may not be read is an error", async () => {
  const namespace = await cluster.namespace();
  await install(namespace, "shop");
  const misspelt = await asAdmin(["diff", "--release", "shopp", "-n", namespace]);
  expect([misspelt.code, misspelt.text]).toEqual([2, expect.stringContaining('Did you mean "shop"?')]);
  for (const verbs of [["get"], ["list"]]) {
    const rules = [{ apiGroups: [""], resources: ["secrets", "configmaps"], verbs }];
    const kubeconfig = await cluster.kubeconfigFor({ namespace, rules });
    const { code, text } = await asAdmin(["diff", "--release", "*", "-n", namespace, "--kubeconfig", kubeconfig]);
    expect([code, text]).toEqual([2, expect.stringContaining("forbidden")]);
  }
}, 60_000);

test("an API version that is gone is unchecked, and an object whose CRD is gone is missing", async () => {
  const namespace = await cluster.namespace();
  const of = (apiVersion: string, kind: string) => ({ apiVersion, kind, metadata: { name: "a" } });
  await install(namespace, "old", [of("policy/v1beta1", "PodSecurityPolicy"), of("gone.example.com/v1", "Thing")]);
  const { code, objects } = await reportOf(["repair", "--release", "old", "-n", namespace, "--yes"]);
  expect(code).toBe(1);
  expect(objects.filter((it) => it.status !== "clean")).toMatchObject([
    { kind: "Thing", status: "missing", repair: { outcome: "refused" } },
    { kind: "PodSecurityPolicy", status: "unchecked" },
  ]);
}, 60_000);
