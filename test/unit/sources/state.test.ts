import { parseState } from "../../../sdk/sources/stack/state";

const SECRET = { "4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270" };
const secret = (value: unknown) => ({ ...SECRET, plaintext: JSON.stringify(value) });
const sealed = { ...SECRET, ciphertext: "v1:abc" };

const provider = (name: string, inputs: object) => {
  return {
    urn: `urn:pulumi:s::p::pulumi:providers:kubernetes::${name}`,
    id: "1",
    type: "pulumi:providers:kubernetes",
    inputs,
  };
};
const main = provider("main", { kubeconfig: secret("contents"), context: "prod" });
const renderer = provider("renderer", { renderYamlToDirectory: "out" });

function resource(name: string, more: object = {}, inputs: object = {}) {
  return {
    urn: `urn:pulumi:s::p::kubernetes:core/v1:ConfigMap::${name}`,
    type: "kubernetes:core/v1:ConfigMap",
    custom: true,
    id: `shop/${name}`,
    provider: `${main.urn}::1`,
    inputs: { apiVersion: "v1", kind: "ConfigMap", metadata: { name }, ...inputs },
    outputs: { apiVersion: "v1", kind: "ConfigMap", metadata: { uid: "u" }, __fieldManager: "m", __inputs: sealed },
    ...more,
  };
}

const read = (...resources: object[]): any[] =>
  parseState(JSON.stringify({ deployment: { resources: [main, renderer, ...resources] } }), "s.json").resources;

test("stored inputs are the declaration, with the places of their secrets", () => {
  const [found] = read(resource("a", { ignoreChanges: ["data.x"] }, { data: secret({ k: secret("v") }) }));
  expect(found.provider).toMatchObject({ name: "main", settings: { kubeconfig: "contents", context: "prod" } });
  expect(found.declaration).toEqual({
    object: { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a", namespace: "shop" }, data: { k: "v" } },
    secrets: [["data"], ["data", "k"]],
    partial: false,
    ignoreChanges: ["data.x"],
    deployed: {
      fieldManager: "m",
      protect: false,
      withheld: [],
      outputs: { apiVersion: "v1", kind: "ConfigMap", metadata: { uid: "u" } },
    },
  });
});

test("in a list of containers that is secret, all but their names are", () => {
  const [found] = read(
    resource("a", {}, { spec: { containers: secret([{ name: "app", env: [] }]), volumes: secret([]) } }),
  );
  expect(found.declaration.secrets).toEqual([
    ["spec", "containers", 0, "env"],
    ["spec", "volumes"],
  ]);
});

test("an output that is made secret is secret as declared too, but for the name, which the ID shows", () => {
  const [found] = read(resource("a", { additionalSecretOutputs: ["data", "metadata"] }));
  expect(found.declaration.secrets).toEqual(
    expect.arrayContaining([["data"], ["metadata", "labels"], ["metadata", "annotations"]]),
  );
  for (const shown of [["metadata"], ["metadata", "name"], ["metadata", "namespace"]]) {
    expect(found.declaration.secrets).not.toContainEqual(shown);
  }
});

test("what the stack does not keep in a cluster is left out", () => {
  const found = read(
    resource("read", { external: true }),
    resource("replaced", { delete: true }),
    resource("rendered", { provider: `${renderer.urn}::1` }),
    resource("group", { type: "kubernetes:yaml/v2:ConfigGroup", custom: false }),
    resource("list", { type: "kubernetes:core/v1:ConfigMapList" }, { items: [] }),
    resource("bucket", { type: "aws:s3/bucket:Bucket" }),
    resource("kept"),
  );
  expect(found.map(({ ref }) => ref.name)).toEqual(["kept"]);
});

test("a Patch is partial, but a custom kind whose name ends in Patch is not", () => {
  const found = read(
    resource("a", { type: "kubernetes:core/v1:ConfigMapPatch" }),
    resource("b", { type: "kubernetes:example.com/v1:OsPatch" }, { apiVersion: "example.com/v1", kind: "OsPatch" }),
  );
  expect(found.map(({ declaration }) => declaration.partial)).toEqual([true, false]);
});

test("an encrypted secret has no declaration", () => {
  const found = read(
    resource("chart", { type: "kubernetes:helm.sh/v3:Release", inputs: { values: sealed } }),
    resource("a", {}, { metadata: sealed }),
    resource("b", {}, { data: { k: { ...SECRET, plaintext: "not JSON" } } }),
  );
  expect(found.map(({ ref, status, declaration }) => [ref.kind, ref.name, status, declaration])).toEqual([
    ["Release", "chart", "unchecked", undefined],
    ["ConfigMap", "a", "unchecked", undefined],
    ["ConfigMap", "b", "unchecked", undefined],
  ]);
});

test("a Release has its values, where they are secret, and the namespaces of its objects", () => {
  const inputs = { version: "1.0.0", values: { db: { word: { ...SECRET, plaintext: '"quince"' } } } };
  const outputs = { status: { revision: 3 }, resourceNames: { "Role/v1": ["a", "other/b"] } };
  const [found] = read(resource("web", { type: "kubernetes:helm.sh/v3:Release", id: "shop/web", inputs, outputs }));
  expect(found).toMatchObject({
    release: {
      namespace: "shop",
      name: "web",
      revision: 3,
      values: { db: { word: "quince" } },
      secrets: [["db", "word"]],
    },
    namespaces: ["other"],
  });
});

test("a CRD's extensions get their dashes back", () => {
  const [found] = read(resource("a", {}, { spec: { x_kubernetes_list_type: "map", x_other: 1 } }));
  expect(found.declaration.object.spec).toEqual({ "x-kubernetes-list-type": "map", x_other: 1 });
});

test("a backend's checkpoint file is read too", () => {
  const latest = { resources: [main, resource("a")], pending_operations: [{}] };
  expect(parseState(JSON.stringify({ checkpoint: { latest } }), "s.json")).toMatchObject({
    unfinished: true,
    resources: [{ uid: "u" }],
  });
});

test("a broken file is not quoted", () => {
  expect(() => parseState('{"plaintext": hunter2}', "s.json")).toThrow(/^s\.json(:1)?: is not valid JSON\. Give[^"]*$/);
  expect(() => parseState('{"kind": "Pod"}', "s.json")).toThrow("is not the output of pulumi stack export");
});
