import type { Source } from "../check/target";
import type { SourceOptions, SourceStreams } from "./options";

/* eslint-disable @typescript-eslint/no-require-imports -- A command loads only the source that it reads. */
const manifests = () => require("./manifests") as typeof import("./manifests");
const stack = () => require("./stack/stack") as typeof import("./stack/stack");
/* eslint-enable @typescript-eslint/no-require-imports */

/** Reads the declared objects, and connects each to its cluster. */
export function loadSource(options: SourceOptions, streams: SourceStreams): Promise<Source> {
  return options.kind === "manifests"
    ? manifests().loadManifests(options, streams)
    : stack().loadStack(options, streams);
}
