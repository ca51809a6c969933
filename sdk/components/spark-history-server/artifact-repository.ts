import { parseYaml } from "../../input/yaml/yaml";
import { field, textAt, valueAt } from "../../kube/object";
import { InputError } from "../../validation/problems";
import type { ResolvedArgs } from "./spec";

export const ARTIFACT_CONFIG_MAP = "artifact-repositories";
const DEFAULT_KEY_ANNOTATION = "workflows.argoproj.io/default-artifact-repository";
const USUAL_KEYS = ["default-v1", "default-namespaced"];

export interface ArtifactRepository {
  bucket: string;
  /** For a store other than AWS, such as Kubeflow's own, where web identity cannot work. */
  s3?: ResolvedArgs["s3"];
}

function parse(text: string): unknown {
  try {
    return parseYaml(text, ARTIFACT_CONFIG_MAP)[0]?.value;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function connection(s3: unknown): ResolvedArgs["s3"] {
  const endpoint = textAt(s3, "endpoint");
  if (!endpoint || /(^|\.)amazonaws\.com(\.cn)?(:\d+)?$/.test(endpoint)) return undefined;
  const [accessKeySecret, secretKeySecret] = ["accessKeySecret", "secretKeySecret"].map((which) => {
    const [name, key] = [textAt(s3, which, "name"), textAt(s3, which, "key")];
    return name && key ? { name, key } : undefined;
  });
  const scheme = endpoint.includes("://") ? "" : field(s3, "insecure") === true ? "http://" : "https://";
  return {
    endpoint: scheme + endpoint,
    region: textAt(s3, "region") || undefined,
    ...(accessKeySecret && secretKeySecret ? { accessKeySecret, secretKeySecret } : {}),
  };
}

/** Reads Kubeflow's ConfigMap: YAML under `default-v1` in old releases, and JSON under `default-namespaced` today. */
export function readArtifactRepository(configMap: unknown): ArtifactRepository | undefined {
  const named = textAt(configMap, "metadata", "annotations", DEFAULT_KEY_ANNOTATION);
  for (const key of named === undefined ? USUAL_KEYS : [named, ...USUAL_KEYS]) {
    const text = textAt(configMap, "data", key) ?? "";
    const repository = parse(text);
    const s3 = valueAt(repository, ["s3"]);
    // Argo's unquoted {{templates}} can keep the old form from being YAML. The controller only searched it, too.
    const searched = repository === undefined ? /^\s*bucket: *["']?([^\s"']+)/m.exec(text)?.[1] : undefined;
    const bucket = textAt(s3, "bucket") ?? textAt(repository, "bucket") ?? searched;
    if (bucket) return { bucket, s3: connection(s3) };
  }
  return undefined;
}
