import * as pulumi from "@pulumi/pulumi";

/** What this code runs in: a program that the engine started, an inline Automation API program, or a component plugin. */
export function hostOfRun(): "program" | "inline" | "plugin" {
  if (pulumi.runtime.getStackResource() === undefined) return "plugin";
  return process.env.PULUMI_NODEJS_MONITOR ? "program" : "inline";
}

/** Whether the engine may hold an update to the plan that its preview made. */
export function savesPlan(): boolean {
  return /^(true|1)$/i.test(process.env.PULUMI_EXPERIMENTAL ?? "");
}

/** Tells the language host that the program failed and has said why, so that it adds no message of its own. */
const ALREADY_REPORTED = 32;

/**
 * Makes a run that has logged an error fail at its end. An inline program does so by itself.
 * @returns false in a plugin, which has no say in that
 */
export function failAtEnd(): boolean {
  const host = hostOfRun();
  if (host === "program") process.exitCode = ALREADY_REPORTED;
  return host !== "plugin";
}
