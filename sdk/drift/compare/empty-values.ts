import { isFields } from "../../kube/object";
import type { Schema } from "../../kube/schema";

// OpenAPI does not say which fields are pointers, so these tables do. For a pointer, zero is a setting:
// `allowPrivilegeEscalation: false` and `replicas: 0` differ from their absence.
const DROPPED_WHEN_ZERO = new Set([
  ...["hostNetwork", "hostPID", "hostIPC", "stdin", "stdinOnce", "tty", "readOnly", "paused", "unschedulable"],
  ...["publishNotReadyAddresses", "globalDefault", "insecureSkipTLSVerify", "preserveUnknownFields", "deprecated"],
  ...["nullable", "uniqueItems", "exclusiveMinimum", "exclusiveMaximum", "sslEnabled", "chapAuthDiscovery"],
  ...["chapAuthSession", "x-kubernetes-embedded-resource", "x-kubernetes-int-or-string", "priority"],
  ...["minReadySeconds", "initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold"],
  ...["failureThreshold", "hostPort", "nodePort", "targetPort", "healthCheckNodePort"],
]);
const KEPT_WHEN_EMPTY = new Set(["storageClassName", "ingressClassName", "volumeAttributesClassName"]);

/** Structs that only group settings. Any other, such as `emptyDir: {}` or `podSelector: {}`, says something by being there. */
const GROUPING = new Set([
  ...["metadata", "labels", "annotations", "resources", "requests", "limits", "securityContext", "capabilities"],
  ...["affinity", "nodeAffinity", "podAffinity", "podAntiAffinity", "nodeSelector", "matchLabels"],
]);
const BUILT_IN_GROUPING = new Set([
  ...["lifecycle", "dnsConfig", "strategy", "updateStrategy", "rollingUpdate", "data", "binaryData", "behavior"],
  ...["scaleUp", "scaleDown", "persistentVolumeClaimRetentionPolicy", "sessionAffinityConfig", "clientIP"],
]);

/** Where a value stands. */
export interface Slot {
  name: string;
  schema: Schema;
  /** The name and schema of the object that has it. */
  parent: { name: string; schema: Schema };
  builtIn: boolean;
  depth: number;
}

/** Whether the parent's keys are users' data, as in labels, to which no table of field names applies. */
export function inOpenMap({ parent }: Slot): boolean {
  return parent.schema.isOpenMap || parent.name === "labels" || parent.name === "annotations";
}

/** Whether an object here means the same when it is empty and when it is absent. */
export function onlyGroups(slot: Slot): boolean {
  const { name, schema, builtIn, depth } = slot;
  if (inOpenMap(slot)) return false;
  if (schema.isOpenMap || GROUPING.has(name) || (depth === 0 && name === "spec")) return true;
  // The server writes a struct that is not a pointer even when it was left out, and gives it the default `{}`.
  return builtIn && (BUILT_IN_GROUPING.has(name) || isFields(schema.default));
}

/** Whether a scalar means the same as its absence. */
export function isBlankScalar(value: unknown, slot: Slot): boolean {
  if (value === undefined || value === null) return true;
  if (!slot.builtIn || inOpenMap(slot) || slot.parent.name === "data") return false;
  if (value === "") return !KEPT_WHEN_EMPTY.has(slot.name);
  return (value === false || value === 0) && DROPPED_WHEN_ZERO.has(slot.name);
}
