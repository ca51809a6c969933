import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { repository } from "../../../dev/process";

const WIDEST_ROW = 160;

const inDocs = readdirSync(path.join(repository, "docs"), { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".md"))
  .map((name) => path.join("docs", name));
const pages = ["README.md", "test/README.md", "test/drift-cases/README.md", ...inDocs];

function proseOf(page: string): string {
  return readFileSync(path.join(repository, page), "utf8").replaceAll(/^( *)```.*?^\1```$/gms, "");
}

/** As GitHub makes them. */
function anchorsOf(page: string): string[] {
  const headings = [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, text]) => text!.toLowerCase());
  return headings.map((text) => text.replaceAll(/[^\w -]/g, "").replaceAll(" ", "-"));
}

function linksIn(page: string, text = proseOf(page)): { file: string; anchor?: string }[] {
  const targets = [...text.replaceAll(/`[^`]*`/g, "").matchAll(/\]\(([^)\s]+)\)/g)].map(([, target]) => target!);
  return targets
    .filter((target) => !/^https?:/.test(target))
    .map((target) => target.split("#"))
    .map(([file, anchor]) => ({ file: file ? path.join(path.dirname(page), file) : page, anchor }));
}

function isBroken({ file, anchor }: { file: string; anchor?: string }): boolean {
  return !existsSync(path.join(repository, file)) || (anchor !== undefined && !anchorsOf(file).includes(anchor));
}

describe.each(pages)("%s", (page) => {
  it("links only to files and headings that exist, and has no table that is too wide to read", () => {
    const wide = proseOf(page)
      .split("\n")
      .filter((line) => line.startsWith("|") && line.length > WIDEST_ROW);
    expect({ broken: linksIn(page).filter(isBroken), wide: wide.slice(0, 1) }).toEqual({ broken: [], wide: [] });
  });
});

test("a link to a missing page or heading counts as broken", () => {
  const links = linksIn("docs/guard.md", "[a](#modes) [b](#no-such-heading) [c](no-such-page.md) [d](../README.md)");
  expect(links.map(isBroken)).toEqual([false, true, true, false]);
});

test("the README links to every page", () => {
  const linked = linksIn("README.md").map(({ file }) => file);
  expect(inDocs.filter((page) => !linked.includes(page))).toEqual([]);
});
