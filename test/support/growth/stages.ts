import { hiddenBy, narrowestRule, openIn, overreachOf } from "../../../sdk/check/acceptance";
import type { Declaration, Origin } from "../../../sdk/check/declaration";
import { entriesOf } from "../../../sdk/check/entries";
import { judgeInputFor } from "../../../sdk/check/judge-input";
import { resultOf } from "../../../sdk/check/results";
import { reportedTarget, type CheckedTarget, type Source } from "../../../sdk/check/target";
import { compare, type Difference } from "../../../sdk/drift/compare/compare";
import { normalize } from "../../../sdk/drift/declaration";
import type { Evidence } from "../../../sdk/drift/judge/input";
import { judge } from "../../../sdk/drift/judge/judge";
import { disownCopiesPatch, INTERIM_MANAGER, returnOwnersPatch, withOwnersOf } from "../../../sdk/drift/repair/owners";
import { planRepair } from "../../../sdk/drift/repair/plan";
import { Selection } from "../../../sdk/drift/repair/selection";
import type { DriftPolicy } from "../../../sdk/drift/settings";
import { GUARD_ANNOTATIONS } from "../../../sdk/drift/stored/annotations";
import { declaredValueOf, withDeclaredValues } from "../../../sdk/drift/stored/declared-values";
import { fingerprintOf } from "../../../sdk/drift/stored/fingerprint";
import { withValueAt, type KubeObject } from "../../../sdk/kube/object";
import { formatLocation } from "../../../sdk/kube/path";
import { fixOf, formatFix } from "../../../sdk/report/fix/format";
import { formatJson } from "../../../sdk/report/json";
import { formatJunit } from "../../../sdk/report/junit";
import { formatMarkdown } from "../../../sdk/report/markdown";
import { formatSarif } from "../../../sdk/report/sarif";
import { formatText } from "../../../sdk/report/text";
import { shareSecrets } from "../../../sdk/secrets/collect";
import { Redactor } from "../../../sdk/secrets/redactor";
import { SecretSet } from "../../../sdk/secrets/secret-set";
import { DEPLOYER, type Specimen } from "./shapes";

/** Runs one stage, which is to be measured apart from the rest, and gives its result. */
export type Measure = <Result>(stage: string, work: () => Result) => Result;

const TODAY = "2030-01-01T00:00:00Z";

/** All that the engine can be asked to do with one object. Gives its differences. */
export function runStages(specimen: Specimen, measure: Measure): Difference[] {
  const { deployed, live, schema } = specimen;
  const { declared, secrets } = normalize(specimen.declared, specimen.secrets);
  const judged = (
    origin: object,
    evidence: Evidence = {},
    more: Partial<Declaration> = {},
    policy: DriftPolicy = {},
  ) => {
    const declaration = { object: declared, secrets, origin: origin as Origin, ...more };
    return judge(judgeInputFor(declaration, live, schema, { policy, today: TODAY }), evidence);
  };
  const manifest = { kind: "manifest" };
  const dryRun = { admitted: deployed };

  const differences = measure("compare", () => compare(declared, live, schema));
  const places = differences.map(({ declaredAt }) => declaredAt).filter((at) => !at.includes(-1));
  measure("judge a manifest", () => judged(manifest, { noDryRun: "the server refused one" }));
  const stack = {
    kind: "stack",
    outputs: deployed,
    fieldManager: DEPLOYER,
    withheld: specimen.secrets.slice(0, places.length / 8),
  };
  const verdict = measure("judge a stack, with a dry run", () => judged(stack, dryRun));
  const unfinished = [{ description: "revision 2", declared }];
  const release = { kind: "release", fieldManager: DEPLOYER, hooks: [], unfinished, patches: [declared], writtenAt: 0 };
  measure("judge a release", () => judged(release, dryRun));

  const fingerprint = measure("fingerprint", () => fingerprintOf(declared, secrets, [], places));
  const program = (inputs: KubeObject, outputs: KubeObject, mark: string) => {
    const marked = (it: KubeObject) => withValueAt(it, ["metadata", "annotations", GUARD_ANNOTATIONS.declared], mark);
    const stored = { inputs: marked(inputs), outputs: marked(outputs), fieldManager: DEPLOYER };
    return { kind: "program", last: { stored, fingerprinted: { declared, secrets, ignoreChanges: [] } } };
  };
  // With so many fields it has room for no more than the root's hash, at any size. Then every rule of a history is asked.
  const older = fingerprintOf({ ...live, ...Array.from({ length: 200 }, () => 1) } as KubeObject, []);
  measure("judge a program, refreshed", () => judged(program(live, live, fingerprint), dryRun));
  measure("judge a program, changed", () => judged(program(live, live, older), dryRun));
  measure("ignoreChanges", () => {
    const ignoreChanges = places.map(formatLocation);
    return [judged(manifest, {}, { ignoreChanges }), fingerprintOf(declared, secrets, ignoreChanges)];
  });
  measure("declared values", () => {
    const values = places.map((at) => declaredValueOf(declared, at, secrets, places));
    return withDeclaredValues(live, values, { written: declared, outputs: live });
  });

  const checked = measure("mask", () => {
    const shared = new SecretSet();
    shareSecrets(shared, { object: declared, secrets, copies: [live] });
    const redactor = new Redactor(declared, secrets, [live], shared);
    const target = {
      declaration: { object: declared, secrets, origin: stack },
      provenance: { file: "big.yaml", line: 1 },
    };
    return {
      result: resultOf(verdict, redactor),
      declared,
      live,
      verdict,
      redactor,
      target,
    } as unknown as CheckedTarget;
  });
  const object = reportedTarget(checked);
  const run = {
    failing: new Set([object.status]),
    explain: true,
    source: "",
    version: "",
    time: new Date(0),
    seconds: 0,
  };
  for (const [name, format] of Object.entries({ formatText, formatJson, formatJunit, formatMarkdown, formatSarif }))
    measure(name, () => format({ ...run, objects: [object] }));
  measure("formatFix", () => formatFix({ ...run, objects: [Object.assign({ fix: fixOf(checked) }, object)] }));

  const plan = measure("plan a repair", () => planRepair(verdict));
  measure("repair a part", () => {
    const chosen = verdict.drift.filter((_, index) => index % 2 === 0);
    const selection = new Selection(verdict, chosen, schema);
    return [selection.narrow({ ...verdict }).drift, selection.lostIn(deployed)];
  });
  measure("settle owners", () => {
    const entries = deployed.metadata.managedFields ?? [];
    const interim = withValueAt(deployed, ["metadata", "managedFields", 0, "manager"], INTERIM_MANAGER);
    const kept = { ...verdict, drift: verdict.drift.map((it) => ({ ...it, unrepairable: "it is kept" })) };
    return [
      withOwnersOf(entries, verdict.drift),
      returnOwnersPatch(kept, { ...plan, left: kept.drift }, interim),
      disownCopiesPatch(kept, { manager: DEPLOYER, operation: "Apply" }, live),
    ];
  });

  const { ignore } = measure("accept", () => {
    const source = { decided: [] } as unknown as Source;
    const open = entriesOf(source, { checked: [checked], unrecognized: [] }).flatMap(openIn);
    const rules = open.map(narrowestRule);
    return { ignore: rules, hidden: hiddenBy(rules, open, TODAY).length, warnings: open.flatMap(overreachOf) };
  });
  measure("judge with a rule for each finding", () => judged(manifest, {}, {}, { ignore }));
  return differences;
}
