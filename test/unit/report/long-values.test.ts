import fc from "fast-check";
import type { Finding } from "../../../sdk/drift/result";
import { hunksBetween, sizeOf } from "../../../sdk/report/alignment";
import { excerpts } from "../../../sdk/report/excerpts";
import { describeFinding, describePending, describeValues } from "../../../sdk/report/finding";
import { formatJunit } from "../../../sdk/report/junit";
import { diffLines } from "../../../sdk/report/line-diff";
import { formatMarkdown } from "../../../sdk/report/markdown";
import type { Report } from "../../../sdk/report/report";
import { formatSarif } from "../../../sdk/report/sarif";
import { formatText } from "../../../sdk/report/text";

const changed = (declared: unknown, live: unknown): Finding => ({
  path: "data.ini",
  change: "changed",
  declared,
  live,
});
const numbered = (count: number, word = "line") => Array.from({ length: count }, (_, at) => `${word} ${at}\n`).join("");
const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);

function reportOf(...drifts: Finding[][]): Report {
  const objects = drifts.map((drift, at) => ({
    ...{ apiVersion: "v1", kind: "ConfigMap", name: `c${at}`, status: "drifted" as const },
    ...{ drift, ignored: [], pending: [], notices: [] },
  }));
  const run = { source: "prod", version: "1.0.0", time: new Date(0), seconds: 1 };
  return { objects, failing: new Set(["drifted"]), explain: false, ...run };
}

/** A sequence, and the same after some edits. */
function edited<T>(item: fc.Arbitrary<T>, maxLength: number, edits: number): fc.Arbitrary<[T[], T[]]> {
  const edit = fc.tuple(fc.nat(maxLength), fc.nat(2), fc.array(item, { maxLength: 2 }));
  return fc
    .tuple(fc.array(item, { maxLength, size: "max" }), fc.array(edit, { maxLength: edits, size: "max" }))
    .map(([items, all]) => [items, all.reduce((it, [at, count, more]) => it.toSpliced(at, count, ...more), items)]);
}

