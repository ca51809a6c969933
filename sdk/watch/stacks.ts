import type { SourceOptions } from "../sources/options";
import { lastUpdateOf } from "../sources/stack/export";
import { stackNames } from "../sources/stack/read";
import { isExpected } from "../validation/problems";
import { digestOf } from "./essence";

/** Each look at a stack starts `pulumi`, which takes about a seventh of a second. */
const PAUSE_MS = { forEach: 20_000, longest: 300_000 };

/** An update that touches no watched object, such as one that adds a new kind, shows only in its stack's history. */
export class StackHistories {
  private stamp?: string;
  private nextLookAt = 0;

  constructor(
    private readonly options: SourceOptions,
    private readonly signal: AbortSignal | undefined,
  ) {}

  /** Whether a stack was updated, made or removed since the last look. False while no look is due. */
  async haveChanged(): Promise<boolean> {
    const { stacks, directory } = this.options;
    if (stacks.length === 0 || performance.now() < this.nextLookAt) return false;
    this.nextLookAt = Infinity;
    const run = { directory, signal: this.signal };
    const updates: unknown[] = [];
    try {
      for (const name of await stackNames(stacks, run)) updates.push([name, await lastUpdateOf(name, run)]);
    } catch (error) {
      if (!isExpected(error)) throw error;
      updates.push(error.message);
    }
    const looks = updates.length + stacks.filter((name) => name.includes("*")).length;
    this.nextLookAt = performance.now() + Math.min(looks * PAUSE_MS.forEach, PAUSE_MS.longest);
    const before = this.stamp;
    this.stamp = digestOf(updates);
    return before !== undefined && before !== this.stamp;
  }
}
