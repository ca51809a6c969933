import {
  describeRef,
  groupOf,
  isKubeObject,
  listAt,
  refOf,
  textAt,
  valueAt,
  type Fields,
  type KindRef,
  type KubeObject,
  type ObjectRef,
} from "../kube/object";
import { changesIn, type Change } from "./changes";
import { Discovery, groupPath, Resource, type ServedKind } from "./discovery";
import { ClusterError, hasStatus } from "./errors";
import { ClusterSettings, selectTarget, type ResolvedContext } from "./kubeconfig";
import { OpenApi } from "./openapi";
import { defaultCacheDirectory, SchemaCache } from "./schema-cache";
import { Transport, type Request, type TransportOptions } from "./transport";

export { ClusterError, type ClusterSettings, type Resource, type ServedKind };

export interface ConnectOptions extends TransportOptions {
  cacheDirectory?: string;
}

export interface ListQuery extends KindRef {
  /** Without it, every namespace. */
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
}

export interface Page {
  items: KubeObject[];
  /** The token for the next page, absent on the last. */
  next?: string;
  /** How many items follow, where the server says. */
  remaining?: number;
  /** Where a watch goes on from. Absent when the server lacks the kind. */
  resourceVersion?: string;
}

export interface WatchOptions {
  resourceVersion: string;
  /** When the server is to end the watch. */
  seconds: number;
  part?: "metadata";
  signal: AbortSignal;
}

export interface WriteOptions {
  dryRun?: boolean;
  /** @default "plumbline" */
  fieldManager?: string;
  /** What the server does about unknown fields. @default "Ignore" for a dry run, and otherwise "Strict" */
  fieldValidation?: "Ignore" | "Warn" | "Strict";
}

export interface ApplyOptions extends WriteOptions {
  fieldManager: string;
  force?: boolean;
}

export interface PatchOptions extends WriteOptions {
  type: "json" | "merge";
  body: unknown;
  subresource?: string;
}

/** The server refuses to delete an object that differs in one of these. */
export interface Preconditions {
  uid?: string;
  resourceVersion?: string;
}

interface Call extends Pick<Request, "body" | "contentType" | "accept"> {
  query?: Record<string, string | number | boolean | undefined>;
  subresource?: string;
}

export const PAGE_SIZE = 500;
/** From this many namespaces, one list or watch of the whole cluster is cheaper than one for each. */
export const MANY_NAMESPACES = 6;
const METADATA_ONLY = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";
const WATCH_METADATA_ONLY = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1";
/** A watch that outlasts its time by this much has a connection that went silent. */
export const WATCH_GRACE_MS = 3000;
const LIST_ATTEMPTS = 3;
const METHODS = { get: "GET", list: "GET", watch: "GET", create: "POST", patch: "PATCH", delete: "DELETE" } as const;

/** Reads the kubeconfig, and sends nothing yet. Everything here fails with a ClusterError. */
export async function connect(settings: ClusterSettings = {}, options: ConnectOptions = {}): Promise<Cluster> {
  return connectTo(selectTarget(settings), options);
}

export function connectTo(context: ResolvedContext, options: ConnectOptions = {}): Cluster {
  const cache = new SchemaCache(options.cacheDirectory ?? defaultCacheDirectory());
  return new Cluster(new Transport(context, options), context.namespace, cache);
}

/** One API server. Objects are always read afresh; a namespaced one without a namespace is in the default one. */
export class Cluster {
  readonly server: string;
  /** The limit on one request. */
  readonly timeoutMs: number;
  private readonly discovery: Discovery;
  private readonly schemas: OpenApi;

  constructor(
    private readonly transport: Transport,
    readonly defaultNamespace: string,
    cache: SchemaCache,
  ) {
    this.server = transport.server;
    this.timeoutMs = transport.tuning.timeoutMs;
    this.schemas = new OpenApi(transport, cache);
    this.discovery = new Discovery(transport, (apiVersion) => this.schemas.forget(apiVersion));
  }

  /** Undefined only when the server has just said that it lacks the kind. */
  resolve(kind: KindRef): Promise<Resource | undefined> {
    return this.discovery.resolve(kind);
  }

  /** The kind that kubectl would take a name for: `deploy`, `Deployment`, `deployments.apps`, `deployments.v1.apps`. */
  findKind(spelling: string): Promise<KindRef | undefined> {
    return this.discovery.findKind(spelling);
  }

