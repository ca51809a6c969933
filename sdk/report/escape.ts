// Control characters (ANSI sequences start with one), invisible formatting such as bidi overrides, line separators,
// halves of surrogate pairs, and the two code points that XML forbids. A line feed is dealt with apart.
const UNSAFE = /(?!\n)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Cs}\uFFFE\uFFFF]/gu;

const SHORT_ESCAPES: Record<string, string> = { "\r": "\\r", "\t": "\\t" };

/** `<` as `\u003c`. */
export function unicodeEscape(text: string): string {
  return text
    .split("")
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .join("");
}

/**
 * Text from a cluster or a file, made into one line that a terminal, Pulumi's display and a CI log show as it is.
 * The escapes are JSON's, so a JSON string stays valid and keeps its value.
 */
export function escapeText(text: string): string {
  return escapeLines(text).replaceAll("\n", "\\n");
}

/** As `escapeText`, for a message whose line breaks are meant. */
export function escapeLines(text: string): string {
  // Most text is plain ASCII, and this pattern is many times as quick as those below.
  if (!/[^\n -~]|%|##/.test(text)) return text;
  return (
    text
      .replace(UNSAFE, (character) => SHORT_ESCAPES[character] ?? unicodeEscape(character))
      // Pulumi's colour markup is <{%fg 1%}>. GitHub and Azure runners obey ##[command] anywhere in a line.
      .replace(/(?<=<\{)%|%(?=\}>)|(?<=##(?:vso)?)\[/g, unicodeEscape)
  );
}

/** A value as JSON in which every character can be seen: a no-break space is told from an ordinary one. */
export function quote(value: unknown): string {
  return escapeText(JSON.stringify(value)).replace(/[^\S ]/g, unicodeEscape);
}

/** Whether a line can be printed as it is, with nothing in it that a reader would miss. */
export function isVisible(line: string): boolean {
  return escapeText(line) === line && !/[^\S ]| $/.test(line);
}

/** A key of a TypeScript object literal. */
export function propertyName(key: string): string {
  // In an object literal, only a computed __proto__ is an ordinary key.
  if (key === "__proto__") return `[${quote(key)}]`;
  return /^[A-Za-z_$][\w$]*$/.test(key) ? key : quote(key);
}
