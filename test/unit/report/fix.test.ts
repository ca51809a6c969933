import { readFileSync } from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { findingOf, resultOf } from "../../../sdk/check/results";
import type { Provenance, ReportedObject } from "../../../sdk/check/target";
import { compare } from "../../../sdk/drift/compare/compare";
import type { Verdict } from "../../../sdk/drift/judge/verdict";
import type { KubeObject, Location } from "../../../sdk/kube/object";
import { withDashes } from "../../../sdk/kube/pulumi-provider";
import { Schema } from "../../../sdk/kube/schema";
import { fixOf, formatFix } from "../../../sdk/report/fix/format";
import { Redactor } from "../../../sdk/secrets/redactor";
import { SecretSet } from "../../../sdk/secrets/secret-set";
import { loadCases } from "../../support/drift-cases";
import { valueOfFragment, withFragment } from "../../support/fragments";
import { FIXTURES, loadRecordings, replay } from "../../support/recorded-cases";

const schemas = JSON.parse(readFileSync(path.join(FIXTURES, "schemas.json"), "utf8"));
const recordings = loadRecordings();
const driftCases = new Set(loadCases().flatMap(({ id, verdict }) => (verdict === "drift" ? id : [])));
const IN_YAML = { file: "app.yaml", line: 3 };
const IN_TYPESCRIPT = { sourcePosition: { file: "index.ts", line: 12 } };

function format(objects: ReportedObject[]): string {
  const run = { source: "prod", version: "1.0.0", time: new Date(0), seconds: 1 };
  return formatFix({ objects, failing: new Set(), explain: false, ...run });
}

function fixable(verdict: Verdict, provenance: Provenance, redactor = new Redactor(verdict.declared)): ReportedObject {
  const target = { declaration: { object: verdict.declared, origin: { kind: "manifest" } } };
  const fix = fixOf({ verdict, redactor, target } as any);
  return { ...resultOf(verdict, redactor), ...provenance, ...{ fix } };
}

/** Every difference that means something is drift. */
function verdictOn(declared: KubeObject, live: KubeObject): Verdict {
  const all = compare(declared, live, Schema.ofKind(schemas, live)).map((it) => ({ ...it, owners: [], rule: "" }));
  const drift = all.filter((it) => !it.equivalence).map((it) => ({ ...it, is: "drift" as const }));
  const explained = all.filter((it) => it.equivalence).map((it): any => ({ ...it, is: "explained" }));
  return { declared, live, drift, explained, pending: [], managers: [], wants: new Set(), suspects: [] };
}

function pod(container: object, spec: object = {}, metadata: object = {}): KubeObject {
  const containers = [{ name: "app", image: "web:1", ...container }];
  return { apiVersion: "v1", kind: "Pod", metadata: { name: "web", ...metadata }, spec: { containers, ...spec } };
}

