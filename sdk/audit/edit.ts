import { isForeign, ownersOf, type FieldManager } from "../drift/field-managers";
import type { Judged, Verdict } from "../drift/judge/verdict";
import { isBuiltIn } from "../kube/kinds";
import { ownedPathOf, withoutFields } from "../kube/managed-fields";
import { isFields, LAST_APPLIED, parseJson, valueAt, type Fields, type KubeObject } from "../kube/object";
import { fieldPathOf } from "../kube/path";
import type { Case, Conclusion, Reach } from "./case";
import { isBefore, isDuring, widened, type Write } from "./event";
import { factsOf, holds, type Fact } from "./fact";
import { askedBy, UNTOLD, type Asked } from "./request";
import { Timeline, type Causes, type Effect } from "./timeline";
import {
  CLIENT_SIDE_APPLY,
  isByControlPlane,
  isByDeployer,
  mayBeBy,
  sendsOnlyChanges,
  withPredecessor,
} from "./writers";

/** The subresources whose bodies are the whole object, and which are there to change its spec. */
const EDITING = new Set(["", "ephemeralcontainers", "resize"]);

/** A fact, and what the live object says of its making. */
interface Trail {
  fact: Fact;
  /** The owners of its place, other than the deployer. */
  owners: FieldManager[];
  /** Whoever brought it about is one of them. In an atomic list, the owner is only the last to have changed the list. */
  isOwned: boolean;
  isReplicas: boolean;
  /** The last client-side apply had what is gone now. */
  wasApplied: boolean;
  timeline: Timeline;
}

/** Who made one drift finding: the last write that brought its live value about. */
export class Edit implements Case {
  private readonly trails: Trail[];
  /** The field managers whose last write is in the log, with its time, or NaN if several may be it. */
  private readonly dated = new Map<FieldManager, number>();
  private lastEdit = -Infinity;
  private readonly created: number;

  constructor(
    private readonly drift: Judged<"drift">,
    private readonly verdict: Verdict,
  ) {
    const { declared, live, managers } = verdict;
    this.created = Date.parse(live.metadata.creationTimestamp ?? "");
    const applied = parseJson(live.metadata.annotations?.[LAST_APPLIED] ?? "");
    this.trails = factsOf(drift, declared, live).map((fact, index) => {
      const hasOwner = fact.is === "value" || fact.is === "present" || fact.atomicFrom <= fact.path.length;
      const all = [...ownersOf(managers, fact), ...(index === 0 && drift.manager ? [drift.manager] : [])];
      const foreign = hasOwner ? all.filter((it) => isForeign(it) && it.role !== "unrecorded") : [];
      const owners = foreign.flatMap((owner) => withPredecessor(owner, live));
      const isScaled = owners.some(({ entry }) => entry.subresource === "scale");
      return {
        fact,
        owners,
        isOwned: owners.length > 0 && fact.is !== "order" && fact.atomicFrom >= fact.path.length,
        isReplicas: isScaled || fieldPathOf(fact.path) === "spec.replicas",
        wasApplied: fact.is === "absent" && applied !== undefined && holds(fact, applied, 0, "request") === false,
        timeline: new Timeline(),
      };
    });
  }

  see(write: Write): void {
    if (write.verb.startsWith("delete")) return;
    if (EDITING.has(write.subresource)) this.lastEdit = Math.max(this.lastEdit, write.from);
    const dated = this.verdict.managers.filter((it) => mayBeBy(write, it) && isDuring(it.entry.time, write));
    for (const manager of dated)
      this.dated.set(manager, this.dated.has(manager) && this.dated.get(manager) !== write.from ? NaN : write.from);
    // A controller's status races with the edits around it, which a log with one time for each cannot put in order.
    const timed = write.subresource === "status" ? { ...widened(write), requester: write.requester } : write;
    for (const trail of this.trails) {
      const datedOwners = trail.owners.filter((owner) => dated.includes(owner));
      trail.timeline.add(timed, this.effectOf(write, trail, datedOwners));
    }
  }

