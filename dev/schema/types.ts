import ts from "typescript";

/** A type in a Pulumi package schema. */
export interface TypeSpec {
  type?: string;
  $ref?: string;
  items?: TypeSpec;
  additionalProperties?: TypeSpec;
  oneOf?: TypeSpec[];
  plain?: true;
}

export interface Properties {
  properties: Record<string, TypeSpec & { description?: string; default?: unknown }>;
  required: string[];
}

const ANY: TypeSpec = { $ref: "pulumi.json#/Any" };
const DEFERRED = ["Promise", "OutputInstance", "Output"];

/** Turns TypeScript types into schema types, and collects the named ones. Types from other packages become `Any`. */
export class TypeTable {
  readonly types: Record<string, object> = {};
  private readonly names = new Map<ts.Type, string>();

  /** @param taken names that no type may have */
  constructor(
    private readonly checker: ts.TypeChecker,
    private readonly taken: Set<string>,
  ) {}

  /** `isInput` marks whatever accepts no Output as plain. */
  properties(symbols: ts.Symbol[], owner: string, isInput: boolean): Properties {
    const entries = symbols.map((symbol) => {
      const spec = this.spec(this.checker.getTypeOfSymbol(symbol), owner + capitalize(symbol.name), isInput);
      return [symbol.name, { ...spec, ...this.documentation(symbol, spec) }] as const;
    });
    const required = symbols.filter((symbol) => !this.isOptional(symbol)).map((symbol) => symbol.name);
    return { properties: Object.fromEntries(entries), required };
  }

  describe(symbol: ts.Symbol | undefined): string | undefined {
    const comment = ts.displayPartsToString(symbol?.getDocumentationComment(this.checker));
    return comment.replace(/(?<!\n)\n(?![\n-])/g, " ") || undefined;
  }

  /** The `T` of `Input<T>` or `Output<T>`, or undefined for a plain type. */
  resolved(type: ts.Type): ts.Type | undefined {
    const parts = membersOf(type).flatMap((member) => (member.isIntersection() ? member.types : [member]));
    const deferred = parts.find(isDeferred);
    return deferred && this.checker.getTypeArguments(deferred as ts.TypeReference)[0];
  }

  private isOptional(symbol: ts.Symbol): boolean {
    const type = this.checker.getTypeOfSymbol(symbol);
    return [type, this.resolved(type) ?? type].flatMap(membersOf).some(isAbsent);
  }

  private documentation(symbol: ts.Symbol, spec: TypeSpec): { description?: string; default?: unknown } {
    if (!isOurs(symbol)) return { description: "The Kubernetes field of this name." };
    const tag = symbol.getJsDocTags(this.checker).find(({ name }) => name === "default");
    const fallback = ts.displayPartsToString(tag?.text).replace(/\s+/g, " ");
    const description = [this.describe(symbol), fallback && `Default: ${fallback}.`].filter(Boolean).join(" ");
    // A schema's default is a constant of a scalar type. Any other is in the description alone.
    const isScalar = spec.type !== undefined && !spec.items && !spec.additionalProperties;
    const isConstant = /^("[^"]*"|-?[\d.]+|true|false)$/.test(fallback);
    return {
      ...(description && { description }),
      ...(isScalar && isConstant && { default: JSON.parse(fallback) as unknown }),
    };
  }

  private spec(declared: ts.Type, hint: string, isInput: boolean): TypeSpec {
    const resolved = this.resolved(declared);
    const members = [declared, resolved ?? declared].flatMap(membersOf).filter((member) => {
      return !isAbsent(member) && !this.resolved(member);
    });
    const spec = this.union([...new Set(members)], hint, isInput);
    // A Go SDK that is generated with plain object types does not compile, so those are left to the component's check.
    const isObject = spec.$ref !== undefined && spec.type === undefined;
    return isInput && !resolved && !isObject ? { ...spec, plain: true } : spec;
  }

  private union(members: ts.Type[], hint: string, isInput: boolean): TypeSpec {
    if (members.length > 1 && members.every((member) => member.isStringLiteral())) {
      return { type: "string", ...this.enumeration(members, hint) };
    }
    const specs = unnarrowed(members).map((member) => this.single(member, hint, isInput));
    const distinct = [...new Map(specs.map((spec) => [JSON.stringify(spec), spec])).values()];
    if (distinct.length === 0 || distinct.includes(ANY)) return ANY;
    return distinct.length === 1 ? (distinct[0] as TypeSpec) : { oneOf: sortedByText(distinct) };
  }

