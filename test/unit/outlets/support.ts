import type { ReportedObject } from "../../../sdk/check/target";
import type { WatchEvent } from "../../../sdk/watch/events";

export const time = "2030-01-02T03:04:05.678Z";

export function clean(name: string): ReportedObject {
  const ref = { apiVersion: "v1", kind: "ConfigMap", namespace: "shop", name };
  return { ...ref, status: "clean", drift: [], pending: [], ignored: [], notices: [] };
}

export function drifted(name: string, live: unknown = "2"): ReportedObject {
  const finding = { path: "data.a", change: "changed" as const, declared: "1", live, by: "kubectl-edit" };
  return { ...clean(name), status: "drifted", drift: [finding] };
}

export const drift = (name: string, live?: unknown): WatchEvent => ({
  event: "drift",
  time,
  object: drifted(name, live),
});
export const resolved = (name: string): WatchEvent => ({ event: "resolved", time, object: clean(name) });
