import type { ReleaseOrigin } from "../check/declaration";
import type { CheckedTarget, Source } from "../check/target";
import type { Cluster } from "../cluster/cluster";
import type { CreationOptions } from "../drift/creation/judge";
import { clusterRoleOf } from "../drift/creation/reach";
import { groupKind, keyOfRef, refOf, type ObjectRef } from "../kube/object";
import type { Search } from "./find";

type Declared = Pick<CheckedTarget, "target" | "declared" | "live">;

/** What `-n` and `-A` say. */
export interface Breadth {
  namespace?: string;
  allNamespaces?: boolean;
}

/** One search for each API server that the sources deploy to. */
export function searchesFor(
  { uncompared }: Source,
  checked: Declared[],
  breadth: Breadth,
): Omit<Search, keyof CreationOptions>[] {
  const declared = [
    ...checked.map(({ declared, live, target }) => {
      const { cluster, declaration } = target;
      return { cluster, ref: refOf(declared), uid: live?.metadata.uid, partial: declaration.partial };
    }),
    ...uncompared.map((it) => ({ ...it, partial: false })),
  ];
  const clusters = new Map<string, Cluster>(
    declared.flatMap(({ cluster }) => (cluster ? [[cluster.server, cluster]] : [])),
  );
  return [...clusters].map(([server, cluster]) => {
    const here = declared.filter((it) => it.cluster?.server === server);
    // Without a cluster, the name may be that of an object elsewhere, and only the UID can tell.
    const named = [...here, ...declared.filter((it) => !it.cluster && !it.uid)];
    const known = new Set([...named.map(({ ref }) => keyOfRef(ref)), ...declared.flatMap(({ uid }) => uid ?? [])]);
    const generated = new Set(uncompared.flatMap(({ ref, generateName }) => (generateName ? keyOfRef(ref) : [])));
    // A Patch of one object in kube-system does not make that namespace the stack's.
    const deployedTo = new Set(here.flatMap(({ ref, partial }) => (partial ? [] : (namespaceOf(ref) ?? []))));
    const narrowed = breadth.namespace === undefined ? [...deployedTo] : [breadth.namespace];
    const targets = checked.filter(({ target }) => target.cluster.server === server);
    return {
      cluster,
      namespaces: breadth.allNamespaces ? undefined : narrowed,
      fallback: [...deployedTo],
      isDeclared: (object) => {
        const { uid = "", generateName = "" } = object.metadata;
        const ref = refOf(object);
        return known.has(keyOfRef(ref)) || known.has(uid) || generated.has(keyOfRef({ ...ref, name: generateName }));
      },
      boundRoles: targets.flatMap((it) => clusterRoleOf(it.declared) ?? []),
      releases: releasesByNamespace(targets),
    };
  });
}

function namespaceOf(ref: ObjectRef): string | undefined {
  return groupKind(ref) === "Namespace" ? ref.name : ref.namespace;
}

function releasesByNamespace(checked: Declared[]): Map<string | undefined, ReleaseOrigin[]> {
  const releases = new Map<string | undefined, ReleaseOrigin[]>();
  for (const { declared, target } of checked) {
    const { origin } = target.declaration;
    if (origin.kind !== "release") continue;
    // A hook may also create what has no namespace.
    for (const namespace of new Set([declared.metadata.namespace, undefined])) {
      const others = releases.get(namespace) ?? [];
      // The objects of one release share their list of hooks.
      if (!others.some(({ hooks }) => hooks === origin.hooks)) releases.set(namespace, [...others, origin]);
    }
  }
  return releases;
}
