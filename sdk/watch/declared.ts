import type { Checked } from "../check/checker";
import { shareSecretsOf } from "../check/declaration";
import { examinedTarget, type Target } from "../check/target";
import { presenceOf, unrecognizedAmong, type Presence } from "../check/unrecognized";
import type { Cluster } from "../cluster/cluster";
import { Snapshot } from "../cluster/snapshot";
import { warnOfUnrecognized } from "../diff/check-sources";
import { computedIn } from "../kube/lookup";
import { groupOf, leavesOf, refOf, type KubeObject } from "../kube/object";
import { warnOfRules } from "../diff/rule-warnings";
import { Checkers } from "./checkers";
import type { Context } from "./context";
import { deployersWrites, isJustByPulumi } from "./deployers";
import { digestOf } from "./essence";
import type { Feed } from "./feed";
import { findingsOf } from "./findings";
import { namespacedName, uniqueKeyOf } from "./keys";
import { Mirrors } from "./mirrors";
import { WorkQueue } from "./queue";
import type { Reading } from "./sources";
import { settlingTime } from "./waiting";

/** One declaration of an object. A changed declaration is a new entry under the same key. */
interface Entry {
  key: string;
  target: Target;
  digest: string;
  /** When the object's last change was seen. */
  seenAt: number;
  /** Absent for what the first reading declared. */
  declaredAt?: number;
  /** Absent until it is judged, and again when its feed has recovered from what made that fail. */
  last?: Presence & {
    writes: readonly string[];
    /** What the result rests on, beside the object and its declaration. */
    restsOnRules: boolean;
    restsOnEvidence: boolean;
    /** Set while its checks fail. */
    failing?: { since: number; retryAt: number };
  };
}

/** A check that fails is tried again after half as long as it has been failing, or at the latest after this. */
const LONGEST_RETRY_MS = 300_000;

/** The declared objects: each is judged when it changes, or when its declaration does. */
export class DeclaredObjects {
  private entries = new Map<string, Entry>();
  private policy?: Reading["policy"];
  private knownSecrets = 0;
  private readonly mirrors: Mirrors<Entry>;
  private readonly checkers: Checkers;
  private readonly queue: WorkQueue<Entry>;
  /** One result of each kind, for the warnings about rules. */
  private readonly samples = new Map<string, Pick<Checked, "declared" | "schema">>();

  constructor(private readonly context: Context) {
    this.checkers = new Checkers(context);
    this.queue = new WorkQueue((entries) => this.judge(entries), context);
    this.queue.isPaused = true;
    this.mirrors = new Mirrors({
      changed: (entry, live) => this.changed(entry, live),
      passed: (object) => this.passed(object),
      turned: (entries) => this.turned(entries),
      crashed: context.crashed,
    });
  }

  get feeds(): Feed[] {
    return this.mirrors.all.flatMap(({ coverage }) => coverage.feeds);
  }

  /** Every object has been judged at least once. */
  get hasPassed(): boolean {
    return [...this.entries.values()].every(({ last }) => last);
  }

  has(key: string): boolean {
    return this.entries.has(key);
  }

  /** Its last result says nothing of how things are now. */
  isUnjudged(key: string): boolean {
    return this.entries.has(key) && !this.entries.get(key)?.last;
  }

  /** Why an object's changes would not be seen now. */
  blindnessOf(key: string): string | undefined {
    const entry = this.entries.get(key);
    return entry && this.mirrors.feedOf(entry.target)?.failure?.message;
  }

  /** Takes a new reading of the sources. Only what it changes is judged again. */
  declare({ source, policy }: Reading): void {
    const { ledger, sources } = this.context;
    const [earlier, earlierPolicy, now] = [this.entries, this.policy, performance.now()];
    [this.entries, this.policy] = [new Map(), policy];
    const changed: Entry[] = [];
    for (const target of source.targets) {
      const key = uniqueKeyOf(refOf(target.declaration.object), target.provenance, this.entries);
      const [digest, known] = [digestOf(target.declaration), earlier.get(key)];
      const isSame = known?.digest === digest && known.target.cluster === target.cluster;
      const declaredAt = earlierPolicy && known?.digest !== digest ? now : undefined;
      const entry = isSame ? Object.assign(known, { target }) : { key, target, digest, seenAt: now, declaredAt };
      this.entries.set(key, entry);
      if (isSame) ledger.amend(key, target.provenance);
      else changed.push(entry);
    }
    this.mirrors.want(this.entries.values());
    for (const entry of changed) {
      shareSecretsOf(sources.secrets, entry.target.declaration);
      ledger.withdraw(entry.key);
      this.mirrors.of(entry.target)?.distrust(namespacedName(entry.target.declaration.object));
      if (this.mirrors.feedOf(entry.target)?.hasTried) this.queue.add(entry);
    }
    if (earlierPolicy && digestOf(policy) !== digestOf(earlierPolicy)) this.recheck(() => true);
  }

  /** An ignore rule has expired. */
  recheckIgnored(): void {
    this.recheck(({ last }) => last?.restsOnRules ?? true);
  }

  /** An autoscaler, a LimitRange or a webhook can come or go with no change to the object that it explains. */
  recheckEvidence(): void {
    this.forgetSchemas(() => true);
    this.recheck(({ last }) => last?.restsOnEvidence ?? false);
  }

  /** Retries the checks that failed. An object whose feed fails too is judged when that feed recovers. */
  recheckErrors(): void {
    const isDue = ({ last, target }: Entry): boolean =>
      performance.now() >= (last?.failing?.retryAt ?? Infinity) && !this.mirrors.feedOf(target)?.failure;
    if (this.context.ledger.errors.size > 0 && [...this.entries.values()].some(isDue)) this.recheck(isDue);
  }

