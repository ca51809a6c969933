import * as pulumi from "@pulumi/pulumi";
import type { Cluster } from "../../cluster/cluster";
import { isKept } from "../../kube/helm-hooks";
import { CRD_KIND } from "../../kube/kinds";
import { remembered } from "../../kube/lookup";
import { listAt, refOf, type KubeObject } from "../../kube/object";
import { boundHook } from "../../pulumi/hooks";
import { resolveOutputs } from "../../pulumi/outputs";
import { currentRun, warnOn } from "../../pulumi/run";
import { awaitDeletion } from "../../repair/deletion";
import { hookIdOf, pollOptionsOf, type OperatorContext } from "./context";
import { nameObjects, objectsUnder, removeCrds } from "./crd-removal";
import { lossIn } from "./namespace-contents";
import { CREATED_BY, creatorNamed, storedChildren } from "./stored-children";
import { successionOf } from "./succession";

/** The URNs of the stored children of each component whose removal has begun in this run. */
class Leaving {
  readonly holders = new Set<string>();
}

/** The delete hooks of `deleteCrds`. Their names are stored in users' stacks, and must never change. */
class Removal {
  readonly hooks: Promise<Record<"crds" | "namespace", pulumi.ResourceHook>>;
  /** Whether the whole component is being removed. A Namespace that only leaves the list may have moved. */
  private hasBegun = false;

  constructor(private readonly context: OperatorContext) {
    // If the component is taken out of the program, these names are all that the engine can show.
    const when = "(runs only while the component is in the program)";
    const crds = (args: pulumi.ResourceHookArgs) => this.removeCrds(args);
    const namespace = ({ id }: pulumi.ResourceHookArgs) => this.removeNamespace(id);
    this.hooks = hookIdOf(context).then((id) => ({
      crds: boundHook(`deleteCrds of ${id} ${when}`, crds, { onDryRun: true }),
      namespace: boundHook(`deleteCrds of ${id}, for its Namespaces ${when}`, namespace),
    }));
  }

  private async removeCrds({ oldInputs }: pulumi.ResourceHookArgs): Promise<void> {
    const { context } = this;
    const cluster = context.args.deleteCrds ? await context.cluster() : undefined;
    if (!cluster) return;
    this.hasBegun = true;
    for (const { urn } of successionOf(context).stored()) currentRun().part(Leaving).holders.add(urn);
    // What was deployed, not what the program says now.
    const deployed = listAt((await resolveOutputs(oldInputs)).known, "input", "crds").map(String);
    const isShared = await Promise.all(
      deployed.map(async (name) => this.isAnothers(await cluster.get({ ...CRD_KIND, name }))),
    );
    const names = deployed.filter((_, index) => !isShared[index]);
    if (pulumi.runtime.isDryRun()) await this.warnOfForeignObjects(cluster, names);
    else await removeCrds(cluster, names, await pollOptionsOf(context));
  }

  /** In a preview the stack's own resources are still there, so only those that surely are not Pulumi's are named. */
  private async warnOfForeignObjects(cluster: Cluster, names: string[]): Promise<void> {
    const isForeign = ({ metadata }: KubeObject) =>
      !metadata.ownerReferences?.length &&
      !metadata.managedFields?.some(({ manager }) => manager?.startsWith("pulumi"));
    const foreign = (await objectsUnder(cluster, names)).filter(isForeign);
    if (foreign.length === 0) return;
    const message = `deleteCrds will refuse, once the resources are deleted, while these exist: ${nameObjects(foreign)}.`;
    await warnOn(this.context.component, message);
  }

  /** The component's own objects are gone by now, so each that is left is someone else's. */
  private async removeNamespace(name: string): Promise<void> {
    const { context } = this;
    const cluster = this.hasBegun && context.args.keepData === undefined ? await context.cluster() : undefined;
    const live = await cluster?.get({ apiVersion: "v1", kind: "Namespace", name });
    if (!cluster || live?.metadata.annotations?.[CREATED_BY] !== creatorNamed(context.name)) return;
    if (isKept(live.metadata.annotations) || (await this.isAnothers(live))) return;
    const loss = await lossIn(cluster, name, new Set());
    if (loss) return warnOn(context.component, `Namespace ${name} is kept, since ${loss}.`);
    await cluster.delete(refOf(live), { uid: live.metadata.uid });
    const { timeoutSeconds } = await pollOptionsOf(context);
    if (!(await awaitDeletion(cluster, live, timeoutSeconds)))
      await warnOn(context.component, `Namespace ${name} is still being deleted after ${timeoutSeconds}s.`);
  }

  /** Whether a resource that is not being removed has the object too. Of two components that go, the second deletes it. */
  private async isAnothers(live: KubeObject | undefined): Promise<boolean> {
    const holders = (live && (await storedChildren())?.holdersOf(refOf(live))) ?? [];
    return holders.some(({ urn, uid }) => uid === live?.metadata.uid && !currentRun().part(Leaving).holders.has(urn));
  }
}

export const removalOf = remembered((context: OperatorContext) => new Removal(context));
