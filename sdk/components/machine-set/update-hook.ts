import { isDeepStrictEqual } from "node:util";
import * as pulumi from "@pulumi/pulumi";
import { valueAt, type Location } from "../../kube/object";
import { boundHook } from "../../pulumi/hooks";
import { resolveOutputs } from "../../pulumi/outputs";
import { isMocked } from "../../pulumi/run";
import { InputError } from "../../validation/problems";
import { uniqueHookName } from "../common/children";
import { KEYS } from "./keys";
import type { Pool } from "./pool";
import type { ComponentKind } from "./validate";

const NEW_MACHINES_ONLY = {
  MachineSet:
    "on OpenShift a change affects new machines only. Delete the existing ones, one at a time, to replace them.",
  Machine:
    "on OpenShift a change affects new machines only. This instance stays as it is until the Machine is replaced.",
};

/**
 * The checks that need the previous arguments, which only the engine has. It gives them to a hook, in previews too.
 * A new cluster name is refused, not planned as a replacement, since that would delete every machine at once.
 */
export function updateChecks({ parent, subject, args }: Pool, kind: ComponentKind): pulumi.CustomResourceOptions {
  const api = args.api ?? "cluster-api";
  const warn = () => pulumi.log.warn(`${subject}: ${NEW_MACHINES_ONLY[kind]}`, parent);
  if (isMocked()) {
    // Mocks have no hooks and no previous run, so any value may be a change.
    if (api === "openshift") void warn();
    return {};
  }

  const clusterName: Location = ["metadata", "labels", KEYS[api].cluster];
  const instance: Location = ["spec", kind === "MachineSet" ? "template" : "providerSpec"];
  let warned = false;
  const hook = boundHook(
    uniqueHookName("machines"),
    async ({ oldInputs, newInputs }) => {
      const [{ known: before }, { known: after }] = await Promise.all([
        resolveOutputs(oldInputs),
        resolveOutputs(newInputs),
      ]);
      const [oldName, newName] = [valueAt(before, clusterName), valueAt(after, clusterName)];
      if (typeof oldName === "string" && typeof newName === "string" && oldName !== newName) {
        const message = "cannot change, as machines cannot move. Add a new component, then remove this one.";
        throw new InputError(subject, [{ path: "cluster.name", message }]);
      }
      if (api !== "openshift" || warned || isDeepStrictEqual(valueAt(before, instance), valueAt(after, instance)))
        return;
      warned = true;
      await warn();
    },
    { onDryRun: true },
  );
  return { hooks: { beforeUpdate: [hook] } };
}
