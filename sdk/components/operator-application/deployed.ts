import * as pulumi from "@pulumi/pulumi";
import type { StoredResource } from "../../guard/state";
import { isCrd } from "../../kube/kinds";
import { groupBy } from "../../kube/lookup";
import { field, groupKind } from "../../kube/object";
import { partsOfUrn } from "../../pulumi/aliases";
import { isRegistered } from "../../pulumi/declared";
import { currentRun, isMocked } from "../../pulumi/run";
import { childUrn, urnOf } from "../../pulumi/urns";
import { openProperties } from "../../sources/stack/properties";
import type { OperatorContext } from "./context";
import { keyOf, type Member } from "./members";
import { storedChildren } from "./stored-children";

/** What the stack has of one component, after the refresh if this run has one. */
export interface Deployed {
  objects: StoredResource[];
  /** The input of the Stash `<name>-<suffix>`. */
  stash(suffix: string): unknown;
  find(member: Member, ownNamespace: unknown): StoredResource | undefined;
}

const NOTHING: Deployed = { objects: [], stash: () => undefined, find: () => undefined };

/**
 * A component's options, such that it is registered only once the state is read. An update saves a component that has an
 * alias under its new name at once, and its children, which still have the old one, would then be nobody's.
 */
export function afterReadingState(opts?: pulumi.ComponentResourceOptions): pulumi.ComponentResourceOptions | undefined {
  if (isMocked() || !(opts?.aliases ?? opts?.parent)) return opts;
  const read = storedChildren().then((): pulumi.Resource[] => []);
  return { ...opts, dependsOn: pulumi.mergeOptions({ dependsOn: opts?.dependsOn }, { dependsOn: read }).dependsOn };
}

/** To be called before any child is registered. */
export async function readDeployed(context: OperatorContext): Promise<Deployed> {
  const children = await storedChildren();
  if (!children) return NOTHING;
  const { resources } = children.state;
  const { aliases } = currentRun();
  aliases.note(context.component);
  const component = await aliases.storedUrnOf(await urnOf(context.component), (urn) => resources.has(urn));
  if (component === undefined) return NOTHING;

  // A child of `db` may look like one of `db-backup`, so these may be more than its own.
  const { qualifiedType, name: storedName } = partsOfUrn(component);
  const prefix = `${storedName}-`;
  const saved = children.objects.filter(({ urn }) => {
    const { parentType, name } = partsOfUrn(urn);
    return parentType === qualifiedType && name.startsWith(prefix);
  });

  // The saved state is from before `--refresh`. The engine answers for a resource that is not registered yet only if it
  // has refreshed it and found it, which it always does for a Stash.
  const gate = children.gateOf(component);
  const hasRefreshed = gate !== undefined && (await isRegistered(gate));
  const remains = await Promise.all(
    saved.map(async ({ urn, ref }) => !hasRefreshed || isCrd(ref) || isRegistered(urn)),
  );
  const objects = saved.filter((_, index) => remains[index]);
  const byKind = groupBy(objects, ({ ref }) => groupKind(ref));
  const isOwn = ({ urn }: StoredResource) => children.componentOf(urn) === component;
  return {
    objects: objects.filter(isOwn),
    stash(suffix) {
      const stash = resources.get(childUrn(component, "pulumi:index:Stash", prefix + suffix));
      return field(openProperties(stash?.outputs).value, "input");
    },
    find(member, ownNamespace) {
      const ofKind = byKind.get(groupKind(member.manifest)) ?? [];
      const { name, namespace = ownNamespace } = member.manifest.metadata;
      return (
        ofKind.find(({ urn }) => partsOfUrn(urn).name === prefix + keyOf(member)) ??
        ofKind.find((it) => isOwn(it) && it.ref.name === name && (it.ref.namespace ?? namespace) === namespace)
      );
    },
  };
}
