import { withValueAt, type Fields } from "../../kube/object";
import { stableJson } from "../common/checksums";
import { clusterDocuments, type ClusterFacts } from "../common/cluster-description";

export const DEFAULT_IMAGE = "openpolicyagent/opa:1.17.0";
export const PORT = 8181;
export const ACCESS_FILE = "plumbline-access.rego";
export const DATA_FILE = "data.json";
export const POLICY_DIRECTORY = "/policies";
export const TLS_DIRECTORY = "/tls";
export const TOKEN_VARIABLE = "PLUMBLINE_POLICY_TOKEN";

export function policyFileName(name: string): string {
  return name.endsWith(".rego") ? name : `${name}.rego`;
}

/**
 * Left to itself OPA lets any caller replace its policies, so every Pod in the cluster could admit itself. The text
 * without `showsRules` is in users' stacks, and must never change.
 */
export function renderAccessPolicy({ needsToken, showsRules }: { needsToken: boolean; showsRules: boolean }): string {
  const identity = needsToken ? `\n\tinput.identity == opa.runtime().env.${TOKEN_VARIABLE}` : "";
  const rules = `
allow if {
	input.method == "GET"
	input.path == ["v1", "policies"]${identity}
}
`;
  return `package system.authz

import rego.v1

default allow := false

allow if {
	input.method == "GET"
	input.path == ["health"]
}

allow if {
	input.method in {"GET", "POST"}
	input.path[0] in {"v0", "v1"}
	input.path[1] == "data"${identity}
}
${showsRules ? rules : ""}`;
}

export function renderData(data: Fields = {}, clusters?: Record<string, ClusterFacts>): string {
  return stableJson(clusters ? withValueAt(data, ["kubernetes", "clusters"], clusterDocuments(clusters)) : data);
}

export interface ServerSettings {
  files: string[];
  needsToken: boolean;
  tls: boolean;
  regoVersion?: "v0" | "v1";
}

export function renderArguments({ files, needsToken, tls, regoVersion }: ServerSettings): string[] {
  return [
    "run",
    "--server",
    `--addr=0.0.0.0:${PORT}`,
    "--skip-version-check",
    "--authorization=basic",
    ...(needsToken ? ["--authentication=token"] : []),
    ...(tls ? [`--tls-cert-file=${TLS_DIRECTORY}/tls.crt`, `--tls-private-key-file=${TLS_DIRECTORY}/tls.key`] : []),
    ...(regoVersion === "v0" ? ["--v0-compatible"] : []),
    // File by file: a ConfigMap volume also has hidden folders with the same files, which OPA would load again.
    ...files.toSorted().map((file) => `${POLICY_DIRECTORY}/${file}`),
  ];
}
