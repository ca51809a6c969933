import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import type { Fields, KindRef } from "../../kube/object";
import { PATCH_FORCE, SKIP_AWAIT } from "../../kube/pulumi-provider";
import { UNKNOWN } from "../../kube/unknown";
import { mergeMaps, readAt, type StringMap } from "../../pulumi/inputs";
import { resolveOutputs } from "../../pulumi/outputs";
import { secretChecksum } from "../common/checksums";
import { childOptions } from "../common/children";
import { limitRangeResources } from "../common/limit-ranges";
import { manifestChild, type ManifestChild } from "../common/manifest-child";
import { adoptionOptions } from "./adoption";
import type { Named, ServerContext } from "./context";
import { PROPERTIES_FILE, renderPodSpec, servingStrategy } from "./render-pod";
import { AGGREGATE_TO_EDIT, editorRoleName, editorRules } from "./render-role";
import { ingressSpec, rewriteAnnotations, servicePorts, type Route } from "./render-routes";
import { storageLabels } from "./render-storage";
import type { Resolved } from "./resolve";
import { CLEANER_SUFFIX, CONFIG_SUFFIX, DEFAULT_REPLICAS, selectorLabels, type Server } from "./spec";

type Dependencies = pulumi.Resource[] | Promise<pulumi.Resource[]>;

const CONFIG_CHECKSUM = "plumbline/config-checksum";
const DEPLOYMENT = { apiVersion: "apps/v1", kind: "Deployment" };
const ORIGINAL_KINDS = ["Deployment", "Service", "VirtualService", "EnvoyFilter"];
/** The component's own `limitCheck` decides, whatever `guard()` says of plain workloads. */
const LIMITS_CHECKED = { refusal: async () => undefined };

/** Creates the children of one server. */
export class Children {
  private readonly kinds: KindRef[] = [];
  private readonly selector: Record<string, pulumi.Input<string>>;

  constructor(
    private readonly context: ServerContext,
    private readonly name: string,
    private readonly args: Named,
    private readonly resolved: Resolved,
  ) {
    this.selector = selectorLabels(args.name, args.namespace);
  }

  secret(): k8s.core.v1.Secret {
    const stringData = { [PROPERTIES_FILE]: this.resolved.secretFile };
    const { metadata, options } = this.prepare({ apiVersion: "v1", kind: "Secret" }, CONFIG_SUFFIX);
    return new k8s.core.v1.Secret(this.name + CONFIG_SUFFIX, { metadata, stringData }, options);
  }

  deployment(after: pulumi.Resource[]): k8s.apps.v1.Deployment {
    const { replicas = DEFAULT_REPLICAS, strategy, diskStore, sparkConf = {} } = this.args;
    const dependencies = limitRangeResources(this.args.limitRanges).then((ranges) => [...after, ...ranges]);
    const { metadata, options } = this.prepare(DEPLOYMENT, "", dependencies);
    const spec = {
      replicas,
      selector: { matchLabels: this.selector },
      strategy: pulumi
        .output({ strategy, diskStore, replicas })
        .apply((given) => servingStrategy(given, Object.keys(sparkConf))) as pulumi.Output<Fields>,
      template: this.template(this.selector, replicas > 1),
    };
    return new k8s.apps.v1.Deployment(this.name, { metadata, spec }, options);
  }

  /** Its name label differs, so neither the Service nor the serving Deployment selects its Pod. */
  cleaner(after: pulumi.Resource[]): k8s.apps.v1.Deployment {
    const selector = selectorLabels(this.suffixed(CLEANER_SUFFIX), this.args.namespace);
    const { metadata, options } = this.prepare(DEPLOYMENT, CLEANER_SUFFIX, after);
    const spec = {
      replicas: 1,
      selector: { matchLabels: selector },
      strategy: { type: "Recreate" },
      template: this.template(selector, false),
    };
    return new k8s.apps.v1.Deployment(this.name + CLEANER_SUFFIX, { metadata, spec }, options);
  }

  service(): k8s.core.v1.Service {
    const { metadata, options } = this.prepare({ apiVersion: "v1", kind: "Service" });
    const spec = { selector: this.selector, ports: servicePorts() };
    // An import stores the allocated address as an input, even after `adopt` is removed. Dropping it would replace.
    const ignoreChanges = ["spec.clusterIP"];
    // The provider would wait for an endpoint that never comes.
    const skipWait = this.args.replicas === 0 ? { [SKIP_AWAIT]: "true" } : undefined;
    const inputs = { metadata: { ...metadata, annotations: mergeMaps(skipWait, metadata.annotations) }, spec };
    return new k8s.core.v1.Service(this.name, inputs, { ...options, ignoreChanges });
  }

