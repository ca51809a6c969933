import { GUARD_ANNOTATIONS, KEPT_PREFIX } from "../../../sdk/drift/stored/annotations";
import { joinIgnoreChanges, usersIgnoreChanges } from "../../../sdk/drift/stored/ignore-changes";
import { formatToken, tokenHas } from "../../../sdk/drift/stored/token";
import { HOOKS } from "../../../sdk/pulumi/hooks";
// These texts are in users' stacks and on their objects. A change here needs a migration, and not a new expected value.

test("annotations, field managers and hooks keep their names", () => {
  expect(Object.values(GUARD_ANNOTATIONS)).toEqual(
    ["token", "declared", "resource", "images"].map((key) => `guard.plumbline/${key}`),
  );
  expect(KEPT_PREFIX).toBe("plumbline-kept:");
  expect(Object.values(HOOKS).map(({ name }) => name)).toEqual(["plumbline", "plumbline-vacancy", "plumbline-record"]);
});

test("a token keeps its flags", () => {
  const token = "repair-adopted-restored-3f9a1c0b77de";
  expect(formatToken(["repair", false, "adopted", "restored"], "3f9a1c0b77de")).toBe(token);
  const flags = ["create", "replace", "repair", "adopted", "restored"] as const;
  expect(flags.filter((flag) => tokenHas(token, flag))).toEqual(["repair", "adopted", "restored"]);
  expect([tokenHas("create-0a", "create"), tokenHas("replace-0a", "replace"), tokenHas(undefined, "create")]).toEqual([
    true,
    true,
    false,
  ]);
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
