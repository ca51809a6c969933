import { field, isFields, type Fields } from "../../kube/object";
import { derive } from "../../pulumi/inputs";

/**
 * A Pod's security context for the `restricted` Pod Security level. What `own` sets wins. It names no user,
 * so the image must have a numeric one that is not root, or `own` must set `runAsUser`.
 */
export function restrictedPodContext(own?: object): Fields {
  return { runAsNonRoot: true, seccompProfile: { type: "RuntimeDefault" }, ...defined(own) };
}

/**
 * A container's security context for the `restricted` level. What `own` sets wins. It has only what a Pod's context
 * cannot, so that a setting on the Pod reaches every container.
 */
export function restrictedContainerContext(own?: object): Fields {
  const capabilities = derive(field(own, "capabilities"), (given) => ({
    ...defined(given),
    // Pod Security looks for the word ALL, which covers whatever else was listed.
    drop: derive(field(given, "drop"), (drop) => (Array.isArray(drop) && drop.includes("ALL") ? drop : ["ALL"])),
  }));
  return { allowPrivilegeEscalation: false, ...defined(own), capabilities };
}

function defined(value: unknown): Fields {
  return Object.fromEntries(Object.entries(isFields(value) ? value : {}).filter(([, entry]) => entry != null));
}
