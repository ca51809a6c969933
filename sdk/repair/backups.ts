import { createHash, randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { KubeObject } from "../kube/object";

const OWNER_ONLY = { directory: 0o700, file: 0o600 };
/** A file's name may have 255 bytes, and an object's name 253. */
const LABEL_LENGTH = 150;

/** Copies of objects that a repair deleted. They contain secrets in the clear, so only the user can read them. */
export class Backups {
  constructor(readonly directory: string) {}

  /** Returns the file's path, once the copy is on the disk. */
  save(object: KubeObject, server: string): string {
    const { namespace, name, uid = "" } = object.metadata;
    const label = [object.kind, namespace ?? [], name]
      .flat()
      .join("_")
      .replace(/[^\w.-]/g, "-");
    const unique = randomBytes(3).toString("hex");
    const file = join(this.directory, `${label.slice(0, LABEL_LENGTH)}_${keyOf(uid, server)}_${unique}.json`);
    mkdirSync(this.directory, { recursive: true, mode: OWNER_ONLY.directory });
    // "wx" neither overwrites a file nor follows a link.
    writeFileSync(file, `${JSON.stringify(object, undefined, 2)}\n`, {
      flag: "wx",
      mode: OWNER_ONLY.file,
      flush: true,
    });
    return file;
  }

  /** Whether one of these objects was saved from that server. */
  hasAny(uids: string[], server: string): boolean {
    const saved = new Set(
      existsSync(this.directory) ? readdirSync(this.directory).map((it) => it.split("_").at(-2)) : [],
    );
    return uids.some((uid) => saved.has(keyOf(uid, server)));
  }
}

function keyOf(uid: string, server: string): string {
  return createHash("sha256").update(`${server} ${uid}`).digest("hex").slice(0, 16);
}
