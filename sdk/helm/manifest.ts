import { parseManifests } from "../input/manifests";
import { withHelmMarks, type ReleaseId } from "../kube/helm";
import { withValueAt, type KubeObject } from "../kube/object";
import { InputError } from "../validation/problems";
import { RecordError, type ReleaseRecord } from "./record";
import type { Revision } from "./revision";

/**
 * A revision's objects as Helm sent them, without hooks and `crds/`. Each has a namespace, as the manifest does not say
 * which kinds have none.
 */
export function objectsOf({ manifest }: ReleaseRecord, revision: Revision): KubeObject[] {
  try {
    return parseManifests(manifest, "manifest").map(({ object }) => asSent(object, revision));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new RecordError(`Helm's record ${revision.record.name} is corrupt: ${error.message}`);
  }
}

/** For each of `objectsOf`, the chart's file that it comes from, as Helm's comment above it says. */
export function templatesOf({ manifest }: ReleaseRecord): (string | undefined)[] {
  let template: string | undefined;
  const byLine = manifest.split("\n").map((line) => (template = /^# Source: (.+)/.exec(line)?.[1] ?? template));
  return parseManifests(manifest, "manifest").map(({ line }) => byLine[line - 1]);
}

function asSent(object: KubeObject, release: ReleaseId): KubeObject {
  const namespace = object.metadata.namespace || release.namespace;
  return withHelmMarks(withValueAt(object, ["metadata", "namespace"], namespace), release);
}

/** The objects of a revision's hooks, each with its hook. One that cannot be read has never run either. */
export function hookObjectsOf({ hooks }: ReleaseRecord) {
  return hooks.flatMap((hook) => {
    try {
      return parseManifests(hook.manifest, "hook").map(({ object }) => ({ ...hook, object }));
    } catch (error) {
      if (error instanceof InputError) return [];
      throw error;
    }
  });
}
