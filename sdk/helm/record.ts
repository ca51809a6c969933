import { gunzipSync } from "node:zlib";
import { codeOf } from "../cluster/errors";
import { describeBytes, INPUT_LIMITS } from "../input/size-limits";
import { field, isFields, listAt, parseJson, textAt, type Fields, type KubeObject } from "../kube/object";

/** One revision of a release, as Helm stored it. Its values and manifests have secrets, with no mark. */
export interface ReleaseRecord {
  chart?: string;
  version?: string;
  /** Those that the user gave, without the chart's defaults. */
  values: Fields;
  manifest: string;
  hooks: StoredHook[];
  /** Helm 4 wrote it by server-side apply. */
  applies: boolean;
  /** When the release was installed, by Helm's clock. Times are in milliseconds, and NaN where there is none. */
  installedAt: number;
}

export interface StoredHook {
  manifest: string;
  events: unknown[];
  startedAt: number;
  completedAt: number;
}

/** A record that cannot be used. The message has none of its contents. */
export class RecordError extends Error {}

const GZIP_MAGIC = "1f8b08";

/** Unpacks the Secret or the ConfigMap of a revision. */
export function decodeRecord(stored: KubeObject): ReleaseRecord {
  const refuse = (cause: string) => new RecordError(`Helm's record ${stored.metadata.name} ${cause}.`);
  const data = textAt(stored, "data", "release") ?? "";
  const packed = Buffer.from(stored.kind === "Secret" ? Buffer.from(data, "base64").toString() : data, "base64");
  let bytes = packed;
  try {
    // Helm reads a record that is not compressed too.
    if (packed.toString("hex", 0, 3) === GZIP_MAGIC)
      bytes = gunzipSync(packed, { maxOutputLength: INPUT_LIMITS.releaseBytes });
  } catch (error) {
    throw codeOf(error) === "ERR_BUFFER_TOO_LARGE"
      ? refuse(`unpacks to more than the limit of ${describeBytes(INPUT_LIMITS.releaseBytes)}`)
      : refuse("is corrupt: it cannot be unpacked");
  }
  const release = parseJson(bytes.toString());
  const [manifest, values] = [field(release, "manifest") ?? "", field(release, "config") ?? {}];
  if (!isFields(field(release, "info")) || typeof manifest !== "string" || !isFields(values))
    throw refuse("is corrupt: it does not hold a release");
  if (isTooDeep(values)) throw refuse(`has values nested more than ${INPUT_LIMITS.depth} levels deep`);
  return {
    chart: textAt(release, "chart", "metadata", "name"),
    version: textAt(release, "chart", "metadata", "version"),
    values,
    manifest,
    hooks: listAt(release, "hooks").map((hook) => ({
      manifest: textAt(hook, "manifest") ?? "",
      events: listAt(hook, "events"),
      startedAt: timeAt(hook, "last_run", "started_at"),
      completedAt: timeAt(hook, "last_run", "completed_at"),
    })),
    applies: field(release, "apply_method") === "ssa",
    installedAt: timeAt(release, "info", "first_deployed"),
  };
}

function timeAt(value: unknown, ...location: string[]): number {
  return Date.parse(textAt(value, ...location) ?? "");
}

function isTooDeep(value: unknown, depth = 0): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth > INPUT_LIMITS.depth || Object.values(value).some((inner) => isTooDeep(inner, depth + 1));
}
