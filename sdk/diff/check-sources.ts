import { checkAll, type CheckAllOptions, type CheckedSource } from "../check/check-all";
import type { Source } from "../check/target";
import { describeUnrecognized, type Unrecognized } from "../check/unrecognized";
import { readSettings } from "../config/settings";
import type { Settings } from "../drift/settings";
import { loadSource } from "../sources/load";
import type { SourceRequest } from "./request";
import { warnOfRules } from "./rule-warnings";
import { warnInOneLine, type RunStreams } from "./streams";

const PROGRESS_STEPS = 50;

/** The settings and the sources of a request, and their check. */
export interface CheckedRun {
  source: Source;
  options: CheckAllOptions;
  found: CheckedSource;
}

export function settingsOf({ config, sources }: SourceRequest, streams?: RunStreams): Settings {
  return readSettings({ file: config, directory: sources.directory ?? "." }, streams?.readFile);
}

/** Reads the sources, and compares each object that they declare. */
export async function checkSources(
  request: SourceRequest,
  streams: RunStreams,
  policy = settingsOf(request),
): Promise<CheckedRun> {
  streams.progress?.("Reading the sources...");
  const source = await loadSource(request.sources, streams, policy);
  const options = { policy, deployers: request.deployers };
  const onProgress = (done: number, total: number): void => {
    if (done % Math.ceil(total / PROGRESS_STEPS) === 0) streams.progress?.(`Checked ${done} of ${total} objects...`);
  };
  const found = await checkAll(source, { ...options, onProgress });
  warnOfRules(policy, found.checked, streams);
  return { source, options, found };
}

export function warnOfUnrecognized(stacks: readonly Unrecognized[], streams: RunStreams): void {
  for (const stack of stacks) warnInOneLine(streams, `${describeUnrecognized(stack)}. Is it the right cluster?`);
}
