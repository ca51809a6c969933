// What the demo shows, for a terminal and for the picture alike.

export interface Line {
  kind: "heading" | "command" | "output";
  text: string;
}

export type Tone = "plain" | "heading" | "command" | "finding";

export interface Span {
  tone: Tone;
  text: string;
}

/** The statuses that `plumbline` prints in red on a terminal. The demo reads its output from a pipe, which has no color. */
const FINDING = /(?<=\S: )(drifted|missing|undeclared)\b/;

export function spansOf({ kind, text }: Line): Span[] {
  if (kind === "heading") return [{ tone: kind, text: `# ${text}` }];
  if (kind === "command") return [{ tone: kind, text: `$ ${text}` }];
  return text.split(FINDING).map((part, index) => ({ tone: index % 2 === 1 ? "finding" : "plain", text: part }));
}
