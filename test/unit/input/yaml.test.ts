import { truncateSync, writeFileSync } from "node:fs";
import path from "node:path";
import { Readable } from "node:stream";
import fc from "fast-check";
import { INPUT_LIMITS } from "../../../sdk/input/size-limits";
import { decodeText, readTextFile, readTextStream } from "../../../sdk/input/text";
import { formatYaml, parseYaml } from "../../../sdk/input/yaml/yaml";
import { tempDirectory } from "../../support/files";

const valueOf = (text: string): any => parseYaml(text, "a.yaml")[0]?.value;

function failureOf(text: string): string {
  try {
    parseYaml(text, "a.yaml");
  } catch (error) {
    return (error as Error).message;
  }
  throw new Error("The text was accepted.");
}

// test/cluster/cli/kubectl-yaml.test.ts compares many more with kubectl itself.
test.each([
  ["0644", 420],
  ["yes", true],
  ["n", false],
  ['"yes"', "yes"],
  ["1e9", 1e9],
  ["1_000", 1000],
  ["12:30", "12:30"],
  ["2024-01-02", "2024-01-02"],
  ["~", null],
  ["<<", "<<"],
  ["!!str 12", "12"],
])("%s is %j, as for kubectl", (text, expected) => {
  expect(valueOf(`v: ${text}`).v).toBe(expected);
});

test("a merge key overrides the keys above it, and the first of several mappings wins", () => {
  const value = valueOf("a: &a {p: 1, q: 1}\nb: {p: 2, <<: *a, q: 2}\nc: {<<: [{p: 3}, *a]}");
  expect(value).toEqual({ a: { p: 1, q: 1 }, b: { p: 1, q: 2 }, c: { p: 3, q: 1 } });
});

test("a key that is a number overrides a merged one", () => {
  expect(valueOf('a: &a {"9000": old, 80: kept}\nb: {<<: *a, "9000": new}').b).toEqual({ 80: "kept", 9000: "new" });
});

test("an alias is a copy", () => {
  const { a, b } = valueOf("a: &a {p: [1]}\nb: *a");
  expect(b).toEqual(a);
  expect(b.p).not.toBe(a.p);
});

test.each(["a: {__proto__: {x: 1}, constructor: 2}", "z: &z {__proto__: {x: 1}}\na: {<<: *z, constructor: 2}"])(
  "keys that JavaScript treats specially are data in %j",
  (text) => {
    const { a } = valueOf(text);
    expect(JSON.stringify(a)).toBe('{"__proto__":{"x":1},"constructor":2}');
    expect(a.x).toBeUndefined();
  },
);

test("empty and comment-only documents are left out, and lines count from the top of the file", () => {
  const documents = parseYaml("---\n# nothing\n---\n\na:\n  - x\n  -\n  - b: 1\n    c: 2\n---\n", "a.yaml");
  expect(documents).toHaveLength(1);
  const places = [[], ["a", 0], ["a", 2], ["a", 2, "c"], ["a", 2, "absent"]];
  expect(places.map((place) => documents[0]!.lineOf(place))).toEqual([5, 6, 8, 9, 8]);
});

test("JSON objects may follow one another", () => {
  const documents = parseYaml('{"a": "}\\""}\n{\n\t"b": 2\n}{"c": 3}', "a.json");
  expect(documents.map((it) => [it.value, it.lineOf()])).toEqual([
    [{ a: '}"' }, 1],
    [{ b: 2 }, 3],
    [{ c: 3 }, 4],
  ]);
});

describe("encodings", () => {
  const text = "a: é😀\nb: |\n  one\n  two\n";
  const utf16 = (source: string) => Buffer.from(source, "utf16le");
  test.each([
    ["a byte order mark", Buffer.from(`\uFEFF${text}`)],
    ["two files with marks, joined", Buffer.from(`\uFEFF# first\n---\n\uFEFF${text}`)],
    ["CRLF", Buffer.from(text.replaceAll("\n", "\r\n"))],
    ["UTF-16 from PowerShell", utf16(`\uFEFF${text.replaceAll("\n", "\r\n")}`)],
    ["UTF-16 without a mark", utf16(text)],
    ["big-endian UTF-16", utf16(`\uFEFF${text}`).swap16()],
  ])("%s changes nothing", (_, bytes) => {
    expect(valueOf(decodeText(bytes, "a.yaml"))).toEqual({ a: "é😀", b: "one\ntwo\n" });
  });

  test("Latin-1 is refused with its line", () => {
    expect(() => decodeText(Buffer.from("a: 1\nb: é\n", "latin1"), "a.yaml")).toThrow("a.yaml:2: is not valid UTF-8");
  });
});

