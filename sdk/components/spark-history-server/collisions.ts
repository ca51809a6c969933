import * as pulumi from "@pulumi/pulumi";
import { currentRun, isMocked } from "../../pulumi/run";
import { InputError } from "../../validation/problems";
import { providerOf } from "../common/children";
import type { ServerContext } from "./context";

/** Which server has taken what in a run, for each provider. Undefined is the default one. */
class Reservations extends Map<pulumi.ProviderResource | undefined, Map<string, ServerContext>> {}

/** Takes `place`, and gives the server that had it already, if there is one. */
function reserve(context: ServerContext, place: string): ServerContext | undefined {
  if (pulumi.runtime.getMonitor() === undefined) return undefined;
  const reservations = currentRun().part(Reservations);
  const provider = providerOf(context.component);
  const taken = reservations.get(provider) ?? new Map<string, ServerContext>();
  reservations.set(provider, taken);
  if (!taken.has(place)) taken.set(place, context);
  return taken.get(place) === context ? undefined : taken.get(place);
}

/** The default path depends on the namespace alone, so a second server there would never get a request. */
export function reserveRoute(context: ServerContext, places: readonly string[]): void {
  // Unit tests build many unrelated servers against one mock monitor.
  if (isMocked()) return;
  for (const place of places) {
    const other = reserve(context, place);
    if (other === undefined) continue;
    const message = `${other.subject} is also served at ${place}. Give one of them another path.`;
    throw new InputError(context.subject, [{ path: "path", message }]);
  }
}

/** Two cleaners are a warning only: they work, but the shorter `maxAge` decides for both. */
export function reserveLogs(context: ServerContext, place: string): void {
  const other = reserve(context, place);
  if (other === undefined) return;
  void pulumi.log.warn(
    `${context.subject} and ${other.subject} both delete or compact the logs in one directory. ` +
      "Give one of them its own logDirectory, or set cleaner.enabled to false on it.",
    context.component,
  );
}
