import { computedIn } from "../kube/lookup";
import { field, type Fields, isFields, listAt, textAt } from "../kube/object";
import { groupPath } from "./discovery";
import { hasStatus } from "./errors";
import type { SchemaCache } from "./schema-cache";
import type { Transport } from "./transport";

/** The server's OpenAPI v3 documents. With a warm cache they cost one small request between them. */
export class OpenApi {
  private index?: Promise<Fields>;
  private readonly documents = new Map<string, Promise<unknown>>();

  constructor(
    private readonly transport: Transport,
    private readonly cache: SchemaCache,
  ) {}

  document(apiVersion: string): Promise<unknown> {
    return computedIn(this.documents, apiVersion, () => {
      const document = this.load(apiVersion);
      // Neither a failure nor an absence is remembered: a new CRD's schema is published a moment after the CRD.
      const forget = () => this.forget(apiVersion);
      document.then((found) => found ?? forget(), forget);
      return document;
    });
  }

  forget(apiVersion: string): void {
    this.documents.delete(apiVersion);
    this.index = undefined;
  }

  private async load(apiVersion: string): Promise<unknown> {
    const path = groupPath(apiVersion);
    const locate = async () => {
      this.index ??= this.fetch("", (body) => isFields(body.paths));
      return textAt(await this.index, "paths", path.slice(1), "serverRelativeURL");
    };
    const remembered = this.index !== undefined;
    let url = await locate();
    if (url === undefined && remembered) {
      this.index = undefined;
      url = await locate();
    }
    if (url === undefined) return undefined;

    // Only the schemas are kept. The rest of a document describes requests, and is most of its size.
    const download = async (query: string, stopAt?: number) => {
      const isDocument = (body: Fields) => typeof body.openapi === "string";
      const { openapi, components } = await this.fetch(path + query, isDocument, stopAt);
      for (const schema of valuesOf(field(components, "schemas"))) dropDescriptions(schema);
      return { openapi, components };
    };
    const hash = /[?&]hash=(\w+)/.exec(url)?.[1];
    if (!hash) return download("");
    const key = `${apiVersion} ${hash}`;
    const cached = await this.cache.read(key);
    if (cached) return cached;
    try {
      const document = await download(`?hash=${hash}`, 301);
      await this.cache.write(key, document);
      return document;
    } catch (error) {
      // The server answers 301 when the document has changed since the index was read. The new one has another hash,
      // so it must not be cached under this one.
      if (hasStatus(error, 301)) return download("");
      throw error;
    }
  }

  private fetch(suffix: string, expect: (body: Fields) => boolean, stopAt?: number): Promise<Fields> {
    return this.transport.send({
      method: "GET",
      path: `/openapi/v3${suffix}`,
      action: `read the schema /openapi/v3${suffix.replace(/\?.*/, "")}`,
      permission: "get the non-resource URL /openapi/*",
      repeatable: true,
      expect,
      stopAt,
    });
  }
}

/** Prose is most of a schema. A field or a default may be called `description` too, so only schemas are visited. */
export function dropDescriptions(schema: unknown): void {
  if (!isFields(schema)) return;
  delete schema.description;
  const inner = [schema.items, schema.additionalProperties, ...valuesOf(schema.properties), ...listAt(schema, "allOf")];
  for (const each of inner) dropDescriptions(each);
}

function valuesOf(map: unknown): unknown[] {
  return isFields(map) ? Object.values(map) : [];
}
