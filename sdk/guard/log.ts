import * as pulumi from "@pulumi/pulumi";
import type { Checked } from "../check/checker";
import { findingOf } from "../check/results";
import type { Judged } from "../drift/judge/verdict";
import { describeRef, type Location, type ObjectRef } from "../kube/object";
import { startsWith } from "../kube/path";
import { escapeLines } from "../report/escape";
import { describeFinding } from "../report/finding";
import { MASK } from "../secrets/redactor";
import { perRun } from "./run";

const said = perRun(() => new Map<string, Promise<void>>());

/** A hook looks at an object again, and finds mostly what the transform has already said. */
export function sayOnce(level: "info" | "warn" | "error", message: string, topic = message): void {
  if (!said().has(topic)) said().set(topic, pulumi.log[level](escapeLines(message)));
}

/** Messages travel one at a time, so a step that fails could otherwise end the run before they are shown. */
export async function allSaid(): Promise<void> {
  await Promise.all(said().values());
}

export function report(drift: readonly Judged<"drift">[], { result, redactor }: Checked): void {
  for (const finding of drift.map((judged) => findingOf(judged, redactor))) {
    const topic = JSON.stringify([describeRef(result), finding.path, finding.live, finding.at]);
    sayOnce("warn", `drift in ${describeRef(result)}: ${describeFinding(finding)}`, topic);
  }
}

/** An object's name can be a Pulumi secret too. */
export function withShownName<Ref extends ObjectRef>(
  ref: Ref,
  { secrets = [] }: { secrets?: readonly Location[] },
): Ref {
  const hidden = (["name", "namespace"] as const).filter(
    (part) => ref[part] && secrets.some((secret) => startsWith(["metadata", part], secret)),
  );
  return { ...ref, ...Object.fromEntries(hidden.map((part) => [part, MASK])) };
}
