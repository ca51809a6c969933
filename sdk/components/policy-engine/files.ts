import * as pulumi from "@pulumi/pulumi";
import { guardRun } from "../../guard/run";
import { isSameValue, type Fields } from "../../kube/object";
import { resolveOutputs } from "../../pulumi/outputs";
import { isMocked } from "../../pulumi/run";
import { withoutProviders, type ClusterFacts } from "../common/cluster-description";
import type { PolicyEngineArgs } from "./args";
import { ACCESS_FILE, DATA_FILE, policyFileName, renderAccessPolicy, renderData } from "./render";

type Files = Record<string, pulumi.Input<string>>;

/**
 * Any change to the files replaces their ConfigMap and restarts the engine. So one that was deployed without showing
 * its rules goes on so, until its other files change.
 */
async function accessPolicyFor(name: PolicyEngineArgs["name"], others: Files, needsToken: boolean): Promise<string> {
  const withheld = renderAccessPolicy({ needsToken, showsRules: false });
  const [state, { known }] = await Promise.all([
    isMocked() ? undefined : guardRun().state(),
    resolveOutputs({ name, data: { ...others, [ACCESS_FILE]: withheld } }),
  ]);
  const isDeployed = state
    ?.objects()
    .some(({ ref, inputs }) => ref.kind === "ConfigMap" && isSameValue({ name: ref.name, data: inputs.data }, known));
  return isDeployed ? withheld : renderAccessPolicy({ needsToken, showsRules: true });
}

/** The content of the engine's ConfigMap. A secret or unknown value affects its own file alone. */
export function filesOf({ name, policies, data, clusters, token }: PolicyEngineArgs): Files {
  const documents = pulumi.output({ data, clusters: clusters && withoutProviders(clusters) } as Fields);
  const files = {
    ...Object.fromEntries(Object.entries(policies).map(([policy, source]) => [policyFileName(policy), source])),
    [DATA_FILE]: documents.apply((known) =>
      renderData(known.data as Fields | undefined, known.clusters as Record<string, ClusterFacts> | undefined),
    ),
  };
  return { ...files, [ACCESS_FILE]: accessPolicyFor(name, files, token !== undefined) };
}
