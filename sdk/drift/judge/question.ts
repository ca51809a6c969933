import type { Difference } from "../compare/compare";
import { isForeign, ownersOf, type FieldManager } from "../field-managers";
import { isUnchanged, type Past } from "../history";
import type { WriteContext } from "../known/known-write";
import { isDebugContainer } from "../known/unsafe-repairs";
import { authorsOf, cannotBeEdited, isInManagedFields, mayBeScaled, ownsOnlyZeros } from "./attribution";
import type { Inquiry } from "./inquiry";
import type { Answer } from "./verdict";

/**
 * Where managedFields point.
 * - `foreign`: to someone other than the deployer.
 * - `peer`: to another Pulumi resource.
 * - `deployment`: to the deployer, or to admission, which leaves no owner.
 * - `scale`: nowhere, as after some writes through `scale`.
 * - `none`: nowhere, as after a removal.
 */
type Trace = "foreign" | "peer" | "deployment" | "scale" | "none";

/** One difference, with what managedFields say of it. */
export interface Question extends WriteContext {
  inquiry: Inquiry;
  /** All owners of the place. */
  owners: FieldManager[];
  /** The one of `authors` that a finding names. */
  author?: FieldManager;
  trace: Trace;
  /** An edit here would have left an owner. */
  isRecorded: boolean;
}

/** One named step of the judge. docs/drift.md lists them. */
export interface Rule {
  id: string;
  /** Anything false passes the question on to the next rule. */
  answer(question: Question): Answer | false | undefined;
}

const MOST_SUSPECT_FIRST: FieldManager["role"][] = ["person", "script", "tool", "unknown"];

export function questionOf(difference: Difference, inquiry: Inquiry): Question {
  const { managers, input } = inquiry;
  const { declared, live } = input;
  const hasNoOwner = difference.change === "reordered" && difference.atomicFrom === Infinity;
  const owners = hasNoOwner ? [] : ownersOf(managers, difference).filter((it) => !ownsOnlyZeros(it, difference));
  const writers = substituterOf(difference, inquiry) ?? authorsOf(difference, owners, inquiry);
  const authors = writers.filter(isForeign);
  const author = authors.length > 0 ? mostSuspect(authors) : undefined;
  const isRecorded = isInManagedFields(difference, inquiry);
  const question: Question = {
    inquiry,
    difference,
    declared,
    live,
    managers,
    owners,
    authors,
    author,
    isRecorded,
    trace: "none",
  };
  question.trace = TRACES.find((rule) => rule[1](question, writers))?.[0] ?? "none";
  return question;
}

function mostSuspect(authors: readonly FieldManager[]): FieldManager | undefined {
  const role = MOST_SUSPECT_FIRST.find((each) => authors.some((author) => author.role === each));
  return authors.find((author) => author.role === role);
}

/** A removal has no owner, but what a controller has put in its place does. */
function substituterOf(difference: Difference, { substitutions, managers }: Inquiry): FieldManager[] | undefined {
  const addition = difference.change === "removed" ? substitutions.get(difference) : undefined;
  const owners = addition ? ownersOf(managers, addition) : [];
  return owners.length > 0 && owners.every(({ role }) => role === "unknown" || role === "script") ? owners : undefined;
}

/** The first that applies. */
const TRACES: [Trace, (facts: Omit<Question, "trace">, writers: FieldManager[]) => boolean][] = [
  ["foreign", ({ authors }) => authors.length > 0],
  ["none", ({ difference, live }) => isDebugContainer(difference, live)],
  [
    "scale",
    ({ difference, live, inquiry }, writers) =>
      writers.length === 0 &&
      mayBeScaled(difference, live) &&
      !cannotBeEdited(difference, live) &&
      // One replica is also the default, which a declaration may only now be replacing.
      (difference.live !== 1 || isUnchanged(pastOf({ difference, inquiry }))),
  ],
  ["peer", (_, writers) => writers.length > 0 && writers.every(({ role }) => role === "peer")],
  ["deployment", (_, writers) => writers.length > 0],
  ["none", ({ isRecorded }) => !isRecorded],
  ["deployment", ({ difference: { change } }) => change === "added" || change === "changed"],
  // A removed or moved item has no owner, so it was admission only if the spec cannot have been edited since.
  ["deployment", ({ difference, live, inquiry }) => inquiry.hasDeployer && cannotBeEdited(difference, live)],
];

/** An addition has no place in the declaration, whose past could tell. */
export function pastOf({ difference, inquiry }: Pick<Question, "difference" | "inquiry">): Past {
  return difference.change === "added" ? "unknown" : inquiry.pastOf(difference);
}

/** Where the guard keeps a live value, an update sends that value, and so Pulumi comes to own a place that had no owner. */
export function mayBeHeld(question: Question): boolean {
  return question.trace === "deployment" && question.difference.change === "changed" && pastOf(question) === "recorded";
}

/** A label, an annotation, a finalizer or an owner, of the object or of a template in it. */
export function isMetadata({ path }: Difference): boolean {
  return (
    path[0] === "metadata" ||
    (path.at(-3) === "metadata" && ["labels", "annotations"].some((name) => path.at(-2) === name))
  );
}
