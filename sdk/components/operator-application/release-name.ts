import { groupKind } from "../../kube/object";
import { readAt } from "../../pulumi/inputs";
import { resolveOutputs } from "../../pulumi/outputs";
import type { Problems } from "../../validation/problems";
import type { OperatorContext } from "./context";
import type { Deployed } from "./deployed";
import { nameOf, type Member } from "./members";

/** A release is named after its component by default, so a rename would trade the chart's claims for empty ones. */
export async function checkReleaseName(
  { args, name }: OperatorContext,
  ofChart: Member[],
  deployed: Deployed,
  problems: Problems,
): Promise<void> {
  const { formerName } = deployed;
  if (formerName === undefined || args.name !== undefined) return;
  if ((await resolveOutputs(readAt(args.chart, ["releaseName"]))).known !== undefined) return;
  const { known: namespace } = await resolveOutputs(args.namespace);
  const found = ofChart.map((member) => deployed.find(member, namespace));
  const arriving = ofChart.filter((member, index) => !found[index] && nameOf(member).includes(name));
  const kinds = new Set(arriving.map(({ manifest }) => groupKind(manifest)));
  const leaving = deployed.objects.filter(
    (it) => !found.includes(it) && it.ref.name.includes(formerName) && kinds.has(groupKind(it.ref)),
  );
  if (leaving.length === 0) return;
  problems.add(
    "chart.releaseName",
    "follows the component's new name, so the objects that are named after the release would be deleted and made " +
      `anew. To keep them, set it to ${JSON.stringify(formerName)}. To replace them, set it to ${JSON.stringify(name)}.`,
  );
}
