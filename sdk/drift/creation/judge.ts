import { matchesAnyGlob } from "../../kube/glob";
import { describeRelease, HOOK, recordedBy, RELEASE_NAME, releaseMarkedOn } from "../../kube/helm";
import { ownedPathOf } from "../../kube/managed-fields";
import { groupKind, refOf, textAt, type KubeObject } from "../../kube/object";
import { managersOf, UNRECORDED, type FieldManager } from "../field-managers";
import { rulesFor } from "../ignore-rules";
import { hookThatCreated, mayBeHooks } from "../judge/hook-writes";
import type { Evidence, Hook } from "../judge/input";
import { signOf, type Sign } from "../judge/signs";
import { CONTROLLER_MANAGER } from "../known/controllers/kubernetes";
import { CONTROLLERS } from "../known/controllers/table";
import { metadataKeysOf } from "../known/known-write";
import { CONTROL_PLANE, EDITING_TOOLS, MARKS_OF_KUBECTL_RUNNERS, OTHER_CONTROLLERS } from "../known/tools";
import type { ControllerRule, DriftPolicy } from "../settings";
import { creatorOf } from "./creator";

export interface CreationOptions {
  policy: DriftPolicy;
  today: string;
  /** Field managers that deploy, beside the known tools. */
  deployers?: readonly string[];
}

/** What is known beyond the object. It is gathered only where the object alone does not explain itself. */
export interface CreationEvidence extends Pick<Evidence, "controllers"> {
  hooks?: readonly Hook[];
  /** For an object with no creator: the deployer that made others beside it in the same moment. */
  madeWith?: string;
  /** For an object with no creator: the API server has a binding for a controller of that name. */
  hasSystemBinding?: boolean;
}

/** Where an object that no source declares comes from. */
export interface Creation {
  is: "undeclared" | "explained" | "unknown";
  rule: string;
  /** For an undeclared object, what limits the evidence, if anything does. */
  reason?: string;
  creator?: FieldManager;
}

interface Case extends CreationOptions {
  object: KubeObject;
  managers: FieldManager[];
  creator?: FieldManager;
  evidence: CreationEvidence;
}

const namesIn = (rows: readonly ControllerRule[]): string[] => rows.flatMap(({ fieldManagers = [] }) => fieldManagers);
const KNOWN_CONTROLLERS = [...new Set([...OTHER_CONTROLLERS, ...namesIn(CONTROLLERS)])];

type Rule = [id: string, is: Creation["is"], reason: (it: Case) => string | boolean | undefined];

/** The first that applies decides. docs/undeclared.md lists them in this order. */
export const CREATION_RULES: Rule[] = [
  ["control-plane", "explained", ({ creator }) => isControlPlane(creator) && `created by ${creator?.name}`],
  [
    "built-in-account",
    "explained",
    // A ServiceAccount that has only a name has no field to own.
    ({ object, evidence }) =>
      groupKind(object) === "ServiceAccount" &&
      (object.metadata.name === "default" || evidence.hasSystemBinding) &&
      "the control plane's ServiceAccount",
  ],
  ["helm-record", "explained", ({ object }) => recordedBy(object) && "Helm's record of a revision"],
  ["helm-release", "explained", releaseOf],
  ["other-deployer", "explained", deployerOf],
  [
    "controller",
    "explained",
    (it) => {
      const sign = it.creator && signOfWriter(it.creator, it);
      // A client library's name may be anyone's.
      const counts = sign && (sign.of !== "name" || it.creator?.role !== "script");
      return counts && `created by ${it.creator?.name}, which ${sign.because}`;
    },
  ],
  [
    "owned",
    "explained",
    ({ object: { metadata }, creator }) => {
      const [owner] = creator ? [] : (metadata.ownerReferences ?? []);
      return owner && `it belongs to ${textAt(owner, "kind")} ${textAt(owner, "name")}`;
    },
  ],
  [
    "release-hook",
    "explained",
    ({ object, creator, evidence }) => {
      const hook = creator && hookThatCreated(evidence.hooks ?? [], creator, object);
      return hook && `created by the Helm hook ${hook.name}`;
    },
  ],
  [
    "ignore-rule",
    "explained",
    ({ object, creator, policy, today }) =>
      rulesFor(refOf(object), policy.ignore ?? [], today).find(
        ({ pattern, manager = "*" }) => pattern.length === 0 && matchesAnyGlob([manager], creator?.name ?? UNRECORDED),
      )?.reason,
  ],
  [
    "person",
    "undeclared",
    ({ creator }) =>
      creator?.role === "person" &&
      (!EDITING_TOOLS.includes(creator.name) || `${creator.name} has taken all fields from whoever created it`),
  ],
  [
    "script",
    "undeclared",
    ({ creator, evidence: { controllers } }) =>
      creator?.role === "script" &&
      (!controllers?.lacksLeases || "it may be an operator's: the cluster's Leases could not be listed"),
  ],
  [
    "deployed-together",
    "unknown",
    ({ evidence: { madeWith } }) =>
      madeWith && `It has no field manager, and was created together with objects of ${madeWith}.`,
  ],
  [
    "unrecorded",
    "undeclared",
    ({ creator }) =>
      !creator && "it has no field manager. If another stack declares it, give that stack as a source too",
  ],
  ["strict", "undeclared", ({ policy }) => policy.strict],
];

