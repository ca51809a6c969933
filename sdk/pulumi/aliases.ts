import * as pulumi from "@pulumi/pulumi";
import { internalsOf } from "./outputs";
import type { ResourceInternals } from "./sdk-internals";
import { childUrn, partsOfUrn, urnOf } from "./urns";

interface Lineage {
  parent: string | undefined;
  aliases: string[];
}

/** Finds the URN under which the state has a resource, as the engine does: by its own aliases and its parents'. */
export class Aliases {
  private readonly transformed = new Map<string, Lineage>();
  private readonly ancestors = new Map<string, ResourceInternals>();
  private readonly seen = new WeakSet<pulumi.Resource>();

  /** The transformation that notes a resource's ancestors, which may have been registered before any transform. */
  readonly remember: pulumi.ResourceTransformation = ({ opts }) => void this.note(opts.parent);

  /** Notes a resource that no transform may see, and its ancestors. */
  note(resource: pulumi.Resource | undefined): void {
    for (let each: ResourceInternals | undefined = resource; each; each = each.__parentResource) {
      const ancestor = each;
      if (this.seen.has(ancestor)) break;
      this.seen.add(ancestor);
      urnOf(ancestor).then(
        (urn) => this.ancestors.set(urn, ancestor),
        () => undefined,
      );
    }
  }

  /** Notes a resource as a transform sees it. */
  async add(
    urn: string,
    parent: string | undefined,
    { type, name, opts }: pulumi.ResourceTransformArgs,
  ): Promise<void> {
    const urnsOf = async (alias: string | pulumi.Alias): Promise<string[]> => {
      if (typeof alias === "string") return [alias];
      // The SDK gives no parent both for "the same one" and for "none".
      const parents = alias.parent ? [await urnOf(alias.parent as pulumi.Resource)] : [undefined, parent];
      const stack = `urn:pulumi:${String(alias.stack || pulumi.getStack())}::${String(alias.project || pulumi.getProject())}`;
      const urns = parents.map((each) => childUrn(each, String(alias.type || type), String(alias.name || name)));
      return urns.map((each) => [stack, ...each.split("::").slice(2)].join("::"));
    };
    const aliases = await Promise.all(((opts.aliases ?? []) as (string | pulumi.Alias)[]).map(urnsOf));
    this.transformed.set(urn, { parent, aliases: aliases.flat() });
  }

  /** Undefined for a resource that is new. */
  async storedUrnOf(urn: string, isStored: (urn: string) => boolean): Promise<string | undefined> {
    return isStored(urn) ? urn : (await this.formerUrnsOf(urn, isStored)).find(isStored);
  }

  private async formerUrnsOf(urn: string, isStored: (urn: string) => boolean): Promise<string[]> {
    const { parent, aliases } = await this.lineageOf(urn);
    if (parent === undefined) return aliases;
    // An update saves a renamed parent at once, maybe before the state is read, while its children keep their old names.
    // A former URN that is stored beside the parent's is another resource's.
    const formers = (await this.formerUrnsOf(parent, isStored)).filter((it) => isStored(it) !== isStored(parent));
    return [...aliases, ...formers.flatMap((former) => [urn, ...aliases].map((it) => inherit(it, parent, former)))];
  }

  private async lineageOf(urn: string): Promise<Lineage> {
    const known = this.transformed.get(urn);
    if (known) return known;
    const { __parentResource: parent, __aliases: aliases = [] } = this.ancestors.get(urn) ?? {};
    const urns = await Promise.all(aliases.map((alias) => internalsOf(alias).promise(false)));
    return { parent: parent && (await urnOf(parent)), aliases: urns.map(String) };
  }
}

/** A child's URN under its parent's former one. A name that starts with the parent's follows the parent's renaming. */
function inherit(child: string, parent: string, formerParent: string): string {
  const [{ type, name }, prefix] = [partsOfUrn(child), partsOfUrn(parent).name];
  const formerName = name.startsWith(prefix) ? partsOfUrn(formerParent).name + name.slice(prefix.length) : name;
  return childUrn(formerParent, type, formerName);
}
