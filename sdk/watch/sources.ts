import { setTimeout as sleep } from "node:timers/promises";
import { deploymentsOf, isRelease, type ReportedObject, type Source } from "../check/target";
import { isOutage, messageOf } from "../cluster/errors";
import type { Settings } from "../drift/settings";
import { settingsOf } from "../diff/check-sources";
import type { CheckRequest } from "../diff/request";
import { SecretSet } from "../secrets/secret-set";
import { loadSource } from "../sources/load";
import type { SourceStreams } from "../sources/options";
import { isExpected } from "../validation/problems";
import { PinnedConnections } from "./connections";
import { rereadable, stampOfFiles } from "./files";
import type { Declarations } from "./ledger";
import { StackHistories } from "./stacks";

/** What the sources and the settings said at one time. */
export interface Reading {
  source: Source;
  policy: Settings;
}

export interface SourcesListener {
  /** An attempt has ended. There is no reading if it failed, or if no file had changed. */
  read(reading: Reading | undefined): void;
  crashed(error: unknown): void;
}

/** A file is read once it has stayed the same for this long, so that half of one is not taken for the whole. */
const QUIET_MS = 150;
const MOST_LOOKS = 20;
/** The pause between two readings is so many times some duration, within limits. */
const RESTS = {
  /** Something says that they have changed. The duration is the last reading's. */
  asked: { times: 2, leastMs: 200, mostMs: 10_000 },
  /** Nothing says so, but `pulumi state delete` and the like leave no sign. The duration is the same. */
  idle: { times: 500, leastMs: 600_000, mostMs: 3_600_000 },
  /** They, or some of their objects, cannot be read. The duration is how long that has been so. */
  failing: { times: 0.5, leastMs: 2000, mostMs: 30_000 },
};

/** The declarations, read again whenever they may have changed. */
export class Sources implements Declarations {
  readonly secrets = new SecretSet();
  readonly connections: PinnedConnections;
  triedAt = 0;
  readAt = 0;
  /** Why the last reading found nothing to watch, or failed. The one before a failure still stands. */
  failure?: string;
  private readonly streams: SourceStreams;
  private changedAt = -1;
  private askedAt = -1;
  private isReading = false;
  private hasReleases = false;
  private failingSince?: number;
  private last = { endedAt: 0, tookMs: 0, hasErrors: false };
  private files = { stamp: "", nextLookAt: 0 };
  private readonly stacks: StackHistories;
  private deploying = new Map<string, number>();

  constructor(
    private readonly request: CheckRequest,
    streams: SourceStreams,
    private readonly listener: SourcesListener,
  ) {
    this.streams = rereadable(streams);
    this.stacks = new StackHistories(request.sources, streams.signal);
    this.connections = new PinnedConnections(streams.signal, streams.onPluginStderr);
  }

  get mayHaveChanged(): boolean {
    return this.changedAt >= this.triedAt;
  }

  /** The first reading. It rejects for bad input, and a cluster that is out of reach is only a failure. */
  async open(): Promise<void> {
    this.files.stamp = stampOfFiles(this.request);
    await this.stacks.haveChanged();
    await this.attempt(isOutage);
  }

  deployingSince(object: ReportedObject): number | undefined {
    const times = deploymentsOf(object).flatMap((deployment) => this.deploying.get(deployment) ?? []);
    return times.length > 0 ? Math.max(...times) : undefined;
  }

  /** Asks for a new reading, in case the sources have changed. Unchanged files are not parsed again. */
  readAgain(): void {
    this.askedAt = performance.now();
    if (!this.isReading) this.serve().catch(this.listener.crashed);
  }

  /** Something says that they have changed. Until they are read, nothing new is told. */
  invalidate(): void {
    this.changedAt = performance.now();
    this.readAgain();
  }

  /** Checks whether a file has changed. With many files that is slow, so it gets at most 0.5% of the time. */
  lookAtFiles(): void {
    const startedAt = performance.now();
    if (startedAt < this.files.nextLookAt) return;
    if (stampOfFiles(this.request) !== this.files.stamp && !this.isReading) this.invalidate();
    const tookMs = performance.now() - startedAt;
    this.files.nextLookAt = tookMs < 5 ? 0 : startedAt + Math.min(200 * tookMs, 30_000);
  }

