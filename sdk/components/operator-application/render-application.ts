import { groupKind, groupOf, type Fields, type KindRef } from "../../kube/object";
import { PATCH_FIELD_MANAGER, PATCH_FORCE } from "../../kube/pulumi-provider";
import type { ApplicationArgs, OperatorApplicationArgs } from "./args";
import { APPLICATION, containsData } from "./kinds";
import type { Planned } from "./plan";

/** A label of our own, since manifests already use `app.kubernetes.io/name` for their parts. */
export const APPLICATION_LABEL = "plumbline/application";

export function renderApplication(
  name: string,
  namespace: OperatorApplicationArgs["namespace"],
  args: ApplicationArgs,
  kinds: KindRef[],
) {
  const unique = new Map(kinds.map((ref) => [groupKind(ref), { group: groupOf(ref), kind: ref.kind }]));
  return {
    ...APPLICATION,
    // Pulumi deletes each object in its turn. Turning the Application off or renaming it must not collect any.
    metadata: { name, namespace, annotations: { "pulumi.com/deletionPropagationPolicy": "orphan" } },
    // `addOwnerRef` stays unset: the Application controller would make it the owner of the claims too.
    spec: {
      descriptor: args.descriptor,
      info: args.info,
      selector: { matchLabels: { [APPLICATION_LABEL]: name } },
      componentKinds: [...unique.keys()].sort().map((key) => unique.get(key)),
      assemblyPhase: "Pending",
    },
  };
}

/** How often a good run has had to put the phase back to Succeeded. */
export const RECOVERIES = "operator.plumbline/recoveries";

/** The patch that follows the last resource. */
export function renderAssembled<Namespace, Count>(name: string, namespace: Namespace, recoveries: Count) {
  const annotations = {
    [PATCH_FORCE]: "true",
    [PATCH_FIELD_MANAGER]: "pulumi-kubernetes-assembly",
    [RECOVERIES]: recoveries,
  };
  return { ...APPLICATION, metadata: { name, namespace, annotations }, spec: { assemblyPhase: "Succeeded" } };
}

/** Whether the Application owns the member, provided that it is in the Application's namespace. */
export function mayBeOwned({ manifest, managed }: Planned, { ownResources = false }: ApplicationArgs): boolean {
  return !containsData(manifest) && groupKind(manifest) !== groupKind(APPLICATION) && (ownResources || !managed);
}

export function ownerReference(name: string, uid: unknown): Fields {
  return { ...APPLICATION, name, uid, blockOwnerDeletion: true };
}
