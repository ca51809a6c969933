// Builds what a planner is given, from a short story of one object.
import { readFileSync } from "node:fs";
import path from "node:path";
import { judgeInputFor } from "../../../sdk/check/judge-input";
import { judge } from "../../../sdk/drift/judge/judge";
import { sortDifferences } from "../../../sdk/guard/plan/differences";
import { planNew } from "../../../sdk/guard/plan/new";
import { planStored } from "../../../sdk/guard/plan/plan";
import type { DryRunAnswers, Plan, Program, Situation } from "../../../sdk/guard/plan/situation";
import { withValueAt, type Location } from "../../../sdk/kube/object";
import { Schema } from "../../../sdk/kube/schema";
import { Redactor } from "../../../sdk/secrets/redactor";
import { FIXTURES } from "../../support/recorded-cases";

export type Change = [at: Location, value: unknown];

export interface Story {
  deployed: any;
  /** What the program has changed since. */
  changes?: Change[];
  /** What kubectl has changed since. */
  edits?: Change[];
  /** What the server made of the object. */
  admitted?: Change[];
  /** The edits are in the state too. */
  refreshed?: boolean;
  beforeTheGuard?: boolean;
  object?: Situation["object"];
  secrets?: Location[];
  ignore?: string[];
  options?: Partial<Pick<Program, "ignoreChanges" | "replaceOnChanges">>;
  settings?: Partial<Situation["settings"]>;
  findings?: DryRunAnswers;
}

const SCHEMAS = JSON.parse(readFileSync(path.join(FIXTURES, "schemas.json"), "utf8"));
const MANAGER = "pulumi-kubernetes-0a1b2c3d";

const changed = (object: any, changes: Change[] = []) =>
  changes.reduce((rest, [at, value]) => withValueAt(rest, at, value), object);

/** managedFields for each value of `object` that `isOwned` picks. Lists here have named items, or are atomic. */
function fieldsOf(value: any, isOwned: (at: Location) => boolean, at: Location = []): object | undefined {
  const isKeyed = Array.isArray(value) && value.length > 0 && value.every((item) => item.name && !item.kind);
  if (typeof value !== "object" || (Array.isArray(value) && !isKeyed)) return isOwned(at) ? {} : undefined;
  const members = Object.entries<any>(value).flatMap(([key, inner]) => {
    const fields = fieldsOf(inner, isOwned, [...at, isKeyed ? Number(key) : key]);
    return fields ? [[isKeyed ? `k:${JSON.stringify({ name: inner.name })}` : `f:${key}`, fields]] : [];
  });
  return members.length > 0 ? Object.fromEntries(members) : undefined;
}

function onServer(inputs: any, admitted: Change[], edits: Change[]): any {
  const object = changed(changed(inputs, admitted), edits);
  const isEdited = (at: Location) => edits.some(([edit]) => edit.every((step, depth) => step === at[depth]));
  const entry = (manager: string, operation: string, fieldsV1: object | undefined) =>
    fieldsV1 ? [{ manager, operation, apiVersion: inputs.apiVersion, fieldsV1 }] : [];
  const managedFields = [
    ...entry(
      MANAGER,
      "Apply",
      fieldsOf(inputs, (at) => !isEdited(at)),
    ),
    ...entry("kubectl-edit", "Update", fieldsOf(object, isEdited)),
  ];
  return { ...object, metadata: { ...object.metadata, uid: "uid-1", resourceVersion: "1", managedFields } };
}

export function programFor(declared: any, { secrets = [], options }: Partial<Story> = {}): Program {
  const { ignoreChanges = [], replaceOnChanges = [] } = options ?? {};
  const fingerprinted = { declared, secrets, ignoreChanges };
  return { identity: "test", declared, secrets, fingerprinted, partial: false, ignoreChanges, replaceOnChanges };
}

export function situationOf(story: Story): Situation {
  const { deployed, admitted = [], edits = [], object = "there", secrets = [], ignore = [] } = story;
  const marks = story.beforeTheGuard ? {} : planNew(programFor(deployed, story)).annotations;
  const inputs = changed(
    deployed,
    Object.entries(marks).map(([key, value]) => [["metadata", "annotations", key], value]),
  );
  const live = onServer(inputs, admitted, edits);
  const stored = story.refreshed
    ? { inputs: changed(inputs, edits), outputs: live, fieldManager: MANAGER }
    : { inputs, outputs: onServer(inputs, admitted, []), fieldManager: MANAGER };

  const program = programFor(changed(deployed, story.changes), story);
  const origin = { kind: "program" as const, last: { stored, fingerprinted: program.fingerprinted } };
  const input = judgeInputFor(
    { object: program.declared, origin, secrets, ignoreChanges: program.ignoreChanges },
    object === "there" ? live : stored.outputs,
    Schema.ofKind(SCHEMAS, deployed),
    { policy: { ignore: ignore.map((path) => ({ path })) }, today: "2030-01-01" },
  );
  const settings = { mode: "repair" as const, mutableKinds: [], savesPlan: false, ...story.settings };
  const redactor = new Redactor(program.declared, secrets, [live]);
  return { program, stored, object, verdict: judge(input), history: input.history!, redactor, settings };
}

export function planOf(story: Story): Plan {
  const situation = situationOf(story);
  return planStored(situation, sortDifferences(situation), story.findings);
}
