import type { Examined, Provenance, ReportedObject } from "../check/target";
import type { Finding } from "./findings";
import { waitFor, type Situation, type Wait } from "./waiting";

/** An object as it was just judged. */
export interface Sighting {
  reported: ReportedObject;
  findings: Finding[];
  /** It says nothing about earlier findings, as when the object could not be read. */
  isInconclusive?: boolean;
  /** When the change was seen that led to this. */
  seenAt: number;
  settlesAt?: number;
  hasDeployerWritten?: boolean;
  /** For an audit log. It is dropped once the findings are told. */
  examined?: Examined;
}

export interface News {
  event: "drift" | "resolved";
  key: string;
  object: ReportedObject;
  examined?: Examined;
}

/** What the ledger asks of the sources. */
export interface Declarations extends Pick<Situation, "triedAt" | "readAt"> {
  readonly mayHaveChanged: boolean;
  deployingSince(object: ReportedObject): number | undefined;
  readAgain(): void;
}

interface Account {
  /** The object as the report has it. */
  shown?: ReportedObject;
  told: readonly Finding[];
  /** When each finding that waits was first seen. */
  heldSince?: ReadonlyMap<string, number>;
}

/** A deployment that never pauses must not keep a person's edit back for longer. */
const LONGEST_SETTLING_MS = 10_000;
const NONE: readonly Finding[] = [];

/** What has been told of each object, so that each change of its findings is told once, and no deployment at all. */
export class Ledger {
  /** The objects whose last check failed, with why. */
  readonly errors = new Map<string, ReportedObject>();
  private readonly accounts = new Map<string, Account>();
  private readonly waiting = new Map<string, { sighting: Sighting; wait: Wait }>();

  constructor(
    private readonly sources: Declarations,
    private readonly tell: (news: News) => void,
  ) {}

  /** Some findings wait only for a moment. */
  get isSettling(): boolean {
    return [...this.waiting.values()].some(({ wait }) => !wait.isLong);
  }

  get size(): number {
    return this.accounts.size;
  }

  *objects(): Iterable<[key: string, ReportedObject]> {
    for (const [key, { shown }] of this.accounts) if (shown) yield [key, shown];
  }

  /** What is shown, and what waits to be. */
  *sightings(): Iterable<[key: string, ReportedObject]> {
    yield* this.objects();
    for (const [key, { sighting }] of this.waiting) yield [key, sighting.reported];
  }

  note(key: string, sighting: Sighting): void {
    const earlier = this.waiting.get(key)?.sighting;
    // An object that changes all the time must not wait for ever. Only what may be a deployment starts the wait again.
    const known = new Set(earlier?.findings.map(({ id }) => id));
    const hasNewDoubt = sighting.findings.some(({ id, writer }) => !writer && !known.has(id));
    const hasDeployerWritten = sighting.hasDeployerWritten || earlier?.hasDeployerWritten;
    const seenAt = earlier && !hasNewDoubt && !sighting.hasDeployerWritten ? earlier.seenAt : sighting.seenAt;
    const settlesAt = Math.max(sighting.settlesAt ?? 0, earlier?.settlesAt ?? 0);
    this.decide(key, { ...sighting, seenAt, settlesAt, hasDeployerWritten });
  }

  /** The object is declared in another place now, which is no news. */
  amend(key: string, provenance: Provenance): void {
    const account = this.accounts.get(key);
    if (account?.shown) account.shown = { ...account.shown, ...provenance };
  }

  /** The object's declaration has changed, so what waits was judged against the wrong one. */
  withdraw(key: string): void {
    this.waiting.delete(key);
  }

  /** The object is no longer looked at. The notice says why, if it had findings. */
  close(key: string, notice: string): void {
    const { shown, told = NONE } = this.accounts.get(key) ?? {};
    for (const map of [this.accounts, this.waiting, this.errors]) map.delete(key);
    if (!shown || told.length === 0) return;
    const object: ReportedObject = {
      ...shown,
      status: "clean",
      by: undefined,
      at: undefined,
      drift: [],
      pending: [],
      notices: [notice],
    };
    this.tell({ event: "resolved", key, object });
  }

  /** Decides again on what waits: on all of it after a reading of the sources, and otherwise on what is due. */
  review(isAfterReading: boolean): void {
    const now = performance.now();
    for (const [key, { sighting, wait }] of [...this.waiting])
      if (isAfterReading || (wait.until !== "read" && wait.until <= now)) this.decide(key, sighting);
  }

  private decide(key: string, sighting: Sighting): void {
    const { reported, findings } = sighting;
    const account = this.accounts.get(key) ?? { told: NONE };
    this.accounts.set(key, account);
    this.waiting.delete(key);
    if (reported.status === "error") this.errors.set(key, reported);
    else this.errors.delete(key);
    if (sighting.isInconclusive && account.told.length > 0) return;

    const told = new Set(account.told.map(({ id }) => id));
    const situation = this.situationOf(sighting, told);
    const { now, news } = situation;
    const wait = waitFor(situation);
    const heldSince = wait && new Map(news.map(({ id }) => [id, account.heldSince?.get(id) ?? now]));
    account.heldSince = heldSince;
    if (!wait) return this.settle(key, account, sighting);
    this.waiting.set(key, { sighting, wait });
    if (wait.until === "read") this.sources.readAgain();
    const isCertain = ({ id, writer }: Finding): boolean =>
      writer === "person" && (wait.isLong || now >= (heldSince?.get(id) ?? now) + LONGEST_SETTLING_MS);
    if (news.some(isCertain)) {
      const certain = findings.filter((it) => told.has(it.id) || isCertain(it));
      this.settle(key, account, withOnly(certain, sighting));
    }
    if (account.told.length === 0)
      account.shown = { ...reported, status: "pending", drift: [], notices: ["A deployment may be under way."] };
  }

  private situationOf(sighting: Sighting, told: ReadonlySet<string>): Situation {
    const { reported, findings, seenAt, settlesAt = 0, hasDeployerWritten = false } = sighting;
    const { sources } = this;
    return {
      now: performance.now(),
      news: findings.filter(({ id }) => !told.has(id)),
      seenAt,
      settlesAt,
      mayBeOutdated: hasDeployerWritten || sources.mayHaveChanged,
      triedAt: sources.triedAt,
      readAt: sources.readAt,
      deployingSince: findings.length > 0 ? sources.deployingSince(reported) : undefined,
    };
  }

  private settle(key: string, account: Account, { reported, findings, examined }: Sighting): void {
    const ids = new Set(findings.map(({ id }) => id));
    const isSame = findings.length === account.told.length && account.told.every(({ id }) => ids.has(id));
    [account.shown, account.told] = [reported, findings.length > 0 ? findings : NONE];
    if (isSame) return;
    if (findings.length === 0) this.tell({ event: "resolved", key, object: reported });
    else this.tell({ event: "drift", key, object: reported, examined });
  }
}

function withOnly(findings: Finding[], sighting: Sighting): Sighting {
  const paths = new Set(findings.map(({ path }) => path));
  const reported = { ...sighting.reported, drift: sighting.reported.drift.filter(({ path }) => paths.has(path)) };
  return { ...sighting, findings, reported, examined: undefined };
}
