import { Checker, type Checked } from "../check/checker";
import { markedSecretsOf } from "../check/declaration";
import { today } from "../check/judge-input";
import { examinedTarget, type Target } from "../check/target";
import type { Cluster } from "../cluster/cluster";
import { Snapshot } from "../cluster/snapshot";
import { groupKind, groupOf, leavesOf, refOf, type KubeObject } from "../kube/object";
import { warnOfRules } from "../run/rule-warnings";
import { shareSecrets } from "../secrets/collect";
import type { Context } from "./context";
import { deployersWrites, isJustByPulumi, SETTLING_MS } from "./deployers";
import { digestOf, placeOf } from "./essence";
import type { Feed } from "./feed";
import { findingsOf } from "./findings";
import { keyOf } from "./keys";
import { Mirror } from "./mirror";
import { WorkQueue } from "./queue";
import type { Reading } from "./sources";

interface Entry {
  key: string;
  target: Target;
  mirror: Mirror;
  /** Of all that its verdict depends on in the sources. */
  digest: string;
  /** When its last change was seen, and when its file last changed. */
  seenAt: number;
  redeclaredAt?: number;
  /** What `deployersWrites` gave at its last check. Absent before the first. */
  writes?: readonly string[];
  /** What its last result rests on, beside the object itself. */
  restsOn?: { rules: boolean; evidence: boolean };
}

/** Signs of controllers take many requests to find, so they are remembered for this long. */
const CHECKER_LIFE_MS = 20_000;
/** Related objects, such as autoscalers, may be as new as the change that they explain. */
const RELATED_LIFE_MS = 100;

/** The declared objects: each is judged when it changes, or when its declaration does. */
export class DeclaredObjects {
  private entries = new Map<string, Entry>();
  private mirrors = new Map<Cluster, Map<string, { mirror: Mirror; byPlace: Map<string, Entry[]> }>>();
  private readonly checkers = new Map<Cluster, Checker>();
  private checkersEndAt = 0;
  private readonly queue: WorkQueue<Entry>;
  private policy: Reading["policy"] = {};
  private knownSecrets = 0;
  /** One result of each kind, for the warnings about rules. */
  private readonly samples = new Map<string, Pick<Checked, "declared" | "schema">>();

  constructor(private readonly context: Context) {
    this.queue = new WorkQueue((entries) => this.judge(entries), context);
  }

  get feeds(): Feed[] {
    return [...this.mirrors.values()].flatMap((kinds) => [...kinds.values()].flatMap((it) => it.mirror.coverage.feeds));
  }

  /** Every object has been judged at least once. */
  get hasPassed(): boolean {
    for (const { writes } of this.entries.values()) if (writes === undefined) return false;
    return true;
  }

  has(key: string): boolean {
    return this.entries.has(key);
  }

  /** Why an object's changes would not be seen now. */
  blindnessOf(key: string): string | undefined {
    const entry = this.entries.get(key);
    return entry && feedOf(entry)?.failure?.message;
  }

  /** Takes a new reading of the sources. Only what it changes is judged again. */
  declare({ source, policy }: Reading): void {
    const isFirst = this.mirrors.size === 0;
    const hasNewPolicy = digestOf(policy) !== digestOf(this.policy);
    const [before, earlierMirrors] = [this.entries, this.mirrors];
    [this.entries, this.mirrors, this.policy] = [new Map(), new Map(), policy];
    const changed: Entry[] = [];
    for (const target of source.targets) {
      const { mirror, byPlace } = this.mirrorFor(target, earlierMirrors);
      const key = keyOf(refOf(target.declaration.object), target.provenance, this.entries);
      const digest = digestOf(target.declaration);
      const earlier = before.get(key);
      const isSame = earlier?.digest === digest && earlier.mirror === mirror;
      const seenAt = performance.now();
      const redeclaredAt = isFirst || earlier?.digest === digest ? undefined : seenAt;
      const entry = isSame ? earlier : { key, target, mirror, digest, seenAt, redeclaredAt };
      // The same declaration may have moved to another line, or be in a later revision.
      this.context.ledger.amend(key, target.provenance);
      entry.target = target;
      this.entries.set(key, entry);
      const place = placeOf(target.declaration.object);
      byPlace.set(place, [...(byPlace.get(place) ?? []), entry]);
      if (!isSame) changed.push(entry);
    }
    for (const [cluster, kinds] of earlierMirrors)
      for (const [kind, { mirror }] of kinds) if (!this.mirrors.get(cluster)?.has(kind)) mirror.coverage.stop();
    for (const kinds of this.mirrors.values())
      for (const { mirror, byPlace } of kinds.values())
        mirror.want([...byPlace.values()].flatMap(([first]) => first?.target.declaration.object ?? []));
    for (const entry of changed) {
      this.shareSecretsOf(entry);
      this.context.ledger.withdraw(entry.key);
      entry.mirror.distrust(placeOf(entry.target.declaration.object));
      if (feedOf(entry)?.hasTried) this.queue.add(entry);
    }
    if (hasNewPolicy) this.recheck(() => true);
  }

