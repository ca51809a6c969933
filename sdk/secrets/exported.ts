import { isSecretData, isSecretKind } from "../kube/kinds";
import { isFields, leavesOf, withValueAt, type KubeObject, type Location } from "../kube/object";
import { ownSecrets, shareSecrets } from "./collect";
import { isCredentialName } from "./parts";
import { redact } from "./redact-object";
import { MASK, MEDIUM, SecretSet } from "./secret-set";

const IDENTITY = ["apiVersion", "kind", "metadata.name", "metadata.namespace"];
const USERS_MAPS = ["labels", "annotations", "matchLabels", "nodeSelector", "data", "binaryData"];
/** A line such as `"editable": false,`, `name: prometheus` or `"routes": [`. */
const PLAIN_SETTING = /^([ \t]*(?:- )?["']?[\w.-]+["']?)(?::| =)((?: +["']?(?:[A-Za-z]+|\d+|[[\]{}]+)["']?)?,?\r?)$/gm;

/** An object that is safe to print as a manifest. */
export interface Exported {
  object: KubeObject;
  /** Where it had a copy of a value of one of the exported Secrets. */
  copies: Location[];
  /** The entries of maps whose key was such a copy. */
  maskedKeys: Location[];
}

/**
 * Masks the Secrets' values, in them and in the objects beside them. No mask can be applied by mistake: in a Secret it is
 * not base64, and elsewhere it is a list where the server expects text.
 */
export function maskExported(objects: readonly KubeObject[], shared = secretsAmong(objects)): Exported[] {
  return objects.map((object) => withCopiesMasked(isSecretKind(object) ? withDataMasked(object) : object, shared));
}

/**
 * The values of the Secrets among these objects, which must not be shown for any of them.
 * @param beside Secrets that are not exported, and whose names are not printed
 * @param shared the secrets that the run has already, to which these are added
 */
export function secretsAmong(
  objects: readonly KubeObject[],
  beside: readonly KubeObject[] = [],
  shared = new SecretSet(),
): SecretSet {
  // No name has a slash.
  const names = objects.flatMap(({ metadata }) => [metadata.name ?? "", metadata.namespace ?? ""]).join("/");
  for (const secret of [...objects.filter(isSecretKind), ...beside]) {
    // A user name is often the application's name too, which is printed anyway and is all over the manifests.
    const data = leavesOf(secret.data).filter(([[key], encoded]) => {
      const value = Buffer.from(encoded, "base64").toString();
      return isCredentialName(String(key)) || value.includes("/") || !names.includes(value);
    });
    shareSecrets(shared, { object: { ...secret, data: Object.fromEntries(data.map(([[key], text]) => [key, text])) } });
  }
  return shared;
}

/** The keys of a Secret's annotations that repeat its own values. */
export function repeatingKeysOf(secret: KubeObject): string[] {
  const own = ownSecrets({ object: secret });
  const annotations = Object.entries(secret.metadata.annotations ?? {});
  return annotations.filter(([, text]) => text.length >= MEDIUM && own.occursIn(text)).map(([key]) => key);
}

/** The type is stated even when it is the default, since Pulumi replaces an imported Secret that leaves it out. */
export function withType(secret: KubeObject): KubeObject {
  return { ...secret, type: secret.type ?? "Opaque" };
}

function withDataMasked(secret: KubeObject): KubeObject {
  // Left out, not masked: they only repeat the data.
  const repeating = new Set(repeatingKeysOf(secret));
  const kept = Object.entries(secret.metadata.annotations ?? {}).filter(([key]) => !repeating.has(key));
  const metadata = withValueAt(
    secret.metadata,
    ["annotations"],
    kept.length > 0 ? Object.fromEntries(kept) : undefined,
  );
  return withType({ ...redact(secret, []).object, metadata });
}

export function withCopiesMasked(object: KubeObject, shared: SecretSet): Exported {
  const copies: Location[] = [];
  const maskedKeys: Location[] = [];
  const mask = (value: unknown, at: Location): unknown => {
    if (Array.isArray(value)) return value.map((item, index) => mask(item, [...at, index]));
    if (isFields(value)) {
      // Only in a map of the user's own can a key be a copy. A field's name is one by chance.
      const isMap = !isSecretData(object, at) && USERS_MAPS.includes(String(at.at(-1)));
      const entries = Object.entries(value).map(([key, item], index) => {
        if (!isMap || !shared.occursIn(key)) return [key, mask(item, [...at, key])];
        // Numbered, or two masked keys could become one.
        const masked = `${shared.mask(key)}-${index + 1}`;
        maskedKeys.push([...at, masked]);
        return [masked, mask(item, [...at, masked])];
      });
      return Object.fromEntries(entries);
    }
    const isScalar = typeof value === "string" || typeof value === "number";
    if (!isScalar || IDENTITY.includes(at.join(".")) || isSecretData(object, at) || !isCopy(String(value), shared))
      return value;
    copies.push(at);
    return [shared.mask(String(value))];
  };
  return { object: mask(object, []) as KubeObject, copies, maskedKeys };
}

/**
 * Two files of settings have lines in common without one being a copy. Such a line counts only if its name or its value
 * is a secret, or if there is little else.
 */
function isCopy(text: string, shared: SecretSet): boolean {
  if (!shared.occursIn(text)) return false;
  const isMostlySecret = shared.mask(text).replaceAll(MASK, "").length <= text.length / 2;
  return isMostlySecret || shared.occursIn(text.replace(PLAIN_SETTING, "$1\n$2"));
}
