import type { Examined, ReportedObject } from "../check/target";
import { isForeign } from "../drift/field-managers";
import type { Judged } from "../drift/judge/verdict";
import type { Status } from "../drift/result";
import { digestOf } from "./essence";

/** One thing to tell of an object: an edit, or that the object is missing or undeclared. */
export interface Finding {
  /** The same for the same edit. It rests on unmasked values, so that a Secret's second edit is news too. */
  id: string;
  /** As the report has it. Empty for the object as a whole. */
  path: string;
  /** Absent where nothing shows that it is not the deployer's work, as for a removal. */
  writer?: "person" | "other";
}

/** What there is to tell of an object. Neither a time nor a note nor a declared value makes an old edit news. */
export function findingsOf(
  { reported, verdict, redactor, live }: Pick<Examined, "reported"> & Partial<Examined>,
  failing: ReadonlySet<Status>,
): Finding[] {
  const { status } = reported;
  if (!failing.has(status) || status === "error") return [];
  const ofJudged = (judged: Judged<"drift" | "pending">): Finding => {
    const manager = judged.is === "drift" && judged.manager && isForeign(judged.manager) ? judged.manager : undefined;
    return {
      id: digestOf([judged.is, judged.path, judged.change, judged.live, manager?.name]),
      path: redactor?.path(judged) ?? "",
      writer: manager && (manager.role === "person" ? "person" : "other"),
    };
  };
  const withPending = <T, P>(of: { drift: T[]; pending: P[] }) => [
    ...of.drift,
    ...(failing.has("pending") ? of.pending : []),
  ];
  const edits = verdict ? withPending(verdict).map(ofJudged) : withPending(reported).map(ofRelease);
  const isOfWhole = edits.length === 0 || (status !== "drifted" && status !== "pending");
  // An object that is created again under the same name is another one.
  return isOfWhole ? [{ id: `${status} ${status === "undeclared" ? live?.metadata.uid : ""}`, path: "" }] : edits;
}

/** A release's values are masked before a watcher sees them, so the time tells one revision from the next. */
function ofRelease({ path, change, live, at }: ReportedObject["drift"][number]): Finding {
  return { id: digestOf([path, change, live, at]), path };
}
