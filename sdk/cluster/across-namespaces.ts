import { setImmediate as nextTurn } from "node:timers/promises";
import { isSecretKind } from "../kube/kinds";
import type { KindRef, KubeObject } from "../kube/object";
import { PAGE_SIZE, type Cluster } from "./cluster";
import { isNotAllowed } from "./errors";

/** By namespace, and then by name. */
type Listed = ReadonlyMap<string | undefined, ReadonlyMap<string | undefined, KubeObject>>;

/** So few are read one by one, which needs no right beyond them. */
const FEW_NAMESPACES = 3;
/** How long a list may be for each object that is wanted from it, and for each request that it saves. */
const WORTH = { object: 3, namespace: 20 };

/**
 * One kind in every namespace. One list stands in for those of many namespaces, if it is not much longer than what is
 * wanted from it. Whatever goes wrong, the namespaces can still be read one by one, so nothing here fails.
 */
export class AcrossNamespaces {
  private readonly namespaces = new Set<string>();
  private readonly objects = new Set<string>();
  private deciding?: Promise<void>;
  private listed?: Listed;
  /** The least length of the list, as far as is known. */
  private length = 0;
  private readAt?: number;

  constructor(
    private readonly cluster: Pick<Cluster, "page">,
    private readonly kind: KindRef,
    private isRefused = false,
  ) {}

  age(): number {
    return this.readAt === undefined ? 0 : performance.now() - this.readAt;
  }

  /** Remembers nothing but a refusal. */
  renewed(): AcrossNamespaces {
    return new AcrossNamespaces(this.cluster, this.kind, this.isRefused);
  }

  /** Without a name, the whole namespace is wanted. */
  want(namespace: string, name?: string): void {
    this.namespaces.add(namespace);
    if (name !== undefined) this.objects.add(`${namespace}/${name}`);
  }

  /** Undefined when the namespaces are to be read one by one. */
  async read(): Promise<Listed | undefined> {
    if (!this.listed) await (this.deciding ??= this.decide().finally(() => (this.deciding = undefined)));
    return this.listed;
  }

  /** The longest list that is worth reading. Secrets can be large, and those of others are best left alone. */
  private budget(): number {
    const saved = isSecretKind(this.kind) ? 0 : this.namespaces.size * WORTH.namespace;
    return Math.max(this.objects.size * WORTH.object, saved);
  }

  private async decide(): Promise<void> {
    // Let the rest of this turn's callers arrive.
    await nextTurn();
    if (!this.isRefused && this.namespaces.size > FEW_NAMESPACES && this.length < this.budget()) {
      this.readAt = undefined;
      this.listed = await this.list().catch((error: unknown) => {
        this.isRefused = isNotAllowed(error);
        this.length = Infinity;
        return undefined;
      });
    }
    this.readAt ??= performance.now();
  }

  /** Gives up at the first page that shows the list to be too long. */
  private async list(): Promise<Listed | undefined> {
    const listed = new Map<string | undefined, Map<string | undefined, KubeObject>>();
    const firstLimit = isSecretKind(this.kind) ? 1 : Math.min(this.budget(), PAGE_SIZE);
    let page = await this.cluster.page(this.kind, firstLimit);
    for (let count = 0; ; page = await this.cluster.page(this.kind, PAGE_SIZE, page.next)) {
      for (const item of page.items) {
        const { namespace, name } = item.metadata;
        listed.set(namespace, (listed.get(namespace) ?? new Map<string | undefined, KubeObject>()).set(name, item));
      }
      if (!page.next) return listed;
      count += page.items.length;
      // Where the server does not count the rest, doubling the guess bounds what further attempts can waste.
      this.length = count + (page.remaining || Math.max(count, PAGE_SIZE));
      if (this.length > this.budget()) return undefined;
    }
  }
}
