import { INPUT_LIMITS } from "../../input/size-limits";
import { field, isFields, isKubeObject, type Fields, type Location } from "../../kube/object";
import { withDashes } from "../../kube/pulumi-provider";
import { shareMarked, shareSecrets } from "../../secrets/collect";
import type { SecretSet } from "../../secrets/secret-set";
import { CommandError } from "../../validation/problems";

const SIGNATURE_KEY = "4dabf18193072939515e22adb298388d";
const SECRET_SIGNATURE = "1b47061264138c4ac30d75fd1eb44270";

/** Stored properties as plain JSON. */
export interface Opened {
  value: unknown;
  /** Where the secrets were. */
  secrets: Location[];
  /** The secrets that are still encrypted. `value` has nothing at these places. */
  sealed: Location[];
}

/** Takes the wrappers off the secrets in a resource's stored inputs or outputs. */
export function openProperties(properties: unknown): Opened {
  if (isOpen(properties, 0)) return { value: properties, secrets: [], sealed: [] };
  const secrets: Location[] = [];
  const sealed: Location[] = [];
  const location: (string | number)[] = [];

  const below = (step: string | number, value: unknown): unknown => {
    if (location.push(step) > INPUT_LIMITS.depth) {
      throw new CommandError(`The stack's state has values nested more than ${INPUT_LIMITS.depth} levels deep.`);
    }
    const opened = open(value);
    location.pop();
    return opened;
  };

  // Most of a state has nothing to change, and is not copied.
  const open = (value: unknown): unknown => {
    if (Array.isArray(value)) {
      const items = value.map((item, index) => below(index, item));
      return items.every((item, index) => item === value[index]) ? value : items;
    }
    if (!isFields(value)) return value;
    if (value[SIGNATURE_KEY] === SECRET_SIGNATURE) {
      const content = contentOf(value);
      secrets.push(...secretPlaces([...location], content));
      if (content === undefined) sealed.push([...location]);
      return open(content);
    }
    const entries = Object.keys(value).map((stored) => {
      const key = withDashes(stored);
      return [key, below(key, value[stored]), stored] as const;
    });
    const isUnchanged = entries.every(([key, child, stored]) => key === stored && child === value[key]);
    return isUnchanged ? value : Object.fromEntries(entries);
  };

  return { value: open(properties), secrets, sealed };
}

/** Most resources have no secret and no key to respell, and to see that is much quicker than to open them. */
function isOpen(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return true;
  if (depth >= INPUT_LIMITS.depth) return false;
  if (Array.isArray(value)) return value.every((item) => isOpen(item, depth + 1));
  for (const key in value) {
    if (key === SIGNATURE_KEY || withDashes(key) !== key || !isOpen((value as Fields)[key], depth + 1)) return false;
  }
  return true;
}

/**
 * The provider marks a whole list as secret for one value in it. A container's name is not that value, and a finding's
 * path would say little without it.
 */
function secretPlaces(location: Location, content: unknown): Location[] {
  const isContainers = ["containers", "initContainers"].includes(String(location.at(-1)));
  if (!isContainers || !Array.isArray(content) || !content.every(isFields)) return [location];
  return content.flatMap((container, index) =>
    Object.keys(container).flatMap((key) => (key === "name" ? [] : [[...location, index, key]])),
  );
}

function contentOf(secret: unknown): unknown {
  const plaintext = field(secret, "plaintext");
  try {
    return typeof plaintext === "string" ? JSON.parse(plaintext) : field(secret, "value");
  } catch {
    // The parser's message would quote the secret.
    return undefined;
  }
}

/** Without the provider's own outputs, such as `__inputs`. */
export function withoutProviderKeys(outputs: unknown): unknown {
  return isFields(outputs) && Object.fromEntries(Object.entries(outputs).filter(([key]) => !key.startsWith("__")));
}

/** Adds the secrets in a stored resource's inputs and outputs to a run's, whatever its provider. */
export function shareStoredSecrets(shared: SecretSet, { inputs, outputs }: Fields): void {
  for (const properties of [inputs, withoutProviderKeys(outputs)].filter(hasSecret)) {
    const { value, secrets } = openProperties(properties);
    if (isKubeObject(value)) shareSecrets(shared, { object: value, secrets });
    else for (const location of secrets) shareMarked(shared, value, location);
  }
}

/** Most resources have none, and this is quicker than opening them. */
function hasSecret(properties: unknown): boolean {
  const pending = [properties];
  for (let value = pending.pop(); value !== undefined; value = pending.pop()) {
    if (typeof value !== "object" || value === null) continue;
    for (const key in value) {
      const inner = (value as Fields)[key];
      if (key === SIGNATURE_KEY && inner === SECRET_SIGNATURE) return true;
      if (typeof inner === "object") pending.push(inner);
    }
  }
  return false;
}
