import { examinedTarget, type CheckedTarget, type Examined } from "../check/target";
import { sortObjects } from "../report/report";
import { refuseUnreadableLogs, withUsers } from "./audit-logs";
import { checkSources, warnOfUnrecognized } from "./check-sources";
import type { Outcome } from "./conclusion";
import type { CheckRequest } from "./request";
import type { RunStreams } from "./streams";

// eslint-disable-next-line @typescript-eslint/no-require-imports -- It is loaded only when it is asked for.
const undeclared = () => require("./undeclared") as typeof import("./undeclared");

/**
 * One whole check, for `diff` and for the library.
 * @param examine for a caller that reports more of each declared object
 */
export async function runCheck(
  request: CheckRequest,
  streams: RunStreams,
  examine = (checked: readonly CheckedTarget[]): Examined[] => checked.map(examinedTarget),
): Promise<Outcome> {
  refuseUnreadableLogs(request);
  const checkedAt = Date.now();
  const run = await checkSources(request, streams);
  warnOfUnrecognized(run.found.unrecognized, streams);

  const { examined = [], hasGaps = false } = request.undeclared
    ? await undeclared().searchUndeclared(request.sources, run, streams)
    : {};
  const listed = examined.filter(({ reported }) => reported.status !== "clean" || request.explain);
  const objects = await withUsers([...examine(run.found.checked), ...listed], request, streams, checkedAt);
  return { objects: sortObjects([...run.source.decided, ...objects]), hasGaps };
}
