interface Naming {
  /** Names need differ only within one scope. */
  scope?: string;
  short: string;
  /** For when another has the same short name. */
  long: string;
}

/**
 * A different name for each item: the short one, or else the long one, numbered if need be.
 * @param taken names that are in use elsewhere
 */
export function uniqueNames<T>(
  items: readonly T[],
  namingOf: (item: T) => Naming,
  taken: readonly Pick<Naming, "scope" | "short">[] = [],
): Map<T, string> {
  const keyOf = (scope: string | undefined, name: string): string => `${scope} ${name}`;
  const namings = items.map((item) => ({ item, ...namingOf(item) }));
  const claims = new Map<string, number>();
  for (const { scope, short } of [...taken, ...namings])
    claims.set(keyOf(scope, short), (claims.get(keyOf(scope, short)) ?? 0) + 1);

  const isSole = ({ scope, short }: Naming): boolean => claims.get(keyOf(scope, short)) === 1;
  const used = new Set([...taken, ...namings.filter(isSole)].map(({ scope, short }) => keyOf(scope, short)));
  const free = ({ scope, long }: Naming): string => {
    let name = long;
    for (let number = 2; used.has(keyOf(scope, name)); number++) name = `${long}-${number}`;
    used.add(keyOf(scope, name));
    return name;
  };
  return new Map(namings.map((naming) => [naming.item, isSole(naming) ? naming.short : free(naming)]));
}
