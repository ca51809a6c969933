import { hiddenIn, narrowestRule, openIn } from "../../../sdk/check/acceptance";
import { bareEntry } from "../../../sdk/check/entries";
import { emptyResult } from "../../../sdk/check/results";
import type { Provenance } from "../../../sdk/check/target";
import { entriesNamed } from "../../../sdk/cli/wanted";
import type { IgnoreRule } from "../../../sdk/drift/settings";
import { entryOf } from "../../../sdk/helm/entry";
import { SecretSet } from "../../../sdk/secrets/secret-set";

const web = (more: Provenance & { apiVersion?: string; namespace?: string } = {}) =>
  bareEntry({ ...emptyResult({ apiVersion: "v1", kind: "Service", namespace: "a", name: "web" }, "drifted"), ...more });
const wanted = { names: [{ kind: "service", name: "web" }], paths: [] };

test.each([
  ["namespaces: a, b", [web(), web({ namespace: "b" })]],
  ["clusters: https://a, https://b", [web({ server: "https://a" }), web({ server: "https://b" })]],
  ["sources: stack a, stack b", [web({ source: "stack a" }), web({ source: "stack b" })]],
  ["API groups", [web({ apiVersion: "a.example.com/v1" }), web({ apiVersion: "b.example.com/v1" })]],
])("a name in several %s is refused", async (what, entries) => {
  await expect(entriesNamed(wanted, entries)).rejects.toThrow(`service/web is in several ${what}`);
});

test("a name stands for all resources of one object, and the core group comes first", async () => {
  const entries = [web({ urn: "own" }), web({ urn: "patch" }), web({ apiVersion: "serving.knative.dev/v1" })];
  expect(await entriesNamed(wanted, entries)).toEqual(entries.slice(0, 2));
});

test("the rule for a change to a Helm release itself hides that change alone", () => {
  const changes = ["a.b", "c"].map((key) => ({ at: ["values", key], change: "added", live: 1 }));
  const revision = { namespace: "shop", name: "web", creator: "helm", createdAt: 1 };
  const under = (ignore: IgnoreRule[]) => {
    const options = { ignore, ignoreChanges: [], today: "2030-01-01", secrets: new SecretSet() };
    return bareEntry(entryOf({ status: "drifted", changes } as any, revision as any, options));
  };
  const entry = under([narrowestRule(openIn(under([]))[0]!)]);
  expect([hiddenIn(entry), openIn(entry)]).toMatchObject([[{ printed: 'values["a.b"]' }], [{ printed: "values.c" }]]);
});
