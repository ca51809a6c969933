import { accessSync, constants, rmSync, statSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { formatYaml } from "../input/yaml/yaml";
import { type Fields, isFields, listAt, type Location, textAt, valueAt, withValueAt } from "../kube/object";
import { ClusterError, codeOf } from "./errors";
import { readKubeconfig, type UserEntry } from "./kubeconfig";

const LOCK_ATTEMPTS = 20;
const LOCK_PAUSE_MS = 50;

/** The `config` of a user's auth-provider, in the kubeconfig file where kubectl also saves refreshed tokens. */
export class TokenStore {
  private constructor(
    private readonly path: string,
    private readonly userName: string,
  ) {}

  /** Undefined for a kubeconfig that came as contents or through a pipe. */
  static of({ definedIn }: UserEntry): TokenStore | undefined {
    if (!definedIn || !statSync(definedIn.path, { throwIfNoEntry: false })?.isFile()) return undefined;
    return new TokenStore(definedIn.path, definedIn.name);
  }

  read(): Fields | undefined {
    return this.configIn(readKubeconfig(this.path))?.config;
  }

  isWritable(): boolean {
    try {
      accessSync(this.path, constants.W_OK);
      return this.read() !== undefined;
    } catch {
      return false;
    }
  }

  /** Like kubectl, this writes the file in place, which keeps its owner, mode and links but not its comments. */
  async save(tokens: Fields): Promise<void> {
    const lock = `${this.path}.lock`;
    const locked = await takeLock(lock);
    try {
      const kubeconfig = readKubeconfig(this.path);
      const found = this.configIn(kubeconfig);
      if (!found) return;
      writeFileSync(this.path, formatYaml(withValueAt(kubeconfig, found.location, { ...found.config, ...tokens })));
    } catch (error) {
      if (error instanceof ClusterError) throw error;
      const message = `the refreshed tokens could not be saved in the kubeconfig ${this.path} (${codeOf(error)})`;
      throw new ClusterError(message, { reason: "Credentials" });
    } finally {
      if (locked) rmSync(lock, { force: true });
    }
  }

  private configIn(kubeconfig: Fields): { location: Location; config: Fields } | undefined {
    const index = listAt(kubeconfig, "users").findIndex((user) => textAt(user, "name") === this.userName);
    const location = ["users", index, "user", "auth-provider", "config"];
    const config = valueAt(kubeconfig, location);
    return isFields(config) ? { location, config } : undefined;
  }
}

/** kubectl's lock file. False if it cannot be had: the tokens are then saved without it, rather than lost. */
async function takeLock(lock: string): Promise<boolean> {
  for (let attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
    try {
      writeFileSync(lock, "", { flag: "wx" });
      return true;
    } catch (error) {
      if (codeOf(error) !== "EEXIST") break;
      await sleep(LOCK_PAUSE_MS);
    }
  }
  return false;
}