  /** Every kind that can be listed. */
  servedKinds(): Promise<{ kinds: ServedKind[]; unread?: string }> {
    return this.discovery.servedKinds();
  }

  /** The group version's OpenAPI v3 document, the same object each time, or undefined if the server publishes none. */
  openApi(apiVersion: string): Promise<unknown> {
    return this.schemas.document(apiVersion);
  }

  /** For a client that outlives a change of a CustomResourceDefinition. */
  forgetSchema(apiVersion: string): void {
    this.schemas.forget(apiVersion);
  }

  /** Undefined only when Kubernetes itself says that the object, or its kind, does not exist. */
  async get(ref: ObjectRef): Promise<KubeObject | undefined> {
    try {
      return (await this.call("get", ref)) as KubeObject;
    } catch (error) {
      if (await this.provesAbsence(error, ref)) return undefined;
      throw error;
    }
  }

  /** Every page. Empty when the server lacks the kind. */
  async list(query: ListQuery, part?: "metadata"): Promise<KubeObject[]> {
    const accept = part && METADATA_ONLY;
    for (let attempt = 1; ; attempt++) {
      try {
        // The last attempt is one unlimited page, which has no token to expire.
        const limit = attempt < LIST_ATTEMPTS ? PAGE_SIZE : undefined;
        const pages = [await this.readPage(query, { limit }, accept)];
        for (let next = pages[0]?.next; next; next = pages.at(-1)?.next)
          pages.push(await this.readPage(query, { limit, continue: next }, accept));
        return pages.flatMap((page) => page.items);
      } catch (error) {
        if (!hasStatus(error, 410) || attempt === LIST_ATTEMPTS) throw error;
      }
    }
  }

  /** One page of a list. An expired token fails with status 410. */
  page(query: ListQuery, limit?: number, token?: string, part?: "metadata"): Promise<Page> {
    return this.readPage(query, { limit, continue: token }, part && METADATA_ONLY);
  }

  /** Resolves once the server has taken the watch. Its changes fail with status 410 if the version is too old. */
  async watch(query: ListQuery, options: WatchOptions): Promise<AsyncIterable<Change>> {
    const { apiVersion, kind, namespace, labelSelector, fieldSelector } = query;
    const { resourceVersion, seconds, part, signal } = options;
    const from = { watch: true, resourceVersion, allowWatchBookmarks: true, timeoutSeconds: seconds };
    const call = { query: { labelSelector, fieldSelector, ...from }, accept: part && WATCH_METADATA_ONLY };
    const request = await this.request("watch", { apiVersion, kind, namespace, name: "" }, call);
    const { transport } = this;
    const body = await transport.open({ ...request, signal });
    return (async function* () {
      try {
        yield* changesIn(body, query, seconds * 1000 + WATCH_GRACE_MS);
      } catch (error) {
        throw error instanceof ClusterError ? transport.explain(error, request) : error;
      }
    })();
  }

  private async readPage(query: ListQuery, paging: Call["query"], accept?: string): Promise<Page> {
    const { apiVersion, kind, namespace, labelSelector, fieldSelector } = query;
    const ref = { apiVersion, kind, namespace, name: "" };
    try {
      const list = await this.call("list", ref, { query: { labelSelector, fieldSelector, ...paging }, accept });
      const remaining = valueAt(list, ["metadata", "remainingItemCount"]);
      return {
        // The items of a built-in list have no kind, and those of a list of metadata have their own.
        items: listAt(list, "items").map(
          (item) => Object.assign({ apiVersion, kind }, item, { apiVersion, kind }) as KubeObject,
        ),
        next: textAt(list, "metadata", "continue") || undefined,
        remaining: typeof remaining === "number" ? remaining : undefined,
        resourceVersion: textAt(list, "metadata", "resourceVersion") ?? "",
      };
    } catch (error) {
      if (await this.provesAbsence(error, ref)) return { items: [] };
      throw error;
    }
  }

  async create(object: KubeObject, options: WriteOptions = {}): Promise<KubeObject> {
    return (await this.call("create", refOf(object), { query: writeQuery(options), body: object })) as KubeObject;
  }

  /** A server-side apply. */
  async apply(object: KubeObject, options: ApplyOptions): Promise<KubeObject> {
    const query = { ...writeQuery(options), force: options.force };
    const contentType = "application/apply-patch+yaml";
    return (await this.call("patch", refOf(object), { query, body: object, contentType })) as KubeObject;
  }

