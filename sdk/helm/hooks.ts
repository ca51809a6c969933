import type { Hook } from "../drift/judge/input";
import { podSpecLocation } from "../kube/kinds";
import { field, leavesOf, listAt, textAt, valueAt } from "../kube/object";
import { hookObjectsOf } from "./manifest";
import type { ReleaseRecord } from "./record";
import type { Revision } from "./revision";
import type { Storage } from "./storage";

/** How long Helm waits for a hook, unless it is told otherwise. */
const TIMEOUT_MS = 300_000;
const DEPLOYING = /^(pre|post)-(install|upgrade|rollback)$/;

/** The Jobs and Pods that a revision runs as it is deployed. */
export function hooksOf(record: ReleaseRecord): Hook[] {
  return hookObjectsOf(record).flatMap(({ object, events, startedAt, completedAt }) => {
    const at = podSpecLocation(object);
    if (!at || !events.some((event) => DEPLOYING.test(String(event)))) return [];
    const containers = ["initContainers", "containers"].flatMap((list) => listAt(valueAt(object, at), list));
    const words = containers.map((it) => ["image", "command", "args", "env"].map((name) => field(it, name)));
    const paths = containers.flatMap((it) => [textAt(it, "image") ?? [], textAt(it, "command", 0) ?? []].flat());
    const text = leavesOf(words)
      .map(([, word]) => word)
      .join("\n");
    const named = [...text.matchAll(/--field-manager[=\s]["']?([\w./:-]+)/g)].map(([, name = ""]) => name);
    return {
      name: object.metadata.name ?? object.metadata.generateName ?? "",
      text,
      programs: [...paths.map((path) => path.replace(/^.*\//, "").replace(/[:@].*/, "")), ...named],
      ran: startedAt ? { from: startedAt, to: completedAt || startedAt + TIMEOUT_MS } : undefined,
    };
  });
}

/** The hooks of the other revisions that were being deployed at these times. A record has only its own runs. */
export async function hooksAt(
  times: readonly number[],
  deployed: Revision,
  history: readonly Revision[],
  storage: Storage,
): Promise<Hook[]> {
  const wasNewestAt = (time: number, index: number): boolean =>
    (history[index]?.createdAt ?? Infinity) <= time && time <= (history[index + 1]?.createdAt ?? Infinity);
  const revisions = history.filter((it, index) => it !== deployed && times.some((time) => wasNewestAt(time, index)));
  // The finding stands without an old record that cannot be read.
  const read = await Promise.allSettled(revisions.map(async (it) => hooksOf(await storage.read(it))));
  const pruned = history[0]?.number === 1 ? [] : hooksOfInstall(await storage.read(deployed));
  return [...read.flatMap((it) => (it.status === "fulfilled" ? it.value : [])), ...pruned];
}

/** Helm keeps ten revisions, and then only the time of the install is left of the first. */
function hooksOfInstall(record: ReleaseRecord): Hook[] {
  const run = { startedAt: record.installedAt, completedAt: record.installedAt + TIMEOUT_MS };
  const hooks = record.hooks.filter(({ events }) => events.includes("post-install")).map((it) => ({ ...it, ...run }));
  return hooksOf({ ...record, hooks });
}
