import { type Fields, isFields, textAt } from "../kube/object";

export interface Failure {
  /** The HTTP status. Absent when there was no answer. */
  status?: number;
  /**
   * The API server's reason (`Forbidden`, `Conflict`, `Invalid`...), or one of the client's own: `Kubeconfig`,
   * `Credentials`, `Unreachable`, `TimedOut`, `BadResponse` (not from Kubernetes) and `UnknownKind`.
   */
  reason: string;
  /** The `details` of the server's Status, such as the `causes` of an `Invalid`. */
  details?: Fields;
  /** A write whose answer was lost, and which the server may have carried out. */
  uncertain?: boolean;
}

/** The message never contains credentials, but can contain the server's words, which may quote an object's values. */
export class ClusterError extends Error implements Failure {
  override readonly name = "ClusterError";
  readonly status?: number;
  readonly reason: string;
  readonly details?: Fields;
  readonly uncertain: boolean;

  constructor(message: string, failure: Failure) {
    super(message);
    this.status = failure.status;
    this.reason = failure.reason;
    this.details = failure.details;
    this.uncertain = failure.uncertain ?? false;
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is ClusterError {
  return error instanceof ClusterError && error.status !== undefined && statuses.includes(error.status);
}

/** Whether these credentials may not list or watch a kind, or the kind has no such verb. */
export function isNotAllowed(error: unknown): boolean {
  return hasStatus(error, 403, 405);
}

/** For a read that is optional, so that being forbidden it is no error. Any other failure is one. */
export async function unlessForbidden<T>(read: Promise<T>): Promise<T | undefined> {
  try {
    return await read;
  } catch (error) {
    if (hasStatus(error, 403)) return undefined;
    throw error;
  }
}

/** Whether a server did not answer, or said that it cannot for now. Of several failures in one, whether all are so. */
export function isOutage(error: unknown): boolean {
  if (!(error instanceof ClusterError))
    return error instanceof Error && Array.isArray(error.cause) && error.cause.every(isOutage);
  return ["Unreachable", "TimedOut"].includes(error.reason) || error.status === 429 || (error.status ?? 0) >= 500;
}

/**
 * Whether someone else wrote before a conditional JSON patch. The server applies a patch before it compares versions,
 * so one whose path is gone gets a 422 that gives no cause, and not a 409.
 */
export function isOvertaken(error: unknown): boolean {
  return hasStatus(error, 409) || (hasStatus(error, 422) && error.message.includes("the server rejected our request"));
}

/** The error for an answer that is not a success. Only a Status is quoted: a proxy's page could echo the request's headers. */
export function refusal(status: number, body: unknown): ClusterError {
  if (!isFields(body) || body.kind !== "Status") {
    return new ClusterError(`HTTP ${status}, in an answer that is not from the Kubernetes API (a proxy?)`, {
      status,
      reason: "BadResponse",
    });
  }
  return new ClusterError(`${textAt(body, "message") ?? "no message"} (HTTP ${status})`, {
    status,
    reason: textAt(body, "reason") ?? "Unknown",
    details: isFields(body.details) ? body.details : undefined,
  });
}

/** A system error's code, such as `ENOENT`, which unlike its message cannot quote any input. */
export function codeOf(error: unknown): string {
  return typeof error === "object" && error !== null && "code" in error ? String(error.code) : "unknown error";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
