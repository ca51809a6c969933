const DAY_MS = 86_400_000;
const DAY = /^\d{4}-\d\d-\d\d$/;
/** RFC 3339, and the spaces and short offsets of a YAML timestamp. A time with no offset could be anyone's. */
const TIME = /^(\d{4}-\d\d-\d\d)(?:T| +)(\d\d?):(\d\d)(:\d\d(?:\.\d+)?)? *(?:Z|([+-])(\d\d?)(?::?(\d\d))?)$/i;

export const UNTIL_FIX = "Give a day as YYYY-MM-DD, or a time with its offset, such as 2030-01-31T18:00:00Z.";

/** The moment at which a rule's `until` has passed, in milliseconds. NaN unless it is a day or a time. */
export function expiryOf(until: string): number {
  if (DAY.test(until)) return startOf(until) + DAY_MS;
  const [, day = "", hour = "", minute, seconds = ":00", sign = "+", hours = "0", minutes = "00"] =
    TIME.exec(until) ?? [];
  if (Number.isNaN(startOf(day))) return NaN;
  return Date.parse(`${day}T${hour.padStart(2, "0")}:${minute}${seconds}${sign}${hours.padStart(2, "0")}:${minutes}`);
}

/** @param now a time, as `Date.parse` reads it */
export function hasExpired({ until }: { until?: string }, now: string): boolean {
  return until !== undefined && Date.parse(now) >= expiryOf(until);
}

function startOf(day: string): number {
  const time = Date.parse(day);
  // Date.parse rolls 30 February over into March.
  return !Number.isNaN(time) && new Date(time).toISOString().startsWith(day) ? time : NaN;
}
