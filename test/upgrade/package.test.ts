// What the package offers to a program: its exports, their types, and the schema files.
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import ts from "typescript";
import { mustRun, repository } from "../../dev/process";
import { buildRelease } from "../../dev/releases/build";
import { RELEASES } from "../../dev/releases/list";
import { linkDependencies } from "../../dev/transpile";
import { compile } from "../../dev/typescript";
import { tempDirectory } from "../support/files";
import { losses } from "./losses";
import { type Both, fromBoth, released, type Version, workingTree } from "./versions";

/** Evaluates an expression in a project that has this version installed. */
async function evaluate({ directory }: Version, expression: string): Promise<any> {
  const cwd = tempDirectory();
  linkDependencies(cwd, directory);
  return JSON.parse(await mustRun(process.execPath, ["--print", `JSON.stringify(${expression})`], { cwd }));
}

/** A schema without its prose, and with the lists whose order means nothing as maps. */
function essence(schema: any, key = ""): any {
  if (typeof schema !== "object" || schema === null) return schema;
  if (Array.isArray(schema)) {
    const items = schema.map((item) => essence(item));
    const isSet = ["enum", "oneOf", "anyOf", "type", "required"].includes(key);
    return isSet ? Object.fromEntries(items.map((item) => [JSON.stringify(item), true])) : items;
  }
  const isProse = ([name, value]: [string, unknown]) => /^(description|title)$/.test(name) && typeof value === "string";
  const entries = Object.entries(schema).filter((entry) => !isProse(entry));
  return Object.fromEntries(entries.map(([name, value]) => [name, essence(value, name)]));
}

/** The tokens of the types that these properties lead to. */
function typesUnder(properties: unknown, types: any, found = new Set<string>()): Set<string> {
  for (const [token] of JSON.stringify(properties).matchAll(/(?<="#\/types\/)[^"]+/g)) {
    if (!found.has(token)) typesUnder(types[token], types, found.add(token));
  }
  return found;
}

/** By token, what a program must give. */
function requiredInputs({ resources, types }: any): Record<string, string[]> {
  const inputs = Object.values<any>(resources).map(({ inputProperties }) => inputProperties);
  return Object.fromEntries([
    ...Object.keys(resources).map((token) => [token, resources[token].requiredInputs ?? []]),
    ...[...typesUnder(inputs, types)].map((token) => [token, types[token].required ?? []]),
  ]);
}

/** The components and their types, without the requirements on inputs, which may be dropped. */
function offered({ name, resources, types }: any): object {
  const copy = structuredClone({ name, resources, types });
  const outputs = typesUnder(
    Object.values<any>(resources).map(({ properties }) => properties),
    types,
  );
  for (const resource of Object.values<any>(copy.resources)) delete resource.requiredInputs;
  for (const token of Object.keys(types)) if (!outputs.has(token)) delete copy.types[token].required;
  return essence(copy);
}

