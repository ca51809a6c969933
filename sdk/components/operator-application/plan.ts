import { isCrd } from "../../kube/kinds";
import { changeAt } from "../../pulumi/inputs";
import type { Problems } from "../../validation/problems";
import type { OperatorApplicationArgs, OperatorManifest } from "./args";
import { isNamespaced, isServedBy, ownCrds, type OwnCrd } from "./crds";
import { stageOf, type Stage } from "./kinds";
import { checkIdentities, type Member } from "./members";
import { renderRbac } from "./render-rbac";
import { operatorWorkloads, renderAccounts, subjectsOf, withAccount, withWatchVariable } from "./render-workloads";

export interface Planned extends Member {
  stage: Stage;
  /** Whether it is the operator's to manage, rather than a part of the operator. */
  managed: boolean;
  /** Undefined when only the cluster can tell. */
  namespaced: boolean | undefined;
}

export interface Plan {
  members: Planned[];
  crds: OwnCrd[];
}

/** The members, with the operator's variable set and its RBAC added. */
function withAccess(
  members: Member[],
  args: OperatorApplicationArgs,
  name: string,
  crds: OwnCrd[],
  problems: Problems,
) {
  const grants = [...(args.rules ?? []), ...(args.clusterRules ?? [])].length > 0;
  if (!grants && args.watchNamespacesEnv === undefined) return members;
  const workloads = operatorWorkloads(members, args.workloads, problems);
  const changed = new Map(
    workloads.map((member) => {
      const manifest = withWatchVariable(member.manifest, args);
      return [member, grants ? withAccount(manifest, name) : manifest];
    }),
  );
  const listed = members.map((member) => ({ ...member, manifest: changed.get(member) ?? member.manifest }));
  if (!grants) return listed;
  const subjects = subjectsOf([...changed.values()], args.namespace);
  return [...listed, ...renderAccounts(workloads, members, name, problems), ...renderRbac(args, name, subjects, crds)];
}

function withWait({ manifest, waitFor }: Member): OperatorManifest {
  const conditions = [...(isCrd(manifest) ? ["Established"] : []), ...[waitFor ?? []].flat()].map((condition) =>
    /^(condition|jsonpath)=/.test(condition) ? condition : `condition=${condition}`,
  );
  if (conditions.length === 0) return manifest;
  const annotation = conditions.length === 1 ? conditions[0] : JSON.stringify(conditions);
  return changeAt(manifest, ["metadata", "annotations", "pulumi.com/waitFor"], (own) =>
    waitFor === undefined ? (own ?? annotation) : annotation,
  );
}

/** Decides which objects exist and the stage of each. */
export function plan(listed: Member[], args: OperatorApplicationArgs, name: string, problems: Problems): Plan {
  const crds = ownCrds(listed, args.installsCrds, problems);
  const members = withAccess(listed, args, name, crds, problems).map((member): Planned => {
    // An object of the operator's own kind is a resource wherever it is listed: it may have a finalizer.
    const managed = member.list === "resources" || isServedBy(crds, member.manifest);
    const stage = stageOf(member.manifest, managed);
    return { ...member, manifest: withWait(member), stage, managed, namespaced: isNamespaced(crds, member.manifest) };
  });
  checkIdentities(members, args.namespace, problems);
  return { members, crds };
}

/** The resources that the operator will never see. One in its own namespace may be its configuration. */
export function unwatched({ members, crds }: Plan, args: OperatorApplicationArgs, ownNamespace: unknown): Planned[] {
  const { watchNamespaces = "own", rules, watchNamespacesEnv } = args;
  if (watchNamespaces === "all" || (!rules && !watchNamespacesEnv) || typeof ownNamespace !== "string") return [];
  const watched = [ownNamespace, ...(watchNamespaces === "own" ? [] : watchNamespaces)];
  return members.filter(({ manifest, namespaced }) => {
    const { namespace } = manifest.metadata;
    const elsewhere = typeof namespace === "string" && !watched.includes(namespace);
    return elsewhere && namespaced !== false && isServedBy(crds, manifest);
  });
}
