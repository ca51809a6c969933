import { remembered } from "../../../kube/lookup";
import { leavesOf, textAt, valueAt, type KubeObject } from "../../../kube/object";
import { fieldPathOf } from "../../../kube/path";
import { annotations, inTemplate, labels, type KnownController, type WriteContext } from "../known-write";

const ROLLOUTS = ["rollouts-controller", "argo-rollouts", "gatewayapi-plugin*", "gatewayAPI"];
const FLAGGER = ["flagger"];
const KAPP_LABELS = labels("kapp.k14s.io/app", "kapp.k14s.io/association");

/** Controllers that deploy, and that shift traffic between versions. */
export const DELIVERY: KnownController[] = [
  {
    id: "flagger-workload",
    reason: "progressive delivery",
    paths: ["spec.replicas", ...inTemplate(['spec.nodeSelector["flagger.app/scale-to-zero"]'])],
    fieldManagers: FLAGGER,
    overwrites: true,
  },
  {
    id: "flagger-service",
    reason: "progressive delivery",
    kinds: ["Service"],
    paths: ["spec.selector", "spec.ports"],
    fieldManagers: FLAGGER,
    overwrites: true,
  },
  {
    id: "flagger-ports",
    reason: "progressive delivery",
    kinds: ["Service"],
    paths: ["spec.ports"],
    overwrites: true,
    // A removal names nobody. Flagger keeps the ports of a Service whose selector it has set.
    when: ({ difference, managers }) =>
      difference.change === "removed" &&
      managers.some(
        ({ name, entry }) => FLAGGER.includes(name) && valueAt(entry.fieldsV1, ["f:spec", "f:selector"]) !== undefined,
      ),
  },
  {
    id: "flagger-routes",
    reason: "progressive delivery",
    // It writes the whole spec of a route that has the name of the Canary's Service.
    kinds: [
      "VirtualService.networking.istio.io",
      "HTTPRoute.gateway.networking.k8s.io",
      "HTTPProxy.projectcontour.io",
      "TrafficSplit.split.smi-spec.io",
      "TraefikService.traefik.*",
      "RouteTable.gateway.solo.io",
      "TrafficRoute.kuma.io",
      "*.appmesh.k8s.aws",
    ],
    paths: ["spec"],
    fieldManagers: FLAGGER,
    overwrites: true,
  },
  {
    id: "flagger-knative",
    reason: "progressive delivery",
    kinds: ["Service.serving.knative.dev"],
    paths: ["spec.traffic"],
    fieldManagers: FLAGGER,
    overwrites: true,
  },
  {
    id: "rollouts-revision",
    reason: "progressive delivery",
    paths: [
      ...["spec.selector.rollouts-pod-template-hash", "spec.subsets[*].labels.rollouts-pod-template-hash"],
      ...["spec.podSelector.matchLabels.rollouts-pod-template-hash", "spec.replicas"],
    ],
    fieldManagers: ROLLOUTS,
    overwrites: true,
  },
  {
    id: "rollouts-routes",
    reason: "progressive delivery",
    // These lists are atomic, so the controller's next write makes it the owner of everyone's changes in them.
    paths: ["spec.http", "spec.tls", "spec.tcp", "spec.rules", "spec.backends"],
    fieldManagers: ROLLOUTS,
    overwrites: true,
    when: (context) => context.difference.path.at(-1) === "weight" || isCanaryRoute(context),
  },
  {
    id: "rollouts-weights",
    reason: "progressive delivery",
    kinds: ["TraefikService.traefik.*", "VirtualRouter.appmesh.k8s.aws"],
    paths: ["spec.weighted.services[*].weight", "spec.routes[*].*.action.weightedTargets[*].weight"],
    fieldManagers: ROLLOUTS,
    overwrites: true,
  },
  {
    id: "rollouts-alb-action",
    reason: "progressive delivery",
    kinds: ["Ingress.networking.k8s.io"],
    paths: annotations("*/actions.*"),
    fieldManagers: ROLLOUTS,
    overwrites: true,
  },
  {
    id: "kapp",
    reason: "kapp's bookkeeping",
    paths: [
      ...annotations("kapp.k14s.io/identity", "kapp.k14s.io/original*"),
      ...KAPP_LABELS,
      ...inTemplate(KAPP_LABELS),
      ...KAPP_LABELS.map((path) => `spec.jobTemplate.spec.template.${path}`),
      ...['spec.selector["kapp.k14s.io/app"]', 'spec.selector.matchLabels["kapp.k14s.io/app"]'],
    ],
  },
  {
    id: "argocd-empty-source",
    reason: "Argo CD drops a block of options that sets none",
    kinds: ["Application.argoproj.io"],
    paths: ["spec.source", "spec.sources[*]"].flatMap((source) => [`${source}.directory`, `${source}.kustomize`]),
    overwrites: true,
    when: ({ difference: { change, declared } }) =>
      change === "removed" && !/true|:"[^"]|\[[^\]]/.test(JSON.stringify(declared)),
  },
];

/** The Service of an experiment ends in its revision, its step and its template's name. */
const EXPERIMENT = /-\d+-\d+-[a-z\d-]+$/;

/** Whether an added route leads only where the declaration already does, or to a canary's own backend. */
function isCanaryRoute({ difference: { change, path, live }, declared }: WriteContext): boolean {
  if (change !== "added" || typeof path.at(-1) === "string") return false;
  // The AWS load balancer takes such a path's backend from an annotation.
  if (textAt(live, "backend", "service", "port", "name") === "use-annotation") return true;
  const known = declaredBackends(declared);
  return backendsIn(live, fieldPathOf(path)).every((name) => known.has(name) || EXPERIMENT.test(name));
}

const declaredBackends = remembered(({ spec }: KubeObject) => new Set(backendsIn(spec, "spec")));

function backendsIn(value: unknown, within: string): string[] {
  return leavesOf(value)
    .filter(([at]) => /(\.(host|destination)|(backendRefs?|service)\.name)$/.test(`${within}.${fieldPathOf(at)}`))
    .map(([, name]) => name);
}