  conclude(reach: Reach): Conclusion {
    const all = this.trails.map((trail) => ({ ...trail, ...this.causesOf(trail, reach) }));
    const unseen = all.filter(({ isShown }) => !isShown);
    const isLacking = (owner: FieldManager): boolean => owner.entry.time !== undefined && !this.dated.has(owner);
    if (unseen.some(({ owners }) => owners.some(isLacking))) return { suspects: [] };

    const suspects = all.flatMap((trail) => trail.suspects);
    const [whole, ...inside] = all;
    const mayBeEarlier = whole?.mayBeEarlier && (inside.length === 0 || inside.some((it) => it.mayBeEarlier));
    const mayBeAnother = mayBeEarlier && !this.isAllOfLastEdit();
    if (mayBeAnother && reach.start > this.created) return { suspects, doubt: "earlier" };
    const isUndated = whole && !whole.isShown && !whole.owners.some((owner) => this.dated.has(owner));
    if (isUndated && !this.isCovered(reach)) return { suspects, doubt: "later" };
    return { suspects, doubt: mayBeAnother ? "unshown" : undefined };
  }

  /**
   * The server fails to log an apply that is sent as YAML, as Pulumi's are, wherever it would log the body. So the
   * object's creation may be lacking, and so may a deployment that undid an earlier edit. Only the last one has a time.
   */
  private causesOf({ timeline, owners, isOwned }: Trail, reach: Reach): Causes {
    for (const { entry } of this.verdict.managers.filter((it) => !isForeign(it) && !this.dated.has(it))) {
      const second = Date.parse(entry.time ?? "");
      if (!(second > this.created)) continue;
      for (const at of [second, second + 999]) timeline.addUnlogged(at);
      timeline.allowGapsUntil(second + 999);
    }
    // A scaling has no time in managedFields. But it becomes the owner only by changing the replicas, so no apply did.
    const wasScaled =
      isOwned && owners.every(({ entry }) => entry.subresource === "scale" && entry.operation === "Update");
    const hasEvidence = wasScaled || timeline.causes().isShown || owners.some((owner) => this.dated.has(owner));
    const causes = timeline.causes(hasEvidence && reach.start <= this.created);
    const proven = causes.suspects.find(
      (it) => it.isChange && owners.some((owner) => this.dated.get(owner) === it.from),
    );
    return proven ? { ...causes, suspects: causes.suspects.filter((it) => it.to >= proven.from) } : causes;
  }

  private effectOf(write: Write, trail: Trail, dated: FieldManager[]): Effect | undefined {
    const { live } = this.verdict;
    const { asked, answered } = write.subresource === "scale" ? scaling(write, trail) : bodiesOf(write, trail, live);
    if (!asked && answered === undefined) return undefined;
    if (trail.wasApplied && write.manager === CLIENT_SIDE_APPLY && answered === undefined)
      return { after: false, isSuspect: false };

    // What a webhook made of a request, only the response tells.
    const mayBeMutated = asked?.after === false && (write.wasMutated || answered === true);
    const after = answered ?? (mayBeMutated ? undefined : asked?.after);
    const isCleared = ALIBIS.some((alibi) => alibi(write, trail, this.verdict, after));
    const isSuspect = (asked?.isSuspect === true || mayBeMutated) && !isCleared;
    const isChange = isSuspect && asked !== undefined && this.isChange(write, trail, asked, dated);
    // An editor may have been open while someone else made the same change.
    const isCertain =
      asked?.isChange || (write.manager !== "kubectl-edit" && sendsOnlyChanges(write.manager, trail.fact));
    return { after, isSuspect, isChange, isFresh: write.creates || (isChange && isCertain) };
  }

  /** Whether a patch cannot have been a mere repetition of what was there. */
  private isChange(write: Write, { fact }: Trail, asked: Asked, dated: FieldManager[]): boolean {
    if (asked.isChange) return true;
    if (!asked.isSpelled || write.verb !== "patch" || fact.atomicFrom < fact.path.length) return false;
    // A patch names a struct on its way to any value inside.
    if (fact.is === "present" && fact === this.trails[0]?.fact && this.trails.length > 1) return false;
    const tool = write.manager ?? dated[0]?.name;
    const resendsLists = fact.lists.size > 0 && !isBuiltIn(this.verdict.live);
    return (!resendsLists && sendsOnlyChanges(tool, fact)) || (asked.isAlone === true && dated.length > 0);
  }

