import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { waitFor } from "../dev/process";
import type { KubeObject } from "../sdk/kube/object";
import type { TestCluster } from "../test/support/cluster";
import { Watching } from "../test/support/watching";
import { printGoal, printTable, progress } from "./measure";
import type { Plan } from "./plan";
import { manifestFile } from "./tools";
import { applyAll, settle, workload } from "./workload";

const EDITS_PER_SECOND = 150;
/** So many objects get a label, and then lose it, before the next ones do. */
const ROUND = 1000;
/** One minute soon after the edits costs far more than the others. A shorter look would have that one or not, by chance. */
const IDLE_MINUTES = 5;

/** `plumbline watch -f` of the large workload, while each object is edited and put back, and then while none is. */
export async function watch(cluster: TestCluster, { large }: Plan): Promise<void> {
  progress(`Applying ${large} objects`);
  const objects = await workload(cluster, large, 0);
  await applyAll(cluster, objects);
  await settle(cluster);
  const probe = `--require ${JSON.stringify(path.join(__dirname, "usage-on-signal.js"))}`;
  const startedAt = performance.now();
  const env = { KUBECONFIG: cluster.kubeconfig, NODE_OPTIONS: probe };
  const watching = new Watching(["-f", manifestFile(objects)], { env });
  try {
    await watching.until("ready", 300);
    const readySeconds = (performance.now() - startedAt) / 1000;
    const usages = [await usageOf(watching)];
    const latencies: number[] = [];
    for (let start = 0; start < large; start += ROUND) {
      progress(`${2 * start} of ${2 * large} edits`);
      for (const value of ["yes", null])
        latencies.push(...(await edit(cluster, watching, objects.slice(start, start + ROUND), value)));
      usages.push(await usageOf(watching));
    }
    progress(`Idling for ${IDLE_MINUTES} minutes`);
    await settle(cluster);
    const before = await usageOf(watching);
    let after = before;
    const minutes: number[] = [];
    while (minutes.length < IDLE_MINUTES) {
      await sleep(60_000);
      const last = after;
      after = await usageOf(watching);
      minutes.push(after.seconds - last.seconds);
    }
    if (watching.events.length !== 1 + 2 * large) throw new Error(`There were ${watching.events.length - 1} events.`);

    const percentile = (share: number) =>
      latencies.toSorted((a, b) => a - b)[Math.ceil(share * latencies.length) - 1] ?? NaN;
    const sizes = usages.map(({ megabytes }) => megabytes);
    const editingSeconds = before.seconds - (usages[0]?.seconds ?? 0);
    printTable(`\`plumbline watch\`: ${large} objects, ${2 * large} edits`, [
      ["measure", "result"],
      ["until ready, s", readySeconds.toFixed(1)],
      [
        "edit to event (median, 95th percentile, longest), s",
        [0.5, 0.95, 1].map((it) => percentile(it).toFixed(2)).join(", "),
      ],
      [`memory when ready and after each ${2 * ROUND} edits, MB`, sizes.map((it) => it.toFixed(0)).join(", ")],
      ["processor time for an edit, ms", ((1000 * editingSeconds) / (2 * large)).toFixed(1)],
      ["processor time in each idle minute, s", minutes.map((it) => it.toFixed(2)).join(", ")],
    ]);
    const [early, late] = [sizes.slice(0, sizes.length >> 1), sizes.slice(sizes.length >> 1)];
    printGoal("Edit to event at the 95th percentile, s", percentile(0.95), "at most", 2);
    printGoal("Peak memory in MB", after.peak, "at most", 400);
    printGoal(
      "Memory in the second half of the edits / in the first",
      Math.max(...late) / Math.max(...early),
      "at most",
      1.1,
    );
    printGoal("Idle, % of a core", (100 * (after.seconds - before.seconds)) / (60 * IDLE_MINUTES), "at most", 1);
  } finally {
    await watching.stop();
  }
}

/** Sets or removes a label on each object. Gives the seconds from each request to its event. */
async function edit(cluster: TestCluster, watching: Watching, objects: KubeObject[], value: string | null) {
  const sentAt = new Map<unknown, number>();
  const latencies: number[] = [];
  watching.onEvent = ({ event, object }) => {
    if (event === (value ? "drift" : "resolved"))
      latencies.push((performance.now() - (sentAt.get(object.name) ?? NaN)) / 1000);
  };
  const startedAt = performance.now();
  const queue = objects.entries();
  const worker = async () => {
    for (const [index, object] of queue) {
      await sleep(Math.max(startedAt + (1000 * index) / EDITS_PER_SECOND - performance.now(), 0));
      sentAt.set(object.metadata.name, performance.now());
      await cluster.patch(object, { metadata: { labels: { edited: value } } });
    }
  };
  await Promise.all(Array.from({ length: 8 }, worker));
  await waitFor("an event for each edit", () => latencies.length >= objects.length);
  return latencies;
}

async function usageOf(watching: Watching) {
  watching.stderr = "";
  watching.child.kill("SIGUSR2");
  const line = await waitFor("the watcher's usage", () => /^usage (.*)\n/m.exec(watching.stderr)?.[1]);
  const [microseconds = NaN, now = NaN, largest = NaN] = line.split(" ").map(Number);
  return { seconds: microseconds / 1e6, megabytes: now / 1024, peak: largest / 1024 };
}
