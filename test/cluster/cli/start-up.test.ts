import { readFileSync } from "node:fs";
import path from "node:path";
import { run } from "../../../dev/process";
import { formatYaml } from "../../../sdk/input/yaml/yaml";
import { cliPath } from "../../support/cli";
import { testCluster } from "../../support/cluster";
import { FaultProxy } from "../../support/fault-proxy";
import { tempDirectory } from "../../support/files";

const OBSERVER = `process.on("exit", () => require("node:fs").writeFileSync("loaded", Object.keys(require.cache).join("\\n")));`;

test("diff of plain manifests loads one file and js-yaml, and asks for each kind once", async () => {
  const cluster = testCluster();
  const namespace = await cluster.namespace("start");
  const objects = ["a", "b", "c"].flatMap((name) => [
    { apiVersion: "v1", kind: "ConfigMap", metadata: { namespace, name }, data: { script: "set -e\nexit\n" } },
    { apiVersion: "v1", kind: "ServiceAccount", metadata: { namespace, name } },
  ]);
  await Promise.all(objects.map((object) => cluster.apply(object, { fieldManager: "kubectl" })));
  const cwd = tempDirectory({ "observer.js": OBSERVER, "app.yaml": objects.map(formatYaml).join("---\n") });
  const proxy = await FaultProxy.start(cluster.kubeconfig);
  try {
    const args = ["--require", "./observer.js", cliPath(), "diff", "-f", "app.yaml"];
    const { code, stderr } = await run(process.execPath, args, { cwd, env: { KUBECONFIG: proxy.kubeconfig() } });
    // V8 complains there of a flag that it does not know.
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    const loaded = readFileSync(path.join(cwd, "loaded"), "utf8").split("\n");
    const own = loaded.filter((file) => !file.includes("js-yaml"));
    expect(own.map((file) => path.basename(file))).toEqual(["observer.js", "main.js"]);
    // Whether the schema itself is read depends on the cache.
    const paths = proxy.seen(/^(?!GET \/openapi\/v3\/)/).map((request) => request.path.replace(/\?.*/, ""));
    const lists = ["configmaps", "serviceaccounts"].map((plural) => `/api/v1/namespaces/${namespace}/${plural}`);
    expect(paths.sort()).toEqual(["/api/v1", ...lists, "/openapi/v3"]);
  } finally {
    await proxy.stop();
  }
});
