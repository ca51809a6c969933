import fc from "fast-check";
import { compare } from "../../../sdk/drift/compare/compare";
import { ownersOf, type FieldManager } from "../../../sdk/drift/field-managers";
import { conditionalPatch } from "../../../sdk/drift/repair/plan";
import { withValuesAt } from "../../../sdk/kube/draft";
import { LocationIndex } from "../../../sdk/kube/location-index";
import { ownedPathOf } from "../../../sdk/kube/managed-fields";
import { withValueAt, type Location } from "../../../sdk/kube/object";
import { overlaps, startsWith } from "../../../sdk/kube/path";
import { covers, parsePathPattern } from "../../../sdk/kube/path-pattern";
import { PatternIndex } from "../../../sdk/kube/pattern-index";
import { Schema } from "../../../sdk/kube/schema";
import { ownSecrets } from "../../../sdk/secrets/collect";
import { MASK, SecretSet } from "../../../sdk/secrets/secret-set";

// Each quick way gives what the plain way gives.

const SEEDED = { seed: 19, numRuns: 200 };
const location = fc.array(fc.constantFrom<string | number>("a", "b", "__proto__", 0, 1), { maxLength: 3 });
const path = fc.array(
  fc.oneof(
    fc.constantFrom("a", "ab"),
    fc.constantFrom("x", "y").map((name) => ({ index: Number(name === "y"), key: { name }, item: { name } })),
  ),
  { maxLength: 3 },
);
const range = (length: number): number[] => [...Array(length).keys()];

it("an index of locations", () => {
  const property = fc.property(fc.array(location), location, (all, at) => {
    const index = new LocationIndex<Location>(all, (it) => it);
    expect(index.around(at)).toEqual(all.filter((it) => startsWith(at, it)));
    expect(index.firstAround(at)).toBe(all.find((it) => startsWith(at, it)));
    expect(index.within(at)).toEqual(all.filter((it) => startsWith(it, at)));
    expect(index.overlapping(at)).toEqual(all.filter((it) => overlaps(it, at)));
    expect(index.hasOverlapping(at)).toBe(all.some((it) => overlaps(it, at)));
  });
  fc.assert(property, SEEDED);
});

it("an index of patterns", () => {
  const step = fc.constantFrom('["a"]', '["a*"]', '["*b"]', "[*]", "[0]", "[1]", "[name=x]", "[name=*]");
  const pattern = fc.array(step, { minLength: 1, maxLength: 2 }).map((steps) => parsePathPattern(steps.join("")));
  const property = fc.property(fc.array(pattern), path, location, (all, at, declaredAt) => {
    const test = (it: (typeof all)[number]) => covers(it, at, declaredAt);
    expect(new PatternIndex(all, (it) => [it]).find(at, declaredAt, test)).toBe(all.find(test));
  });
  fc.assert(property, SEEDED);
});

it("the owners among many managers", () => {
  const keys = fc.array(fc.constantFrom("f:a", "f:ab", 'k:{"name":"x"}', 'v:{"name":"y"}', "."), { maxLength: 3 });
  const sets = fc.array(keys, { minLength: 13, maxLength: 20 });
  const property = fc.property(sets, path, fc.constantFrom(0, 1, 2, Infinity), (all, at, atomicFrom) => {
    const managers = all.map((it) => ({ entry: { fieldsV1: withValueAt({}, it, {}) } }) as FieldManager);
    const place = { path: at, atomicFrom };
    expect(ownersOf(managers, place)).toEqual(managers.filter(({ entry }) => ownedPathOf(entry, place)?.whole));
  });
  fc.assert(property, SEEDED);
});

it("many changes at once, which leave the original as it is", () => {
  const change = fc.tuple(location, fc.constantFrom<unknown>(undefined, null, 1, { a: [1, 2] }));
  const property = fc.property(fc.array(change), (changes) => {
    const original = { a: { a: 1, b: [1, { a: 2 }] }, b: [[1], 2] };
    const before = JSON.stringify([original, changes]);
    const inTurn = changes.reduce((value, [at, replacement]) => withValueAt(value, at, replacement), original);
    expect(JSON.stringify(withValuesAt(original, changes))).toBe(JSON.stringify(inTurn));
    expect(JSON.stringify([original, changes])).toBe(before);
  });
  fc.assert(property, SEEDED);
});

it("a long list that means the same in another order has no other difference", () => {
  const objectWith = (items: unknown[]) => ({ apiVersion: "example.com/v1", kind: "A", metadata: {}, spec: { items } });
  const property = fc.property(fc.shuffledSubarray(range(150), { minLength: 150 }), (order) => {
    const declared = range(150).map((id) => ({ zone: id % 10, ports: [id % 15, id], timeout: "90s", tags: [] }));
    const live = order.map((id) => ({ zone: id % 10, ports: [id % 15, id], timeout: "1m30s" }));
    const real = compare(objectWith(declared), objectWith(live), Schema.NONE).filter((it) => !it.equivalence);
    expect(real.map(({ change }) => change)).toEqual(["reordered"]);
  });
  fc.assert(property, { ...SEEDED, numRuns: 5 });
});

it("a short secret among many", () => {
  const others = range(50).map((id) => `Z${id}`);
  const property = fc.property(fc.array(fc.constantFrom("ab", "1234", "abcde", " ", "=", "x", "9")), (parts) => {
    const [secrets, text] = [["ab", "1234", "abcde"], parts.join("")];
    expect(new SecretSet([...secrets, ...others]).mask(text)).toBe(new SecretSet(secrets).mask(text));
  });
  fc.assert(property, SEEDED);
});

it.each([2, 50])("the annotation among %d that repeats a part of a Secret", (count) => {
  const note = (id: number) => `these are plain words of note ${id} here`;
  const annotations = Object.fromEntries(range(count).map((id) => [`note-${id}`, note(id)]));
  const data = { file: btoa(`first ${note(1)} last`) };
  const own = ownSecrets({ object: { apiVersion: "v1", kind: "Secret", metadata: { annotations }, data } });
  expect([own.mask(note(0)), own.mask(note(1))]).toEqual([note(0), MASK]);
});

describe("a repair of more keys than a patch may have operations", () => {
  const objectWith = (value: string, more = {}) => ({
    apiVersion: "example.com/v1",
    kind: "A",
    metadata: {},
    spec: { keys: { ...Object.fromEntries(range(10_000).map((id) => [`key-${id}`, value])), ...more }, other: 1 },
  });

  it("replaces their map, and nothing beside it", () => {
    const [, ...patch] = conditionalPatch(objectWith("a"), objectWith("b"));
    expect(patch.map(({ op, path }) => `${op} ${path}`)).toEqual(["replace /spec/keys"]);
  });

  it("never sends a number that was rounded", () => {
    const long = { id: 2 ** 60 };
    expect(JSON.stringify(conditionalPatch(objectWith("a", long), objectWith("b", long)))).not.toContain('"id"');
  });
});
