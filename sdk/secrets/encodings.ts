// The ways in which a secret is written differently when it is pasted somewhere else. A text is decoded and searched
// again, which also finds a secret that was encoded together with other text, as in a Basic authorization header.

/** A stretch of a text. `end` is just after it. */
export type Span = [start: number, end: number];

/** A text, or a stretch of one, with one encoding taken off. */
export interface Decoded {
  text: string;
  /** The stretch of the original that a stretch of `text` came from. */
  sourceOf(span: Span): Span;
  /** It may be noise, since any long word can be read as base64. */
  isGuess?: boolean;
}

type Escape = [pattern: RegExp, decode: (escaped: string) => string];

const CONTROLS: Record<string, string> = { n: "\n", r: "\r", t: "\t", b: "\b", f: "\f" };
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

const PERCENT: Escape = [/(?:%[\da-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString()];

/** JSON, Go, YAML's double quotes, properties files and the shell. */
const BACKSLASH: Escape = [
  /\\(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|.)/g,
  (escaped) =>
    escaped.length > 2
      ? String.fromCharCode(parseInt(escaped.slice(2), 16))
      : (CONTROLS[escaped.charAt(1)] ?? escaped.charAt(1)),
];

const XML: Escape = [
  /&(?:amp|lt|gt|quot|apos|#\d{1,5}|#x[\da-fA-F]{1,4});/g,
  (entity) => ENTITIES[entity.slice(1, -1)] ?? String.fromCodePoint(Number(`0${entity.slice(2, -1)}`)),
];

/** A quote inside the single quotes of the shell, YAML or SQL. */
const SINGLE_QUOTE: Escape = [/'\\''|'"'"'|''/g, () => "'"];

export const unescapePercent = (text: string): string => text.replace(...PERCENT);
export const unescapeBackslashes = (text: string): string => text.replace(...BACKSLASH);

function unescaped(text: string, [pattern, decode]: Escape): Decoded[] {
  // Each escape, by where it starts and ends in the result and in the original.
  const escapes: { at: Span; from: Span }[] = [];
  let shrunk = 0;
  const result = text.replace(pattern, (escaped: string, start: number) => {
    const plain = decode(escaped);
    escapes.push({ at: [start - shrunk, start - shrunk + plain.length], from: [start, start + escaped.length] });
    shrunk += escaped.length - plain.length;
    return plain;
  });
  const characterAt = (position: number): Span => {
    let [low, high] = [0, escapes.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((escapes[middle]?.at[0] ?? 0) <= position) low = middle + 1;
      else high = middle;
    }
    const { at, from } = escapes[low - 1] ?? { at: [0, 0], from: [0, 0] };
    const moved = from[1] + position - at[1];
    return position < at[1] ? from : [moved, moved + 1];
  };
  const sourceOf = ([start, end]: Span): Span => [characterAt(start)[0], characterAt(end - 1)[1]];
  return escapes.length === 0 ? [] : [{ text: result, sourceOf }];
}

/** `group` is how many characters stand for a whole number of bytes. A run has 8 or more, and may be wrapped over lines. */
const ALPHABETS = [
  { encoding: "base64", group: 4, run: /(?=[\w+/=-]{8})(?:[\w+/-]{40,}\r?\n[ \t]*)*[\w+/-]+=*/g },
  { encoding: "hex", group: 2, run: /(?=[\da-f]{8})(?:[\da-f]{40,}\r?\n[ \t]*)*[\da-f]+/gi },
] as const;
/** Such as `replicas`, `imagePullPolicy` or `kube-system`: most of any text, and next to never base64. */
const WORDS = /^[A-Z]?[a-z]{3,}(?:[A-Z_/-][a-z]{3,})*$/;

/** Bytes that were not base64 or hex seldom decode to four readable characters in a row. */
const READABLE = /[^\p{Cc}\uFFFD]{4}/u;

function decodedRuns(text: string): Decoded[] {
  const decoded: Decoded[] = [];
  for (const { encoding, group, run } of ALPHABETS) {
    for (const { 0: characters, index } of text.matchAll(run)) {
      if (encoding === "base64" && WORDS.test(characters)) continue;
      const sourceOf = (): Span => [index, index + characters.length];
      const joined = characters.replace(/\s/g, "");
      // The encoded part may start anywhere in the run, as after `token-`.
      for (let offset = 0; offset < group; offset++) {
        const guess = Buffer.from(joined.slice(offset), encoding).toString();
        if (READABLE.test(guess)) decoded.push({ text: guess, sourceOf, isGuess: true });
      }
    }
  }
  return decoded;
}

/** Every reading of a text with one encoding taken off. */
export function decodingsOf(text: string): Decoded[] {
  const escapes = [PERCENT, BACKSLASH, XML, SINGLE_QUOTE].flatMap((escape) => unescaped(text, escape));
  return [...escapes, ...decodedRuns(text)];
}

/** The spellings that decoding does not find: base64 too short to be recognised, and a form's `+` for a space. */
export function spellingsOf(secret: string): string[] {
  const base64 = secret.length <= 16 ? [Buffer.from(secret).toString("base64")] : [];
  return [secret, secret.replaceAll(" ", "+"), ...base64];
}
