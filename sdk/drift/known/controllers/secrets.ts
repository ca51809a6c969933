import { remembered } from "../../../kube/lookup";
import { field, isFields, listAt, textAt, type KubeObject } from "../../../kube/object";
import { annotations, inTemplate, type KnownController, type WriteContext } from "../known-write";
import { CONTROLLER_MANAGER } from "./kubernetes";

const SEALED_MANAGED = "sealedsecrets.bitnami.com/managed";
/** The .NET client's name. Its older versions send none, which the server records as `unknown`. */
const REFLECTOR = ["kubernetes-csharp", "unknown"];

const isEmptySecret = remembered(({ data }: KubeObject) =>
  Object.values(isFields(data) ? data : {}).every((value) => value === ""),
);

/** Controllers that fill Secrets, copy objects, or act when a Secret changes. */
export const SECRETS: KnownController[] = [
  {
    id: "empty-secret",
    reason: "a controller fills the empty Secret",
    kinds: ["Secret"],
    paths: ["data"],
    overwrites: true,
    needsNoRecord: true,
    when: ({ declared }) => isEmptySecret(declared),
  },
  {
    id: "argocd-secret",
    reason: "Argo CD keeps its keys there",
    kinds: ["Secret"],
    paths: ['data["server.secretkey"]', 'data["admin.password*"]', 'data["accounts.*"]', 'data["tls.*"]'],
    fieldManagers: ["argocd-server"],
    when: ({ live }) => live.metadata.name === "argocd-secret",
  },
  {
    id: "external-secrets",
    reason: "External Secrets",
    kinds: ["Secret"],
    paths: ["data"],
    fieldManagers: ["externalsecrets.external-secrets.io/*"],
    overwrites: true,
  },
  {
    id: "sealed-secrets",
    reason: "unsealed by Sealed Secrets",
    kinds: ["Secret"],
    paths: ["data"],
    fieldManagers: ["controller"],
    invitedBy: ["sealedsecrets.bitnami.com/patch", SEALED_MANAGED],
    overwrites: true,
  },
  {
    id: "sealed-secrets-takeover",
    reason: "Sealed Secrets has taken the Secret over",
    kinds: ["Secret"],
    paths: annotations(SEALED_MANAGED),
    overwrites: true,
    when: ({ difference, live }) =>
      difference.change === "removed" &&
      listAt(live, "metadata", "ownerReferences").some((owner) => field(owner, "kind") === "SealedSecret"),
  },
  {
    id: "postgres-user-secret",
    reason: "the Postgres operator's connection details",
    kinds: ["Secret"],
    paths: ["data"],
    fieldManagers: ["postgrescluster-controller"],
  },
  {
    id: "replicator",
    reason: "copied by kubernetes-replicator",
    kinds: [
      "Secret",
      "ConfigMap",
      "ServiceAccount",
      "Role.rbac.authorization.k8s.io",
      "RoleBinding.rbac.authorization.k8s.io",
    ],
    paths: ["data", "binaryData", "imagePullSecrets", "rules", "subjects"],
    fieldManagers: ["replicator", "kubernetes-replicator"],
    invitedBy: ["replicator.v1.mittwald.de/replicate-from"],
    overwrites: true,
  },
  {
    id: "reflector",
    reason: "mirrored by Reflector",
    kinds: ["Secret", "ConfigMap"],
    paths: [
      "data",
      "binaryData",
      ...annotations("reflector.v1.k8s.emberstack.com/reflected-*", "reflector.v1.k8s.emberstack.com/auto-reflects"),
    ],
    invitedBy: ["reflector.v1.k8s.emberstack.com/reflects"],
    overwrites: true,
    // As `fieldManagers`, these names would make a controller of every .NET script.
    when: ({ authors }) => authors.some(({ name }) => REFLECTOR.includes(name)),
  },
  {
    id: "service-account-secrets",
    reason: "a generated token or pull secret",
    kinds: ["ServiceAccount"],
    paths: ["secrets", "imagePullSecrets"],
    fieldManagers: [...CONTROLLER_MANAGER, "openshift-controller-manager", "openshift.io/*"],
    needsNoRecord: true,
    when: ({ difference }) => /-(dockercfg|token)-/.test(textAt(difference.live, "name") ?? ""),
  },
  {
    id: "openshift-pull-secret",
    reason: "a generated token or pull secret",
    kinds: ["ServiceAccount"],
    paths: ["imagePullSecrets"],
    anyOwner: true,
    when: isOpenShiftPullSecret,
  },
  {
    id: "reloader",
    reason: "Reloader's restart",
    paths: inTemplate(["spec.*[*].env[name=STAKATER_*]", ...annotations("reloader.stakater.com/last-reloaded-from")]),
    fieldManagers: ["Reloader"],
    overwrites: true,
  },
  {
    id: "reloader-pause",
    reason: "Reloader's pause between restarts",
    kinds: ["Deployment.apps"],
    paths: ["spec.paused"],
    fieldManagers: ["Reloader"],
    invitedBy: ["deployment.reloader.stakater.com/pause-period"],
    overwrites: true,
  },
];

/**
 * `imagePullSecrets` is atomic, so its owner says nothing. OpenShift also names its secret in an annotation or in
 * `secrets`.
 */
function isOpenShiftPullSecret({ difference, live, managers }: WriteContext): boolean {
  const name = textAt(difference.live, "name") ?? "";
  const itemKey = JSON.stringify(`k:${JSON.stringify({ name })}`);
  return (
    name.startsWith(`${live.metadata.name}-dockercfg-`) &&
    (live.metadata.annotations?.["openshift.io/internal-registry-pull-secret-ref"] === name ||
      (listAt(live, "secrets").some((secret) => field(secret, "name") === name) &&
        managers.some(
          ({ name: manager, entry }) =>
            manager.startsWith("openshift") && JSON.stringify(entry.fieldsV1).includes(itemKey),
        )))
  );
}
