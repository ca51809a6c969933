import { Session } from "node:inspector";

// Counts what code does, the same on any machine. V8's block coverage sees every call, branch and turn of a loop. What
// it cannot see is inside the built-ins, so those that go through a value are charged for its size. This changes them
// for the whole process, which must be one of its own.

type Charge = (receiver: any, result: any, args: any[]) => number;

/** Text is scanned much faster than a list. */
const CHARACTERS_PER_STEP = 16;

const receiver: Charge = (it) => it.length;
const result: Charge = (_, it) => it?.length ?? 0;
const upToMatch: Charge = (it, found, args) => Math.max(0, (found < 0 ? it.length : found) - (args[1] ?? 0));
const asText =
  (charge: Charge): Charge =>
  (it, answer, args) =>
    charge(it, answer, args) / CHARACTERS_PER_STEP;
const iteratorOf = (iterable: Iterable<unknown>): object => Object.getPrototypeOf(iterable[Symbol.iterator]());

const { keys } = Object;
const CHARGES: [owner: object, names: string, Charge][] = [
  [Array.prototype, "includes lastIndexOf join reverse fill shift unshift sort toSorted", receiver],
  [Array.prototype, "slice concat flat flatMap toSpliced toReversed with", result],
  [Array.prototype, "indexOf", upToMatch],
  [Object, "keys values entries", result],
  [Object, "assign", (_, it) => keys(it).length],
  // Spreads, and what makes a Set or a Map from a list.
  ...[[], new Set(), new Map()].map((it): [object, string, Charge] => [iteratorOf(it), "next", () => 1]),
  [String.prototype, "includes split replace replaceAll match matchAll", asText(receiver)],
  [String.prototype, "indexOf", asText(upToMatch)],
  [JSON, "stringify", asText(result)],
  [JSON, "parse", asText((_, __, args) => args[0].length)],
];

/**
 * Call it before the code is loaded, since V8 adds its counters as it compiles.
 * @returns a function that tells the number of operations since it was last called
 */
export function startCounting(): () => number {
  let charged = 0;
  for (const [owner, names, charge] of CHARGES) {
    for (const name of names.split(" ")) {
      const original = Reflect.get(owner, name);
      Reflect.set(owner, name, function (this: unknown, ...args: unknown[]) {
        const answer = Reflect.apply(original, this, args);
        const cost = charge(this, answer, args);
        charged += cost;
        return answer;
      });
    }
  }
  const session = new Session();
  session.connect();
  session.post("Profiler.enable");
  session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  /** The counts since the last call. A session in the same thread answers at once. */
  const blocks = (): number => {
    let sum = 0;
    session.post("Profiler.takePreciseCoverage", (error, coverage) => {
      if (error) throw error;
      for (const { url, functions } of coverage.result) {
        if (url.endsWith("/operations.js")) continue;
        for (const { ranges } of functions) for (const { count } of ranges) sum += count;
      }
    });
    return sum;
  };
  return () => {
    const count = Math.round(charged) + blocks();
    charged = 0;
    return count;
  };
}
