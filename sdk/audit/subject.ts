import type { Examined, ReportedObject } from "../check/target";
import type { Finding } from "../drift/result";
import { groupBy } from "../kube/lookup";
import { authorshipOf, DOUBTS, type Case, type Conclusion, type Reach } from "./case";
import { Creation } from "./creation";
import { Deletion } from "./deletion";
import { Edit } from "./edit";
import { isBefore, isDuring, type Address, type Write } from "./event";

/** One examined object, with a case for each of its findings, and one for its creation or deletion. */
export class Subject {
  private readonly own?: Case;
  private readonly edits = new Map<Finding, Case>();
  /** What the log has shown under its name since it was created: this very object, or another. */
  readonly met = { itself: false, another: false };

  constructor(
    readonly examined: Examined,
    readonly address: Address,
  ) {
    const { reported, live, verdict, redactor } = examined;
    if (reported.status === "missing") this.own = new Deletion(address, live);
    if (reported.status === "undeclared" && live) this.own = new Creation(live);
    if (!verdict) return;
    // Findings are sorted by their masked paths. Those that share one keep the verdict's order.
    const byPath = groupBy(reported.drift, ({ path }) => path);
    for (const drift of verdict.drift) {
      const finding = byPath.get(redactor.path(drift))?.shift();
      if (finding) this.edits.set(finding, new Edit(drift, verdict));
    }
  }

  /** A write to its name. */
  see(write: Write): void {
    const { live } = this.examined;
    if (live) {
      const { uid, creationTimestamp } = live.metadata;
      const isAtCreation = isDuring(creationTimestamp, write);
      if (!isAtCreation && !isBefore(creationTimestamp, write)) return;
      const isItself = write.uid ? write.uid === uid : write.creates ? isAtCreation : undefined;
      this.met.itself ||= isItself === true;
      this.met.another ||= isItself === false && !isAtCreation;
      if (isItself === false) return;
    }
    this.own?.see(write);
    for (const edit of this.edits.values()) edit.see(write);
  }

  /** A write that does not name it: to its collection, its Namespace or its CRD. */
  seeAround(write: Write): void {
    const created = this.examined.live?.metadata.creationTimestamp;
    if (created === undefined || isDuring(created, write) || isBefore(created, write)) this.own?.see(write);
  }

  /** @param hasNamesake another cluster of the run has an object at the same address */
  annotated(reach: Reach, hasNamesake: boolean): ReportedObject {
    const { reported, live } = this.examined;
    const answer = (question: Case | undefined) => {
      const found: Conclusion = question?.conclude(reach) ?? { suspects: [] };
      const isUnsure = this.met.another ? !this.met.itself : hasNamesake && !live;
      const doubt = isUnsure ? "cluster" : found.doubt;
      const note = doubt && found.suspects.length > 0 ? DOUBTS[doubt] : undefined;
      return { authorship: authorshipOf({ ...found, doubt }), note };
    };
    const drift = reported.drift.map((finding) => {
      const { authorship, note } = answer(this.edits.get(finding));
      return { ...finding, ...authorship, ...(note && { note: [finding.note, note].filter(Boolean).join("; ") }) };
    });
    const { authorship, note } = answer(this.own);
    return { ...reported, ...authorship, drift, notices: note ? [...reported.notices, note] : reported.notices };
  }
}
