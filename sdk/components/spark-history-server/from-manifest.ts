import { parseYaml } from "../../input/yaml/yaml";
import { field, isFields, textAt, valueAt, type Fields } from "../../kube/object";
import { Problems } from "../../validation/problems";
import { refuseUnknownKeys } from "../../validation/spelling";
import type { SparkHistoryServerArgs } from "./args";

export const ORIGINAL_KIND = { apiVersion: "platform.kubesoup.io/v1", kind: "SparkHistoryServer" };
const SPEC_FIELDS = ["image", "bucket", "imagePullPolicy", "replicas", "serviceAccountName", "resources", "cleaner"];

/** To the server and the controller, null and an empty string both meant the default. */
function withoutBlanks(fields: Fields): Fields {
  const kept = Object.entries(fields).filter(([, value]) => value != null && value !== "");
  return Object.fromEntries(kept.map(([key, value]) => [key, isFields(value) ? withoutBlanks(value) : value]));
}

/** YAML reads `cpu: 1` as a number, and the provider wants a string. */
function withTextQuantities(resources: unknown): unknown {
  if (typeof resources === "number") return String(resources);
  if (!isFields(resources)) return resources;
  return Object.fromEntries(Object.entries(resources).map(([key, value]) => [key, withTextQuantities(value)]));
}

/** The arguments that the original resource stands for. The constructor checks their values. */
export function argsFromManifest(manifest: object | string): SparkHistoryServerArgs & { name: string } {
  const subject = "The manifest for SparkHistoryServer.fromManifest";
  const problems = new Problems(subject);
  const documents = typeof manifest === "string" ? parseYaml(manifest, subject).map(({ value }) => value) : [manifest];
  if (documents.length !== 1) problems.add("", `has ${documents.length} documents. Give exactly one.`);
  problems.throwIfAny();

  const [object] = documents;
  for (const [key, wanted] of Object.entries(ORIGINAL_KIND)) {
    if (field(object, key) !== wanted) problems.invalid(key, field(object, key), `Give "${wanted}".`);
  }
  const name = textAt(object, "metadata", "name");
  if (!name) problems.invalid("metadata.name", valueAt(object, ["metadata", "name"]), "Give the server's name.");
  const spec = field(object, "spec");
  if (isFields(spec)) refuseUnknownKeys(problems, "spec", spec, SPEC_FIELDS);
  else problems.invalid("spec", spec, "Give an object with at least the image.");
  problems.throwIfAny();

  const args = withoutBlanks({ ...(spec as Fields), name, namespace: valueAt(object, ["metadata", "namespace"]) });
  return { ...args, resources: withTextQuantities(args.resources) } as SparkHistoryServerArgs & { name: string };
}
