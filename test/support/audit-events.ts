import type { AuditLevel } from "../../dev/cluster/audit";

export function jsonLines(records: unknown[]): string {
  return records.map((record) => `${JSON.stringify(record)}\n`).join("");
}

/** The event as a policy with a lower level would have logged it. */
export function atLevel({ requestObject, responseObject, ...event }: any, level: AuditLevel): any {
  if (level === "RequestResponse" || event.level === "Metadata") return { ...event, requestObject, responseObject };
  return { ...event, level, ...(level === "Request" && { requestObject }) };
}

/** The event as GKE would have it. A body that is a list does not fit. */
export function asLogEntry(event: any): any {
  const { apiGroup = "core", apiVersion, namespace, resource, name, subresource } = event.objectRef;
  const scope = namespace && resource !== "namespaces" ? ["namespaces", namespace] : [];
  const body = (it: any) => (it && !Array.isArray(it) ? { "@type": "k8s.io/Patch", ...it } : undefined);
  const isDryRun = event.requestURI.includes("dryRun") || event.requestObject?.dryRun;
  return {
    labels: isDryRun ? { "command.gke.io/dryRun": "true" } : {},
    operation: { first: true, last: event.stage === "ResponseComplete", producer: "k8s.io" },
    protoPayload: {
      serviceName: "k8s.io",
      methodName: ["io.k8s", apiGroup, apiVersion, resource, subresource, event.verb].filter(Boolean).join("."),
      resourceName: [apiGroup, apiVersion, ...scope, resource, name, subresource].filter(Boolean).join("/"),
      authenticationInfo: { principalEmail: event.user.username, authoritySelector: event.impersonatedUser?.username },
      requestMetadata: { callerSuppliedUserAgent: event.userAgent },
      request: body(event.requestObject),
      response: body(event.responseObject),
      status: { code: event.responseStatus?.code >= 400 ? 7 : 0 },
    },
    timestamp: event.requestReceivedTimestamp,
  };
}
