import { resultOf } from "../../../sdk/check/results";
import { judge } from "../../../sdk/drift/judge/judge";
import { Schema } from "../../../sdk/kube/schema";
import { shareSecrets } from "../../../sdk/secrets/collect";
import { Redactor, secretNames } from "../../../sdk/secrets/redactor";
import { SecretSet } from "../../../sdk/secrets/secret-set";

const object = (kind: string, rest: object) => ({ apiVersion: "v1", kind, metadata: { name: "a" }, ...rest });
const secret = (value: string) => object("Secret", { data: { key: btoa(value) } });

function checked(declared: any, edit: object = {}, secrets: string[][] = []): any {
  return { declared, live: { ...declared, ...edit }, secrets };
}

function shown(...all: any[]): unknown[] {
  const shared = new SecretSet();
  for (const { declared, live, secrets } of all) shareSecrets(shared, { object: declared, secrets, copies: [live] });
  return all.flatMap(({ declared, live, secrets }) => {
    const verdict = judge({ declared, live, schema: Schema.NONE });
    return resultOf(verdict, new Redactor(declared, secrets, [live], shared)).drift.map((finding) => finding.live);
  });
}

test("a variable in a secret list is masked in another object, and an image in that list is not", () => {
  const containers = [{ image: "nginx:1.27", env: [{ name: "PW", value: "Hunter2Hunter2" }] }];
  const owner = checked(object("Pod", { spec: { containers } }), {}, [["spec", "containers"]]);
  const other = checked(object("ConfigMap", {}), { data: { a: "pw=Hunter2Hunter2", b: "nginx:1.27" } });
  expect(shown(owner, other)).toEqual(["pw=[secret]", "nginx:1.27"]);
});

test("an object's own short secret does not break up the copy of a longer one", () => {
  const url = "postgres://shop:Hunter2Hunter2@db/shop";
  const edit = { data: { user: "shop", copy: `--db=${url}` } };
  const other = checked(object("ConfigMap", { data: { user: "shop" } }), edit, [["data", "user"]]);
  expect(shown(checked(secret(url)), other)).toEqual(["--db=[secret]"]);
});

test.each([
  ["objectset.rio.cattle.io/applied", "H4sIAAAAAAAA/6tWSkksSVSyUkrLzEtRqgUA", "[secret]"],
  ["openshift.io/token-secret.value", "eyJhbGciOiJSUzI1NiJ9.a-long-token", "[secret]"],
  ["example.com/owner", "a team with a name of some length", "a team with a name of some length"],
])("a Secret's annotation %s", (key, text, expected) => {
  const declared = secret('{"password":"eyJhbGciOiJSUzI1NiJ9.a-long-token"}');
  expect(shown(checked(declared, { metadata: { name: "a", annotations: { [key]: text } } }))).toEqual([expected]);
});

test("an object's own short secret is masked inside a word", () => {
  const own = checked(object("ConfigMap", { data: { pw: "s3crt" } }), { data: { pw: "s3crt", flag: "-ps3crt" } }, [
    ["data", "pw"],
  ]);
  expect(shown(own)).toEqual(["-p[secret]"]);
});

test("a secret name is masked however short", () => {
  const names = secretNames({ apiVersion: "v1", kind: "Pod", name: "web" }, [["metadata", "name"]]);
  expect(names.mask("backups/Pod_web-1a2b.yaml")).toBe("backups/Pod_[secret]-1a2b.yaml");
});
