import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import YAML from "js-yaml";
import { ignoring } from "../../dev/cluster/api";
import type { KindRef, KubeObject } from "../../sdk/kube/object";
import { type TestCluster, waitFor } from "./cluster";
import { uniqueName } from "./files";

/** The kind and versions of each CRD's stand-in. The first version is the stored one. */
const upstream = {
  "applications.app.k8s.io": ["Application", "v1beta1"],
  "clusters.cluster.x-k8s.io": ["Cluster", "v1beta2", "v1beta1"],
  "machinedeployments.cluster.x-k8s.io": ["MachineDeployment", "v1beta2", "v1beta1"],
  "machinesets.cluster.x-k8s.io": ["MachineSet", "v1beta2", "v1beta1"],
  "machines.cluster.x-k8s.io": ["Machine", "v1beta2", "v1beta1"],
  "awsclusters.infrastructure.cluster.x-k8s.io": ["AWSCluster", "v1beta2"],
  "awsmachinetemplates.infrastructure.cluster.x-k8s.io": ["AWSMachineTemplate", "v1beta2"],
  "gateways.gateway.networking.k8s.io": ["Gateway", "v1", "v1beta1"],
  "httproutes.gateway.networking.k8s.io": ["HTTPRoute", "v1", "v1beta1"],
  "destinationrules.networking.istio.io": ["DestinationRule", "v1", "v1beta1", "v1alpha3"],
  "envoyfilters.networking.istio.io": ["EnvoyFilter", "v1alpha3"],
  "gateways.networking.istio.io": ["Gateway", "v1", "v1beta1", "v1alpha3"],
  "virtualservices.networking.istio.io": ["VirtualService", "v1", "v1beta1", "v1alpha3"],
  "authorizationpolicies.security.istio.io": ["AuthorizationPolicy", "v1", "v1beta1"],
} satisfies Record<string, [string, ...string[]]>;

export type UpstreamCrd = keyof typeof upstream;

/** Whether the server will validate against the upstream schemas. */
export const hasUpstreamCrds = Boolean(process.env.PLUMBLINE_CRDS);

/** Installs the named CRDs from the PLUMBLINE_CRDS folder, or schema-less stand-ins if that is not set. */
export async function installCrds(cluster: TestCluster, names: UpstreamCrd[]): Promise<void> {
  await Promise.all(names.map((name) => installCrd(cluster, upstreamCrd(name))));
}

/** Creates a CRD unless it exists, and waits until its kind is served. */
export async function installCrd(cluster: TestCluster, crd: KubeObject): Promise<void> {
  await cluster.create(crd).catch(ignoring(409));
  const { group, names, versions } = crd.spec as any;
  for (const { name } of versions.filter((version: any) => version.served)) {
    await waitFor(`${crd.metadata.name}`, () => cluster.list({ apiVersion: `${group}/${name}`, kind: names.kind }));
  }
}

/**
 * Waits until the garbage collector watches a new kind, which it looks for twice a minute. An owner that is made
 * earlier is only polled, at intervals that soon grow to minutes.
 */
export async function awaitCollector(cluster: TestCluster, { apiVersion, kind }: KindRef): Promise<void> {
  const name = uniqueName("probe");
  const probe = await cluster.create({ apiVersion, kind, metadata: { namespace: "default", name } });
  const options = ["--cascade=foreground", "--wait=false", "-f", "-"];
  await cluster.kubectl(["delete", ...options], { input: probe });
  await waitFor(`the garbage collector to watch ${kind}`, async () => !(await cluster.get(probe)), 300);
}

/** A namespaced CRD that accepts any object: `schemalessCrd("widgets.example.com", "Widget", ["v1"])`. */
export function schemalessCrd(name: string, kind: string, versions: string[]): KubeObject {
  const [plural, group] = splitName(name);
  const annotations = { "api-approved.kubernetes.io": "unapproved, a stand-in for tests" };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name, ...(group.endsWith(".k8s.io") && { annotations }) },
    spec: {
      group,
      scope: "Namespaced",
      names: { kind, plural },
      versions: versions.map((version, index) => ({
        name: version,
        served: true,
        storage: index === 0,
        subresources: { status: {} },
        schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
      })),
    },
  };
}

function upstreamCrd(name: UpstreamCrd): KubeObject {
  const [kind, ...versions] = upstream[name];
  if (!process.env.PLUMBLINE_CRDS) return schemalessCrd(name, kind, versions);
  const [plural, group] = splitName(name);
  const file = path.join(process.env.PLUMBLINE_CRDS, `${group}_${plural}.yaml`);
  if (!existsSync(file)) throw new Error(`PLUMBLINE_CRDS is set, but ${file} does not exist.`);
  const crd: any = YAML.loadAll(readFileSync(file, "utf8")).find(Boolean);
  // A conversion webhook's Service would lead nowhere.
  delete crd.spec.conversion;
  return crd;
}

function splitName(name: string): [plural: string, group: string] {
  return [name.slice(0, name.indexOf(".")), name.slice(name.indexOf(".") + 1)];
}
