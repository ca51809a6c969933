import { formatYaml } from "../../../sdk/input/yaml/yaml";
import { testCluster, waitFor } from "../../support/cluster";
import { awaitCollector, installCrds, schemalessCrd } from "../../support/crds";
import { uniqueName } from "../../support/files";
import { Stack, succeeded } from "../../support/stack";
import { crdNamed, deployment, namespaceNamed, programOf } from "./manifests";

// A bundle in a file, with an Application, through an explicit provider. Each test starts where the last ended.
const cluster = testCluster();
const home = uniqueName("bundle");
const group = `${home}.example.com`;
const crd = schemalessCrd(`gadgets.${group}`, "Gadget", ["v1beta1", "v1"]);
const application = { apiVersion: "app.k8s.io/v1beta1", kind: "Application", namespace: home, name: "app" };
const gadget = { apiVersion: `${group}/v1beta1`, kind: "Gadget", metadata: { name: "main" }, spec: { size: 1 } };
const configMap = (metadata: object) => ({ apiVersion: "v1", kind: "ConfigMap", metadata, data: { a: "b" } });
const claim = {
  apiVersion: "v1",
  kind: "PersistentVolumeClaim",
  metadata: { name: "data", annotations: { "pulumi.com/skipAwait": "true" } },
  spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
};
const clusterRole = { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole", metadata: { name: home } };

let stack: Stack;
let other: string;
let otherAsFound: object;

const inHome = (object: any) => cluster.get({ ...object, metadata: { ...object.metadata, namespace: home } });

function setUp(crds: object[], more: object = {}): void {
  const bundle = [
    deployment("gadget-operator"),
    claim,
    clusterRole,
    configMap({ name: "near" }),
    configMap({ name: "far", namespace: other }),
    namespaceNamed(home),
    namespaceNamed(other),
    // As controller-gen writes them.
    ...crds.map((each) => ({ ...each, status: { acceptedNames: { kind: "", plural: "" }, storedVersions: [] } })),
  ];
  const descriptor = { type: "Gadgets", version: "1.0", links: [{ description: "Docs", url: "https://example.com" }] };
  const info = [{ name: "Tier", type: "Value", value: "gold" }];
  const args = { namespace: home, operator: "bundle.yaml", resources: [gadget], application: { descriptor, info } };
  const provider = `new k8s.Provider("explicit", { kubeconfig: ${JSON.stringify(cluster.kubeconfig)} })`;
  stack.write({ "bundle.yaml": bundle.map(formatYaml).join("---\n") });
  stack.setProgram(programOf({ ...args, ...more }, "", `{ provider: ${provider} }`));
}

beforeAll(async () => {
  other = await cluster.namespace("shared");
  // As another component would have left it: with the same field manager, and a fingerprint of its own.
  const marks = { labels: { "example.com/owner": "b" }, annotations: { "guard.plumbline/declared": "1.all.AAAAAA" } };
  await cluster.apply(
    { ...namespaceNamed(other), metadata: { name: other, ...marks } },
    { fieldManager: "pulumi-kubernetes-kept" },
  );
  otherAsFound = await cluster.patch(namespaceNamed(other), {
    metadata: { labels: { "example.com/team": "a" }, annotations: { b: "c" } },
  });
  await installCrds(cluster, ["applications.app.k8s.io"]);
  await awaitCollector(cluster, application);
  stack = await Stack.create({ program: "" });
  setUp([crd], { keepData: true });
});

test("the Application passes its schema, and owns only what it legally can", async () => {
  succeeded(await stack.pulumi(["up", "--yes"]));
  const { metadata, spec } = await cluster.get(application);
  expect(spec).toMatchObject({
    assemblyPhase: "Succeeded",
    descriptor: { type: "Gadgets" },
    info: [{ value: "gold" }],
  });
  expect(spec.componentKinds).toContainEqual({ group, kind: "Gadget" });

  for (const owned of [deployment("gadget-operator"), configMap({ name: "near" })]) {
    expect((await inHome(owned)).metadata).toMatchObject({
      labels: spec.selector.matchLabels,
      ownerReferences: [{ kind: "Application", uid: metadata.uid }],
    });
  }
  const far = cluster.get(configMap({ name: "far", namespace: other }) as any);
  const free = [
    inHome(claim),
    inHome(gadget),
    far,
    ...[clusterRole, crd, namespaceNamed(home)].map((each) => cluster.get(each)),
  ];
  for (const object of await Promise.all(free)) expect(object.metadata.ownerReferences).toBeUndefined();
  expect(succeeded(await stack.preview({ args: ["--expect-no-changes"] })).diagnostics).toEqual([]);
});

test("a CRD upgrade that drops a stored version or changes the scope fails at preview", async () => {
  const upgraded = schemalessCrd(`gadgets.${group}`, "Gadget", ["v1"]);
  setUp([{ ...upgraded, spec: { ...(upgraded.spec as object), scope: "Cluster" } }], { keepData: true });
  const { code, text } = await stack.preview();
  expect(code).not.toBe(0);
  expect(text).toContain(`CRD gadgets.${group} would drop the stored version v1beta1`);
  expect(text).toContain("would change its scope from Namespaced to Cluster");
});

test("the garbage collector takes what the Application owns, and nothing else", async () => {
  await cluster.delete(application);
  await waitFor("the collector", async () => {
    const owned = await Promise.all([deployment("gadget-operator"), configMap({ name: "near" })].map(inHome));
    return owned.every((object) => object === undefined);
  });
  const far = cluster.get(configMap({ name: "far", namespace: other }) as any);
  for (const object of await Promise.all([inHome(claim), inHome(gadget), far, cluster.get(clusterRole)])) {
    expect(object.metadata.deletionTimestamp).toBeUndefined();
  }
});

test("installing again imports what was kept, since a newer provider refuses to create what exists", async () => {
  const uids = async () => (await Promise.all([cluster.get(crd), inHome(claim)])).map(({ metadata }) => metadata.uid);
  const before = await uids();
  await cluster.patch(await inHome(claim), { spec: { volumeName: home } }, { fieldManager: "kube-controller-manager" });
  succeeded(await stack.destroy());
  setUp([crd], { keepData: true });
  const { text } = succeeded(await stack.up());
  for (const kept of [`CustomResourceDefinition app-gadgets.${group}`, `Namespace app-${home}`, "Claim app-data"]) {
    expect(text).toContain(`${kept} imported`);
  }
  expect(await uids()).toEqual(before);
  expect(succeeded(await stack.preview({ args: ["--expect-no-changes"] })).diagnostics).toEqual([]);
});

test("a safe CRD upgrade, turning the Application off and spelling a namespace otherwise delete nothing", async () => {
  const objects = [gadget, deployment("gadget-operator"), claim];
  const uids = async () => (await Promise.all(objects.map(inHome))).map(({ metadata }) => metadata.uid);
  const before = await uids();
  const moved = { ...gadget, apiVersion: `${group}/v1` };
  const upgraded = schemalessCrd(`gadgets.${group}`, "Gadget", ["v1", "v1beta1", "v2"]);
  await cluster.patch(crd, { spec: { names: { shortNames: ["byhand"] } } });
  setUp([upgraded], { application: undefined, resources: [moved, configMap({ name: "away", namespace: other })] });
  succeeded(await stack.up());
  const { names, versions } = (await cluster.get(crd)).spec;
  expect([names.shortNames, versions]).toEqual([undefined, (upgraded.spec as any).versions]);
  expect(await cluster.get(application)).toBeUndefined();
  setUp([upgraded], {
    application: undefined,
    deleteCrds: true,
    resources: [
      { ...moved, metadata: { name: "main", namespace: home } },
      configMap({ name: "away", namespace: `output:${other}` }),
    ],
  });
  expect(succeeded(await stack.up()).changes).toEqual({});
  expect(await uids()).toEqual(before);
});

test("deleteCrds deletes a bundled CRD, and a namespace that was there before is left as it was", async () => {
  succeeded(await stack.destroy({ args: ["--run-program"] }));
  expect(await cluster.get(crdNamed(`gadgets.${group}`))).toBeUndefined();
  expect(await cluster.get(namespaceNamed(home))).toBeUndefined();
  expect(await cluster.get(namespaceNamed(other))).toEqual(otherAsFound);
});
