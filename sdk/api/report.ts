import type { ReportedObject } from "../check/target";
import { objectJson } from "../report/json";
import { countByStatus } from "../report/report";
import type { CheckRequest } from "../run/request";
import { EXIT_CODES, type Conclusion } from "../run/conclusion";
import type { Report } from "./results";

/** A copy by way of JSON, so that it is just what the command line prints, and shares nothing with the run. */
export function asPrinted<T>(json: Record<string, unknown>): T {
  return JSON.parse(JSON.stringify(json)) as T;
}

export function reportOf(objects: ReportedObject[], conclusion: Conclusion, { undeclared }: CheckRequest): Report {
  return asPrinted({
    ok: conclusion === "ok",
    exitCode: EXIT_CODES[conclusion],
    summary: countByStatus(objects, undeclared),
    objects: objects.map(objectJson),
  });
}
