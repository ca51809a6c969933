import { isFields } from "../kube/object";
import { MASK, SecretSet } from "../secrets/secret-set";
import { Problems } from "./problems";

/** Every key and scalar of a value. */
function atomsOf(value: unknown): unknown[] {
  if (Array.isArray(value)) return value.flatMap(atomsOf);
  return isFields(value) ? [...Object.keys(value), ...Object.values(value).flatMap(atomsOf)] : [value];
}

/** Problems whose messages never show a value that came from a secret Output. Paths are shown as they are. */
export class SecretSafeProblems extends Problems {
  private readonly texts: SecretSet;
  private readonly atoms: Set<unknown>;

  constructor(subject: string, secrets: readonly unknown[]) {
    super(subject);
    this.texts = SecretSet.ofValues(secrets);
    this.atoms = new Set(atomsOf(secrets));
  }

  override add(path: string, message: string): void {
    super.add(path, this.texts.mask(message));
  }

  /** Whether the value, or one inside it, came from a secret Output. */
  isSecret(value: unknown): boolean {
    if (typeof value === "object" && value !== null) return Object.values(value).some((inner) => this.isSecret(inner));
    return value !== undefined && this.atoms.has(value);
  }

  override invalid(path: string, value: unknown, fix: string): void {
    if (!this.isSecret(value)) return super.invalid(path, value, fix);
    // A suggestion would give away most of the value.
    super.add(path, `${MASK} is not valid. ${this.texts.mask(fix)}`.replace(/ Did you mean .*\?$/, ""));
  }
}
