import { setFlagsFromString } from "node:v8";

/**
 * V8's defaults suit a server. In a check of a thousand objects, its optimizing compiler takes half of the processor
 * time, for code that is done before it has gained anything. Later versions of V8 have other tiers, and other flags.
 *
 * Call this once the command's code is loaded: after any change of a flag, Node compiles its own modules from source.
 */
export function tuneForShortRun(): void {
  setFlagsFromString("--semi-space-growth-factor=16");
  if (process.versions.node.startsWith("20.")) setFlagsFromString("--interrupt-budget=500000");
}

/** Where the machine has memory to spare, V8 lets garbage grow to three times what is in use before it collects. */
export function tuneForLongRun(): void {
  setFlagsFromString("--heap-growing-percent=30");
}
