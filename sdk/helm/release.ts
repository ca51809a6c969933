import { bareResult } from "../check/target";
import { ClusterError, hasStatus } from "../cluster/errors";
import type { ObjectResult } from "../drift/result";
import { releaseRef, type ReleaseId } from "../kube/helm";
import { remembered } from "../kube/lookup";
import type { KubeObject, Location } from "../kube/object";
import { declarationsOf, type ReleaseObjects } from "./declarations";
import { entryOf, uninstalledEntry, type EntryOptions } from "./entry";
import { hooksAt, hooksOf } from "./hooks";
import { objectsOf } from "./manifest";
import { RecordError } from "./record";
import { fieldManagerOf, isByPulumi, type Revision } from "./revision";
import { secretPlacesFor, shareReleaseSecrets } from "./secrets";
import { formerRevision, standingOf, type Opened } from "./standing";
import type { Storage } from "./storage";
import type { StoredRelease } from "./stored-release";

/** A release as the cluster has it. Its objects are declared, and not yet compared. */
export interface Release extends ReleaseObjects, ReleaseId {
  /** The release's own result, masked. */
  entry: ObjectResult;
  newest?: Revision;
  /** The revision whose manifest declares the objects. */
  revision?: Revision;
}

export interface ReleaseOptions extends Omit<EntryOptions, "ignoreChanges"> {
  /** A repair would be part of `pulumi up`. */
  isInUpdate?: boolean;
  /** The declarations of the stack's `*Patch` resources. */
  patches?: readonly KubeObject[];
}

/** An operator that retries can leave any number of failed revisions. */
const MOST_UNFINISHED = 10;

/** A stack's release. A record that cannot be read is the release's result. */
export async function readStoredRelease(stored: StoredRelease, storage: Storage, options: ReleaseOptions) {
  try {
    return await read(stored, await storage.historyOf(stored, stored.driver), storage, options, stored.secrets, stored);
  } catch (error) {
    // Credentials for previews and checks often may not read Secrets, and they pass for all else in the stack.
    return unreadable(stored, error, hasStatus(error, 403) || /^(sql|memory)$/.test(stored.driver ?? ""));
  }
}

/**
 * A release as its records alone declare it.
 * @param marked where its values are secret
 */
export async function readRelease(
  id: ReleaseId,
  history: Revision[],
  storage: Storage,
  options: ReleaseOptions,
  marked: readonly Location[] = [],
) {
  return read(id, history, storage, options, marked).catch((error: unknown) => unreadable(id, error, false));
}

function unreadable({ namespace, name }: ReleaseId, error: unknown, isExpected: boolean): Release {
  if (!(error instanceof RecordError || error instanceof ClusterError)) throw error;
  const entry = bareResult(releaseRef({ namespace, name }), isExpected ? "unchecked" : "error", error.message);
  return { namespace, name, entry, declarations: [], unchecked: [] };
}

async function read(
  { namespace, name }: ReleaseId,
  history: Revision[],
  storage: Storage,
  options: ReleaseOptions,
  marked: readonly Location[],
  stored?: StoredRelease,
): Promise<Release> {
  const id = { namespace, name };
  const entryOptions = { ...options, ignoreChanges: stored?.ignoreChanges ?? [] };
  const last = history.at(-1);
  if (!last || last.status === "uninstalled")
    return { ...id, entry: uninstalledEntry(id, stored !== undefined, entryOptions), declarations: [], unchecked: [] };

  const open = remembered((revision: Revision) => openRevision(revision, storage, options));
  const revision = history.findLast(({ status }) => status === "deployed") ?? last;
  const earlier = stored && !isByPulumi(last) ? formerRevision(history, stored) : undefined;
  const [newest, deployed, former, unfinished] = await Promise.all([
    open(last),
    open(revision),
    earlier && open(earlier),
    Promise.all(
      history
        .slice(history.indexOf(revision) + 1)
        .slice(-MOST_UNFINISHED)
        .map(open),
    ),
  ]);

  const standing = standingOf({ history, newest, stored, former });
  const entry = entryOf(standing, last, entryOptions);
  const isAccepted = entry.status === "clean" && last.status === "deployed";
  const objects = await declarationsOf(deployed, storage.cluster, {
    unfinished,
    patches: options.patches ?? [],
    secretsOf: secretPlacesFor(deployed.record, marked),
    origin: {
      kind: "release",
      fieldManager: fieldManagerOf(revision),
      applies: deployed.record.applies,
      writtenAt: last.writtenAt,
      hooks: hooksOf(deployed.record),
      hooksAt: (times) => hooksAt(times, revision, history, storage),
      isCurrent: () => storage.isNewest(last),
      frozen: isAccepted ? undefined : standing.frozen,
      protect: stored?.protect,
      isInUpdate: options.isInUpdate,
    },
  });
  return { ...id, entry, newest: last, revision, ...objects };
}

/** Reads a revision, and adds its secrets to the run's. */
export async function openRevision(
  revision: Revision,
  storage: Storage,
  { secrets }: Pick<ReleaseOptions, "secrets">,
): Promise<Opened> {
  const record = await storage.read(revision);
  const objects = objectsOf(record, revision);
  shareReleaseSecrets(secrets, record, objects);
  return { revision, record, objects };
}
