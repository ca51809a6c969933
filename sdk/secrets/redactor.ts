import { withValuesAt } from "../kube/draft";
import { isSecretData, isSecretKind } from "../kube/kinds";
import { indexOfLocations } from "../kube/location-index";
import {
  isFields,
  LAST_APPLIED,
  valueAt,
  type Fields,
  type KubeObject,
  type Location,
  type ObjectRef,
} from "../kube/object";
import { formatPath, startsWith, type Path } from "../kube/path";
import { UNKNOWN } from "../kube/unknown";
import { ownSecrets } from "./collect";
import { MASK, SecretSet } from "./secret-set";

/** A difference's place and values, as far as masking needs them. */
export interface Sides {
  change: string;
  declaredAt: Location;
  /** The length of the path to the outermost atomic list or map. */
  atomicFrom: number;
  declared?: unknown;
  live?: unknown;
}

/** Masks what is said about one object: its own secrets by their place and text, and the run's by their text. */
export class Redactor {
  private ownSet?: SecretSet;

  /**
   * @param secrets where Pulumi marks the declaration as secret
   * @param copies other forms of the object, such as the live one
   * @param shared the run's secrets. Those that are added later are masked from then on
   */
  constructor(
    private readonly declared: KubeObject,
    private readonly secrets: readonly Location[] = [],
    private readonly copies: readonly (KubeObject | undefined)[] = [],
    private readonly shared = new SecretSet(),
  ) {}

  /** Text from elsewhere, such as a server's error. */
  text(text: string): string {
    if (this.hasNoSecrets()) return text;
    this.ownSet ??= ownSecrets({ object: this.declared, secrets: this.secrets, copies: this.copies });
    return this.ownSet.mask(text, this.shared);
  }

  path({ path, declaredAt }: { path: Path; declaredAt: Location }): string {
    if (this.hasNoSecrets()) return formatPath(path);
    const shown = path.map((step, depth) => {
      if (typeof step !== "string")
        return step.key ? { ...step, key: mapValues(step.key, (it) => this.value(it)) } : step;
      // A secret can be pasted as a map's key. A key that the declaration has is the user's own word.
      const isDeclared = this.shared.size === 0 || valueAt(this.declared, declaredAt.slice(0, depth + 1)) !== undefined;
      return isDeclared ? step : this.shared.mask(step);
    });
    return formatPath(shown);
  }

  /** Both sides of a difference, safe to show. */
  sides({ change, declaredAt, declared, live, atomicFrom }: Sides): { declared?: unknown; live?: unknown } {
    const secrets = indexOfLocations(this.secrets);
    // In an atomic list, a new item may be the edited form of a secret one.
    const list = declaredAt.at(-1) === -1 && atomicFrom !== Infinity ? declaredAt.slice(0, -1) : undefined;
    const isSecret =
      isSecretData(this.declared, declaredAt) ||
      declaredAt.at(-1) === LAST_APPLIED ||
      secrets.hasAround(declaredAt) ||
      (list !== undefined && secrets.hasWithin(list)) ||
      (change !== "removed" && secrets.hasWithin(declaredAt));
    const inside = isSecret ? [] : secrets.within(declaredAt);
    const shown = withValuesAt(
      declared,
      inside.map((secret) => [secret.slice(declaredAt.length), MASK]),
    );
    return {
      ...(declared === undefined ? {} : { declared: isSecret ? MASK : this.value(shown) }),
      ...(live === undefined ? {} : { live: isSecret ? MASK : this.value(live) }),
    };
  }

  private hasNoSecrets(): boolean {
    return this.shared.size === 0 && this.secrets.length === 0 && !isSecretKind(this.declared);
  }

  private value(value: unknown): unknown {
    if (value === UNKNOWN) return "[unknown]";
    if (typeof value === "string") return this.text(value);
    if (typeof value === "number") return this.text(String(value)) === String(value) ? value : MASK;
    if (Array.isArray(value)) return value.map((item) => this.value(item));
    if (!isFields(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [this.shared.mask(key), this.value(item)]));
  }
}

function mapValues(fields: Fields, change: (value: unknown) => unknown): Fields {
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, change(value)]));
}

function secretNameParts(ref: ObjectRef, secrets: readonly Location[]): ("name" | "namespace")[] {
  return (["name", "namespace"] as const).filter(
    (part) => ref[part] && secrets.some((secret) => startsWith(["metadata", part], secret)),
  );
}

/** An object's name or namespace can be a Pulumi secret too. */
export function withNameMasked<Ref extends ObjectRef>(ref: Ref, secrets: readonly Location[] = []): Ref {
  if (secrets.length === 0) return ref;
  return { ...ref, ...Object.fromEntries(secretNameParts(ref, secrets).map((part) => [part, MASK])) };
}

/** The same name and namespace, to mask in a message or a file's name, however short. */
export function secretNames(ref: ObjectRef, secrets: readonly Location[] = []): SecretSet {
  return SecretSet.ofValues(
    secretNameParts(ref, secrets).map((part) => ref[part]),
    1,
  );
}
