import type { ReportedObject } from "../check/target";
import { describeRef } from "../kube/object";
import type { Feed } from "./feed";

/** A feed, or another reader that can fail. */
export type Eye = Pick<Feed, "failure" | "isRefused" | "server">;

/** What keeps a watcher from seeing. */
export interface Faults {
  /** Why the sources could not be read, or are empty. */
  sources?: string;
  eyes: readonly Eye[];
  objects: readonly ReportedObject[];
}

/** A message for each problem. An outage fails many feeds in many ways, and is one problem from its start to its end. */
export function problemsOf({ sources, eyes, objects }: Faults): Map<string, string> {
  const groups = new Map<string, string[]>();
  const add = (key: string, message: string): void => {
    const group = groups.get(key) ?? [];
    groups.set(key, group);
    group.push(message);
  };
  const down = new Set<string | undefined>();
  for (const { failure, isRefused, server } of eyes) {
    if (failure) add(`${isRefused ? "refused by" : "cannot see"} ${server}`, failure.message);
    if (failure) down.add(server);
  }
  if (sources !== undefined) add("sources", sources);
  for (const object of objects)
    if (!down.has(object.server)) add(`cannot see ${object.server}`, `${describeRef(object)}: ${object.error}`);
  const describe = ([first = "", ...more]: string[]): string =>
    more.length > 0 ? `${first} (and ${more.length} more)` : first;
  return new Map([...groups].map(([key, messages]) => [key, describe(messages)]));
}
