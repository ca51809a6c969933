import * as pulumi from "@pulumi/pulumi";
import type { Declaration } from "../check/declaration";
import { judgeInputFor } from "../check/judge-input";
import { normalize, withoutServerFields } from "../drift/declaration";
import { NO_HISTORY, type History } from "../drift/history";
import { judge } from "../drift/judge/judge";
import type { Verdict } from "../drift/judge/verdict";
import type { StoredObject } from "../drift/stored/resource";
import { isCrd } from "../kube/kinds";
import { isFields, refOf, type KubeObject, type ObjectRef } from "../kube/object";
import { withDashes } from "../kube/pulumi-provider";
import { Schema } from "../kube/schema";
import { savesPlan } from "../pulumi/host";
import { currentRun } from "../pulumi/run";
import { Redactor, withNameMasked } from "../secrets/redactor";
import type { Program, Situation } from "./plan/situation";
import type { GuardedResource } from "./resource";
import { guardRun } from "./run";

/** What the planners need to know of a resource. */
export function programOf({ urn, object, secrets, rendering, partial, opts }: GuardedResource): Program {
  const { ignoreChanges = [], replaceOnChanges = [] } = opts;
  return {
    identity: `${pulumi.getOrganization()} ${urn}`,
    ...normalize(asProviderSends(object), secrets),
    fingerprinted: { ...normalize(object, rendering?.notInFingerprint ?? secrets), ignoreChanges },
    partial,
    ignoreChanges,
    replaceOnChanges,
  };
}

function asProviderSends(object: KubeObject): KubeObject {
  const respelled = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(respelled);
    if (!isFields(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [withDashes(key), respelled(inner)]));
  };
  return isCrd(object) ? (respelled(object) as KubeObject) : object;
}

/** The provider is about to choose a new field manager, so those that the object has are other resources'. */
const IMPORTING = "(not chosen yet)";

/** What the state will have once the engine has imported an object: all of it, as inputs too. */
export function asImported(live: KubeObject): StoredObject {
  return { inputs: withoutServerFields(live), outputs: live, fieldManager: IMPORTING, isImporting: true };
}

/** A resource that the stack has, or that this run imports. */
export class Subject {
  readonly program: Program;
  /** The program's object under its stored name and namespace. */
  readonly declaration: Declaration;
  /** Safe to show. */
  readonly shown: ObjectRef;

  constructor(
    readonly resource: GuardedResource,
    readonly stored: StoredObject,
    private readonly mutableKinds: readonly string[],
  ) {
    const program = (this.program = programOf(resource));
    const { name, namespace } = stored.outputs.metadata;
    const { declared, secrets, fingerprinted, partial, ignoreChanges } = program;
    this.declaration = {
      object: { ...declared, metadata: { ...declared.metadata, name, namespace } },
      origin: { kind: "program", last: { stored, fingerprinted }, marked: resource.rendering?.marked },
      secrets,
      partial,
      ignoreChanges,
    };
    this.shown = withNameMasked(refOf(this.declaration.object), secrets);
  }

  get isImport(): boolean {
    return this.stored.isImporting === true;
  }

  /** With its live object. */
  situation(
    checked: { verdict: Verdict; history?: History; redactor: Redactor },
    object: Situation["object"] = "there",
  ): Situation {
    const { verdict, history = NO_HISTORY, redactor } = checked;
    const { mode, allowReplace } = guardRun().settings();
    const settings = { mode, allowReplace, mutableKinds: this.mutableKinds, savesPlan: savesPlan() };
    return { program: this.program, stored: this.stored, object, verdict, history, redactor, settings };
  }

  /** With no live object. The stored one still tells the program's changes from what admission made of it. */
  situationInState(object: "deleted" | "not read", schema = Schema.NONE): Situation {
    const { declaration, stored, program } = this;
    const input = judgeInputFor(declaration, stored.outputs, schema, {
      policy: guardRun().settings(),
      today: guardRun().now,
    });
    const redactor = new Redactor(declaration.object, program.secrets, [stored.outputs], currentRun().secrets);
    return this.situation({ verdict: judge(input), history: input.history, redactor }, object);
  }
}
