import type { ReportedObject } from "../check/target";
import { groupBy } from "../kube/lookup";
import { describeRef } from "../kube/object";
import type { Feed } from "./feed";

/** A feed, or another of the watcher's reads of a cluster that can fail. */
export type Reader = Pick<Feed, "failure" | "isRefused" | "server">;

/** What keeps a watcher from seeing. */
export interface Faults {
  /** Why the sources could not be read, or are empty. */
  sources?: string;
  readers: readonly Reader[];
  objects: readonly ReportedObject[];
}

/** A message for each problem. An outage fails many feeds in many ways, and is one problem from its start to its end. */
export function problemsOf({ sources, readers, objects }: Faults): Map<string, string> {
  const failed = readers.flatMap(({ failure, isRefused, server }) =>
    failure ? { server, key: `${isRefused ? "refused by" : "cannot see"} ${server}`, message: failure.message } : [],
  );
  const down = new Set<string | undefined>(failed.map(({ server }) => server));
  const unread = objects
    .filter(({ server }) => !down.has(server))
    .map((it) => ({ key: `cannot see ${it.server}`, message: `${describeRef(it)}: ${it.error}` }));
  const all = [...failed, ...(sources === undefined ? [] : [{ key: "sources", message: sources }]), ...unread];
  return new Map(
    [...groupBy(all, ({ key }) => key)].map(([key, [{ message }, ...more]]) => [
      key,
      more.length > 0 ? `${message} (and ${more.length} more)` : message,
    ]),
  );
}