  /** An ignore rule has expired. */
  recheckIgnored(): void {
    this.recheck(({ restsOn }) => restsOn?.rules ?? true);
  }

  /** An autoscaler, a LimitRange or a webhook can come or go with no change to the object that it explains. */
  recheckEvidence(): void {
    this.forgetSchemas(() => true);
    this.recheck(({ restsOn }) => restsOn?.evidence ?? false);
  }

  recheckErrors(): void {
    for (const key of this.context.ledger.errors.keys()) {
      const entry = this.entries.get(key);
      if (entry) this.queue.addLater(entry);
    }
  }

  /** The CustomResourceDefinitions of these groups have changed. */
  recheckGroups(groups: ReadonlySet<string>): void {
    this.forgetSchemas((group) => groups.has(group));
    this.recheck(({ target }) => groups.has(groupOf(target.declaration.object)));
  }

  warnOfRules(): void {
    warnOfRules(this.policy, [...this.samples.values()], this.context.streams);
  }

  /** Lets go of the evidence, once it is too old to use. */
  tick(): void {
    if (performance.now() >= this.checkersEndAt) this.checkers.clear();
  }

  stop(): void {
    for (const feed of this.feeds) feed.stop();
  }

  private forgetSchemas(isOf: (group: string) => boolean): void {
    for (const [cluster, kinds] of this.mirrors)
      for (const { mirror } of kinds.values())
        if (isOf(groupOf(mirror.coverage.query))) cluster.forgetSchema(mirror.coverage.query.apiVersion);
  }

  private recheck(isAffected: (entry: Entry) => boolean): void {
    this.checkers.clear();
    for (const entry of this.entries.values())
      if (feedOf(entry)?.hasTried && isAffected(entry)) this.queue.addLater(entry);
  }

  private mirrorFor({ cluster, declaration: { object } }: Target, earlier: DeclaredObjects["mirrors"]) {
    const kind = `${object.apiVersion} ${object.kind}`;
    const kinds = this.mirrors.get(cluster) ?? new Map<string, { mirror: Mirror; byPlace: Map<string, Entry[]> }>();
    this.mirrors.set(cluster, kinds);
    const known = kinds.get(kind);
    if (known) return known;
    const entriesAt = (place: string): Entry[] => this.mirrors.get(cluster)?.get(kind)?.byPlace.get(place) ?? [];
    const mirror =
      earlier.get(cluster)?.get(kind)?.mirror ??
      new Mirror(cluster, object, {
        changed: (place, live) => entriesAt(place).forEach((entry) => this.changed(entry, live)),
        passed: (stranger) => this.passed(stranger),
        turned: (feed) => this.turned(feed),
        crashed: this.context.crashed,
      });
    const made = { mirror, byPlace: new Map<string, Entry[]>() };
    kinds.set(kind, made);
    return made;
  }

  private changed(entry: Entry, live: KubeObject | undefined): void {
    entry.seenAt = performance.now();
    this.shareSecretsOf(entry, live);
    this.queue.add(entry);
  }

  /** Pulumi may have created it for a watched stack. */
  private passed(object: KubeObject): void {
    const { request, sources } = this.context;
    if (request.sources.stacks.length > 0 && isJustByPulumi(object) && this.context.isReady()) sources.readAgain();
  }

  private turned(feed: Feed): void {
    // Nothing is judged until every Secret has been seen, since its values are masked in the other results.
    this.queue.isPaused &&= this.feeds.some(({ hasTried }) => !hasTried);
    const { kind, namespace } = feed.query;
    for (const kinds of this.mirrors.values()) {
      const { byPlace } = kinds.get(`${feed.query.apiVersion} ${kind}`) ?? {};
      for (const [place, entries] of byPlace ?? [])
        for (const entry of namespace === undefined || place.startsWith(`${namespace}/`) ? entries : [])
          if (entry.writes === undefined && feedOf(entry) === feed) this.queue.add(entry);
    }
    this.context.changed();
  }

