import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import YAML from "js-yaml";
import { messageOf, repository } from "../../dev/process";
import type { KubeObject } from "../../sdk/kube/object";
import { FATE_KEY, type TestCluster } from "./cluster";
import { installCrd } from "./crds";
import { type CaseStep, isInjected, takeStep } from "./drift-steps";
import { startWebhooks } from "./webhook";

/** One scenario. test/drift-cases/README.md explains the keys. */
export interface DriftCase {
  id: string;
  about: string;
  since?: string;
  given?: KubeObject[];
  webhook?: { operations: string[]; patch: any[] };
  declared: KubeObject;
  then?: CaseStep[];
  verdict: "clean" | "drift";
  reports?: string[];
  ignores?: string[];
  hides?: string[];
}

/** A case in its own namespace: `$NS` is filled in, and `declared` has its namespace if its kind takes one. */
export interface PreparedCase extends DriftCase {
  namespace: string;
}

/** How the provider writes a new object: server-side apply up to 4.28, and a plain create from 4.29. */
export type ProviderWay = "apply" | "create";
export const providerWays: ProviderWay[] = ["apply", "create"];

/** Every case in test/drift-cases. */
export function loadCases(): DriftCase[] {
  const folder = path.join(repository, "test", "drift-cases");
  const files = readdirSync(folder).filter((name) => name.endsWith(".yaml"));
  return files.sort().flatMap((name) => YAML.load(readFileSync(path.join(folder, name), "utf8")) as DriftCase[]);
}

/** Whether a Kubernetes of this minor version can run the case. */
function runsOn({ since = "1.0" }: DriftCase, minorVersion: number): boolean {
  return Number(since.split(".")[1]) <= minorVersion;
}

/** Makes each case's namespace, given objects and webhook. Cases that the cluster is too old for are left out. */
export async function prepareCases(cluster: TestCluster, all: DriftCase[] = loadCases()) {
  const minorVersion = await cluster.minorVersion();
  const runnable = all.filter((each) => runsOn(each, minorVersion));
  const cases = await forEach(runnable, (each) => prepare(cluster, each));
  const mutations = cases.flatMap(({ webhook, declared: { apiVersion, kind }, namespace }) => {
    if (!webhook) return [];
    const mutate = (object: unknown) => (isInjected(object, webhook.patch) ? undefined : webhook.patch);
    return [{ apiVersion, kind, namespace, operations: webhook.operations, mutate }];
  });
  const { stop } = await startWebhooks(cluster, mutations);
  // Admission reads LimitRanges and ServiceAccounts from caches, and nothing tells when those have caught up.
  await sleep(500);
  return { cases, stop };
}

/** Writes each declared object as the provider would. Returns the field manager, and the server's answers by id. */
export async function deployCases(cluster: TestCluster, cases: PreparedCase[], way: ProviderWay) {
  const fieldManager = way === "apply" ? `pulumi-kubernetes-${randomBytes(4).toString("hex")}` : "pulumi-kubernetes";
  const written = await forEach(cases, async ({ id, declared }) => [
    id,
    await cluster[way](declared, { fieldManager }),
  ]);
  return { fieldManager, outputs: Object.fromEntries(written) as Record<string, KubeObject> };
}

/** Takes each case's `then` steps. */
export async function actOnCases(cluster: TestCluster, cases: PreparedCase[]): Promise<void> {
  await forEach(cases, async (each) => {
    for (const step of each.then ?? []) await takeStep(cluster, each, step);
  });
}

async function prepare(cluster: TestCluster, template: DriftCase): Promise<PreparedCase> {
  const bindsItsPod = template.then?.some((step) => step.create?.kind === "Binding");
  const namespace = await cluster.namespace(template.id.slice(0, 44), bindsItsPod ? { [FATE_KEY]: "unbound" } : {});
  const filled: DriftCase = JSON.parse(JSON.stringify(template).replaceAll("$NS", namespace));
  const placed = async (object: KubeObject) =>
    (await cluster.resource(object)).namespaced ? { ...object, metadata: { namespace, ...object.metadata } } : object;
  for (const object of filled.given ?? []) {
    if (object.kind === "CustomResourceDefinition") await installCrd(cluster, object);
    else await cluster.apply(await placed(object));
  }
  return { ...filled, namespace, declared: await placed(filled.declared) };
}

/** Eight cases at a time. A failure names its case. */
async function forEach<Case extends DriftCase, T>(cases: Case[], work: (each: Case) => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  const queue = cases.entries();
  const worker = async () => {
    for (const [index, each] of queue) {
      results[index] = await work(each).catch((error) => Promise.reject(new Error(`${each.id}: ${messageOf(error)}`)));
    }
  };
  await Promise.all(Array.from({ length: 8 }, worker));
  return results;
}
