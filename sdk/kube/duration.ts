const NANOSECONDS: Record<string, number> = { h: 3.6e12, m: 6e10, s: 1e9, ms: 1e6, us: 1e3, µs: 1e3, ns: 1 };
const DURATION = /^(0|(\d+(\.\d+)?(h|ms|m|s|us|µs|ns))+)$/;
/** As Go prints one: always down to seconds, or else in one smaller unit. */
const GO_DURATION = /^((\d+h)?\d+m)?\d+(\.\d+)?s$|^\d+(\.\d+)?(ms|µs|ns)$/;

/** Whether a live value is Go's spelling of a declared duration, as an operator writes `2h` back as `2h0m0s`. */
export function isRespelledDuration(declared: unknown, live: unknown): boolean {
  if (typeof declared !== "string" || typeof live !== "string") return false;
  return GO_DURATION.test(live) && DURATION.test(declared) && nanosecondsOf(declared) === nanosecondsOf(live);
}

/** The nanoseconds of a duration. Undefined for any other value. */
export function parseDuration(value: unknown): number | undefined {
  return typeof value === "string" && DURATION.test(value) ? nanosecondsOf(value) : undefined;
}

function nanosecondsOf(duration: string): number {
  const parts = [...duration.matchAll(/([\d.]+)([a-zµ]+)/g)];
  return Math.round(parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (NANOSECONDS[unit] ?? NaN), 0));
}
