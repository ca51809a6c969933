import { today } from "../../check/judge-input";
import type { Source } from "../../check/target";
import { hasStatus } from "../../cluster/errors";
import { readSettings } from "../../config/settings";
import { judgeCreation } from "../../drift/creation/judge";
import { groupKind, type KindRef } from "../../kube/object";
import { warnOfUnrecognized } from "../../diff/check-sources";
import { SecretSet } from "../../secrets/secret-set";
import { findUndeclared, type Findings, type Found, type Search } from "../../undeclared/find";
import { searchesFor } from "../../undeclared/searches";
import { CommandError } from "../../validation/problems";
import { checkSource, streamsOf } from "../check-source";
import type { Arguments } from "../flags";
import type { Terminal } from "../terminal";
import type { ExportFlag } from "../usage";
import { connectAsTold } from "./selection";

// Where a selection looks, and what it meets there.

type Args = Arguments<ExportFlag>;

const NAMESPACE = { apiVersion: "v1", kind: "Namespace" };

/** One search for each cluster, and what the sources declare, if there are any. */
export async function scopeOf(args: Args, terminal: Terminal): Promise<{ searches: Search[]; source: Source }> {
  const allNamespaces = args.has("all-namespaces");
  const common = { labelSelector: args.get("selector"), today: today() };
  if (args.has("undeclared")) {
    const { source, options, found } = await checkSource(args, terminal, true);
    warnOfUnrecognized(found.unrecognized, streamsOf(terminal));
    const searches = searchesFor(source, found.checked, { namespace: args.get("namespace"), allNamespaces });
    return { source, searches: searches.map((search) => ({ ...search, ...options, ...common })) };
  }
  const policy = readSettings({ file: args.get("config"), directory: "." });
  const cluster = await connectAsTold(args);
  return {
    source: { targets: [], decided: [], uncompared: [], secrets: new SecretSet(), underway: new Map() },
    searches: [{ cluster, namespaces: allNamespaces ? undefined : [cluster.defaultNamespace], policy, ...common }],
  };
}

/** @param kinds none for every kind */
export async function candidatesIn(search: Search, kinds: KindRef[], args: Args): Promise<Findings> {
  const parts = await Promise.all((await searchesOf(search, kinds, args)).map(findUndeclared));
  const isWanted = (name: string): boolean => kinds.length === 0 || kinds.some((kind) => groupKind(kind) === name);
  const failures = parts.flatMap((part) => part.failures).filter(({ kind }) => isWanted(groupKind(kind)));
  const refusal = search.labelSelector && failures.find(({ error }) => hasStatus(error, 400));
  if (refusal) throw new CommandError(`--selector does not take "${search.labelSelector}". ${refusal.error.message}`);
  const own = args.has("all") && !args.has("selector") ? await namespacesOf(search) : [];
  const found = [...own, ...parts.flatMap((part) => part.found)].filter(({ object }) => isWanted(groupKind(object)));
  return {
    found: [...new Map(found.map((it) => [it.object.metadata.uid ?? it, it])).values()],
    unlisted: [...new Set(parts.flatMap((part) => part.unlisted))].filter(isWanted),
    failures,
  };
}

async function searchesOf(search: Search, kinds: KindRef[], args: Args): Promise<Search[]> {
  const resources = await Promise.all(kinds.map((kind) => search.cluster.resolve(kind)));
  const clusterScoped = kinds.filter((_, index) => resources[index]?.namespaced === false);
  // As with kubectl, a kind that has no namespace is listed whole, unless a namespace's own are asked for.
  const whole = args.has("all") || args.has("undeclared") ? [] : clusterScoped;
  const within = kinds.filter((kind) => !whole.includes(kind));
  // Bindings bring in a ClusterRole, and its neighbors tell who made a ServiceAccount that has no field manager.
  const needsOthers = within.some((kind) => clusterScoped.includes(kind) || groupKind(kind) === "ServiceAccount");
  return [
    ...(whole.length > 0 ? [{ ...search, kinds: whole, namespaces: undefined }] : []),
    ...(kinds.length === 0 || needsOthers ? [search] : within.length > 0 ? [{ ...search, kinds: within }] : []),
  ];
}

/** Its labels decide what may run in it, so a namespace's Namespace is part of it. */
async function namespacesOf(search: Search): Promise<Found[]> {
  const read = async (name: string): Promise<Found[]> => {
    try {
      const object = await search.cluster.get({ ...NAMESPACE, name });
      if (object === undefined) throw new CommandError(`There is no Namespace ${name} on ${search.cluster.server}.`);
      return [{ object, ...judgeCreation(object, search) }];
    } catch (error) {
      // Then it is among the kinds that could not be listed.
      if (hasStatus(error, 403)) return [];
      throw error;
    }
  };
  return (await Promise.all((search.namespaces ?? []).map(read))).flat();
}
