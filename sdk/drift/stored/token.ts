// The value of the annotation `guard.plumbline/token`: flags and then a hash, joined by "-", such as
// `repair-adopted-3f9a1c0b77de`. The hash makes Pulumi see a change. The flags tell later runs what the last write did.

export type TokenFlag =
  /** The object was absent, and was created. */
  | "create"
  /** It was deleted and created again, to repair it. */
  | "replace"
  /** It was patched, to repair it. */
  | "repair"
  /** Live values were sent back under `ignoreChanges`, so the stored inputs may contain what the cluster added. */
  | "adopted"
  /** A removed field was put back, which the stored inputs may still lack after a refresh. */
  | "restored";

export function formatToken(flags: readonly (TokenFlag | false)[], hash: string): string {
  return [...flags.filter(Boolean), hash].join("-");
}

export function tokenHas(token: string | undefined, flag: TokenFlag): boolean {
  return token?.split("-").slice(0, -1).includes(flag) ?? false;
}
