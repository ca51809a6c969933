// The cluster logs only a few users and one namespace, so that other tests pay nothing for it.

/** In the cluster's folder. */
export const AUDIT_LOG = "audit.log";
/** Every write here is logged with its bodies, a controller's too. */
export const AUDITED_NAMESPACE = "audited";
export const AUDITED_USERS = ["ci", "oncall", "developer", "dba"].map((role) => `${role}@example.com`);
export const AUDIT_LEVELS = ["Metadata", "Request", "RequestResponse"] as const;
export type AuditLevel = (typeof AUDIT_LEVELS)[number];

const WRITES = ["create", "update", "patch", "delete", "deletecollection"];

export const AUDIT_POLICY = {
  apiVersion: "audit.k8s.io/v1",
  kind: "Policy",
  rules: [
    ...AUDIT_LEVELS.map((level) => ({ level, verbs: WRITES, userGroups: [`audit:${level}`] })),
    { level: "Metadata", users: AUDITED_USERS, resources: [{ group: "" }, { group: "apps" }] },
    { level: "RequestResponse", verbs: WRITES, namespaces: [AUDITED_NAMESPACE] },
    // The sweep of a deleted Namespace.
    { level: "RequestResponse", verbs: ["deletecollection"], resources: [{ group: "", resources: ["configmaps"] }] },
  ],
};

/** Each user is an administrator, and has a token for each level. */
export function auditedToken(adminToken: string, user: string, level: AuditLevel): string {
  return `${adminToken}-${user}-${level}`;
}

/** Lines for `--token-auth-file`. */
export function auditedTokens(adminToken: string): string {
  const lines = AUDITED_USERS.flatMap((user) =>
    AUDIT_LEVELS.map(
      (level) => `${auditedToken(adminToken, user, level)},${user},${user},"system:masters,audit:${level}"\n`,
    ),
  );
  return lines.join("");
}
