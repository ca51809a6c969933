import * as k8s from "@pulumi/kubernetes";
import fc from "fast-check";
import { transpile } from "../../../dev/transpile";
import { valueAt, withValueAt, type KubeObject } from "../../../sdk/kube/object";
import { typeToken } from "../../../sdk/kube/pulumi-provider";
import { oversized } from "../../../sdk/report/program/configuration";
import { SDK_KINDS, sdkClassOf } from "../../../sdk/report/program/sdk-classes";
import { formatTypeScript, type ProgramOptions } from "../../../sdk/report/typescript";
import { secretsAmong } from "../../../sdk/secrets/exported";
import { withholdSecrets } from "../../../sdk/secrets/withheld";
import { leaksOf, pastes } from "../../support/secret-pastes";

const object = (apiVersion: string, kind: string, metadata: object, body = {}): KubeObject => ({
  apiVersion,
  kind,
  metadata,
  ...body,
});
const secret = (metadata: object, data: Record<string, string>) => {
  const encoded = Object.entries(data).map(([key, value]) => [key, Buffer.from(value).toString("base64")]);
  return object("v1", "Secret", metadata, { data: Object.fromEntries(encoded) });
};

function withheldFrom(objects: KubeObject[]) {
  const secrets = secretsAmong(objects);
  return objects.map((it) => withholdSecrets(it, it, secrets));
}

/** What a program registers and which keys it reads, when it is run with stand-ins for its imports. */
function evaluate(objects: KubeObject[], options?: ProgramOptions) {
  const text = formatTypeScript(withheldFrom(objects), options);
  const [resources, keys]: [any[], string[]] = [[], []];
  const classAt = (path: string[]): any =>
    new Proxy(function () {}, {
      get: (_, key) => (key === "__esModule" ? true : classAt([...path, String(key)])),
      construct: (_, [name, args, opts]) => resources[resources.push({ type: path.join("."), name, args, opts }) - 1],
    });
  class Config {
    requireSecret = (key: string) => keys.push(key);
  }
  const require = (name: string) => (name === "@pulumi/kubernetes" ? classAt([]) : { Config, guard: () => undefined });
  new Function("require", "exports", transpile(text, "index.ts"))(require, {});
  return { text, resources, keys };
}

test("each kind with a class has it in the SDK, and any other is a CustomResource", () => {
  for (const [apiVersion, kinds] of SDK_KINDS) {
    for (const ref of kinds.map((kind) => ({ apiVersion, kind }))) {
      const found = sdkClassOf(ref)!
        .split(".")
        .reduce((module: any, key) => module[key], k8s);
      expect(found.__pulumiType).toBe(typeToken(ref));
    }
  }
  const novel = object("scheduling.k8s.io/v1alpha9", "Novelty", { name: "a" });
  expect(evaluate([novel]).resources).toMatchObject([{ type: "apiextensions.CustomResource", args: novel }]);
});

test("no two resources, variables or keys have one name, and what is needed comes first", () => {
  const name = fc.constantFrom("a", "a.b", "a-b", "a--b", "b", "a-2", "1", "a.a");
  const namespace = fc.constantFrom("a", "a-b", "a--b", "1");
  const anObject = fc.oneof(
    namespace.map((it) => object("v1", "Namespace", { name: it })),
    fc
      .tuple(namespace, name, name)
      .map(([namespace, name, key]) => secret({ namespace, name }, { [key]: "a-long-value" })),
    fc
      .tuple(namespace, name)
      .map(([namespace, name]) =>
        object("v1", "ConfigMap", { namespace, name }, { data: { "x:y": "a-long-value", "x-y": "a-long-value" } }),
      ),
  );
  const objects = fc.uniqueArray(anObject, {
    maxLength: 25,
    size: "max",
    selector: ({ kind, metadata }) => JSON.stringify([kind, metadata]),
  });
  const takenUrns = ["urn:pulumi:prod::shop::kubernetes:core/v1:Secret::b"];
  const property = fc.property(objects, (all) => {
    const { resources, keys } = evaluate(all, { takenUrns });
    const names = [...resources.map(({ type, name }) => `${type} ${name}`), "core.v1.Secret b"];
    expect([new Set(names).size, new Set(keys).size]).toEqual([all.length + 1, keys.length]);
    expect(keys.filter((key) => !/^[\w.-]+$/.test(key))).toEqual([]);
    for (const { args, opts } of resources) {
      const needed = resources.filter(
        ({ type, name }) => type.endsWith("Namespace") && name === args.metadata.namespace,
      );
      expect(opts.dependsOn ?? []).toEqual(needed);
    }
  });
  fc.assert(property, { seed: 18, numRuns: 100 });
});

