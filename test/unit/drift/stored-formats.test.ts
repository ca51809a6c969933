import { GUARD_ANNOTATIONS, KEPT_PREFIX } from "../../../sdk/drift/stored/annotations";
import { revised } from "../../../sdk/drift/stored/fingerprint";
import { declaredValuesIn, joinIgnoreChanges, usersIgnoreChanges } from "../../../sdk/drift/stored/ignore-changes";
import { HOOKS } from "../../../sdk/pulumi/hooks";
// These texts are in users' stacks and on their objects. A change here needs a migration, and not a new expected value.

test("annotations, field managers and hooks keep their names", () => {
  expect(Object.values(GUARD_ANNOTATIONS)).toEqual(
    ["declared", "undoes", "images", "token", "resource"].map((key) => `guard.plumbline/${key}`),
  );
  expect(KEPT_PREFIX).toBe("plumbline-kept:");
  expect(Object.values(HOOKS).map(({ name }) => name)).toEqual(["plumbline", "plumbline-vacancy", "plumbline-release"]);
});

test("a fingerprint's revision counts on from one of either form", () => {
  const next = (previous?: string) => revised("1.all.abcdef", [], previous);
  expect([undefined, "1.all.nsGU4u", "1.2.nsGU4u.41"].map(next)).toEqual(
    [1, 1, 42].map((revision) => `1.all.abcdef.${revision}`),
  );
});

test("a declared value is kept beside the guard's ignoreChanges", () => {
  const value = { at: ["spec", "replicas"], value: 2 };
  const stored = [
    'metadata.annotations["guard.plumbline/holds"]',
    "spec.replicas",
    'metadata.annotations["guard.plumbline/value:eyJhdCI6WyJzcGVjIiwicmVwbGljYXMiXSwidmFsdWUiOjJ9"]',
  ];
  expect(joinIgnoreChanges([], [], ["spec.replicas"], [value])).toEqual(stored);
  expect([declaredValuesIn(stored), usersIgnoreChanges(stored)]).toEqual([[value], []]);
});

test("the user's ignoreChanges stay apart from the guard's", () => {
  const stored = [
    "spec.replicas",
    'metadata.annotations["guard.plumbline/suspended:data%5B%22a.b%22%5D"]',
    'metadata.annotations["guard.plumbline/holds"]',
    "spec.containers",
  ];
  expect(joinIgnoreChanges(["spec.replicas", 'data["a.b"]'], ['data["a.b"]'], ["spec.containers"])).toEqual(stored);
  expect(usersIgnoreChanges(stored)).toEqual(["spec.replicas", 'data["a.b"]']);
});
