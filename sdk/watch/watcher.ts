import { setMaxListeners } from "node:events";
import { statSync } from "node:fs";
import { today } from "../check/judge-input";
import type { Examined, ReportedObject } from "../check/target";
import { expiryOf } from "../drift/expiry";
import { countByStatus, sortObjects } from "../report/report";
import { refuseUnreadableLogs, withUsers } from "../diff/audit-logs";
import type { CheckRequest } from "../diff/request";
import { pathIn, type SourceStreams } from "../sources/options";
import { CommandError, isExpected } from "../validation/problems";
import type { Context } from "./context";
import { DecidedObjects } from "./decided";
import { DeclaredObjects } from "./declared";
import type { Health, Watcher, WatchEvent } from "./events";
import { problemsOf } from "./health";
import { Ledger } from "./ledger";
import type { Lookout } from "./lookout";
import { Lookouts } from "./lookouts";
import { Outbox } from "./outbox";
import { Signals } from "./signals";
import { Sources, type Reading } from "./sources";

/** How often the clock is looked at: while some finding waits for a moment, and otherwise. */
const TICK_MS = { settling: 100, idle: 1000 };
/** How often each thing is done that no event asks for. */
const ROUNDS_MS = { errors: 5000, kinds: 60_000, evidence: 600_000 };
/** More than this many different warnings are not remembered, and may be given again. */
const MOST_WARNINGS = 1000;

/** Rejects for bad input, such as a file that cannot be read. Later failures are `error` events. */
export async function startWatcher(request: CheckRequest, streams: SourceStreams): Promise<Watcher> {
  refuseUnreadableLogs(request);
  const pipe = request.auditLogs.find((file) => file === "-" || !statSync(pathIn(request.sources, file)).isFile());
  if (pipe !== undefined)
    throw new CommandError(`A watcher reads its audit log again and again, so ${pipe} will not do. Give a file.`);
  streams.signal?.throwIfAborted();
  const watcher = new ClusterWatcher(request, streams);
  await watcher.start();
  return watcher;
}

/** Joins the parts: the sources say what to watch, the feeds what to judge, and the ledger what to tell. */
class ClusterWatcher implements Watcher {
  private readonly ending = new AbortController();
  private readonly context: Context;
  private readonly outbox = new Outbox((examined) => this.withUsers(examined));
  private readonly declared: DeclaredObjects;
  private readonly decided: DecidedObjects;
  private readonly lookouts: Lookouts;
  private readonly signals: Signals;
  private isReady = false;
  private problems = new Map<string, string>();
  private expiries: number[] = [];
  private readonly lastRounds = { errors: 0, kinds: 0, evidence: 0 };
  private timer?: NodeJS.Timeout;
  private tickAt = Infinity;

  constructor(request: CheckRequest, given: SourceStreams) {
    const { signal } = this.ending;
    setMaxListeners(0, signal);
    given.signal?.addEventListener("abort", () => this.stop({}), { signal });
    const streams = { ...given, signal, warn: withoutRepeats(given.warn) };
    const crashed = (error: unknown): void => this.stop({ error });
    const sources = new Sources(request, streams, { read: (reading) => this.take(reading), crashed });
    const ledger = new Ledger(sources, ({ key, examined, ...news }) =>
      this.outbox.add({
        event: { ...news, time: today() },
        key,
        examined: request.auditLogs.length > 0 ? examined : undefined,
      }),
    );
    this.context = {
      ...{ request, streams, signal, sources, ledger, crashed },
      isReady: () => this.isReady,
      changed: () => this.tickWithin(TICK_MS.settling),
    };
    this.declared = new DeclaredObjects(this.context);
    this.decided = new DecidedObjects(this.context);
    this.lookouts = new Lookouts(this.context);
    this.signals = new Signals(this.context);
  }

  async start(): Promise<void> {
    const { sources, signal } = this.context;
    try {
      for (const round of ["errors", "kinds", "evidence"] as const) this.lastRounds[round] = performance.now();
      await sources.open();
    } catch (error) {
      // A stop during the first reading is no failure: there are just no events.
      if (signal.aborted) return;
      this.stop({});
      throw error;
    }
  }

  async *[Symbol.asyncIterator](): AsyncIterator<WatchEvent> {
    try {
      yield* this.outbox.events();
    } finally {
      this.stop({});
    }
  }

  health(): Health {
    const stopped = this.context.signal.aborted ? ["The watcher has stopped."] : [];
    return { isReady: this.isReady, problems: [...stopped, ...this.problems.values()] };
  }

  objects(): ReportedObject[] {
    if (!this.isReady) return [];
    const { ledger, request, sources } = this.context;
    const objects = [...ledger.objects()].map(([key, object]): ReportedObject => {
      // A finding stands until it is seen to be gone. That an object is clean does not.
      const blindness = request.failing.has(object.status) ? undefined : this.declared.blindnessOf(key);
      return blindness === undefined ? object : { ...object, status: "error", error: sources.secrets.mask(blindness) };
    });
    return sortObjects(objects);
  }

