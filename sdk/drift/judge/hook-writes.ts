import type { KubeObject } from "../../kube/object";
import type { FieldManager } from "../field-managers";
import type { Hook } from "./input";
import type { Question } from "./question";

// A hook's Job writes under the name of whatever it runs, often kubectl. So the time of the write, and what the hook's
// containers say, must tell it from a person's.

/** managedFields have whole seconds. */
const SECOND = 1000;
/** The only tools of a person's that a Job runs too. */
const SCRIPTABLE = /^(kubectl(?!-edit$)|oc$|curl$|wget$)/i;

interface Write {
  hook: Hook;
  author: FieldManager;
  /** Whether the writer's last write was while the hook ran. `perhaps` in the hook's first or last second, in which no container runs. */
  during: "yes" | "perhaps" | "no";
  namesTool: boolean;
  /** It names the object and the field. */
  namesField: boolean;
  /** It also has the value that was added there. */
  namesAddition: boolean;
  isCaBundle: boolean;
}

/** The first that applies decides. A `possible` write is drift that is not undone unasked. */
const SIGNS: [name: string, "certain" | "possible", (write: Write) => boolean][] = [
  [
    "the writer has the name of the hook's program",
    "certain",
    ({ author, hook }) => author.role === "unknown" && hook.programs.includes(author.name),
  ],
  ["a program wrote as it ran", "certain", ({ author, during }) => author.role !== "person" && during === "yes"],
  ["its tool wrote as it ran", "certain", ({ namesTool, during }) => namesTool && during === "yes"],
  [
    "the field that it names was written as it ran",
    "certain",
    ({ namesField, during }) => namesField && during !== "no",
  ],
  // The same tool's next write to the object moves the time of all its fields.
  ["it spells the addition out", "certain", ({ namesTool, namesAddition }) => namesTool && namesAddition],
  ["it names the field", "possible", ({ namesTool, namesField }) => namesTool && namesField],
  // Without it a webhook refuses every request.
  ["it may have set the CA bundle", "possible", ({ namesTool, isCaBundle }) => namesTool && isCaBundle],
  ["a tool wrote as it ran", "possible", ({ during }) => during === "yes"],
];

/** The hook that made a difference, or may have. */
export function hookBehind(question: Question): { hook: Hook; is: "certain" | "possible" } | undefined {
  const { author, inquiry } = question;
  const hooks = [...(inquiry.input.release?.hooks ?? []), ...(inquiry.evidence.earlierHooks ?? [])];
  if (!author || !mayBeHooks(author)) return undefined;
  const writes = hooks.map((hook) => writeOf(hook, author, question));
  for (const [, is, applies] of SIGNS) {
    const write = writes.find(applies);
    if (write) return { hook: write.hook, is };
  }
  return undefined;
}

/** The hook that created an object: it ran at that time, and its containers name the tool or the object. */
export function hookThatCreated(
  hooks: readonly Hook[],
  creator: FieldManager,
  { metadata }: KubeObject,
): Hook | undefined {
  if (!mayBeHooks(creator)) return undefined;
  return hooks.find((hook) => {
    const during = timing(hook, metadata.creationTimestamp);
    if (creator.role === "unknown" && hook.programs.includes(creator.name)) return true;
    if (hasWord(hook.text, metadata.name)) return during !== "no";
    return during === "yes" && (creator.role !== "person" || namesToolOf(hook, creator));
  });
}

export function mayBeHooks({ role, name }: FieldManager): boolean {
  return role === "unknown" || role === "script" || (role === "person" && SCRIPTABLE.test(name));
}

function writeOf(hook: Hook, author: FieldManager, { difference, live }: Question): Write {
  const namesObject = hasWord(hook.text, live.metadata.name);
  const namesField =
    namesObject &&
    hasWord(
      hook.text,
      difference.path.findLast((step) => typeof step === "string"),
    );
  const added = difference.change === "added" && typeof difference.live !== "object" ? String(difference.live) : "";
  return {
    hook,
    author,
    during: timing(hook, author.entry.time),
    namesTool: namesToolOf(hook, author),
    namesField,
    namesAddition: namesField && hasWord(hook.text, added),
    isCaBundle: difference.path.at(-1) === "caBundle",
  };
}

function timing({ ran }: Hook, at = ""): Write["during"] {
  const time = Date.parse(at);
  const { from = NaN, to = NaN } = ran ?? {};
  return from <= time && time + SECOND <= to ? "yes" : from < time + SECOND && time <= to ? "perhaps" : "no";
}

function namesToolOf(hook: Hook, { name }: FieldManager): boolean {
  return hasWord(hook.text, name.replace(/^kubectl-.*/, "kubectl"));
}

function hasWord(text: string, word: string | undefined): boolean {
  const parts = word ? text.split(word) : [];
  const isApart = (character = ""): boolean => !/[\w-]/.test(character);
  return parts.slice(1).some((after, index) => isApart(parts[index]?.at(-1)) && isApart(after[0]));
}
