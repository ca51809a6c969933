import type { Examined } from "../check/target";
import type { CheckedRun } from "./check-source";
import type { Arguments } from "./flags";
import type { Terminal } from "./terminal";
import type { SourceFlag } from "./usage";

/** The objects in the sources' scope that none of them declares. `live` has only their metadata. */
export async function undeclaredObjects(
  _args: Arguments<SourceFlag>,
  _run: CheckedRun,
  _terminal: Terminal,
): Promise<Examined[]> {
  return [];
}
