const MILLISECONDS: Record<string, number> = { h: 3_600_000, m: 60_000, s: 1000, ms: 1 };

/** Whether a live value is Go's spelling of a declared duration, as an operator writes `2h` back as `2h0m0s`. */
export function isRespelledDuration(declared: unknown, live: unknown): boolean {
  if (typeof declared !== "string" || typeof live !== "string") return false;
  if (!/^(\d+h)?\d+m\d+s$/.test(live) || !/^(\d+(\.\d+)?(h|ms|m|s))+$/.test(declared)) return false;
  return millisecondsOf(declared) === millisecondsOf(live);
}

function millisecondsOf(duration: string): number {
  const parts = [...duration.matchAll(/([\d.]+)([a-z]+)/g)];
  return parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (MILLISECONDS[unit] ?? NaN), 0);
}
