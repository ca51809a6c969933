import type { SourceOptions } from "../sources/options";

const CONFLICTS = {
  noSource: ({ stacks, states, releases, paths }) => [stacks, states, releases, paths].flat().length === 0,
  idleProvider: ({ provider, stacks, states }) => provider !== undefined && stacks.length + states.length === 0,
  idleAllNamespaces: ({ allNamespaces = false, releases }, searchesUndeclared) =>
    allNamespaces && releases.length === 0 && !searchesUndeclared,
  // Manifests may still need a namespace for the objects that state none.
  bothNamespaces: ({ allNamespaces = false, namespace, paths }) =>
    allNamespaces && namespace !== undefined && paths.length === 0,
} satisfies Record<string, (sources: SourceOptions, searchesUndeclared: boolean) => boolean>;

export type Conflict = keyof typeof CONFLICTS;

/** The ways in which options do not go together. The command line and the library each have their words for them. */
export function conflictsIn(sources: SourceOptions, searchesUndeclared: boolean): Conflict[] {
  return (Object.keys(CONFLICTS) as Conflict[]).filter((name) => CONFLICTS[name](sources, searchesUndeclared));
}
