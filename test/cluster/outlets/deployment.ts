import { readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { parseYaml } from "../../../sdk/input/yaml/yaml";
import { testCluster, waitFor } from "../../support/cluster";
import { tempDirectory } from "../../support/files";
import { configMap, deployment, documentedYaml, manifestFile } from "../cli/support";

/** Applies the manifest of docs/watch.md under names of its own, and an application for it to watch. */
export async function deployDocumentedWatcher() {
  const cluster = testCluster();
  const [home, shop] = await Promise.all([
    cluster.namespace("watcher", { "pod-security.kubernetes.io/warn": "restricted" }),
    cluster.namespace("shop"),
  ]);
  const text = documentedYaml("kind: Deployment", "watch.md")
    .replaceAll("namespace: plumbline", `namespace: ${home}`)
    .replaceAll("plumbline-watch", home);
  const applied = await cluster.tryKubectl(["apply", "--validate=strict", "-f", "-"], { input: text });
  expect(applied).toMatchObject({ code: 0, stderr: "" });

  const spec = { ports: [{ port: 80 }] };
  const service = { apiVersion: "v1", kind: "Service", metadata: { name: "web", namespace: shop }, spec };
  const declared = [configMap(shop, "web"), deployment(shop, "web"), service];
  for (const object of declared) await cluster.apply(object, { fieldManager: "helm" });
  // As the kubelet lays out a ConfigMap's volume.
  const bare = declared.map((object) => ({ ...object, metadata: { name: "web" } }));
  const volume = tempDirectory({ "..1/app.yaml": readFileSync(manifestFile(...bare), "utf8") });
  symlinkSync("..1", path.join(volume, "..data"));
  symlinkSync("..data/app.yaml", path.join(volume, "app.yaml"));

  const pod = (parseYaml(text, "watch.md").at(-1)!.value as any).spec.template.spec;
  const user = `system:serviceaccount:${home}:${pod.serviceAccountName}`;
  await waitFor("the role", () => cluster.kubectl(["auth", "can-i", "watch", "services", "--as", user]));
  const tokenPath = `/api/v1/namespaces/${home}/serviceaccounts/${pod.serviceAccountName}/token`;
  const token: string = (await cluster.request("POST", tokenPath, { spec: {} })).status.token;
  const [container] = pod.containers;
  const args: string[] = container.args.map((arg: string) =>
    arg.replace("=/manifests", `=${volume}`).replace("=shop", `=${shop}`).replace("0.0.0.0:9090", "0"),
  );
  return { home, shop, token, args, container };
}
