import fc from "fast-check";
import { fieldsAt, ownedPathOf, unionOfFields, withoutFields } from "../../../sdk/kube/managed-fields";
import { formatPath, type Path } from "../../../sdk/kube/path";
import { covers, parsePathPattern } from "../../../sdk/kube/path-pattern";

const settings = { seed: 10, numRuns: 500 };
// No star, which in a pattern means any text.
const text = fc.oneof(
  fc.constantFrom("__proto__", "constructor", "name", "a.b/c", "0"),
  fc.string({ unit: fc.constantFrom(..."ab0./\\\"'[]=,: \n~é") }),
);
const item = fc
  .dictionary(text, fc.oneof(text, fc.nat()), { minKeys: 1, maxKeys: 2, noNullPrototype: true })
  .map((key) => ({ index: 0, key, item: key }));
const path: fc.Arbitrary<Path> = fc
  .tuple(text, fc.array(fc.oneof(text, item), { maxLength: 4 }))
  .map(([first, rest]) => [first, ...rest]);

describe("a path", () => {
  test("as a finding prints it is a pattern for that place, and not for its parent or a sibling", () => {
    const property = fc.property(path, text, (parent, name) => {
      const pattern = parsePathPattern(formatPath([...parent, name]));
      expect(pattern).toHaveLength(parent.length + 1);
      expect(covers(pattern, [...parent, name])).toBe(true);
      expect(covers(pattern, [...parent, name, "inside"])).toBe(true);
      expect(covers(pattern, parent)).toBe(false);
      expect(covers(pattern, [...parent, `${name}x`])).toBe(false);
    });
    fc.assert(property, settings);
  });

  test("that is not one is refused with its position", () => {
    const property = fc.property(text, (source) => {
      try {
        expect(parsePathPattern(source)).not.toEqual([]);
      } catch (error) {
        expect(String(error)).toMatch(/(from character|at position) \d+/);
      }
    });
    fc.assert(property, { ...settings, examples: [['["\\q"]'], ['["\n"]']] });
  });
});

describe("managedFields", () => {
  const keysOf = (steps: Path) =>
    steps.map((step) => (typeof step === "string" ? `f:${step}` : `k:${JSON.stringify(step.key)}`));
  const setOf = (steps: Path) => keysOf(steps).reduceRight((inner, key) => ({ [key]: inner }), {});
  const claim = (fieldsV1: any, steps: Path) =>
    ownedPathOf({ operation: "Update", fieldsV1 }, { path: steps, atomicFrom: Infinity });

  test("own what they record and nothing beside it, also after a union and a split", () => {
    const property = fc.property(path, text, text, (parent, one, other) => {
      fc.pre(one !== other);
      const [first, second] = [
        [...parent, one],
        [...parent, other],
      ];
      expect(claim(setOf(first), first)).toEqual({ keys: keysOf(first), whole: true });
      expect(claim(setOf(first), second)).toBeUndefined();
      const both = unionOfFields(setOf(first), setOf(second));
      expect([claim(both, first)?.whole, claim(both, second)?.whole]).toEqual([true, true]);
      expect(fieldsAt(both, keysOf(first))).toEqual(setOf(first));
      expect(withoutFields(both, [keysOf(first)])).toEqual(setOf(second));
    });
    fc.assert(property, settings);
  });

  test("that are malformed own nothing", () => {
    const junk = fc.dictionary(
      text.map((key) => `k:${key}`),
      fc.jsonValue(),
    );
    fc.assert(
      fc.property(junk, item, (set, step) => claim(set, [step]) === undefined),
      settings,
    );
  });
});
