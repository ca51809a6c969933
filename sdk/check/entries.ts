import type { Judged } from "../drift/judge/verdict";
import type { Finding } from "../drift/result";
import { refOf, type Location, type ObjectRef } from "../kube/object";
import type { Path } from "../kube/path";
import { parsePathPattern } from "../kube/path-pattern";
import { compareText } from "../kube/text-order";
import type { CheckedSource } from "./check-all";
import { findingOf } from "./results";
import { reportedTarget, type CheckedTarget, type ReportedObject, type Source } from "./target";

// A run's results in the form from which a user picks some, to repair or to accept.

/** Where a difference is. Only `printed` is masked. */
export interface Place {
  printed: string;
  path: Path;
  declaredAt: Location;
}

export interface Edit extends Place {
  finding: Finding;
  /** Absent for a change to a Helm release itself. */
  judged?: Judged<"drift">;
}

/** One object of a report. */
export interface Entry {
  /** Not masked. */
  ref: ObjectRef;
  reported: ReportedObject;
  /** Absent where nothing was compared. */
  checked?: CheckedTarget;
  /** Its findings, unless the whole object is the finding. */
  edits: Edit[];
}

export interface Choice {
  entry: Entry;
  /** Without it, the object as a whole. */
  edits?: Edit[];
}

export function entriesOf({ decided }: Source, { checked }: CheckedSource): Entry[] {
  return [...decided.map((reported) => bareEntry(reported)), ...checked.map(checkedEntry)];
}

/** An entry that has no verdict. */
export function bareEntry(reported: ReportedObject, ref: ObjectRef = reported): Entry {
  return { ref, reported, edits: reported.drift.map((finding) => ({ ...placeOfFields(finding.path), finding })) };
}

/** The place of a printed path that has no list items, as those of a release have not. */
export function placeOfFields(printed: string): Place {
  const path = parsePathPattern(printed).flatMap((step) => ("field" in step ? step.field : []));
  return { printed, path, declaredAt: path };
}

function checkedEntry(checked: CheckedTarget): Entry {
  const { declared, result, verdict, redactor } = checked;
  const edits = (result.status === "drifted" ? (verdict?.drift ?? []) : []).map((judged): Edit => {
    const finding = findingOf(judged, redactor);
    return { printed: finding.path, path: judged.path, declaredAt: judged.declaredAt, finding, judged };
  });
  edits.sort((a, b) => compareText(a.printed, b.printed));
  return { ref: refOf(declared), reported: reportedTarget(checked), checked, edits };
}
