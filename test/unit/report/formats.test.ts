import Ajv from "ajv";
import fc from "fast-check";
import schema from "../../../schema/report.schema.json";
import type { ReportedObject } from "../../../sdk/check/target";
import { escapeText } from "../../../sdk/report/escape";
import { describeFinding } from "../../../sdk/report/finding";
import { formatFix } from "../../../sdk/report/fix/format";
import { formatJson } from "../../../sdk/report/json";
import { formatJunit } from "../../../sdk/report/junit";
import { formatMarkdown } from "../../../sdk/report/markdown";
import { formatPrometheus } from "../../../sdk/report/prometheus";
import { sortObjects, type Report } from "../../../sdk/report/report";
import { formatSarif } from "../../../sdk/report/sarif";
import { formatText } from "../../../sdk/report/text";

function object(name: string, more: Partial<ReportedObject> = {}): ReportedObject {
  const ref = { apiVersion: "apps/v1", kind: "Deployment", namespace: "shop", name };
  return { ...ref, status: "clean", drift: [], ignored: [], pending: [], notices: [], ...more };
}

function report(objects: ReportedObject[], more: Partial<Report> = {}): Report {
  const run = { source: "prod", version: "1.0.0", time: new Date(1e12), seconds: 1.5 };
  return { objects, failing: new Set(["drifted", "missing", "error"]), explain: false, ...run, ...more };
}

const scaled = { path: "spec.replicas", change: "changed", declared: 2, live: 5 } as const;
const mixed = [
  object("api", { ignored: [{ path: "spec.strategy", reason: "default" }] }),
  object("db", { status: "missing" }),
  object("new", { status: "pending", pending: [scaled] }),
  object("odd", { status: "error", error: "forbidden" }),
  object("web", {
    status: "drifted",
    drift: [{ ...scaled, by: "kubectl", at: "2030-01-02T03:04:05Z" }],
    file: "k8s/my app.yaml",
    line: 12,
  }),
];

test("text is grouped by object, and ends with a summary", () => {
  expect(formatText(report(mixed))).toBe(`Deployment shop/db: missing

Deployment shop/new: pending
  not deployed: spec.replicas: declared 2, live 5

Deployment shop/odd: error
  error: forbidden

Deployment shop/web: drifted (k8s/my app.yaml:12)
  spec.replicas: changed from 2 to 5 by kubectl at 2030-01-02T03:04:05Z

5 objects: 1 drifted, 1 missing, 1 error, 1 pending, 1 clean.
`);
  expect(formatText(report(mixed, { explain: true }))).toContain("api: clean\n  not drift: spec.strategy: default\n");
});

test("two long values are cut to where they differ", () => {
  const [declared, live] = ["old", "new"].map((word) => `${"a".repeat(500)} ${word} ${"z".repeat(500)}`);
  const line = describeFinding({ path: "data.file", change: "changed", declared, live });
  const cut = "...(482 unchanged characters)";
  const shown = (word: string) => `${cut}...${"a".repeat(19)} ${word} ${"z".repeat(19)}${cut}`;
  expect(line).toBe(`data.file: changed from ${shown("old")} to ${shown("new")}`);
  expect(line.length).toBeLessThan(300);
});

test("JSON follows its schema, and does not depend on the order of the input", () => {
  const text = formatJson(report(sortObjects(mixed)));
  expect(new Ajv().validate(schema, JSON.parse(text))).toBe(true);
  expect(formatJson(report(sortObjects(mixed.toReversed())))).toBe(text);
});

test("JUnit skips what is pending, unless that fails the run", () => {
  expect(formatJunit(report(mixed))).toContain('tests="5" failures="2" errors="1" skipped="1"');
  const failing = new Set(["drifted", "missing", "error", "pending"] as const);
  expect(formatJunit(report(mixed, { failing }))).toContain('tests="5" failures="3" errors="1" skipped="0"');
});

