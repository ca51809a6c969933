import type { CheckRequest } from "../run/request";
import type { SourceStreams } from "../sources/options";
import type { Watcher } from "./events";

/** Rejects for bad input, such as a file that cannot be read. Later failures are `error` events. */
export async function startWatcher(request: CheckRequest, streams: SourceStreams): Promise<Watcher> {
  throw new Error(`Not written yet: ${request.explain} ${typeof streams}`);
}
