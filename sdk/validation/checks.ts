import { field, isFields, type Fields } from "../kube/object";
import { parseQuantity } from "../kube/quantity";
import { UNKNOWN } from "../kube/unknown";
import type { Problems } from "./problems";
import { childPath, didYouMean, refuseUnknownKeys } from "./spelling";

/**
 * Records what is wrong with one value. A check passes `undefined` unless it is `required`, and `UNKNOWN` unless
 * it is `plain`. Call one directly, or compose them with `objectOf`, `listOf` and `mapOf`.
 */
export type Check = (problems: Problems, path: string, value: unknown) => void;

export function isKnown(value: unknown): boolean {
  return value !== undefined && value !== UNKNOWN;
}

/** A check from a test and the sentence that says what to give instead. */
export function rule(test: (value: unknown) => boolean, fix: string): Check {
  return (problems, path, value) => {
    if (isKnown(value) && !test(value)) problems.invalid(path, value, fix);
  };
}

export function allOf(...checks: Check[]): Check {
  return (problems, path, value) => checks.forEach((check) => check(problems, path, value));
}

export function required(check: Check, fix = "It is required."): Check {
  return (problems, path, value) =>
    value === undefined ? problems.invalid(path, value, fix) : check(problems, path, value);
}

/** Null means absent, as it does to the server and in a YAML key with nothing after it. */
export function orNull(check: Check): Check {
  return (problems, path, value) => check(problems, path, value ?? undefined);
}

/** As `rule`, for a value that may be a credential: the message does not quote it. */
export function secretRule(test: (value: unknown) => boolean, fix: string): Check {
  return (problems, path, value) => {
    if (isKnown(value) && !test(value)) problems.add(path, `is not valid. ${fix}`);
  };
}

/** For a value that is needed at once. It covers this value alone, not those inside it. */
export function plain(check: Check, why = "decides which resources exist"): Check {
  return (problems, path, value) => {
    if (value !== UNKNOWN) check(problems, path, value);
    else problems.add(path, `${why}, so it must be a plain value, not an Output or a Promise.`);
  };
}

export const anything: Check = () => undefined;
export const text = rule((value) => typeof value === "string", "Give a string.");
export const nonEmptyText = rule((value) => typeof value === "string" && value !== "", "Give a non-empty string.");
export const trueOrFalse = rule((value) => typeof value === "boolean", "Give true or false.");
export const anyObject = rule(isFields, "Give an object.");

export function matching(pattern: RegExp, fix: string): Check {
  return rule((value) => typeof value === "string" && pattern.test(value), fix);
}

const INT32_MAX = 2 ** 31 - 1;

/** Both ends are included. The upper one defaults to the limit of Kubernetes' 32-bit counts. */
export function wholeNumber(min = 0, max = INT32_MAX): Check {
  return (problems, path, value) => {
    if (!isKnown(value) || (typeof value === "number" && Number.isInteger(value) && value >= min && value <= max))
      return;
    const showMax = max < INT32_MAX || (typeof value === "number" && value > max);
    problems.invalid(path, value, `Give a whole number from ${min}${showMax ? ` to ${max}` : ""}.`);
  };
}

export const portNumber = wholeNumber(1, 65535);

export function oneOf(...allowed: readonly string[]): Check {
  return (problems, path, value) => {
    if (!isKnown(value) || (typeof value === "string" && allowed.includes(value))) return;
    problems.invalid(path, value, didYouMean(typeof value === "string" ? value : "", allowed));
  };
}

/**
 * An object with these keys and no others. `objectOf<SomeArgs>({...})` makes the compiler demand a check for each
 * property. `across` has the rules that span fields; any of the fields that it sees may be invalid or `UNKNOWN`.
 */
export function objectOf<T = Fields>(
  checks: { [Key in keyof T]-?: Check },
  across?: (problems: Problems, path: string, value: Fields) => void,
): Check {
  return (problems, path, value) => {
    anyObject(problems, path, value);
    if (!isFields(value)) return;
    refuseUnknownKeys(problems, path, value, Object.keys(checks));
    for (const [key, check] of Object.entries<Check>(checks)) check(problems, childPath(path, key), field(value, key));
    across?.(problems, path, value);
  };
}

/** For a value that is either an object or a shorthand for one. */
export function objectOr(object: Check, other: Check): Check {
  return (problems, path, value) => (isFields(value) ? object : other)(problems, path, value);
}

export function listOf(item: Check, { nonEmpty = false, unique = false, fix = "Give a list." } = {}): Check {
  return (problems, path, value) => {
    if (!isKnown(value)) return;
    if (!Array.isArray(value)) return problems.invalid(path, value, fix);
    if (nonEmpty && value.length === 0) problems.invalid(path, value, "Give at least one entry.");
    for (const [index, entry] of (value as unknown[]).entries()) {
      const at = childPath(path, index);
      required(item, "Give a value or remove the entry.")(problems, at, entry);
      if (unique && isKnown(entry) && value.indexOf(entry) < index) problems.invalid(at, entry, "It is listed twice.");
    }
  };
}

/** An object whose keys are the user's own. */
export function mapOf(entry: Check, key: Check = anything): Check {
  return (problems, path, value) => {
    anyObject(problems, path, value);
    if (!isFields(value)) return;
    for (const [name, found] of Object.entries(value)) {
      key(problems, path, name);
      entry(problems, childPath(path, name), found);
    }
  };
}

const quantities = mapOf(
  rule((value) => (parseQuantity(value)?.nanos ?? -1n) >= 0n, 'Give a quantity such as "500m" or "1Gi".'),
);

export const containerResources = objectOf({ requests: quantities, limits: quantities, claims: listOf(anyObject) });