  async patch(ref: ObjectRef, options: PatchOptions): Promise<KubeObject> {
    const { type, body, subresource } = options;
    const contentType = `application/${type}-patch+json`;
    return (await this.call("patch", ref, {
      query: writeQuery(options),
      body,
      contentType,
      subresource,
    })) as KubeObject;
  }

  /** Starts the deletion, and does not wait for finalizers. An object that is already gone is no error. */
  async delete(ref: ObjectRef, preconditions: Preconditions = {}): Promise<void> {
    try {
      // Without a policy, the server would orphan the Pods of a Job.
      await this.call("delete", ref, { body: { preconditions, propagationPolicy: "Background" } });
    } catch (error) {
      if (!(await this.provesAbsence(error, ref))) throw error;
    }
  }

  private async call(verb: keyof typeof METHODS, ref: ObjectRef, call: Call = {}): Promise<Fields> {
    return this.transport.send(await this.request(verb, ref, call));
  }

  private async request(verb: keyof typeof METHODS, ref: ObjectRef, call: Call): Promise<Request> {
    const { query = {}, subresource, body, contentType, accept } = call;
    const resource = await this.resolve(ref);
    if (!resource) {
      throw new ClusterError(`${this.server} has no kind ${ref.kind} in ${ref.apiVersion}.`, { reason: "UnknownKind" });
    }
    const isForMany = verb === "list" || verb === "watch";
    const fallback = isForMany ? undefined : this.defaultNamespace;
    const namespace = resource.namespaced ? ref.namespace || fallback : undefined;
    const segments = [
      ...(namespace ? ["namespaces", namespace] : []),
      resource.plural,
      ...(isForMany || verb === "create" ? [] : [ref.name]),
      ...(subresource ? [subresource] : []),
    ];
    const parameters = Object.entries(query).filter(([, value]) => value !== undefined);
    const search = parameters.map(([name, value]) => `${name}=${encodeURIComponent(String(value))}`).join("&");
    const scope = namespace ? `in namespace "${namespace}"` : "cluster-wide";
    const rule = `"${resource.plural}${subresource ? `/${subresource}` : ""}" in API group "${groupOf(ref)}"`;
    const subject = isForMany ? `${resource.plural} ${scope}` : describeRef({ ...ref, namespace });
    return {
      method: METHODS[verb],
      path: [groupPath(ref.apiVersion), ...segments.map(pathSegment)].join("/") + (search && `?${search}`),
      body,
      contentType,
      accept,
      action: `${query.dryRun ? "dry-run " : ""}${verb} ${subject}`,
      permission: `${verb} ${rule} ${scope}`,
      repeatable: METHODS[verb] === "GET" || query.dryRun !== undefined,
      expect: (answer) => {
        if (verb === "list") return String(answer.kind).endsWith("List") && isItemList(answer.items);
        if (verb === "get") return answer.kind === ref.kind && textAt(answer, "metadata", "name") === ref.name;
        return isKubeObject(answer) && (verb === "delete" || answer.kind !== "Status");
      },
    };
  }

  /** Kubernetes' own 404 names the object. Any other 404 counts only if discovery confirms that the kind is gone. */
  private async provesAbsence(error: unknown, ref: ObjectRef): Promise<boolean> {
    if (error instanceof ClusterError && error.reason === "UnknownKind") return true;
    if (!hasStatus(error, 404)) return false;
    if (error.reason === "NotFound" && error.details?.name === ref.name) return true;
    return (await this.discovery.recheck(ref)) === undefined;
  }
}

function isItemList(items: unknown): boolean {
  return items === null || (Array.isArray(items) && items.every((item) => textAt(item, "metadata", "name")));
}

function writeQuery({ dryRun, fieldManager = "plumbline", fieldValidation }: WriteOptions): Call["query"] {
  return {
    dryRun: dryRun ? "All" : undefined,
    fieldManager,
    fieldValidation: fieldValidation ?? (dryRun ? "Ignore" : "Strict"),
  };
}

/** An empty name would address the whole collection, and the server decodes an escaped slash. */
function pathSegment(name: string): string {
  if (/^\.{0,2}$|[/%]|\p{Surrogate}/u.test(name)) {
    throw new ClusterError(`${JSON.stringify(name)} cannot be the name of a Kubernetes object.`, { reason: "Invalid" });
  }
  return encodeURIComponent(name);
}
