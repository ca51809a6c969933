import { resolve } from "node:path";
import { getVersion } from "@pulumi/kubernetes/utilities";
import * as pulumi from "@pulumi/pulumi";
import { parseManifests } from "../../input/manifests";
import { field, type Fields, type KubeObject } from "../../kube/object";
import { withFixedName } from "./members";

/** The arguments of `kubernetes:helm:template`, but for the values. */
export function templateOptions(chart: Fields, releaseName: string, namespace: string): Fields {
  const { path, name, repo, version, username, password } = chart;
  const isOci = typeof repo === "string" && repo.startsWith("oci://");
  return {
    path: typeof path === "string" ? resolve(path) : undefined,
    chart: isOci ? `${repo.replace(/\/$/, "")}/${String(name)}` : name,
    version,
    fetch_opts: { repo: isOci ? undefined : repo, username, password },
    release_name: chart.releaseName ?? releaseName,
    namespace,
    kube_version: chart.kubeVersion,
    api_versions: chart.apiVersions,
    skip_crd_rendering: chart.skipCrds,
    // Otherwise the provider drops every hook that has "test" anywhere on the line of its annotation.
    include_test_hook_resources: true,
  };
}

/** Undefined where the provider's own configuration is not known yet. */
export async function template(
  parent: pulumi.Resource,
  options: Fields,
  values: unknown,
): Promise<KubeObject[] | undefined> {
  const args = { jsonOpts: JSON.stringify({ ...options, values }) };
  const answer: unknown = await pulumi.runtime.invoke("kubernetes:helm:template", args, {
    parent,
    version: getVersion(),
  });
  const result = field(answer, "result");
  if (!Array.isArray(result)) return undefined;
  return parseManifests(JSON.stringify(result.map(withFixedName)), "chart").map(({ object }) => object);
}
