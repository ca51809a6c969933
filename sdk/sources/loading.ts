import type { Source } from "../check/target";
import type { DriftPolicy } from "../drift/settings";
import { CommandError, failWithAll } from "../validation/problems";
import type { Connections } from "./connections";
import type { SourceOptions, SourceStreams } from "./options";

/** What the loaders of one run share. Each adds its objects to `source`. */
export interface Loading {
  options: SourceOptions;
  streams: SourceStreams;
  policy: DriftPolicy;
  connections: Connections;
  source: Source;
  /** The releases that are in the source already, by server and name. */
  releases: Set<string>;
  /** Whether the run may have several sources. Each object then names its own. */
  isMixed: boolean;
}

export function refuseEmpty({ onEmpty }: SourceStreams, reasons: readonly string[]): void {
  if (onEmpty) reasons.forEach((reason) => onEmpty(reason));
  else failWithAll(reasons.map((reason) => new CommandError(reason)));
}
