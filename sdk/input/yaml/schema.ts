import { randomUUID } from "node:crypto";
import { DEFAULT_SCHEMA, FAILSAFE_SCHEMA, Type } from "js-yaml";
import { plainScalar } from "./scalars";

// kubectl lets `<<` override the keys above it, which js-yaml's own merge does not. So an unquoted `<<` is read as a
// marker that no file can have, and merged later.
const MERGE_MARKER = `<<${randomUUID()}:`;
let mergeCount = 0;

export function isMergeMarker(text: string): boolean {
  return text.startsWith(MERGE_MARKER);
}

function explicit(name: string, accepts: (value: unknown) => boolean): Type {
  return new Type(`tag:yaml.org,2002:${name}`, {
    kind: "scalar",
    resolve: (text: string | null) => accepts(plainScalar(text ?? "~")),
    construct: (text: string | null) => plainScalar(text ?? "~"),
  });
}

const PLAIN = new Type("tag:plumbline:plain", {
  kind: "scalar",
  resolve: (text: string) => text === "<<" || plainScalar(text) !== text,
  construct: (text: string) => (text === "<<" ? MERGE_MARKER + String(mergeCount++) : plainScalar(text)),
});

/** Quotes all text that kubectl, or another reader of YAML, would take for something else. */
export const WRITING_SCHEMA = DEFAULT_SCHEMA.extend({ implicit: [PLAIN] });

/** js-yaml's types for reading YAML as kubectl does. */
export const KUBECTL_SCHEMA = FAILSAFE_SCHEMA.extend({
  implicit: [PLAIN],
  explicit: [
    explicit("int", Number.isInteger),
    explicit("float", (value) => typeof value === "number"),
    explicit("bool", (value) => typeof value === "boolean"),
    explicit("null", (value) => value === null),
    new Type("tag:yaml.org,2002:binary", {
      kind: "scalar",
      resolve: (text: string | null) => /^[\sA-Za-z\d+/=]*$/.test(text ?? ""),
      construct: (text: string | null) => Buffer.from(text ?? "", "base64").toString(),
    }),
    // kubectl drops any other tag and keeps what it is on.
    new Type("", { kind: "scalar", multi: true, construct: (text: string | null) => text ?? "" }),
    new Type("", { kind: "sequence", multi: true }),
    new Type("", { kind: "mapping", multi: true }),
  ],
});
