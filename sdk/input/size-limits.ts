const MIB = 1024 * 1024;

/** Bounds on what is read from users' files. Each is far above real use: a Kubernetes object has about 1.5 MiB. */
export const INPUT_LIMITS = {
  /** Bytes in one YAML or JSON file. */
  fileBytes: 128 * MIB,
  /** Bytes in a stack's state, which has each object several times. Node's longest string is 512 MiB. */
  stateBytes: 500 * MIB,
  /** Bytes in a Helm release's record, unpacked. Packed, it must fit into one object. */
  releaseBytes: 64 * MIB,
  /** Levels of mappings and lists inside one another. */
  depth: 200,
  /** Values that a file's aliases may add when they are expanded. */
  aliasValues: 1_000_000,
  /** Characters that a file's aliases may add when they are expanded. */
  aliasCharacters: 64 * MIB,
} as const;

export function describeBytes(bytes: number): string {
  return bytes >= MIB ? `${Math.round(bytes / MIB)} MiB` : `${bytes} bytes`;
}