const env = (...names: string[]) => names.map((name) => ({ name, value: "1" }));
const codeOf = (text: string) => text.slice(text.search(/^(#|\/\/) To keep/m), text.lastIndexOf("\n\n") + 1);

describe("a fragment", () => {
  const verdict = verdictOn(
    pod({ env: env("A", "B", "OLD"), args: ["serve"] }, {}, { labels: { team: "blue" } }),
    pod({ image: "web:2", env: env("B", "NEW", "A"), args: ["serve", "-v"] }),
  );

  test("is TypeScript for a stack", () => {
    expect(codeOf(format([fixable(verdict, IN_TYPESCRIPT)]))).toBe(`// To keep it, edit index.ts:12.
// Remove metadata.labels.team
// Put spec.containers[name=app].env in this order: ["B","A"]
// Remove spec.containers[name=app].env[name=OLD]
// Merge this in. Other fields and items stay as they are.
({
  spec: {
    containers: [
      {
        name: "app",
        // change
        image: "web:2",
        env: [
          // add after [name=B]
          {
            name: "NEW",
            value: "1",
          },
        ],
        // replace the whole list
        args: [
          "serve",
          "-v",
        ],
      },
    ],
  },
});
`);
  });

  const release = { namespace: "shop", name: "web", revision: 1 };
  test.each<[Provenance, string]>([
    [IN_YAML, "# To keep it, edit app.yaml:3."],
    [{ release, ...IN_TYPESCRIPT }, "# To keep it, change the values of release shop/web, or its chart,"],
    [{ sourcePosition: { file: "Pulumi.yaml", line: 4 } }, "\nproperties:\n  spec:\n"],
    [{ sourcePosition: { file: "__main__.py", line: 4 } }, "edit __main__.py:4, and write this YAML in the program's"],
    [{ sourcePosition: { file: "a.ts", line: 4, madeBy: "plumbline:index:Pod" } }, "// To keep it, change the inputs"],
    [{ sourcePosition: { file: "a.ts", line: 4, madeBy: "kubernetes:helm.sh/v4:Chart" } }, "# To keep it, change the"],
    [{ urn: "urn:pulumi:a::b::c::d" }, "edit what makes urn:pulumi:a::b::c::d, whose line is not known"],
  ])("says where it goes: %j", (provenance, words) => {
    expect(format([fixable(verdict, provenance)])).toContain(words);
  });

  test("is valid code among objects that have only advice", () => {
    for (const provenance of [IN_YAML, IN_TYPESCRIPT]) {
      const drifted = fixable(verdict, provenance);
      const bare = { ...resultOf({ ...verdict, drift: [] }, new Redactor(verdict.declared)) };
      const text = format([{ ...bare, status: "undeclared" }, drifted, { ...bare, ...provenance, status: "missing" }]);
      expect(valueOfFragment(text)).toEqual(valueOfFragment(format([drifted])));
      expect(text).toMatch(/plumbline export --undeclared.*remove its declaration/s);
    }
  });

  test("keeps Pulumi YAML from reading a value as a reference", () => {
    const live = pod({ args: ["${HOME} $$ $1"], workingDir: "$a" });
    const text = format([fixable(verdictOn(pod({}), live), { sourcePosition: { file: "Pulumi.yaml", line: 1 } })]);
    expect(valueOfFragment(text).properties.spec.containers).toEqual([
      { name: "app", args: ["$${HOME} $$$$ $$1"], workingDir: "$a" },
    ]);
  });
});

describe.each([IN_YAML, IN_TYPESCRIPT])("made in %j", (provenance) => {
  test("the change leaves no drift in any recorded case", () => {
    // Each case is recorded in both ways, so each language takes one.
    const deployment = provenance === IN_YAML ? "create" : "apply";
    const ofDrift = recordings.filter((it) => it.deployment === deployment && driftCases.has(it.id));
    const drifted = ofDrift.flatMap((recording) => {
      const verdict = replay(recording)[`${deployment}/stack`];
      // These two are not shown, so they cannot be copied.
      const isWithheld = verdict?.live.kind === "Secret" || recording.id === "n-big-integer-edited";
      return verdict?.drift.length && !isWithheld ? { recording, verdict } : [];
    });
    expect(drifted.length).toBeGreaterThan(100);
    const left = drifted.flatMap(({ recording, verdict }) => {
      const text = format([fixable(verdict, provenance)]);
      const redeclared = withFragment(
        verdict.declared,
        text.replaceAll(/x_kubernetes_\w+/g, (it) => `"${withDashes(it)}"`),
      );
      const after = replay({ ...recording, redeclared })[`${recording.deployment}/stack`]!;
      const findings = [...after.drift, ...after.pending].map((it) => findingOf(it, new Redactor(redeclared)));
      return findings.length > 0 ? [[recording.id, findings, text]] : [];
    });
    expect(left).toEqual([]);
  });

  const text = fc.oneof(
    fc.constantFrom(
      "1",
      "yes",
      "0644",
      "a: b",
      "#",
      "",
      " ",
      "a\n",
      "a\n\n",
      " a\nb",
      "a\r\n\tb",
      "a\n::b",
      "\u{e0041}",
    ),
    fc.string({ unit: "binary", maxLength: 6 }),
    fc.string({ unit: fc.constantFrom(..."a \n\\\"'`$:-#|") }),
  );
  const few = <T>(item: fc.Arbitrary<T>) => fc.array(item, { maxLength: 4 });
  const name = fc.constantFrom("a", "b", "c", "d", "e f");
  const optional = <T>(model: { [K in keyof T]: fc.Arbitrary<T[K]> }, ...requiredKeys: (keyof T)[]) =>
    fc.record(model, { requiredKeys, noNullPrototype: true });
  const container = optional(
    {
      name,
      image: name,
      args: few(text),
      env: few(optional({ name, value: text }, "name")),
      ports: fc.uniqueArray(
        optional({ containerPort: fc.constantFrom(53, 80), protocol: fc.constant("UDP"), name }, "containerPort"),
        { selector: (it) => `${it.containerPort} ${it.protocol}` },
      ),
      securityContext: optional({ privileged: fc.boolean(), capabilities: optional({ add: few(name) }) }),
    },
    "name",
  );
  const containers = fc.uniqueArray(container, { selector: (it) => it.name, maxLength: 3 });
  const map = fc.dictionary(fc.constantFrom("a", "a.b/c", "__proto__", "no", "1", "<<"), text, {
    noNullPrototype: true,
  });
  const pods = fc
    .tuple(
      optional({ annotations: map, finalizers: fc.uniqueArray(name) }),
      optional({ containers, initContainers: containers, tolerations: few(optional({ key: name, value: name })) }),
    )
    .map(([metadata, spec]) => ({ apiVersion: "v1", kind: "Pod", metadata: { name: "web", ...metadata }, spec }));
  const widgets = few(
    fc.oneof(name, few(name), optional({ name, size: fc.nat(2), parts: few(optional({ key: name, map })) })),
  ).map((items) => ({ apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "w" }, spec: { items } }));

  test.each([
    ["Pod", pods],
    ["custom resource", widgets],
  ])("the change turns any %s into any other", (_, objects: fc.Arbitrary<KubeObject>) => {
    const property = fc.property(objects, objects, (declared, live) => {
      const printed = format([fixable(verdictOn(declared, live), provenance)]);
      expect(printed).not.toMatch(/^\s*::|##\[|(?!\n)[\p{Cc}\p{Cf}\p{Cs}]/mu);
      expect(verdictOn(withFragment(declared, printed), live).drift).toEqual([]);
    });
    fc.assert(property, { seed: 18, numRuns: 150 });
  });

  const PASSWORD = "correct-horse-battery";
  const dsn = `db://app:${PASSWORD}@db`;
  const secret = (data: object) => ({ apiVersion: "v1", kind: "Secret", metadata: { name: "db" }, data });
  const [ARGS, ENV] = ["args", "env"].map((it) => ["spec", "containers", 0, it]) as [Location, Location];
  test.each<[string, KubeObject, KubeObject, Location[]]>([
    ["a Secret's value", secret({ a: "b2xk" }), secret({ a: "aGlkZGVu", b: "aGlkZGVu" }), []],
    ["a copy in a new item", pod({}), pod({ env: [{ name: "DSN", value: dsn }] }), []],
    ["a copy in a key", pod({}), pod({}, {}, { labels: { [PASSWORD]: "a" } }), []],
    ["a copy among lines", pod({ workingDir: "a\nb" }), pod({ workingDir: `a\n${dsn}\nb` }), []],
    ["an item beside the edit", pod({ args: ["hidden", "a"] }), pod({ args: ["hidden", "b"] }), [[...ARGS, 0]]],
    ["a marked list", pod({ args: ["hidden"] }), pod({ args: ["hidden", "hidden too"] }), [ARGS]],
    ["a marked value", pod({ env: env("A") }), pod({ env: [{ name: "A", value: "hidden" }] }), [[...ENV, 0, "value"]]],
  ])("%s is neither printed nor left to be pasted", (_, declared, live, secrets) => {
    const redactor = new Redactor(declared, secrets, [live], new SecretSet([PASSWORD]));
    const printed = format([fixable(verdictOn(declared, live), provenance, redactor)]);
    expect(printed).not.toMatch(/horse|hidden|aGlkZGVu/);
    expect(codeOf(printed)).toMatch(/^(#|\/\/) (Add|Set) .*secret/m);
    expect(valueOfFragment(printed)).toBeUndefined();
  });
});