  /** The CustomResourceDefinitions of these groups have changed. */
  recheckGroups(groups: ReadonlySet<string>): void {
    this.forgetSchemas((group) => groups.has(group));
    this.recheck(({ target }) => groups.has(groupOf(target.declaration.object)));
  }

  warnOfRules(): void {
    warnOfRules(this.policy ?? {}, [...this.samples.values()], this.context.streams);
  }

  warnOfWrongClusters(): void {
    const judged = [...this.entries.values()].flatMap(({ target, last }) => (last ? { ...last, target } : []));
    warnOfUnrecognized(unrecognizedAmong(judged), this.context.streams);
  }

  tick(): void {
    this.checkers.expire();
  }

  stop(): void {
    this.mirrors.want([]);
  }

  private forgetSchemas(isOf: (group: string) => boolean): void {
    for (const { cluster, query } of this.mirrors.all.map(({ coverage }) => coverage))
      if (isOf(groupOf(query))) cluster.forgetSchema(query.apiVersion);
  }

  private recheck(isAffected: (entry: Entry) => boolean): void {
    this.checkers.forget();
    for (const entry of this.entries.values())
      if (isAffected(entry) && this.mirrors.feedOf(entry.target)?.hasTried) this.queue.addLater(entry);
  }

  private changed(entry: Entry, live: KubeObject | undefined): void {
    entry.seenAt = performance.now();
    shareSecretsOf(this.context.sources.secrets, entry.target.declaration, [live]);
    this.queue.add(entry);
  }

  /** Pulumi may have created it for a watched stack. */
  private passed(object: KubeObject): void {
    const { request, sources, isReady } = this.context;
    if (request.sources.stacks.length > 0 && isReady() && isJustByPulumi(object)) sources.readAgain();
  }

  private turned(entries: Entry[]): void {
    // Nothing is judged until every Secret has been seen, since its values are masked in the other results.
    this.queue.isPaused &&= this.feeds.some(({ hasTried }) => !hasTried);
    for (const entry of entries) {
      if (entry.last?.failing && !this.mirrors.feedOf(entry.target)?.failure) entry.last = undefined;
      if (!entry.last) this.queue.addLater(entry);
    }
    this.context.changed();
  }

  /** A value in the report may prove to be a secret only after its object was judged. */
  private maskAgain(): void {
    const { ledger, sources } = this.context;
    this.knownSecrets = sources.secrets.size;
    for (const [key, { drift, pending }] of ledger.sightings()) {
      const shown = leavesOf([...drift, ...pending].map(({ path, declared, live }) => [path, declared, live]));
      const entry =
        shown.some(([at, text]) => sources.secrets.occursIn(`${at.join(" ")} ${text}`)) && this.entries.get(key);
      if (entry) this.queue.add(entry);
    }
  }

  private judge(entries: Entry[]): Promise<void>[] {
    const { sources } = this.context;
    sources.lookAtFiles();
    if (sources.secrets.size > this.knownSecrets) this.maskAgain();
    const snapshots = new Map<Cluster, Snapshot>();
    return entries.map(async (entry) => {
      const { key, target, seenAt } = entry;
      const { cluster, declaration } = target;
      const mirror = this.mirrors.of(target);
      if (this.entries.get(key) !== entry || !mirror) return;
      const snapshot = computedIn(snapshots, cluster, () => new Snapshot(cluster));
      const read = (declared: KubeObject) => mirror.read(declared, snapshot);
      const checked = await this.checkers.for(cluster, this.policy ?? {}).check(declaration, { read });
      if (this.entries.get(key) === entry && !this.context.signal.aborted) this.record(entry, checked, seenAt);
    });
  }

  private record(entry: Entry, checked: Checked, seenAt: number): void {
    const { request, ledger, sources } = this.context;
    const { key, target, declaredAt, last } = entry;
    const { verdict, declared, schema } = checked;
    const examined = examinedTarget({ ...checked, target });
    const { reported } = examined;
    const findings = findingsOf(examined, request.failing);
    const isOfFile = target.declaration.origin.kind === "manifest" || request.sources.states.length > 0;
    const writes = verdict ? deployersWrites(verdict.managers, isOfFile) : [];
    const hasDeployerWritten = last !== undefined && writes.some((write) => !last.writes.includes(write));
    const isPersonsAlone = findings.length > 0 && findings.every(({ writer }) => writer === "person");
    const isInconclusive = reported.status === "error";
    entry.last = {
      ...presenceOf(checked),
      writes,
      failing: isInconclusive ? retryOf(last?.failing?.since) : undefined,
      restsOnRules: reported.ignored.some(({ rule }) => rule === "ignore-rule"),
      restsOnEvidence: Boolean(verdict?.wants.size) && !isPersonsAlone,
    };
    if (schema) this.samples.set(`${declared.apiVersion} ${declared.kind}`, { declared, schema });
    if (hasDeployerWritten) sources.readAgain();
    const settlesAt = settlingTime({
      fileChangedAt: isOfFile ? declaredAt : undefined,
      appliedAt: isOfFile && hasDeployerWritten ? seenAt : undefined,
      deletedAt: last && reported.status === "missing" ? seenAt : undefined,
    });
    ledger.note(key, { reported, findings, isInconclusive, seenAt, settlesAt, hasDeployerWritten, examined });
    this.context.changed();
  }
}

function retryOf(since = performance.now()): { since: number; retryAt: number } {
  const now = performance.now();
  return { since, retryAt: now + Math.min((now - since) / 2, LONGEST_RETRY_MS) };
}