  private single(type: ts.Type, hint: string, isInput: boolean): TypeSpec {
    if (type.flags & ts.TypeFlags.StringLike) return { type: "string" };
    if (type.flags & ts.TypeFlags.NumberLike) return { type: "number" };
    if (type.flags & ts.TypeFlags.BooleanLike) return { type: "boolean" };
    if (type.flags & (ts.TypeFlags.Any | ts.TypeFlags.Unknown)) return ANY;
    if (!(type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection)) || type.getCallSignatures().length > 0) {
      throw new Error(`${hint} is ${this.checker.typeToString(type)}, which a Pulumi schema cannot express.`);
    }
    const element = type.getNumberIndexType();
    if (element && this.checker.isArrayLikeType(type)) {
      return { type: "array", items: this.spec(element, `${hint}Item`, isInput) };
    }
    const value = type.getStringIndexType();
    if (value) {
      // A schema's object has either fixed keys or free ones.
      const values = type.getProperties().length > 0 ? ANY : this.spec(value, `${hint}Value`, isInput);
      return { type: "object", additionalProperties: values };
    }
    const symbol = [type.aliasSymbol, type.getSymbol()].find((each) => each && isOurs(each));
    if (isResource(type) || (!symbol && !type.getProperties().some(isOurs))) return ANY;
    return this.object(type, symbol, hint, isInput);
  }

  private object(type: ts.Type, symbol: ts.Symbol | undefined, hint: string, isInput: boolean): TypeSpec {
    let name = this.names.get(type);
    if (name === undefined) {
      // The generated SDKs append "Args" themselves.
      const own = symbol && !symbol.name.startsWith("__") ? [symbol.name.replace(/Args$/, "")] : [];
      name = this.claim([...own, hint]);
      this.names.set(type, name);
      const members = this.properties(type.getProperties(), name, isInput);
      this.types[token(name)] = { type: "object", description: this.describe(symbol), ...members };
    }
    return { $ref: `#/types/${token(name)}` };
  }

  private enumeration(members: ts.StringLiteralType[], hint: string): TypeSpec {
    const name = this.claim([hint]);
    const values = members.map(({ value }) => value).sort();
    this.types[token(name)] = { type: "string", enum: values.map((value) => ({ value })) };
    return { $ref: `#/types/${token(name)}` };
  }

  private claim(candidates: string[]): string {
    const name = candidates.find((candidate) => !this.taken.has(candidate));
    if (name === undefined) throw new Error(`Two types would be called ${candidates.at(-1)}: name one of them.`);
    this.taken.add(name);
    return name;
  }
}

export function token(name: string): string {
  return `plumbline:index:${name}`;
}

/** Whether it is declared in this package. */
export function isOurs(symbol: ts.Symbol): boolean {
  return symbol.declarations?.some((node) => !node.getSourceFile().fileName.includes("/node_modules/")) ?? false;
}

export function isResource(type: ts.Type): boolean {
  return type.getProperty("urn") !== undefined && type.getProperty("getProvider") !== undefined;
}

function membersOf(type: ts.Type): ts.Type[] {
  return type.isUnion() ? type.types : [type];
}

/** `A` for `A & (B | C)`, where `B` and `C` only narrow the properties of `A`. The component's own check demands the rest. */
function unnarrowed(members: ts.Type[]): ts.Type[] {
  const bases = members.map((type) => {
    const [first] = type.isIntersection() ? type.types : [];
    return first?.getProperties().length === type.getProperties().length ? first : undefined;
  });
  return bases.length > 1 && bases[0] && new Set(bases).size === 1 ? [bases[0]] : members;
}

function isAbsent(type: ts.Type): boolean {
  return (type.flags & (ts.TypeFlags.Undefined | ts.TypeFlags.Null)) !== 0;
}

function isDeferred(type: ts.Type): boolean {
  return DEFERRED.includes(type.getSymbol()?.name ?? "");
}

/** The compiler orders a union by when it first met each member, which unrelated edits change. */
function sortedByText(specs: TypeSpec[]): TypeSpec[] {
  return specs.toSorted((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1));
}

function capitalize(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1);
}
