import { objectJson } from "../report/json";
import { countByStatus } from "../report/report";
import { conclusionOf, EXIT_CODES, type Outcome } from "../diff/conclusion";
import type { CheckRequest } from "../diff/request";
import type { Report } from "./results";

/** A copy by way of JSON, so that it is just what the command line prints, and shares nothing with the run. */
export function asPrinted<T>(json: Record<string, unknown>): T {
  return JSON.parse(JSON.stringify(json)) as T;
}

export function reportOf(outcome: Outcome, { failing, undeclared }: CheckRequest): Report {
  const [{ objects }, conclusion] = [outcome, conclusionOf(outcome, failing)];
  return asPrinted({
    ok: conclusion === "ok",
    exitCode: EXIT_CODES[conclusion],
    summary: countByStatus(objects, undeclared),
    objects: objects.map(objectJson),
  });
}
