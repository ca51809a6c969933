import type { Source } from "../check/target";
import { loadManifests } from "./manifests";
import type { SourceOptions, SourceStreams } from "./options";
import { loadStack } from "./stack/stack";

/** Reads the declared objects, and connects each to its cluster. */
export function loadSource(options: SourceOptions, streams: SourceStreams): Promise<Source> {
  return options.kind === "manifests" ? loadManifests(options, streams) : loadStack(options, streams);
}
