import { releaseMarkedOn } from "../../kube/helm";
import { LAST_APPLIED } from "../../kube/object";
import { AUTONAMED, PATCH_FORCE } from "../../kube/pulumi-provider";
import { GUARD_ANNOTATIONS, GUARD_PREFIX } from "../stored/annotations";
import { annotations, labels, WriteTable, type KnownWrite } from "./known-write";

/** Notes that tools keep on an object, which configure nothing. */
export const BOOKKEEPING = new WriteTable<KnownWrite>([
  { reason: "kubectl's bookkeeping", paths: annotations(LAST_APPLIED, "kubernetes.io/change-cause"), anyOwner: true },
  {
    reason: "Plumbline's bookkeeping",
    paths: annotations(...Object.values(GUARD_ANNOTATIONS).map((key) => `${key}*`)),
    anyOwner: true,
    overwrites: true,
  },
  { reason: "Pulumi's bookkeeping", paths: annotations(AUTONAMED), anyOwner: true, overwrites: true },
  {
    reason: "an instruction to Pulumi, which the cluster does not read",
    paths: annotations("pulumi.com/*"),
    anyOwner: true,
    overwrites: true,
    when: ({ difference }) => difference.change === "removed",
  },
  {
    reason: "Pulumi's bookkeeping",
    paths: annotations(PATCH_FORCE),
    anyOwner: true,
    when: ({ live }) => Object.keys(live.metadata.annotations ?? {}).some((key) => key.startsWith(GUARD_PREFIX)),
  },
  {
    reason: "Pulumi's bookkeeping",
    paths: labels("app.kubernetes.io/managed-by"),
    anyOwner: true,
    when: ({ difference }) => difference.live === "pulumi",
  },
]);

/** What deploy tools add to a manifest on its way to the cluster. */
export const DEPLOYERS_LABELS = new WriteTable<KnownWrite>([
  {
    reason: "the deployer's bookkeeping",
    paths: [
      ...annotations("meta.helm.sh/*", "argocd.argoproj.io/*", "pulumi.com/*", "config.kubernetes.io/*"),
      ...labels("app.kubernetes.io/managed-by", "app.kubernetes.io/instance", "argocd.argoproj.io/*"),
      ...labels("*.toolkit.fluxcd.io/*"),
    ],
  },
  {
    reason: "Helm sets its own value",
    paths: labels("app.kubernetes.io/managed-by"),
    overwrites: true,
    when: ({ difference, live, authors }) =>
      difference.live === "Helm" && authors.length === 0 && releaseMarkedOn(live) !== undefined,
  },
]);

/** Counts that the cluster keeps, whoever owns them. A manifest that was exported has an old one. */
export const COUNTERS = new WriteTable<KnownWrite>([
  {
    reason: "the controller's count of revisions",
    paths: annotations("deployment.kubernetes.io/revision", "deprecated.daemonset.template.generation"),
    anyOwner: true,
    overwrites: true,
  },
]);
