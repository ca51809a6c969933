import type { Snapshot } from "../cluster/snapshot";
import { openRevision } from "../helm/release";
import type { Storage } from "../helm/storage";
import type { StoredRelease } from "../helm/stored-release";
import { isSecretKind } from "../kube/kinds";
import { isKubeObject, parseJson, refOf, type ObjectRef } from "../kube/object";
import { secretConfiguration } from "../pulumi/configuration";
import { currentRun } from "../pulumi/run";
import { shareMarked, shareSecrets } from "../secrets/collect";
import { openProperties, shareStoredSecrets } from "../sources/stack/properties";
import { releaseIn } from "./release/stored";
import type { GuardedResource } from "./resource";
import type { StackState } from "./state";

/**
 * Adds the whole stack's secrets to the run's set, before a live value is shown or copied into the inputs. A
 * person may have pasted the secret of a resource that the program registers later, or of another provider's resource.
 * A run that finds no drift reads nothing for this.
 */
export class StackSecrets {
  private readonly registered = new Set<string>();
  private storedSecrets?: ObjectRef[];
  private readonly liveSecrets = new Map<Snapshot, Promise<unknown>>();

  /** Adds the secrets of a resource that the program has just registered. */
  addRegistered({ urn, object, secrets }: GuardedResource): void {
    this.registered.add(urn);
    shareSecrets(currentRun().secrets, { object, secrets });
  }

  /** @param live where to read the stack's Secrets too, since one may have been edited or filled since it was stored */
  async load(state: StackState | undefined, live?: { snapshot: Snapshot; storage: Storage }): Promise<void> {
    if (!this.storedSecrets) addSecretConfiguration();
    const refs = (this.storedSecrets ??= state ? this.addStored(state) : []);
    if (live === undefined) return;
    const { snapshot, storage } = live;
    const { secrets } = currentRun();
    const read = async (ref: ObjectRef): Promise<void> => {
      const object = await snapshot.get(ref);
      if (object) shareSecrets(secrets, { object });
    };
    // The state has none of a Helm release's Secrets.
    const readRelease = async (release: StoredRelease): Promise<void> => {
      const deployed = (await storage.historyOf(release)).findLast(({ status }) => status === "deployed");
      const objects = deployed ? (await openRevision(deployed, storage, { secrets })).objects : [];
      await Promise.allSettled(objects.filter(isSecretKind).map(refOf).map(read));
    };
    const releases = (): StoredRelease[] => [...(state?.resources.values() ?? [])].flatMap((it) => releaseIn(it) ?? []);
    // A Secret that cannot be read is an error of its own check.
    const reads =
      this.liveSecrets.get(snapshot) ?? Promise.allSettled([...refs.map(read), ...releases().map(readRelease)]);
    this.liveSecrets.set(snapshot, reads);
    await reads;
  }

  /** Returns the Secrets that the state has. */
  private addStored({ resources }: StackState): ObjectRef[] {
    return [...resources].flatMap(([urn, stored]) => {
      const object =
        /^kubernetes:core\/v1:Secret(Patch)?$/.test(String(stored.type)) && openProperties(stored.outputs).value;
      // The state marks a whole list for one secret in it. The program has said exactly which value that is.
      if (isKubeObject(object) || !this.registered.has(urn)) shareStoredSecrets(currentRun().secrets, stored);
      return isKubeObject(object) ? [refOf(object)] : [];
    });
  }
}

/** The state lacks a secret that no resource has, or that reaches one inside an asset. */
function addSecretConfiguration(): void {
  for (const [key, text] of secretConfiguration()) {
    const name = key.replace(/^.*:/, "");
    const value = /^[[{]/.test(text) ? (parseJson(text) ?? text) : text;
    shareMarked(currentRun().secrets, { [name]: value }, [name]);
  }
}