  /** @param isRefused a cluster does not take the credentials, so the kubeconfig may have newer ones */
  tick(isRefused: boolean): void {
    const { listener, last } = this;
    this.connections.renews = isRefused;
    this.lookAtFiles();
    this.stacks.haveChanged().then((haveChanged) => haveChanged && this.invalidate(), listener.crashed);
    const isFailing = isRefused || last.hasErrors || this.failure !== undefined;
    const now = performance.now();
    this.failingSince = isFailing ? (this.failingSince ?? now) : undefined;
    const idleEnd = this.hasRemoteParts ? this.restEnds(RESTS.idle) : Infinity;
    const dueAt = this.failingSince === undefined ? idleEnd : this.restEnds(RESTS.failing, now - this.failingSince);
    if (!this.isReading && now >= dueAt) this.invalidate();
  }

  private get hasRemoteParts(): boolean {
    const { stacks, releases, states } = this.request.sources;
    // The objects of a state's Release are in Helm's records.
    return stacks.length + releases.length > 0 || (states.length > 0 && this.hasReleases);
  }

  private restEnds({ times, leastMs, mostMs }: (typeof RESTS)["asked"], durationMs = this.last.tookMs): number {
    return this.last.endedAt + Math.min(Math.max(times * durationMs, leastMs), mostMs);
  }

  private async serve(): Promise<void> {
    const { signal } = this.streams;
    this.isReading = true;
    while (this.askedAt >= this.triedAt) {
      // Even a pause of 0 ms lets the requests of this turn share one reading.
      const isCheap = !this.hasRemoteParts && !this.mayHaveChanged;
      await sleep(isCheap ? 0 : Math.max(this.restEnds(RESTS.asked) - performance.now(), 0), undefined, { signal });
      const hasChanged = await this.awaitQuietFiles();
      const isKnown = !hasChanged && !this.hasRemoteParts && !this.mayHaveChanged && this.failure === undefined;
      await this.attempt(isExpected, isKnown);
    }
    this.isReading = false;
  }

  /** @param isKnown the last reading is still valid, so there is no need to parse anything */
  private async attempt(isSurvivable: (error: unknown) => boolean, isKnown = false): Promise<void> {
    const startedAt = performance.now();
    // A stack that is destroyed has been read, and its objects are not missing. But nothing is watched of it.
    const reasons: string[] = [];
    const onEmpty = this.triedAt > 0 ? (reason: string) => void reasons.push(reason) : undefined;
    let reading: Reading | undefined;
    try {
      reading = isKnown ? undefined : await this.load({ ...this.streams, onEmpty });
      [this.readAt, this.failure] = [startedAt, reasons.join(" ") || undefined];
    } catch (error) {
      if (!isSurvivable(error) || this.streams.signal?.aborted) throw error;
      this.failure = `The sources could not be read. ${messageOf(error)}`;
    }
    this.triedAt = startedAt;
    this.listener.read(reading);
  }

  /** @returns whether they have changed since they were last read */
  private async awaitQuietFiles(): Promise<boolean> {
    const before = this.files.stamp;
    for (let looks = 0; looks < MOST_LOOKS; looks++) {
      const stamp = stampOfFiles(this.request);
      if (stamp === this.files.stamp) break;
      this.files.stamp = stamp;
      this.changedAt = performance.now();
      await sleep(QUIET_MS, undefined, { signal: this.streams.signal });
    }
    return this.files.stamp !== before;
  }

  private async load(streams: SourceStreams): Promise<Reading> {
    const { request, connections, secrets } = this;
    const startedAt = performance.now();
    let source: Source | undefined;
    try {
      const policy = settingsOf(request, streams);
      source = await loadSource(request.sources, streams, policy, { connections, secrets });
      this.hasReleases = source.decided.some(isRelease);
      // A time of Helm's is by the wall clock.
      const since = (deployment: string, at: number | undefined): number =>
        at === undefined
          ? (this.deploying.get(deployment) ?? startedAt)
          : performance.now() - Math.max(Date.now() - at, 0);
      this.deploying = new Map([...source.underway].map(([deployment, at]) => [deployment, since(deployment, at)]));
      return { source, policy };
    } finally {
      connections.endReading(source !== undefined);
      const hasErrors = source?.decided.some(({ status }) => status === "error") ?? false;
      this.last = { endedAt: performance.now(), tookMs: performance.now() - startedAt, hasErrors };
    }
  }
}
