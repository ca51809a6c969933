import type { Source } from "../check/target";
import type { DriftPolicy } from "../drift/settings";
import type { SourceOptions, SourceStreams } from "./options";

/* eslint-disable @typescript-eslint/no-require-imports -- A command loads only the source that it reads. */
const manifests = () => require("./manifests") as typeof import("./manifests");
const releases = () => require("./releases") as typeof import("./releases");
const stack = () => require("./stack/stack") as typeof import("./stack/stack");
/* eslint-enable @typescript-eslint/no-require-imports */

/** Reads the declared objects, and connects each to its cluster. */
export function loadSource(options: SourceOptions, streams: SourceStreams, policy: DriftPolicy): Promise<Source> {
  switch (options.kind) {
    case "manifests":
      return manifests().loadManifests(options, streams);
    case "releases":
      return releases().loadReleases(options, policy);
    default:
      return stack().loadStack(options, streams, policy);
  }
}
