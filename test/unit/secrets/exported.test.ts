import { maskExported } from "../../../sdk/secrets/exported";

const secret = (data: Record<string, string>, annotations?: object) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name: "login", annotations },
  data: Object.fromEntries(Object.entries(data).map(([key, value]) => [key, btoa(value)])),
});
const configMap = (name: string, data: object) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name }, data });

test.each([
  ["username", "postgres"],
  ["password", ["[secret]"]],
])("a %s that is part of an exported name is printed as %j", (key, expected) => {
  const [, exported] = maskExported([secret({ [key]: "postgres" }), configMap("postgres-0", { copy: "postgres" })]);
  expect(exported.object.data).toEqual({ copy: expected });
});

test("keys that are copies are masked, named, and all kept", () => {
  const data = { "first-secret": "a", "other-secret": "b" };
  const [, exported] = maskExported([secret({ a: "first-secret", b: "other-secret" }), configMap("map", data)]);
  expect(exported.object.data).toEqual({ "[secret]-1": "a", "[secret]-2": "b" });
  expect(exported.maskedKeys).toEqual([
    ["data", "[secret]-1"],
    ["data", "[secret]-2"],
  ]);
});

test("a Secret keeps a short annotation that equals a value by chance", () => {
  const [exported] = maskExported([secret({ db: "0", password: "hunter2" }, { wave: "0", note: "it is hunter2" })]);
  expect(exported.object.metadata.annotations).toEqual({ wave: "0" });
});
