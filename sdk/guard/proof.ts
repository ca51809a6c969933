import type { Snapshot } from "../cluster/snapshot";
import type { ClusterDestination, Destination } from "../pulumi/providers";
import { isPatch, type StackState, type StoredResource } from "./state";

/**
 * Whether the guard looks at the stack's own cluster. An object that is missing, or has another UID, may have been
 * deleted, or the kubeconfig may lead elsewhere. Only another of the stack's UIDs, found there, tells which.
 */
export class ClusterProof {
  private readonly destinations = new Map<string, Destination>();
  private readonly proven = new Set<Destination>();
  private readonly searches = new Map<Destination, Promise<boolean>>();

  /** The state does not say which provider a resource has, so each registration does. */
  noteRegistered({ urn }: StoredResource, destination: Destination): void {
    this.destinations.set(urn, destination);
  }

  noteFound(destination: Destination): void {
    this.proven.add(destination);
  }

  async isProven(state: StackState, destination: ClusterDestination, snapshot: Snapshot): Promise<boolean> {
    if (this.proven.has(destination)) return true;
    // Looking in the wrong place, the guard could find the objects of the stack's other provider.
    const needsOwn = destination.mayBeElsewhere && state.hasSeveralProviders();
    const isWitness = ({ urn }: StoredResource): boolean =>
      (this.destinations.get(urn) ?? (needsOwn ? undefined : destination)) === destination;
    const search = (!needsOwn && this.searches.get(destination)) || hasAny(state.objects().filter(isWitness), snapshot);
    this.searches.set(destination, search);
    return (await search) || this.proven.has(destination);
  }

  /** For a Helm release, which has no stored UID: whether the provider has objects, and none of them is there. */
  async isDisproven(state: StackState, destination: ClusterDestination, snapshot: Snapshot): Promise<boolean> {
    const assumed = state.hasSeveralProviders() ? undefined : destination;
    // A Patch's object may be one of the release's own, which was deleted.
    const hasWitness = state
      .objects()
      .some((it) => !isPatch(it) && (this.destinations.get(it.urn) ?? assumed) === destination);
    return hasWitness && !(await this.isProven(state, destination, snapshot));
  }
}

async function hasAny(resources: readonly StoredResource[], snapshot: Snapshot): Promise<boolean> {
  // An object that cannot be read proves nothing, and has an error of its own.
  const isThere = async ({ ref, uid }: StoredResource): Promise<boolean> =>
    uid !== undefined && (await snapshot.get(ref).catch(() => undefined))?.metadata.uid === uid;
  return (await Promise.all(resources.map(isThere))).includes(true);
}