test("a custom resource depends on its CRD", () => {
  const spec = { group: "example.com", names: { kind: "Widget" } };
  const crd = object("apiextensions.k8s.io/v1", "CustomResourceDefinition", { name: "widgets.example.com" }, { spec });
  const [first, second] = evaluate([object("example.com/v1", "Widget", { name: "a" }), crd]).resources;
  expect(second.opts.dependsOn).toEqual([first]);
});

test("no paste is in a program, even within a long file, and the withheld values make each object whole again", () => {
  const filler = "editable: false\n".repeat(200);
  const property = fc.property(pastes, (paste) => {
    const login = secret({ name: "login", annotations: { note: paste.text } }, { [paste.name]: paste.secret });
    const map = object(
      "v1",
      "ConfigMap",
      { name: "map" },
      { data: { short: paste.text, long: `${filler}${paste.text}\n` } },
    );
    const printable = withheldFrom([login, map]);
    expect(leaksOf(paste, formatTypeScript(printable))).toEqual([]);
    for (const [index, live] of [login, map].entries()) {
      const { object, withheld } = printable[index];
      expect(
        withheld.reduce((rest, { at, liveAt }) => withValueAt(rest, at, valueAt(live, liveAt)), object),
      ).toMatchObject(live);
    }
  });
  fc.assert(property, { seed: 18, numRuns: 200 });
});

test.each([
  ['  "editable": false,', false],
  ['  "name": "prometheus",', false],
  ['  "login": "swordfish",', true],
  ["user: swordfish", true],
])("a file that has the line %j of a secret file, or a password in it: withheld is %s", (line, expected) => {
  const file = '{\n  "editable": false,\n  "name": "prometheus",\n  "password": "swordfish"\n}';
  const map = object("v1", "ConfigMap", { name: "map" }, { data: { file: `${"a dashboard\n".repeat(9)}${line}\n` } });
  expect(withheldFrom([secret({ name: "sources" }, { file }), map])[1].withheld.length > 0).toBe(expected);
});

test("a value is fetched from behind the items that admission put in front", () => {
  const pod = (...containers: object[]) => object("v1", "Pod", { name: "web" }, { spec: { containers } });
  const app = { args: ["a-long-value"] };
  const secrets = secretsAmong([secret({ name: "login" }, { token: "a-long-value" })]);
  const [{ liveAt }] = withholdSecrets(pod(app), pod({ args: ["proxy"] }, app), secrets).withheld;
  expect(liveAt).toEqual(["spec", "containers", 1, "args", 0]);
});

test("a name cannot end a comment, or the quotes of the script", () => {
  const name = "a'\n\u2028b";
  const role = object("rbac.authorization.k8s.io/v1", "Role", { name, labels: { a: "a-long-value" } });
  const { text, resources } = evaluate([role, secret({ name: "login" }, { token: "a-long-value" })]);
  expect(resources[0].opts.import).toBe(name);
  expect(text).toContain(String.raw` 'role.v1.rbac.authorization.k8s.io/a'\''\n\u2028b'`);
});

test("the largest Secrets are named when the configuration cannot hold them all", () => {
  const secrets = [10, 70, 50].map((size) => secret({ name: `s${size}` }, { key: "x".repeat(size * 1024) }));
  expect(oversized(withheldFrom(secrets)).map(({ object }) => object.metadata.name)).toEqual(["s70"]);
});
