import type * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { asSecretAs } from "../../pulumi/inputs";
import { clusterOf } from "../../pulumi/run";
import { checkArguments } from "../common/arguments";
import { providerOf } from "../common/children";
import { earlierRanges } from "../common/earlier-ranges";
import type { ManifestChild } from "../common/manifest-child";
import type { SparkHistoryServerArgs } from "./args";
import { Children } from "./children";
import type { ServerContext } from "./context";
import { argsFromManifest } from "./from-manifest";
import { providerNamespace } from "./lookups";
import { changesLogs } from "./render-properties";
import { destinationRuleSpec, envoyFilterSpec, httpRouteSpec, urlOf, virtualServiceSpec } from "./render-routes";
import { resolve } from "./resolve";
import { DEFAULT_REPLICAS, locationOf, routingOf, type SparkHistoryServerSpec } from "./spec";
import { sparkHistoryServerCheck } from "./validate";
import { warnOfMissing, warnOfRoute } from "./warnings";

export interface SparkManifestOptions extends pulumi.ComponentResourceOptions {
  /**
   * Arguments to set over the manifest's, such as `adopt` or `namespace`.
   * @default none
   */
  args?: Partial<SparkHistoryServerArgs>;
}

/** Spark's history server, with its route and its access to the event logs. It needs no controller. */
export class SparkHistoryServer extends pulumi.ComponentResource {
  /** Where the UI is. It is a path alone while the host is not known: see `publicUrl`. */
  readonly url: pulumi.Output<string>;
  /** The main arguments, with their defaults filled in. */
  readonly spec: pulumi.Output<SparkHistoryServerSpec>;
  /** The `spark.eventLog.*` properties that make a job appear in this server. */
  readonly eventLogConf: pulumi.Output<Record<string, string>>;
  /** The Pods that serve the UI. */
  readonly deployment: k8s.apps.v1.Deployment;
  /** The Service on port 18080. */
  readonly service: k8s.core.v1.Service;
  /** With routing by Istio. */
  readonly virtualService?: ManifestChild;
  /** With routing by Istio, unless it is turned off. */
  readonly envoyFilter?: ManifestChild;
  /** With routing by Istio and several replicas. */
  readonly destinationRule?: ManifestChild;
  /** With routing by Gateway API. */
  readonly httpRoute?: ManifestChild;
  /** With routing by Ingress. */
  readonly ingress?: k8s.networking.v1.Ingress;
  /** With several replicas: the one Pod that deletes and compacts logs. */
  readonly cleanerDeployment?: k8s.apps.v1.Deployment;
  /** With several replicas. */
  readonly podDisruptionBudget?: k8s.policy.v1.PodDisruptionBudget;
  /** When some of `sparkConf` stays off the command line. */
  readonly configSecret?: k8s.core.v1.Secret;
  /** With `kubeflowEditorRole`. */
  readonly editorRole?: k8s.rbac.v1.ClusterRole;

  /**
   * A server from a `platform.kubesoup.io/v1` manifest, as an object or as YAML text.
   * The component takes the manifest's name unless one comes first.
   */
  static fromManifest(manifest: object | string, opts?: SparkManifestOptions): SparkHistoryServer;
  static fromManifest(name: string, manifest: object | string, opts?: SparkManifestOptions): SparkHistoryServer;
  static fromManifest(...given: unknown[]): SparkHistoryServer {
    // A manifest's text has a line break or starts with a brace, and a name has neither.
    const named = typeof given[0] === "string" && given[1] !== undefined && !/\n|^\s*\{/.test(given[0]);
    const [manifest, { args, ...opts } = {}] = given.slice(named ? 1 : 0) as [object | string, SparkManifestOptions?];
    const fromManifest = argsFromManifest(manifest);
    return new SparkHistoryServer(named ? String(given[0]) : fromManifest.name, { ...fromManifest, ...args }, opts);
  }

  constructor(name: string, args: SparkHistoryServerArgs, opts?: pulumi.ComponentResourceOptions) {
    super("plumbline:index:SparkHistoryServer", name, {}, opts);
    const context: ServerContext = {
      component: this,
      subject: `SparkHistoryServer ${JSON.stringify(name)}`,
      cluster: () => clusterOf(providerOf(this)),
      dependsOn: [opts?.dependsOn ?? []].flat(),
      earlierRanges: earlierRanges(this),
    };
    const identity = { name: args?.name ?? name, namespace: args?.namespace ?? providerNamespace(context) };
    const checked = checkArguments(context.subject, { ...args, ...identity }, sparkHistoryServerCheck);
    const resolved = resolve(context, name, checked);
    const children = new Children(context, name, checked, resolved);
    const several = (checked.replicas ?? DEFAULT_REPLICAS) > 1;

    if (resolved.keysInSecret.length > 0) this.configSecret = children.secret();
    this.deployment = children.deployment(this.configSecret ? [this.configSecret] : []);
    this.service = children.service();
    // It waits for the rollout, after which no serving Pod cleans any more.
    if (several && changesLogs(checked)) this.cleanerDeployment = children.cleaner([this.deployment]);
    if (several) this.podDisruptionBudget = children.disruptionBudget();

    const routing = routingOf(checked);
    if (routing === "istio") {
      const apiVersion = `networking.istio.io/${checked.istio?.version ?? "v1"}`;
      const filter = { apiVersion: "networking.istio.io/v1alpha3", kind: "EnvoyFilter" };
      this.virtualService = children.routeObject({ apiVersion, kind: "VirtualService" }, virtualServiceSpec);
      if (checked.istio?.envoyFilter !== false) this.envoyFilter = children.routeObject(filter, envoyFilterSpec);
      if (several)
        this.destinationRule = children.routeObject({ apiVersion, kind: "DestinationRule" }, destinationRuleSpec);
    } else if (routing === "gatewayApi") {
      this.httpRoute = children.routeObject(
        { apiVersion: "gateway.networking.k8s.io/v1", kind: "HTTPRoute" },
        httpRouteSpec,
      );
    } else if (routing === "ingress") {
      this.ingress = children.ingress();
    }
    if (checked.kubeflowEditorRole === true) this.editorRole = children.editorRole();

    this.url = resolved.route.apply(urlOf);
    this.spec = resolved.server.apply(({ spec }) => spec);
    const directory = this.spec.apply(({ logDirectory }) => logDirectory);
    this.eventLogConf = asSecretAs(locationOf(checked), directory).apply<Record<string, string>>((dir) => ({
      "spark.eventLog.enabled": "true",
      "spark.eventLog.dir": dir,
    }));
    // The children report a failed check. From here the SDK would add a stack trace to it.
    const warn = () => [
      warnOfRoute(context, checked, resolved.route),
      warnOfMissing(context, checked, children.podSpec(false)),
    ];
    void resolved.passed.then(warn, () => undefined);
    const outputs = { url: this.url, spec: this.spec, eventLogConf: this.eventLogConf };
    this.registerOutputs(
      resolved.passed.then(
        () => outputs,
        () => ({}),
      ),
    );
  }
}
