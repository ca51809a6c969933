import { computedIn, remembered } from "./lookup";
import { field, groupOf, isFields, listAt, textAt, valueAt, type Fields, type KindRef } from "./object";

/** By a document's definitions, the schemas that were made of its nodes. */
const schemasIn = remembered<Fields, WeakMap<Fields, Schema>>(() => new WeakMap());

/** What the server's OpenAPI schema says about one value. With no schema it says nothing, and is still usable. */
export class Schema {
  static readonly NONE = new Schema([], {});

  private readonly fields = new Map<string, Schema>();
  private ofItems?: Schema;
  private ofOtherFields?: Schema;
  private readonly properties: unknown;
  /** The fields that identify a list's items, when the server merges the list by them. */
  readonly listKeys: readonly string[] | undefined;
  readonly isSet: boolean;
  /** `x-kubernetes-map-type: atomic`: one manager owns the whole map or struct. */
  readonly isAtomicMap: boolean;
  /** A map with keys of the user's choosing, such as labels. */
  readonly isOpenMap: boolean;
  readonly isQuantity: boolean;
  readonly default: unknown;

  /** @param layers a schema, then those that it refers to; the first to say something wins */
  private constructor(
    private readonly layers: readonly Fields[],
    private readonly definitions: Fields,
  ) {
    this.properties = this.keyword("properties");
    const listType = this.keyword("x-kubernetes-list-type");
    const mapKeys = this.keyword("x-kubernetes-list-map-keys");
    // Before Kubernetes 1.30 many lists have only their patch strategy.
    const merged = listType === undefined && String(this.keyword("x-kubernetes-patch-strategy")).includes("merge");
    const mergeKey = merged ? this.keyword("x-kubernetes-patch-merge-key") : undefined;
    this.listKeys = Array.isArray(mapKeys)
      ? mapKeys.map(String)
      : typeof mergeKey === "string"
        ? [mergeKey]
        : undefined;
    this.isSet = listType === "set" || (merged && mergeKey === undefined);
    this.isAtomicMap = this.keyword("x-kubernetes-map-type") === "atomic";
    this.isOpenMap = isFields(this.keyword("additionalProperties"));
    this.isQuantity =
      layers.some((layer) => referenceOf(layer)?.endsWith(".api.resource.Quantity")) ||
      String(this.keyword("pattern")).includes("[KMGTPE]i");
    this.default = this.keyword("default");
  }

  /** The schema of a kind, from the OpenAPI v3 document of its group version. */
  static ofKind(document: unknown, ref: KindRef): Schema {
    const definitions = valueAt(document, ["components", "schemas"]);
    if (!isFields(definitions)) return Schema.NONE;
    const group = groupOf(ref);
    const node = Object.values(definitions).find((candidate) =>
      listAt(candidate, "x-kubernetes-group-version-kind").some(
        (entry) => field(entry, "kind") === ref.kind && field(entry, "group") === group,
      ),
    );
    return Schema.of(node, definitions);
  }

  private static of(node: unknown, definitions: Fields): Schema {
    if (!isFields(node)) return Schema.NONE;
    return computedIn(schemasIn(definitions), node, () => {
      const target = field(definitions, referenceOf(node)?.split("/").at(-1) ?? "");
      return new Schema(isFields(target) ? [node, target] : [node], definitions);
    });
  }

  get isKnown(): boolean {
    return this.layers.length > 0;
  }

  /** Such as `object`, `array` or `string`. */
  get type(): string | undefined {
    const type = this.keyword("type");
    return typeof type === "string" ? type : undefined;
  }

  /** The fields of a struct. */
  get fieldNames(): string[] {
    return isFields(this.properties) ? Object.keys(this.properties) : [];
  }

  get items(): Schema {
    return (this.ofItems ??= Schema.of(this.keyword("items"), this.definitions));
  }

  field(name: string): Schema {
    let schema = this.fields.get(name);
    if (schema !== undefined) return schema;
    const property = field(this.properties, name);
    if (property == null)
      return (this.ofOtherFields ??= Schema.of(this.keyword("additionalProperties"), this.definitions));
    schema = Schema.of(property, this.definitions);
    this.fields.set(name, schema);
    return schema;
  }

  /** Whether the server drops a field of this name. */
  lacks(name: string): boolean {
    const { properties } = this;
    const isOpen = ["additionalProperties", "x-kubernetes-preserve-unknown-fields", "x-kubernetes-embedded-resource"];
    return isFields(properties) && !Object.hasOwn(properties, name) && !isOpen.some((word) => this.keyword(word));
  }

  private keyword(name: string): unknown {
    return this.layers.find((layer) => layer[name] !== undefined)?.[name];
  }
}

function referenceOf(node: Fields): string | undefined {
  return textAt(node, "$ref") ?? textAt(node, "allOf", 0, "$ref");
}
