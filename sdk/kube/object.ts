/** A JSON object. Its keys are data, so read them with `field` and build them with `Object.fromEntries`. */
export type Fields = Record<string, unknown>;

export interface ManagedFieldsEntry {
  manager?: string;
  operation?: string;
  apiVersion?: string;
  time?: string;
  subresource?: string;
  fieldsType?: string;
  fieldsV1?: Fields;
}

export interface ObjectMeta {
  name?: string;
  generateName?: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: Fields[];
  managedFields?: ManagedFieldsEntry[];
}

export interface KindRef {
  apiVersion: string;
  kind: string;
}

export interface KubeObject extends KindRef {
  metadata: ObjectMeta;
  [field: string]: unknown;
}

/** `namespace` is absent for cluster-scoped kinds. */
export interface ObjectRef extends KindRef {
  namespace?: string;
  name: string;
}

/** A place in one JSON document, by key and position. */
export type Location = readonly (string | number)[];

/** The annotation in which a client-side `kubectl apply` keeps a copy of the manifest. */
export const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Null, or a struct with nothing in it but more of those. */
export function isHollow(value: unknown): boolean {
  return value === null || (isFields(value) && Object.values(value).every(isHollow));
}

/** JavaScript rounds an integer above 2^53 as it reads it. */
export function isRounded(value: unknown): boolean {
  return Number.isInteger(value) && !Number.isSafeInteger(value);
}

export function hasRoundedNumber(value: unknown): boolean {
  return typeof value === "object" && value !== null ? Object.values(value).some(hasRoundedNumber) : isRounded(value);
}

export function isKubeObject(value: unknown): value is KubeObject {
  return (
    isFields(value) &&
    typeof value.apiVersion === "string" &&
    typeof value.kind === "string" &&
    isFields(value.metadata)
  );
}

/** An own field of an object, so that keys such as `constructor` are ordinary data. */
export function field(value: unknown, key: string): unknown {
  return isFields(value) && Object.hasOwn(value, key) ? value[key] : undefined;
}

/** Whether two JSON values are equal. It is several times as fast as `isDeepStrictEqual`. */
export function isSameValue(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null || a === b) return Object.is(a, b);
  if (Array.isArray(a))
    return Array.isArray(b) && a.length === b.length && a.every((item, index) => isSameValue(item, b[index]));
  const names = Object.keys(a);
  return (
    isFields(b) &&
    names.length === Object.keys(b).length &&
    names.every((name) => Object.hasOwn(b, name) && isSameValue((a as Fields)[name], b[name]))
  );
}

export function valueAt(value: unknown, location: Location): unknown {
  let current = value;
  for (let depth = 0; depth < location.length && current !== undefined; depth++) {
    const step = location[depth] as string | number;
    current = typeof step === "string" ? field(current, step) : Array.isArray(current) ? current[step] : undefined;
  }
  return current;
}

export function textAt(value: unknown, ...location: Location): string | undefined {
  const found = valueAt(value, location);
  return typeof found === "string" ? found : undefined;
}

/** The list at a location, or an empty one. */
export function listAt(value: unknown, ...location: Location): unknown[] {
  const found = valueAt(value, location);
  return Array.isArray(found) ? found : [];
}

/** Each string and number in a value, as text, with its location. */
export function leavesOf(value: unknown, at: Location = []): [Location, string][] {
  if (Array.isArray(value)) return value.flatMap((item, index) => leavesOf(item, [...at, index]));
  if (isFields(value)) return Object.entries(value).flatMap(([key, item]) => leavesOf(item, [...at, key]));
  return typeof value === "string" || typeof value === "number" ? [[at, String(value)]] : [];
}

/** A copy with one place set, or removed when `replacement` is undefined. Untouched parts are shared. */
export function withValueAt<T>(value: T, location: Location, replacement: unknown): T {
  if (location.length === 0) return replacement as T;
  const step = location[0] as string | number;
  const current = valueAt(value, [step]);
  if (current === undefined && replacement === undefined) return value;
  const child = withValueAt(current, location.slice(1), replacement);
  if (typeof step === "number") {
    const items: unknown[] = Array.isArray(value) ? value : [];
    return (child === undefined ? items.toSpliced(step, 1) : items.toSpliced(step, 1, child)) as T;
  }
  return withoutUndefined({ ...(isFields(value) ? value : {}), [step]: child }) as T;
}

function withoutUndefined(fields: Fields): Fields {
  if (!Object.values(fields).includes(undefined)) return fields;
  return Object.fromEntries(Object.entries(fields).filter(([, entry]) => entry !== undefined));
}

/** The API group, which is empty for the core group. */
export function groupOf({ apiVersion }: { apiVersion: string }): string {
  const end = apiVersion.indexOf("/");
  return end < 0 ? "" : apiVersion.slice(0, end);
}

/** Tables are asked for a kind at every difference, and a text that is made anew must be hashed anew. */
const groupKinds = new Map<string, Map<string, string>>();

/** `Pod` or `Deployment.apps`: a kind's name in the tables, since kinds repeat across groups. */
export function groupKind(ref: KindRef): string {
  const { apiVersion, kind } = ref;
  const known = groupKinds.get(apiVersion)?.get(kind);
  if (known !== undefined) return known;
  const group = groupOf(ref);
  const name = group === "" ? kind : `${kind}.${group}`;
  groupKinds.set(apiVersion, (groupKinds.get(apiVersion) ?? new Map<string, string>()).set(kind, name));
  return name;
}

export function refOf({ apiVersion, kind, metadata }: KubeObject): ObjectRef {
  const { namespace, name = "" } = metadata;
  return namespace ? { apiVersion, kind, namespace, name } : { apiVersion, kind, name };
}

/** A text that is the same for one object of a cluster, whatever its API version. */
export function keyOfRef(ref: ObjectRef): string {
  return JSON.stringify([groupKind(ref), ref.namespace, ref.name]);
}

export function keyOfObject(object: KubeObject): string {
  return keyOfRef(refOf(object));
}

/** `Deployment shop/web`. */
export function describeRef({ kind, namespace, name }: ObjectRef): string {
  return `${kind} ${namespace ? `${namespace}/` : ""}${name}`;
}

/** Undefined if the text is not JSON. The parser's own error would quote the text, which may contain credentials. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
