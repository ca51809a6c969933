import { readFileSync } from "node:fs";
import path from "node:path";
import { repository } from "../../dev/process";
import type { ReleaseOrigin } from "../../sdk/check/declaration";
import { judgeInputFor } from "../../sdk/check/judge-input";
import { WANTS, type Evidence, type JudgeInput } from "../../sdk/drift/judge/input";
import { normalize } from "../../sdk/drift/declaration";
import { judge } from "../../sdk/drift/judge/judge";
import type { DriftPolicy } from "../../sdk/drift/settings";
import { GUARD_ANNOTATIONS } from "../../sdk/drift/stored/annotations";
import { fingerprintOf } from "../../sdk/drift/stored/fingerprint";
import { withValueAt, type KubeObject } from "../../sdk/kube/object";
import { formatPath } from "../../sdk/kube/path";
import { planRepair } from "../../sdk/drift/repair/plan";
import { Schema } from "../../sdk/kube/schema";
import type { Judged, Verdict } from "../../sdk/drift/judge/verdict";

export const FIXTURES = path.join(repository, "test", "fixtures", "judge");

/** How the object was written: by the provider's apply, by its create, or by an apply with the guard's fingerprint. */
export type Deployment = "apply" | "create" | "guard";

/** One drift case as a real API server left it. */
export interface Recording {
  id: string;
  deployment: Deployment;
  fieldManager: string;
  declared: KubeObject;
  live: KubeObject;
  /** The object just after its deployment. Left out where that is `live`. */
  outputs?: KubeObject;
  evidence: Evidence;
  /** A test may add these: the declaration as it has changed since, and settings. */
  redeclared?: KubeObject;
  ignoreChanges?: string[];
  partial?: boolean;
  policy?: DriftPolicy;
  /** Makes it an object of a Helm release. */
  release?: Partial<ReleaseOrigin>;
}

export function loadRecordings(): Recording[] {
  const lines = readFileSync(path.join(FIXTURES, "inputs.jsonl"), "utf8").trim().split("\n");
  return lines.map((line) => JSON.parse(line));
}

let schemas: unknown;
const replayed = new WeakMap<Recording, Record<string, Verdict>>();

/** The same case, had Helm deployed the object. */
export function asRelease(recording: Recording, release: Partial<ReleaseOrigin> = {}): Recording {
  const { live, fieldManager } = recording;
  const entries = live.metadata.managedFields?.map((it) =>
    it.manager === fieldManager ? { ...it, manager: "helm" } : it,
  );
  return { ...recording, release, live: withValueAt(live, ["metadata", "managedFields"], entries) };
}

/** The judge's verdict for each way in that can meet this object, by names such as `apply/stack`. */
export function replay(recording: Recording): Record<string, Verdict> {
  if (!replayed.has(recording)) replayed.set(recording, judgeByEveryWay(recording));
  return replayed.get(recording)!;
}

function judgeByEveryWay(recording: Recording): Record<string, Verdict> {
  const { deployment, fieldManager, live, outputs = live, evidence, ignoreChanges, policy = {} } = recording;
  schemas ??= JSON.parse(readFileSync(path.join(FIXTURES, "schemas.json"), "utf8"));
  const { declared: deployed } = normalize(recording.declared, []);
  const { declared: object, secrets } = normalize(recording.redeclared ?? recording.declared, []);
  const inputs = withValueAt(
    deployed,
    ["metadata", "annotations", GUARD_ANNOTATIONS.declared],
    fingerprintOf(deployed, secrets),
  );
  const last = {
    stored: { inputs, outputs, fieldManager },
    fingerprinted: { declared: object, secrets, ignoreChanges: [] },
  };
  const release = { kind: "release", fieldManager: "helm", hooks: [], unfinished: [], ...recording.release };
  const origins = recording.release
    ? [release]
    : deployment === "guard"
      ? [{ kind: "program", last }]
      : [{ kind: "program" }, { kind: "stack", fieldManager, outputs }, { kind: "manifest" }];

  const verdicts = origins.map((origin) => {
    const options = { policy, today: "2030-01-01" };
    const input = judgeInputFor(
      { object, secrets, origin, ignoreChanges, partial: recording.partial },
      live,
      Schema.ofKind(schemas, live),
      options,
    );
    const verdict = judgeInSteps(input, evidence);
    return [`${deployment}/${origin.kind}`, verdict];
  });
  return Object.fromEntries(verdicts);
}

/** As the checker does, gives more evidence only while the judge asks for it. */
function judgeInSteps(input: JudgeInput, { related, targeting, controllers, ...dryRun }: Evidence): Verdict {
  const gathered = { related: { related }, "dry run": dryRun, targeting: { targeting }, controllers: { controllers } };
  let evidence: Evidence = {};
  let verdict = judge(input);
  for (const want of WANTS) {
    if (verdict.wants.has(want)) verdict = judge(input, (evidence = { ...evidence, ...gathered[want] }));
  }
  return verdict;
}

/** Each case's answers, a line each. A line that only some ways in give ends in their names. */
export function answersTo(recordings: Recording[]): Record<string, string[]> {
  const ids = [...new Set(recordings.map(({ id }) => id))];
  const answers = ids.map((id) => {
    const verdicts = recordings.filter((each) => each.id === id).flatMap((each) => Object.entries(replay(each)));
    const waysByLine = new Map<string, Set<string>>();
    for (const [way, verdict] of verdicts) {
      for (const line of linesOf(verdict)) waysByLine.set(line, (waysByLine.get(line) ?? new Set()).add(way));
    }
    const lines = [...waysByLine].map(([line, ways]) =>
      ways.size === verdicts.length ? line : `${line} (${[...ways].join(" ")})`,
    );
    return [id, lines.sort()];
  });
  return Object.fromEntries(answers);
}

function linesOf(verdict: Verdict): string[] {
  const { patch, needsReplacement } = planRepair(verdict);
  const lines = [
    ...[...verdict.drift, ...verdict.pending, ...verdict.explained].map(lineOf),
    // The first operation is the condition on the resourceVersion.
    ...patch.slice(1).map(({ op, path }) => `repair: ${op} ${path}`),
    ...(needsReplacement ? ["repair: needs a replacement"] : []),
    ...(verdict.wants.has("dry run") ? ["evidence: needs a dry run"] : []),
  ];
  // The server chooses this name at random.
  return lines.map((line) => line.replace(/kube-api-access-\w+/g, "kube-api-access"));
}

function lineOf(judged: Judged): string {
  const difference = `${judged.change} ${formatPath(judged.path)} [${judged.rule}]`;
  if (judged.is === "explained") return `not drift: ${difference}: ${judged.cause}: ${judged.reason}`;
  if (judged.is === "pending") return `${judged.certain ? "pending" : "perhaps pending"}: ${difference}`;
  const { manager, maybePending, unrepairable, note } = judged;
  const details = [manager && `by ${manager.name}`, maybePending && "or pending", unrepairable, note];
  return [`drift: ${difference}`, ...details.filter(Boolean)].join(", ");
}
