import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { InputError, type Problem } from "../validation/problems";
import { describeBytes, INPUT_LIMITS } from "./size-limits";

const CHUNK_BYTES = 1024 * 1024;

/** One mistake in a template repeats in every object. */
const PROBLEMS_SHOWN = 20;

const FILE_FAULTS: Record<string, string> = {
  ENOENT: "there is no such file or directory.",
  ENOTDIR: "there is no such file or directory.",
  EACCES: "permission to read it was denied.",
  EISDIR: "is a directory. Give a file.",
};

/** A fault in a whole file, or on one of its lines: `app.yaml:12: ...`. */
export function fileError(file: string, line: number | undefined, message: string): InputError {
  return new InputError(line === undefined ? file : `${file}:${line}`, [{ path: "", message }]);
}

/** Problems whose paths are each `file:line`. A lone one needs no heading. */
export function placedError(subject: string, problems: readonly Problem[]): InputError {
  const [first] = problems;
  if (first && problems.length === 1) return fileError(first.path, undefined, first.message);
  if (problems.length <= PROBLEMS_SHOWN) return new InputError(subject, problems);
  return new InputError(
    `${subject} has ${problems.length} problems. Its first part`,
    problems.slice(0, PROBLEMS_SHOWN),
  );
}

/** Turns a failure of the file system into a message about the user's file. */
export function unreadable(file: string, error: unknown): InputError {
  if (error instanceof InputError) return error;
  const { code = "", message } = error as NodeJS.ErrnoException;
  return fileError(file, undefined, FILE_FAULTS[code] ?? `cannot be read: ${message}`);
}

function tooLarge(file: string, limit: number): InputError {
  return fileError(file, undefined, `is larger than the limit of ${describeBytes(limit)}.`);
}

/** A file's text. It is read in pieces, because a pipe such as `<(helm template .)` has no size to check first. */
export function readTextFile(file: string, limit: number = INPUT_LIMITS.fileBytes): string {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, "r");
    if (fstatSync(descriptor).size > limit) throw tooLarge(file, limit);
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    const chunks: Buffer[] = [];
    let total = 0;
    for (let count = readSync(descriptor, buffer); count > 0; count = readSync(descriptor, buffer)) {
      total += count;
      if (total > limit) throw tooLarge(file, limit);
      chunks.push(Buffer.from(buffer.subarray(0, count)));
    }
    return decodeText(Buffer.concat(chunks), file);
  } catch (error) {
    throw unreadable(file, error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

export async function readTextStream(
  stream: AsyncIterable<Buffer | string>,
  name: string,
  limit: number = INPUT_LIMITS.fileBytes,
): Promise<string> {
  const chunks: Buffer[] = [];
  let total = 0;
  for await (const piece of stream) {
    const chunk = typeof piece === "string" ? Buffer.from(piece) : piece;
    total += chunk.length;
    if (total > limit) throw tooLarge(name, limit);
    chunks.push(chunk);
  }
  return decodeText(Buffer.concat(chunks), name);
}

/**
 * TextDecoder drops a byte order mark, but must be told which encoding it stands for. UTF-16 that has no mark shows a
 * zero byte in its place, as the YAML specification says.
 */
export function encodingOf([first, second]: Buffer): "utf-8" | "utf-16le" | "utf-16be" {
  return first === 0xff || second === 0 ? "utf-16le" : first === 0xfe || first === 0 ? "utf-16be" : "utf-8";
}

/** UTF-8, or UTF-16 as PowerShell writes it. Anything else is refused: a guess would report drift that is not there. */
export function decodeText(bytes: Buffer, file: string): string {
  const encoding = encodingOf(bytes);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const [valid = ""] = new TextDecoder(encoding).decode(bytes).split("\uFFFD", 1);
    throw fileError(
      file,
      valid.split("\n").length,
      `is not valid ${encoding.toUpperCase()} text. Save the file as UTF-8.`,
    );
  }
}
