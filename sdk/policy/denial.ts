import { describeRef, textAt, type KubeObject } from "../kube/object";
import { escapeText } from "../report/escape";
import { MASK } from "../secrets/secret-set";

/** The object may not be written. */
export class Denial extends Error {
  /** Tells the Pulumi runtime to print the message without a stack trace. */
  readonly __pulumiRunError = true;

  constructor(subject: string, reason: string) {
    super(escapeText(`${subject} is denied by the scheduling policy: ${reason}`));
    this.name = "Denial";
  }
}

/** What the engine and the SDK put before a denial on its way back from a transform, or into a component's outputs. */
const WRAPPING =
  /^(?:error serializing property "[^"]*": )*(?:failed to register new resource .*?transform failed: Denial: )?/;

/** Leaves only the denial of an error that carries one. The runtime would print it with a stack and a dump of promises. */
export function unwrapDenial(error: unknown): void {
  if (!(error instanceof Error)) return;
  if (!(error instanceof Denial) && !error.message.includes("transform failed: Denial: ")) return;
  const message = error.message.replace(WRAPPING, "");
  Object.assign(error, { message, stack: message, __pulumiRunError: true });
}

function shownAt(redacted: KubeObject, key: "name" | "namespace"): string | undefined {
  const value = textAt(redacted, "metadata", key);
  return value === MASK ? undefined : value;
}

/** `Deployment shop/web`, with the resource's Pulumi name where the object has none to show. */
export function describeObject(redacted: KubeObject, resourceName: string): string {
  const { apiVersion, kind } = redacted;
  return describeRef({
    apiVersion,
    kind,
    namespace: shownAt(redacted, "namespace"),
    name: shownAt(redacted, "name") ?? resourceName,
  });
}

/** The Warning Event for a denial. That of an object with no namespace belongs in `default`. */
export function denialEvent(redacted: KubeObject, resourceName: string, message: string, now: Date): KubeObject {
  const { apiVersion, kind } = redacted;
  const namespace = shownAt(redacted, "namespace");
  const name = shownAt(redacted, "name") ?? resourceName;
  const prefix =
    name
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join("-") ?? "denial";
  const time = now.toISOString().replace(/\.\d+Z$/, "Z");
  return {
    apiVersion: "v1",
    kind: "Event",
    metadata: { generateName: `${prefix.slice(0, 50)}-`, namespace: namespace ?? "default" },
    involvedObject: { apiVersion, kind, name, ...(namespace !== undefined && { namespace }) },
    type: "Warning",
    reason: "PolicyDenied",
    message,
    source: { component: "schedulingpolicy" },
    firstTimestamp: time,
    lastTimestamp: time,
    count: 1,
  };
}
