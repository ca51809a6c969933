/** What a comment on the line above a block can say, as in `<!-- exit: 1 -->` or `<!-- background, exit: 1 -->`. */
export interface Marks {
  /** On `sh`: the exit code of the block's last command. Every other command must exit with 0. */
  exit?: string;
  /** On `sh`: the last command runs until the page ends. On `text`: this is what it has printed since the last such. */
  background?: string;
  /** The file that the block is written to, or that a `diff` changes. For `ts` and `diff` the default is `index.ts`. */
  file?: string;
  /** The block shows this file, which a command has written. */
  shows?: string;
}

export interface Block {
  line: number;
  language: string;
  body: string;
  marks: Marks;
}

export type Part = Block | { line: number; heading: string };

const MARKS = ["exit", "background", "file", "shows"];

/** The headings and code blocks of a page, in order. */
export function partsOf(page: string): Part[] {
  const parts = /^#+ (?<heading>[^\n]+)|^(?:<!-- (?<marks>[^\n]*) -->\n+)?```(?<language>\w*)\n(?<body>.*?)^```$/gms;
  const stray = /^.*(```|~~~|<!--).*$/m.exec(page.replaceAll(parts, ""));
  if (stray) throw new Error(`This line would be skipped: ${stray[0]}`);
  return [...page.matchAll(parts)].map(({ index, groups }) => {
    const { heading, marks, language = "", body = "" } = groups!;
    const line = page.slice(0, index).split("\n").length;
    return heading ? { line, heading } : { line, language, body, marks: marksOf(marks) };
  });
}

function marksOf(comment?: string): Marks {
  const entries = (comment?.split(", ") ?? []).map((mark) => {
    const [name = "", value = "true"] = mark.split(": ");
    if (!MARKS.includes(name)) throw new Error(`"${name}" is none of the marks ${MARKS.join(", ")}.`);
    return [name, value];
  });
  return Object.fromEntries(entries);
}

/** One command a line, but for here-documents and lines that end in `\` or `|`. */
export function commandsOf(block: string): string[] {
  return block.match(/^(?![#\n])(?:.*[\\|]\n)*(?:.*<<'?(\w+)'?.*\n[^]*?^\1$|.+)/gm) ?? [];
}

/** A `diff` block is one hunk, without a header. */
export function patched(text: string, diff: string): string {
  const side = (without: string) =>
    diff
      .split(/(?<=\n)/)
      .filter((line) => !line.startsWith(without))
      .map((line) => line.replace(/^[-+ ]/, ""))
      .join("");
  const pieces = text.split(side("+"));
  if (pieces.length !== 2) throw new Error(`The diff fits in ${pieces.length - 1} places of:\n${text}`);
  return pieces.join(side("-"));
}

/** What differs from run to run. A program runs as JavaScript, so its lines have other numbers. */
const VARYING: [RegExp, string][] = [
  [/\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*Z?/g, "<time>"],
  [/\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/g, "<uid>"],
  [/\(\d[\d.]*s\)|(?<=^Duration: ).*/gm, "<duration>"],
  [/\.[jt]s:\d+/g, ".ts:<line>"],
  // The width of a table's columns.
  [/(?<=\S) +/g, " "],
  [/ +$/gm, ""],
];

function comparable(text: string): string {
  const steady = VARYING.reduce((result, [pattern, name]) => result.replaceAll(pattern, name), text);
  return `${steady.replace(/^\n+/, "").trimEnd()}\n`;
}

/** Whether a block shows this text. In the block, a line of `...` stands for any lines, and `…` for part of a line. */
export function shows(block: string, text: string): boolean {
  const pattern = comparable(block)
    .split(/(?<=\n)/)
    .map((line) =>
      line.trim() === "..." ? "(?:.*\n)*?" : line.replaceAll(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll("…", ".*"),
    );
  return new RegExp(`^${pattern.join("")}$`).test(comparable(text));
}
