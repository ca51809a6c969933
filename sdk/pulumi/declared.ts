import { setTimeout as sleep } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import { hostOfRun } from "./host";
import { programResources, resourcesOfType } from "./program-resources";
import type { ResourceInternals } from "./sdk-internals";
import { registeredState } from "./stack-state";
import { childUrn, partsOfUrn } from "./urns";

/** How long what is made out of this process's sight gets to register. */
const PATIENCE_MS = 10_000;
const POLL_MS = 250;

/**
 * Whether this process has constructed the resource so far. It does not wait for any, which may depend on who asks.
 * The engine refuses an alias to one that comes later.
 */
export function isConstructed(urn: string, asker: pulumi.Resource): boolean {
  const { type, name } = partsOfUrn(urn);
  return resourcesOfType(asker, type).some((each) => pulumi.resourceName(each) === name && urnToBe(each) === urn);
}

/** Whether the engine has had the resource in this run, from the program or a plugin, or has refreshed it. */
export function isRegistered(urn: string): Promise<boolean> {
  return registeredState(urn).then(
    () => true,
    () => false,
  );
}

/** The components that may register the resource out of this process's sight, as a ConfigFile does, or later. */
export function possibleParents(urn: string, asker: pulumi.Resource): pulumi.Resource[] {
  const { qualifiedType } = partsOfUrn(urn);
  return programResources(asker).filter(
    (each: ResourceInternals) =>
      !each.__childResources?.size &&
      pulumi.ComponentResource.isInstance(each) &&
      qualifiedType.startsWith(`${partsOfUrn(urnToBe(each)).qualifiedType}$`),
  );
}

/** Tells whether the program seems to have a stored resource still. After `--refresh` it may say so of one that is gone. */
export class Declared {
  private deadline?: number;

  async has(urn: string, asker: pulumi.Resource): Promise<boolean> {
    if (isConstructed(urn, asker)) return true;
    if (hostOfRun() !== "plugin" && possibleParents(urn, asker).length === 0) return false;
    this.deadline ??= performance.now() + PATIENCE_MS;
    while (!(await isRegistered(urn))) {
      if (performance.now() > this.deadline) return false;
      await sleep(POLL_MS);
    }
    return true;
  }
}

function urnToBe(resource: ResourceInternals): string {
  const parent = resource.__parentResource;
  return childUrn(parent && urnToBe(parent), pulumi.resourceType(resource), pulumi.resourceName(resource));
}
