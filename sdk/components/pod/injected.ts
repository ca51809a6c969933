import { injectedInto } from "../../drift/declared-form";
import { PULUMI_UPDATER } from "../../drift/field-managers";
import type { Explained } from "../../drift/result";
import { field, isFields, type Fields, type KubeObject } from "../../kube/object";

/**
 * What the cluster added to a Pod whose declared spec is known. An update in place sends the live containers back to the
 * server, which makes Pulumi the owner of what admission put there, so Pulumi's claims count only as far as the spec goes.
 */
export function injectedBeyond(spec: unknown, live: KubeObject, limitRanges: KubeObject[]): Explained[] {
  const managedFields = live.metadata.managedFields?.map((entry) => {
    const owned = field(entry.fieldsV1, "f:spec");
    if (!entry.manager?.startsWith(PULUMI_UPDATER) || !isFields(owned)) return entry;
    return { ...entry, fieldsV1: { ...entry.fieldsV1, "f:spec": declaredPartOf(owned, spec) } };
  });
  return injectedInto({ ...live, metadata: { ...live.metadata, managedFields } }, { limitRanges });
}

function declaredPartOf(owned: Fields, declared: unknown): Fields {
  if (typeof declared !== "object") return owned;
  const kept = Object.entries(owned).flatMap(([key, inner]) => {
    if (!/^[fk]:/.test(key) || !isFields(inner)) return [[key, inner]];
    const part = key.startsWith("f:") ? field(declared, key.slice(2)) : itemWithKey(declared, JSON.parse(key.slice(2)));
    return part == null ? [] : [[key, declaredPartOf(inner, part)]];
  });
  return Object.fromEntries(kept) as Fields;
}

/** A part of the key that the item leaves out, such as a port's protocol, has its default. */
function itemWithKey(list: unknown, key: Fields): unknown {
  const items: unknown[] = Array.isArray(list) ? list : [];
  return items.find((item) => Object.entries(key).every(([name, value]) => (field(item, name) ?? value) === value));
}
