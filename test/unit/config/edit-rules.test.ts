import * as fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { withRuleChanges } from "../../../sdk/config/edit-rules";
import { changesFor, type Terms } from "../../../sdk/config/rule-changes";
import { parseSettings } from "../../../sdk/config/settings";
import { SettingsFile } from "../../../sdk/config/settings-file";
import { tempDirectory } from "../../support/files";

const rule = { name: "web", reason: "sale" };
const adding = { added: [rule], renewed: new Map() };
const BLOCK = "  - name: web\n    reason: sale\n";
const FLOW = "{ name: web, reason: sale }";

test.each([
  ["", `ignore:\n${BLOCK}`],
  ["# nothing yet", `# nothing yet\nignore:\n${BLOCK}`],
  ["---\n# nothing yet\n...\n", `---\n# nothing yet\nignore:\n${BLOCK}...\n`],
  ["---\nmode: warn # for now\n\n# the end\n", `---\nmode: warn # for now\nignore:\n${BLOCK}\n# the end\n`],
  ["mode: warn\n---\n", `mode: warn\nignore:\n${BLOCK}---\n`],
  ["personTools:\n- a\n", "personTools:\n- a\nignore:\n- name: web\n  reason: sale\n"],
  ["ignore: [] # none\nstrict: true\n", `ignore: # none\n${BLOCK}strict: true\n`],
  ["ignore: ~\n", `ignore:\n${BLOCK}`],
  ["ignore:\n  # - kind: Pod\n# Modes\nmode: warn\n", `ignore:\n  # - kind: Pod\n${BLOCK}# Modes\nmode: warn\n`],
  ["ignore:\n    -   kind: Pod", "ignore:\n    -   kind: Pod\n    -   name: web\n        reason: sale"],
  ["ignore:\n  - kind: Pod\n    # name: a\n", `ignore:\n  - kind: Pod\n    # name: a\n${BLOCK}`],
  ["ignore:\n- {kind: Pod} # a\n", `ignore:\n- {kind: Pod} # a\n- ${FLOW}\n`],
  ["ignore: [{kind: Pod}]\n", `ignore: [{kind: Pod}, ${FLOW}]\n`],
  ["ignore: [\n  {kind: Pod} # a\n]\n", `ignore: [\n  {kind: Pod}, # a\n  ${FLOW}\n]\n`],
  ["ignore: [\n  {kind: Pod}, # a\n]\n", `ignore: [\n  {kind: Pod}, # a\n  ${FLOW},\n]\n`],
  ['{\n  "mode": "warn"\n}\n', '{\n  "mode": "warn",\n  "ignore": [{ "name": "web", "reason": "sale" }]\n}\n'],
])("a rule is added to %j in its own layout", (before, after) => {
  expect(withRuleChanges(before, adding)).toBe(after);
});

test.each([
  [
    "- name: a\n  reason: old # why\n  until: 2030-01-01 # when\n",
    "x",
    "- name: a\n  reason: new # why\n  until: x # when\n",
  ],
  ["- name: a\n  until: 2030-01-01\n- name: b\n", undefined, "- name: a\n  reason: new\n- name: b\n"],
  ["- name: a\n  reason: > # why\n    long\n    text\n", "x", "- name: a\n  reason: new # why\n  until: x\n"],
  ["- {name: a, until: 2030-01-01, reason: old}\n", undefined, "- {name: a, reason: new}\n"],
])("the terms of %j are renewed in place", (before, until, after) => {
  const renewed = new Map([[0, { reason: "new", until }]]);
  expect(withRuleChanges(`ignore:\n${before}`, { added: [], renewed })).toBe(`ignore:\n${after}`);
});

