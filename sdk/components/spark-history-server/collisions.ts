import * as pulumi from "@pulumi/pulumi";
import { isMocked } from "../../guard/run";
import { InputError } from "../../validation/problems";
import { providerOf } from "../common/children";
import type { Site } from "./context";

/** Who has taken what, for each provider, or for the run where it is the default one. */
const claims = new WeakMap<object, Map<string, Site>>();

/** Takes `place`, and gives the server that had it already, if there is one. */
function claim(site: Site, place: string): Site | undefined {
  const scope = providerOf(site.component) ?? pulumi.runtime.getMonitor();
  if (scope === undefined) return undefined;
  const taken = claims.get(scope) ?? new Map<string, Site>();
  claims.set(scope, taken);
  if (!taken.has(place)) taken.set(place, site);
  return taken.get(place) === site ? undefined : taken.get(place);
}

/** The default path depends on the namespace alone, so a second server there would never get a request. */
export function claimRoute(site: Site, places: readonly string[]): void {
  // Unit tests build many unrelated servers against one mock monitor.
  if (isMocked()) return;
  for (const place of places) {
    const other = claim(site, place);
    if (other === undefined) continue;
    const message = `${other.subject} is also served at ${place}. Give one of them another path.`;
    throw new InputError(site.subject, [{ path: "path", message }]);
  }
}

/** Two cleaners are a warning only: they work, but the shorter `maxAge` decides for both. */
export function claimLogs(site: Site, place: string): void {
  const other = claim(site, place);
  if (other === undefined) return;
  void pulumi.log.warn(
    `${site.subject} and ${other.subject} both delete or compact the logs in one directory. ` +
      "Give one of them its own logDirectory, or set cleaner.enabled to false on it.",
    site.component,
  );
}
