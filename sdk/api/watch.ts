import { unlessAborted } from "../cluster/abort";
import { doubtsOf, withDoubts } from "../report/doubts";
import { eventJson } from "../report/json";
import type { Watcher } from "../watch/events";
import { Call, publicError } from "./call";
import type { CheckOptions } from "./options";
import { asPrinted, reportOf } from "./report";
import type { Health, Watch, WatchEvent } from "./results";

// eslint-disable-next-line @typescript-eslint/no-require-imports -- A program that only checks does not load it.
const watching = () => require("../watch/watcher") as typeof import("../watch/watcher");

/**
 * Follows the sources and the cluster, as `plumbline watch` does: `for await (const event of watch({ stack: "prod" }))`.
 * It changes nothing, and prints nothing. Once it has started, a failure is an `error` event.
 * @throws CheckError for bad options. The loop throws one for a source that cannot be read at the start
 */
export function watch(options: CheckOptions): Watch {
  const call = new Call(options, "watch()");
  const { request, streams, signal } = call;
  let watcher: Watcher | undefined;

  async function* follow(): AsyncGenerator<WatchEvent, void> {
    try {
      signal.throwIfAborted();
      watcher = await unlessAborted(watching().startWatcher(request, streams), signal);
      for await (const event of watcher) {
        if (signal.aborted) break;
        yield asPrinted<WatchEvent>(eventJson(event));
      }
    } catch (error) {
      if (!signal.aborted) throw publicError(error);
    } finally {
      call.end();
    }
    if (call.thrown) throw call.thrown.error;
  }

  function health(): Health {
    const { isReady = false, problems = [] } = watcher?.health() ?? {};
    return { isReady, problems: signal.aborted ? ["The watcher has stopped."] : [...problems] };
  }

  const events = follow();
  return {
    health,
    report() {
      const { stacks, states, paths, releases } = request.sources;
      const source = [stacks, states, paths, releases].flat().join(",");
      const objects = withDoubts(watcher?.objects() ?? [], doubtsOf(health()), source);
      return reportOf({ objects }, request);
    },
    [Symbol.asyncIterator]: () => ({
      next: () => events.next(),
      // A generator that waits for an event would not hear of this until the next one.
      return: () => (call.end(), events.return()),
    }),
  };
}
