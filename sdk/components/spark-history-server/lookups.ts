import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { failingFast } from "../../pulumi/failing-fast";
import { unknownValue } from "../../pulumi/outputs";
import { isMocked, warnOn } from "../../pulumi/run";
import { urnOf } from "../../pulumi/urns";
import { InputError, Problems } from "../../validation/problems";
import { ARTIFACT_CONFIG_MAP, readArtifactRepository, type ArtifactRepository } from "./artifact-repository";
import type { ServerContext } from "./context";
import { KUBEFLOW_GATEWAY } from "./hosts";
import * as storage from "./validate-storage";

export function providerNamespace({ cluster, subject }: ServerContext): pulumi.Output<string> {
  const namespace = failingFast(async () => {
    const found = await cluster();
    if (found !== undefined || isMocked()) return found?.defaultNamespace ?? "default";
    if (pulumi.runtime.isDryRun()) return unknownValue<string>();
    throw new InputError(subject, [{ path: "namespace", message: "is missing, and there is no cluster to ask." }]);
  });
  return pulumi.output(namespace);
}

/** True unless the cluster says that it has none. Kubeflow's editors may not read it. */
export async function mayHaveKubeflowGateway(context: ServerContext): Promise<boolean> {
  if (isMocked()) return false;
  // The URN resolves once all of `dependsOn` exists.
  await urnOf(context.component);
  const cluster = await context.cluster();
  const gateway = { apiVersion: "networking.istio.io/v1beta1", kind: "Gateway", ...KUBEFLOW_GATEWAY };
  return cluster === undefined || cluster.get(gateway).then(Boolean, () => true);
}

function noBucket(subject: string, why: string): InputError {
  return new InputError(subject, [
    { path: "bucket", message: `is missing, and ${why}. Give bucket, logDirectory or volumeClaim.` },
  ]);
}

function repositoryIn(subject: string, namespace: string, configMap: unknown): ArtifactRepository {
  const source = `ConfigMap ${namespace}/${ARTIFACT_CONFIG_MAP}`;
  const repository = readArtifactRepository(configMap);
  if (repository === undefined) throw noBucket(subject, `${source} names no S3 bucket`);
  const problems = new Problems(`${subject}, reading ${source},`);
  storage.bucket(problems, "s3.bucket", repository.bucket);
  storage.s3(problems, "s3", repository.s3);
  problems.throwIfAny();
  return repository;
}

async function readRepository(context: ServerContext, namespace: string): Promise<ArtifactRepository> {
  const { subject, component } = context;
  const source = `ConfigMap ${namespace}/${ARTIFACT_CONFIG_MAP}`;
  const preview = pulumi.runtime.isDryRun();
  const cluster = await context.cluster();
  if (cluster === undefined) {
    if (preview) return unknownValue();
    throw noBucket(subject, `there is no cluster to read ${source} from`);
  }
  const configMap = await cluster
    .get({ apiVersion: "v1", kind: "ConfigMap", namespace, name: ARTIFACT_CONFIG_MAP })
    .catch((error: Error) => Promise.reject(noBucket(subject, `${source} could not be read (${error.message})`)));
  if (configMap !== undefined) return repositoryIn(subject, namespace, configMap);

  // A user who may not read namespaces is working in one that exists.
  const namespaceIsNew = () =>
    cluster.get({ apiVersion: "v1", kind: "Namespace", name: namespace }).then(
      (found) => found === undefined,
      () => false,
    );
  if (!preview || !(context.dependsOn.length > 0 || (await namespaceIsNew()))) {
    throw noBucket(subject, `${source} does not exist`);
  }
  await warnOn(component, `${subject}: ${source} does not exist yet, so the bucket is not known.`);
  return unknownValue();
}

/** The bucket that Kubeflow has configured for a namespace. */
export function kubeflowRepository(
  context: ServerContext,
  name: string,
  namespace: string,
): pulumi.Output<ArtifactRepository> {
  if (isMocked()) {
    // Read as a resource, so that the user's mocks can supply it.
    const id = `${namespace}/${ARTIFACT_CONFIG_MAP}`;
    const { metadata, data } = k8s.core.v1.ConfigMap.get(`${name}-artifacts`, id, { parent: context.component });
    return pulumi.output({ metadata, data }).apply((configMap) => repositoryIn(context.subject, namespace, configMap));
  }
  // The URN resolves once all of `dependsOn` exists. As an Output it would make the result depend on every child.
  const repository = failingFast(() => urnOf(context.component).then(() => readRepository(context, namespace)));
  return pulumi.output(repository);
}