  private get parts(): (DeclaredObjects | Lookout)[] {
    return [this.declared, ...this.lookouts.all];
  }

  private take(reading: Reading | undefined): void {
    if (this.context.signal.aborted) return;
    if (reading) {
      this.declared.declare(reading);
      this.lookouts.declare(reading);
      const { parts } = this;
      this.decided.declare(reading.source, (key) => parts.some((part) => part.has(key)));
      this.signals.declare(reading);
      const { ignore = [] } = reading.policy;
      const coming = ignore.map(({ until }) => expiryOf(until ?? "")).filter((time) => time > Date.now());
      // One that has passed since the last tick is still due.
      this.expiries = [...this.expiries.filter((time) => time <= Date.now()), ...coming];
      if (this.isReady) this.declared.warnOfRules();
    }
    this.context.ledger.review(true);
    this.context.changed();
  }

  private tickWithin(ms: number): void {
    if (this.context.signal.aborted || this.tickAt <= performance.now() + ms) return;
    clearTimeout(this.timer);
    this.tickAt = performance.now() + ms;
    this.timer = setTimeout(() => {
      this.tickAt = Infinity;
      try {
        this.tick();
      } catch (error) {
        this.stop({ error });
      }
    }, ms);
  }

  private tick(): void {
    const { declared, lookouts, context } = this;
    const { sources, ledger } = context;
    const isDue = (round: keyof typeof ROUNDS_MS): boolean => {
      const isOver = performance.now() >= this.lastRounds[round] + ROUNDS_MS[round];
      if (isOver) this.lastRounds[round] = performance.now();
      return isOver;
    };
    sources.tick(declared.feeds.some(({ failure }) => failure?.status === 401 || failure?.reason === "Kubeconfig"));
    declared.tick();
    ledger.review(false);
    if (this.expiries.some((time) => time <= Date.now())) this.expireRules();
    const groups = this.signals.takeChangedGroups();
    if (groups.size > 0) declared.recheckGroups(groups);
    if (groups.size > 0 && ledger.errors.size > 0) sources.invalidate();
    if (groups.size > 0 || isDue("kinds")) for (const lookout of lookouts.all) lookout.discover();
    if (isDue("errors")) for (const part of this.parts) part.recheckErrors();
    if (isDue("evidence")) for (const part of this.parts) part.recheckEvidence();
    this.tellHealth();
    if (!this.isReady) this.tellReady();
    this.tickWithin(ledger.isSettling ? TICK_MS.settling : TICK_MS.idle);
  }

  private expireRules(): void {
    this.expiries = this.expiries.filter((time) => time > Date.now());
    this.declared.recheckIgnored();
    this.declared.warnOfRules();
    for (const lookout of this.lookouts.all) lookout.relist();
    // A release's own entry is judged as it is read.
    this.context.sources.invalidate();
  }

  private tellHealth(): void {
    const { declared, lookouts, outbox } = this;
    const { sources, ledger } = this.context;
    const found = problemsOf({
      sources: sources.failure,
      readers: [...declared.feeds, ...lookouts.all.flatMap(({ readers }) => readers)],
      objects: [...ledger.errors].flatMap(([key, object]) => (declared.isUnjudged(key) ? [] : object)),
    });
    const problems = new Map([...found].map(([key, message]) => [key, sources.secrets.mask(message)]));
    for (const [key, message] of problems)
      if (!this.problems.has(key)) outbox.add({ event: { event: "error", time: today(), message } });
    if (problems.size === 0 && this.problems.size > 0) outbox.add({ event: { event: "recovered", time: today() } });
    this.problems = problems;
  }

  /** After the errors, so that a reader who waits for `ready` knows what it is worth. */
  private tellReady(): void {
    const { declared, outbox } = this;
    const { ledger, request } = this.context;
    const hasPassed = this.parts.every((part) => part.hasPassed) && !ledger.isSettling;
    if (hasPassed && ledger.errors.size < ledger.size) {
      this.isReady = true;
      declared.warnOfRules();
      declared.warnOfWrongClusters();
      outbox.open({ event: "ready", time: today(), summary: countByStatus(this.objects(), request.undeclared) });
    }
  }

  /** A log that cannot be read now must not keep the finding back. */
  private async withUsers(examined: Examined[]): Promise<ReportedObject[]> {
    const { request, streams, signal } = this.context;
    try {
      return await withUsers(examined, request, streams, Date.now());
    } catch (error) {
      if (!signal.aborted && !isExpected(error)) throw error;
      if (!signal.aborted && isExpected(error)) streams.warn(error.message);
      return [];
    }
  }

  private stop(ending: { error?: unknown }): void {
    if (this.ending.signal.aborted) return;
    this.ending.abort();
    clearTimeout(this.timer);
    for (const part of [...this.parts, this.signals]) part.stop();
    this.outbox.end(ending);
  }
}

function withoutRepeats(warn: (message: string) => void): (message: string) => void {
  const given = new Set<string>();
  return (message) => {
    if (given.has(message)) return;
    if (given.size >= MOST_WARNINGS) given.clear();
    given.add(message);
    warn(message);
  };
}
