import type * as pulumi from "@pulumi/pulumi";
import { GUARD_PREFIX } from "../../drift/stored/annotations";
import { releaseMarkedOn } from "../../kube/helm";
import { helmHookOf } from "../../kube/helm-hooks";
import { isCrd } from "../../kube/kinds";
import { groupBy, once, remembered } from "../../kube/lookup";
import { describeRef, refOf, type KubeObject, type Location } from "../../kube/object";
import { formatLocation } from "../../kube/path";
import { PATCH_FORCE } from "../../kube/pulumi-provider";
import { SharedHook } from "../../pulumi/hooks";
import { changeAt, mergeMaps, type StringMap } from "../../pulumi/inputs";
import { resolveOutputs } from "../../pulumi/outputs";
import { currentRun, warnOn } from "../../pulumi/run";
import { awaitDeletion } from "../../repair/deletion";
import { escapeText } from "../../report/escape";
import { changeOwners, handedOver } from "../common/handed-over";
import type { OperatorManifest } from "./args";
import { pollOptionsOf, type OperatorContext } from "./context";
import { nameObjects } from "./crd-removal";
import { creatorName, forcedApply, installersOf, withLent, type ForcedApply } from "./hand-over";
import { runsOnce } from "./kinds";
import { importing, laterOptions, type Child } from "./retention";
import type { Provenance } from "./succession";

/**
 * On an object that was taken over by force. Later runs must declare the same, or they would plan an update. Without
 * the dot, the provider could not be told to ignore it where it has stored the object from before its own write.
 */
export const ADOPTED = "operator.plumbline/adopted";
const MOST_NAMED = 5;

/** A CRD outlives its installation, and the guard's annotations on it show whose it was. */
function isLeftBehind(live: KubeObject): boolean {
  return isCrd(live) && Object.keys(live.metadata.annotations ?? {}).some((key) => key.startsWith(GUARD_PREFIX));
}

function takeoverWarnings(foreign: KubeObject[]): string[] {
  return [...groupBy(foreign, creatorName)].map(
    ([manager, objects]) =>
      `Already installed, ${manager ? `by the field manager ${manager}` : "with no field manager"}: ` +
      `${nameObjects(objects, MOST_NAMED)}. Pulumi would write over them as if they were its own, or fail from ` +
      "provider 4.29 on. Set adopt: true to take them over.",
  );
}

function releaseWarnings(foreign: KubeObject[]): string[] {
  const releases = foreign.flatMap((live) => releaseMarkedOn(live) ?? []);
  return [
    ...new Set(
      releases.map(
        ({ namespace, name }) =>
          `Helm still has the release ${namespace}/${name}, and uninstalling it would delete the adopted objects. Once ` +
          `this is deployed, drop its records: kubectl delete secret -n ${namespace} -l owner=helm,name=${name}`,
      ),
    ),
  ];
}

function deferral(live: KubeObject, { deferred }: ForcedApply): string {
  return (
    `${describeRef(refOf(live))} differs from its manifest at ${deferred.map(formatLocation).join(", ")}, which takes ` +
    "a replacement. This run adopts it with those values as they are, and the next one replaces it."
  );
}

/** What one component does about objects that were installed by another tool. */
class Adoption {
  private readonly found: Promise<KubeObject | undefined>[] = [];
  /** Runs what precedes a child's first write. */
  private readonly hook = once(() => new SharedHook(currentRun().hooks.nameFor("adoption"), currentRun().log));

  constructor(private readonly context: OperatorContext) {}

