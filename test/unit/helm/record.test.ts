import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { objectsOf } from "../../../sdk/helm/manifest";
import { decodeRecord, RecordError } from "../../../sdk/helm/record";
import { fieldManagerOf, revisionOf } from "../../../sdk/helm/revision";
import { credentialsAmong } from "../../../sdk/helm/secrets";
import { recordOf } from "../../support/helm";

const stored = (release: object | Buffer) => recordOf("shop", "web", 2, release);
const RELEASE = { config: { a: 1 }, manifest: "", chart: { metadata: { name: "c", version: "1.0.0" } } };

test("a Secret, a ConfigMap and a record that is not compressed read the same", () => {
  const secret = stored(RELEASE);
  const configMap = { ...secret, kind: "ConfigMap", data: { release: atob(secret.data.release) } };
  const plain = stored(Buffer.from(JSON.stringify({ info: {}, ...RELEASE })));
  for (const form of [secret, configMap, plain])
    expect(decodeRecord(form)).toMatchObject({ chart: "c", version: "1.0.0", values: { a: 1 }, applies: false });
  expect(decodeRecord(stored({ apply_method: "ssa" })).applies).toBe(true);
});

test.each([
  ["no data", { ...stored({}), data: undefined }],
  ["other JSON", stored(Buffer.from("[]"))],
  ["a manifest that is no text", stored({ manifest: 1 })],
  ["endless values", stored(gzipSync(`{"info": {}, "config": ${'{"a":'.repeat(1e5)}1${"}".repeat(1e5)}}`))],
])("%s is refused", (_, record) => {
  expect(() => decodeRecord(record)).toThrow(RecordError);
});

test("a damaged record is refused without being quoted, or else reads as it was", () => {
  const packed = gzipSync(JSON.stringify({ info: {}, ...RELEASE, config: { password: "hunter2" } }));
  const damage = fc.tuple(fc.nat(packed.length - 1), fc.integer({ min: 1, max: 255 }), fc.boolean());
  const property = fc.property(damage, ([at, bits, cuts]) => {
    const bytes = Buffer.from(cuts ? packed.subarray(0, at) : packed);
    bytes[at] ^= bits;
    let outcome: unknown;
    try {
      outcome = decodeRecord(stored(bytes)).values;
    } catch (error) {
      outcome = error instanceof RecordError && /^[\w' .]+: it [a-z ]+\.$/.test(error.message);
    }
    expect([true, { password: "hunter2" }]).toContainEqual(outcome);
  });
  fc.assert(property, { seed: 17, numRuns: 300 });
});

test("a manifest's objects get Helm's marks and a namespace, and lists are opened", () => {
  const manifest = `---
# Source: c/templates/none.yaml
---
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: null, labels: {app.kubernetes.io/managed-by: us}}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: other}}
`;
  const record = stored({ manifest });
  const marks = {
    labels: { "app.kubernetes.io/managed-by": "Helm" },
    annotations: { "meta.helm.sh/release-name": "web", "meta.helm.sh/release-namespace": "shop" },
  };
  expect(objectsOf(decodeRecord(record), revisionOf(record)!).map(({ metadata }) => metadata)).toEqual([
    { name: "a", namespace: "shop", ...marks },
    { name: "b", namespace: "other", ...marks },
  ]);
});

describe("a revision", () => {
  const owning = (manager: string, label: string, time: string) => ({
    manager,
    time,
    fieldsV1: { "f:metadata": { "f:labels": { [`f:${label}`]: {} } } },
  });
  const revision = (creator: string) => {
    const { metadata, ...rest } = stored({});
    const managedFields = [owning("Helm", "modifiedAt", "1970-01-01T01:00:00Z"), owning(creator, "version", "")];
    return revisionOf({ ...rest, metadata: { ...metadata, managedFields } })!;
  };

  test.each([
    ["pulumi-kubernetes", "pulumi-resource-kubernetes"],
    ["Helm", "helm"],
    ["helm-controller", "helm-controller"],
  ])("that %s created has its objects written by %s, whoever superseded it", (creator, manager) => {
    expect(fieldManagerOf(revision(creator))).toBe(manager);
  });

  test("is not anything that has Helm's labels", () => {
    const { metadata, ...rest } = stored({});
    expect(revisionOf({ ...rest, metadata: { ...metadata, name: "a-copy" } })).toBeUndefined();
  });
});

test.each([
  [{ auth: { postgresPassword: "quince" } }, ["quince"]],
  [{ oidc: { clientSecret: "quince", apiKey: "medlar" } }, ["quince", "medlar"]],
  [{ env: [{ name: "DB_PASSWORD", value: "quince" }] }, ["quince"]],
  [{ jwt: { secret: "a3F9c07Be1d24a6f88" } }, ["a3F9c07Be1d24a6f88"]],
  [{ annotations: { "example.com/inject-token": "true", "example.com/auth-secret": "basic-auth" } }, []],
  [{ envFromSecret: "monitoring", admin: { userKey: "username" }, "server.disable.auth": "true" }, []],
  [{ url: "postgres://app:quince@db/shop" }, ["quince"]],
  [{ auth: { existingSecret: "db-login", secretKeys: { adminPasswordKey: "password" } } }, []],
  [{ tolerations: [{ key: "dedicated" }], topologyKey: "kubernetes.io/hostname", tlsSecret: "shop-tls" }, []],
])("the credentials among %j are %j", (values, expected) => {
  expect([...new Set(credentialsAmong(values))]).toEqual(expected);
});
