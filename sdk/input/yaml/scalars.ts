// kubectl reads YAML with go-yaml v2, whose unquoted scalars follow neither YAML 1.1 nor 1.2 exactly.

function spellings(value: boolean | number | null, words: string): [string, boolean | number | null][] {
  return words.split(" ").map((word) => [word, value]);
}

const WORDS = new Map([
  ...spellings(true, "y Y yes Yes YES on On ON true True TRUE"),
  ...spellings(false, "n N no No NO off Off OFF false False FALSE"),
  ...spellings(null, "~ null Null NULL"),
  ...spellings(Infinity, ".inf .Inf .INF +.inf +.Inf +.INF"),
  ...spellings(-Infinity, "-.inf -.Inf -.INF"),
  ...spellings(NaN, ".nan .NaN .NAN"),
]);

const INTEGER_WITH_BASE = /^([-+]?)(0x[\da-f]+|0o?[0-7]+|0b[01]+)$/i;
const DECIMAL = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;
const FRACTION = /^\.\d+(_\d+)*(e[-+]?\d+(_\d+)*)?$/i;

/** What an unquoted scalar means to kubectl: `0644` is 420, `yes` is true, `1e9` is a number, and a date is text. */
export function plainScalar(text: string): string | number | boolean | null {
  const word = WORDS.get(text);
  return word !== undefined ? word : (numberIn(text) ?? text);
}

function numberIn(text: string): number | undefined {
  if (!/^[-+\d]/.test(text) && !FRACTION.test(text)) return undefined;
  const digits = text.replaceAll("_", "");
  const [, sign, integer] = INTEGER_WITH_BASE.exec(digits) ?? [];
  if (integer !== undefined) {
    const size = Number(integer.replace(/^0(?=\d)/, "0o"));
    // What overflows 64 bits is read again as a decimal, or else stays text.
    if (size < 2 ** 64) return sign === "-" ? 0 - size : size;
  }
  const decimal = DECIMAL.test(digits) ? Number(digits) : NaN;
  // Adding zero turns -0 into 0.
  return Number.isFinite(decimal) ? decimal + 0 : undefined;
}
