import { field, listAt, textAt, valueAt, type KubeObject } from "../kube/object";
import type { Case, Conclusion } from "./case";
import { isBefore, isDuring, type Address, type Write } from "./event";
import { Timeline, type Effect } from "./timeline";

/** Who deleted an object: the first to ask for it since it was last created. It also sees its Namespace and CRD go. */
export class Deletion implements Case {
  private readonly timeline = new Timeline();

  /** @param live the object, if a finalizer or a grace period still keeps it */
  constructor(
    private readonly address: Address,
    private readonly live?: KubeObject,
  ) {}

  see(write: Write): void {
    const effect = this.effectOf(write);
    this.timeline.add(write, effect);
    // The log may lack a creation, as it does Pulumi's, but what is deleted shows its age.
    const created = Date.parse(textAt(this.deletedBy(write), "metadata", "creationTimestamp") ?? "");
    if (effect?.isChange && created) this.timeline.addUnlogged(created, false);
  }

  conclude(): Conclusion {
    const { suspects, mayBeEarlier } = this.timeline.causes();
    return { suspects, doubt: mayBeEarlier ? "earlier" : undefined };
  }

  private effectOf(write: Write): Effect | undefined {
    if (write.plural !== this.address.plural) return this.ofHolder(write);
    if (write.verb === "deletecollection") return this.ofCollection(write);
    if (write.verb === "delete" || write.subresource === "eviction") return this.ofObject(write);
    if (write.name === "") return undefined;
    const isWhole = write.subresource === "" || write.subresource === "status";
    const isAlive = isWhole && write.uid !== undefined && deletedAt(write.response) === undefined;
    return write.creates || isAlive ? { after: false, isSuspect: false } : undefined;
  }

  private deletedBy({ verb, response }: Write): unknown {
    if (verb !== "deletecollection") return response;
    return listAt(response, "items").find((it) => textAt(it, "metadata", "name") === this.address.name);
  }

  private ofObject(write: Write): Effect {
    const isSuspect = this.mayHaveBegun(write, write.response);
    // Only an object that goes at once is answered with a Status, so nobody had deleted it before.
    const isFresh = write.verb === "delete" && write.answeredWithStatus && !this.live;
    // With nothing to tell one object of this name from the next, a later deletion may be no repetition.
    const isKnown = this.live !== undefined || write.response !== undefined || isFresh;
    return { after: isKnown ? isReal(write) : undefined, isSuspect, isChange: isSuspect, isFresh };
  }

  private ofCollection(write: Write): Effect | undefined {
    if (field(write.response, "items") === undefined) {
      const isSure = write.hasSelector === false && isReal(write);
      return { after: isSure || undefined, isSuspect: this.mayHaveBegun(write) };
    }
    const item = this.deletedBy(write);
    if (item === undefined) return undefined;
    const wasAlive = deletedAt(item) === undefined;
    // A sweep is the work of whoever deleted the Namespace, and shows that the object had lasted until then.
    if (isSweep(write)) return { isSuspect: false, isChange: wasAlive };
    return { after: true, isSuspect: wasAlive && this.mayHaveBegun(write), isChange: wasAlive };
  }

  /** The object goes some time after its Namespace or CRD, and somebody may be quicker. */
  private ofHolder(write: Write): Effect | undefined {
    if (write.verb !== "delete" || isBefore(deletedAt(this.live), write)) return undefined;
    return isBefore(deletedAt(write.response), write) ? undefined : { isSuspect: true };
  }

  private mayHaveBegun(write: Write, answer?: unknown): boolean {
    const began = deletedAt(this.live) ?? deletedAt(answer);
    // A kubelet only finishes the deletion of a Pod.
    return !isSweep(write) && write.program !== "kubelet" && (began === undefined || isDuring(began, write));
  }
}

/** Whether a delete is known to be no dry run. Only its body tells, so without that the answer is undefined. */
function isReal({ showsRequest }: Write): true | undefined {
  return showsRequest || undefined;
}

function isSweep({ userAgent, requester }: Write): boolean {
  return [userAgent, requester.user].some((name) => /[/:]namespace-controller$/.test(name));
}

/** When its deletion was asked for. `deletionTimestamp` is the end of the grace period. */
function deletedAt(object: unknown): string | undefined {
  const grace = valueAt(object, ["metadata", "deletionGracePeriodSeconds"]);
  const end = Date.parse(textAt(object, "metadata", "deletionTimestamp") ?? "");
  return new Date(end - (typeof grace === "number" ? grace * 1000 : 0)).toJSON() ?? undefined;
}
