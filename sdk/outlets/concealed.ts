import type { ReportedObject } from "../check/target";
import { remembered } from "../kube/lookup";
import { SecretSet } from "../secrets/secret-set";
import type { Watcher } from "../watch/events";

/** A watcher that masks one more secret in its findings: the webhook's URL may be pasted into a watched object. */
export function concealing(secret: string, watcher: Watcher): Watcher {
  const secrets = new SecretSet([secret]);
  const mask = (_: string, value: unknown): unknown => (typeof value === "string" ? secrets.mask(value) : value);
  const masked = remembered((object: ReportedObject): ReportedObject => {
    const { drift, pending } = object;
    return { ...object, ...JSON.parse(JSON.stringify({ drift, pending }), mask) };
  });
  const conceal = (object: ReportedObject) =>
    object.drift.length + object.pending.length > 0 ? masked(object) : object;
  return {
    health: () => watcher.health(),
    objects: () => watcher.objects().map(conceal),
    async *[Symbol.asyncIterator]() {
      for await (const event of watcher) yield "object" in event ? { ...event, object: conceal(event.object) } : event;
    },
  };
}
