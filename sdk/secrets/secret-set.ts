import { leavesOf } from "../kube/object";
import { decodingsOf, spellingsOf, type Span } from "./encodings";
import { partsOf, PIECE_LENGTH, piecesOf, TOKEN_CHARACTER } from "./parts";

export const MASK = "[secret]";

/** From this length a secret is masked wherever it occurs, unless a set says otherwise. */
const LONG = 6;
/** From this length it is masked as a word. A shorter one must stand by itself, or no message could be read. */
export const MEDIUM = 4;
/** Such as base64 in a URL, or JSON inside JSON. */
const NESTED_ENCODINGS = 2;
const LONGEST_REMEMBERED = 4096;
/** Up to this number, it is quicker to search for each short secret than to look up each part of a text. */
const FEW_SHORT = 32;

const isSameClass = (a: string, b: string): boolean => /^(\d\d|[A-Za-z]{2})$/.test(a + b);

/** Whether a match of a short secret is more than a chance part of some longer word. */
function standsApart(text: string, [start, end]: Span): boolean {
  const [before, after] = [text.charAt(start - 1), text.charAt(end)];
  if (end - start >= MEDIUM)
    return !isSameClass(before, text.charAt(start)) && !isSameClass(text.charAt(end - 1), after);
  return /^[\s"'=:,/([]?$/.test(before) && /^([\s"'@&;:,/)\]]|$|\.(\s|$))/.test(text.slice(end, end + 2));
}

/** The four characters at a position, as one small integer. */
function startCode(text: string, at: number): number {
  const code = (offset: number): number => (text.charCodeAt(at + offset) & 0x7f) << (7 * offset);
  return code(0) | code(1) | code(2) | code(3);
}

/** A piece starts and ends at a fixed step, so up to a step of the secret may lie on either side of it. */
function aroundPiece(text: string, at: number): Span {
  let [start, end] = [at, at + PIECE_LENGTH];
  while (start > at - PIECE_LENGTH + 1 && TOKEN_CHARACTER.test(text.charAt(start - 1))) start--;
  while (end < at + 2 * PIECE_LENGTH - 1 && TOKEN_CHARACTER.test(text.charAt(end))) end++;
  return [start, end];
}

/**
 * Secrets, and the one way to find them in a text: whole or in parts, as they are or encoded.
 * The cost of a search grows with the text, and not with the number of secrets.
 */
export class SecretSet {
  private readonly secrets = new Set<string>();
  /** Most runs print nothing, so secrets are indexed only when a text is first searched. */
  private unindexed: string[] = [];
  private readonly long = new Set<string>();
  private readonly short = new Set<string>();
  private readonly lengthsByStart = new Map<string, Set<number>>();
  private readonly pieces = new Set<string>();
  /** The `startCode` of each long spelling and piece. It rules out most positions without cutting a string. */
  private readonly startCodes = new Set<number>();
  /** The same field names, list keys and descriptions come up in object after object. */
  private readonly remembered = new Map<string, Span[]>();

  /** @param insideWordsFrom the length from which a secret is masked inside a longer word too */
  constructor(
    secrets: Iterable<string> = [],
    private readonly insideWordsFrom = LONG,
  ) {
    for (const secret of secrets) this.add(secret);
  }

  /** Every string and number in these values. */
  static ofValues(values: unknown, insideWordsFrom?: number): SecretSet {
    return new SecretSet(
      leavesOf(values).map(([, text]) => text),
      insideWordsFrom,
    );
  }

  get size(): number {
    return this.secrets.size;
  }

  texts(): string[] {
    return [...this.secrets];
  }

  add(secret: string): void {
    if (secret.trim() === "" || this.secrets.has(secret)) return;
    this.secrets.add(secret);
    this.unindexed.push(secret);
    this.remembered.clear();
  }

  addAll(other: SecretSet): void {
    for (const secret of other.secrets) this.add(secret);
  }

  occursIn(text: string): boolean {
    return this.find(text).length > 0;
  }

  /** @param others masked in the same pass, since masking a short secret first could break up a longer one */
  mask(text: string, ...others: SecretSet[]): string {
    if (this.size === 0 && others.every(({ size }) => size === 0)) return text;
    const spans = [this, ...others].flatMap((set) => set.find(text)).sort(([a], [b]) => a - b);
    let [masked, position] = ["", 0];
    for (const [index, [start, end]] of spans.entries()) {
      if (index === 0 || start > position) masked += text.slice(position, start) + MASK;
      position = Math.max(position, end);
    }
    return masked + text.slice(position);
  }

  private find(text: string): Span[] {
    if (this.size === 0) return [];
    for (const secret of this.unindexed) this.index(secret);
    this.unindexed = [];
    const spans = this.remembered.get(text) ?? this.findEncoded(text, NESTED_ENCODINGS);
    if (text.length <= LONGEST_REMEMBERED) this.remembered.set(text, spans);
    return spans;
  }

  private index(secret: string): void {
    for (const spelling of [...new Set([secret, secret.trim(), ...partsOf(secret)])].flatMap(spellingsOf)) {
      if (spelling.length < LONG) {
        this.short.add(spelling);
        continue;
      }
      const start = spelling.slice(0, LONG);
      this.long.add(spelling);
      this.lengthsByStart.set(start, (this.lengthsByStart.get(start) ?? new Set()).add(spelling.length));
      this.startCodes.add(startCode(spelling, 0));
    }
    for (const piece of piecesOf(secret)) {
      this.pieces.add(piece);
      this.startCodes.add(startCode(piece, 0));
    }
  }

  private findEncoded(text: string, depth: number): Span[] {
    const literal = this.findLong(text).concat(this.findShort(text));
    const isWhole = literal.some(([start, end]) => end - start === text.length);
    const encoded = (depth === 0 || isWhole ? [] : decodingsOf(text)).flatMap((decoded) =>
      this.findEncoded(decoded.text, depth - 1)
        .filter(([start, end]) => !decoded.isGuess || end - start >= MEDIUM)
        .map(decoded.sourceOf),
    );
    return literal.concat(encoded);
  }

  private findShort(text: string): Span[] {
    const spans: Span[] = [];
    const keep = (span: Span): void => {
      if (span[1] - span[0] >= this.insideWordsFrom || standsApart(text, span)) spans.push(span);
    };
    if (this.short.size <= FEW_SHORT) {
      for (const secret of this.short)
        for (let at = text.indexOf(secret); at !== -1; at = text.indexOf(secret, at + 1))
          keep([at, at + secret.length]);
      return spans;
    }
    for (let start = 0; start < text.length; start++)
      for (let end = start + 1; end < start + LONG && end <= text.length; end++)
        if (this.short.has(text.slice(start, end))) keep([start, end]);
    return spans;
  }

  private findLong(text: string): Span[] {
    const spans: Span[] = [];
    let foundUpTo = 0;
    for (let start = 0; start + LONG <= text.length; start++) {
      if (!this.startCodes.has(startCode(text, start))) continue;
      for (const length of this.lengthsByStart.get(text.slice(start, start + LONG)) ?? []) {
        const end = start + length;
        if (end <= foundUpTo || end > text.length || !this.long.has(text.slice(start, end))) continue;
        spans.push([start, end]);
        foundUpTo = end;
      }
      const end = start + PIECE_LENGTH;
      if (end > foundUpTo && this.pieces.has(text.slice(start, end))) spans.push(aroundPiece(text, start));
    }
    return spans;
  }
}