  disruptionBudget(): k8s.policy.v1.PodDisruptionBudget {
    const { metadata, options } = this.prepare({ apiVersion: "policy/v1", kind: "PodDisruptionBudget" });
    const spec = { maxUnavailable: 1, selector: { matchLabels: this.selector } };
    return new k8s.policy.v1.PodDisruptionBudget(this.name, { metadata, spec }, options);
  }

  ingress(): k8s.networking.v1.Ingress {
    const { route } = this.resolved;
    const { metadata, options } = this.prepare({ apiVersion: "networking.k8s.io/v1", kind: "Ingress" });
    const own = readAt(this.args.ingress, ["annotations"]) as StringMap;
    const annotations = mergeMaps(metadata.annotations, pulumi.unsecret(route.apply(rewriteAnnotations)), own);
    const inputs = { metadata: { ...metadata, annotations }, spec: route.apply(ingressSpec) };
    return new k8s.networking.v1.Ingress(this.name, inputs, options);
  }

  routeObject(kind: KindRef, render: (route: Route) => Fields): ManifestChild {
    const { metadata, extra } = this.prepare(kind);
    const manifest = { ...kind, metadata, spec: this.resolved.route.apply(render) };
    return manifestChild(this.context.component, this.name, manifest, extra);
  }

  /** Create it last: it covers the kinds made so far. */
  editorRole(): k8s.rbac.v1.ClusterRole {
    const { name, namespace, labels, annotations } = this.args;
    const metadata = {
      name: pulumi.all([name, namespace]).apply((parts) => editorRoleName(...parts)),
      labels: mergeMaps(labels, this.selector, AGGREGATE_TO_EDIT),
      annotations,
    };
    const inputs = { metadata, rules: editorRules(this.kinds) };
    return new k8s.rbac.v1.ClusterRole(
      `${this.name}-editor`,
      inputs,
      childOptions(this.context.component, { dependsOn: this.dependsOn() }),
    );
  }

  /** A Promise, since an Output would be secret as a whole for one secret in it. */
  async podSpec(reader: boolean): Promise<k8s.types.input.core.v1.PodSpec> {
    const { server, keysInSecret } = this.resolved;
    const { known } = await resolveOutputs(server);
    const spec = known === UNKNOWN ? server : renderPodSpec(this.args, known as Server, { reader, keysInSecret });
    return spec as k8s.types.input.core.v1.PodSpec;
  }

  private suffixed(suffix: string): pulumi.Input<string> {
    const { name } = this.args;
    return typeof name === "string" ? name + suffix : pulumi.concat(name, suffix);
  }

  /** No child is made until every check has passed. Failing here, not in an input, also keeps the message clean. */
  private dependsOn(after: Dependencies = []): Promise<pulumi.Resource[]> {
    return Promise.all([after, this.resolved.passed]).then(([resources]) => resources);
  }

  private prepare(kind: KindRef, suffix = "", after?: Dependencies) {
    const { name, namespace, labels, annotations, adopt } = this.args;
    this.kinds.push(kind);
    const adopted = adopt === true && suffix === "" && ORIGINAL_KINDS.includes(kind.kind);
    const metadata = {
      name: this.suffixed(suffix),
      namespace,
      labels: mergeMaps(labels, this.selector),
      // A preview's dry run comes before the controller's fields are released, and would conflict with them.
      annotations: mergeMaps(adopted ? { [PATCH_FORCE]: "true" } : undefined, annotations),
    };
    const ref = { ...kind, name: name as string, namespace: namespace as string };
    const extra = { dependsOn: this.dependsOn(after), ...(adopted ? adoptionOptions(this.context, ref) : {}) };
    return { metadata, extra, options: childOptions(this.context.component, extra, LIMITS_CHECKED) };
  }

  private template(selector: StringMap, reader: boolean): k8s.types.input.core.v1.PodTemplateSpec {
    const { name, namespace, labels, podLabels, podAnnotations, azure } = this.args;
    const { keysInSecret, secretFile } = this.resolved;
    const forStorage = azure && pulumi.unsecret(pulumi.output(azure).apply(storageLabels));
    const checksum =
      keysInSecret.length > 0 ? { [CONFIG_CHECKSUM]: secretChecksum(secretFile, { namespace, name }) } : undefined;
    return {
      metadata: {
        labels: mergeMaps(labels, forStorage, podLabels, selector),
        annotations: mergeMaps(podAnnotations, checksum),
      },
      spec: this.podSpec(reader),
    };
  }
}
