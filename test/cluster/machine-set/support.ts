import { setTimeout as sleep } from "node:timers/promises";
import { ignoring } from "../../../dev/cluster/api";
import { testCluster } from "../../support/cluster";
import { hasUpstreamCrds, installCrd, installCrds, schemalessCrd } from "../../support/crds";
import { type Outcome, Stack, type StackOptions } from "../../support/stack";

const cluster = testCluster();

export const kinds = {
  revision: { apiVersion: "cluster.x-k8s.io/v1beta2", kind: "MachineSet" },
  deployment: { apiVersion: "cluster.x-k8s.io/v1beta2", kind: "MachineDeployment" },
  machine: { apiVersion: "cluster.x-k8s.io/v1beta2", kind: "Machine" },
  template: { apiVersion: "infrastructure.cluster.x-k8s.io/v1beta2", kind: "AWSMachineTemplate" },
  awsMachine: { apiVersion: "infrastructure.cluster.x-k8s.io/v1beta2", kind: "AWSMachine" },
  shiftSet: { apiVersion: "machine.openshift.io/v1beta1", kind: "MachineSet" },
  shiftMachine: { apiVersion: "machine.openshift.io/v1beta1", kind: "Machine" },
};
export type Kind = keyof typeof kinds;

/** A bootstrap provider whose version a reference does not tell. */
export const JOIN = { apiGroup: "bootstrap.example.com", kind: "JoinConfigTemplate" };

export const warnings = ({ diagnostics }: Outcome, text: string) =>
  diagnostics
    .filter(({ severity, message }) => severity === "warning" && message.includes(text))
    .map(({ message }) => message);

function withScale(crd: any) {
  crd.spec.versions[0].subresources.scale = {
    specReplicasPath: ".spec.replicas",
    statusReplicasPath: ".status.replicas",
  };
  return crd;
}

export async function installMachineCrds() {
  // A stand-in that is already there is kept, so this one, which can be scaled, goes first.
  if (!hasUpstreamCrds)
    await installCrd(
      cluster,
      withScale(schemalessCrd("machinedeployments.cluster.x-k8s.io", "MachineDeployment", ["v1beta2", "v1beta1"])),
    );
  await Promise.all([
    installCrds(cluster, [
      "clusters.cluster.x-k8s.io",
      "machinedeployments.cluster.x-k8s.io",
      "machinesets.cluster.x-k8s.io",
      "machines.cluster.x-k8s.io",
      "awsmachinetemplates.infrastructure.cluster.x-k8s.io",
    ]),
    installCrd(cluster, schemalessCrd(`joinconfigtemplates.${JOIN.apiGroup}`, JOIN.kind, ["v1alpha7"])),
    installCrd(cluster, schemalessCrd("awsmachines.infrastructure.cluster.x-k8s.io", "AWSMachine", ["v1beta2"])),
    installCrd(cluster, withScale(schemalessCrd("machinesets.machine.openshift.io", "MachineSet", ["v1beta1"]))),
    installCrd(cluster, schemalessCrd("machines.machine.openshift.io", "Machine", ["v1beta1"])),
  ]);
}

export const zones = (letters: string) => [...letters].map((letter) => `us-east-1${letter}`);

export const release = (version: string, ami = `ami-${version}`) => ({
  version,
  vmImages: { awsVMImages: { regionAMIs: [{ region: "us-east-1", ami }] } },
});

export const shift = { api: "openshift", subnet: { filters: [{ name: "tag:Name", values: ["a"] }] }, bootstrap: null };

/** A namespace with a Cluster and its bootstrap data, a stack of `pools.ts`, and the part of the controllers. */
export class Fleet {
  private constructor(
    readonly namespace: string,
    readonly stack: Stack,
  ) {}

  static async create(options: StackOptions = {}): Promise<Fleet> {
    await installMachineCrds();
    const namespace = await cluster.namespace("pools");
    const named = (name: string) => ({ metadata: { name, namespace } });
    await Promise.all([
      cluster.create({ ...kinds.deployment, kind: "Cluster", ...named("shop"), spec: { paused: false } }),
      cluster.create({ apiVersion: `${JOIN.apiGroup}/v1alpha7`, kind: JOIN.kind, ...named("join") }),
      cluster.create({ apiVersion: "v1", kind: "Secret", ...named("worker-user-data") }),
    ]);
    const config = { "kubernetes:namespace": namespace, namespace };
    return new Fleet(namespace, await Stack.create({ file: "test/cluster/machine-set/pools.ts", config, ...options }));
  }

  preview = (pools: object, ...args: string[]) =>
    this.stack.preview({ config: { pools: JSON.stringify(pools) }, args });
  up = (pools: object, ...args: string[]) => this.stack.up({ config: { pools: JSON.stringify(pools) }, args });

  get = (kind: Kind, name: string) => cluster.get({ ...kinds[kind], namespace: this.namespace, name });
  list = (kind: Kind) => cluster.list({ ...kinds[kind], namespace: this.namespace });
  sets = async () => [...(await this.list("deployment")), ...(await this.list("shiftSet"))];

  /** Each set's `replicas`, by its name without the region. */
  async sizes(): Promise<Record<string, number>> {
    const short = (name: string) => name.replace("us-east-1", "");
    return Object.fromEntries((await this.sets()).map(({ metadata, spec }) => [short(metadata.name), spec.replicas]));
  }

  /** Writes the status of a set that has all its machines. */
  private async report(set: any): Promise<void> {
    const { apiVersion, metadata, spec } = set;
    const replicas = spec.replicas ?? 1;
    const counts = { replicas, readyReplicas: replicas, availableReplicas: replicas };
    const upToDate = apiVersion === kinds.deployment.apiVersion && { upToDateReplicas: replicas };
    const status = { observedGeneration: metadata.generation, ...counts, ...upToDate };
    await cluster.patch(set, { status }, { fieldManager: "manager", subresource: "status" });
  }

  async reportAll(): Promise<void> {
    await Promise.all((await this.sets()).map((set) => this.report(set).catch(ignoring(404))));
  }

  /** Gives every set its machines for as long as a run lasts. */
  async withController<T>(run: Promise<T>): Promise<T> {
    const ended = run.then(() => true);
    while (!(await Promise.race([ended, sleep(300, false)]))) await this.reportAll();
    return run;
  }
}
