import { randomUUID } from "node:crypto";

// kubectl lets `<<` override the keys above it, which js-yaml's own merge does not. So an unquoted `<<` is read as a
// marker that no file can have, and merged later.
const MERGE_MARKER = `<<${randomUUID()}:`;
let mergeCount = 0;

export function newMergeMarker(): string {
  return MERGE_MARKER + String(mergeCount++);
}

export function isMergeMarker(text: string): boolean {
  return text.startsWith(MERGE_MARKER);
}
