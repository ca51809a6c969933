import { readFileSync } from "node:fs";
import path from "node:path";
import { mustRun } from "../../dev/process";
import { buildGoProgram } from "../../dev/toolchain/go";
import type { TestCluster } from "../../test/support/cluster";
import { actOnCases, type PreparedCase } from "../../test/support/drift-cases";
import { progress } from "../measure";
import { settle } from "../workload";
import type { Answer, Answers, Results } from "./answers";

/** The same as in flux-peer/main.go. */
const FIELD_MANAGER = "kustomize-controller";

/** One element of what flux-peer prints. */
interface FluxResult {
  action?: string;
  error?: string;
}

/** Builds flux-peer, unless it is cached. Returns its path. */
export function fluxPeer(): Promise<string> {
  const read = (file: string) => [file, readFileSync(path.join(__dirname, "flux-peer", file), "utf8")];
  const main = Object.fromEntries(["go.mod", "go.sum", "main.go"].map(read));
  return buildGoProgram({ name: "flux-peer", requires: ["."], main }, "The comparison with Flux needs Go.");
}

/** Deploys the cases with Flux, takes their steps, and asks Flux about each. */
export async function fluxResults(cluster: TestCluster, cases: PreparedCase[]): Promise<Results> {
  progress(`Deploying ${cases.length} cases with Flux`);
  const failures = (await runFlux("apply", cluster, cases)).flatMap(({ error }) => error ?? []);
  if (failures.length > 0) throw new Error(`Flux cannot deploy every case:\n${failures.join("\n")}`);
  await settle(cluster);
  await actOnCases(cluster, cases.map(withFluxAsDeployer));
  await settle(cluster);
  const answersOf = (results: FluxResult[]): Answers =>
    new Map(cases.map(({ id }, index) => [id, answerOf(results[index])]));
  // Apply undoes what it finds, so nothing can be asked after it.
  return {
    "Flux `Diff`": answersOf(await runFlux("diff", cluster, cases)),
    "Flux `Apply`": answersOf(await runFlux("apply", cluster, cases)),
  };
}

/** A step that applies the declared object as Pulumi stands for another deployment, which here is Flux's. */
function withFluxAsDeployer(each: PreparedCase): PreparedCase {
  const then = each.then?.map((step) =>
    step.ssa === "declared" && step.as?.startsWith("pulumi-kubernetes") ? { ...step, as: FIELD_MANAGER } : step,
  );
  return { ...each, then };
}

async function runFlux(verb: "diff" | "apply", cluster: TestCluster, cases: PreparedCase[]): Promise<FluxResult[]> {
  const input = JSON.stringify(cases.map(({ declared }) => declared));
  return JSON.parse(await mustRun(await fluxPeer(), [verb, cluster.kubeconfig], { input })) as FluxResult[];
}

function answerOf({ action, error }: FluxResult = {}): Answer {
  if (action === "unchanged") return { verdict: "clean" };
  if (action === "configured" || action === "created") return { verdict: "drift" };
  // Flux found something to undo, and the server refused the write. A Pulumi plan need not succeed to count either.
  if (error?.includes(" apply failed: ")) return { verdict: "drift" };
  return { verdict: "error", message: error };
}
