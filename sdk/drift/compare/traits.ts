import { parseDuration } from "../../kube/duration";
import { isFields } from "../../kube/object";
import { parseQuantity, toMillis } from "../../kube/quantity";
import type { Schema } from "../../kube/schema";
import { UNKNOWN } from "../../kube/unknown";
import { hasUnknownIdentity } from "./list-items";

/**
 * An item's values, each with its field path, in one spelling. A live item that means the same as a declared one has all
 * of that one's traits. So whatever `compare` may pass over is left out: empty values, unknown ones, and positions.
 */
export function traitsOf(item: unknown, schema: Schema): string[] {
  const traits: string[] = [];
  const visit = (value: unknown, at: Schema, fieldPath: string): void => {
    if (Array.isArray(value)) {
      for (const inner of value) if (!hasUnknownIdentity(inner, at)) visit(inner, at.items, fieldPath);
    } else if (isFields(value)) {
      for (const name in value) visit(value[name], at.field(name), `${fieldPath}.${name}`);
    } else if (value && value !== UNKNOWN) {
      const spelling = spellingOf(value, at);
      if (spelling !== "0") traits.push(`${fieldPath}=${spelling}`);
    }
  };
  visit(item, schema, "");
  return traits;
}

function spellingOf(value: unknown, schema: Schema): string {
  const quantity = schema.isQuantity ? parseQuantity(value) : undefined;
  return String(quantity ? toMillis(quantity) : (parseDuration(value) ?? value));
}
