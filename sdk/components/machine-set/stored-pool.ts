import * as pulumi from "@pulumi/pulumi";
import { guardRun } from "../../guard/run";
import type { StackState, StoredResource } from "../../guard/state";
import type { KindRef } from "../../kube/object";
import { typeToken } from "../../kube/pulumi-provider";
import { hostOfRun } from "../../pulumi/host";
import { resourcesOfType } from "../../pulumi/program-resources";
import { currentRun, isMocked } from "../../pulumi/run";
import { childUrn, partsOfUrn, urnOf } from "../../pulumi/urns";
import { KINDS, zoneOf } from "./manifests";
import { inZone } from "./zones";

/** A set, or a single Machine, as the state has it from before this run. */
export interface StoredSet {
  /** The zone in the resource's name, so a Machine has none. */
  zone: string | undefined;
  main: StoredResource;
  infrastructure?: StoredResource;
}

const MAIN_KINDS = [KINDS.deployment, KINDS.machine, KINDS.openShiftSet, KINDS.openShiftMachine];

function storedUrnOf(state: StackState, urn: string): Promise<string | undefined> {
  return currentRun().aliases.storedUrnOf(urn, (candidate) => state.resources.has(candidate));
}

/** The state names no parents, so children are found by the names that the component gives them. */
async function setsUnder(state: StackState, component: string): Promise<StoredSet[]> {
  const name = partsOfUrn(component).name;
  const urnFor = (kind: KindRef, child: string) => childUrn(component, typeToken(kind), child);
  const prefixes = MAIN_KINDS.map((kind) => urnFor(kind, name));
  const urns = [...state.resources.keys()].filter((urn) => prefixes.some((prefix) => urn.startsWith(prefix)));
  const sets = urns.map(async (urn): Promise<StoredSet[]> => {
    const main = await state.find(urn);
    if (main === undefined) return [];
    const isSingle = main.ref.kind === "Machine";
    const zone = isSingle || prefixes.includes(urn) ? undefined : zoneOf(main.inputs);
    const child = inZone(name, zone);
    if (urn !== urnFor(main.ref, child)) return [];
    const infrastructure = isSingle
      ? urnFor(KINDS.awsMachine, `${child}-infrastructure`)
      : urnFor(KINDS.template, `${child}-template`);
    return [{ zone, main, infrastructure: await state.find(infrastructure) }];
  });
  return (await Promise.all(sets)).flat();
}

/** What a component had before this run. None if it is new, or if the state cannot be read. */
export async function storedSets(component: pulumi.ComponentResource): Promise<StoredSet[]> {
  if (isMocked()) return [];
  const [state, urn] = await Promise.all([guardRun().state(), urnOf(component)]);
  const stored = state && (await storedUrnOf(state, urn));
  return state && stored ? setsUnder(state, stored) : [];
}

/**
 * The sets of the stored components of this type that the program no longer has, as after a renaming with no alias.
 * None in a plugin, which does not see the program. No resource may wait for the answer.
 */
export async function abandonedSets(component: pulumi.ComponentResource): Promise<StoredSet[]> {
  const type = pulumi.resourceType(component);
  const state = await guardRun().state();
  if (state === undefined || hostOfRun() === "plugin") return [];
  const present = resourcesOfType(component, type);
  const kept = await Promise.all(present.map(async (resource) => storedUrnOf(state, await urnOf(resource))));
  const gone = [...state.resources].filter(([urn, stored]) => stored.type === type && !kept.includes(urn));
  return (await Promise.all(gone.map(([urn]) => setsUnder(state, urn)))).flat();
}
