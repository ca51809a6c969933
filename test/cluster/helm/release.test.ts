// `--release`, beside real Helm.
import { testCluster, waitFor, FATE_KEY } from "../../support/cluster";
import { tempDirectory } from "../../support/files";
import { editShop, HELM_VERSIONS, helmIn, shopChart, untouchablesOf } from "../../support/helm";
import { succeeded } from "../../support/stack";
import { asAdmin, reportOf } from "../cli/support";

const cluster = testCluster();
const CLEAN = Object.fromEntries(
  ["Release", "ConfigMap", "Deployment", "Secret", "Service", "Widget"].map((kind) => [`${kind}/web`, "clean"]),
);

async function shop(version: 3 | 4, env = {}) {
  const namespace = await cluster.namespace("helm");
  const group = `${namespace}.example.com`;
  const [helm, chart] = [await helmIn(namespace, version, env), tempDirectory(shopChart(group))];
  const source = ["--release", "web", "-n", namespace];
  const kubectl = (...args: string[]) => cluster.kubectl(args, { namespace });
  return { namespace, group, helm, chart, source, kubectl, diff: () => reportOf(["diff", ...source]) };
}

const pathsIn = (objects: any[], kind: string) => objects.find((it) => it.kind === kind).drift.map((it) => it.path);

describe.each(HELM_VERSIONS)("Helm %d", (version) => {
  test("edits are found and patched, and the next upgrade changes the same fields", async () => {
    const { namespace, group, helm, chart, source, kubectl, diff } = await shop(version);
    await helm("install", "web", chart);
    const before = await untouchablesOf(namespace, "web");
    expect(await diff()).toMatchObject({ code: 0, statuses: CLEAN });

    await editShop(namespace, "web", group);
    await kubectl("annotate", "secret", "web", "meta.helm.sh/release-name-");
    await kubectl("patch", "secret", "web", "-p", '{"stringData": {"password": "set-by-hand"}}');
    await kubectl("annotate", "configmap", "web", `note=it is ${before.password}`);
    const { code, statuses, objects, text } = await diff();
    expect({ code, statuses }).toEqual({
      code: 1,
      statuses: {
        ...Object.fromEntries(Object.keys(CLEAN).map((key) => [key, "drifted"])),
        "Release/web": "clean",
        "Service/web": "missing",
      },
    });
    const container = "spec.template.spec.containers[name=app]";
    expect(pathsIn(objects, "Deployment")).toEqual([`${container}.env[name=DEBUG]`, `${container}.image`]);
    expect(pathsIn(objects, "Secret")).toEqual(["data.password", 'metadata.annotations["meta.helm.sh/release-name"]']);
    expect(objects.find((it) => it.kind === "Widget").release).toEqual({ namespace, name: "web", revision: 1 });
    expect(text).not.toContain(before.password);

    expect(await asAdmin(["repair", ...source, "--yes"])).toMatchObject({ code: 0 });
    expect((await diff()).statuses).toEqual(CLEAN);
    expect(await untouchablesOf(namespace, "web")).toEqual(before);
    const { metadata } = await cluster.get({ apiVersion: "v1", kind: "Service", namespace, name: "web" });
    expect(metadata.managedFields).toMatchObject([{ manager: "helm", operation: version === 4 ? "Apply" : "Update" }]);

    await helm("upgrade", "web", chart, "--set", "image=app:2,size=2,color=green");
    expect((await untouchablesOf(namespace, "web")).password).not.toBe(before.password);
    await Promise.all([kubectl("delete", "job", "web-hook"), kubectl("label", "crd", `widgets.${group}`, "a=b")]);
    expect((await diff()).statuses).toEqual(CLEAN);
  }, 120_000);
});

test("an upgrade that fails on a hand edit is no drift, and works after the edit is repaired", async () => {
  const { helm, chart, source, kubectl, diff } = await shop(4, { HELM_DRIVER: "configmap" });
  await helm("install", "web", chart);
  await kubectl("set", "image", "deployment/web", "app=app:hotfix");
  const upgrade = ["upgrade", "web", chart, "--set", "image=app:2,color=green"];
  expect((await helm.attempt(...upgrade)).text).toContain("conflict");

  const { statuses, objects } = await diff();
  expect(statuses).toMatchObject({
    "Release/web": "pending",
    "Deployment/web": "drifted",
    "ConfigMap/web": "unchecked",
  });
  expect(objects.find((it) => it.kind === "Release").notices).toEqual([expect.stringContaining("2, which failed")]);
  expect(await asAdmin(["repair", ...source, "--yes"])).toMatchObject({ code: 0 });
  await helm(...upgrade);
  expect((await diff()).statuses).toEqual(CLEAN);
}, 120_000);

