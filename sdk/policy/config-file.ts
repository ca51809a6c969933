import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { readYamlFile } from "../input/yaml/yaml";
import { isFields } from "../kube/object";
import { orNull } from "../validation/checks";
import { Problems } from "../validation/problems";
import { refuseUnknownKeys } from "../validation/spelling";
import { milliseconds } from "./validate";

/** The configuration file of Federation's SchedulingPolicy admission plugin. */
export interface AdmissionConfig {
  /** An absolute path. The kubeconfig's server is the decision's whole address. */
  kubeconfig: string;
  retryBackoff?: number;
}

export function readConfigFile(file: string): AdmissionConfig {
  const problems = new Problems(file);
  const documents = readYamlFile(file, { uniqueKeys: true });
  const content = documents[0]?.value ?? {};
  if (documents.length > 1 || !isFields(content)) problems.add("", "must hold one object, with a kubeconfig key.");
  problems.throwIfAny();

  const { kubeconfig, retryBackoff } = content as Record<string, unknown>;
  refuseUnknownKeys(problems, "", content, ["kubeconfig", "retryBackoff", "apiVersion", "kind"]);
  orNull(milliseconds(0))(problems, "retryBackoff", retryBackoff);

  const given = typeof kubeconfig === "string" ? kubeconfig : "";
  // The plugin took a relative path from its working directory, but people expect it to be beside the file.
  const path = given === "" ? undefined : [resolve(dirname(file), given), resolve(given)].find(existsSync);
  if (given === "" || given.includes("\n")) problems.add("kubeconfig", "must be the path of a kubeconfig file.");
  else if (path === undefined) problems.invalid("kubeconfig", given, "There is no such file.");
  problems.throwIfAny();
  return { kubeconfig: path as string, retryBackoff: (retryBackoff ?? undefined) as number | undefined };
}
