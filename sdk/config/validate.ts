import { MODES, type Settings } from "../drift/settings";
import { isFields, type Fields, type Location } from "../kube/object";
import { parsePathPattern } from "../kube/path-pattern";
import type { Problems } from "../validation/problems";
import { childPath, didYouMean } from "../validation/spelling";

/** Takes one problem and its place in the settings. */
export type Report = (location: Location, message: string) => void;

type Check = (value: unknown, location: Location, report: Report) => void;

const SELECTORS = ["kind", "namespace", "name", "path", "manager"];

function invalid(value: unknown, fix: string): string {
  return `${JSON.stringify(value)} is not valid. ${fix}`;
}

/** Checks text that is not empty. `faultOf` says how to fix a bad one. */
function text(faultOf: (value: string) => string | undefined = () => undefined): Check {
  return (value, location, report) => {
    const isScalar = typeof value === "number" || typeof value === "boolean";
    const fix = typeof value === "string" && value.trim() !== "" ? faultOf(value) : "Give text that is not empty.";
    if (fix !== undefined) report(location, invalid(value, isScalar ? "Give text, in quotes." : fix));
  };
}

function listOf(item: Check, fix: string): Check {
  return (value, location, report) => {
    // A key with nothing after it is what remains when every item is commented out.
    if (value === null) return;
    if (Array.isArray(value)) value.forEach((entry, index) => item(entry, [...location, index], report));
    else report(location, invalid(value, fix));
  };
}

function checkKeys(value: Fields, checks: Record<string, Check>, location: Location, report: Report): void {
  for (const [key, entry] of Object.entries(value)) {
    if (entry === undefined) continue;
    if (Object.hasOwn(checks, key)) checks[key]?.(entry, [...location, key], report);
    else report([...location, key], `is not a known key. ${didYouMean(key, Object.keys(checks))}`);
  }
}

function pathFault(path: string): string | undefined {
  try {
    parsePathPattern(path);
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

function dateFault(date: string): string | undefined {
  const time = /^\d{4}-\d\d-\d\d$/.test(date) ? Date.parse(date) : NaN;
  // Date.parse rolls 30 February over into March.
  return !Number.isNaN(time) && new Date(time).toISOString().startsWith(date) ? undefined : "Give a day as YYYY-MM-DD.";
}

const kind = text((value) =>
  /^[A-Z*][A-Za-z\d*-]*(\.[a-z\d*.-]+)?$/.test(value)
    ? undefined
    : "Give a kind as a manifest spells it, alone or with its group: Deployment or Deployment.apps.",
);

const RULE_KEYS = {
  kind,
  namespace: text(),
  name: text(),
  path: text(pathFault),
  manager: text(),
  reason: text(),
  until: text(dateFault),
};

const rule: Check = (value, location, report) => {
  if (!isFields(value))
    return report(location, invalid(value, "Give a rule such as {kind: Pod, path: spec.nodeName}."));
  checkKeys(value, RULE_KEYS, location, report);
  // A misspelt selector has been reported already.
  if (Object.keys(value).every((key) => value[key] === undefined || key === "reason" || key === "until")) {
    report(location, `would ignore everything. Give at least one of: ${SELECTORS.join(", ")}.`);
  }
};

const writers = listOf(text(), 'Give a list of field managers, or "*" for all.');

const SETTINGS_KEYS: Record<keyof Settings, Check> = {
  mode: (value, location, report) => {
    if (MODES.some((mode) => mode === value)) return;
    report(location, invalid(value, didYouMean(typeof value === "string" ? value : "", MODES)));
  },
  ignore: listOf(rule, "Give a list of rules."),
  repairWriters: (value, location, report) => (value === "*" ? undefined : writers(value, location, report)),
  allowReplace: listOf(kind, "Give a list of kinds."),
  personTools: listOf(text(), "Give a list of field managers."),
};

/** Reports every problem by its place. The result holds only the settings that have none. */
export function checkSettings(value: unknown, report: Report): Settings {
  if (value === undefined) return {};
  if (!isFields(value)) {
    report([], `the settings must be a mapping, with any of: ${Object.keys(SETTINGS_KEYS).join(", ")}.`);
    return {};
  }
  const faulty = new Set<unknown>();
  checkKeys(value, SETTINGS_KEYS, [], (location, message) => {
    faulty.add(location[0]);
    report(location, message);
  });
  return Object.fromEntries(Object.entries(value).filter(([key, entry]) => entry != null && !faulty.has(key)));
}

/** `ignore[0].path`. */
export function describeLocation(location: Location): string {
  return location.reduce<string>(childPath, "");
}

/** Checks settings that were given in code. The caller throws, with `problems.throwIfAny()`. */
export function validateSettings(value: unknown, problems: Problems): Settings {
  return checkSettings(value, (location, message) => problems.add(describeLocation(location), message));
}
