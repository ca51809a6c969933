import type { Finished } from "../dev/process";

export interface Tool {
  label: string;
  run(): Promise<Finished>;
  /** The names of the objects that a run reported. Throws if the run failed. */
  found(finished: Finished): string[];
  /** A tool that cannot see drift must report nothing. */
  blind?: boolean;
  /** Whether it keeps a cache on disk, and so has one untimed run first. */
  caches?: boolean;
  /** How often it runs in each round. A run of under a second varies too much for a median of three. @default 1 */
  repeats?: number;
}

export interface Timing {
  label: string;
  seconds: number[];
  median: number;
  /** The largest resident size of any run, where the tool reports it. */
  megabytes?: number;
}

export function progress(text: string): void {
  console.error(`[${Math.round(process.uptime())} s] ${text}`);
}

/** Runs the tool, and fails unless it reports exactly the edited objects. */
export async function runChecked(tool: Tool, edited: string[]): Promise<{ seconds: number; megabytes?: number }> {
  const start = performance.now();
  const finished = await tool.run();
  const seconds = (performance.now() - start) / 1000;
  const found = [...new Set(tool.found(finished))].sort().join(" ");
  const expected = tool.blind ? "" : edited.toSorted().join(" ");
  if (found !== expected) {
    throw new Error(`${tool.label} reported [${found}], not [${expected}]:\n${finished.text.slice(-3000)}`);
  }
  const kilobytes = /^peak-memory (\d+)$/m.exec(finished.stderr)?.[1];
  return { seconds, megabytes: kilobytes ? Number(kilobytes) / 1024 : undefined };
}

/** The tools take turns, so that a change in the machine's load falls on them all. */
export async function timeAll<Tools extends Tool[]>(tools: [...Tools], edited: string[], runs: number) {
  for (const tool of tools) if (tool.caches) await runChecked(tool, edited);
  const samples: { tool: Tool; seconds: number; megabytes?: number }[] = [];
  const turns = tools
    .flatMap((tool) => Array.from({ length: tool.repeats ?? 1 }, (_, turn) => ({ tool, turn })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ tool }) => tool);
  for (let round = 1; round <= runs; round++) {
    for (const tool of turns) {
      const sample = await runChecked(tool, edited);
      progress(`${tool.label}, run ${round} of ${runs}: ${sample.seconds.toFixed(2)} s`);
      samples.push({ tool, ...sample });
    }
  }
  return tools.map((tool): Timing => {
    const own = samples.filter((sample) => sample.tool === tool);
    const seconds = own.map((sample) => sample.seconds);
    const megabytes = Math.max(...own.map((sample) => sample.megabytes ?? 0)) || undefined;
    return { label: tool.label, seconds, median: median(seconds), megabytes };
  }) as { [Index in keyof Tools]: Timing };
}

function median(values: number[]): number {
  const middle = values.toSorted((a, b) => a - b).slice((values.length - 1) >> 1, (values.length >> 1) + 1);
  return middle.reduce((sum, value) => sum + value) / middle.length;
}

let lastTitle = "";

export function printTable(title: string, rows: (string | number)[][]): void {
  lastTitle = title;
  const texts = rows.map((cells) => cells.map(String));
  const [head = [], ...body] = texts;
  const widths = head.map((_, column) => Math.max(3, ...texts.map((cells) => cells[column]?.length ?? 0)));
  const lines = [head, widths.map((width) => "-".repeat(width)), ...body].map(
    (cells) => `| ${widths.map((width, column) => (cells[column] ?? "").padEnd(width)).join(" | ")} |`,
  );
  console.log(`\n### ${title}\n\n${lines.join("\n")}`);
}

export function printTimings(title: string, timings: Timing[]): void {
  const rows = timings.map(({ label, median, seconds, megabytes }) => [
    label,
    median.toFixed(2),
    seconds.map((each) => each.toFixed(2)).join(", "),
    megabytes?.toFixed(0) ?? "",
  ]);
  printTable(title, [["command", "median, s", "runs, s", "peak memory, MB"], ...rows]);
}

const goals: string[][] = [];

/** Prints a figure beside its goal. A missed goal is a result, and does not fail the run. */
export function printGoal(what: string, value: number, bound: "at least" | "at most", goal: number): void {
  const met = bound === "at least" ? value >= goal : value <= goal;
  const [figure, outcome] = [String(Number(value.toFixed(2))), met ? "met" : "NOT met"];
  console.log(`\n${what}: ${figure} (goal: ${bound} ${goal}, ${outcome})`);
  goals.push([lastTitle, what, figure, `${bound} ${goal}`, outcome]);
}

/** Every goal of the run again, each with the title of the table that it followed. */
export function printGoals(): void {
  if (goals.length > 0) printTable("Goals", [["workload", "measure", "result", "goal", ""], ...goals]);
}