test("what a hook writes with kubectl is the deployer's, in later revisions too", async () => {
  const { namespace, helm, chart, source, kubectl, diff } = await shop(3);
  await kubectl("label", "namespace", namespace, `${FATE_KEY}=unbound`);
  const values = ["--set", "events=post-install", "--set", "hook={sh,-c,kubectl patch -f /ca.yaml}"];
  const installing = helm("install", "web", chart, ...values);
  const pod = await waitFor("the hook's Pod", () => kubectl("get", "pods", "-o", "name"));
  const pause = () => new Promise((resolve) => setTimeout(resolve, 1100));
  await pause();
  await kubectl("patch", "configmap", "web", "-p", '{"data": {"ca": "generated"}}');
  expect((await diff()).statuses).toMatchObject({ "Release/web": "pending", "ConfigMap/web": "unchecked" });
  await pause();
  await kubectl("annotate", pod.trim(), `${FATE_KEY}=succeeded`);
  await installing;
  expect((await diff()).statuses).toEqual(CLEAN);

  await helm("upgrade", "web", chart, ...values, "--set", "color=green");
  await kubectl("label", "configmap", "web", "touched=yes");
  expect(pathsIn((await diff()).objects, "ConfigMap")).toEqual(["metadata.labels.touched"]);
  await asAdmin(["repair", ...source, "--yes"]);
  expect(await kubectl("get", "configmap", "web", "-o", "jsonpath={.data}")).toBe('{"ca":"generated","color":"green"}');
}, 120_000);

test.each(HELM_VERSIONS)(
  "a copy that someone applied or created goes back to Helm %d, but for an ignored edit",
  async (version) => {
    const { namespace, helm, chart, source, kubectl, diff } = await shop(version);
    await helm("install", "web", chart);
    const edited = async (kind: string, from: string, to: string) => {
      const { metadata, ...rest } = JSON.parse((await kubectl("get", kind, "web", "-o", "json")).replace(from, to));
      const labels = { ...metadata.labels, kept: "yes" };
      return { namespace, input: { ...rest, metadata: { name: "web", labels, annotations: metadata.annotations } } };
    };
    await cluster.kubectl(
      ["apply", "--server-side", "--force-conflicts", "-f", "-"],
      await edited("deployment", "app:1", "app:x"),
    );
    await cluster.kubectl(["replace", "--force", "-f", "-"], await edited("service", '"http"', '"other"'));
    const cwd = tempDirectory({ "plumbline.yaml": "ignore: [{path: metadata.labels.kept}]" });
    succeeded(await asAdmin(["repair", ...source, "--yes"], { cwd }));
    await helm("upgrade", "web", chart, "--set", "word=next,size=2");
    const findings = (await diff()).objects.flatMap(({ kind, drift }) => drift.map(({ path, by }) => [kind, path, by]));
    expect(findings).toEqual([
      ["Deployment", "metadata.labels.kept", "kubectl"],
      ["Service", "metadata.labels.kept", expect.stringMatching(/^kubectl/)],
    ]);
  },
  120_000,
);

test("repair -f creates a release's object as Helm would", async () => {
  const { namespace, helm, chart, kubectl, diff } = await shop(4);
  await helm("install", "web", chart);
  await kubectl("delete", "service", "web");
  const [source, input] = [["-f", "-", "-n", namespace], await helm("get", "manifest", "web")];
  expect(await asAdmin(["repair", ...source, "--yes"], { input })).toMatchObject({ code: 0 });
  expect(new Set(Object.values((await reportOf(["diff", ...source], { input })).statuses))).toEqual(new Set(["clean"]));
  expect((await diff()).statuses).toEqual(CLEAN);
  await helm("upgrade", "web", chart, "--set", "size=2");
}, 120_000);

test("an object that another release has taken over is drift, and is not taken back", async () => {
  const { namespace, helm, source, diff } = await shop(3);
  const chart = (color: string) =>
    tempDirectory({
      "Chart.yaml": "apiVersion: v2\nname: one\nversion: 1.0.0\n",
      "templates/one.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: shared}, data: {color: ${color}}}`,
    });
  await helm("install", "web", chart("blue"));
  await helm("install", "other", chart("red"), "--take-ownership");
  expect(pathsIn((await diff()).objects, "ConfigMap")).toContain("data.color");
  const { code, text } = await asAdmin(["repair", ...source, "--yes"]);
  expect([code, text]).toEqual([
    1,
    expect.stringContaining(`the release ${namespace}/other has taken the object over`),
  ]);
}, 120_000);