  /** Takes the child's object over under `adopt`, and otherwise warns of it. */
  of(urn: Promise<string>, manifest: OperatorManifest, provenance: Promise<Provenance>): Child {
    const live = provenance.then(({ foreign }) => (foreign && !isLeftBehind(foreign) ? foreign : undefined));
    // All children are constructed in one turn, so that one warning can speak of them together.
    if (this.found.push(live) === 1) queueMicrotask(() => void this.warn());
    if (!this.context.args.adopt) return { manifest, options: {} };

    const isTurn = resolveOutputs(manifest.metadata.annotations).then(
      ({ known }) => runsOnce(manifest) && helmHookOf(known) !== undefined,
    );
    const foundIf = async (wanted: boolean) => ((await isTurn) === wanted ? live : undefined);
    const taken = this.takeOver(urn, manifest, provenance, foundIf(false));
    const transforms = [...(taken.options.transforms ?? []), ...this.makingWay(urn, foundIf(true))];
    return { ...taken, options: { transforms } };
  }

  /** A hook's Job or Pod from an earlier release is deleted, as by Helm. Imported, it would count as this one's run. */
  private makingWay(urn: Promise<string>, leftover: Promise<KubeObject | undefined>): pulumi.ResourceTransform[] {
    return laterOptions(async () => {
      const found = await leftover;
      if (!found) return undefined;
      const hook = this.hook().add(await urn, async () => {
        const cluster = await this.context.cluster();
        await cluster?.delete(refOf(found), { uid: found.metadata.uid });
        const { timeoutSeconds } = await pollOptionsOf(this.context);
        if (cluster && !(await awaitDeletion(cluster, found, timeoutSeconds)))
          throw new Error(`The earlier ${escapeText(describeRef(refOf(found)))} is still being deleted.`);
      });
      return { hooks: { beforeCreate: [hook] } };
    });
  }

  private takeOver(
    urn: Promise<string>,
    manifest: OperatorManifest,
    provenance: Promise<Provenance>,
    live: Promise<KubeObject | undefined>,
  ): Child {
    const declared = once(async () => (await resolveOutputs(manifest)).known as KubeObject);
    const apply = live.then(async (found) => found && forcedApply(found, await declared()));
    const handOver = async (found: KubeObject, lent: Location[] = []): Promise<void> => {
      const installers = installersOf(found, await declared());
      await this.changeOwners(found, (now) => withLent(handedOver(now, installers), lent));
    };
    const isForced = Promise.all([apply, provenance]).then(
      ([now, { stored }]) => now !== undefined || stored?.inputs.metadata.annotations?.[ADOPTED] !== undefined,
    );
    const withForce = (given: unknown) =>
      isForced.then((is) => (is ? mergeMaps(given as StringMap, { [ADOPTED]: "true", [PATCH_FORCE]: "true" }) : given));
    const transforms = importing(live, async (found) => {
      const forced = await apply;
      if (!forced) return {};
      const hook = this.hook().add(await urn, () => handOver(found, forced.filledIn));
      if (forced.deferred.length > 0) await warnOn(this.context.component, deferral(found, forced));
      const ignoreChanges = [...forced.filledIn, ...forced.deferred].map(formatLocation);
      return { ignoreChanges, hooks: { beforeUpdate: [hook] } };
    });
    const afterwards = async (): Promise<void> => {
      const [found, forced] = await Promise.all([live, apply]);
      // The guard must first see who wrote what, and may then plan no update for a hook to run in.
      if (found && !forced) await handOver(found);
      if (found && forced?.filledIn.length) await this.changeOwners(found, (now) => withLent(now, []));
    };
    const annotated = changeAt(manifest, ["metadata", "annotations"], withForce);
    return { manifest: annotated, options: { transforms }, afterwards };
  }

  private async changeOwners(found: KubeObject, change: (now: KubeObject) => KubeObject): Promise<void> {
    const cluster = await this.context.cluster();
    if (cluster) await changeOwners(cluster, refOf(found), change);
  }

  private async warn(): Promise<void> {
    const { args, component } = this.context;
    const foreign = (await Promise.all(this.found.splice(0))).filter((live) => live !== undefined);
    for (const warning of (args.adopt ? releaseWarnings : takeoverWarnings)(foreign)) await warnOn(component, warning);
  }
}

export const adoptionOf = remembered((context: OperatorContext) => new Adoption(context));
