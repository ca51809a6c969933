import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import ts from "typescript";
import { repository } from "../../dev/process";
import { compile } from "../../dev/typescript";

const pages = [".", "docs", "docs/guides"]
  .flatMap((folder) => readdirSync(path.join(repository, folder)).map((name) => path.join(folder, name)))
  .filter((name) => name.endsWith(".md"));

/** Each block is a module of its own, padded so that its lines keep their numbers. */
function blocksOf(page: string, text: string): [file: string, source: string][] {
  return [...text.matchAll(/^( *)```(?:ts|typescript)\n(.*?)^\1```$/gms)].map(({ index, 2: code }) => {
    const line = text.slice(0, index).split("\n").length;
    return [path.join(repository, `${page}.${line}.ts`), `${"\n".repeat(line)}${code}\nexport {};\n`];
  });
}

const wrong = [
  "Text.",
  "```ts",
  'import { Pod } from "pulumi-plumbline";',
  'new Pod("web", { containers: 1 });',
  "```",
];
const blocks = new Map(pages.map((page) => [page, blocksOf(page, readFileSync(path.join(repository, page), "utf8"))]));
blocks.set("wrong.md", blocksOf("wrong.md", wrong.join("\n")));
const program = compile([], new Map([...blocks.values()].flat()));

function errorsIn(page: string): string[] {
  return blocks.get(page)!.flatMap(([name]) => {
    const file = program.getSourceFile(name)!;
    return [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)].map((error) => {
      const { line } = file.getLineAndCharacterOfPosition(error.start ?? 0);
      return `${page}:${line + 1}: ${ts.flattenDiagnosticMessageText(error.messageText, " ")}`;
    });
  });
}

describe("the TypeScript in the manual", () => {
  it.each(pages.filter((page) => blocks.get(page)!.length > 0))("compiles in %s", (page) => {
    expect(errorsIn(page)).toEqual([]);
  });

  it("is checked against the library's real types", () => {
    expect(errorsIn("wrong.md")).toEqual([expect.stringMatching(/^wrong\.md:4: Type 'number' is not assignable/)]);
  });
});
