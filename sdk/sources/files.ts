import { join, relative } from "node:path";
import { manifestFiles } from "../input/manifests";
import { readTextFile, readTextStream } from "../input/text";
import { pathIn, type SourceOptions, type SourceStreams } from "./options";

/** The files that one of `paths` stands for, and the subdirectories that are left out, named as that path is. */
export function manifestsAt(path: string, options: SourceOptions): { files: string[]; skipped: string[] } {
  if (path === "-") return { files: [path], skipped: [] };
  const root = pathIn(options, path);
  const named = (file: string): string => (file === root ? path : join(path, relative(root, file)));
  const found = manifestFiles(root, options);
  return root === path ? found : { files: found.files.map(named), skipped: found.skipped.map(named) };
}

/**
 * The manifests and states that would be read now, as paths that can be opened. The input stream is not among them.
 * @throws InputError for a path of manifests that does not exist, or cannot be listed
 */
export function filesOf(options: SourceOptions): string[] {
  const names = [...options.paths.flatMap((path) => manifestsAt(path, options).files), ...options.states];
  return [...new Set(names.filter((name) => name !== "-").map((name) => pathIn(options, name)))];
}

/** The text of a file that the options name, or of the input stream for `-`. */
export async function readInput(
  file: string,
  options: SourceOptions,
  streams: SourceStreams,
  { streamName, limit }: { streamName: string; limit?: number },
): Promise<string> {
  if (file === "-") return readTextStream(streams.input(), streamName, limit);
  return (streams.readFile ?? readTextFile)(pathIn(options, file), limit);
}
