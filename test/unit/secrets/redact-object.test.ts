import fc from "fast-check";
import { withValueAt, type KubeObject, type Location } from "../../../sdk/kube/object";
import { redact } from "../../../sdk/secrets/redact-object";

const lastApplied = "kubectl.kubernetes.io/last-applied-configuration";
const secret = {
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name: "db", annotations: { [lastApplied]: '{"data":{"a":"aHVudGVyMg=="}}', team: "shop" } },
  data: { a: "aHVudGVyMg==" },
  stringData: { b: "hunter2" },
};
const masked = {
  ...secret,
  metadata: { name: "db", annotations: { [lastApplied]: "[secret]", team: "shop" } },
  data: { a: "[secret]" },
  stringData: { b: "[secret]" },
};

test.each<[Location[]]>([[[]], [[["data"], ["stringData"]]], [[["data", "a"]]]])(
  "a Secret keeps its keys and loses its values, with %j marked",
  (secrets) => expect(redact(secret, secrets)).toEqual({ object: masked, opaque: [] }),
);

test.each([
  ["List", secret],
  ["SecretList", { data: secret.data, stringData: secret.stringData }],
])("so do the items of a %s", (kind, item) => {
  const { object } = redact({ apiVersion: "v1", kind, metadata: {}, items: [item] }, []);
  expect(object.items).toMatchObject([{ data: masked.data, stringData: masked.stringData }]);
});

test("a ConfigMap's data is left alone", () => {
  const configMap = { ...secret, kind: "ConfigMap" };
  expect(redact(configMap, []).object).toEqual(configMap);
});

test("a secret map loses its keys too, whatever is marked inside it, and is reported", () => {
  const object = { apiVersion: "v1", kind: "ConfigMap", metadata: {}, data: { hunter2: "x" } };
  expect(redact(object, [["data", "hunter2"], ["data"]])).toEqual({
    object: { ...object, data: "[secret]" },
    opaque: [["data"]],
  });
});

test("a secret at any depth is masked, nothing else changes, and the original is untouched", () => {
  const step = fc.oneof(fc.constantFrom("a", "env", "constructor", "x.y/z"), fc.constant(0));
  const value = fc.constantFrom<unknown>("hunter2", 20240229, { hunter2: true }, ["hunter2"]);
  const base: KubeObject = { apiVersion: "example.com/v1", kind: "Thing", metadata: { name: "t" } };
  fc.assert(
    fc.property(fc.array(step, { maxLength: 6 }), value, (steps, hidden) => {
      const at = ["spec", ...steps];
      const object = withValueAt(base, at, hidden);
      expect(redact(object, [at]).object).toEqual(withValueAt(base, at, "[secret]"));
      expect(object).toEqual(withValueAt(base, at, hidden));
    }),
    { seed: 44786 },
  );
});
