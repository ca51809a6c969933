import { today } from "../check/judge-input";
import type { Examined } from "../check/target";
import type { Cluster } from "../cluster/cluster";
import { unlessForbidden } from "../cluster/errors";
import type { SourceOptions } from "../sources/options";
import { findUndeclared } from "../undeclared/find";
import { examinedAmong } from "../undeclared/results";
import { searchesFor } from "../undeclared/searches";
import type { CheckedRun } from "./check-sources";
import { warnInOneLine, type RunStreams } from "./streams";

interface Searched {
  /** The objects in the sources' scope that none of them declares. `live` has only their metadata. */
  examined: Examined[];
  /** Some kind could not be listed. */
  hasGaps: boolean;
}

export async function searchUndeclared(
  { namespace, allNamespaces = false }: Pick<SourceOptions, "namespace" | "allNamespaces">,
  run: CheckedRun,
  streams: RunStreams,
): Promise<Searched> {
  const { source, options, found } = run;
  streams.progress?.("Looking for undeclared objects...");
  const results = await Promise.all(
    searchesFor(source, found.checked, { namespace, allNamespaces }).map(async (search) => {
      if (!allNamespaces) await warnIfAbsent(namespace, search.cluster, streams);
      const findings = await findUndeclared({ ...search, ...options, today: today() });
      return { examined: examinedAmong(findings, search.cluster, source), unlisted: findings.unlisted };
    }),
  );
  const unlisted = [...new Set(results.flatMap((it) => it.unlisted))];
  warnOfUnlisted(unlisted, streams);
  return { examined: results.flatMap((it) => it.examined), hasGaps: unlisted.length > 0 };
}

export function warnOfUnlisted(kinds: readonly string[], streams: RunStreams): void {
  if (kinds.length > 0)
    warnInOneLine(streams, `These could not be listed, so objects of theirs may be missed: ${kinds.join(", ")}.`);
}

/** A misspelt namespace would otherwise look like a tidy one. */
export async function warnIfAbsent(name: string | undefined, cluster: Cluster, streams: RunStreams): Promise<void> {
  if (name === undefined) return;
  const isAbsent = await unlessForbidden(cluster.get({ apiVersion: "v1", kind: "Namespace", name }).then((it) => !it));
  if (isAbsent)
    warnInOneLine(streams, `There is no Namespace ${name} on ${cluster.server}, so nothing in it is undeclared.`);
}
