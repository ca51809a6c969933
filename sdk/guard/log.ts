import * as pulumi from "@pulumi/pulumi";
import { escapeLines } from "../report/escape";
import { perRun } from "./runtime";

const said = perRun(() => new Map<string, Promise<void>>());

/** A hook looks at an object again, and finds mostly what the transform has already said. */
export function sayOnce(level: "info" | "warn" | "error", message: string, topic = message): void {
  if (!said().has(topic)) said().set(topic, pulumi.log[level](escapeLines(message)));
}

/** Messages travel one at a time, so a step that fails could otherwise end the run before they are shown. */
export async function allSaid(): Promise<void> {
  await Promise.all(said().values());
}
