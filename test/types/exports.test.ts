import path from "node:path";
import ts from "typescript";
import { ENTRY_FILE } from "../../dev/schema/generate";
import { compile } from "../../dev/typescript";
import { objectJson } from "../../sdk/report/json";

const CHECK_FILE = path.join(path.dirname(ENTRY_FILE), "api", "index.ts");
const program = compile([ENTRY_FILE, CHECK_FILE]);
const checker = program.getTypeChecker();
const resolved = (symbol: ts.Symbol) =>
  symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
const exportsOf = (file: string) =>
  checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)!)!).map(resolved);

function isOwnType({ flags, declarations = [] }: ts.Symbol): boolean {
  const inSdk = (node: ts.Node) => node.getSourceFile().fileName.startsWith(path.dirname(ENTRY_FILE));
  return !(flags & ts.SymbolFlags.TypeParameter) && declarations.some(inSdk);
}

function isHidden(node: ts.Node): boolean {
  return (
    ts.isBlock(node) ||
    (ts.isClassElement(node) && !!(ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Private)) ||
    (ts.isPropertyDeclaration(node) && ts.isPrivateIdentifier(node.name))
  );
}

/** The types that the exported functions and classes lead to. One that is only extended need not have a name. */
function publicTypes(exported: ts.Symbol[]): { named: ts.Symbol[]; reached: Set<ts.Symbol> } {
  const named = new Set<ts.Symbol>();
  const reached = new Set<ts.Symbol>();
  function reach(symbol: ts.Symbol): void {
    if (reached.has(symbol)) return;
    reached.add(symbol);
    symbol.declarations?.forEach(visit);
  }
  function visit(node: ts.Node): void {
    if (isHidden(node)) return;
    if (ts.isTypeReferenceNode(node) || ts.isExpressionWithTypeArguments(node)) {
      const isReference = ts.isTypeReferenceNode(node);
      const symbol = resolved(checker.getSymbolAtLocation(isReference ? node.typeName : node.expression)!);
      if (isOwnType(symbol) && isReference) named.add(symbol);
      if (isOwnType(symbol)) reach(symbol);
    }
    node.forEachChild(visit);
  }
  exported.filter(({ flags }) => flags & ts.SymbolFlags.Value).forEach(reach);
  return { named: [...named], reached };
}

describe.each([
  ["pulumi-plumbline", ENTRY_FILE, "RootVolume"],
  ["pulumi-plumbline/check", CHECK_FILE, "Finding"],
])("%s", (_, file, deepType) => {
  const exported = exportsOf(file);
  const { named, reached } = publicTypes(exported);

  test("every type in a public signature can be named", () => {
    expect(named.map(({ name }) => name)).toContain(deepType);
    expect(named.filter((symbol) => !exported.includes(symbol)).map(({ name }) => name)).toEqual([]);
  });

  test("no other type is exported", () => {
    expect(exported.filter((symbol) => !reached.has(symbol)).map(({ name }) => name)).toEqual([]);
  });
});

test("the library's type of an object has the fields of the JSON report's", () => {
  const type = checker.getDeclaredTypeOfSymbol(exportsOf(CHECK_FILE).find(({ name }) => name === "ReportObject")!);
  const printed = objectJson({ drift: [], ignored: [], pending: [] } as any);
  expect(
    type
      .getProperties()
      .map(({ name }) => name)
      .sort(),
  ).toEqual(Object.keys(printed).sort());
});
