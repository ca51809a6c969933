import type { Examined, ReportedObject } from "../check/target";
import { pluralOf } from "../kube/kinds";
import { computedIn } from "../kube/lookup";
import { groupOf } from "../kube/object";
import type { Address, AuditEvent } from "./event";
import { Subject } from "./subject";

/** Takes the events of audit logs, one at a time and in any order, and then tells who did what was found. */
export class Attribution {
  private readonly byName = new Map<string, Subject[]>();
  /** Under the addresses of the writes that may create or delete them without naming them. */
  private readonly bySurroundings = new Map<string, Subject[]>();
  /** The times of the first and the last event. */
  readonly span = { from: Infinity, to: -Infinity };

  /** @param checkedAt a time just before the objects were read */
  static async of(examined: readonly Examined[], checkedAt: number): Promise<Attribution> {
    const subjects = await Promise.all(examined.map(async (it) => new Subject(it, await addressOf(it))));
    return new Attribution(subjects, checkedAt);
  }

  private constructor(
    private readonly subjects: Subject[],
    private readonly checkedAt: number,
  ) {
    for (const subject of subjects) {
      computedIn(this.byName, keyOf(subject.address), () => []).push(subject);
      for (const key of surroundingsOf(subject)) computedIn(this.bySurroundings, key, () => []).push(subject);
    }
  }

  see({ time, write }: AuditEvent): void {
    this.span.from = Math.min(this.span.from, time);
    this.span.to = Math.max(this.span.to, time);
    if (!write) return;
    const key = keyOf(write);
    for (const subject of this.byName.get(key) ?? []) subject.see(write);
    for (const subject of this.bySurroundings.get(`${write.verb} ${key}`) ?? []) subject.seeAround(write);
  }

  /** The servers whose objects the logs never show, though they show others of the same names. */
  otherServers(): string[] {
    const servers = (met: "itself" | "another") =>
      new Set(this.subjects.filter((it) => it.met[met]).map(({ examined }) => examined.cluster.server));
    const known = servers("itself");
    return [...servers("another")].filter((server) => !known.has(server));
  }

  objects(): ReportedObject[] {
    const reach = { start: this.span.from, end: this.span.to, isCurrent: this.span.to >= this.checkedAt };
    const others = this.otherServers();
    return this.subjects.map((subject) => {
      const { cluster, reported } = subject.examined;
      const namesakes = this.byName.get(keyOf(subject.address)) ?? [];
      const hasNamesake = namesakes.some(({ examined }) => examined.cluster.server !== cluster.server);
      return others.includes(cluster.server) ? reported : subject.annotated(reach, hasNamesake);
    });
  }
}

/** The check has resolved the kind already, unless the cluster has lost it. */
async function addressOf({ cluster, ref, reported }: Examined): Promise<Address> {
  const resource = reported.status === "error" ? undefined : await cluster.resolve(ref).catch(() => undefined);
  const plural = resource?.plural ?? pluralOf(ref.kind);
  return { group: groupOf(ref), plural, namespace: ref.namespace ?? "", name: ref.name };
}

function surroundingsOf({ address, examined: { reported, live } }: Subject): string[] {
  const collection = keyOf({ ...address, name: "" });
  if (reported.status === "undeclared") return live?.metadata.generateName ? [`create ${collection}`] : [];
  if (reported.status !== "missing") return [];
  const { group, plural, namespace } = address;
  const holders = [
    { group: "", plural: "namespaces", namespace: "", name: namespace },
    { group: "apiextensions.k8s.io", plural: "customresourcedefinitions", namespace: "", name: `${plural}.${group}` },
  ];
  return [`deletecollection ${collection}`, ...holders.map((holder) => `delete ${keyOf(holder)}`)];
}

function keyOf({ group, plural, namespace, name }: Address): string {
  return `${group}/${plural}/${namespace}/${name}`;
}
