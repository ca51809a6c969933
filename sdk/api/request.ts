import { statSync } from "node:fs";
import { resolve } from "node:path";
import { isFields } from "../kube/object";
import { conflictsIn, type Conflict } from "../diff/conflicts";
import { ALWAYS_FAILING, CAN_FAIL, type CheckRequest } from "../diff/request";
import { parseReleaseName } from "../sources/options";
import {
  allOf,
  listOf,
  nonEmptyText,
  objectOf,
  oneOf,
  rule,
  secretRule,
  trueOrFalse,
  type Check,
} from "../validation/checks";
import { Problems } from "../validation/problems";
import type { CheckOptions } from "./options";

/** Quotes no object: one that is given by mistake, such as the Automation API's stack, may hold credentials. */
class OptionProblems extends Problems {
  override invalid(path: string, value: unknown, fix: string): void {
    if (value == null || ["string", "number", "boolean"].includes(typeof value)) return super.invalid(path, value, fix);
    const what = Array.isArray(value) ? "a list" : typeof value === "object" ? "an object" : `a ${typeof value}`;
    this.add(path, `${what} is not valid. ${fix}`);
  }
}

function oneOrMore(item: Check): Check {
  return (problems, path, value) => (Array.isArray(value) ? listOf(item) : item)(problems, path, value);
}

/** A string that passes a test. Anything else gets one problem, and not two. */
function textThat(test: (text: string) => boolean, fix: string): Check {
  return allOf(
    nonEmptyText,
    rule((value) => typeof value !== "string" || value === "" || test(value), fix),
  );
}

function isDirectory(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

const files = oneOrMore(textThat((path) => path !== "-", "Standard input is not read. Give a path."));

const checkEach = objectOf<CheckOptions>({
  stack: oneOrMore(nonEmptyText),
  state: files,
  release: oneOrMore(textThat((text) => parseReleaseName(text) !== undefined, "Give NAME or NAMESPACE/NAME.")),
  filename: files,
  recursive: trueOrFalse,
  provider: nonEmptyText,
  allNamespaces: trueOrFalse,
  kubeconfig: secretRule((value) => typeof value === "string" && value !== "", "Give a path, or the contents as text."),
  context: nonEmptyText,
  namespace: nonEmptyText,
  deployer: oneOrMore(nonEmptyText),
  config: nonEmptyText,
  cwd: textThat(isDirectory, "Give a directory that exists."),
  undeclared: trueOrFalse,
  auditLog: files,
  explain: trueOrFalse,
  failOn: oneOrMore(oneOf(...CAN_FAIL)),
  signal: rule((value) => value instanceof AbortSignal, "Give an AbortSignal, such as a controller's signal."),
  onWarning: rule((value) => typeof value === "function", "Give a function."),
});

/** Other words for an option, which no spelling check would match with it. */
const SYNONYMS: Record<string, string[]> = {
  filename: ["file", "files", "path", "paths", "manifest", "manifests"],
  stack: ["stackName"],
  cwd: ["directory", "workDir"],
  signal: ["abortSignal"],
};

const CONFLICTS: Record<Conflict, [path: string, message: string]> = {
  noSource: ["", "There is nothing to check. Give stack, state, release or filename."],
  idleProvider: ["provider", "applies only to a stack. Give stack or state too, or leave it out."],
  idleAllNamespaces: ["allNamespaces", "applies only to release and undeclared. Give one of them, or leave it out."],
  bothNamespaces: ["allNamespaces", "does not go with namespace. Give only one of them."],
};

/**
 * What the options ask for. It shares nothing with them, so the caller may go on to change them.
 * @param subject the function that was called
 * @throws InputError with every problem
 */
export function requestOf(options: CheckOptions, subject: string): CheckRequest {
  const problems = new OptionProblems(subject);
  if (!isFields(options as unknown)) {
    problems.add("", 'Give an object of options, such as { stack: "prod" }.');
    problems.throwIfAny();
  }
  const rest: Record<string, unknown> = { ...options };
  for (const [meant, words] of Object.entries(SYNONYMS)) {
    for (const word of words.filter((it) => rest[it] !== undefined)) {
      problems.add(word, `is not a known key. Did you mean "${meant}"?`);
      rest[word] = undefined;
    }
  }
  checkEach(problems, "", rest);

  const { recursive, provider, allNamespaces, kubeconfig, context, namespace, config, undeclared = false } = options;
  const sources = {
    stacks: listFrom(options.stack),
    states: listFrom(options.state),
    releases: listFrom(options.release),
    paths: listFrom(options.filename),
    ...{ recursive, provider, allNamespaces, kubeconfig, context, namespace },
  };
  for (const conflict of conflictsIn(sources, undeclared)) problems.add(...CONFLICTS[conflict]);
  problems.throwIfAny();

  const deployers = listFrom(options.deployer);
  return {
    // Made absolute now, since the program may change its directory while the call runs.
    sources: { ...sources, directory: resolve(options.cwd ?? "."), isLibrary: true },
    config,
    deployers: deployers.length > 0 ? deployers : undefined,
    undeclared,
    explain: options.explain ?? false,
    auditLogs: listFrom(options.auditLog),
    failing: new Set([...ALWAYS_FAILING, ...listFrom(options.failOn)]),
  };
}

function listFrom<T extends string>(value: T | readonly T[] = []): T[] {
  return [value].flat() as T[];
}
