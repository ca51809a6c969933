import { resolve } from "node:path";
import type { StderrListener } from "../cluster/plugin-stderr";

/** What to check. Any of the four lists may be empty. */
export interface SourceOptions {
  /** `*` matches any text. */
  stacks: string[];
  /** Exported stacks. `-` is the input stream. */
  states: string[];
  /** Each is `NAME` or `NAMESPACE/NAME`, and `*` matches any text. */
  releases: string[];
  /** Files and directories of manifests. `-` is the input stream. */
  paths: string[];
  recursive?: boolean;
  /** Check only the stacks' resources of the provider with this name. */
  provider?: string;
  /** Look for releases in every namespace. */
  allNamespaces?: boolean;
  /** With `context`, the cluster to read, in place of the ambient one or a stack's providers'. */
  kubeconfig?: string;
  context?: string;
  /** For manifests and releases, the namespace of those that state none. For stacks, the only namespace to check. */
  namespace?: string;
  /** What relative paths start from, and where `pulumi` runs. @default the working directory */
  directory?: string;
  /** Messages name the library's options, and not the command line's flags. */
  isLibrary?: boolean;
}

/** `NAME` or `NAMESPACE/NAME`, or undefined for any other text. */
export function parseReleaseName(text: string): { namespace?: string; name: string } | undefined {
  const [, namespace, name] = /^(?:([^/]+)\/)?([^/]+)$/.exec(text) ?? [];
  return name === undefined ? undefined : { namespace, name };
}

/** Where a path of the options is, for this process. */
export function pathIn({ directory }: Pick<SourceOptions, "directory">, path: string): string {
  return directory === undefined ? path : resolve(directory, path);
}

/** What a source may do besides reading files. */
export interface SourceStreams {
  /** The message is not escaped. */
  warn(message: string): void;
  input(): AsyncIterable<Buffer | string>;
  /** Takes why a stack or a release has nothing to check. Without it, that is an error. */
  onEmpty?(message: string): void;
  /** @default readTextFile */
  readFile?(path: string, limit?: number): string;
  /** Ends every request and child process of the run. */
  signal?: AbortSignal;
  /** Shows what a kubeconfig's plugin says, such as a login prompt. @default this process's stderr */
  onPluginStderr?: StderrListener;
}
