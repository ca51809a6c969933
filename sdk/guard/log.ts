import * as pulumi from "@pulumi/pulumi";
import { escapeLines } from "../report/escape";
import { perRun } from "./runtime";

const said = perRun(() => new Set<string>());

/** A hook looks at an object again, and finds mostly what the transform has already said. */
export function sayOnce(level: "info" | "warn" | "error", message: string): void {
  if (said().has(message)) return;
  said().add(message);
  void pulumi.log[level](escapeLines(message));
}
