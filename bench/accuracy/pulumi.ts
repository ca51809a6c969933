import { describeRef, type KubeObject, type ObjectRef, refOf, withValueAt } from "../../sdk/kube/object";
import { plumbline } from "../../test/support/cli";
import type { TestCluster } from "../../test/support/cluster";
import { actOnCases, type PreparedCase } from "../../test/support/drift-cases";
import { driftIn } from "../../test/support/guarded-stack";
import type { Outcome, RunSettings, Stack } from "../../test/support/stack";
import { progress } from "../measure";
import { deployStack, FORCE, manifestFile, NO_RATE_LIMIT, SERVER_SIDE } from "../tools";
import { settle } from "../workload";
import type { Answer, Answers, Results } from "./answers";

/** Deploys the cases with Pulumi, takes their steps, and asks Plumbline, Pulumi and kubectl about each. */
export async function pulumiResults(cluster: TestCluster, prepared: PreparedCase[]): Promise<Results> {
  progress(`Deploying ${prepared.length} cases with Pulumi`);
  const cases = prepared.map((each) => ({ ...each, declared: withoutWaiting(each.declared) }));
  const stack = await deployStack(cluster, Object.fromEntries(cases.map(({ id, declared }) => [id, declared])));
  await settle(cluster);
  await actOnCases(cluster, cases);
  await settle(cluster);

  const manifest = manifestFile(cases.map(({ declared }) => declared));
  const tools = {
    "`pulumi preview` with `guard()`": () => askPreview(stack, cases, { env: { BENCH_GUARD: "1" } }),
    "`plumbline diff --stack`": () => askPlumbline(stack, cases, ["--stack", stack.name]),
    "`plumbline diff -f`": () => askPlumbline(stack, cases, ["-f", manifest]),
    "`pulumi preview --refresh`": () => askPreview(stack, cases, { args: ["--refresh"], env: FORCE }),
    "`kubectl diff`": () => askKubectl(cluster, cases, []),
    "`kubectl diff --server-side`": () => askKubectl(cluster, cases, SERVER_SIDE),
  };
  const results: Results = {};
  for (const [label, ask] of Object.entries(tools)) {
    progress(`Running ${label}`);
    results[label] = await ask();
  }
  return results;
}

/** Some cases never become ready, such as a claim with no provisioner. */
function withoutWaiting(object: KubeObject): KubeObject {
  return withValueAt(object, ["metadata", "annotations", "pulumi.com/skipAwait"], "true");
}

async function askKubectl(cluster: TestCluster, cases: PreparedCase[], flags: string[]): Promise<Answers> {
  const answers: Answers = new Map();
  for (const { id, declared } of cases) {
    const { code, stderr } = await cluster.tryKubectl(["diff", ...flags, "-f", "-"], { input: declared });
    answers.set(id, code > 1 ? { verdict: "error", message: stderr } : { verdict: code === 0 ? "clean" : "drift" });
  }
  return answers;
}

/** As for the exit code, a pending object is no alarm. */
const VERDICTS: Record<string, Answer["verdict"]> = {
  clean: "clean",
  pending: "clean",
  drifted: "drift",
  missing: "drift",
};

async function askPlumbline(stack: Stack, cases: PreparedCase[], source: string[]): Promise<Answers> {
  const { stdout } = await plumbline(["diff", ...source, "-o", "json"], { cwd: stack.directory, env: stack.env });
  const { objects } = JSON.parse(stdout) as { objects: (ObjectRef & { status: string; error?: string })[] };
  const reported = new Map(objects.map((object) => [describeRef(object), object]));
  return new Map(
    cases.map(({ id, declared }) => {
      const { status = "", error } = reported.get(describeRef(refOf(declared))) ?? {};
      return [id, { verdict: VERDICTS[status] ?? "error", message: error }];
    }),
  );
}

/** A preview ends at a resource's error. It runs again without that resource, so that the other cases get answers. */
async function askPreview(stack: Stack, cases: PreparedCase[], { args = [], env }: RunSettings): Promise<Answers> {
  const outcome = await stack.preview({ args, env: { ...NO_RATE_LIMIT, ...env } });
  const answersOf = (some: PreparedCase[]) => some.map((each) => [each.id, previewedAnswer(outcome, each)] as const);
  const failed = cases.filter((each) => errorOf(outcome, each));
  if (failed.length === 0) return new Map(answersOf(cases));

  progress(`Previewing again without ${failed.map(({ id }) => id).join(", ")}`);
  const excluded = failed.flatMap((each) => ["--exclude", errorOf(outcome, each)?.urn ?? ""]);
  const others = cases.filter((each) => !failed.includes(each));
  return new Map([...answersOf(failed), ...(await askPreview(stack, others, { args: [...args, ...excluded], env }))]);
}

function errorOf({ diagnostics }: Outcome, { id }: PreparedCase) {
  return diagnostics.find(({ urn, severity }) => severity === "error" && urn?.endsWith(`::${id}`));
}

/** A preview finds drift if it plans a change, or if `guard()` reports drift that it will not undo. */
function previewedAnswer(outcome: Outcome, each: PreparedCase): Answer {
  const op = Object.values(outcome.steps).find(({ name }) => name === each.id)?.op;
  const plansChange = op !== undefined && op !== "same" && op !== "refresh";
  if (plansChange || driftIn(outcome).some((line) => line.includes(each.namespace))) return { verdict: "drift" };
  const error = errorOf(outcome, each);
  if (error) return { verdict: "error", message: error.message };
  return op === "same" ? { verdict: "clean" } : { verdict: "error", message: "The preview did not reach it." };
}
