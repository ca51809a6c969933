import { computedIn } from "../../kube/lookup";

/** The positions of some live items, in ascending order. Those that are taken are passed over once, and then skipped. */
export class Candidates {
  /** For a taken one, a later index before which all are taken. */
  private skips?: Map<number, number>;

  constructor(
    private readonly positions: number[],
    private readonly taken: readonly boolean[],
  ) {}

  /** Live items by their traits. An item is among the candidates for each of its own. */
  static byTrait(taken: readonly boolean[], traitsOf: (position: number) => Iterable<string>): Map<string, Candidates> {
    const index = new Map<string, Candidates>();
    taken.forEach((isTaken, position) => {
      for (const trait of isTaken ? [] : traitsOf(position)) {
        const { positions } = computedIn(index, trait, () => new Candidates([position], taken));
        if (positions.at(-1) !== position) positions.push(position);
      }
    });
    return index;
  }

  get size(): number {
    return this.positions.length;
  }

  get isUsedUp(): boolean {
    return this.nextFree(0) === this.size;
  }

  has(position: number): boolean {
    return this.positions[this.indexFrom(position)] === position;
  }

  /** The first free one that passes a test, from a position onwards and then from the top. */
  find(start: number, test: (position: number) => boolean): number | undefined {
    const middle = this.indexFrom(start);
    return this.findBetween(middle, this.size, test) ?? this.findBetween(0, middle, test);
  }

  private findBetween(from: number, to: number, test: (position: number) => boolean): number | undefined {
    for (let index = this.nextFree(from); index < to; index = this.nextFree(index + 1)) {
      const position = this.positions[index] as number;
      if (test(position)) return position;
    }
    return undefined;
  }

  private indexFrom(position: number): number {
    let [low, high] = [0, this.size];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.positions[middle] as number) < position) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  private nextFree(from: number): number {
    const passed: number[] = [];
    let index = from;
    while (index < this.size && this.taken[this.positions[index] as number]) {
      passed.push(index);
      index = this.skips?.get(index) ?? index + 1;
    }
    if (passed.length > 1) for (const each of passed) (this.skips ??= new Map()).set(each, index);
    return index;
  }
}
