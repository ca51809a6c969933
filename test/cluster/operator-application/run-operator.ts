import { type ChildProcess, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { kubeconfigText } from "../../../dev/cluster/api";
import { repository } from "../../../dev/process";
import { transpile } from "../../../dev/transpile";
import type { TestCluster } from "../../support/cluster";
import { tempDirectory } from "../../support/files";

const MAIN = "test/cluster/operator-application/widget-operator";

/** Plays the kubelet for one Deployment: the operator runs while it exists, with its variables and its account. */
export function runOperator(cluster: TestCluster, namespace: string, name: string) {
  const log: string[] = [];
  const sources = [MAIN, "dev/cluster/api"].map((file) => [
    `${file}.js`,
    transpile(readFileSync(path.join(repository, `${file}.ts`), "utf8"), `${file}.ts`),
  ]);

  async function start({ serviceAccountName, containers }: any): Promise<ChildProcess> {
    const tokenPath = `/api/v1/namespaces/${namespace}/serviceaccounts/${serviceAccountName}/token`;
    const { token } = (await cluster.request("POST", tokenPath, { spec: {} })).status;
    const kubeconfig = kubeconfigText({ server: cluster.server, ca: cluster.ca, token });
    const directory = tempDirectory({ ...Object.fromEntries(sources), kubeconfig });
    const env = {
      ...Object.fromEntries(containers[0].env.map(({ name, value = "" }: any) => [name, value])),
      NAMESPACE: namespace,
      KUBECONFIG: path.join(directory, "kubeconfig"),
      // The API server's own certificate is valid for 127.0.0.1, so it serves the webhook too.
      CERTIFICATE: path.join(cluster.directory, "certs", "apiserver"),
    };
    const child = spawn(process.execPath, [path.join(directory, `${MAIN}.js`)], {
      env,
      stdio: ["pipe", "pipe", "inherit"],
    });
    createInterface(child.stdout).on("line", (line) => log.push(line));
    return child;
  }

  let stopped = false;
  const supervising = (async () => {
    let child: ChildProcess | undefined;
    for (; !stopped; await sleep(200)) {
      const deployment = await cluster.get({ apiVersion: "apps/v1", kind: "Deployment", namespace, name });
      if (deployment && !deployment.metadata.deletionTimestamp) {
        child ??= await start(deployment.spec.template.spec);
      } else {
        child?.kill();
        child = undefined;
      }
    }
    child?.kill();
  })();

  return { log, stop: () => ((stopped = true), supervising) };
}