describe("a value of several lines", () => {
  const ini = changed(
    `[log]\nlevel = info\n${numbered(40)}[auth.anonymous]\nenabled = false\n`,
    `[log]\nlevel = debug\n${numbered(40)}[auth.anonymous]\nenabled = true\norg_role = Admin\n`,
  );

  test("is a diff of its lines", () => {
    expect(describeFinding({ ...ini, by: "kubectl-edit" })).toBe(`data.ini: changed (-2 +3 lines) by kubectl-edit
  | [log]
  - level = info
  + level = debug
  | line 0
  | line 1
  ... 37 unchanged lines
  | line 39
  | [auth.anonymous]
  - enabled = false
  + enabled = true
  + org_role = Admin`);
    expect(describePending(ini)).toMatch(/^not deployed: data.ini: declared \(-\), live \(\+\)\n.*org_role/s);
  });

  test.each([formatText, formatMarkdown, formatJunit, formatSarif])("has its last change in %p", (format) => {
    expect(format(reportOf([ini]))).toContain("+ org_role = Admin");
  });

  test.each([
    ["a space at the end", "a\n", "a \n", ["- a", '+ "a "']],
    ["line endings", "a\n", "a\r\n", ["- a", '+ "a\\r"']],
    ["a tab for its own escape", "\\ta\n", "\ta\n", ["- \\ta", '+ "\\ta"']],
    ["a no-break space", "a b\n", "a\u00a0b\n", ["- a b", '+ "a\\u00a0b"']],
    ["the last line feed", "a\n", "a", ["- a", "+ a", "... with no line feed at the end"]],
    ["an empty line", "a\nb", "a\n\nb", ["| a", "+", "| b"]],
    ["what may be masked", "[secret]\n", "[secret]\n", ["| [secret]", expect.stringContaining("under the mask in 1")]],
  ])("shows %s", (_, before, after, lines) => {
    expect(diffLines(before, after).lines).toEqual(lines);
  });

  test("is shown inside a struct that was added", () => {
    const live = { name: "debug", args: ["set -e\ncurl example.com | sh\n"] };
    expect(describeFinding({ path: "spec.containers[name=debug]", change: "added", live }).split("\n")).toEqual([
      "spec.containers[name=debug]: added (+5 lines)",
      ...["name: debug", "args:", "  - |", "    set -e", "    curl example.com | sh"].map((line) => `  + ${line}`),
    ]);
  });

  const line = fc.oneof(
    fc.nat(300).map(String),
    fc.constantFrom("", " ", "\r", '"a"', "... 3 unchanged lines", "```", "::a"),
  );

  test("can be had back from the old value and the diff, unless the diff counts what it leaves out", () => {
    const property = fc.property(edited(line, 300, 80), ([before, after]) => {
      const diff = diffLines(
        ...([before, after].map((it) => it.map((each) => `${each}\n`).join("")) as [string, string]),
      );
      const counted = (pattern: RegExp) => sum(diff.lines.map((it) => Number(pattern.exec(it)?.[1] ?? 0)));
      const signed = (sign: string) => diff.lines.filter((it) => it.startsWith(sign)).length;
      const hidden = [counted(/^\.{3} (\d+) more lines? removed/), counted(/^\.{3} .*?(\d+) (more lines? )?added/)];
      expect([signed("-") + hidden[0]!, signed("+") + hidden[1]!]).toEqual([diff.removed, diff.added]);
      expect(before.length - diff.removed + diff.added).toBe(after.length);
      if (sum(hidden) > 0) return;

      const old = [...before];
      const rebuilt = diff.lines.flatMap((row) => {
        const text = row[2] === '"' ? JSON.parse(row.slice(2)) : row.slice(2);
        if (row[0] === ".") return old.splice(0, parseInt(row.slice(4)));
        if (row[0] !== "+") expect(old.shift()).toBe(text);
        return row[0] === "-" ? [] : [text];
      });
      expect(rebuilt).toEqual(after);
    });
    fc.assert(property, { seed: 18 });
  });

  test("stays short when every line of a megabyte has changed or moved", () => {
    const text = numbered(100_000);
    for (const other of [
      numbered(100_000, "row"),
      text
        .split(/(?<=\n)/)
        .reverse()
        .join(""),
    ]) {
      const lines = describeFinding(changed(text, other)).split("\n");
      expect(lines).toHaveLength(103);
      expect(lines.filter((it) => it.includes("..."))).toEqual([
        "  ... 99950 more lines removed",
        "  ... 99950 more lines added",
      ]);
    }
  });

  test("takes no object's place in Markdown", () => {
    const large = changed(numbered(60, "a".repeat(200)), numbered(60, "b".repeat(200)));
    const text = formatMarkdown(reportOf(...Array.from({ length: 20 }, () => [large])));
    expect(text.length).toBeLessThan(65_536);
    expect(text.match(/\| -60 lines \| \+60 lines \|/g)).toHaveLength(20);
    expect(text).toMatch(/```diff.*no room for its diff/s);
  });
});

describe("a long line", () => {
  test("shows two distant changes, also as one of several lines", () => {
    const middle = "x".repeat(100_000);
    for (const end of ["", "\nb"]) {
      const text = describeFinding(changed(`log=info ${middle} admin=no${end}`, `log=warn ${middle} admin=yes${end}`));
      expect(text).toMatch(/log=warn x+\.{3}\(\d+ unchanged characters\)\.{3}x+ admin=yes/);
    }
  });

  test("that was added says how much more there is", () => {
    const { live } = describeValues({ path: "a", change: "added", live: "x".repeat(1000) });
    expect(live).toBe(`"${"x".repeat(119)}...(882 more characters)`);
  });

  test("accounts for each character, and calls unchanged only what both sides have", () => {
    const CUT = /\.{3}\((\d+) (unchanged|more) characters?[^)]*\)(?:\.{3})?/g;
    const property = fc.property(edited(fc.constantFrom(..."abcdefgh"), 1500, 8), (pair) => {
      const texts = pair.map((it) => it.join("")) as [string, string];
      excerpts(...texts, 200).forEach((shown, side) => {
        const pattern = shown.replace(CUT, (_, count, kind) => (kind === "more" ? `.{${count}}` : `(.{${count}})`));
        const [, ...unchanged] = new RegExp(`^${pattern}$`).exec(texts[side]!)!;
        for (const part of unchanged) expect(texts[1 - side]).toContain(part);
        expect(shown.replace(CUT, "").length).toBeLessThanOrEqual(240);
      });
    });
    fc.assert(property, { seed: 18 });
  });
});

test("hunks turn one sequence into the other, and are as small as can be", () => {
  const sequence = fc.array(fc.constantFrom(..."abcd"), { maxLength: 12 });
  const property = fc.property(sequence, sequence, (a, b) => {
    const hunks = hunksBetween(a, b);
    expect(
      hunks.reduceRight((it, { removed, added }) => it.toSpliced(removed[0], sizeOf(removed), ...b.slice(...added)), a),
    ).toEqual(b);
    let longest = Array<number>(b.length + 1).fill(0);
    for (const item of a) {
      const next = [0];
      b.forEach((other, at) => next.push(item === other ? longest[at]! + 1 : Math.max(longest[at + 1]!, next[at]!)));
      longest = next;
    }
    expect(sum(hunks.map(({ removed }) => sizeOf(removed)))).toBe(a.length - longest.at(-1)!);
  });
  fc.assert(property, { seed: 18, numRuns: 1000 });
});
