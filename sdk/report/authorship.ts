import type { Authorship, ObjectResult, Requester } from "../drift/result";
import { escapeText } from "./escape";

const CANDIDATES_SHOWN = 5;

function describeUser({ user, impersonatedBy }: Omit<Requester, "at">): string {
  return impersonatedBy === undefined ? user : `${user} (impersonated by ${impersonatedBy})`;
}

function describeCandidates(candidates: Requester[]): string {
  const shown = candidates.slice(0, CANDIDATES_SHOWN).map((it) => `${describeUser(it)} at ${it.at}`);
  const rest = candidates.length - shown.length;
  return `${candidates.length === 1 ? "possibly" : "one of"} ${shown.join(", ")}${rest > 0 ? ` and ${rest} more` : ""}`;
}

/** The user, or else the candidates, where an audit log gave any. Not escaped. */
export function describeUsers({ user, impersonatedBy, candidates = [] }: Authorship): string | undefined {
  if (user !== undefined) return describeUser({ user, impersonatedBy });
  return candidates.length > 0 ? describeCandidates(candidates) : undefined;
}

/** `by oncall@example.com with kubectl-edit at 2030-01-02T03:04:05Z`, or as much of it as is known. Escaped. */
export function describeAuthorship(authorship: Authorship): string {
  const { by, at, user } = authorship;
  const users = describeUsers(authorship);
  const time = at && `at ${at}`;
  const parts =
    user === undefined ? [by && `by ${by}`, time, users && `(${users})`] : [`by ${users}`, by && `with ${by}`, time];
  return escapeText(parts.filter(Boolean).join(" "));
}

/** `created by kubectl-create at 2030-01-02T03:04:05Z`, or the same of a deletion. Escaped. */
export function describeEvent(object: ObjectResult): string | undefined {
  const authorship = describeAuthorship(object);
  return authorship === "" ? undefined : `${object.status === "missing" ? "deleted" : "created"} ${authorship}`;
}
