import { field, isFields, parseJson, textAt, valueAt, type Fields } from "../kube/object";
import { readEvent, type AuditEvent } from "./event";

/** Each turns a record of one format into the API server's own Event, and gives nothing for another format. */
const FORMATS: Record<string, (record: unknown) => unknown> = {
  native: (record) => field(record, "requestReceivedTimestamp") && record,
  cloudWatch: (record) => decoded(field(record, "message")),
  cloudLogging: (record) => textAt(record, "protoPayload", "serviceName") === "k8s.io" && fromLogEntry(record),
  eventHubs: (record) => decoded(valueAt(record, ["properties", "log"])),
  azureDiagnostics: (record) => decoded(field(record, "log_s")),
  aksAudit: (record) => field(record, "RequestReceivedTime") && fromAksRow(record),
};

/** Undefined for a record that has no event. */
export function eventIn(record: unknown): AuditEvent | undefined {
  for (const convert of Object.values(FORMATS)) {
    const event = convert(record);
    if (isFields(event)) return readEvent(event);
  }
  return undefined;
}

/** Exports have JSON as text. Other text stays as it is. */
function decoded(value: unknown): unknown {
  if (typeof value !== "string") return value;
  // Azure's command line prints a column with no value as Python does.
  return value === "" || value === "None" ? undefined : /^\s*[[{]/.test(value) ? (parseJson(value) ?? value) : value;
}

function fromAksRow(row: unknown): Fields {
  const column = (name: string): unknown => decoded(field(row, name)) ?? undefined;
  return {
    level: column("Level"),
    stage: column("Stage"),
    verb: column("Verb"),
    requestURI: column("RequestUri"),
    user: column("User"),
    impersonatedUser: column("ImpersonatedUser"),
    userAgent: column("UserAgent"),
    objectRef: column("ObjectRef"),
    responseStatus: column("ResponseStatus"),
    requestObject: column("RequestObject"),
    responseObject: column("ResponseObject"),
    requestReceivedTimestamp: column("RequestReceivedTime"),
    stageTimestamp: column("StageReceivedTime"),
    annotations: column("Annotations"),
  };
}

/** GKE keeps no URI, one time, and gRPC's status codes. */
function fromLogEntry(entry: unknown): Fields {
  const payload = field(entry, "protoPayload");
  const identity = (name: string) => ({ username: textAt(payload, "authenticationInfo", name) });
  const labels = field(entry, "labels");
  const isUnfinished = field(entry, "operation") !== undefined && valueAt(entry, ["operation", "last"]) !== true;
  const hasNoEffect = valueAt(payload, ["status", "code"]) || field(labels, "command.gke.io/dryRun") !== undefined;
  return {
    stage: isUnfinished ? "RequestReceived" : "ResponseComplete",
    verb: textAt(payload, "methodName")?.split(".").at(-1),
    user: identity("principalEmail"),
    impersonatedUser: identity("authoritySelector"),
    userAgent: textAt(payload, "requestMetadata", "callerSuppliedUserAgent"),
    objectRef: objectRefOf(textAt(payload, "resourceName") ?? ""),
    responseStatus: hasNoEffect ? undefined : { code: 200 },
    requestObject: bodyOf(field(payload, "request")),
    responseObject: bodyOf(field(payload, "response")),
    requestReceivedTimestamp: field(entry, "timestamp"),
    annotations: labels,
  };
}

/** `apps/v1/namespaces/shop/deployments/web/scale`, `core/v1/namespaces/shop`. */
function objectRefOf(resourceName: string): Fields {
  const [group, apiVersion, ...rest] = resourceName.split("/");
  const isInNamespace = rest[0] === "namespaces" && rest.length > 2 && !["status", "finalize"].includes(rest[2] ?? "");
  const [resource, name, subresource] = isInNamespace ? rest.slice(2) : rest;
  const namespace = isInNamespace ? rest[1] : undefined;
  return { apiGroup: group === "core" ? "" : group, apiVersion, namespace, resource, name, subresource };
}

/** A body with nothing but its type was left out. */
function bodyOf(body: unknown): Fields | undefined {
  const entries = isFields(body) ? Object.entries(body).filter(([key]) => key !== "@type") : [];
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
