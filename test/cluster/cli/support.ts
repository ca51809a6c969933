import { readFileSync } from "node:fs";
import path from "node:path";
import { type RunOptions, repository } from "../../../dev/process";
import { formatYaml } from "../../../sdk/input/yaml/yaml";
import { plumbline } from "../../support/cli";
import { testCluster } from "../../support/cluster";
import { tempDirectory } from "../../support/files";

/** The path of a new file that holds these objects. */
export function manifestFile(...objects: object[]): string {
  return path.join(tempDirectory({ "app.yaml": objects.map(formatYaml).join("---\n") }), "app.yaml");
}

/** Runs the command line as the shared cluster's administrator. */
export function asAdmin(args: string[], options: RunOptions = {}) {
  return plumbline(args, { ...options, env: { KUBECONFIG: testCluster().kubeconfig, ...options.env } });
}

/** Runs it with `-o json`. `statuses` is by `Kind/name`. */
export async function reportOf(args: string[], options: RunOptions = {}) {
  const finished = await asAdmin([...args, "-o", "json"], options);
  if (finished.stdout === "") throw new Error(`Exit code ${finished.code}, and no report:\n${finished.text}`);
  const objects: any[] = JSON.parse(finished.stdout).objects;
  return {
    ...finished,
    objects,
    statuses: Object.fromEntries(objects.map((it) => [`${it.kind}/${it.name}`, it.status])),
  };
}

/** The YAML block of a page in docs/ that has this text. */
export function documentedYaml(text: string, page = "permissions.md"): string {
  const blocks = readFileSync(path.join(repository, "docs", page), "utf8").matchAll(/```yaml\n(.*?)```/gs);
  return [...blocks].map((block) => block[1]!).find((block) => block.includes(text))!;
}

export function configMap(namespace: string, name: string, data: object = { a: "1" }): any {
  return { apiVersion: "v1", kind: "ConfigMap", metadata: { name, namespace }, data };
}

export function pod(namespace: string, name: string, container: object = {}): any {
  const spec = { terminationGracePeriodSeconds: 0, containers: [{ name: "app", image: "app:1", ...container }] };
  return { apiVersion: "v1", kind: "Pod", metadata: { name, namespace }, spec };
}

export function deployment(namespace: string, name: string): any {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers: [{ name: "app", image: "app:1" }] } };
  const spec = { replicas: 0, selector: { matchLabels: labels }, template };
  return { apiVersion: "apps/v1", kind: "Deployment", metadata: { name, namespace }, spec };
}
