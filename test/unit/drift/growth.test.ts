import { QUADRATIC } from "../../support/growth/controls";
import type { Counted } from "../../support/growth/count";
import { countOperations, tooFast } from "../../support/growth/growth";
import type { Shape } from "../../support/growth/shapes";

// test/cluster/growth.slow.test.ts has every collection with every edit.
const SHAPES: Shape[] = [
  ["a map", "changed", "plain kubectl"],
  ["a map", "mixed", "many managers"],
  ["a map of secrets", "mixed", "a person"],
  ["annotations", "mixed", "an operator"],
  ["a Secret", "mixed", "the deployer"],
  ["a Secret of PINs", "added", "an operator"],
  ["a long text", "mixed and reordered", "a person"],
  ["a keyed list", "mixed and reordered", "many managers"],
  ["a keyed list of secrets", "changed", "the deployer"],
  ["a keyed list with defaults", "mixed", "plain kubectl"],
  ["a list that repeats its keys", "changed", "a person"],
  ["a Pod's volumes", "added", "a person"],
  ["a set", "mixed and reordered", "an operator"],
  ["an atomic list", "changed", "a person"],
  ["an atomic list with defaults", "mixed and reordered", "an operator"],
  ["a list of texts", "removed", "a person"],
  ["a schemaless list", "mixed and reordered", "a person"],
  ["a schemaless list of twins", "changed", "a person"],
  ["a CRD", "changed", "the deployer"],
];

describe("with ten times the keys or items", () => {
  let counted: Counted;
  beforeAll(async () => void (counted = await countOperations(SHAPES)));

  it.each(SHAPES)("%s, %s by %s, takes ten times the operations at each stage", (...shape: Shape) => {
    const { differences, isReordered, stages } =
      counted.shapes[SHAPES.findIndex((it) => String(it) === String(shape))]!;
    expect(differences).toBeGreaterThanOrEqual(shape[0] === "a long text" ? 1 : 200);
    expect(tooFast(stages, isReordered)).toEqual({});
  });

  it("the count shows a quadratic loop, however it is written", () => {
    expect(Object.keys(tooFast(counted.controls))).toEqual(Object.keys(QUADRATIC));
  });
});
