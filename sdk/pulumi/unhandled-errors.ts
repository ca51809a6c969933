import { hostOfRun } from "./host";

/**
 * Lets a function edit each unhandled error before Pulumi's runtime prints it. Only in a process that this runtime
 * owns, since a listener changes how Node ends any other.
 */
export function beforePrintingErrors(edit: (error: unknown) => void, isOwned = hostOfRun() === "program"): void {
  if (!isOwned) return;
  process.prependListener("unhandledRejection", edit);
  process.prependListener("uncaughtExceptionMonitor", edit);
}

/** A frame in a file that lies directly in `node_modules` or in a scope, as the SDK's source maps place its own. */
const OUTSIDE_A_PACKAGE = /\n +at .*[\\/]node_modules[\\/](?:@[^\\/\n]+[\\/])?[^\\/\n]*$/gm;

/**
 * While a program runs, or an export is pending, the runtime prints a stack in colour. Node 20.20 then loops on such a
 * frame until its memory runs out, and the error is never shown.
 */
export function dropUnprintableFrames(error: unknown): void {
  if (error instanceof Error && error.stack) Reflect.set(error, "stack", error.stack.replace(OUTSIDE_A_PACKAGE, ""));
}
