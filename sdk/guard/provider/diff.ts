import { isDeepStrictEqual } from "node:util";
import { withoutProvidersOwn, type StoredObject } from "../../drift/stored/resource";
import { isBuiltIn, isCrd } from "../../kube/kinds";
import { field, isFields, type Fields, type KubeObject, type Location } from "../../kube/object";
import { sameQuantity } from "../../kube/quantity";

// The provider (4.0 to 4.34) never reads the cluster for its diff. It cuts the stored object down to the shape of the
// stored inputs, and compares that with the new inputs by position. So a sidecar in front of the declared container,
// `cpu: 0.0001` that the server rounds, or `rules: []` that it drops, each look like a change in every run.

/** A place where the provider would plan a change. */
export interface Seen {
  at: Location;
  /** What it takes the object to have there. */
  value: unknown;
}

const IDENTITY = ["apiVersion", "kind", "status", "metadata.name", "metadata.namespace"];
const QUANTITY = /(^|\.)(limits|requests|hard|capacity|overhead|sizeLimit|divisor|averageValue)(\.|$)/;

interface DiffOptions {
  /** The provider skips its own normalizing when an input is unknown. */
  isVerbatim?: boolean;
}

/** What the provider would see in these inputs, as the state is. */
export function seenInState(stored: StoredObject, inputs: KubeObject, options: DiffOptions = {}): Seen[] {
  return differences(cutTo(stored.outputs, storedShape(stored, inputs)), inputs, options);
}

/** The same after a refresh. Nothing tells a program whether its run has `--refresh`. */
export function seenAfterRefresh(stored: StoredObject, live: KubeObject, inputs: KubeObject): Seen[] {
  const shapes = [storedShape(stored, inputs), inputs];
  return shapes.flatMap((shape) => differences(cutTo(live, shape), inputs, {}));
}

/** The provider sends a built-in kind through its Go type, which respells quantities and drops zeros. Not so a CRD. */
function isNormalized(inputs: KubeObject): boolean {
  return isBuiltIn(inputs) && !isCrd(inputs);
}

function storedShape(stored: StoredObject, inputs: KubeObject): unknown {
  const shape = withoutProvidersOwn(stored.inputs, inputs);
  return isNormalized(inputs) ? withoutEmptiedMaps(shape, inputs) : shape;
}

/**
 * An update leaves an ignored key out of the stored inputs if another manager owns it. If that was the only key, the Go
 * type then drops `data: {}`. So the difference is at `data`, where ignoring `data.mode` does not hide it.
 */
function withoutEmptiedMaps(shape: unknown, input: unknown): unknown {
  if (!isFields(shape) || !isFields(input)) return shape;
  if (Object.keys(shape).length === 0 && Object.keys(input).length > 0) return undefined;
  return Object.fromEntries(
    Object.entries(shape).map(([key, inner]) => [key, withoutEmptiedMaps(inner, field(input, key))]),
  );
}

function cutTo(value: unknown, shape: unknown): unknown {
  if (Array.isArray(value) && Array.isArray(shape))
    return value.slice(0, shape.length).map((item, index) => cutTo(item, shape[index]));
  if (!isFields(value) || !isFields(shape)) return value;
  let cut: Fields | undefined;
  // Most of an object has the shape already, and is not copied.
  for (const key of Object.keys(value)) {
    const wanted = field(shape, key);
    const inner = wanted == null ? undefined : cutTo(value[key], wanted);
    if (wanted == null) Reflect.deleteProperty((cut ??= { ...value }), key);
    else if (inner !== value[key]) (cut ??= { ...value })[key] = inner;
  }
  return cut ?? value;
}

function differences(base: unknown, inputs: KubeObject, { isVerbatim }: DiffOptions): Seen[] {
  const normalizes = isNormalized(inputs) && !isVerbatim;
  const isRespelled = (value: unknown, input: unknown, at: Location): boolean =>
    value == null
      ? input === false || input === 0 || input === ""
      : QUANTITY.test(at.join(".")) && sameQuantity(value, input);

  const seen: Seen[] = [];
  const at: (string | number)[] = [];
  const below = (step: string | number, value: unknown, input: unknown): void => {
    if ((value ?? null) === (input ?? null)) return;
    at.push(step);
    if (at.length > 2 || !IDENTITY.includes(at.join("."))) walk(value, input);
    at.pop();
  };
  const walk = (value: unknown, input: unknown): void => {
    if (isFields(value) && isFields(input)) {
      const [keys, inputKeys] = [Object.keys(value), Object.keys(input)];
      // The Go type drops `nodeSelector: {}`, so ignoring the stored keys inside it does not hide the difference.
      if (normalizes && inputKeys.length === 0 && keys.length > 0) return void seen.push({ at: [...at], value });
      for (const key of keys) below(key, value[key], field(input, key));
      for (const key of inputKeys) if (!Object.hasOwn(value, key)) below(key, undefined, input[key]);
    } else if (Array.isArray(value) && Array.isArray(input) && value.length === input.length) {
      value.forEach((item, index) => below(index, item, input[index]));
    } else if (!isDeepStrictEqual(value, input) && !(normalizes && isRespelled(value, input, at))) {
      seen.push({ at: [...at], value });
    }
  };
  walk(base, inputs);
  return seen;
}
