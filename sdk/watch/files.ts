import { statSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { messageOf } from "../cluster/errors";
import { settingsPath } from "../config/settings";
import { readTextFile } from "../input/text";
import type { CheckRequest } from "../diff/request";
import { filesOf } from "../sources/files";
import type { SourceStreams } from "../sources/options";
import { digestOf } from "./essence";

/**
 * Changes when a file of the sources or the settings does, or a directory gains or loses one. It is polled, since
 * `fs.watch` misses the swap of a link, by which a mounted ConfigMap and git-sync change.
 */
export function stampOfFiles({ sources, config }: CheckRequest): string {
  try {
    const files = [settingsPath({ file: config, directory: sources.directory ?? "." }), ...filesOf(sources)];
    const stamps = files.map((file) => {
      const stats = statSync(file, { throwIfNoEntry: false });
      return stats?.isFile() ? [file, stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs] : [];
    });
    return digestOf(stamps);
  } catch (error) {
    // Reading them will fail in the same way, and say so.
    return messageOf(error);
  }
}

/** Standard input and a pipe can be read only once, and a watcher reads its sources many times. */
export function rereadable(streams: SourceStreams): SourceStreams {
  let input: Promise<Buffer> | undefined;
  const pipes = new Map<string, string>();
  return {
    ...streams,
    async *input() {
      yield await (input ??= buffer(streams.input()));
    },
    readFile(file, limit) {
      const text = pipes.get(file) ?? readTextFile(file, limit);
      if (statSync(file, { throwIfNoEntry: false })?.isFile() === false) pipes.set(file, text);
      return text;
    },
  };
}
