/** Which cluster to read, in place of the ambient one or a stack's providers'. */
export interface ClusterChoice {
  kubeconfig?: string;
  context?: string;
  /** For manifests, the namespace of objects that state none. Otherwise the only namespace to check. */
  namespace?: string;
}

export interface ManifestOptions extends ClusterChoice {
  kind: "manifests";
  /** Files and directories. `-` is the input stream. */
  paths: string[];
  recursive?: boolean;
}

export type StackOptions = ClusterChoice & {
  /** Check only the resources of the provider with this name. */
  provider?: string;
} & ({ kind: "stack"; stack: string } | { kind: "state"; /** `-` is the input stream. */ file: string });

export interface ReleasesOptions extends ClusterChoice {
  kind: "releases";
  /** Each is `NAME` or `NAMESPACE/NAME`, and `*` matches any text. */
  names: string[];
  allNamespaces?: boolean;
}

export type SourceOptions = ManifestOptions | StackOptions | ReleasesOptions;

/** What a source may do besides reading files. */
export interface SourceStreams {
  /** The message is not escaped. */
  warn(message: string): void;
  input(): AsyncIterable<Buffer | string>;
}
