import path from "node:path";
import { manifestFiles, parseManifests, readManifests } from "../../../sdk/input/manifests";
import { tempDirectory } from "../../support/files";

const configMap = (name: string) => `{apiVersion: v1, kind: ConfigMap, metadata: {name: ${name}}}`;
const found = (text: string) =>
  parseManifests(text, "a.yaml").map(({ object, line }) => `${object.kind}/${object.metadata.name}:${line}`);

test("Lists are opened, and each item has its own line", () => {
  const text = `# Source: chart/a.yaml
apiVersion: v1
kind: List
items:
  - ${configMap("a")}
  - apiVersion: v1
    kind: SecretList
    items:
      - metadata: {name: b}
---
{apiVersion: v1, kind: List, items: []}
---
{apiVersion: example.com/v1, kind: AllowList, metadata: {name: c}}`;
  expect(found(text)).toEqual(["ConfigMap/a:5", "Secret/b:9", "AllowList/c:13"]);
});

test("every problem is given at once, with its line", () => {
  const text = `replicas: 2
---
apiVersion: v1
kind: Pod
metadata:
  labels:
    version: 1.0
---
just a password`;
  expect(() => found(text)).toThrow(`a.yaml has 4 problems:
  - a.yaml:1: this is not a Kubernetes object: it has no apiVersion and kind.
  - a.yaml:5: metadata.name is missing.
  - a.yaml:7: metadata.labels.version must be text. Put the value in quotes.
  - a.yaml:9: this is not a Kubernetes object: it has no apiVersion and kind.`);
});

test("a mistake in every object does not flood the log", () => {
  expect(() => found(`${configMap("no")}\n---\n`.repeat(500))).toThrow(/^a\.yaml has 500 problems.*(\n.*){20}$/);
});

test("a kustomization says how to check its output", () => {
  expect(() => found("apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization")).toThrow("kubectl kustomize");
});

test("a Chart.yaml says how to check a release", () => {
  expect(() => found("apiVersion: v2\nname: web\nversion: 1.0.0")).toThrow("plumbline diff --release NAME");
});

test("a directory gives its manifests, without the project's own files", () => {
  const directory = tempDirectory({
    "b.yml": configMap("b"),
    "a.yaml": configMap("a"),
    "README.md": "text",
    "plumbline.yaml": "ignore: []",
    "Pulumi.prod.yaml": "config: {}",
    ".github/ci.yaml": "on: push",
    "more/c.json": '{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}}',
  });
  const names = (recursive: boolean) => readManifests(directory, { recursive }).map((it) => it.object.metadata.name);
  expect(names(false)).toEqual(["a", "b"]);
  expect(names(true)).toEqual(["a", "b", "c"]);
  expect(manifestFiles(directory, {}).skipped).toEqual([path.join(directory, "more")]);
  expect(() => readManifests(path.join(directory, "absent"))).toThrow("absent: there is no such file");
});
