import { textAt, type Location } from "../kube/object";
import { unescapeBackslashes, unescapePercent } from "./encodings";

// A secret is often a whole file or URL, of which a person copies only the part that matters.

/** Shorter values, such as a user name or a port, turn up all over a cluster without being copies. */
const SHORTEST_VALUE = 8;
const SHORTEST_CREDENTIAL = 4;
const CREDENTIAL_NAME = /(pass(word|wd|phrase)?|pwd?|secret|token|key(-data)?|pin|auth|bearer|credentials?)$/i;

export const isCredentialName = (name: string): boolean => CREDENTIAL_NAME.test(name);

/** What a value is called: its key, or for the `value` of a variable, the variable's name. */
export function nameAt(root: unknown, at: Location): string {
  return (at.at(-1) === "value" && textAt(root, ...at.slice(0, -1), "name")) || String(at.at(-1));
}

/** Whether a value with this name is unusual enough that the same text elsewhere is a copy of it. */
export function isDistinctive(name: string, value: string): boolean {
  return value.trim().length >= (isCredentialName(name) ? SHORTEST_CREDENTIAL : SHORTEST_VALUE);
}

type Setting = [name: string, value: string];

const NAME = String.raw`(?<![\w.-])([\w.-]+)`;
const QUOTED = String.raw`"(?:[^"\\\n]|\\.)*"|'[^'\n]*'`;

/** Each finds a name and a value. A look-ahead lets the value be searched too, as in `URL=https://host?token=x`. */
const SETTINGS = [
  // A line of a dotenv, ini, properties or YAML file.
  String.raw`^[ \t]*(?:export |- )?([\w.-]+)[ \t]*(?:=|: )(.+)$`,
  // JSON, flags, query strings and connection strings.
  String.raw`${NAME}["']?[ \t]*(?:=|:(?!//))[ \t]*(?=(${QUOTED}|[^\s,;&"'{}]{1,256}))`,
  // `requirepass x`, `--password x` and `Bearer x`.
  String.raw`${NAME}(?<=pass|password|token|[Bb]earer)[ \t]+(?=(${QUOTED}|[^\s=:]\S{0,255}))`,
  // XML.
  String.raw`<([\w.-]+)>([^<]+)<`,
].map((pattern) => new RegExp(pattern, "gm"));

/** In `scheme://user:password@host`, and in a DSN, which has no scheme. */
const URL_PASSWORD = /(?<=:\/\/|^|[\s="'])[\w.%~+-]*:(?!\/\/)(\S{1,256})@/gm;

/** A switch, a plain word or a server's address: what a secret file has beside its secrets. */
const SWITCH = /^(true|false|null|none)$/i;
const COMMONPLACE = /^[A-Za-z]{1,12}$|^(\w+:\/\/)?[a-z\d-]+(\.[a-z\d-]+)+(:\d+)?\/?$/;

function unquoted(value: string): string {
  const [, quote, inner = ""] = /^(["'])(.*)\1$/s.exec(value) ?? [];
  if (quote === undefined) return value;
  return quote === '"' ? unescapeBackslashes(inner) : inner.replaceAll("''", "'");
}

function settingsIn(text: string): Setting[] {
  const named = SETTINGS.flatMap((pattern) => [...text.matchAll(pattern)]).map(([, name = "", value = ""]): Setting => [
    name,
    unquoted(value.trim()),
  ]);
  const passwords = [...text.matchAll(URL_PASSWORD)].map(([, value = ""]): Setting => ["password", value]);
  // A pull secret has `user:password` in base64.
  const logins = named
    .filter(([name]) => name === "auth")
    .map(([, value]): Setting => [
      "password",
      /^[!-~]+?:([ -~]+)$/.exec(Buffer.from(value, "base64").toString())?.[1] ?? "",
    ]);
  return [...named, ...passwords, ...logins];
}

function linesOf(text: string): string[] {
  const lines = text.includes("\n") ? text.split("\n").map((line) => line.trim()) : [];
  // Every PEM file has the same first and last line.
  return lines.filter((line) => line.length >= SHORTEST_VALUE && !line.startsWith("-----"));
}

/** The parts of a secret that are secrets of their own: its lines, the values of its settings, and a URL's password. */
export function partsOf(secret: string): string[] {
  const values = settingsIn(secret)
    .filter(([name, value]) => isDistinctive(name, value) && !SWITCH.test(value))
    .filter(([name, value]) => isCredentialName(name) || !COMMONPLACE.test(value))
    .flatMap(([, value]) => [value, unescapePercent(value), ...linesOf(value)]);
  return [...linesOf(secret), ...values];
}

/** The passwords and tokens in a text that is no secret as a whole. */
export function credentialsIn(text: string): string[] {
  return settingsIn(text)
    .filter(([name, value]) => isCredentialName(name) && isDistinctive(name, value) && !SWITCH.test(value))
    .flatMap(([, value]) => [value, unescapePercent(value)]);
}

export const TOKEN_CHARACTER = /[\w+/-]/;
const TOKEN = /[\w+/-]{16,}/g;
/** A URL's path or a vendor's prefix, as in `com/services/` and `live_`, is not part of the token after it. */
const WORD_BEFORE_TOKEN = /(?<![A-Za-z\d+])[a-z]{3,}[/_-]/g;
const CHANGE_OF_CLASS = /\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z])/g;
export const PIECE_LENGTH = 8;

/** A text's random-looking stretches, such as keys and tokens. */
export function tokensIn(text: string): string[] {
  // Random text changes between digits, lower case and upper case at two places in five. Names do so far less.
  return (text.replace(WORD_BEFORE_TOKEN, " ").match(TOKEN) ?? []).filter(
    (token) => (token.match(CHANGE_OF_CLASS)?.length ?? 0) >= token.length / 6,
  );
}

/** A secret's tokens, cut up so that any longer excerpt contains a piece. */
export function piecesOf(secret: string): string[] {
  return tokensIn(secret).flatMap((token) =>
    Array.from({ length: Math.floor(token.length / PIECE_LENGTH) }, (_, index) =>
      token.slice(index * PIECE_LENGTH, (index + 1) * PIECE_LENGTH),
    ),
  );
}
