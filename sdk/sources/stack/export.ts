import { execFile } from "node:child_process";
import { describeBytes, INPUT_LIMITS } from "../../input/size-limits";
import { listAt, parseJson, textAt } from "../../kube/object";
import { CommandError } from "../../validation/problems";
import type { SourceOptions } from "../options";
import { wordsFor } from "../words";

/** Where `pulumi` runs, and what ends it. */
export interface PulumiRun extends Pick<SourceOptions, "directory" | "isLibrary"> {
  signal?: AbortSignal;
}

/** A stack's state, with its secrets decrypted if they can be. They stay in memory. */
export async function exportStack(stack: string, warn: (message: string) => void, run: PulumiRun): Promise<string> {
  const args = ["export", `--stack=${stack}`];
  // Deriving the key takes longer than the export itself, so it is given up when the state has no secret.
  const decryption = new AbortController();
  const signal = run.signal ? AbortSignal.any([run.signal, decryption.signal]) : decryption.signal;
  const decrypting = pulumiStack([...args, "--show-secrets"], { ...run, signal });
  decrypting.catch(() => undefined);
  const encrypted = await pulumiStack(args, run);
  if (encrypted.failure === undefined && !encrypted.output.includes('"ciphertext"')) {
    decryption.abort();
    return encrypted.output;
  }
  const decrypted = await decrypting;
  if (decrypted.failure === undefined) return decrypted.output;
  if (encrypted.failure !== undefined) throw new CommandError(`pulumi stack export failed: ${encrypted.failure}`);
  warn(`The stack's secrets could not be decrypted, so objects that hold one are unchecked: ${decrypted.failure}`);
  return encrypted.output;
}

/** The names of this project's stacks, or those of every project as `organization/project/stack`. */
export async function listStacks({ everyProject, ...run }: PulumiRun & { everyProject: boolean }): Promise<string[]> {
  const { output, failure } = await pulumiStack(
    ["ls", "--json", ...(everyProject ? ["--all", "--fully-qualify-stack-names"] : [])],
    run,
  );
  if (failure !== undefined) throw new CommandError(`pulumi stack ls failed: ${failure}`);
  return listAt(parseJson(output)).flatMap((stack) => textAt(stack, "name") ?? []);
}

/** Text that changes with each update of a stack. Unlike an export, it costs the same however large the stack is. */
export async function lastUpdateOf(stack: string, run: PulumiRun): Promise<string> {
  const { output, failure } = await pulumiStack(["history", `--stack=${stack}`, "--json", "--page-size=1"], run);
  return failure ?? output;
}

function pulumiStack(words: string[], run: PulumiRun): Promise<{ output: string; failure?: string }> {
  const { directory, signal } = run;
  const args = ["stack", ...words, "--non-interactive", "--color=never"];
  // The process is short, so collecting garbage less often makes it a quarter quicker.
  const env = { GOGC: "400", ...process.env, PULUMI_SKIP_UPDATE_CHECK: "true" };
  const options = { maxBuffer: INPUT_LIMITS.stateBytes, env, cwd: directory, signal };
  return new Promise((resolve, reject) => {
    execFile("pulumi", args, options, (error, output, stderr) => {
      if (signal?.aborted) {
        reject(signal.reason);
      } else if (error?.code === "ENOENT") {
        const fix = `Install it, or give an exported stack with ${wordsFor(run).state}.`;
        reject(new CommandError(`pulumi is not on PATH. ${fix}`));
      } else if (error?.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER") {
        reject(new CommandError(`The stack's state is larger than the limit of ${describeBytes(options.maxBuffer)}.`));
      } else {
        const cause = stderr.trim().replace(/^error: /, "") || `it ended with ${error?.signal ?? error?.code}.`;
        resolve({ output, failure: error ? cause : undefined });
      }
    }).stdin?.end();
  });
}
