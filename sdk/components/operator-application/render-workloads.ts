import { isDeepStrictEqual } from "node:util";
import * as pulumi from "@pulumi/pulumi";
import { TEMPLATE_POD_SPEC } from "../../kube/kinds";
import { field } from "../../kube/object";
import { changeAt, derive, readAt } from "../../pulumi/inputs";
import { isDeferred } from "../../pulumi/outputs";
import type { Problems } from "../../validation/problems";
import { didYouMean } from "../../validation/spelling";
import type { OperatorApplicationArgs, OperatorManifest } from "./args";
import { isWorkload } from "./kinds";
import { nameOf, type Member } from "./members";

/** The workloads that are the operator. With several, a guess would give the rules to one that should not have them. */
export function operatorWorkloads(members: Member[], names: string[] | undefined, problems: Problems): Member[] {
  const all = members.filter(({ manifest, list, hook }) => list === "operator" && !hook && isWorkload(manifest));
  const known = all.map(nameOf);
  if (all.length === 0) {
    problems.add("operator", "has no Deployment, StatefulSet or DaemonSet to give the rules or the variable to.");
    return [];
  }
  if (!names && all.length > 1) {
    problems.add("workloads", `is missing. Say which of these get the rules and the variable: ${known.join(", ")}.`);
  }
  for (const [index, name] of (names ?? []).entries()) {
    if (!known.includes(name)) problems.invalid(`workloads[${index}]`, name, didYouMean(name, known));
  }
  return all.filter((member) => names?.includes(nameOf(member)) ?? true);
}

function watchedValue({ watchNamespaces = "own", namespace }: OperatorApplicationArgs): unknown {
  if (watchNamespaces === "own") return namespace;
  return watchNamespaces === "all" ? "" : watchNamespaces.join(",");
}

/** Sets the variable in every container: in place of one that has its name, or else first, where others can refer to it. */
export function withWatchVariable(manifest: OperatorManifest, args: OperatorApplicationArgs): OperatorManifest {
  const name = args.watchNamespacesEnv;
  if (name === undefined) return manifest;
  const variable = { name, value: watchedValue(args) };
  const set = (given: unknown): unknown => {
    const env: unknown[] = Array.isArray(given) ? given : [];
    const names = env.map((entry) => readAt(entry, ["name"]));
    const place = (resolved: unknown[]) =>
      resolved.includes(name) ? env.with(resolved.indexOf(name), variable) : [variable, ...env];
    return names.some(isDeferred) ? pulumi.all(names).apply(place) : place(names);
  };
  return changeAt(manifest, [...TEMPLATE_POD_SPEC, "containers"], (containers) =>
    Array.isArray(containers) ? containers.map((container: unknown) => changeAt(container, ["env"], set)) : containers,
  );
}

function accountOf(manifest: OperatorManifest): unknown {
  return derive(
    readAt(manifest, TEMPLATE_POD_SPEC),
    (spec) => field(spec, "serviceAccountName") || field(spec, "serviceAccount") || undefined,
  );
}

/** Rules for the namespace's default account would go to every Pod there, so a workload without one gets its own. */
export function withAccount(manifest: OperatorManifest, name: string): OperatorManifest {
  const account = derive(accountOf(manifest), (given) => given ?? name);
  return changeAt(manifest, [...TEMPLATE_POD_SPEC, "serviceAccountName"], () => account);
}

/** The ServiceAccounts that `withAccount` refers to and the user has not listed. */
export function renderAccounts(workloads: Member[], members: Member[], name: string, problems: Problems): Member[] {
  const listed = members.some(({ manifest }) => manifest.kind === "ServiceAccount" && manifest.metadata.name === name);
  const namespaces = workloads.flatMap(({ manifest, source }) => {
    if (isDeferred(readAt(manifest, TEMPLATE_POD_SPEC))) {
      problems.add(source, "has an Output for its whole Pod spec. With rules, make only the values in it Outputs.");
    }
    return listed || accountOf(manifest) !== undefined ? [] : [manifest.metadata.namespace];
  });
  return [...new Set(namespaces)].map((namespace) => ({
    manifest: { apiVersion: "v1", kind: "ServiceAccount", metadata: { name, ...(namespace ? { namespace } : {}) } },
    list: "operator",
    source: "rules",
  }));
}

export function subjectsOf(workloads: OperatorManifest[], ownNamespace: unknown): unknown[] {
  const subjects = workloads.map((manifest) => ({
    kind: "ServiceAccount",
    name: accountOf(manifest),
    namespace: manifest.metadata.namespace ?? ownNamespace,
  }));
  const plainTwins = (a: object, b: object) => !Object.values(a).some(isDeferred) && isDeepStrictEqual(a, b);
  return subjects.filter((subject, index) => !subjects.slice(0, index).some((other) => plainTwins(subject, other)));
}