/** Judges an object that no source declares, by who created it. Its metadata is enough. */
export function judgeCreation(object: KubeObject, options: CreationOptions, evidence: CreationEvidence = {}): Creation {
  const managers = managersOf(object, object, { deployers: [], personTools: options.policy.personTools });
  const creator = creatorOf(object, managers);
  for (const [rule, is, reasonFor] of CREATION_RULES) {
    const reason = reasonFor({ ...options, object, managers, creator, evidence });
    if (reason) return { is, rule, creator, reason: reason === true ? undefined : reason };
  }
  const unread = evidence.controllers?.unread;
  const reason =
    `No source declares it, and nothing shows whether its creator, ${creator?.name}, is a controller` +
    `${unread ? ` (${unread} could not be listed)` : ""}. Name it under personTools or in an ignore rule.`;
  return { is: "unknown", rule: "unknown-creator", creator, reason };
}

/** Which evidence could still explain an object. */
export function wantsOf({ is, creator }: Creation): { controllers: boolean; hooks: boolean; neighbors: boolean } {
  const isOpen = is !== "explained";
  return {
    controllers: isOpen && (creator?.role === "script" || creator?.role === "unknown"),
    hooks: isOpen && creator !== undefined && mayBeHooks(creator),
    neighbors: isOpen && creator === undefined,
  };
}

function isControlPlane(creator: FieldManager | undefined): boolean {
  return creator !== undefined && matchesAnyGlob([...CONTROLLER_MANAGER, ...CONTROL_PLANE], creator.name);
}

/** A copy that a person makes has Helm's marks too, so they count only where a program wrote them. */
function releaseOf({ object, managers }: Case): string | undefined {
  const marks = ({ role, entry }: FieldManager): boolean =>
    role !== "person" &&
    [RELEASE_NAME, HOOK].some((path) => ownedPathOf(entry, { path: [...path], atomicFrom: Infinity }));
  if (!managers.some(marks)) return undefined;
  const release = releaseMarkedOn(object);
  return release ? `part of the Helm release ${describeRelease(release)}` : "a hook of a Helm release";
}

/** A deploy tool may also have taken over what a person created. One that writes the status only runs the object. */
function deployerOf(it: Case): string | undefined {
  const { object, managers, creator, deployers = [] } = it;
  const deploys = ({ name, role, entry }: FieldManager): boolean =>
    !entry.subresource &&
    (role === "tool" || role === "peer" || (role !== "person" && matchesAnyGlob(deployers, name)));
  const tool = managers.find((manager) => deploys(manager) && (manager === creator || !signsAsOwn(manager, it)));
  const runner = Object.entries(MARKS_OF_KUBECTL_RUNNERS).find(([key]) => metadataKeysOf(object).includes(key));
  const name = tool?.name ?? runner?.[1];
  return name && `deployed by ${name}`;
}

/** As Argo CD's controller does on an Application, and Flux's on a Kustomization. */
function signsAsOwn(manager: FieldManager, it: Case): boolean {
  return signOfWriter(manager, it)?.of === "own";
}

function signOfWriter(manager: FieldManager, { object, managers, policy, evidence }: Case): Sign | undefined {
  // A row has the kinds that a controller edits, and those that it creates are others.
  const isListed = matchesAnyGlob([...KNOWN_CONTROLLERS, ...namesIn(policy.controllers ?? [])], manager.name);
  // A script's own annotation, such as `example.org/created-at`, would pass for an invitation to it.
  const declared = manager.role === "script" ? { ...object, metadata: {} } : object;
  return signOf({ manager, managers, mayBeCopy: false, declared, live: object, isListed, evidence });
}
