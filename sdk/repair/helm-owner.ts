import type { Checked } from "../check/checker";
import { ownersOfMark } from "../drift/release-managers";
import { describeRelease, isHelmHook, releaseMarkedOn, type ReleaseId } from "../kube/helm";
import { isCrd } from "../kube/kinds";

/** How Helm writes a release's objects. An object that is made in another way makes the next upgrade conflict. */
export interface HelmOwner {
  release: ReleaseId;
  fieldManager: string;
  /** By server-side apply. */
  applies: boolean;
}

/** The release that has deployed all of these objects that exist, if one has. */
export function helmOwnerAmong(objects: readonly Checked[]): HelmOwner | undefined {
  const owners = objects.flatMap(({ verdict }) => {
    const release = verdict && releaseMarkedOn(verdict.live);
    // Helm does not mark hooks, or the CRDs of a chart's `crds/`.
    if (!verdict || (!release && (isHelmHook(verdict.declared) || isCrd(verdict.declared)))) return [];
    const deployers = ownersOfMark(verdict.managers).filter(({ role }) => role === "deployer");
    const applier = deployers.find(({ entry }) => entry.operation === "Apply");
    const fieldManager = (applier ?? deployers[0])?.name;
    return [{ release, fieldManager, applies: applier !== undefined }];
  });
  const releases = new Set(owners.map(({ release }) => release && describeRelease(release)));
  const { release, fieldManager, applies = false } = owners.find((it) => it.fieldManager) ?? {};
  return releases.size === 1 && release && fieldManager ? { release, fieldManager, applies } : undefined;
}
