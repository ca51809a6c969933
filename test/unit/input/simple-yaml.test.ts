import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { dump } from "js-yaml";
import { repository } from "../../../dev/process";
import { splitJsonStream } from "../../../sdk/input/yaml/json-stream";
import { readJson, readSimple, splitDocuments } from "../../../sdk/input/yaml/simple";
import { parseWhole, parseYaml } from "../../../sdk/input/yaml/yaml";
import type { Location } from "../../../sdk/kube/object";

const RUNS = Number(process.env.PLUMBLINE_YAML_RUNS ?? 1000);

function placesIn(value: unknown): Location[] {
  const entries = typeof value === "object" && value !== null ? Object.entries(value) : [];
  const step = (key: string) => (Array.isArray(value) ? Number(key) : key);
  return [[], ...entries.flatMap(([key, inner]) => placesIn(inner).map((place) => [step(key), ...place]))];
}

/** All that a caller can learn: values with their keys' order and every line, or else the error. */
function outcomeOf(parse: typeof parseYaml, text: string, uniqueKeys: boolean): string {
  try {
    const documents = parse(text, "app.yaml", { uniqueKeys });
    return JSON.stringify(documents.map(({ value, lineOf }) => [value, placesIn(value).map((it) => lineOf(it))]));
  } catch (error) {
    return String(error);
  }
}

const simpleIn = (text: string) =>
  (splitDocuments(text) ?? []).filter(readSimple).length + splitJsonStream(text).filter(readJson).length;

/** Also fails if the texts rarely reach the simple reader. */
function expectSameMeaning(texts: fc.Arbitrary<string>): void {
  let simple = 0;
  const property = fc.property(texts, fc.boolean(), (text, uniqueKeys) => {
    simple += Math.min(simpleIn(text), 1);
    expect(outcomeOf(parseYaml, text, uniqueKeys)).toBe(outcomeOf(parseWhole, text, uniqueKeys));
  });
  fc.assert(property, { seed: RUNS, numRuns: RUNS });
  expect(simple).toBeGreaterThan(RUNS / 10);
}

const mostly = <T>(usual: fc.Arbitrary<T>, odd: fc.Arbitrary<T>, weight = 12) =>
  fc.oneof({ arbitrary: usual, weight }, { arbitrary: odd, weight: 1 });
const oneOf = (text: string) => fc.constantFrom(...text.split("¦"));

const key = mostly(
  oneOf("a¦b¦c¦name¦app.io/x¦_¦k-1¦1a¦'q r'¦\"d\"¦''¦toString¦\"<<\"¦'1'"),
  oneOf("1¦010¦y¦null¦<<¦__proto__¦'[object Object]'¦a b¦a:b¦? a¦-a¦&k a¦a ¦'a''b'¦é¦~¦{a}"),
);
const scalar = mostly(
  oneOf(
    "x¦a b¦1¦-1¦-0¦0644¦1e3¦1_0¦yes¦~¦null¦a:b¦a#b¦a #b¦a # b: c¦x  ¦--v=1¦-x¦/p¦$(A)¦é¦日本¦'s'¦\"d\"¦''¦'a' # c¦'a: b'¦\"#\"¦" +
      "{}¦[]¦a, [b]¦a'b¦.5¦---¦...¦2001-01-01¦# c",
  ),
  oneOf(
    "a: b¦a:¦-¦- x¦.inf¦.nan¦<<¦&a x¦*a¦!!str 1¦[a¦b]¦[a]¦{a: 1}¦'a¦b'¦'a'#c¦'a' b¦\"\\n\"¦'a''b'¦>¦|+¦|1¦|2¦| # c¦? x¦: x¦" +
      "@x¦%x¦a\tb¦x\u00A0¦x\u3000¦\u0085¦\u2028¦\0¦😀¦\uD800¦x\r¦{} ¦{{ a }}",
  ),
);
const stray = oneOf('¦ ¦   ¦       ¦# c¦  # c¦      # c¦---¦---¦--- ¦--- x¦---x¦...¦%YAML 1.1¦x¦  x¦|1¦-¦- x¦{"a": 1}');
const textLine = oneOf("x¦x¦a: b¦- x¦# c¦  deep¦¦ ¦   ¦---¦x  ¦'");

/** Lines that are mostly well formed, as people write them. */
const { mapping } = fc.letrec<{ mapping: string[]; entry: string[]; list: string[]; item: string[] }>((tie) => {
  const indented = (lines: fc.Arbitrary<string[]>, least: number) =>
    fc.tuple(lines, fc.integer({ min: least, max: 3 })).map(([all, by]) => all.map((it) => it && " ".repeat(by) + it));
  const block = fc
    .tuple(oneOf("|¦|-"), indented(fc.array(textLine, { minLength: 1, maxLength: 4 }), 1))
    .map((it) => it.flat());
  const below = (lines: fc.Arbitrary<string[]>) => fc.tuple(oneOf("¦¦ ¦# c"), lines).map((it) => it.flat());
  const inline = scalar.map((it) => [it]);
  const nesting = { maxDepth: 4, depthIdentifier: "yaml" };
  const value = fc.oneof(
    nesting,
    inline,
    inline,
    block,
    below(indented(tie("mapping"), 1)),
    below(indented(tie("list"), 0)),
  );
  const several = (lines: fc.Arbitrary<string[]>) =>
    fc.array(lines, { minLength: 1, maxLength: 3 }).map((it) => it.flat());
  return {
    entry: fc.tuple(key, value).map(([name, [first, ...rest]]) => [`${name}:${first && ` ${first}`}`, ...rest]),
    item: fc
      .tuple(oneOf("- ¦- ¦-   "), fc.oneof(nesting, inline, block, tie("mapping")))
      .map(([dash, lines]) => lines.map((it, at) => (at === 0 ? dash : " ".repeat(dash.length)) + it)),
    mapping: several(tie("entry")),
    list: several(tie("item")),
  };
});

