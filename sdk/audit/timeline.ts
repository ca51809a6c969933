import type { Requester } from "../drift/result";
import type { Span, Write } from "./event";

/** What one write means for one fact, such as that a label has its live value, or that an object is deleted. */
export interface Effect {
  /** Whether the fact held afterwards. Absent where the log does not tell. */
  after?: boolean;
  /** The write may be what brought the fact about. */
  isSuspect: boolean;
  /** The fact cannot have held before, as when the object is created. */
  isFresh?: boolean;
  /** The write changed this very thing, so the cause is not older than the log. */
  isChange?: boolean;
}

export type Step = Effect & Span & { requester: Requester };

export interface Causes {
  /** The writes that may be the last to have brought the fact about. */
  suspects: Step[];
  /** The cause may also be a write from before the log, or one that had to be forgotten. */
  mayBeEarlier: boolean;
  /** A body shows that the fact held when the log ended. */
  isShown: boolean;
}

const MOST_STEPS = 256;

/** The writes that bear on one fact. They may come in any order and more than once, and only so many are kept. */
export class Timeline {
  private steps: Step[] = [];
  /** The last write before which nothing matters. */
  private start?: Step;
  /** Where steps were dropped for telling nothing new, by their `after`. */
  private readonly folded = new Map<boolean | undefined, Span>();
  private forgottenUntil = -Infinity;
  /** Until then, a write that is not in the log may lie between any two that are. */
  private gapsUntil = -Infinity;

  add({ from, to, requester }: Pick<Write, "from" | "to" | "requester">, effect: Effect | undefined): void {
    if (!effect || (this.start && to < this.start.from)) return;
    const step = { from, to, requester, ...effect };
    for (const [after, span] of this.folded) {
      // They were dropped as repetitions. After a different write among them, they may not have been.
      const matters = (after !== step.after || step.isFresh) && from <= span.to && to >= span.from;
      if (matters) this.forgottenUntil = Math.max(this.forgottenUntil, span.to);
    }
    if ((step.after === false || step.isFresh) && from >= (this.start?.from ?? -Infinity)) this.start = step;
    if (step.after !== false && this.steps.push(step) > MOST_STEPS) this.fold();
  }

  /** A write that is not in the log, though other evidence gives its time. */
  addUnlogged(at: number, after?: false): void {
    this.add({ from: at, to: at, requester: { user: "", at: "" } }, { after, isSuspect: false });
  }

  /** Any number of writes may be lacking before this time. Call it once all others are added. */
  allowGapsUntil(at: number): void {
    this.gapsUntil = Math.max(this.gapsUntil, at);
    const echoes = this.folded.get(true);
    if (echoes && echoes.from <= at) this.forgottenUntil = Math.max(this.forgottenUntil, Math.min(echoes.to, at));
  }

  /** @param isWhole the log starts before the fact can have come about */
  causes(isWhole = false): Causes {
    const all = this.withoutEchoes();
    const steps = all.flatMap(({ step, isEcho }) => (isEcho ? [] : [step]));
    const anchors = [this.start, ...steps.filter((step) => step.isChange)];
    return {
      suspects: steps.filter((step) => step.isSuspect),
      mayBeEarlier:
        !(isWhole && this.forgottenUntil < 0) && !anchors.some((step) => step && step.from > this.forgottenUntil),
      isShown: all.at(-1)?.step.after === true,
    };
  }

  /** In order. An echo is a write that began when the fact held already. Writes that overlap have no order. */
  private withoutEchoes(): { step: Step; isEcho: boolean }[] {
    const { start } = this;
    const current = this.steps.filter((step) => !start || step.to >= start.from);
    const unique = new Map(current.map((step) => [`${step.from} ${step.to} ${keyOf(step)}`, step]));
    let heldSince = Infinity;
    return [...unique.values()]
      .sort((a, b) => a.from - b.from)
      .map((step) => {
        const isEcho = heldSince < step.from && this.gapsUntil < step.from;
        if (!step.after) heldSince = Infinity;
        else if (!start || step.isFresh || step.from > start.to) heldSince = Math.min(heldSince, step.to);
        return { step, isEcho };
      });
  }

  /** Makes room in three ways, each of which loses more than the one before. */
  private fold(): void {
    for (const [after, span] of this.folded) if (this.start && span.to < this.start.from) this.folded.delete(after);
    this.steps = this.withoutRepetitions();
    if (this.steps.length > MOST_STEPS / 2) this.steps = this.withoutWitnesses();
    const forgotten = this.steps.splice(0, this.steps.length - MOST_STEPS / 2);
    this.forgottenUntil = Math.max(this.forgottenUntil, ...forgotten.map((step) => step.to));
  }

  /** Drops the echoes. Of a run of writes with no bodies, it keeps the first, and the last of each requester. */
  private withoutRepetitions(): Step[] {
    const kept = new Set<Step>();
    const latest = new Map<string, Step>();
    let first: Step | undefined;
    for (const { step, isEcho } of this.withoutEchoes()) {
      kept.add(step);
      if (!first || first.after !== step.after) {
        first = step;
        latest.clear();
        continue;
      }
      const needless = step.after ? isEcho && step : latest.get(keyOf(step));
      if (!step.after) latest.set(keyOf(step), step);
      if (!needless) continue;
      kept.delete(needless);
      this.noteFolded(step.after, first, step);
    }
    return [...kept];
  }

  /** Keeps the suspects and both ends. What is left in between must clear nobody. */
  private withoutWitnesses(): Step[] {
    const { steps } = this;
    const kept = steps.slice(0, -1).filter((step, at) => at === 0 || step.isSuspect || step.isChange);
    for (const step of steps) this.noteFolded(undefined, step, step);
    return [...kept.map((step) => ({ ...step, after: undefined })), ...steps.slice(-1)];
  }

  private noteFolded(after: boolean | undefined, first: Span, last: Span): void {
    const { from, to } = this.folded.get(after) ?? first;
    this.folded.set(after, { from: Math.min(from, first.from), to: Math.max(to, last.to) });
  }
}

function keyOf({ requester, after, isSuspect, isChange }: Step): string {
  return JSON.stringify([requester.user, requester.impersonatedBy, after, isSuspect, isChange]);
}
