// The value of the annotation `guard.plumbline/token`: flags and then a hash, joined by "-", such as
// `repair-adopted-3f9a1c0b77de`. The hash makes Pulumi see a change. The flags tell later runs what the last write did.

export const TOKEN_FLAGS = {
  /** The object was absent, and was created. */
  create: "create",
  /** It was deleted and created again, to repair it. */
  replace: "replace",
  /** It was patched, to repair it. */
  repair: "repair",
  /** Live values were sent back under `ignoreChanges`, so the stored inputs may contain what the cluster added. */
  adopted: "adopted",
  /** A removed field was put back, which the stored inputs may still lack after a refresh. */
  restored: "restored",
} as const;

export type TokenFlag = keyof typeof TOKEN_FLAGS;

export function formatToken(flags: readonly (TokenFlag | false)[], hash: string): string {
  return [...flags.flatMap((flag) => (flag ? TOKEN_FLAGS[flag] : [])), hash].join("-");
}

export function tokenHas(token: string | undefined, flag: TokenFlag): boolean {
  return token?.split("-").slice(0, -1).includes(TOKEN_FLAGS[flag]) ?? false;
}
