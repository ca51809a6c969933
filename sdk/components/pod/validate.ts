import { isFields } from "../../kube/object";
import { allOf, anyObject, listOf, oneOf, required, type Check } from "../../validation/checks";
import { annotations, dnsLabel, dnsSubdomain, labels } from "../../validation/names";
import type { Problems } from "../../validation/problems";
import { childPath } from "../../validation/spelling";
import { limitCheck, limitRangesCheck } from "../common/limit-ranges";
import { ArgumentNode } from "./argument-node";
import { CONTAINER_FIELDS, CONTAINER_LISTS, POD_SPEC_FIELDS, PROBES } from "./native-fields";
import { DEFAULT_CONTAINER_NAME } from "./render-container";
import { planVolumes } from "./render-volumes";
import { containerCheck, nativeObject, resources } from "./validate-container";

const specFields = {
  containers: required(listOf(containerCheck, { nonEmpty: true }), "Give at least one container."),
  initContainers: listOf(containerCheck),
  sidecars: listOf(containerCheck),
  securityPreset: oneOf("restricted"),
  securityContext: anyObject,
  volumes: listOf(anyObject),
  resources,
};

export const podFields = {
  name: dnsSubdomain(),
  namespace: dnsLabel(),
  labels,
  annotations,
  limitRanges: limitRangesCheck,
  limitCheck,
};

function misplaced(key: string): string | undefined {
  if (key === "spec") return "Give the fields of the spec directly.";
  if (key === "metadata") return "A Pod takes name, namespace, labels and annotations directly; podSpec takes none.";
  if (Object.hasOwn(podFields, key)) return "It is no part of a Pod's spec.";
  return key === "mounts" || CONTAINER_FIELDS.includes(key) ? "It belongs to a container." : undefined;
}

export const podSpecCheck: Check = podSpecWith({});

export const podCheck: Check = podSpecWith(podFields);

/**
 * A Pod's spec with more arguments beside it.
 * @param elsewhere where a key that is neither belongs, if it is known to
 */
export function podSpecWith(fields: Record<string, Check>, elsewhere?: (key: string) => string | undefined): Check {
  const hint = (key: string) => elsewhere?.(key) ?? misplaced(key);
  return allOf(nativeObject(POD_SPEC_FIELDS, { ...fields, ...specFields }, hint), checkAcross);
}

function checkAcross(problems: Problems, _: string, value: unknown): void {
  const args = new ArgumentNode(value);
  const names = new Map<unknown, string>();
  for (const list of CONTAINER_LISTS) {
    for (const [index, container] of args.at(list).items().entries()) {
      if (!isFields(container.value)) continue;
      const path = childPath(list, index);
      const name = container.value.name ?? (path === "containers[0]" ? DEFAULT_CONTAINER_NAME : undefined);
      const other = typeof name === "string" ? names.get(name) : undefined;
      if (name === undefined) problems.add(`${path}.name`, "is missing. Only the first container has a default name.");
      else if (other) problems.invalid(`${path}.name`, name, `${other} has that name too.`);
      else names.set(name, path);
      checkRole(problems, path, list, container);
      if (args.at("securityPreset").value === "restricted") checkRestricted(problems, path, container);
    }
  }
  for (const { list, index, path, mount } of planVolumes(args).clashes) {
    const at = `${childPath(`${list}[${index}].mounts`, path)}.name`;
    problems.invalid(at, mount.at("name").value, "A volume with another source has that name. Rename one of them.");
  }
}

function checkRole(problems: Problems, path: string, list: string, container: ArgumentNode): void {
  const policy = container.at("restartPolicy");
  if (policy.unknown || policy.value === "Always") return;
  if (list === "sidecars" && !policy.absent) {
    problems.invalid(`${path}.restartPolicy`, policy.value, "A sidecar always restarts. Leave it out.");
  }
  if (list !== "initContainers") return;
  for (const key of [...PROBES, "lifecycle"].filter((it) => !container.at(it).absent && !container.at(it).unknown)) {
    problems.add(
      `${path}.${key}`,
      "is not allowed on an init container. Remove it, or move the container to `sidecars`.",
    );
  }
}

/** The server refuses a privileged container that may not escalate, with a message that does not name the preset. */
function checkRestricted(problems: Problems, path: string, container: ArgumentNode): void {
  const context = container.at("securityContext");
  if (context.at("privileged").value === true && context.at("allowPrivilegeEscalation").absent) {
    problems.add(`${path}.securityContext.privileged`, 'cannot be true with securityPreset "restricted". Remove one.');
  }
}
