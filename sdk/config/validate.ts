import { expiryOf, UNTIL_FIX } from "../drift/expiry";
import { MODES, type ControllerRule, type IgnoreRule, type Settings } from "../drift/settings";
import { isFields } from "../kube/object";
import { parsePathPattern } from "../kube/path-pattern";
import * as checks from "../validation/checks";
import type { Check } from "../validation/checks";
import type { Problems } from "../validation/problems";

const SELECTORS = ["kind", "namespace", "name", "path", "manager"];

/** Text that is not blank. `faultOf` says how to fix a bad one. */
function setting(faultOf: (value: string) => string | undefined = () => undefined): Check {
  return (problems, path, value) => {
    if (value === undefined) return;
    const isScalar = typeof value === "number" || typeof value === "boolean";
    const fix = typeof value === "string" && value.trim() !== "" ? faultOf(value) : "Give text that is not empty.";
    if (fix !== undefined) problems.invalid(path, value, isScalar ? "Give text, in quotes." : fix);
  };
}

/** A key with nothing after it is what remains when every item is commented out. */
function list(item: Check, fix: string): Check {
  return checks.orNull(checks.listOf(item, { fix }));
}

function pathFault(path: string): string | undefined {
  try {
    parsePathPattern(path);
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

/** A JSON pointer reads as one odd field name, and would match nothing. */
function controllerPathFault(path: string): string | undefined {
  return path.startsWith("/") ? "Give it with dots, such as spec.replicas." : pathFault(path);
}

const until = checks.rule((value) => typeof value === "string" && !Number.isNaN(expiryOf(value)), UNTIL_FIX);

const kind = setting((value) =>
  /^[A-Z*][A-Za-z\d*-]*(\.[a-z\d*.-]+)?$/.test(value)
    ? undefined
    : "Give a kind as a manifest spells it, alone or with its group: Deployment or Deployment.apps.",
);

const ignoreRule = checks.objectOr(
  checks.objectOf<IgnoreRule>(
    {
      kind,
      namespace: setting(),
      name: setting(),
      path: setting(pathFault),
      manager: setting(),
      reason: setting(),
      until,
    },
    (problems, path, value) => {
      // A misspelt selector has been reported already.
      if (Object.keys(value).every((key) => value[key] === undefined || key === "reason" || key === "until")) {
        problems.add(path, `would ignore everything. Give at least one of: ${SELECTORS.join(", ")}.`);
      }
    },
  ),
  checks.rule(isFields, "Give a rule such as {kind: Pod, path: spec.nodeName}."),
);

function someOf(item: Check, what: string): Check {
  return checks.listOf(item, { nonEmpty: true, fix: `Give a list of ${what}.` });
}

const controllerRule = checks.objectOr(
  checks.objectOf<ControllerRule>({
    paths: checks.required(someOf(setting(controllerPathFault), "paths"), "Give the paths that the controller writes."),
    fieldManagers: someOf(setting(), "field managers"),
    kinds: someOf(kind, "kinds"),
    invitedBy: someOf(setting(), "keys of annotations or labels"),
    subresource: setting((value) => (/^[a-z]+$/.test(value) ? undefined : "Give it in lower case, such as scale.")),
    overwrites: checks.trueOrFalse,
    anyOwner: checks.trueOrFalse,
    reason: setting(),
  }),
  checks.rule(isFields, "Give a rule such as {fieldManagers: [tuner], paths: [spec.replicas], overwrites: true}."),
);

const writers = list(setting(), 'Give a list of field managers, or "*" for all.');

const SETTINGS: Record<keyof Settings, Check> = {
  mode: checks.oneOf(...MODES),
  ignore: list(ignoreRule, "Give a list of rules."),
  repairWriters: (problems, path, value) => (value === "*" ? undefined : writers(problems, path, value)),
  allowReplace: list(kind, "Give a list of kinds."),
  personTools: list(setting(), "Give a list of field managers."),
  controllers: list(controllerRule, "Give a list of rules."),
  strict: checks.trueOrFalse,
  limitCheck: checks.oneOf("fail", "warn"),
};

/** The result may be used only once `problems.throwIfAny()` has passed. */
export function validateSettings(value: unknown, problems: Problems): Settings {
  if (value === undefined) return {};
  if (!isFields(value)) {
    problems.add("", `the settings must be a mapping, with any of: ${Object.keys(SETTINGS).join(", ")}.`);
    return {};
  }
  checks.objectOf<Settings>(SETTINGS)(problems, "", value);
  return Object.fromEntries(Object.entries(value).filter(([, entry]) => entry != null));
}
