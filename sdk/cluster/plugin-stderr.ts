import { stripVTControlCharacters } from "node:util";
import { SecretSet } from "../secrets/secret-set";

/** Receives whole lines, with no line feed after the last. They are safe to print. */
export type StderrListener = (lines: string) => void;

/** How long a line may stay unfinished before it is taken for a prompt, and shown. */
const PROMPT_PAUSE_MS = 200;
/** After that pause, an ending that matches this much of a secret still waits for the rest. */
const SECRET_START_LENGTH = 4;

/** Without colors, cursor movements and invisible characters, and without the commands of Pulumi's and CI's logs. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, "\n")
    .replace(/(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, "")
    .replace(/(?<=<\{)(?=%)|(?<=##(?:vso)?)(?=\[)/g, " ");
}

export function writeToStderr(lines: string): void {
  // The command line may have left a progress line there.
  const clearLine = process.stderr.isTTY && process.env.TERM !== "dumb" ? "\r\u001b[K" : "";
  process.stderr.write(`${clearLine}${lines}\n`);
}

/** Passes a plugin's standard error on as it arrives. A secret is hidden even if it arrives in pieces. */
export class StderrRelay {
  private readonly secrets: string[];
  private readonly secretSet: SecretSet;
  private pending = "";
  /** The start of `pending` that has been shown. It is kept because a secret may begin in it. */
  private shown = "";
  private timer?: NodeJS.Timeout;

  /** @param name starts each line, so that the plugin's words cannot pass for ours, or for a CI runner's `::command` */
  constructor(
    private readonly name: string,
    secrets: readonly string[],
    private readonly listener: StderrListener,
  ) {
    this.secrets = secrets.map(plainText).filter(Boolean);
    this.secretSet = new SecretSet(this.secrets);
  }

  write(chunk: string): void {
    this.pending += chunk;
    if (chunk.endsWith("\n")) this.flush();
    else this.timer ??= setTimeout(() => this.flush(), PROMPT_PAUSE_MS);
  }

  end(): void {
    this.flush(true);
  }

  private flush(last = false): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const text = this.secretSet.mask(plainText(this.pending));
    const unfinished = last ? "" : secretStartAtEnd(text, this.secrets);
    const waits = unfinished.length >= SECRET_START_LENGTH;
    const from = text.startsWith(this.shown) ? this.shown.length : 0;
    const ready = text.slice(from, waits ? text.length - unfinished.length : text.length);
    this.shown = waits ? "" : unfinished;
    this.pending = unfinished;
    const lines = ready.split("\n").filter((line) => line.trim() !== "");
    if (lines.length > 0) this.listener(lines.map((line) => `${plainText(this.name)}: ${line}`).join("\n"));
  }
}

/** The longest ending of the text with which a secret starts. */
function secretStartAtEnd(text: string, secrets: readonly string[]): string {
  const longest = Math.max(0, ...secrets.map((secret) => secret.length));
  for (let at = Math.max(0, text.length - longest); at < text.length; at++) {
    if (secrets.some((secret) => secret.startsWith(text.slice(at)))) return text.slice(at);
  }
  return "";
}
