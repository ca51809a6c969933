import { existsSync } from "node:fs";
import { isAbsolute, join, relative } from "node:path";
import type { IgnoreRule, Settings } from "../drift/settings";
import { fileError, placedError, readTextFile } from "../input/text";
import { parseYaml } from "../input/yaml/yaml";
import { field, withValueAt } from "../kube/object";
import { parsePathPattern, placesIn } from "../kube/path-pattern";
import { Problems } from "../validation/problems";

const FILE_NAMES = ["plumbline.yaml", "plumbline.yml"] as const;

/** Kept beside the rules, which stay plain data. */
const places = new WeakMap<IgnoreRule, (key: string) => string>();

/**
 * The settings in `file`, which must exist and may be relative to `directory`; or else those in that directory's
 * plumbline.yaml, if it has one.
 * @throws InputError with the file and line of every problem
 */
export function readSettings(place: { file?: string; directory: string }, read = readTextFile): Settings {
  const path = settingsPath(place);
  return place.file === undefined && !existsSync(path) ? {} : parseSettings(read(path), path);
}

/** The file that has the settings, or would have. */
export function settingsPath({ file, directory }: { file?: string; directory: string }): string {
  return shortName(file === undefined ? defaultFile(directory) : isAbsolute(file) ? file : join(directory, file));
}

/** `plumbline.yaml:12`, for a rule that was read from a file. */
export function placeOfRule(rule: IgnoreRule, key: keyof IgnoreRule): string | undefined {
  return places.get(rule)?.(key);
}

/** Both sets of settings at once: the lists are joined, and the code's other values win. */
export function mergeSettings(file: Settings, code: Settings): Settings {
  const writers = [file.repairWriters, code.repairWriters];
  const merged: Record<keyof Settings, unknown> = {
    mode: code.mode ?? file.mode,
    limitCheck: code.limitCheck ?? file.limitCheck,
    ignore: joined(file.ignore, code.ignore),
    repairWriters: writers.includes("*") ? "*" : joined(...writers.filter((list) => list !== "*")),
    allowReplace: joined(file.allowReplace, code.allowReplace),
    personTools: joined(file.personTools, code.personTools),
    controllers: joined(file.controllers, code.controllers),
    strict: code.strict ?? file.strict,
  };
  return Object.fromEntries(Object.entries(merged).filter(([, value]) => value !== undefined));
}

function joined<T>(...lists: (T[] | undefined)[]): T[] | undefined {
  return lists.every((list) => list === undefined) ? undefined : [...new Set(lists.flatMap((list) => list ?? []))];
}

function defaultFile(directory: string): string {
  const [first, second] = FILE_NAMES.map((name) => join(directory, name)).filter((path) => existsSync(path));
  if (second !== undefined) throw fileError(shortName(second), undefined, "is beside plumbline.yaml. Keep only one.");
  return first ?? join(directory, FILE_NAMES[0]);
}

function shortName(path: string): string {
  const short = relative(".", path);
  return short === "" || short.startsWith("..") ? path : short;
}

/** @throws InputError with the file and line of every problem */
export function parseSettings(text: string, file: string): Settings {
  const [document, second] = parseYaml(text, file, { uniqueKeys: true });
  if (document === undefined) return {};
  if (second !== undefined) throw fileError(file, second.lineOf(), "a second document starts here. Join the two.");
  // An unquoted `off` is false in YAML 1.1.
  const value = field(document.value, "mode") === false ? withValueAt(document.value, ["mode"], "off") : document.value;
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- A command with no settings does not load the checks.
  const { validateSettings } = require("./validate") as typeof import("./validate");
  const problems = new Problems(file);
  const settings = validateSettings(value, problems);
  const lines = problems.all.map(({ path, message }) => ({
    line: document.lineOf(path === "" ? [] : placesIn(value, parsePathPattern(path))[0]),
    message: path === "" ? message : `${path}: ${message}`,
  }));
  if (lines.length === 0) {
    settings.ignore?.forEach((rule, at) =>
      places.set(rule, (key) => `${file}:${document.lineOf(["ignore", at, key])}`),
    );
    return settings;
  }
  const placed = lines
    .sort((a, b) => a.line - b.line)
    .map(({ line, message }) => ({ path: `${file}:${line}`, message }));
  throw placedError(file, placed);
}
