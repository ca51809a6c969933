import path from "node:path";
import { selectTarget } from "../../../sdk/cluster/kubeconfig";
import { Connections } from "../../../sdk/sources/connections";
import { filesOf, manifestsAt } from "../../../sdk/sources/files";
import { findProject } from "../../../sdk/sources/stack/project";
import { connectProviders } from "../../../sdk/sources/stack/providers";
import { tempDirectory } from "../../support/files";

const kubeconfigOf = (server: string) =>
  JSON.stringify({
    "current-context": "c",
    contexts: [{ name: "c", context: { cluster: "c" } }],
    clusters: [{ name: "c", cluster: { server } }],
  });

const directory = tempDirectory({
  "k8s/a.yaml": "",
  "k8s/notes.txt": "",
  "k8s/more/b.json": "",
  "infra/Pulumi.yaml": "name: shop\nruntime: nodejs\n",
  "infra/index.ts": '\nnew ConfigMap("app");',
  own: kubeconfigOf("https://127.0.0.1:1"),
  given: kubeconfigOf("https://127.0.0.1:2"),
});
const none = { stacks: [], states: [], releases: [], paths: [], directory };

test("manifests keep the names that they were given", () => {
  expect(manifestsAt("./k8s/", none)).toEqual({ files: ["k8s/a.yaml"], skipped: ["k8s/more"] });
  expect(manifestsAt("./k8s/a.yaml", none).files).toEqual(["./k8s/a.yaml"]);
  expect(manifestsAt(`${directory}/k8s`, none).files).toEqual([`${directory}/k8s/a.yaml`]);
});

test("the files that would be read are listed once each, and can be opened from anywhere", () => {
  const files = filesOf({ ...none, paths: ["k8s", "k8s/a.yaml", "-"], states: ["s.json"], recursive: true });
  expect(files).toEqual(["k8s/a.yaml", "k8s/more/b.json", "s.json"].map((it) => path.join(directory, it)));
});

test("a project is found from the directory, and placed relative to it", () => {
  const project = findProject("shop", undefined, directory);
  expect(project?.directory).toBe("infra");
  expect(project?.lineOf("kubernetes:core/v1:ConfigMap", "app")).toEqual({ file: "index.ts", line: 2 });
});

test("a relative KUBECONFIG starts from the directory", () => {
  expect(selectTarget({ directory }, { KUBECONFIG: `:absent:own` }).server.port).toBe("1");
});

test.each([
  [{}, "1"],
  [{ context: "c" }, "1"],
  [{ kubeconfig: "given" }, "2"],
  [{ kubeconfig: "given", context: "c" }, "2"],
])("so does a provider's kubeconfig, with %j", (overrides, port) => {
  const provider = { name: "p", settings: { kubeconfig: "own" }, sealed: [], helmDriver: "secret" };
  const clusters = connectProviders([provider], { ...overrides, directory }, new Connections());
  expect(clusters.get(provider)).toMatchObject({ server: `https://127.0.0.1:${port}` });
});
