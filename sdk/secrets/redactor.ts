import type { Difference } from "../drift/compare/compare";
import { LAST_APPLIED } from "../drift/stored/annotations";
import { isSecretData } from "../kube/kinds";
import { field, groupKind, isFields, valueAt, withValueAt, type KubeObject, type Location } from "../kube/object";
import { formatPath, startsWith, type Path } from "../kube/path";
import { UNKNOWN } from "../kube/unknown";

export const MASK = "[secret]";
/** Shorter secrets are hidden where they are a whole value, but not inside other text, which they would shred. */
const SHORTEST_FRAGMENT = 4;
/** Where deployers such as kapp and Rancher keep a manifest. It may be compressed, or hold older values. */
const COPY_OF_MANIFEST = /\b(original|applied)\b/;
/** A shorter annotation that occurs in a Secret's value is a name or a flag. */
const SHORTEST_ANNOTATION = 24;

/** Hides one object's secrets: Secret data, and values that Pulumi marks as secret. */
export class Redactor {
  private texts: Set<string> | undefined;

  /** @param others further copies of the object, whose values in the same places are secret too */
  constructor(
    private readonly declared: KubeObject,
    private readonly secrets: readonly Location[] = [],
    private readonly others: readonly (KubeObject | undefined)[] = [],
    private readonly foreignTexts: ReadonlySet<string> = new Set(),
  ) {}

  /** A redactor that also hides these spellings of other objects' secrets. The set is shared, not copied. */
  alsoHiding(texts: ReadonlySet<string>): Redactor {
    return new Redactor(this.declared, this.secrets, this.others, texts);
  }

  /** Text from elsewhere, such as a server's error, without any secret in any usual encoding. */
  text(text: string): string {
    const fragments: string[] = [];
    for (const secrets of [this.secretTexts(), this.foreignTexts]) {
      for (const secret of secrets) if (secret.length <= text.length && text.includes(secret)) fragments.push(secret);
    }
    return fragments
      .sort((a, b) => b.length - a.length)
      .reduce(
        (rest, secret) =>
          secret.length >= SHORTEST_FRAGMENT
            ? rest.replaceAll(secret, MASK)
            : rest.replaceAll(`"${secret}"`, `"${MASK}"`),
        text,
      );
  }

  path(path: Path): string {
    if (this.secretTexts().size + this.foreignTexts.size === 0) return formatPath(path);
    const hide = (key: object): Record<string, unknown> =>
      Object.fromEntries(Object.entries(key).map(([name, value]) => [name, this.value(value)]));
    return formatPath(
      path.map((step) => (typeof step === "string" || !step.key ? step : { ...step, key: hide(step.key) })),
    );
  }

  /** Both sides of a difference, safe to show. */
  sides(difference: Difference): { declared?: unknown; live?: unknown } {
    const { declaredAt, declared, live, atomicFrom } = difference;
    const inside = this.secrets.filter((secret) => startsWith(secret, declaredAt));
    // In a list without keys, a new item may be the edited form of a secret one.
    const list = declaredAt.at(-1) === -1 && atomicFrom !== Infinity ? declaredAt.slice(0, -1) : undefined;
    const isSecret =
      isSecretData(this.declared, declaredAt) ||
      declaredAt.at(-1) === LAST_APPLIED ||
      this.secrets.some((secret) => startsWith(declaredAt, secret) || (list && startsWith(secret, list))) ||
      (inside.length > 0 && difference.change !== "removed");
    const shown = inside.reduce((value, secret) => withValueAt(value, secret.slice(declaredAt.length), MASK), declared);
    return {
      ...(declared === undefined ? {} : { declared: isSecret ? MASK : this.value(shown) }),
      ...(live === undefined ? {} : { live: isSecret ? MASK : this.value(live) }),
    };
  }

  private value(value: unknown): unknown {
    if (value === UNKNOWN) return "[unknown]";
    if (typeof value === "string") return this.secretTexts().has(value) ? MASK : this.text(value);
    if (typeof value === "number") return this.secretTexts().has(String(value)) ? MASK : value;
    if (Array.isArray(value)) return value.map((item) => this.value(item));
    return isFields(value)
      ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.value(item)]))
      : value;
  }

  private secretTexts(): Set<string> {
    if (this.texts) return this.texts;
    const plain = this.secrets.flatMap((secret) => leavesOf(valueAt(this.declared, secret)));
    if (groupKind(this.declared) === "Secret") plain.push(...[this.declared, ...this.others].flatMap(contentsOf));
    return (this.texts = spellingsOfAll(plain));
  }
}

/** A Secret's values, and the annotations that repeat some of them, such as a token that is part of a pull secret. */
function contentsOf(secret: KubeObject | undefined): string[] {
  const encoded = leavesOf(field(secret, "data"));
  const values = [
    ...encoded.map((text) => Buffer.from(text, "base64").toString()),
    ...leavesOf(field(secret, "stringData")),
  ];
  const annotations = secret?.metadata.annotations;
  const copies = Object.entries(isFields(annotations) ? annotations : {}).flatMap(([key, text]) => {
    if (typeof text !== "string" || text.length < SHORTEST_ANNOTATION) return [];
    return COPY_OF_MANIFEST.test(key) || values.some((value) => value.includes(text)) ? [text] : [];
  });
  return [...encoded, ...values, ...copies];
}

export function spellingsOfAll(texts: readonly string[]): Set<string> {
  return new Set(texts.flatMap(spellingsOf).filter((text) => text !== ""));
}

function leavesOf(value: unknown): string[] {
  if (typeof value === "string" || typeof value === "number") return [String(value)];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(leavesOf) : [];
}

function spellingsOf(text: string): string[] {
  const bytes = Buffer.from(text);
  const quoted = JSON.stringify(text).slice(1, -1);
  // Go's JSON encoder also escapes these three.
  const goQuoted = quoted.replace(/[<>&]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);
  const base64 = bytes.toString("base64");
  const spellings = [text, text.trim(), quoted, goQuoted, JSON.stringify(quoted).slice(1, -1), base64];
  if (text.length < SHORTEST_FRAGMENT) return spellings;
  return [...spellings, base64.replace(/=+$/, ""), bytes.toString("hex"), encodeURIComponent(bytes.toString())];
}
