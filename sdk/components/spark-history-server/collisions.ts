import * as pulumi from "@pulumi/pulumi";
import { isMocked } from "../../guard/runtime";
import { InputError } from "../../input/problems";
import type { Context } from "./lookups";

/** Who has taken what, for each provider, or for the run where it is the default one. */
const claims = new WeakMap<object, Map<string, Context>>();

/** Takes `place`, and gives the server that had it already, if there is one. */
function claim(context: Context, place: string): Context | undefined {
  const scope = context.component.getProvider("kubernetes:core/v1:Pod") ?? pulumi.runtime.getMonitor();
  if (scope === undefined) return undefined;
  const taken = claims.get(scope) ?? new Map<string, Context>();
  claims.set(scope, taken);
  if (!taken.has(place)) taken.set(place, context);
  return taken.get(place) === context ? undefined : taken.get(place);
}

/** The default path depends on the namespace alone, so a second server there would never get a request. */
export function claimRoute(context: Context, places: readonly string[]): void {
  // Unit tests build many unrelated servers against one mock monitor.
  if (isMocked()) return;
  for (const place of places) {
    const other = claim(context, place);
    if (other === undefined) continue;
    const message = `${other.subject} is also served at ${place}. Give one of them another path.`;
    throw new InputError(context.subject, [{ path: "path", message }]);
  }
}

/** Two cleaners are a warning only: they work, but the shorter `maxAge` decides for both. */
export function claimLogs(context: Context, place: string): void {
  const other = claim(context, place);
  if (other === undefined) return;
  void pulumi.log.warn(
    `${context.subject} and ${other.subject} both delete or compact the logs in one directory. ` +
      "Give one of them its own logDirectory, or set cleaner.enabled to false on it.",
    context.component,
  );
}
