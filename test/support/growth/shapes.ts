import { readFileSync } from "node:fs";
import path from "node:path";
import { keyOf } from "../../../sdk/drift/compare/list-items";
import { isFields, leavesOf, withValueAt, type KubeObject, type Location } from "../../../sdk/kube/object";
import { Schema } from "../../../sdk/kube/schema";

// One object with very many differences: a collection, what was done to its members, and by whom.

export const DEPLOYER = "pulumi-kubernetes-0a1b2c3d";

interface Collection {
  apiVersion: string;
  kind: string;
  at: Location;
  /** Its member with this number, as declared or as edited. */
  member(id: number, isEdited: boolean): unknown;
  /** Its members are the values of a map, or the lines of a text. Otherwise it is a list. */
  of?: "map" | "lines";
  keyOf?(id: number): string;
  /** What the server makes of a member. */
  stored?(member: any): unknown;
  /** Pulumi marks each of its values as secret. */
  isSecret?: boolean;
}

const text = (id: number, isEdited: boolean): string => `${isEdited ? "new" : "old"}-value-${id}`;
const cidr = (id: number, isEdited: boolean): string =>
  `${isEdited ? 11 : 10}.${id >> 16}.${(id >> 8) & 255}.${id & 255}/32`;
const base64 = (plain: string): string => Buffer.from(plain).toString("base64");
const variable = (id: number, isEdited: boolean) => ({ name: `VAR_${id}`, value: text(id, isEdited) });

const CONFIG_MAP = { apiVersion: "v1", kind: "ConfigMap" };
const SECRET = { apiVersion: "v1", kind: "Secret", at: ["data"], of: "map" as const };
const POLICY = { apiVersion: "networking.k8s.io/v1", kind: "NetworkPolicy" };
const ENV = { apiVersion: "apps/v1", kind: "Deployment", at: ["spec", "template", "spec", "containers", 0, "env"] };
const SCHEMALESS = { apiVersion: "example.com/v1", kind: "Schemaless", at: ["spec", "routes"] };

export const COLLECTIONS = {
  "a map": { ...CONFIG_MAP, at: ["data"], of: "map", member: text },
  "a map of secrets": { ...CONFIG_MAP, at: ["data"], of: "map", member: text, isSecret: true },
  annotations: {
    ...CONFIG_MAP,
    at: ["metadata", "annotations"],
    of: "map",
    keyOf: (id) => `widgets.example.com/sync-${id}`,
    member: text,
  },
  "a Secret": { ...SECRET, member: (id, isEdited) => base64(text(id, isEdited)) },
  "a Secret of PINs": {
    ...SECRET,
    keyOf: (id) => `user-${id}-pin`,
    member: (id, isEdited) => base64((isEdited ? "Z" : "Y") + id.toString(36).padStart(4, "0")),
  },
  "a long text": { ...CONFIG_MAP, at: ["data", "app.ini"], of: "lines", member: (id, is) => `k${id}=${text(id, is)}` },
  "a keyed list": { ...ENV, member: variable },
  "a keyed list of secrets": { ...ENV, member: variable, isSecret: true },
  "a keyed list with defaults": {
    apiVersion: "v1",
    kind: "Service",
    at: ["spec", "ports"],
    member: (id, isEdited) => ({ name: text(id, isEdited), port: id + 1 }),
    stored: (port) => ({ ...port, protocol: "TCP", targetPort: port.port }),
  },
  "a list that repeats its keys": { ...ENV, member: (id, is) => ({ ...variable(id, is), name: "VAR" }) },
  "a Pod's volumes": {
    apiVersion: "v1",
    kind: "Pod",
    at: ["spec", "volumes"],
    member: (id, isEdited) => ({ name: `volume-${id}`, configMap: { name: text(id, isEdited) } }),
    stored: (volume) => withValueAt(volume, ["configMap", "defaultMode"], 0o644),
  },
  "a set": { ...CONFIG_MAP, at: ["metadata", "finalizers"], member: (id, is) => `example.com/${text(id, is)}` },
  "an atomic list": {
    ...POLICY,
    at: ["spec", "ingress", 0, "from"],
    member: (id, isEdited) => ({ ipBlock: { cidr: cidr(id, isEdited) } }),
  },
  "an atomic list with defaults": {
    ...POLICY,
    at: ["spec", "ingress"],
    member: (id, isEdited) => ({ from: [{ ipBlock: { cidr: cidr(id, isEdited) } }], ports: [{ port: 443 }] }),
    stored: (rule) => withValueAt(rule, ["ports", 0, "protocol"], "TCP"),
  },
  "a list of texts": { ...ENV, at: ENV.at.with(-1, "args"), member: text },
  "a schemaless list": {
    ...SCHEMALESS,
    member: (id, isEdited) => ({ host: text(id, isEdited), zone: `zone-${id % 3}`, weight: 1 + Number(isEdited) }),
  },
  "a schemaless list of names": { ...SCHEMALESS, member: variable },
  "a schemaless list of twins": { ...SCHEMALESS, member: (_, is) => ({ weight: 1, ...(is && { retries: 3 }) }) },
  "a schemaless map": { ...SCHEMALESS, of: "map", member: (id, is) => ({ hosts: [text(id, is)], timeout: "5s" }) },
  "a CRD": {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    at: ["spec", "versions", 0, "schema", "openAPIV3Schema", "properties"],
    of: "map",
    member: (id, isEdited) => ({ type: "string", description: text(id, isEdited), enum: ["a", text(id, isEdited)] }),
  },
} satisfies Record<string, Collection>;

