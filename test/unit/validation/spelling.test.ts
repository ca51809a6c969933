import { Problems } from "../../../sdk/validation/problems";
import { childPath, closestMatch, didYouMean, refuseUnknownKeys } from "../../../sdk/validation/spelling";

const known = ["name", "namespace", "replicas", "nodeLabels", "env"];

test.each([
  ["replica", "replicas"],
  ["nmae", "name"],
  ["namespaces", "namespace"],
  ["node_labels", "nodeLabels"],
  ["ENV", "env"],
  ["image", undefined],
  ["", undefined],
])("the closest match to %j is %j", (word, match) => {
  expect(closestMatch(word, known)).toBe(match);
});

test("the nearer of two close candidates wins, whichever comes first", () => {
  expect(closestMatch("maxSurg", ["minSurge", "maxSurge"])).toBe("maxSurge");
  expect(closestMatch("maxSurg", ["maxSurge", "maxSurges"])).toBe("maxSurge");
});

test("with no close candidate, all are listed", () => {
  expect(didYouMean("x", ["repair", "fail"])).toBe("Use one of: repair, fail.");
});

test("a path quotes keys that are not identifiers", () => {
  expect([childPath("", "a"), childPath("a", "b"), childPath("a", 0), childPath("a", "x.y/z")]).toEqual([
    "a",
    "a.b",
    "a[0]",
    'a["x.y/z"]',
  ]);
});

test("an unknown key is refused without its value, unless it is undefined", () => {
  const problems = new Problems("file");
  refuseUnknownKeys(problems, "spec", { name: "a", replica: "hidden", other: undefined }, known);
  expect(() => problems.throwIfAny()).toThrow(/^file: spec.replica: is not a known key. Did you mean "replicas"\?$/);
});
