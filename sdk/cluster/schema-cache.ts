import { createHash, randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";

const KEEP_MS = 30 * 24 * 60 * 60 * 1000;
const CHECKSUM_LENGTH = 64;
const OWN_FILE = /^[0-9a-f]{64}(\.[0-9a-f-]{36})?$/;

export function defaultCacheDirectory(): string {
  const { env } = process;
  return env.PLUMBLINE_CACHE_DIR || join(env.XDG_CACHE_HOME || join(env.HOME || homedir(), ".cache"), "plumbline");
}

/** OpenAPI documents on disk. Each file starts with its checksum. Any failure counts as a miss. */
export class SchemaCache {
  private readonly directory: string;

  constructor(root: string) {
    this.directory = join(root, "openapi");
  }

  async read(key: string): Promise<unknown> {
    try {
      const file = await readFile(join(this.directory, sha256(key)));
      const content = file.subarray(CHECKSUM_LENGTH);
      const intact = file.toString("latin1", 0, CHECKSUM_LENGTH) === sha256(content);
      return intact ? JSON.parse(content.toString()) : undefined;
    } catch {
      return undefined;
    }
  }

  async write(key: string, document: unknown): Promise<void> {
    const path = join(this.directory, sha256(key));
    const temporary = `${path}.${randomUUID()}`;
    const content = JSON.stringify(document);
    try {
      await mkdir(this.directory, { recursive: true, mode: 0o700 });
      await writeFile(temporary, sha256(content) + content);
      await rename(temporary, path);
      await this.prune();
    } catch {
      await rm(temporary, { force: true }).catch(() => undefined);
    }
  }

  private async prune(): Promise<void> {
    for (const name of (await readdir(this.directory)).filter((entry) => OWN_FILE.test(entry))) {
      const path = join(this.directory, name);
      if (Date.now() - (await stat(path)).mtimeMs > KEEP_MS) await rm(path, { force: true });
    }
  }
}

function sha256(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("hex");
}