describe.each(RELEASES)("the package of $version", ({ commit }) => {
  let release: Version;
  beforeAll(async () => {
    release = await released(commit);
  });

  it("still has each runtime export, with its static members", async () => {
    const { was, now } = await fromBoth(release, (version) =>
      evaluate(
        version,
        `Object.fromEntries(Object.entries(require("pulumi-plumbline")).map(([name, value]) => [
          name,
          Object.fromEntries(Object.getOwnPropertyNames(value).map((key) => [key, typeof value[key]])),
        ]))`,
      ),
    );
    expect(Object.keys(was)).toContain("guard");
    expect(losses(was, now)).toEqual([]);
  });

  it("still lets a program load its schema files and package.json", async () => {
    const files = ["package.json", ...readdirSync(path.join(release.directory, "schema")).map((it) => `schema/${it}`)];
    const expression = `${JSON.stringify(files)}.map((file) => typeof require("pulumi-plumbline/" + file))`;
    expect(await evaluate(workingTree(), expression)).toEqual(files.map(() => "object"));
  });

  it("still has each resource, type, property and default of schema.json", async () => {
    const { was, now } = await fromBoth(release, (version) => offered(version.json("schema/schema.json")));
    expect(was).toHaveProperty(["resources", "plumbline:index:Pod", "inputProperties", "containers"]);
    expect(losses(was, now)).toEqual([]);
  });

  it("requires no input that schema.json did not", async () => {
    const { was, now } = await fromBoth(release, (version) => requiredInputs(version.json("schema/schema.json")));
    const added = Object.entries(was).flatMap(([token, names]) =>
      (now[token] ?? []).filter((name) => !names.includes(name)).map((name) => `${token}.${name}`),
    );
    expect(Object.values(was).flat()).not.toEqual([]);
    expect(added).toEqual([]);
  });

  it.each(["plumbline.schema.json", "report.schema.json"])("still has each key and value of %s", async (file) => {
    const { was, now } = await fromBoth(release, (version) => essence(version.json(`schema/${file}`)));
    expect(Object.keys(was.properties)).not.toEqual([]);
    expect(losses(was, now)).toEqual([]);
  });

  describe("to the compiler", () => {
    let program: ts.Program;
    let checker: ts.TypeChecker;
    let exported: Both<Map<string, ts.Symbol>>;
    let programs: string[];

    beforeAll(async () => {
      // Within the repository, "pulumi-plumbline" is the working tree. These files are not written to disk.
      const place = (name: string) => path.join(repository, "test", "upgrade", name);
      const declarations = path.join(release.directory, release.json("package.json").types).replace(/\.d\.ts$/, "");
      const entry = `import ${JSON.stringify(declarations)}; import "pulumi-plumbline";`;
      const examples = path.join(await buildRelease(commit), "examples");
      const texts = new Map(
        readdirSync(examples, { recursive: true, encoding: "utf8" })
          .filter((file) => path.basename(file) === "index.ts")
          .map((file) => [place(`${path.dirname(file)}.ts`), readFileSync(path.join(examples, file), "utf8")]),
      );
      const own = readdirSync(place("programs")).map((file) => place(`programs/${file}`));
      programs = [...own, ...texts.keys()];
      program = compile(own, new Map([...texts, [place("entry.ts"), entry]]));
      checker = program.getTypeChecker();
      const [was, now] = program.getSourceFile(place("entry.ts"))!.statements.map((statement: any) => {
        const symbols = checker.getExportsOfModule(checker.getSymbolAtLocation(statement.moduleSpecifier)!);
        const resolved = (it: ts.Symbol) => (it.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(it) : it);
        return new Map(symbols.map((symbol) => [symbol.name, resolved(symbol)]));
      });
      exported = { was: was!, now: now! };
    });

    /** By export, its public members, or the literals of a union. */
    function members(symbols: Map<string, ts.Symbol>): Record<string, object> {
      const isPublic = ({ name, valueDeclaration: node }: ts.Symbol) =>
        !/^(#|__[#@])/.test(name) && !(node && ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Private);
      const namesIn = (type: ts.Type): string[] => {
        if (type.isUnion()) return type.types.flatMap(namesIn);
        if (type.isLiteral()) return [checker.typeToString(type)];
        return checker
          .getPropertiesOfType(type)
          .filter(isPublic)
          .map(({ name }) => name);
      };
      return Object.fromEntries(
        [...symbols].map(([name, symbol]) => {
          const names = namesIn(checker.getDeclaredTypeOfSymbol(symbol));
          return [name, Object.fromEntries(names.map((member) => [member, true]))];
        }),
      );
    }

    it("reads the release's declarations and the working tree", () => {
      const isReleased = (symbol: ts.Symbol) => symbol.declarations![0]!.getSourceFile().fileName.includes("/release/");
      expect(new Set([...exported.was.values()].map(isReleased))).toEqual(new Set([true]));
      expect(new Set([...exported.now.values()].map(isReleased))).toEqual(new Set([false]));
    });

    it("still has each exported type, with each member", () => {
      const was = members(exported.was);
      expect(was.GuardOptions).toHaveProperty("ignore");
      expect(losses(was, members(exported.now))).toEqual([]);
    });

    it("still takes the arguments that each function and constructor took", () => {
      const parametersOf = (symbol?: ts.Symbol) => {
        const type = symbol && checker.getTypeOfSymbol(symbol);
        return type && [...type.getCallSignatures(), ...type.getConstructSignatures()][0]?.parameters;
      };
      const typeOf = (parameter: ts.Symbol) => checker.getTypeOfSymbol(parameter).getNonNullableType();
      const isOptional = (parameter: ts.Symbol) => checker.isOptionalParameter(parameter.valueDeclaration as any);
      const functions = [...exported.was.keys()].filter((name) => parametersOf(exported.was.get(name)));
      const narrowed = functions.flatMap((name) => {
        const [was, now] = [parametersOf(exported.was.get(name))!, parametersOf(exported.now.get(name)) ?? []];
        const refused = was.filter((it, at) => !now[at] || !checker.isTypeAssignableTo(typeOf(it), typeOf(now[at])));
        const required = now.filter((it, at) => !isOptional(it) && (!was[at] || isOptional(was[at])));
        return [...refused, ...required].map((parameter) => `${name}(${parameter.name})`);
      });
      expect(functions).toEqual(expect.arrayContaining(["guard", "Pod"]));
      expect(narrowed).toEqual([]);
    });

    it("still compiles the release's examples, and the programs of these tests", () => {
      const errors = programs.flatMap((file) =>
        program
          .getSemanticDiagnostics(program.getSourceFile(file))
          .map(({ messageText }) => `${path.basename(file)}: ${ts.flattenDiagnosticMessageText(messageText, "\n")}`),
      );
      expect(programs).toContainEqual(expect.stringMatching(/pod\.ts$/));
      expect(errors).toEqual([]);
    });
  });
});
