import { SecretSet } from "../../../sdk/secrets/secret-set";
import { examinedAmong } from "../../../sdk/undeclared/results";

const ref = (namespace: string, name: string) => ({ apiVersion: "v1", kind: "ConfigMap", namespace, name });
const source = {
  targets: [],
  decided: [],
  uncompared: [
    { ref: ref("wordpress", "settings") },
    { ref: ref("tenant-7", "db"), secrets: [["metadata", "namespace"]] },
  ],
  secrets: new SecretSet(["wordpress", "hunter2-hunter2", "wordpress-7f3k9"]),
};

it.each([
  ["wordpress/wordpress-debug", "wordpress/wordpress-debug"],
  ["wordpress/hunter2-hunter2", "wordpress/[secret]"],
  ["wordpress/wordpress-7f3k9", "wordpress/[secret]"],
  ["tenant-7/tenant-7-copy", "[secret]/[secret]-copy"],
])("shows the undeclared object %s as %s", (id, expected) => {
  const [namespace, name] = id.split("/");
  const object = { apiVersion: "v1", kind: "ConfigMap", metadata: { namespace, name } };
  const findings = { found: [{ object, is: "undeclared", rule: "person" }], failures: [], unlisted: [] };
  const [{ reported }] = examinedAmong(findings, { server: "https://example.com" }, source);
  expect(`${reported.namespace}/${reported.name}`).toBe(expected);
});
