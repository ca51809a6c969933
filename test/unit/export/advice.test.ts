import { FORMATS } from "../../../sdk/cli/export/formats";
import { SecretSet } from "../../../sdk/secrets/secret-set";

test.each([
  [[], "index.ts", "adopted.ts"],
  [["urn:pulumi:prod::shop::kubernetes:core/v1:ConfigMap::flags"], "adopted.ts", "index.ts"],
])("beside the resources %j, a program is to be saved as %s", (urns, file, other) => {
  const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "a", uid: "1" }, data: { key: "c2VjcmV0" } };
  const context = { secrets: new SecretSet(), isNamed: false, kubectlFlags: [], urns };
  const { text, notes } = FORMATS.typescript([{ form: secret, live: secret }], context);
  for (const advice of [text, notes.join("\n")]) {
    expect(advice).toContain(`${file} | sh -e`);
    expect(advice).not.toContain(other);
  }
});