  /** Whether the object's last edit is in the log, and its tool owns nothing but this. Then that edit changed this. */
  private isAllOfLastEdit(): boolean {
    const [trail] = this.trails;
    return Boolean(
      trail?.isOwned &&
      trail.owners.every((owner) => {
        const keys = ownedPathOf(owner.entry, this.drift)?.keys ?? [];
        const rest = withoutFields(owner.entry.fieldsV1 ?? {}, [keys]);
        return owner.entry.operation === "Update" && this.dated.get(owner) === this.lastEdit && isBare(rest);
      }),
    );
  }

  /** Whether the log goes on until after a change that left no time. A controller answers one to a spec with a status. */
  private isCovered({ end, isCurrent }: Reach): boolean {
    const { live, managers } = this.verdict;
    const { generation } = live.metadata;
    const isAnswered =
      this.drift.path[0] === "spec" &&
      generation !== undefined &&
      valueAt(live, ["status", "observedGeneration"]) === generation &&
      managers.some(({ entry }) => entry.subresource === "status");
    return isCurrent || (isAnswered && managers.every(({ entry }) => !(Date.parse(entry.time ?? "") > end)));
  }
}

interface Bodies {
  asked?: Asked;
  /** Whether the fact holds in the response. */
  answered?: boolean;
}

function bodiesOf(write: Write, { fact, owners }: Trail, live: KubeObject): Bodies {
  const { subresource, response } = write;
  const mayEdit = EDITING.has(subresource) || owners.some(({ entry }) => entry.subresource === subresource);
  // Another version of the API has other paths.
  if (write.apiVersion !== live.apiVersion && fact.path[0] !== "metadata") return mayEdit ? { asked: UNTOLD } : {};
  return {
    asked: mayEdit ? askedBy(write, fact, live) : undefined,
    answered: response?.kind === live.kind ? holds(fact, response, 0, "response") : undefined,
  };
}

/** A Scale has the replicas alone, and leaves out a zero. */
function scaling(write: Write, { fact, isReplicas }: Trail): Bodies {
  if (!isReplicas) return {};
  const replicas: Fact = { ...fact, path: ["spec", "replicas"], lists: new Map() };
  const holdsIn = (scale: unknown): boolean => (valueAt(scale, ["spec", "replicas"]) ?? 0) === fact.value;
  const isWhole = write.verb === "update" && write.request !== undefined;
  return {
    asked: isWhole
      ? { after: holdsIn(write.request), isSuspect: holdsIn(write.request) }
      : askedBy(write, replicas, { apiVersion: "autoscaling/v1", kind: "Scale" }),
    answered: write.response?.kind === "Scale" ? holdsIn(write.response) : undefined,
  };
}

/** The reasons why a write is not the cause, whatever it asked for. */
const ALIBIS: ((write: Write, trail: Trail, verdict: Verdict, after: boolean | undefined) => boolean)[] = [
  function byAnotherTool(write, { owners, isOwned }) {
    return isOwned && !owners.some((owner) => mayBeBy(write, owner));
  },
  function afterTheLastChange(write, { owners }) {
    return owners.length > 0 && owners.every(({ entry }) => isBefore(entry.time, write));
  },
  function byTheDeployer(write, { isOwned }, { managers }) {
    return !isOwned && isByDeployer(write, managers);
  },
  function routineWork(write, { isOwned }, _, after) {
    return !isOwned && after === undefined && write.subresource !== "scale" && isByControlPlane(write);
  },
  // Any other write would have become the owner. One replica may be the default, after a removal.
  function notThroughScale(write, { fact, isReplicas }, { managers }) {
    const isUnowned = isReplicas && ownersOf(managers, fact).length === 0 && managers.length > 0;
    return isUnowned && fact.is === "value" && fact.value !== 1 && write.subresource !== "scale";
  },
];

/** Whether a field set has only the marks of the maps and lists that lead somewhere. */
function isBare(set: Fields = {}): boolean {
  return Object.entries(set).every(
    ([key, inner]) => key === "." || (isFields(inner) && Object.keys(inner).length > 0 && isBare(inner)),
  );
}
