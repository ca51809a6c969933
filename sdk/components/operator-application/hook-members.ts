import { isDeepStrictEqual } from "node:util";
import { helmHookOf, isDeploying, phasesOf, type HelmOperation, type HookPhase } from "../../kube/helm-hooks";
import { isCrd } from "../../kube/kinds";
import { groupBy } from "../../kube/lookup";
import { groupKind } from "../../kube/object";
import { hookOrder } from "./hook-order";
import { runsOnce } from "./kinds";
import { keyOf, nameOf, type Member } from "./members";

/** A Job's name is also a label of its Pods. */
const LONGEST_NAME = 63;

/** The member with what Helm's annotations say of it. */
export function withHook(member: Member, annotations: unknown): Member {
  const hook = helmHookOf(annotations);
  if (!hook) return member;
  // CRDs and Namespaces come first anyway, which is all that Helm 2's `crd-install` asks for.
  const comesFirst = isCrd(member.manifest) || groupKind(member.manifest) === "Namespace";
  const isWanted = isDeploying(hook) || hook.events.includes("crd-install");
  return comesFirst && isWanted ? { ...member, yields: true } : { ...member, hook, weight: hook.weight };
}

/** Tells one object from the others, whether or not the component's namespace is spelt out in it. */
export function identityOf(member: Member, ownNamespace: unknown): string {
  const { name, namespace } = member.manifest.metadata;
  const key = member.key === undefined && typeof name === "string" && namespace === ownNamespace ? name : keyOf(member);
  return `${groupKind(member.manifest)} ${key}`;
}

/** A second run of a name is an object of its own, since two resources cannot share one. */
function numbered(member: Member, index: number): Member {
  const { key, manifest } = member;
  if (index === 0) return member;
  const suffix = `-${index + 1}`;
  const name = nameOf(member).slice(0, LONGEST_NAME - suffix.length) + suffix;
  return { ...member, key: key && key + suffix, manifest: { ...manifest, metadata: { ...manifest.metadata, name } } };
}

export interface Selection {
  /** One for each object. A hook that the operation calls has its `phase`. */
  members: Member[];
  /** The hooks that gave way to an object with their name and another content. */
  displaced: Member[];
}

/**
 * Gives each hook its phase in an operation. Helm deletes and creates a hook at each turn, so a chart may use one name
 * for several, and one hook in both phases.
 * @param repeats whether a Job or a Pod gets a run for each of its turns
 */
export function selectHooks(all: Member[], operation: HelmOperation, ownNamespace: unknown, repeats = true): Selection {
  const selection: Selection = { members: [], displaced: [] };
  for (const namesakes of groupBy(all, (member) => identityOf(member, ownNamespace)).values()) {
    const ordinary = namesakes.filter(({ hook, yields }) => !hook && !yields);
    const turnsIn = (phase: HookPhase) =>
      namesakes
        .filter(({ hook }) => hook && phasesOf(hook, operation).includes(phase))
        .map((member): Member => ({ ...member, phase }))
        .sort(hookOrder);
    const turns = [...turnsIn("pre"), ...turnsIn("post")];
    const first = ordinary[0] ?? turns[0] ?? namesakes.find(({ hook }) => !hook || isDeploying(hook)) ?? namesakes[0];
    const others = turns.filter((turn) => turn !== first);

    if (runsOnce(first.manifest)) {
      const runs = repeats && typeof first.manifest.metadata.name === "string" ? [first, ...others] : [first];
      selection.members.push(...runs.map(numbered));
    } else {
      // The hooks of the phase may need it, so an ordinary object takes its namesake's turn.
      selection.members.push(turns[0]?.phase === "pre" ? { ...first, phase: "pre", weight: turns[0].weight } : first);
      selection.displaced.push(...others.filter((other) => !isDeepStrictEqual(contentOf(other), contentOf(first))));
    }
    // These are mistakes, which the plan reports.
    selection.members.push(...ordinary.slice(1));
  }
  return selection;
}

function contentOf({ manifest }: Member): unknown {
  return { ...manifest, metadata: undefined };
}
