import { givenSecrets, renderedSecrets } from "../../../sdk/secrets/rendered";

const configMap = (data: object) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: "a", labels: {} },
  data,
});
const values = { password: 'hunter"2', pin: 4711, short: "v1", key: "first-line\nsecond-line", open: "nginx:1.27" };
const given = givenSecrets(
  { values },
  ["password", "pin", "short", "key"].map((key) => ["values", key]),
);

test.each([
  ['postgres://app:hunter"2@db', true],
  [JSON.stringify({ password: values.password }), true],
  [Buffer.from(values.password).toString("base64"), true],
  ["key: |\n  first-line\n  second-line", true],
  [4711, true],
  ["v1", true],
  ["app:v1.2", false],
  ["nginx:1.27", false],
])("%j holds a secret of the chart: %s", (value, secret) => {
  expect(renderedSecrets(configMap({ value }), given)).toEqual(secret ? [["data", "value"]] : []);
});

test("a nested component inherits its parent's secrets", () => {
  expect(renderedSecrets(configMap({ pin: "4711" }), givenSecrets({}, [], given))).toEqual([["data", "pin"]]);
});

test("of secret YAML text only the identity is left", () => {
  expect(renderedSecrets(configMap({ a: "b" }), givenSecrets({ yaml: "..." }, [["yaml"]]))).toEqual([
    ["metadata", "labels"],
    ["data"],
  ]);
});
