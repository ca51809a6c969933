import * as pulumi from "@pulumi/pulumi";
import { Pod as KubernetesPod } from "@pulumi/kubernetes/core/v1";
import type { Explained } from "../../drift/result";
import type { KubeObject } from "../../kube/object";
import type { EffectiveResources } from "../../limits/effective";
import { failingFast } from "../../pulumi/failing-fast";
import { asSecretAs } from "../../pulumi/inputs";
import { unknownValue } from "../../pulumi/outputs";
import { isMocked } from "../../pulumi/run";
import { checkArguments } from "../common/arguments";
import { childOptions } from "../common/children";
import { limitRangeResources } from "../common/limit-ranges";
import { checkAdmission, refuseCreation, type Admission } from "./admission";
import type { PodArgs } from "./args";
import { earlierRanges } from "../common/earlier-ranges";
import { injectedBeyond } from "./injected";
import { splitOptions, type PodOptions } from "./options";
import { effectiveOutput } from "./outputs";
import { expandSpec } from "./pod-spec";
import { podCheck } from "./validate";

/** A Pod that is guarded against drift, knows its namespace's LimitRanges, and plans only what the server will do. */
export class Pod extends pulumi.ComponentResource {
  /** The child resource. */
  readonly pod: KubernetesPod;
  /** The Pod's name in the cluster. */
  readonly name: pulumi.Output<string>;
  /** The namespace that the Pod is in. */
  readonly namespace: pulumi.Output<string>;
  /** What the cluster added to the Pod, and why. */
  readonly injected: pulumi.Output<Explained[]>;
  /** The requests and limits that each container gets, their sources, and the QoS class. Known in a preview. */
  readonly effectiveResources: pulumi.Output<EffectiveResources>;

  constructor(name: string, args: PodArgs, opts: PodOptions = {}) {
    const options = splitOptions(opts);
    super("plumbline:index:Pod", name, {}, options.component);

    const subject = `Pod ${JSON.stringify(name)}`;
    const checked = checkArguments(subject, { ...args, name: args?.name ?? name }, podCheck);
    const { name: podName, namespace, labels, annotations, limitRanges, limitCheck, ...specArgs } = checked;
    const spec = expandSpec(specArgs);
    const { provider } = options.child;
    const candidate = {
      name: podName,
      namespace,
      spec,
      limitRanges,
      limitCheck,
      provider,
      earlier: earlierRanges(this),
    };
    const admission = failingFast(() => checkAdmission(this, subject, candidate));

    const own = {
      // Waiting here keeps a Pod that would be rejected from being registered, and so the old one from being deleted.
      dependsOn: admission.then(() => limitRangeResources(limitRanges)),
      transforms: isMocked() ? [] : [refuseCreation(this, admission)],
    };
    const metadata = { name: podName, namespace, labels, annotations };
    const child = childOptions(this, pulumi.mergeOptions(options.child, own), { imageInPlace: true });
    this.pod = new KubernetesPod(name, { metadata, spec }, child);

    // One secret annotation makes all of the child's metadata secret, though its name is not.
    this.name = asSecretAs(podName, this.pod.metadata.name);
    this.namespace = asSecretAs(namespace, this.pod.metadata.namespace);
    this.injected = injectedOutput(this.pod, admission);
    this.effectiveResources = effectiveOutput(admission);
    this.registerOutputs({
      name: this.name,
      namespace: this.namespace,
      injected: this.injected,
      effectiveResources: this.effectiveResources,
    });
  }
}

/** It has paths and reasons but no values, so a secret variable does not make it secret. A secret name does. */
function injectedOutput(pod: KubernetesPod, admission: Promise<Admission>): pulumi.Output<Explained[]> {
  const live = pulumi.output({ apiVersion: "v1", kind: "Pod", metadata: pod.metadata, spec: pod.spec });
  const result = admission.then(({ secret, spec, limitRanges }) => {
    const injected = live.apply((object) => {
      // A preview that made no dry run only echoes the inputs.
      if (pulumi.runtime.isDryRun() && !object.metadata?.uid) return unknownValue<Explained[]>();
      return injectedBeyond(spec, object as KubeObject, limitRanges);
    });
    return secret ? injected : pulumi.unsecret(injected);
  });
  return pulumi.output(result);
}
