import { isUtf8 } from "node:buffer";
import { isSecretData, isSecretKind } from "../kube/kinds";
import { groupBy } from "../kube/lookup";
import { field, leavesOf, valueAt, type KubeObject, type Location } from "../kube/object";
import { credentialsIn, isCredentialName, isDistinctive, nameAt, tokensIn } from "./parts";
import { MEDIUM, SecretSet } from "./secret-set";

// Which values are secret. An object's own are all masked in what is said about it. A run's are masked in what is said
// about any object, so they are only those that would not turn up there by chance.

/** An object, where Pulumi marks it as secret, and other forms of it, such as the live one. */
export interface SecretBearer {
  object: KubeObject;
  secrets?: readonly Location[];
  copies?: readonly (KubeObject | undefined)[];
}

type Named = [name: string, value: string];

/** Where deployers such as kapp and Rancher keep a manifest. It may be compressed, or have older values. */
const COPY_OF_MANIFEST = /\b(original|applied)\b/;
/** A shorter annotation that occurs in a Secret's value is a name or a flag. */
const SHORTEST_ANNOTATION = 24;
const FEW_ANNOTATIONS = 8;
const FREE_TEXT_FIELDS = ["value", "args", "command", "data", "stringData"];
/** Named like credentials, and none. */
const KEY_FIELDS = ["key", "topologyKey"];
const KUBECONFIG = /\bcurrent-context["']?\s*:/;

/** Pulumi marks a whole list as secret for one value in it. Such a field may be that value; an image or a name is not. */
function mayBeTheSecret(step: string | number): boolean {
  const name = String(step);
  return FREE_TEXT_FIELDS.includes(name) || (isCredentialName(name) && !KEY_FIELDS.includes(name));
}

function share(shared: SecretSet, name: string, value: string): void {
  // The rest of a kubeconfig is the names of a cluster and a namespace, which are all over the stack.
  if (KUBECONFIG.test(value)) for (const part of [...credentialsIn(value), ...tokensIn(value)]) shared.add(part);
  else if (isDistinctive(name, value)) shared.add(value);
}

function readingsOf(encoded: string): string[] {
  const bytes = Buffer.from(encoded, "base64");
  // Binary data, such as a keystore, can be pasted only in an encoded form.
  if (!isUtf8(bytes)) return [encoded, bytes.toString("hex")];
  // What is not base64 is a password that someone forgot to encode.
  return bytes.toString("base64") === encoded ? [bytes.toString()] : [bytes.toString(), encoded];
}

/** A Secret's values, by key. */
function dataOf(secret: KubeObject | undefined): Named[] {
  const named = (map: string): Named[] => leavesOf(field(secret, map)).map(([at, text]) => [String(at.at(-1)), text]);
  const decoded = named("data").flatMap(([key, encoded]) => readingsOf(encoded).map((text): Named => [key, text]));
  return [...decoded, ...named("stringData")];
}

/** The annotations that repeat some of a Secret's values, such as a token that is part of a pull secret. */
function repeatingAnnotations(secret: KubeObject | undefined, values: readonly string[]): string[] {
  const annotations = leavesOf(secret?.metadata.annotations).filter(([, text]) => text.length >= SHORTEST_ANNOTATION);
  const isCopy = ([[key]]: [Location, string]): boolean => COPY_OF_MANIFEST.test(String(key));
  const others = annotations.filter((it) => !isCopy(it)).map(([, text]) => text);
  const repeating = occurringIn(values, others);
  return annotations.filter((it) => isCopy(it) || repeating.has(it[1])).map(([, text]) => text);
}

/** Those of the annotations that are part of a value. Many are looked for together, by how they start. */
function occurringIn(values: readonly string[], annotations: readonly string[]): Set<string> {
  if (annotations.length <= FEW_ANNOTATIONS)
    return new Set(annotations.filter((text) => values.some((value) => value.includes(text))));
  const startAt = (text: string, at: number): string => text.slice(at, at + SHORTEST_ANNOTATION);
  const byStart = groupBy(annotations, (text) => startAt(text, 0));
  const lengths = new Map([...byStart].map(([start, texts]) => [start, new Set(texts.map(({ length }) => length))]));
  const [wanted, found] = [new Set(annotations), new Set<string>()];
  for (const value of values) {
    for (let at = 0; at + SHORTEST_ANNOTATION <= value.length; at++) {
      for (const length of lengths.get(startAt(value, at)) ?? []) {
        const part = value.slice(at, at + length);
        if (wanted.has(part)) found.add(part);
      }
    }
  }
  return found;
}

/** Everything that is secret in one object, however short. */
export function ownSecrets({ object, secrets = [], copies = [] }: SecretBearer): SecretSet {
  const marked = secrets.filter((at) => !isSecretData(object, at)).map((at) => valueAt(object, at));
  const own = SecretSet.ofValues(marked, MEDIUM);
  for (const secret of isSecretKind(object) ? [object, ...copies] : []) {
    const values = dataOf(secret).map(([, value]) => value);
    for (const text of [...values, ...repeatingAnnotations(secret, values)]) own.add(text);
  }
  return own;
}

/** Adds the value at a place that Pulumi marks as secret to a run's secrets. */
export function shareMarked(shared: SecretSet, root: unknown, location: Location): void {
  const value = valueAt(root, location);
  for (const [at, text] of leavesOf(value, location)) {
    const steps = at.slice(Math.max(location.length - 1, 0));
    if (typeof value !== "object" || steps.some(mayBeTheSecret)) share(shared, nameAt(root, at), text);
    else for (const credential of credentialsIn(text)) shared.add(credential);
  }
}

/** Adds an object's secrets to a run's. */
export function shareSecrets(shared: SecretSet, { object, secrets = [], copies = [] }: SecretBearer): void {
  for (const [key, value] of isSecretKind(object) ? [object, ...copies].flatMap(dataOf) : []) {
    share(shared, key, value);
  }
  for (const at of secrets.filter((location) => !isSecretData(object, location))) {
    shareMarked(shared, object, at);
    // The live value in a secret's place is an older or an edited form of it, unless the list's items have moved.
    const nameBeside = (root: unknown): unknown => valueAt(root, [...at.slice(0, -1), "name"]);
    const isScalar = typeof valueAt(object, at) !== "object";
    for (const copy of copies) if (isScalar && nameBeside(copy) === nameBeside(object)) shareMarked(shared, copy, at);
  }
}
