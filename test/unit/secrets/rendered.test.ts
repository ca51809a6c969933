import { componentSecrets, renderedSecrets } from "../../../sdk/secrets/rendered";

const configMap = (data: object) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: "a", labels: {} },
  data,
});
const values = {
  password: 'hunter"2',
  pin: 4711,
  short: "v1",
  key: "first-line\nsecond-line",
  open: "nginx:1.27",
  pw: "pw123",
  odd: "p@ss w0rd!",
};
const given = componentSecrets(
  { values },
  ["password", "pin", "short", "key", "pw", "odd"].map((key) => ["values", key]),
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
  ["postgres://app:pw123@db", true],
  ["postgres%3A%2F%2Fapp%3Apw123%40db", true],
  ["postgres://app:p%40ss%20w0rd%21@db", true],
  ["password=p%40ss+w0rd%21", true],
  ["npw1234", false],
])("%j holds a secret of the chart: %s", (value, secret) => {
  expect(renderedSecrets(configMap({ value }), given)).toEqual(secret ? [["data", "value"]] : []);
});

test("a nested component inherits its parent's secrets", () => {
  expect(renderedSecrets(configMap({ pin: "4711" }), componentSecrets({}, [], given))).toEqual([["data", "pin"]]);
});

test("of secret YAML text only the identity is left", () => {
  expect(renderedSecrets(configMap({ a: "b" }), componentSecrets({ yaml: "..." }, [["yaml"]]))).toEqual([
    ["metadata", "labels"],
    ["data"],
  ]);
});

test("a password that is also the application's name leaves names, labels and images to the policy", () => {
  const chart = componentSecrets({ url: "postgres://app:postgres@db" }, [["url"]]);
  const containers = [{ name: "postgres", image: "postgres:16", env: [{ name: "PW", value: "postgres" }] }];
  const metadata = { name: "postgres-0", labels: { app: "postgres" }, annotations: { name: "postgres" } };
  const spec = { containers, serviceAccountName: "postgres", nodeSelector: { pool: "postgres" } };
  expect(renderedSecrets({ apiVersion: "v1", kind: "Pod", metadata, spec }, chart)).toEqual([
    ["metadata", "annotations", "name"],
    ["spec", "containers", 0, "env", 0, "value"],
  ]);
});
