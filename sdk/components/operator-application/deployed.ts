import type { StoredResource } from "../../guard/state";
import { isCrd } from "../../kube/kinds";
import { groupBy } from "../../kube/lookup";
import { groupKind } from "../../kube/object";
import { partsOfUrn } from "../../pulumi/urns";
import { isRegistered } from "../../pulumi/declared";
import type { OperatorContext } from "./context";
import { keyOf, type Member } from "./members";
import { storedChildren, suffixUnder } from "./stored-children";

/** What the stack has of one component, after the refresh if this run has one. */
export interface Deployed {
  objects: StoredResource[];
  /** What the component was called, while it is being renamed. */
  formerName?: string;
  /** The input of the Stash `<name>-<suffix>`. */
  stash(suffix: string): unknown;
  find(member: Member, ownNamespace: unknown): StoredResource | undefined;
}

const NOTHING: Deployed = { objects: [], stash: () => undefined, find: () => undefined };

/** To be called before any child is registered. */
export async function readDeployed(context: OperatorContext): Promise<Deployed> {
  const children = await storedChildren();
  const components = (await children?.urnsOf(context.component)) ?? [];
  if (!children || components.length === 0) return NOTHING;

  // A child of `db` may look like one of `db-backup`, so these may be more than its own.
  const saved = children.objects.filter(({ urn }) => components.some((it) => suffixUnder(it, urn) !== undefined));

  // The saved state is from before `--refresh`. The engine answers for a resource that is not registered yet only if it
  // has refreshed it and found it, which it always does for a Stash.
  const [gate] = components.flatMap((component) => children.gateOf(component) ?? []);
  const hasRefreshed = gate !== undefined && (await isRegistered(gate));
  const remains = await Promise.all(
    saved.map(async ({ urn, ref }) => !hasRefreshed || isCrd(ref) || isRegistered(urn)),
  );
  const objects = saved.filter((_, index) => remains[index]);
  const byKind = groupBy(objects, ({ ref }) => groupKind(ref));
  const isOwn = ({ urn }: StoredResource) => components.includes(children.componentOf(urn) ?? "");
  return {
    objects: objects.filter(isOwn),
    formerName: components.map((urn) => partsOfUrn(urn).name).find((name) => name !== context.name),
    stash(suffix) {
      const [stash] = components.flatMap((component) => children.stashOf(component, suffix) ?? []);
      return stash && children.inputOf(stash);
    },
    find(member, ownNamespace) {
      const ofKind = byKind.get(groupKind(member.manifest)) ?? [];
      const { name, namespace = ownNamespace } = member.manifest.metadata;
      return (
        ofKind.find(({ urn }) => components.some((it) => suffixUnder(it, urn) === keyOf(member))) ??
        ofKind.find((it) => isOwn(it) && it.ref.name === name && (it.ref.namespace ?? namespace) === namespace)
      );
    },
  };
}
