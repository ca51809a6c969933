import { testCluster } from "../../support/cluster";
import { schemalessCrd } from "../../support/crds";
import { uniqueName } from "../../support/files";
import { deployment, namespaceNamed } from "./manifests";

const cluster = testCluster();

export const claim = (name: string) => ({
  apiVersion: "v1",
  kind: "PersistentVolumeClaim",
  metadata: { name, annotations: { "pulumi.com/skipAwait": "true" } },
  spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
});

export const inNamespace = (namespace: string, object: any) => ({
  ...object,
  metadata: { ...object.metadata, namespace },
});

/** A program of these statements. */
export const program = (...statements: string[]) => `
  import * as k8s from "@pulumi/kubernetes";
  import * as pulumi from "@pulumi/pulumi";
  import { OperatorApplication } from "pulumi-plumbline";
  ${statements.join(";\n")}`;

export const component = (name: string, args: object, options = "{}") =>
  `new OperatorApplication(${JSON.stringify(name)}, ${JSON.stringify(args)}, ${options})`;

/** The UID of each object, or "gone" for one that is deleted or on its way. */
export async function uidsOf(objects: any[]): Promise<string[]> {
  const found = await Promise.all(objects.map((object) => cluster.get(object)));
  return found.map((live) => (live && !live.metadata.deletionTimestamp ? live.metadata.uid : "gone"));
}

/** An operator in a Namespace of its own, and a Secret that someone else may put there. */
export function operatorIn(prefix: string) {
  const namespace = uniqueName(prefix);
  const group = `${namespace}.example.com`;
  const parts = {
    home: namespaceNamed(namespace),
    crd: schemalessCrd(`dials.${group}`, "Dial", ["v1"]),
    data: inNamespace(namespace, claim("data")),
    workload: inNamespace(namespace, deployment("operator")),
    dial: { apiVersion: `${group}/v1`, kind: "Dial", metadata: { name: "main", namespace } },
  };
  const theirs = { apiVersion: "v1", kind: "Secret", metadata: { name: "theirs", namespace } };
  const all = Object.values(parts);
  return { ...parts, namespace, theirs, all, args: { namespace, operator: all } };
}
