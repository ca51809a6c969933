import { unlessAborted } from "../cluster/abort";
import { runCheck } from "../diff/run-check";
import { Call, publicError } from "./call";
import type { CheckOptions } from "./options";
import { reportOf } from "./report";
import type { CheckResult } from "./results";

/**
 * Checks the sources against the cluster once, as `plumbline diff` does. It changes nothing, and prints nothing.
 * An object that cannot be read has the status `error`, and the result is then not `ok`.
 * @throws CheckError for bad options, and for a source, a kubeconfig or settings that cannot be read
 */
export async function check(options: CheckOptions): Promise<CheckResult> {
  const warnings: string[] = [];
  const call = new Call(options, "check()", (message) => warnings.push(message));
  const { request, streams, signal } = call;
  signal.throwIfAborted();
  try {
    const outcome = await unlessAborted(runCheck(request, streams), signal);
    return { ...reportOf(outcome, request), warnings };
  } catch (error) {
    throw signal.aborted ? signal.reason : publicError(error);
  } finally {
    call.end();
  }
}
