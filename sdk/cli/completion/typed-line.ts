/** A command line up to the cursor, without its quotes. */
export interface TypedLine {
  /** The words between the program's name and the current one, without redirections. */
  before: string[];
  /** The word at the cursor. */
  current: string;
  /** The current word follows `>` or `<`. */
  isRedirected: boolean;
  /** The quote that is still open at the cursor, or a backslash that has no character yet. */
  open: "" | "'" | '"' | "\\";
}

/** An arrow, or a word. The last word may end within a quote. */
const WORD = /\d*[<>]+|(?:\\.?|'[^']*'?|"(?:\\.?|[^"\\])*"?|[^\s<>'"\\])+/gs;
const PART = /\\(?<escaped>.?)|'(?<single>[^']*)(?<end>'?)|"(?<double>(?:\\.?|[^"\\])*)(?<close>"?)|[^'"\\]+/gs;
const VARIABLE = /\\([$`"\\])|\$(\w+)|\$\{(\w+)\}/g;

/** Splits a line as bash and zsh would. `~/` and `$NAME` are looked up in `env`, and all else stays text. */
export function readTypedLine(line: string, env: NodeJS.ProcessEnv): TypedLine {
  const matches = [...line.matchAll(WORD)];
  const words = matches.map(([word]) => word);
  const last = matches.at(-1);
  const isInWord = last !== undefined && last.index + last[0].length === line.length && !isArrow(last[0]);
  const { text: current, open } = unquote(isInWord ? (words.pop() ?? "") : "", env);
  const before = words.filter((word, index) => index > 0 && !isArrow(word) && !isArrow(words[index - 1]));
  return { before: before.map((word) => unquote(word, env).text), current, isRedirected: isArrow(words.at(-1)), open };
}

function isArrow(word = ""): boolean {
  return /^\d*[<>]/.test(word);
}

function unquote(word: string, env: NodeJS.ProcessEnv): { text: string; open: TypedLine["open"] } {
  const expand = (text: string): string =>
    text.replace(VARIABLE, (whole, escaped?: string, name?: string, braced?: string) => {
      return escaped ?? env[name ?? braced ?? ""] ?? whole;
    });
  const parts = [...word.replace(/^~\//, () => "$HOME/").matchAll(PART)];
  const texts = parts.map(
    ({ 0: part, groups = {} }) => groups.escaped ?? groups.single ?? expand(groups.double ?? part),
  );
  const { escaped, end, close } = parts.at(-1)?.groups ?? {};
  return { text: texts.join(""), open: escaped === "" ? "\\" : end === "" ? "'" : close === "" ? '"' : "" };
}
