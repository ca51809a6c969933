import * as fs from "node:fs";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Settings } from "../drift/settings";
import { decodeText, fileError, unreadable } from "../input/text";
import { InputError } from "../validation/problems";
import { withRuleChanges } from "./edit-rules";
import type { RuleChanges } from "./rule-changes";
import { blockRule } from "./rule-text";
import { parseSettings } from "./settings";

type Encoder = (text: string) => Buffer;

const utf8: Encoder = (text) => Buffer.from(text);
const utf16le: Encoder = (text) => Buffer.from(text, "utf16le");
const utf16be: Encoder = (text) => utf16le(text).swap16();
const ENCODERS = [utf8, utf16le, utf16be].flatMap((encode): Encoder[] => [encode, (text) => encode(`\uFEFF${text}`)]);

const WRITE_FAULTS: Record<string, string> = {
  ENOENT: "its directory does not exist.",
  EACCES: "permission to write it was denied.",
  EROFS: "is on a read-only file system.",
};

/** A plumbline.yaml as it was when it was read. It need not exist. */
export class SettingsFile {
  readonly settings: Settings;
  private readonly bytes?: Buffer;
  private readonly text: string;

  /** @throws InputError if it cannot be read, or is not valid */
  constructor(readonly path: string) {
    this.bytes = this.read();
    this.text = this.bytes ? decodeText(this.bytes, path) : "";
    this.settings = parseSettings(this.text, path);
  }

  /**
   * The file with these changes, in its own layout and encoding.
   * @throws InputError unless that reads as the same settings with just these changes
   */
  changed(changes: RuleChanges): Buffer {
    const { added, renewed } = changes;
    const ignore = [...(this.settings.ignore ?? []).map((rule, at) => ({ ...rule, ...renewed.get(at) })), ...added];
    const expected: unknown = JSON.parse(JSON.stringify({ ...this.settings, ignore }));
    const encode = ENCODERS.find((it) => this.bytes?.equals(it(this.text))) ?? utf8;
    try {
      const bytes = encode(withRuleChanges(this.text, changes));
      if (isDeepStrictEqual(parseSettings(decodeText(bytes, this.path), this.path), expected)) return bytes;
    } catch (error) {
      if (!(error instanceof InputError) && (error as Error).name !== "YAMLException") throw error;
    }
    const wanted = ignore.filter((_, at) => renewed.has(at) || at >= ignore.length - added.length);
    throw fileError(
      this.path,
      undefined,
      "cannot be edited without changing something else, as where an alias stands for a rule. Nothing was written. " +
        `Put this under ignore by hand:\n${wanted.flatMap((rule) => blockRule(rule, "  - ")).join("\n")}`,
    );
  }

  /**
   * Replaces the file in one step. As with git, the draft is also a lock, so that two commands cannot lose each other's rules.
   * @returns false, with nothing written, if the file has changed since it was read
   */
  write(bytes: Buffer): boolean {
    let draft: string | undefined;
    try {
      const isThere = fs.lstatSync(this.path, { throwIfNoEntry: false }) !== undefined;
      // A link stays a link.
      const target = isThere ? fs.realpathSync(this.path) : this.path;
      const stats = isThere ? fs.statSync(target) : undefined;
      if (stats && !stats.isFile()) throw fileError(this.path, undefined, "is not a file that can be written.");
      fs.accessSync(stats ? target : dirname(target), fs.constants.W_OK);
      const descriptor = fs.openSync(`${target}.lock`, "wx", stats?.mode);
      draft = `${target}.lock`;
      fill(descriptor, bytes, stats);
      if (!isDeepStrictEqual(this.read(), this.bytes)) return false;
      fs.renameSync(draft, target);
      draft = undefined;
      return true;
    } catch (error) {
      throw error instanceof InputError ? error : fileError(this.path, undefined, writeFault(error));
    } finally {
      if (draft !== undefined) fs.rmSync(draft, { force: true });
    }
  }

  private read(): Buffer | undefined {
    try {
      return fs.existsSync(this.path) ? fs.readFileSync(this.path) : undefined;
    } catch (error) {
      throw unreadable(this.path, error);
    }
  }
}

function fill(descriptor: number, bytes: Buffer, like: fs.Stats | undefined): void {
  try {
    fs.writeFileSync(descriptor, bytes);
    if (like) fs.fchmodSync(descriptor, like.mode);
    // Only root can give a file away, and only root would lock its owner out.
    if (like && process.getuid?.() === 0) fs.fchownSync(descriptor, like.uid, like.gid);
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

function writeFault(error: unknown): string {
  const { code = "", message, path } = error as NodeJS.ErrnoException;
  if (code === "EEXIST") return `another command is writing it. Try again, or remove ${path} if none is running.`;
  return WRITE_FAULTS[code] ?? `cannot be written: ${message}`;
}
