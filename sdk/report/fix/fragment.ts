import { groupBy } from "../../kube/lookup";
import { formatPath, type ItemStep, type Path } from "../../kube/path";
import { MASK } from "../../secrets/secret-set";
import { escapeText, quote } from "../escape";
import { Commented, indented } from "../yaml";
import type { Edit } from "./edits";
import type { Language } from "./languages";
import { inexactness } from "./values";

type Setting = Extract<Edit, { value: unknown }>;

function describePath(path: Path): string {
  return escapeText(formatPath(path));
}

function describePosition(edit: Setting): string {
  if (edit.action !== "add" || edit.after === undefined) return "";
  return edit.after === "nothing" ? " as the first item" : ` after ${describePath([edit.after])}`;
}

function isPasteable(edit: Edit): edit is Setting {
  return "value" in edit && inexactness([edit.path, edit.value]) === undefined;
}

/** What code cannot say, or must not. */
function instruction(edit: Edit, language: Language): string[] {
  const path = describePath(edit.path);
  if (edit.action === "remove") return [`Remove ${path}`];
  if (edit.action === "reorder") return [`Put ${path} in this order: ${quote(edit.names)}`];
  const lead = `${edit.action === "add" ? "Add" : "Set"} ${path}${describePosition(edit)}`;
  if (edit.value === MASK) return [`${lead}: its live value is secret, and is not shown`];
  return [`${lead}, with ${inexactness([edit.path, edit.value])}:`, ...indented(language.lines(edit.value))];
}

/** The settings as one value, which has only the way to each. An item on the way has its key. */
function merged(settings: [Setting, ...Setting[]], depth: number): unknown {
  const [first] = settings;
  const step = first.path[depth];
  if (step === undefined) {
    const comment = first.action === "replace" ? "replace the whole list" : first.action + describePosition(first);
    return new Commented(comment, first.value);
  }
  const groups = [...groupBy(settings, ({ path }) => formatPath(path.slice(depth, depth + 1))).values()];
  if (typeof step === "string")
    return Object.fromEntries(groups.map((group) => [group[0].path[depth], merged(group, depth + 1)]));
  return groups.map((group) => {
    const item = merged(group, depth + 1);
    return item instanceof Commented ? item : { ...(group[0].path[depth] as ItemStep).key, ...(item as object) };
  });
}

/** Edits as source code. Removals, moves and values with a secret are comments, so pasting it all does no harm. */
export function fragmentLines(edits: readonly Edit[], language: Language): string[] {
  const [first, ...rest] = edits.filter(isPasteable);
  const instructions = edits.flatMap((edit) => (isPasteable(edit) ? [] : instruction(edit, language)));
  if (!first) return language.comment(instructions);
  return [
    ...language.comment([...instructions, "Merge this in. Other fields and items stay as they are."]),
    ...language.statement(merged([first, ...rest], 0)),
  ];
}
