import { today } from "../check/judge-input";
import type { Examined } from "../check/target";
import type { Cluster } from "../cluster/cluster";
import { unlessForbidden } from "../cluster/snapshot";
import { escapeText } from "../report/escape";
import { findUndeclared } from "../undeclared/find";
import { examinedAmong } from "../undeclared/results";
import { searchesFor } from "../undeclared/searches";
import type { CheckedRun } from "./check-source";
import type { Arguments } from "./flags";
import type { Terminal } from "./terminal";
import type { SourceFlag } from "./usage";

export interface Searched {
  /** The objects in the sources' scope that none of them declares. `live` has only their metadata. */
  examined: Examined[];
  /** Some kind could not be listed. */
  hasGaps: boolean;
}

export async function searchUndeclared(
  args: Arguments<SourceFlag>,
  run: CheckedRun,
  terminal: Terminal,
): Promise<Searched> {
  const { source, options, found } = run;
  terminal.progress("Looking for undeclared objects...");
  const breadth = { namespace: args.get("namespace"), allNamespaces: args.has("all-namespaces") };
  const results = await Promise.all(
    searchesFor(source, found.checked, breadth).map(async (search) => {
      if (!breadth.allNamespaces) await warnIfAbsent(breadth.namespace, search.cluster, terminal);
      const findings = await findUndeclared({ ...search, ...options, today: today() });
      return { examined: examinedAmong(findings, search.cluster, source), unlisted: findings.unlisted };
    }),
  );
  const unlisted = [...new Set(results.flatMap((it) => it.unlisted))];
  warnOfUnlisted(unlisted, terminal);
  return { examined: results.flatMap((it) => it.examined), hasGaps: unlisted.length > 0 };
}

export async function undeclaredObjects(
  args: Arguments<SourceFlag>,
  run: CheckedRun,
  terminal: Terminal,
): Promise<Examined[]> {
  return (await searchUndeclared(args, run, terminal)).examined;
}

export function warnOfUnlisted(kinds: readonly string[], terminal: Terminal): void {
  if (kinds.length > 0)
    terminal.tell(
      `warning: These could not be listed, so objects of theirs may be missed: ${escapeText(kinds.join(", "))}.\n`,
    );
}

/** A misspelt `-n` would otherwise look like a tidy namespace. */
async function warnIfAbsent(name: string | undefined, cluster: Cluster, terminal: Terminal): Promise<void> {
  if (name === undefined) return;
  const isAbsent = await unlessForbidden(cluster.get({ apiVersion: "v1", kind: "Namespace", name }).then((it) => !it));
  if (isAbsent)
    terminal.tell(
      `warning: ${escapeText(`There is no Namespace ${name} on ${cluster.server}`)}, so nothing in it is undeclared.\n`,
    );
}
