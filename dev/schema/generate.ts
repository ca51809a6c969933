import { readFileSync } from "node:fs";
import path from "node:path";
import ts from "typescript";
import { repository } from "../process";
import { isOurs, isResource, token, TypeTable } from "./types";

export const ENTRY_FILE = path.join(repository, "sdk", "index.ts");
export const SCHEMA_FILE = path.join(repository, "schema", "schema.json");

/** The text of the Pulumi package schema of every component that a program's entry file exports. */
export function generateSchema(program: ts.Program, entry = ENTRY_FILE): string {
  const checker = program.getTypeChecker();
  const module = checker.getSymbolAtLocation(program.getSourceFile(entry) as ts.SourceFile) as ts.Symbol;
  const components = checker
    .getExportsOfModule(module)
    .map((symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol))
    .filter((symbol) => symbol.flags & ts.SymbolFlags.Class && isResource(checker.getDeclaredTypeOfSymbol(symbol)))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  const table = new TypeTable(checker, new Set(components.map(({ name }) => name)));
  const resources = components.map((symbol) => [token(symbol.name), describeComponent(symbol, checker, table)]);

  const manifest = readFileSync(path.join(repository, "package.json"), "utf8");
  const { description, keywords, license } = JSON.parse(manifest) as Record<string, unknown>;
  const schema = {
    name: "plumbline",
    displayName: "Plumbline",
    description,
    keywords,
    license,
    resources: Object.fromEntries(resources) as object,
    types: Object.fromEntries(Object.entries(table.types).sort(([a], [b]) => (a < b ? -1 : 1))),
  };
  return `${JSON.stringify(schema, null, 2)}\n`;
}

function describeComponent(symbol: ts.Symbol, checker: ts.TypeChecker, table: TypeTable): object {
  const args = checker.getTypeOfSymbol(symbol).getConstructSignatures()[0]?.parameters[1];
  if (!args) throw new Error(`${symbol.name} needs a constructor(name, args, opts).`);
  const inputs = table.properties(checker.getTypeOfSymbol(args).getProperties(), symbol.name, true);
  // Child resources are left out, since their types would tie the schema to one version of the provider's.
  const isData = (property: ts.Symbol) => {
    const value = isOurs(property) && table.resolved(checker.getTypeOfSymbol(property));
    return value && !isResource(value) && !property.name.startsWith("#");
  };
  const members = checker.getDeclaredTypeOfSymbol(symbol).getProperties();
  return {
    isComponent: true,
    description: table.describe(symbol),
    inputProperties: inputs.properties,
    requiredInputs: inputs.required,
    ...table.properties(members.filter(isData), `${symbol.name}Result`, false),
  };
}
