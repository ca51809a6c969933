import { createHash } from "node:crypto";
import { renderAccessPolicy } from "../../../sdk/components/policy-engine/render";

// Another text would replace the ConfigMap of each engine that has this one, and restart its Pods.
test.each([
  [false, false, "34459cdb091c3b09"],
  [true, false, "c18622006474cd98"],
  [false, true, "749fcabef8e47fea"],
  [true, true, "a6cb7bcd2aabe6f8"],
])("the access policy with needsToken %s and showsRules %s is as stored", (needsToken, showsRules, digest) => {
  const text = renderAccessPolicy({ needsToken, showsRules });
  expect(createHash("sha256").update(text).digest("hex").slice(0, 16)).toBe(digest);
});
