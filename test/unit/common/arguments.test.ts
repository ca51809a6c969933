import * as pulumi from "@pulumi/pulumi";
import { checkArguments } from "../../../sdk/components/common/arguments";
import { UNKNOWN } from "../../../sdk/kube/unknown";
import { resolveOutputs } from "../../../sdk/pulumi/outputs";
import {
  listOf,
  objectOf,
  oneOf,
  plain,
  required,
  text,
  wholeNumber,
  type Check,
} from "../../../sdk/validation/checks";
import {
  annotations,
  dnsLabel,
  dnsSubdomain,
  labelKey,
  labels,
  labelValue,
  serviceName,
} from "../../../sdk/validation/names";
import { Problems, type Problem } from "../../../sdk/validation/problems";
import { SecretSafeProblems } from "../../../sdk/validation/secret-safe-problems";
import { valueOf } from "../../support/mocks";

const shape = objectOf({
  name: required(dnsLabel()),
  size: wholeNumber(),
  mode: oneOf("repair", "fail"),
  zones: plain(listOf(text, { unique: true })),
  labels,
});

function found(problems: Problems): Problem[] {
  try {
    problems.throwIfAny();
    return [];
  } catch (error: any) {
    return error.problems;
  }
}

function accepts(check: Check, value: unknown): boolean {
  const problems = new Problems("test");
  check(problems, "value", value);
  return found(problems).length === 0;
}

describe("checkArguments", () => {
  test("reports every problem with plain values at once", () => {
    const args = { size: 1.5, mode: "repiar", zones: ["a", "a"], lables: {} };
    expect(() => checkArguments('Thing "a"', args, shape)).toThrow(
      [
        'Thing "a" has 5 problems:',
        '  - lables: is not a known key. Did you mean "labels"?',
        "  - name: is missing. It is required.",
        "  - size: 1.5 is not valid. Give a whole number from 0.",
        '  - mode: "repiar" is not valid. Did you mean "repair"?',
        '  - zones[1]: "a" is not valid. It is listed twice.',
      ].join("\n"),
    );
  });

  test("checks plain values at once though others are Outputs", () => {
    expect(() => checkArguments("Thing", { name: pulumi.output("a"), size: -1 }, shape)).toThrow("size: -1");
  });

  test("refuses an Output where a plain value is needed", () => {
    expect(() => checkArguments("Thing", { name: "a", zones: pulumi.output(["a"]) }, shape)).toThrow("plain value");
  });

  test("returns a copy in which only what was secret is secret", async () => {
    const args = { name: "a", size: Promise.resolve(2), mode: pulumi.secret("fail"), labels: { team: "ml" } };
    const checked = checkArguments("Thing", args, shape);
    expect(checked.name).toBe("a");
    expect(checked.labels).not.toBe(args.labels);
    expect(await valueOf(checked)).toEqual({ name: "a", size: 2, mode: "fail", labels: { team: "ml" } });
    expect(await pulumi.isSecret(checked.mode)).toBe(true);
    expect(await pulumi.isSecret(pulumi.output(checked.size))).toBe(false);
  });

  test("an unknown Output leaves the others known", async () => {
    const checked = checkArguments(
      "Thing",
      { name: pulumi.output((pulumi as any).unknown), size: pulumi.output(2) },
      shape,
    );
    expect((await resolveOutputs(checked)).known).toEqual({ name: UNKNOWN, size: 2 });
  });
});

describe("a problem with a secret", () => {
  function messageOf(secrets: unknown[], record: (problems: Problems) => void) {
    const problems = new SecretSafeProblems("Thing", secrets);
    record(problems);
    return found(problems)[0]!.message;
  }

  test.each([
    ["a string", 'pa"ss\nword', 'pa"ss\nword'],
    ["a number", 4711, 4711],
    ["a field of a secret object", { a: ["hunter2"] }, "hunter2"],
    ["a key of a secret object", { hunter2: "x" }, "hunter2"],
    ["an object that holds a secret", "hunter2", { password: "hunter2" }],
  ])("does not show %s", (_, secret, value) => {
    expect(messageOf([secret], (problems) => problems.invalid("a", value, "Fix it."))).toBe(
      "[secret] is not valid. Fix it.",
    );
  });

  test("does not suggest a spelling", () => {
    expect(messageOf(["repiar"], (problems) => oneOf("repair")(problems, "a", "repiar"))).toBe(
      "[secret] is not valid.",
    );
  });

  test("is masked inside a sentence, and a short one only as a word", () => {
    const message = messageOf(["a.b*c-long", "e"], (problems) => problems.add("a", "seen xa.b*c-longx and e here"));
    expect(message).toBe("seen x[secret]x and [secret] here");
  });

  test("still shows a value that is not secret", () => {
    expect(messageOf(["hunter2"], (problems) => problems.invalid("a", -1, "Fix it."))).toBe("-1 is not valid. Fix it.");
  });
});

test.each<[string, Check, unknown[], unknown[]]>([
  ["dnsLabel", dnsLabel(), ["a", "0-a", "a".repeat(63)], ["", "A", "a.b", "-a", "a-", "a\n", "a".repeat(64), 1, null]],
  ["dnsSubdomain", dnsSubdomain(), ["a.b", "a".repeat(253)], ["a..b", ".a", "a.-b", "a_b", "a".repeat(254)]],
  ["serviceName", serviceName(), ["a0"], ["0a", "a.b"]],
  ["labelKey", labelKey, ["A_b.c", "example.com/Team"], ["", "/a", "a/", "a/b/c", "Example.com/a", "a".repeat(64)]],
  ["labelValue", labelValue, ["", "A_b.c"], ["a b", "_a", "a/b", 1, true, "a".repeat(64)]],
  ["annotations", annotations, [{ "Example.com/a": "any text" }], [{ "a b": "" }, { a: 1 }, []]],
  ["wholeNumber", wholeNumber(1), [1, 2 ** 31 - 1], [0, 1.5, "1", NaN, Infinity, 2 ** 31]],
  ["listOf", listOf(text, { nonEmpty: true }), [["a", UNKNOWN]], [[], [undefined], "a"]],
])("%s", (_, check, valid, invalid) => {
  expect([...valid, undefined, UNKNOWN].filter((value) => !accepts(check, value))).toEqual([]);
  expect(invalid.filter((value) => accepts(check, value))).toEqual([]);
});
