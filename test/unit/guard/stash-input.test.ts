import { nextInput, stashName } from "../../../sdk/guard/release/stash-input";
import { HOOKS } from "../../../sdk/pulumi/hooks";

const RELEASE = "kubernetes:helm.sh/v3:Release";

test("the names that a stack stores for a Release's repair never change", () => {
  expect(stashName(`urn:pulumi:prod::shop::${RELEASE}::web`)).toBe("plumbline-web-e1f364");
  expect(HOOKS.beforeReleaseStep.name).toBe("plumbline-release");
});

test("a Stash's name follows its Release's parents, and not the stack or the project", () => {
  const names = [`a::a::${RELEASE}`, `b::b::${RELEASE}`, `a::a::my:index:App$${RELEASE}`].map((it) =>
    stashName(`urn:pulumi:${it}::web`),
  );
  expect(names.map((name) => name === names[0])).toEqual([true, true, false]);
});

test("the same drift again is a new input, and a long one is cut", () => {
  const drift = Array.from({ length: 103 }, (_, index): [string, string] => [`Secret a/${index}`, "deleted"]);
  const first = nextInput(undefined, drift);
  const { input, old } = nextInput(first.input, drift);
  expect([Object.keys(input), old]).toEqual([["drift-2"], ["drift-1"]]);
  expect(Object.entries(input["drift-2"]).slice(99)).toEqual([
    ["Secret a/99", "deleted"],
    ["(more)", "3 objects"],
  ]);
});
