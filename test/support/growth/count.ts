// node count.js SHAPES: prints the operations of each stage for each shape, at one size and at ten times that.
import crypto from "node:crypto";
import { startCounting } from "./operations";
import type { Shape } from "./shapes";
import type { Measure } from "./stages";

/** By stage, for the small object and for the large one. */
export type Counts = Record<string, [small: number, large: number]>;

export interface Counted {
  controls: Counts;
  shapes: { differences: number; isReordered: boolean; stages: Counts }[];
}

const SEED = 20_251;
const SIZE = 21;

// A seal is slow on purpose, and counts the same when it is not.
const { scryptSync } = crypto;
crypto.scryptSync = (password, salt, length) => scryptSync(password, salt, length, { N: 2 });

const operations = startCounting();
const { QUADRATIC } = require("./controls") as typeof import("./controls");
const { PLANNED, runPlans } = require("./plans") as typeof import("./plans");
const { specimenOf } = require("./shapes") as typeof import("./shapes");
const { runStages } = require("./stages") as typeof import("./stages");

function countShape(shape: Shape): Counted["shapes"][number] {
  // Tables are made at their first use.
  runStages(specimenOf(shape, 3, SEED), (_, work) => work());
  const size = shape[0] === "a long text" ? 100 * SIZE : SIZE;
  const stages: Counts = {};
  const [, differences = []] = [size, 10 * size].map((members, index) => {
    const specimen = specimenOf(shape, members, SEED);
    operations();
    const measure: Measure = (stage, work) => {
      const result = work();
      (stages[stage] ??= [0, 0])[index] = operations();
      return result;
    };
    if (PLANNED.includes(shape[0])) runPlans(specimen, measure);
    return runStages(specimen, measure);
  });
  return {
    differences: differences.length,
    isReordered: differences.some(({ change }) => change === "reordered"),
    stages,
  };
}

function countControl(name: string, length: number): number {
  const items = Array.from({ length }, (_, index) => `a-rather-long-name-${index}`);
  const fields = Object.fromEntries(items.map((item) => [item, 1]));
  operations();
  QUADRATIC[name]?.(items, fields);
  return operations();
}

const counted: Counted = {
  shapes: (JSON.parse(process.argv[2] ?? "[]") as Shape[]).map(countShape),
  controls: Object.fromEntries(
    Object.keys(QUADRATIC).map((name) => [name, [countControl(name, SIZE), countControl(name, 10 * SIZE)]]),
  ),
};
console.log(JSON.stringify(counted));
