import * as pulumi from "@pulumi/pulumi";
import { requireFromSdk } from "./sdk-internals";

/** The stack's secret configuration, by full key. A structured value is JSON, and secret if any part of it is. */
export function secretConfiguration(): [key: string, text: string][] {
  const { isConfigSecret } = requireFromSdk("./runtime/config") as { isConfigSecret(key: string): boolean };
  return Object.entries(pulumi.runtime.allConfig()).filter(([key]) => isConfigSecret(key));
}