type Member = { id: number; isEdited: boolean };
type Random = () => number;

function shuffled<T>(items: T[], random: Random): T[] {
  const ranked = items.map((item) => ({ item, rank: random() }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
}

/** A third is removed, a third is changed, and as many are added. */
function mixed(all: Member[]): Member[] {
  return all.flatMap(
    ({ id }) =>
      [
        [],
        { id, isEdited: true },
        [
          { id, isEdited: false },
          { id: id + all.length, isEdited: true },
        ],
      ][id % 3] ?? [],
  );
}

/** The live members, from the declared ones. */
export const EDITS = {
  changed: (all) => all.map(({ id }) => ({ id, isEdited: true })),
  added: (all) => all.flatMap((it) => [it, { id: it.id + all.length, isEdited: true }]),
  removed: (all) => all.slice(0, 1),
  mixed,
  reordered: shuffled,
  "mixed and reordered": (all, random) => shuffled(mixed(all), random),
} satisfies Record<string, (declared: Member[], random: Random) => Member[]>;

/** The managers of the live members. Each of several has one member. */
export const WRITERS = {
  "a person": () => ["kubectl-edit"],
  "plain kubectl": () => ["kubectl-create"],
  "an operator": () => ["widgets-operator"],
  "the deployer": () => [DEPLOYER],
  "many managers": (count) => Array.from({ length: count }, (_, index) => `tenant-${index}`),
} satisfies Record<string, (count: number) => string[]>;

export type Shape = [keyof typeof COLLECTIONS, keyof typeof EDITS, keyof typeof WRITERS];

export interface Specimen {
  declared: KubeObject;
  /** The object as the server made it from the declaration. */
  deployed: KubeObject;
  live: KubeObject;
  secrets: Location[];
  schema: Schema;
}

const SCHEMAS = JSON.parse(readFileSync(path.join(__dirname, "../../fixtures/judge/schemas.json"), "utf8"));

/** What a manager that wrote all of a value has in `fieldsV1`. */
function fieldSetOf(value: unknown, schema: Schema): object {
  if (isFields(value)) {
    const names = schema.isAtomicMap ? [] : Object.keys(value);
    return Object.fromEntries(names.map((name) => [`f:${name}`, fieldSetOf(value[name], schema.field(name))]));
  }
  const members = (Array.isArray(value) && (schema.isSet || schema.listKeys) ? value : []).map((item) =>
    schema.isSet
      ? [`v:${JSON.stringify(item)}`, {}]
      : [`k:${JSON.stringify(keyOf(item, schema))}`, { ".": {}, ...fieldSetOf(item, schema.items) }],
  );
  return Object.fromEntries(members);
}

export function specimenOf([name, edit, writer]: Shape, size: number, seed: number): Specimen {
  const collection: Collection = COLLECTIONS[name];
  const { apiVersion, kind, at, of, keyOf = (id) => `key-${id}`, stored = (member) => member } = collection;
  let state = seed;
  const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const schema = Schema.ofKind(SCHEMAS, collection);

  const objectWith = (members: Member[], form: (member: unknown) => unknown): KubeObject => {
    const entries = members.map(({ id, isEdited }) => [keyOf(id), form(collection.member(id, isEdited))]);
    const values = entries.map(([, value]) => value);
    const value = of === "map" ? Object.fromEntries(entries) : of === "lines" ? values.join("\n") : values;
    const object = withValueAt({ apiVersion, kind, metadata: { name: "big", namespace: "shop" } }, at, value);
    const named = at.findIndex((step) => step === "containers" || step === "versions");
    return named < 0 ? object : withValueAt(object, [...at.slice(0, named + 2), "name"], "v1");
  };
  const entryOf = (manager: string, { apiVersion, kind, metadata, ...body }: KubeObject) => {
    const owned = { ...body, metadata: { labels: { app: kind }, ...metadata, name: undefined, namespace: undefined } };
    const operation = manager === DEPLOYER || writer === "many managers" ? "Apply" : "Update";
    return { manager, operation, apiVersion, fieldsV1: fieldSetOf(JSON.parse(JSON.stringify(owned)), schema) };
  };
  const onServer = (object: KubeObject, managedFields: object[]): KubeObject =>
    JSON.parse(JSON.stringify({ ...object, metadata: { ...object.metadata, uid: "1", generation: 2, managedFields } }));

  const members = Array.from({ length: size }, (_, id) => ({ id, isEdited: false }));
  const [declared, deployed] = [objectWith(members, (member) => member), objectWith(members, stored)];
  const edited = EDITS[edit](members, random);
  const writers = WRITERS[writer](edited.length);
  const entries = writers.map((manager, index) =>
    entryOf(manager, objectWith(writers.length > 1 ? edited.slice(index, index + 1) : edited, stored)),
  );
  const isDeployed = writer !== "plain kubectl" && writer !== "the deployer";
  const remnant = isDeployed ? [entryOf(DEPLOYER, { apiVersion, kind, metadata: {} })] : [];
  const values = leavesOf(declared).filter(([, value]) => value.includes("-value-"));
  return {
    declared,
    deployed: onServer(deployed, [entryOf(DEPLOYER, declared)]),
    live: onServer(objectWith(edited, stored), [...remnant, ...entries]),
    secrets: collection.isSecret ? values.map(([location]) => location) : [],
    schema,
  };
}
