// Facts about a set or a Machine of either API. The object may be live, stored, or declared with unknown values.
import { groupOf, textAt, type KindRef, type KubeObject } from "../../kube/object";
import { KEYS } from "./keys";
import { peek } from "./partly-known";

const CLUSTER_API = "cluster.x-k8s.io/v1beta2";
const OPENSHIFT = "machine.openshift.io/v1beta1";
const INFRASTRUCTURE = "infrastructure.cluster.x-k8s.io/v1beta2";

export const KINDS = {
  cluster: { apiVersion: CLUSTER_API, kind: "Cluster" },
  deployment: { apiVersion: CLUSTER_API, kind: "MachineDeployment" },
  /** What a MachineDeployment makes for each revision of its template. */
  revision: { apiVersion: CLUSTER_API, kind: "MachineSet" },
  machine: { apiVersion: CLUSTER_API, kind: "Machine" },
  template: { apiVersion: INFRASTRUCTURE, kind: "AWSMachineTemplate" },
  awsMachine: { apiVersion: INFRASTRUCTURE, kind: "AWSMachine" },
  openShiftSet: { apiVersion: OPENSHIFT, kind: "MachineSet" },
  openShiftMachine: { apiVersion: OPENSHIFT, kind: "Machine" },
} as const;

/** Undefined for a value that is absent or unknown. */
export function countIn(value: unknown, ...keys: string[]): number | undefined {
  const found = peek(value, ...keys);
  return typeof found === "number" ? found : undefined;
}

export function isOpenShift(object: KindRef): boolean {
  return object.apiVersion === OPENSHIFT;
}

function keysFor(object: KindRef) {
  return KEYS[isOpenShift(object) ? "openshift" : "cluster-api"];
}

/** A Machine's spec, or that of a set's or a template's machines. */
export function machineSpecOf(object: KubeObject | undefined): unknown {
  return peek(object, "spec", "template", "spec") ?? peek(object, "spec");
}

export function clusterNameOf(object: KubeObject): string | undefined {
  return textAt(object, "metadata", "labels", keysFor(object).cluster);
}

export function zoneOf(object: KubeObject): string | undefined {
  const keys = isOpenShift(object) ? ["providerSpec", "value", "placement", "availabilityZone"] : ["failureDomain"];
  return textAt(machineSpecOf(object), ...keys);
}

export function infrastructureNameOf(object: KubeObject | undefined): string | undefined {
  return textAt(machineSpecOf(object), "infrastructureRef", "name");
}

/** The machines that an object asks for. Without `replicas`, Cluster API starts at the autoscaler's minimum. */
export function wantedMachines(object: KubeObject): number {
  const min = isOpenShift(object) ? undefined : textAt(object, "metadata", "annotations", keysFor(object).minSize);
  return countIn(object, "spec", "replicas") ?? Number(min ?? 1);
}

/** An object in the machines' namespace. Cluster API's references have no version. */
export interface Prerequisite {
  group: string;
  kind: string;
  name: string;
  /** The argument that names it. */
  argument: string;
}

/** What must exist before a machine can start, as far as its name is known. */
export function prerequisitesOf(object: KubeObject): Prerequisite[] {
  const spec = machineSpecOf(object);
  const [group, kind, name] = ["apiGroup", "kind", "name"].map((key) => textAt(spec, "bootstrap", "configRef", key));
  const secret =
    textAt(spec, "bootstrap", "dataSecretName") ?? textAt(spec, "providerSpec", "value", "userDataSecret", "name");
  const all: Partial<Prerequisite>[] = [
    { group: groupOf(KINDS.cluster), kind: "Cluster", name: textAt(spec, "clusterName"), argument: "cluster.name" },
    { group, kind, name, argument: "bootstrap.configRef" },
    { group: "", kind: "Secret", name: secret, argument: "bootstrap.dataSecretName" },
  ];
  return all.filter((each): each is Prerequisite => ![each.group, each.kind, each.name].includes(undefined));
}
