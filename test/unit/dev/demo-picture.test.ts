import type { Line } from "../../../dev/demo/lines";
import { renderSvg } from "../../../dev/demo/svg";

const output = (text: string): Line => ({ kind: "output", text });
const render = (...lines: Line[]) => renderSvg({ title: "Title", description: "Description", lines });
const rowsOf = (svg: string) => [...svg.matchAll(/<text .*? y="(\d+)".*?>(.*)<\/text>/g)];
const textsOf = (svg: string) => rowsOf(svg).map((row) => row[2]!.replace(/<.*?>/g, ""));

describe("the demo's picture", () => {
  it("marks headings and commands, and keeps spaces", () => {
    const svg = render({ kind: "heading", text: "Look" }, { kind: "command", text: "ls" }, output("  a   b"));
    expect(textsOf(svg)).toEqual(["# Look", "$ ls", "  a   b"]);
    expect(svg.match(/<text [^>]*xml:space="preserve"/g)).toHaveLength(3);
  });

  it("leaves a row free for an empty line", () => {
    const [, afterGap] = rowsOf(render(output("a"), output(""), output("c")));
    const [, , third] = rowsOf(render(output("a"), output("b"), output("c")));
    expect(afterGap![0]).toBe(third![0]);
  });

  it("writes markup and control characters as text, in the title and the description too", () => {
    const text = "<script>&amp;\u001b";
    const svg = renderSvg({ title: text, description: text, lines: [output(text)] });
    const escaped = "&lt;script&gt;&amp;amp;\uFFFD";
    expect(textsOf(svg)).toEqual([escaped]);
    expect(svg).toContain(`<title>${escaped}</title>\n<desc>${escaped}</desc>`);
  });

  it("colors an object's status, and not the same word in the summary", () => {
    const svg = render(output("Pod a/b: drifted (index.ts:1)"), output("2 objects: 1 drifted, 1 clean."));
    const [heading, summary] = rowsOf(svg).map((row) => row[2]!);
    expect(heading).toMatch(/font-weight="bold">drifted<\/tspan>/);
    expect(summary).not.toContain("bold");
  });

  it("wraps after 100 columns, which count characters and not their escapes", () => {
    expect(textsOf(render(output("<".repeat(100))))).toEqual(["&lt;".repeat(100)]);
    const name = "x".repeat(95);
    expect(textsOf(render(output(`${name}: drifted (here)`)))).toEqual([`${name}: dri`, "fted (here)"]);
  });

  it("refuses more than 30 rows, wrapped ones included", () => {
    expect(rowsOf(render(output("x".repeat(3000))))).toHaveLength(30);
    expect(() => render(output("x".repeat(3001)))).toThrow("The picture has 31 rows, and may have 30.");
  });
});
