import { expiryOf, hasExpired, UNTIL_FIX } from "../drift/expiry";
import { CommandError } from "../validation/problems";
import type { Arguments } from "./flags";

const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };
const DURATION = /^(\d+(\.\d+)?[smhdw])+$/;
const LAST_TIME = Date.parse("9999-12-31T23:59:59Z");

/** The `until` that `--for` or `--until` asks for, if either is given. */
export function untilOf(args: Arguments<"for" | "until">, now: string): string | undefined {
  const [duration, until] = [args.get("for"), args.get("until")];
  if (duration !== undefined && until !== undefined) throw new CommandError("Give --for or --until, not both.");
  if (duration !== undefined) return timeAfter(duration, now);
  if (until === undefined) return undefined;
  if (Number.isNaN(expiryOf(until))) {
    const fix = DURATION.test(until) ? `For a duration, give --for ${until}.` : UNTIL_FIX;
    throw new CommandError(`--until does not take "${until}". ${fix}`);
  }
  if (hasExpired({ until }, now)) throw new CommandError(`--until ${until} has passed: it is ${now} now.`);
  return until;
}

function timeAfter(duration: string, now: string): string {
  const parts = DURATION.test(duration) ? [...duration.matchAll(/([\d.]+)(.)/g)] : [];
  const seconds = parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (SECONDS[unit] ?? 0), 0);
  const end = Math.ceil(Date.parse(now) / 1000 + seconds) * 1000;
  if (seconds === 0 || end > LAST_TIME)
    throw new CommandError(`--for does not take "${duration}". Give a duration such as 30m, 4h, 1h30m, 7d or 2w.`);
  return new Date(end).toISOString().replace(".000", "");
}
