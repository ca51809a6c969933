import { storedRelease, type StoredRelease } from "../../helm/stored-release";
import { field, textAt, type Fields } from "../../kube/object";
import { HELM_RELEASE_TYPE } from "../../kube/pulumi-provider";
import { openProperties, withoutProviderKeys } from "../../sources/stack/properties";

/** A `helm.v3.Release` as the engine's state has it, which is without its options. */
export function releaseIn(resource: Fields | undefined): StoredRelease | undefined {
  if (resource?.type !== HELM_RELEASE_TYPE) return undefined;
  const { value: outputs, secrets } = openProperties(withoutProviderKeys(resource.outputs));
  // The provider stores these inputs as one secret. The outputs say which of them are.
  const { value: inputs } = openProperties(field(resource.outputs, "__inputs"));
  const [namespace, name] = [textAt(outputs, "namespace"), textAt(outputs, "name")];
  if (!namespace || !name) return undefined;
  return { ...storedRelease({ namespace, name }, inputs, secrets, outputs), ignoreChanges: [], protect: false };
}
