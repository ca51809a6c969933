import { isFields } from "../kube/object";
import { MASK } from "../secrets/redactor";
import { Problems } from "./problems";

function leavesOf(value: unknown): unknown[] {
  if (Array.isArray(value)) return value.flatMap(leavesOf);
  return isFields(value) ? Object.values(value).flatMap(leavesOf) : [value];
}

function keysOf(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(keysOf);
  return isFields(value) ? [...Object.keys(value), ...Object.values(value).flatMap(keysOf)] : [];
}

/** Takes secret values out of a message. A short one counts only as a whole word, or no message could be read. */
export function maskSecrets(message: string, secrets: readonly unknown[]): string {
  const patterns = leavesOf(secrets)
    .flatMap((leaf) => (typeof leaf === "string" ? [leaf, JSON.stringify(leaf).slice(1, -1)] : []))
    .concat(leavesOf(secrets).flatMap((leaf) => (typeof leaf === "number" ? [String(leaf)] : [])))
    .filter((secret) => secret !== "")
    .sort((a, b) => b.length - a.length)
    .map((secret) => {
      const literal = secret.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
      return secret.length < 6 ? `(?<![A-Za-z0-9])${literal}(?![A-Za-z0-9])` : literal;
    });
  return patterns.length === 0 ? message : message.replace(new RegExp(patterns.join("|"), "g"), MASK);
}

/** Problems whose messages never show a value that came from a secret Output. Paths are shown as they are. */
export class SecretSafeProblems extends Problems {
  constructor(
    subject: string,
    private readonly secrets: readonly unknown[],
  ) {
    super(subject);
  }

  override add(path: string, message: string): void {
    super.add(path, maskSecrets(message, this.secrets));
  }

  isSecret(value: unknown): boolean {
    const hidden = new Set([...leavesOf(this.secrets), ...keysOf(this.secrets)]);
    return leavesOf(value).some((leaf) => leaf !== undefined && hidden.has(leaf));
  }

  override invalid(path: string, value: unknown, fix: string): void {
    if (this.isSecret(value)) {
      // A suggestion would give away most of the value.
      super.add(path, `${MASK} is not valid. ${maskSecrets(fix, this.secrets)}`.replace(/ Did you mean .*\?$/, ""));
    } else {
      super.invalid(path, value, fix);
    }
  }
}