describe("in any layout", () => {
  const { constantFrom: oneOf } = fc;
  const odd = oneOf(
    ..."\"'#:,[]{}&*!|>%@`\\ \n\t\u001b\u0085\u2028\u202e\ufeff-?é😀",
    "yes",
    "null",
    "1e3",
    "<<",
    ": ",
    " #",
  );
  const text = fc.array(fc.oneof(odd, oneOf("a", "web")), { minLength: 1, maxLength: 5 }).map((it) => it.join(""));
  const said = text.filter((it) => it.trim() !== "");
  const until = oneOf(undefined, "2030-01-31", "2030-01-31T18:00:00+02:00", "2030-01-31 18:00:00Z");
  const terms = fc.record({ reason: said, until });
  const oldRule = fc.record({
    keys: fc.shuffledSubarray(["path", "reason", "until"]),
    nameAt: fc.nat(3),
    style: oneOf("block", "own line", "flow", "flow lines"),
    reason: oneOf("plain", '"a # b"', "'it''s'", "|\n  two\n  lines", ">-\n  folded", "|+\n  kept\n", "over\n  lines"),
    renewed: fc.option(terms, { nil: undefined }),
  });
  const layout = fc.record({
    head: oneOf("", "---\n", "# c\n", "%YAML 1.1\n--- # c\n", "\n\n"),
    tail: oneOf("", "\n", "\n\n# c\n", "\n...\n", "\n---\n", "\n  # c"),
    root: oneOf("block", "block", "flow"),
    margin: oneOf("", "", "  "),
    indent: oneOf("", " ", "  ", "    "),
    gap: oneOf(" ", "   "),
    list: oneOf("block", "block", "anchored", "flow", "flow lines", "trailing comma"),
    empty: oneOf(undefined, "", " ~", " null", " []", " [ ]", " [ # c\n   ]"),
    key: oneOf("ignore", '"ignore"'),
    others: fc.subarray(["mode: off", "personTools: [a, b]", "strict: true"]),
    ignoreAt: fc.nat(3),
    comment: oneOf("", " # c"),
    lineBreak: oneOf("\n", "\r\n"),
    rules: fc.array(oldRule, { maxLength: 3 }),
  });
  type Layout = typeof layout extends fc.Arbitrary<infer T> ? T : never;
  const shifted = (lines: string, by: string) => lines.replace(/\n(?=.)/g, `\n${by}`);

  function render(it: Layout): string {
    const isBlock = it.root === "block" && ["block", "anchored"].includes(it.list);
    const items = it.rules.map(({ keys, nameAt, style, reason }, index) => {
      const inBlock = isBlock && !style.startsWith("flow");
      const values = { name: `n${index}`, path: '"a[0]"', until: "2029-01-01", reason: inBlock ? reason : "r" };
      const pairs = (keys as (keyof typeof values)[])
        .toSpliced(nameAt, 0, "name")
        .map((key) => `${key}: ${values[key]}`);
      if (!inBlock)
        return style === "flow lines" ? `{\n  ${pairs.join(`,${it.comment}\n  `)}\n }` : `{${pairs.join(", ")}}`;
      const lines = pairs.map((pair) => (pair.includes("\n") ? pair : pair + it.comment)).join("\n");
      return style === "own line" ? `\n${lines}` : lines;
    });
    const comma = it.list === "trailing comma" ? "," : "";
    const inLines = `\n${items.join(`,${it.comment}\n`)}${comma}${it.comment}\n]`;
    const inFlow = it.list === "flow" ? ` [${shifted(items.join(", "), " ")}]` : ` [${shifted(inLines, "  ")}`;
    const dashes = items.map((item) => `\n${it.indent}-${it.gap}${shifted(item, `${it.indent} ${it.gap}`)}`);
    const inBlock = (it.list === "anchored" ? " &rules" : "") + it.comment + dashes.join("");
    const value = items.length === 0 ? it.empty : isBlock ? inBlock : inFlow;
    const pairs = it.others.toSpliced(it.ignoreAt, 0, ...(value === undefined ? [] : [`${it.key}:${value || " "}`]));
    const body =
      it.root === "flow" ? `{${pairs.join(`,${it.comment}\n `)}}` : pairs.join(it.comment ? "\n# c\n" : "\n");
    let count = 0;
    return (it.head + it.margin + shifted(body, it.margin) + it.tail)
      .replaceAll("# c", () => `# c${count++}.`)
      .replaceAll("\n", it.lineBreak);
  }

  test("the file means the old settings with the changes, and keeps its comments and line ends", () => {
    const newRules = fc.array(fc.record({ name: said, manager: said, reason: said }), { maxLength: 2 });
    const property = fc.property(layout, newRules, (shape, added) => {
      const before = render(shape);
      const old = parseSettings(before, "f");
      const renewed = new Map(
        shape.rules.flatMap((it, at): [number, Terms][] => (it.renewed ? [[at, it.renewed]] : [])),
      );
      fc.pre(added.length + renewed.size > 0);
      const after = withRuleChanges(before, { added, renewed });
      const ignore = [...(old.ignore ?? []).map((it, at) => ({ ...it, ...renewed.get(at) })), ...added];
      expect(parseSettings(after, "f")).toEqual({ ...old, ignore });
      expect(after.match(/# c\d+\./g)).toEqual(before.match(/# c\d+\./g));
      expect(after).not.toMatch(before.includes("\r") ? /(?<!\r)\n/ : /\r/);
      if (renewed.size === 0 && shape.rules.length > 0) expect(isSubsequence(before, after)).toBe(true);
    });
    fc.assert(property, { seed: 18, numRuns: 500 });
  });

  function isSubsequence(part: string, whole: string): boolean {
    let found = 0;
    for (const unit of whole.split("")) if (unit === part[found]) found++;
    return found === part.length;
  }
});

test("a rule that the file has is renewed, and none is added twice", () => {
  const terms = { reason: "r", until: "2030-01-01" };
  const changes = changesFor([{ name: "a" }, { name: "b" }], [{ name: "b" }, { name: "c" }, { name: "c" }], terms);
  expect(changes).toEqual({ added: [{ name: "c", ...terms }], renewed: new Map([[1, terms]]) });
});

describe("the file", () => {
  const fileWith = (content: string | Buffer): string => {
    const file = path.join(tempDirectory(), "plumbline.yaml");
    fs.writeFileSync(file, content);
    return file;
  };
  const add = (file: SettingsFile) => file.write(file.changed(adding));

  test.each<[string, (text: string) => Buffer]>([
    ["UTF-8 with a mark", (text) => Buffer.from(`\ufeff${text}`)],
    ["UTF-16LE with a mark", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
    ["UTF-16BE", (text) => Buffer.from(text, "utf16le").swap16()],
  ])("stays in %s", (_, encode) => {
    const file = fileWith(encode("# é\r\n"));
    add(new SettingsFile(file));
    expect(fs.readFileSync(file)).toEqual(encode(`# é\nignore:\n${BLOCK}`.replaceAll("\n", "\r\n")));
  });

  test("keeps its mode, a link stays a link, and nothing is left beside it", () => {
    const file = fileWith("");
    fs.chmodSync(file, 0o660);
    const link = path.join(tempDirectory(), "plumbline.yaml");
    fs.symlinkSync(file, link);
    add(new SettingsFile(link));
    expect([fs.lstatSync(link).isSymbolicLink(), fs.statSync(file).mode & 0o777]).toEqual([true, 0o660]);
    expect(fs.readFileSync(file, "utf8")).toBe(`ignore:\n${BLOCK}`);
    expect(fs.readdirSync(path.dirname(file))).toEqual(["plumbline.yaml"]);
  });

  test("is not written over another writer's change, or while one is at work", () => {
    const file = fileWith("");
    const stale = new SettingsFile(file);
    fs.writeFileSync(file, "mode: warn\n");
    expect(add(stale)).toBe(false);
    fs.writeFileSync(`${file}.lock`, "", { flag: "wx" });
    expect(() => add(new SettingsFile(file))).toThrow("another command is writing it");
    expect([fs.readFileSync(file, "utf8"), fs.existsSync(`${file}.lock`)]).toEqual(["mode: warn\n", true]);
  });

  test.each([
    ["<<: {ignore: [{kind: Pod}]}\n", adding],
    ["ignore:\n- &a {name: a}\n- {<<: *a, name: b}\n", { added: [], renewed: new Map([[0, { reason: "sale" }]]) }],
  ])("%j, where the edit would change something else, is refused with the rule to paste", (content, changes) => {
    expect(() => new SettingsFile(fileWith(content)).changed(changes)).toThrow(/by hand:\n.*\n {4}reason: sale/);
  });
});
