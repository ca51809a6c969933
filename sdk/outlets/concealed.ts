import type { ReportedObject } from "../check/target";
import { SecretSet } from "../secrets/secret-set";
import type { Watcher } from "../watch/events";

/** A watcher that masks one more secret in its findings: the webhook's URL may be pasted into a watched object. */
export function concealing(secret: string, watcher: Watcher): Watcher {
  const secrets = new SecretSet([secret]);
  const mask = (_: string, value: unknown): unknown => (typeof value === "string" ? secrets.mask(value) : value);
  const masked = new WeakMap<ReportedObject, ReportedObject>();
  const conceal = (object: ReportedObject): ReportedObject => {
    const { drift, pending } = object;
    if (drift.length + pending.length === 0) return object;
    const copy = masked.get(object) ?? { ...object, ...JSON.parse(JSON.stringify({ drift, pending }), mask) };
    masked.set(object, copy);
    return copy;
  };
  return {
    health: () => watcher.health(),
    objects: () => watcher.objects().map(conceal),
    async *[Symbol.asyncIterator]() {
      for await (const event of watcher) yield "object" in event ? { ...event, object: conceal(event.object) } : event;
    },
  };
}
