import { listAt, textAt, type Fields } from "../../kube/object";
import { hasUnknowns, UNKNOWN } from "../../kube/unknown";
import type { Problems } from "../../validation/problems";
import { childPath, didYouMean } from "../../validation/spelling";
import { ArgumentNode } from "../pod/argument-node";
import { CONTAINER_LISTS } from "../pod/native-fields";
import { planVolumes } from "../pod/render-volumes";

/**
 * Checks `mounts` against a StatefulSet's claim templates. The server may take a StatefulSet whose Pods it then
 * refuses for a mount with no volume, and the controller silently puts a claim in the place of a volume of its name.
 */
export function checkMounts(problems: Problems, args: Fields): void {
  const node = new ArgumentNode(args);
  const plan = planVolumes(node);
  const claims = node.at("volumeClaimTemplates");
  const claimNames = claims.items().map((claim) => claim.at("metadata").at("name").value);
  const volumeNames = new ArgumentNode(plan.volumes).items().map((volume) => volume.at("name").value);
  const added = volumeNames.slice(listAt(args, "volumes").length);
  const known = [...volumeNames, ...claimNames].filter((name) => typeof name === "string");

  for (const [index, name] of claimNames.entries()) {
    const path = `volumeClaimTemplates[${index}].metadata.name`;
    if (name === undefined) problems.invalid(path, name, "A mount finds its claim by this name.");
    if (name !== UNKNOWN && added.includes(name))
      problems.invalid(
        path,
        name,
        "A volume of `mounts` has that name too. Give that mount another `name`, or no source.",
      );
  }

  if (claims.unknown || hasUnknowns([volumeNames, claimNames]) || !plan.isComplete) return;
  for (const list of CONTAINER_LISTS) {
    for (const [index, container] of node.at(list).items().entries()) {
      for (const [mounted, mount] of container.at("mounts").entries()) {
        const name = textAt(mount.value, "name");
        if (name === undefined || known.includes(name)) continue;
        const fix = known.length > 0 ? didYouMean(name, known) : "Give the mount a source, such as emptyDir.";
        const path = `${childPath(`${list}[${index}].mounts`, mounted)}.name`;
        problems.invalid(path, name, `No volume or claim template has that name. ${fix}`);
      }
    }
  }
}