test("SARIF has a result for each finding, with its file and line", () => {
  const { results } = JSON.parse(formatSarif(report(mixed))).runs[0];
  expect(results.map((it: any) => `${it.ruleId} ${it.level}`)).toEqual([
    "missing error",
    "pending note",
    "error error",
    "drifted error",
  ]);
  expect(results[3].locations[0].physicalLocation).toEqual({
    artifactLocation: { uri: "k8s/my%20app.yaml" },
    region: { startLine: 12 },
  });
});

test.each<[Partial<ReportedObject>, string]>([
  [{ status: "missing", urn: "urn:pulumi:prod::shop::t::web" }, "Pulumi.yaml"],
  [{ status: "missing", release: { namespace: "shop", name: "web", revision: 1 } }, "plumbline.yaml"],
  [{ status: "undeclared" }, "plumbline.yaml"],
])("SARIF puts %j, which has no line, at %s", (more, uri) => {
  const [result] = JSON.parse(formatSarif(report([object("web", more)]))).runs[0].results;
  expect(result.locations[0].physicalLocation.artifactLocation).toEqual({ uri });
});

test("a stack's object is at its program's line, under the fingerprint that it always had", () => {
  const ofStack = object("web", { status: "drifted", drift: [scaled], urn: "urn:pulumi:prod::shop::t::web" });
  const placed = report([{ ...ofStack, sourcePosition: { file: "infra/my app.ts", line: 7 } }]);
  const [result] = JSON.parse(formatSarif(placed)).runs[0].results;
  expect(result.locations[0].physicalLocation).toEqual({
    artifactLocation: { uri: "infra/my%20app.ts" },
    region: { startLine: 7 },
  });
  expect(result.partialFingerprints).toEqual({
    "plumbline/v1": "51f2b8c04c65e41575c1dc1e9d39b50c153b2a0f24f2f42018b29791dc413788",
  });
  expect(formatText(placed)).toContain("web: drifted (infra/my app.ts:7)\n");
  expect(formatJunit(placed)).toContain('name="shop/web" file="infra/my app.ts" line="7"');
  expect(JSON.parse(formatJson(placed)).objects).toEqual(placed.objects);
});

test("metrics have a series for every status, and none twice", () => {
  const lines = formatPrometheus(report([...mixed, mixed[4]!])).split("\n");
  expect(lines).toContain('plumbline_objects{source="prod",status="unchecked"} 0');
  expect(lines).toContain('plumbline_check_success{source="prod"} 0');
  expect(lines.filter((line) => line.includes('name="web"'))).toEqual([expect.stringMatching(/status="drifted"} 2$/)]);
});

test("Markdown fits in a comment, and keeps what fails the run", () => {
  const many = Array.from({ length: 2000 }, (_, at) => object(`p${at}`, { status: "pending", pending: [scaled] }));
  const text = formatMarkdown(report([...many, ...mixed]));
  expect(text.length).toBeLessThan(65_536);
  expect(text).toContain("| `spec.replicas` | `2` | `5` | `kubectl` | `2030-01-02T03:04:05Z` |");
  expect(text).toMatch(/Left out: \d+ objects/);
});

