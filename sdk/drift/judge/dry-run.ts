import { isPod } from "../../kube/kinds";
import { LocationIndex } from "../../kube/location-index";
import { computedIn, groupBy, identityOf, once, remembered } from "../../kube/lookup";
import type { KubeObject } from "../../kube/object";
import { fieldPathOf, formatPath, formatStep } from "../../kube/path";
import { compare, withParts, type Difference } from "../compare/compare";
import { isForeign, managersOf, writersOf } from "../field-managers";
import { LIMIT_RANGER } from "../known/admission-plugins";
import type { Change } from "../result";
import { cannotBeEdited, mayBeScaled } from "./attribution";
import type { JudgeInput } from "./input";

// What an object that the server has admitted, in a dry run or when it was deployed, says about a difference.

type Finder = (difference: Difference) => Difference | undefined;

const findersOf = remembered<JudgeInput, Map<KubeObject, Finder>>(() => new Map());

/** Finds the same difference, if it remains when the declaration is replaced by what the server makes of it. */
export function remainingAfter(admitted: KubeObject | undefined, input: JudgeInput): Finder {
  if (admitted === undefined) return () => undefined;
  return computedIn(findersOf(input), admitted, () => finderAmong(compare(admitted, input.live, input.schema)));
}

function finderAmong(remaining: readonly Difference[]): Finder {
  const real = (...changes: Change[]) =>
    once(() => {
      const some = remaining.filter(({ change, equivalence }) => changes.includes(change) && !equivalence);
      return new LocationIndex(some, ({ liveAt }) => liveAt);
    });
  const [edits, moves, losses] = [real("added", "changed"), real("reordered"), real("removed")];
  const sameRemoval = once(() => removalFinder(remaining.filter(({ change }) => change === "removed")));
  // An addition is not admission's if it lacks a part that admission would give it.
  const isCutShort = ({ change, liveAt }: Difference): boolean =>
    change === "added" &&
    losses()
      .within(liveAt)
      .some((other) => other.liveAt.length > liveAt.length);
  return (difference) => {
    if (difference.change === "removed") return sameRemoval()(difference);
    const found = (difference.change === "reordered" ? moves : edits)().firstAround(difference.liveAt);
    return found ?? (isCutShort(difference) ? difference : undefined);
  };
}

/** Finds the removal of the same place, or of one around it. Items of one list are the same if their keys are. */
function removalFinder(removals: readonly Difference[]): Finder {
  const byPath = new LocationIndex(removals, ({ path }) => path.map(formatStep));
  const itemOf = ({ path }: Difference): string | undefined => {
    const last = path.at(-1);
    return typeof last === "object" ? formatPath(path.slice(0, -1)) + identityOf(last.key) : undefined;
  };
  const byItem = groupBy(removals, itemOf);
  const positions = new Map(removals.map((removal, position) => [removal, position]));
  return (difference) => {
    const [steps, item] = [difference.path.map(formatStep), itemOf(difference)];
    if (item === undefined) return byPath.firstAround(steps);
    const found = [byPath.firstAround(steps.slice(0, -1)), byItem.get(item)?.[0]].filter((it) => it !== undefined);
    return found.sort((a, b) => Number(positions.get(a)) - Number(positions.get(b)))[0];
  };
}

function pathAndValueOf({ path, live }: Difference): string {
  return `${formatPath(path)}=${identityOf(live)}`;
}

const storedDifferences = remembered(({ declared, stored, schema }: JudgeInput) =>
  groupBy((stored ? compare(declared, stored, schema) : []).flatMap(withParts), pathAndValueOf),
);

const storedManagers = remembered(({ declared, stored, roles }: JudgeInput) => {
  const managers = stored ? managersOf(declared, stored, roles ?? {}) : [];
  return { managers, hasDeployer: managers.some(({ role }) => role === "deployer") };
});

/** The same difference, with the same value, in the object as Pulumi stored it. */
function inStored(difference: Difference, input: JudgeInput): Difference | undefined {
  return storedDifferences(input).get(pathAndValueOf(difference))?.[0];
}

/** True also where no object is stored, since nothing then says otherwise. */
export function isAsStored(difference: Difference, input: JudgeInput): boolean {
  return input.stored === undefined || inStored(difference, input) !== undefined;
}

/**
 * Whether the object had the same value when Pulumi stored it, and no foreign manager owned it then. The second part
 * matters because a refresh stores drift too.
 */
export function wasAdmitted(difference: Difference, input: JudgeInput): boolean {
  const { stored } = input;
  if (stored === undefined || difference.change !== "added") return false;
  if (mayBeScaled(difference, stored) && !cannotBeEdited(difference, stored)) return false;
  const { managers, hasDeployer } = storedManagers(input);
  const then = inStored(difference, input);
  return then !== undefined && hasDeployer && !writersOf(managers, then).some(isForeign);
}

export function admissionReason({ change, path }: Difference, live: KubeObject): string {
  const fieldPath = fieldPathOf(path);
  if (change !== "added") return `${change === "changed" ? "rewritten" : change} at admission`;
  if (/\.resources\.(limits|requests)\./.test(fieldPath) && live.metadata.annotations?.[LIMIT_RANGER])
    return "LimitRange default";
  return isPod(live) && fieldPath === "spec.imagePullSecrets" ? "pull secret added at admission" : "added at admission";
}
