import { isCrd } from "../kube/kinds";
import { leavesOf, valueAt, type KubeObject, type Location } from "../kube/object";
import { shareSecrets } from "../secrets/collect";
import { credentialsIn, isCredentialName, isDistinctive, nameAt, tokensIn } from "../secrets/parts";
import { renderedSecrets } from "../secrets/rendered";
import { SecretSet } from "../secrets/secret-set";
import { hookObjectsOf } from "./manifest";
import type { ReleaseRecord } from "./record";

// Nothing in a record is marked as secret, so the secrets are found by where they are and by their names.

/** Many names that end in `Secret` or `Key` hold the name of a Secret, or of a key in one. These do not. */
const PLAINLY_SECRET =
  /(pass(word|wd|phrase)?|token|(api|private|access|encryption|signing|license)[_-]?key|(client|jwt|cookie|shared|session|signing)[_-]?secret)$/i;
const SWITCH = /^(true|false|null|none|enabled|disabled)$/i;

/** The passwords and tokens among a release's values. */
export function credentialsAmong(values: unknown): string[] {
  return leavesOf(values).flatMap(([at, text]) => {
    const name = nameAt(values, at);
    const isNamedSo = PLAINLY_SECRET.test(name) && !/^existing/i.test(name) && isDistinctive(name, text);
    const isCredential = isNamedSo ? !SWITCH.test(text) : isCredentialName(name) && tokensIn(text).length > 0;
    return isCredential ? [text] : credentialsIn(text);
  });
}

/** Adds a revision's secrets to the run's: those of its Secrets, of its hooks' Secrets, and of its values. */
export function shareReleaseSecrets(shared: SecretSet, record: ReleaseRecord, objects: readonly KubeObject[]): void {
  for (const object of [...objects, ...hookObjectsOf(record).map((it) => it.object)]) shareSecrets(shared, { object });
  for (const credential of credentialsAmong(record.values)) shared.add(credential);
}

/**
 * Finds the places in an object that the chart has filled with a secret value. An edit there is a secret too.
 * @param marked where the stack marks the values as secret
 */
export function secretPlacesFor({ values }: ReleaseRecord, marked: readonly Location[]) {
  const secrets = [...marked.map((at) => valueAt(values, at)), ...credentialsAmong(values)];
  const component = { values: secrets, texts: SecretSet.ofValues(secrets), everything: false };
  // A CRD has no values in it, and can have a megabyte of text to search.
  return (object: KubeObject): Location[] =>
    component.texts.size === 0 || isCrd(object) ? [] : renderedSecrets(object, component);
}