  private shareSecretsOf({ target: { declaration } }: Entry, live?: KubeObject): void {
    const secrets = markedSecretsOf(declaration) ?? declaration.secrets;
    shareSecrets(this.context.sources.secrets, { object: declaration.object, secrets, copies: [live] });
  }

  private judge(entries: Entry[]): Promise<void>[] {
    const { sources } = this.context;
    sources.lookAtFiles();
    this.tick();
    if (sources.secrets.size > this.knownSecrets) this.maskAgain();
    const snapshots = new Map<Cluster, Snapshot>();
    return entries.map(async (entry) => {
      if (this.entries.get(entry.key) !== entry) return;
      const { cluster } = entry.target;
      const snapshot = snapshots.get(cluster) ?? new Snapshot(cluster);
      snapshots.set(cluster, snapshot);
      const { seenAt } = entry;
      const checked = await this.check(entry, snapshot);
      if (this.entries.get(entry.key) === entry) this.record(entry, checked, seenAt);
    });
  }

  /** A value in the report may prove to be a secret only after its object was judged. */
  private maskAgain(): void {
    const { ledger, sources } = this.context;
    this.knownSecrets = sources.secrets.size;
    for (const [key, { drift, pending }] of ledger.sightings()) {
      const entry = drift.length + pending.length > 0 && this.entries.get(key);
      const texts = entry
        ? leavesOf([...drift, ...pending].map(({ path, declared, live }) => [path, declared, live]))
        : [];
      if (entry && texts.some(([at, text]) => sources.secrets.occursIn(`${at.join(" ")} ${text}`)))
        this.queue.add(entry);
    }
  }

  private async check({ target: { cluster, declaration }, mirror }: Entry, snapshot: Snapshot): Promise<Checked> {
    const { request, sources } = this.context;
    if (this.checkers.size === 0) this.checkersEndAt = performance.now() + CHECKER_LIFE_MS;
    const checker =
      this.checkers.get(cluster) ??
      new Checker(cluster, {
        policy: this.policy,
        deployers: request.deployers,
        today: today(),
        secrets: sources.secrets,
        snapshot: new Snapshot(cluster, { maxAgeMs: RELATED_LIFE_MS }),
      });
    this.checkers.set(cluster, checker);
    return checker.check(declaration, { read: (declared) => mirror.read(declared, snapshot) });
  }

  private record(entry: Entry, checked: Checked, seenAt: number): void {
    const { request, ledger, sources } = this.context;
    const { target, redeclaredAt = -Infinity } = entry;
    const { verdict, declared, schema } = checked;
    const examined = examinedTarget({ ...checked, target });
    const { reported } = examined;
    const findings = findingsOf(examined, request.failing);
    const isOfFile = target.declaration.origin.kind === "manifest" || request.sources.states.length > 0;
    const writes = verdict ? deployersWrites(verdict.managers, isOfFile) : [];
    const hasDeployerWritten = writes.some((write) => entry.writes?.includes(write) === false);
    const mayBeAhead = isOfFile ? Math.max(redeclaredAt, hasDeployerWritten ? seenAt : -Infinity) : -Infinity;
    const settlesAt = Math.max(
      mayBeAhead + SETTLING_MS.file,
      reported.status === "missing" && entry.writes ? seenAt + SETTLING_MS.deletion : 0,
    );
    entry.writes = writes;
    const isPersonsAlone = findings.length > 0 && findings.every(({ writer }) => writer === "person");
    entry.restsOn = {
      rules: reported.ignored.some(({ rule }) => rule === "ignore-rule"),
      evidence: (verdict?.wants.size ?? 0) > 0 && !isPersonsAlone,
    };
    if (schema) this.samples.set(`${declared.apiVersion} ${groupKind(declared)}`, { declared, schema });
    if (hasDeployerWritten) sources.readAgain();
    const isInconclusive = reported.status === "error";
    const kept = request.auditLogs.length > 0 ? examined : undefined;
    ledger.note(entry.key, {
      reported,
      findings,
      isInconclusive,
      seenAt,
      settlesAt,
      hasDeployerWritten,
      examined: kept,
    });
    this.context.changed();
  }
}

function feedOf({ mirror, target }: Entry): Feed | undefined {
  return mirror.coverage.feedOf(target.declaration.object.metadata.namespace);
}
