import type { IncomingMessage } from "node:http";
import { field, isFields, parseJson, textAt, type KindRef, type KubeObject } from "../kube/object";
import { ClusterError, refusal } from "./errors";

/** An event of a watch. A bookmark's object has only a `resourceVersion`. */
export interface Change {
  type: "ADDED" | "MODIFIED" | "DELETED" | "BOOKMARK";
  object: KubeObject;
}

const TYPES: unknown[] = ["ADDED", "MODIFIED", "DELETED", "BOOKMARK"];

/**
 * The events in the body of a watch, until the server ends it, the connection is cut, or the time is up. In each case
 * the caller goes on from the last event, so a line that is cut short is dropped.
 * @throws ClusterError for an `ERROR` event, which comes inside an HTTP 200
 */
export async function* changesIn(body: IncomingMessage, kind: KindRef, limitMs: number): AsyncGenerator<Change> {
  const timer = setTimeout(() => body.destroy(), limitMs);
  try {
    for await (const line of linesOf(body)) if (line.trim() !== "") yield changeOf(parseJson(line), kind);
  } finally {
    clearTimeout(timer);
    body.destroy();
  }
}

/** Not `readline`, which also ends a line at U+2028 from Node 24, and gives a cut line as if it were whole. */
async function* linesOf(body: IncomingMessage): AsyncGenerator<string> {
  let start = "";
  try {
    for await (const chunk of body.setEncoding("utf8") as AsyncIterable<string>) {
      const lines = chunk.split("\n");
      lines[0] = start + lines[0];
      start = lines.pop() ?? "";
      yield* lines;
    }
  } catch {
    // The connection was cut.
  }
}

function changeOf(event: unknown, { apiVersion, kind }: KindRef): Change {
  const [type, object] = [field(event, "type"), field(event, "object")];
  if (type === "ERROR") throw refusal(Number(field(object, "code")) || 500, object);
  if (!TYPES.includes(type) || !isFields(object) || !textAt(object, "metadata", "resourceVersion"))
    throw new ClusterError("the answer is not from the Kubernetes API", { reason: "BadResponse" });
  // An object's metadata alone has a kind of its own.
  return { type, object: Object.assign(object, { apiVersion, kind }) } as Change;
}
