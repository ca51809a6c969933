/** How a quantity was spelt: `1Gi`, `1G` or `1e9`. The server keeps this when it prints one. */
export type Notation = "binary" | "decimal" | "exponent";

/** An exact Kubernetes quantity. */
export interface Quantity {
  /** The value in billionths, which is the finest that the server keeps. */
  readonly nanos: bigint;
  readonly notation: Notation;
}

export const ZERO: Quantity = { nanos: 0n, notation: "decimal" };

const UNIT = 10n ** 9n;
const MILLI = 10n ** 6n;
/** By power of 1000, counted from a billionth. */
const DECIMAL_SUFFIXES = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
/** By power of 1024. */
const BINARY_SUFFIXES = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
/** The server caps binary values, and only those, at the largest 64-bit integer. */
const BINARY_CAP = (2n ** 63n - 1n) * UNIT;
/** Bounds the work that a value such as `1e999999999` can cause. */
const MAX_DIGITS = 1000;
const SYNTAX = /^([+-]?)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+)|([KMGTPE]i)|([numkMGTPE]))?$/;

/**
 * Reads a string or a number as the server does, rounding away from zero to a billionth.
 * Undefined for anything that is not a quantity, or that has more than a thousand digits.
 */
export function parseQuantity(value: unknown): Quantity | undefined {
  if (typeof value !== "string" && typeof value !== "number") return undefined;
  const text = String(value).trim();
  const match = text.length > MAX_DIGITS ? null : SYNTAX.exec(text);
  if (match === null) return undefined;
  const [, sign, whole = "", fraction = "", exponent, binary, decimal = ""] = match;
  if (whole + fraction === "") return undefined;

  const notation = binary !== undefined ? "binary" : exponent !== undefined ? "exponent" : "decimal";
  const digits = BigInt(whole + fraction) * 1024n ** BigInt(BINARY_SUFFIXES.indexOf(binary ?? ""));
  if (digits === 0n) return { nanos: 0n, notation };

  const shift = Number(exponent ?? 0) + 3 * DECIMAL_SUFFIXES.indexOf(decimal) - fraction.length;
  if (shift > MAX_DIGITS) return undefined;
  const size =
    shift >= 0 ? digits * 10n ** BigInt(shift) : divideUp(digits, 10n ** BigInt(Math.min(-shift, 2 * MAX_DIGITS)));
  const capped = notation === "binary" && size > BINARY_CAP ? BINARY_CAP : size;
  return { nanos: sign === "-" ? -capped : capped, notation };
}

/** Whether the server may store `live` for `declared`: the same value, or the declared one rounded up to a thousandth. */
export function sameQuantity(declared: unknown, live: unknown): boolean {
  const [wanted, found] = [parseQuantity(declared), parseQuantity(live)];
  if (wanted === undefined || found === undefined) return typeof declared === "string" && declared === live;
  return wanted.nanos === found.nanos || roundUpToMilli(wanted).nanos === found.nanos;
}

/** Negative, zero or positive as `a` is below, equal to or above `b`. */
export function compareQuantities(a: Quantity, b: Quantity): number {
  return a.nanos < b.nanos ? -1 : a.nanos > b.nanos ? 1 : 0;
}

/** The sum, in the notation of its first term that is not zero. */
export function addQuantities(a: Quantity, b: Quantity): Quantity {
  return { nanos: a.nanos + b.nanos, notation: a.nanos === 0n ? b.notation : a.notation };
}

/** What the server does to every value of a resource list: requests, limits, quotas and LimitRanges. */
export function roundUpToMilli(quantity: Quantity): Quantity {
  return { ...quantity, nanos: toMillis(quantity) * MILLI };
}

/** In thousandths, rounded away from zero. */
export function toMillis({ nanos }: Quantity): bigint {
  return divideUp(nanos, MILLI);
}

/** In whole units, rounded away from zero. */
export function toUnits({ nanos }: Quantity): bigint {
  return divideUp(nanos, UNIT);
}

/** The canonical form: no fraction, and the largest suffix of the same notation that loses nothing. */
export function formatQuantity({ nanos, notation }: Quantity): string {
  if (nanos === 0n) return "0";
  const size = nanos < 0n ? -nanos : nanos;
  if (notation === "binary" && size >= 1024n * UNIT && size % UNIT === 0n) {
    const [digits, power] = factorOut(nanos / UNIT, 1024n, BINARY_SUFFIXES.length - 1);
    return `${digits}${BINARY_SUFFIXES[power]}`;
  }
  if (notation === "exponent") {
    const [digits, power] = factorOut(nanos, 1000n, Infinity);
    const exponent = 3 * power - 9;
    return exponent === 0 ? `${digits}` : `${digits}e${exponent}`;
  }
  const [digits, power] = factorOut(nanos, 1000n, DECIMAL_SUFFIXES.length - 1);
  return `${digits}${DECIMAL_SUFFIXES[power]}`;
}

function factorOut(value: bigint, base: bigint, maxPower: number): [digits: bigint, power: number] {
  let [digits, power] = [value, 0];
  while (power < maxPower && digits % base === 0n) [digits, power] = [digits / base, power + 1];
  return [digits, power];
}

function divideUp(value: bigint, divisor: bigint): bigint {
  return value < 0n ? -divideUp(-value, divisor) : (value + divisor - 1n) / divisor;
}
