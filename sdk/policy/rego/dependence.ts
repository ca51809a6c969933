import { isDeepStrictEqual } from "node:util";
import type { Location } from "../../kube/object";
import { union, type Reads } from "./conditions";
import { Evaluator } from "./evaluator";
import type { Document } from "./syntax";
import { inputOf, isCollection, isHidden, presenceReads, readsOf, type Entry, type Value } from "./values";

// OPA's partial evaluation cannot answer this. With `input.containers[0].env[0].value` unknown it evaluates
// `input.containers[_].env[_].value` on the mask, and with `input.containers` unknown it knows no image either (1.17).

/** An engine's rules, and the place of the decision among them. */
export interface Policy {
  rules: Document;
  /** Such as `["kubernetes", "placement"]`. */
  decision: readonly string[];
}

/** Whether the decision comes from these rules, and not from WebAssembly or from another server. */
export function hasDecision({ rules, decision }: Policy): boolean {
  const [name, ...rest] = decision;
  if (name === undefined || rules.rules.length > 0) return true;
  const child = rules.children.get(name);
  return child !== undefined && hasDecision({ rules: child, decision: rest });
}

/** Any error denies, whatever it says. */
function errorReads(errors: Value): Reads {
  return isCollection(errors) ? presenceReads(errors.entries) : readsOf(errors);
}

function annotationReads(annotations: Value): Reads {
  if (!isCollection(annotations)) return readsOf(annotations);
  const changesNothing = ({ key, value }: Entry): boolean =>
    isHidden(value) && isDeepStrictEqual(value.at, ["metadata", "annotations", key]);
  const changes = annotations.entries.filter((entry) => !changesNothing(entry));
  return union([presenceReads(annotations.entries), readsOf({ type: "object", entries: changes })]);
}

/**
 * The masked places that the decision could depend on. With none, the policy admits the masked input exactly if it
 * admits the real one, and with the same annotations.
 *
 * @param input the real one. Nothing is taken from a masked place but whether it holds a string
 * @throws CannotFollow
 */
export function placesRead({ rules, decision }: Policy, input: unknown, masked: readonly Location[]): Location[] {
  const evaluator = new Evaluator(rules, inputOf(input, masked));
  const readsAt = (name: string, readsIn: (value: Value) => Reads): Reads[] =>
    evaluator.outcomesAt([...decision, name]).flatMap(({ value, when }) => [when.reads, readsIn(value)]);
  // A package is always there, but a rule may be undefined, which denies.
  const existence = evaluator.isInsideRule(decision) ? [presenceReads(evaluator.outcomesAt(decision))] : [];
  const reads = union([...existence, ...readsAt("errors", errorReads), ...readsAt("annotations", annotationReads)]);
  return masked.filter((place) => reads.has(place));
}