describe("an incident", () => {
  const at = "2030-01-02T03:04:05Z";
  const oncall = { user: "oncall@example.com", impersonatedBy: "proxy", at };
  const candidates = [oncall, { user: "ci", at }];
  const release = { namespace: "shop", name: "web", revision: 1 };
  const objects = [
    object("db", { status: "missing", ...oncall, source: "stack prod", release }),
    object("debug", { status: "undeclared", by: "kubectl-create", at, candidates }),
    object("job", { status: "missing", source: "k8s/", file: "k8s/job.yaml", line: 3 }),
    object("web", {
      status: "drifted",
      drift: [{ ...scaled, by: "kubectl", ...oncall }],
      source: "release shop/web",
      release,
    }),
  ];
  const incident = report(objects, { undeclared: true, failing: new Set(["drifted", "missing", "undeclared"]) });

  test("names the users, and each source once", () => {
    expect(formatText(incident)).toBe(`Deployment shop/db: missing (stack prod, release shop/web)
  deleted by oncall@example.com (impersonated by proxy) at ${at}

Deployment shop/debug: undeclared
  created by kubectl-create at ${at} (one of oncall@example.com (impersonated by proxy) at ${at}, ci at ${at})

Deployment shop/job: missing (k8s/job.yaml:3)

Deployment shop/web: drifted (release shop/web)
  spec.replicas: changed from 2 to 5 by oncall@example.com (impersonated by proxy) with kubectl at ${at}

4 objects: 1 drifted, 2 missing, 1 undeclared.
`);
  });

  test.each([formatJson, formatMarkdown, formatJunit, formatSarif])("is told whole by %p", (format) => {
    const text = format(incident);
    for (const fact of ["undeclared", "kubectl-create", at, "stack prod"]) expect(text).toContain(fact);
    expect(text.match(/oncall@example\.com/g)).toHaveLength(3);
    expect(text.match(/proxy/g)).toHaveLength(3);
  });

  test("follows the schema", () => {
    const json = JSON.parse(formatJson(incident));
    expect(new Ajv().validate(schema, json)).toBe(true);
    expect(json.objects).toEqual(objects);
    expect(Object.keys(schema.definitions.object.properties)).toEqual(
      expect.arrayContaining(json.objects.flatMap(Object.keys)),
    );
  });

  test("has the tool and the time in its metrics, and no user", () => {
    const text = formatPrometheus(incident);
    expect(text).toContain('plumbline_objects{source="prod",status="undeclared"} 1\n');
    expect(text).toMatch(/^plumbline_object_created_timestamp_seconds.*"debug".*by="kubectl-create"} 1893553445$/m);
    expect(text).toMatch(/^plumbline_object_findings\{source="prod".*"db".*declared_in="stack prod"} 0$/m);
    expect(text).not.toMatch(/oncall|proxy/);
  });

  test.each([formatJson, formatSarif, formatPrometheus])("%p mentions undeclared only when asked", (format) => {
    expect(format(report(mixed))).not.toContain("undeclared");
    expect(format(report(mixed, { undeclared: true }))).toContain("undeclared");
  });
});

describe("text from the cluster", () => {
  const hostile = '\u001b[2J\u009b\u202e\0\n::error::x ##[error] <{%fg 1%}> <img src=x> `|` [a](b) ]]> "\\ \ud800';
  const who = { by: hostile, user: hostile, impersonatedBy: hostile };
  const finding = { path: hostile, change: "added", live: { [hostile]: hostile }, ...who, note: hostile } as const;
  const ignored = [{ path: hostile, reason: hostile }];
  const all = report(
    [
      object(hostile, { status: "drifted", drift: [finding], ignored, notices: [hostile], source: hostile }),
      object(hostile, { status: "undeclared", by: hostile, at: hostile, candidates: [{ user: hostile, at: hostile }] }),
    ],
    { explain: true, undeclared: true },
  );

  test.each([formatText, formatJson, formatMarkdown, formatFix, formatJunit, formatSarif, formatPrometheus])(
    "cannot control a terminal or a CI runner through %p",
    (format) => {
      const text = format(all);
      expect(text.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Cf}\p{Cs}]|##\[|<\{%/u);
      expect(text).not.toMatch(/^\s*::/m);
    },
  );

  test("is no markup in Markdown or XML", () => {
    const outsideCode = formatMarkdown(all)
      .replace(/^```diff\n([-+|.].*\n)+```$/gm, "")
      .replace(/`[^`|<\n]*`/g, "");
    expect(outsideCode).not.toMatch(/img|error|`/);
    expect(formatJunit(all)).not.toMatch(/<img|\]\]>/);
  });

  test("keeps its value in JSON", () => {
    expect(JSON.parse(formatJson(all)).objects[0].drift[0]).toEqual(finding);
    fc.assert(
      fc.property(fc.string({ unit: "binary" }), (text) => JSON.parse(escapeText(JSON.stringify(text))) === text),
      { seed: 5 },
    );
  });
});
