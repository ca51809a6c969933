// npm run compare [-- [--wrong] [PATTERN]]: which tools give the right verdict on the drift cases, or on those whose
// id matches. docs/accuracy.md gives the method. Tables go to stdout, and progress to stderr.
import { parseArgs } from "node:util";
import { script } from "../dev/process";
import { kubernetesVersion } from "../dev/toolchain/conda";
import type { TestCluster } from "../test/support/cluster";
import { type DriftCase, loadCases, prepareCases, type PreparedCase } from "../test/support/drift-cases";
import type { Results } from "./accuracy/answers";
import { fluxPeer, fluxResults } from "./accuracy/flux";
import { pulumiResults } from "./accuracy/pulumi";
import { printMistakes, printScores } from "./accuracy/tables";
import { useScratchFolder, withCluster } from "./setup";

/** Each deployer has a cluster of its own, because some cases change the whole cluster. */
function onNewCluster(
  cases: DriftCase[],
  ask: (cluster: TestCluster, cases: PreparedCase[]) => Promise<Results>,
): Promise<Results> {
  return withCluster(async (cluster) => {
    const prepared = await prepareCases(cluster, cases);
    return ask(cluster, prepared.cases).finally(prepared.stop);
  });
}

function printLeftOut(reason: string, cases: DriftCase[]): void {
  if (cases.length > 0) console.log(`\nLeft out, because ${reason}: ${cases.map(({ id }) => id).join(", ")}.`);
}

script(async () => {
  const { values, positionals } = parseArgs({ options: { wrong: { type: "boolean" } }, allowPositionals: true });
  const pattern = new RegExp(positionals.join("|"));
  const chosen = loadCases().filter(({ id }) => pattern.test(id));
  const deployable = chosen.filter(({ deploy }) => deploy !== "create");
  if (deployable.length === 0) throw new Error(`No case that can be compared matches ${pattern}.`);

  // Built first, so that a machine without Go fails at once.
  await fluxPeer();
  useScratchFolder();
  const results = {
    ...(await onNewCluster(deployable, pulumiResults)),
    ...(await onNewCluster(deployable, fluxResults)),
  };
  const answered = deployable.filter(({ id }) => Object.values(results).every((answers) => answers.has(id)));

  console.log(`Kubernetes ${kubernetesVersion()}. The right verdicts were labelled by a language model.`);
  printScores(answered, results);
  printLeftOut(
    "server-side apply rejects the object",
    chosen.filter((each) => !deployable.includes(each)),
  );
  printLeftOut(
    "this Kubernetes is too old",
    deployable.filter((each) => !answered.includes(each)),
  );
  if (values.wrong) printMistakes(answered, results);
});
