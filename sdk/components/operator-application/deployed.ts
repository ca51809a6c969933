import * as pulumi from "@pulumi/pulumi";
import { guardRun } from "../../guard/run";
import type { StoredResource } from "../../guard/state";
import { isCrd } from "../../kube/kinds";
import { groupBy } from "../../kube/lookup";
import { field, groupKind } from "../../kube/object";
import { currentRun, isMocked } from "../../pulumi/run";
import { registeredState } from "../../pulumi/stack-state";
import { childUrn, urnOf } from "../../pulumi/urns";
import { openProperties } from "../../sources/stack/properties";
import type { OperatorContext } from "./context";
import { keyOf, type Member } from "./members";

const STASH = "pulumi:index:Stash";

/** What the stack has of one component, after the refresh if this run has one. */
export interface Deployed {
  objects: StoredResource[];
  /** The input of the Stash `<name>-<suffix>`. */
  stash(suffix: string): unknown;
  find(member: Member, ownNamespace: unknown): StoredResource | undefined;
}

const NOTHING: Deployed = { objects: [], stash: () => undefined, find: () => undefined };

function isRefreshed(urn: string): Promise<boolean> {
  return registeredState(urn).then(
    () => true,
    () => false,
  );
}

/** To be called before any child is registered. */
export async function readDeployed({ component }: OperatorContext): Promise<Deployed> {
  const state = isMocked() ? undefined : await guardRun().state();
  if (!state) return NOTHING;
  const { aliases } = currentRun();
  aliases.remember({ opts: { parent: component } } as unknown as pulumi.ResourceTransformationArgs);
  const parent = await aliases.storedUrnOf(await urnOf(component), (urn) => state.resources.has(urn));
  if (parent === undefined) return NOTHING;

  const nameIn = (urn: string) => urn.split("::").slice(3).join("::");
  const prefix = `${nameIn(parent)}-`;
  const stashUrn = (suffix: string) => childUrn(parent, STASH, prefix + suffix);
  const saved = state
    .objects()
    .filter(({ urn }) => urn.split("::")[2]?.startsWith(`${parent.split("::")[2]}$`) && nameIn(urn).startsWith(prefix));

  // The saved state is from before `--refresh`. The engine answers for a resource that is not registered yet only if it
  // has refreshed it and found it, which it always does for a Stash.
  const hasRefreshed = await isRefreshed(stashUrn("crds"));
  const remains = await Promise.all(saved.map(async ({ urn, ref }) => !hasRefreshed || isCrd(ref) || isRefreshed(urn)));
  const objects = saved.filter((_, index) => remains[index]);
  const byKind = groupBy(objects, ({ ref }) => groupKind(ref));
  return {
    objects,
    stash: (suffix) => field(openProperties(state.resources.get(stashUrn(suffix))?.outputs).value, "input"),
    find(member, ownNamespace) {
      const ofKind = byKind.get(groupKind(member.manifest)) ?? [];
      const { name, namespace = ownNamespace } = member.manifest.metadata;
      return (
        ofKind.find(({ ref }) => ref.name === name && (ref.namespace ?? namespace) === namespace) ??
        ofKind.find(({ urn }) => nameIn(urn) === prefix + keyOf(member))
      );
    },
  };
}