const slip = fc.oneof(
  stray.map((added) => (line: string) => `${added}\n${line}`),
  fc.constantFrom(
    (line: string) => ` ${line}`,
    (line: string) => line.slice(1),
    (line: string) => line.slice(2),
    (line: string) => line.replace(": ", ":"),
    () => "",
  ),
);

function withSlips(lines: fc.Arbitrary<string[]>): fc.Arbitrary<string> {
  return fc
    .tuple(lines, fc.array(fc.tuple(fc.nat(), slip), { maxLength: 3 }), oneOf("\n¦"))
    .map(([all, slips, end]) => {
      const changed = [...all];
      for (const [at, change] of slips) changed[at % all.length] = change(changed[at % all.length]!);
      return changed.join("\n") + end;
    });
}

describe("the simple reader and js-yaml agree on values, lines and errors", () => {
  test("in what people type, slips included", () => {
    const documents = fc.array(mapping, { minLength: 1, maxLength: 3 });
    expectSameMeaning(withSlips(documents.map((all) => all.flatMap((lines, at) => (at ? ["---", ...lines] : lines)))));
  });

  test("in what a program prints", () => {
    const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.string({ unit: oneOf("a¦ ¦\n¦:¦#¦-¦1¦'") }));
    const style = fc.record({ indent: fc.integer({ min: 1, max: 4 }), noArrayIndent: fc.boolean() });
    const printed = fc.tuple(fc.dictionary(key, value, { minKeys: 1, maxKeys: 3 }), style);
    expectSameMeaning(withSlips(printed.map(([object, options]) => dump(object, options).split("\n"))));
  });

  test("in JSON, however it is spaced and spelled", () => {
    const space = oneOf("¦¦ ¦\n¦\n  ¦\n\n ");
    const spaced = (text: fc.Arbitrary<string>) => fc.tuple(space, text, space).map((parts) => parts.join(""));
    const name = oneOf('"a"¦"b"¦"1"¦""¦"<<"¦"__proto__"¦"\\u0061"¦"a: b"¦"[object Object]"¦"---"');
    const leaf = fc.oneof(
      oneOf(
        '0¦-0¦-0.0¦1.50¦1E3¦1e-400¦1e400¦18446744073709551617¦true¦null¦"\\/"¦"\\ud83d\\ude00"¦"\\ud800"¦" # "¦"<<"',
      ),
      fc.jsonValue({ maxDepth: 1, stringUnit: "binary" }).map((value) => JSON.stringify(value)),
    );
    const { object } = fc.letrec<{ object: string; value: string }>((tie) => ({
      value: spaced(
        fc.oneof(
          { maxDepth: 2 },
          leaf,
          tie("object"),
          fc.array(tie("value"), { maxLength: 2 }).map((it) => `[${it}]`),
        ),
      ),
      object: fc
        .array(fc.tuple(space, name, mostly(fc.constant(""), space), tie("value")), { maxLength: 3 })
        .map((entries) => `{${entries.map(([before, key, after, value]) => `${before}${key}${after}:${value}`)}}`),
    }));
    expectSameMeaning(
      withSlips(fc.array(spaced(object), { minLength: 1, maxLength: 2 }).map((it) => it.join("").split("\n"))),
    );
  });

  test("in every YAML file of the examples and the tests", () => {
    const texts = ["examples", "test"].flatMap((folder) =>
      readdirSync(path.join(repository, folder), { recursive: true, encoding: "utf8" })
        .filter((file) => /\.ya?ml$/.test(file) && !file.includes("node_modules"))
        .map((file) => readFileSync(path.join(repository, folder, file), "utf8")),
    );
    expect(texts.filter(simpleIn).length).toBeGreaterThan(5);
    for (const text of texts) expect(outcomeOf(parseYaml, text, false)).toBe(outcomeOf(parseWhole, text, false));
  });
});

test("a chart's output is simple, but for the documents that are not", () => {
  const text = `---
# Source: shop/templates/web.yaml
apiVersion: v1
kind: Pod
metadata:
  labels:
    app.kubernetes.io/version: "1.2"

spec:
  securityContext: {}
  containers:
  - name: web # the shop
    args:
      - --port=80
      - |
        set -e
---
command: [sh, -c]
---
kind: Service
`;
  expect(splitDocuments(text)!.map((segment) => readSimple(segment)?.line)).toEqual([3, undefined, 20]);
});
