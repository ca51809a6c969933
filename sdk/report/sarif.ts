import { createHash } from "node:crypto";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";
import type { ReportedObject } from "../check/target";
import type { Status } from "../drift/result";
import { describeRef, groupKind } from "../kube/object";
import { describeEvent } from "./authorship";
import { escapeText, unicodeEscape } from "./escape";
import { describeFinding, describePending } from "./finding";
import { safeJson } from "./json";
import { placeOf, positionOf, unnamedSource, type Report } from "./report";

type Rule = Exclude<Status, "clean">;

const RULES: Record<Rule, string> = {
  drifted: "The object was changed outside the tool that deploys it.",
  missing: "The object is declared, but is not in the cluster.",
  undeclared: "A person or a script created the object, and no source declares it.",
  pending: "The declaration has changed, and is not deployed yet.",
  unchecked: "The object cannot be compared with its declaration.",
  error: "The check of this object failed.",
};

interface Item {
  rule: Rule;
  path?: string;
  text: string;
}

function itemsOf(object: ReportedObject): Item[] {
  const { status, drift, pending, error, notices } = object;
  const items = [
    ...drift.map((finding): Item => ({ rule: "drifted", path: finding.path, text: describeFinding(finding) })),
    ...pending.map((finding): Item => ({ rule: "pending", path: finding.path, text: describePending(finding) })),
  ];
  if (status === "clean" || items.some(({ rule }) => rule === status)) return items;
  const event = describeEvent(object);
  const sentences = [RULES[status], event === undefined ? [] : `It was ${event}.`, error ?? [], notices];
  return [...items, { rule: status, text: escapeText(sentences.flat().join(" ")) }];
}

/** Relative to the working directory where it can be, as code scanning expects. */
function uriOf(file: string): string {
  const path = relative(".", file);
  const outside = path.startsWith(`..${sep}`) || isAbsolute(path);
  return outside ? pathToFileURL(resolve(file)).href : path.split(sep).map(encodeURIComponent).join("/");
}

/**
 * Code scanning drops a result that has no file. A stack's object is put at its project. Any other, such as an
 * undeclared one, may have no Pulumi project, and is put where an ignore rule for it would go.
 */
function nearestFileOf({ urn }: ReportedObject): string {
  return urn === undefined ? "plumbline.yaml" : "Pulumi.yaml";
}

/** In a SARIF message `[text](target)` is a link and `{0}` a placeholder, and some viewers show HTML. */
function plainMessage(text: string): string {
  return text.replace(/[<>]|(?<=\])\(|\{(?=\d)/g, unicodeEscape);
}

function resultOf(object: ReportedObject, { rule, path, text }: Item, report: Report): unknown {
  const { file, line } = positionOf(object) ?? {};
  const { urn, release, namespace, name } = object;
  const place = placeOf({ source: unnamedSource(object), release }, false);
  const subject = describeRef(object) + (place === undefined ? "" : ` (${place})`);
  const identity = JSON.stringify([urn, groupKind(object), namespace, name, rule, path]);
  const artifactLocation = { uri: file === undefined ? nearestFileOf(object) : uriOf(file) };
  return {
    ruleId: rule,
    level: report.failing.has(rule) ? "error" : "note",
    message: { text: plainMessage(`${escapeText(subject)}: ${text}`) },
    locations: [
      {
        physicalLocation: { artifactLocation, region: { startLine: line ?? 1 } },
        logicalLocations: [{ name, fullyQualifiedName: urn ?? describeRef(object), kind: "resource" }],
      },
    ],
    partialFingerprints: { "plumbline/v1": createHash("sha256").update(identity).digest("hex") },
  };
}

/** SARIF 2.1.0, with one result for each finding, at the line that declares its object. */
export function formatSarif(report: Report): string {
  const rules = Object.entries(RULES)
    .filter(([id]) => id !== "undeclared" || report.undeclared)
    .map(([id, text]) => ({ id, shortDescription: { text } }));
  const run = {
    tool: { driver: { name: "Plumbline", version: report.version, rules } },
    invocations: [{ executionSuccessful: report.objects.every(({ status }) => status !== "error") }],
    results: report.objects.flatMap((object) => itemsOf(object).map((item) => resultOf(object, item, report))),
  };
  return safeJson({ $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] });
}
