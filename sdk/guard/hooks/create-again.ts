import * as pulumi from "@pulumi/pulumi";
import type { Checker } from "../../check/checker";
import { messageOf } from "../../cluster/errors";
import { isCrd } from "../../kube/kinds";
import { describeRef, field, refOf, withValueAt } from "../../kube/object";
import { AUTONAMED, PATCH_FIELD_MANAGER, PULUMI_UPDATER } from "../../kube/pulumi-provider";
import type { Handler } from "../../pulumi/hooks";
import { currentRun } from "../../pulumi/run";
import { createByApply, createObject } from "../../repair/create";
import { Redactor } from "../../secrets/redactor";
import { sayOnce } from "../log";
import { deleted } from "../messages";
import type { Plan } from "../plan/situation";
import type { Subject } from "../subject";
import { awaitVacancy } from "./before-create";
import { waitForCrdStatus } from "./wait-for-crd";

/** Creates a deleted object from the program. The provider's update then finds it as it should be, and waits for it. */
export function creationHandler(
  { resource, declaration, stored, shown }: Subject,
  plan: Plan,
  { cluster }: Checker,
): Handler {
  return async () => {
    if (pulumi.runtime.isDryRun()) return;
    sayOnce("warn", `drift: ${deleted(shown)}`);
    const declared = declaration.object;
    const old = await cluster.get(refOf(declared));
    if (old && !old.metadata.deletionTimestamp) return;
    await awaitVacancy(resource, cluster, old);

    const autonamed = field(stored.inputs.metadata.annotations, AUTONAMED);
    const annotations = { ...declared.metadata.annotations, ...plan.annotations, [AUTONAMED]: autonamed };
    const object = withValueAt(declared, ["metadata", "annotations"], annotations);
    const fieldManager = declared.metadata.annotations?.[PATCH_FIELD_MANAGER] ?? stored.fieldManager ?? PULUMI_UPDATER;
    try {
      // As the provider's own field manager, so that its next apply owns just what the program declares.
      const create = fieldManager === PULUMI_UPDATER ? createObject : createByApply;
      const created = await create(cluster, object, fieldManager);
      if (isCrd(created)) await waitForCrdStatus(cluster, created);
    } catch (error) {
      const cause = new Redactor(declared, declaration.secrets, [], currentRun().secrets).text(messageOf(error));
      throw new Error(`${describeRef(shown)} could not be created again: ${cause}`, { cause: error });
    }
  };
}
