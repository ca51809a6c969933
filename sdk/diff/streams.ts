import type { SourceStreams } from "../sources/options";

export interface RunStreams extends SourceStreams {
  /** What the run is doing now. The text is not escaped. */
  progress?(text: string): void;
}

/** For a warning that quotes a cluster or a file, where a line break could start a line that passes for ours. */
export function warnInOneLine(streams: SourceStreams, message: string): void {
  streams.warn(message.replaceAll("\n", "\\n"));
}
