import { writeFileSync } from "node:fs";
import path from "node:path";
import { type TestCluster, testCluster } from "../../support/cluster";
import { FaultProxy } from "../../support/fault-proxy";
import { tempDirectory } from "../../support/files";
import { Watching } from "../../support/watching";

export const configMap = (namespace: string, name: string, data: object = { color: "blue" }) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { namespace, name },
  data,
});

export const deployment = (namespace: string, name: string, image = "app:1") => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { namespace, name },
  spec: {
    replicas: 0,
    selector: { matchLabels: { app: name } },
    template: { metadata: { labels: { app: name } }, spec: { containers: [{ name: "app", image }] } },
  },
});

export const label = (key: string, value: string | null = "yes") => ({ metadata: { labels: { [key]: value } } });

export const manifests = (objects: object[]) => objects.map((it) => JSON.stringify(it)).join("\n---\n");

const proxies: FaultProxy[] = [];

export async function stopAll() {
  await Watching.stopAll();
  await Promise.all(proxies.splice(0).map((proxy) => proxy.stop()));
}

/** Objects that a deploy tool has applied from `app/all.yaml`, with a proxy for a watcher to read them through. */
export async function deployed(objects: any[], cluster: TestCluster = testCluster()) {
  const cwd = tempDirectory({ "app/all.yaml": manifests(objects) });
  const apply = (object: any) => cluster.apply(object, { fieldManager: "kustomize-controller" });
  await Promise.all(objects.map(apply));
  const proxy = await FaultProxy.start(cluster.kubeconfig);
  proxies.push(proxy);
  return {
    cwd,
    proxy,
    apply,
    write: (file: string, text: string) => writeFileSync(path.join(cwd, file), text),
    watch: (args: string[] = [], env: NodeJS.ProcessEnv = {}) =>
      new Watching(["-f", "app", ...args], { cwd, env: { KUBECONFIG: proxy.kubeconfig(), ...env } }),
  };
}
