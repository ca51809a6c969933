import path from "node:path";
import { dump } from "js-yaml";
import { type Finished, run, type RunOptions } from "../dev/process";
import type { KubeObject } from "../sdk/kube/object";
import { cliPath } from "../test/support/cli";
import type { TestCluster } from "../test/support/cluster";
import { tempDirectory } from "../test/support/files";
import { Stack, succeeded } from "../test/support/stack";
import type { Tool } from "./measure";
import { OBJECT_NAME } from "./workload";

const PROGRAM = `
import * as k8s from "@pulumi/kubernetes";

if (process.env.BENCH_GUARD) require("pulumi-plumbline").guard({ repairWriters: ["*"] });
for (const [name, object] of Object.entries(require("./objects.json"))) {
  const [version, group = "core"] = object.apiVersion.split("/").reverse();
  const Class = k8s[group.split(".")[0]]?.[version]?.[object.kind] ?? k8s.apiextensions.CustomResource;
  new Class(name, object);
}
`;

export const NO_RATE_LIMIT = { PULUMI_K8S_CLIENT_QPS: "1000", PULUMI_K8S_CLIENT_BURST: "1000" };

/** Deploys the objects, by resource name, with the plain provider. BENCH_GUARD=1 adds `guard()` to a run. */
export async function deployStack(cluster: TestCluster, objects: Record<string, KubeObject>): Promise<Stack> {
  const files = { "objects.json": JSON.stringify(objects) };
  const stack = await Stack.create({ program: PROGRAM, files, kubeconfig: cluster.kubeconfig });
  // These only shorten the deployment. The runs that are timed have Pulumi's defaults.
  const env = { PULUMI_EXPERIMENTAL: "true", PULUMI_SKIP_CHECKPOINTS: "true", ...NO_RATE_LIMIT };
  succeeded(await stack.pulumi(["up", "--yes", "--skip-preview", "--parallel=32"], { env }));
  return stack;
}

export function manifestFile(objects: KubeObject[]): string {
  const text = objects.map((object) => dump(object, { noRefs: true })).join("---\n");
  return path.join(tempDirectory({ "objects.yaml": text }), "objects.yaml");
}

/** Exit code 1 is how a diff says that it found something. */
function diffed(finished: Finished): Finished {
  return finished.code === 1 ? finished : succeeded(finished);
}

/** Without force, a peer fails at the first field that a person has taken over, and compares nothing more. */
export const FORCE = { PULUMI_K8S_ENABLE_PATCH_FORCE: "true" };
export const SERVER_SIDE = ["--server-side", "--force-conflicts"];

function namesIn(text: string, lines: RegExp): string[] {
  return (text.match(lines) ?? []).flatMap((line) => OBJECT_NAME.exec(line) ?? []);
}

function plumblineDiff(label: string, args: string[], options: RunOptions): Tool {
  const node = ["--require", path.join(__dirname, "peak-memory.js"), cliPath()];
  return {
    label,
    caches: true,
    repeats: 3,
    run: () => run(process.execPath, [...node, "diff", ...args, "--output", "json"], options),
    found(finished) {
      const { objects } = JSON.parse(diffed(finished).stdout) as { objects: { name: string; status: string }[] };
      return objects.flatMap(({ name, status }) => (status === "clean" ? [] : status === "drifted" ? name : status));
    },
  };
}

export function diffFile(file: string, kubeconfig: string): Tool {
  const options = { cwd: path.dirname(file), env: { KUBECONFIG: kubeconfig } };
  return plumblineDiff("`plumbline diff -f`", ["-f", file], options);
}

export function diffStack(stack: Stack, kubeconfig: string): Tool {
  const options = { cwd: stack.directory, env: { ...stack.env, KUBECONFIG: kubeconfig } };
  return plumblineDiff("`plumbline diff --stack`", ["--stack", stack.name], options);
}

export function kubectlDiff(cluster: TestCluster, file: string, kubeconfig: string): Tool {
  return {
    label: "`kubectl diff --server-side --concurrency 8`",
    caches: true,
    run: () => cluster.tryKubectl(["diff", ...SERVER_SIDE, "--concurrency=8", "-f", file], { kubeconfig }),
    found: (finished) => namesIn(diffed(finished).stdout, /^diff .*/gm),
  };
}

export function preview(stack: Stack, kubeconfig: string, variant: "plain" | "guard" | "refresh"): Tool {
  const env = {
    KUBECONFIG: kubeconfig,
    BENCH_GUARD: variant === "guard" ? "1" : undefined,
    ...(variant === "refresh" && FORCE),
  };
  const labels = {
    plain: "`pulumi preview`, which sees no drift",
    guard: "`pulumi preview` with `guard()`",
    refresh: "`pulumi preview --refresh`",
  };
  return {
    label: labels[variant],
    blind: variant === "plain",
    run: () => stack.pulumi(["preview", `--refresh=${variant === "refresh"}`], { env }),
    found: (finished) => namesIn(succeeded(finished).stdout, /\S+ (create|update|replace|delete)\b/g),
  };
}

export function rawLists(kubeconfig: string): Tool {
  return {
    label: "five raw lists: the floor",
    blind: true,
    repeats: 3,
    run: () => run(process.execPath, [path.join(__dirname, "raw-lists.js")], { env: { KUBECONFIG: kubeconfig } }),
    found: (finished) => namesIn(succeeded(finished).stdout, /.+/g),
  };
}
