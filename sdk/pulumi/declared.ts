import { setTimeout as sleep } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import { partsOfUrn } from "./aliases";
import { hostOfRun } from "./host";
import { programResources } from "./program-resources";
import { registeredState } from "./stack-state";
import { childUrn } from "./urns";

/** The SDK's own view of a resource. */
interface ResourceInternals extends pulumi.Resource {
  __parentResource?: pulumi.Resource;
  __childResources?: Set<pulumi.Resource>;
}

/** How long what is made out of this process's sight gets to register. */
const PATIENCE_MS = 10_000;
const POLL_MS = 250;

/** Tells whether the program still has a stored resource. It never waits for one, which may depend on who asks. */
export class Declared {
  private deadline?: number;

  /** One that the program constructs only after an `await` is missed. The engine refuses an alias to such a one. */
  async has(urn: string, asker: pulumi.Resource): Promise<boolean> {
    const resources = programResources(asker);
    const { name } = partsOfUrn(urn);
    if (resources.some((each) => pulumi.resourceName(each) === name && urnToBe(each) === urn)) return true;
    if (hostOfRun() !== "plugin" && !resources.some((each) => mayYetRegister(each, urn))) return false;
    this.deadline ??= performance.now() + PATIENCE_MS;
    while (!(await isRegistered(urn))) {
      if (performance.now() > this.deadline) return false;
      await sleep(POLL_MS);
    }
    return true;
  }
}

/** Whether the engine has had the resource in this run, from the program or from any plugin. */
export function isRegistered(urn: string): Promise<boolean> {
  return registeredState(urn).then(
    () => true,
    () => false,
  );
}

function urnToBe(resource: ResourceInternals): string {
  const parent = resource.__parentResource;
  return childUrn(parent && urnToBe(parent), pulumi.resourceType(resource), pulumi.resourceName(resource));
}

/** A component with no children here gets them from a plugin, as a ConfigFile does, or later. */
function mayYetRegister(resource: ResourceInternals, urn: string): boolean {
  if (resource.__childResources?.size || !pulumi.ComponentResource.isInstance(resource)) return false;
  return partsOfUrn(urn).qualifiedType.startsWith(`${partsOfUrn(urnToBe(resource)).qualifiedType}$`);
}