test.each([
  "*hunter2",
  "!hunter2!x y",
  "!!int hunter2",
  "!<hunter2 x",
  '"hunter2\\q"',
  "hunter2: x",
  "[hunter2",
  "@hunter2",
])("the error for the value %s has its line, and does not quote it", (value) => {
  const message = failureOf(`stringData:\n  password: ${value}\n`);
  expect(message).toMatch(/^a\.yaml:2: /);
  expect(message).not.toContain("hunter2");
});

test.each([
  ["```yaml\na: 1\n```", "a.yaml:1: a Markdown code fence"],
  ['// made by hand\n{\n"a": 1\n}', "a.yaml:1: YAML and JSON have no //"],
  ["a:\u00A01\nb: 2", "a.yaml:1: a no-break space"],
  ["a: 1\nb: \0", "a.yaml:2: not valid YAML or JSON: null byte"],
])("pasted text such as %j gets its cause", (text, message) => {
  expect(failureOf(text)).toContain(message);
});

test("a template that was not rendered is named as one", () => {
  expect(failureOf("a: 1\nname: {{ .Values.name }}")).toMatch(/^a\.yaml:2: .*render it first/);
});

describe("limits", () => {
  const nested = (depth: number) => "[".repeat(depth) + "]".repeat(depth);

  test("nesting is accepted up to the limit, and refused beyond it", () => {
    expect(JSON.stringify(valueOf(nested(INPUT_LIMITS.depth)))).toBe(nested(INPUT_LIMITS.depth));
    for (const text of [nested(INPUT_LIMITS.depth + 1), nested(100_000), "a: &a [*a]"]) {
      expect(failureOf(text)).toContain("nested more than 200 levels");
    }
  });

  test("aliases that multiply are refused", () => {
    const levels = Array.from({ length: 30 }, (_, at) => `k${at + 1}: &k${at + 1} [*k${at}, *k${at}, *k${at}]`);
    expect(failureOf(["k0: &k0 1", ...levels].join("\n"))).toContain("limit of 1000000 values");
    expect(failureOf(`a: &a ${"x".repeat(100_000)}\nb: [${"*a, ".repeat(1000)}]`)).toContain("characters");
  });

  test("an anchor may be used thousands of times", () => {
    expect(valueOf(`a: &a {p: 1, q: 2}\nb: [${"{<<: *a}, ".repeat(20_000)}]`).b).toHaveLength(20_000);
  });

  test("a file or a stream that is too large is refused", async () => {
    const file = path.join(tempDirectory(), "big.yaml");
    writeFileSync(file, "");
    truncateSync(file, INPUT_LIMITS.fileBytes + 1);
    expect(() => readTextFile(file)).toThrow("larger than the limit of 128 MiB");
    await expect(readTextStream(Readable.from(["abc", "def"]), "stdin", 5)).rejects.toThrow("stdin: is larger");
  });
});

test("what is written as YAML or JSON is read back the same", () => {
  const tricky = fc.constantFrom("y", "0644", "1e9", "<<", "0X1f", "~", "__proto__", "2024-01-02", "a\n b", "\uFEFF");
  const text = fc.oneof(tricky, fc.string({ unit: "grapheme" }));
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.integer(),
      fc.boolean(),
      fc.array(tie("value")),
      fc.dictionary(text, tie("value")),
    ),
  }));
  fc.assert(
    fc.property(value, (v) => {
      const json = JSON.stringify({ v });
      expect(JSON.stringify(valueOf(formatYaml(JSON.parse(json))))).toBe(json);
      expect(JSON.stringify(valueOf(json))).toBe(json);
    }),
    { seed: 5, numRuns: 300 },
  );
});
