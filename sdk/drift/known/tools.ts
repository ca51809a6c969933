import { PULUMI_MANAGERS } from "../../kube/pulumi-provider";

/** The field managers of tools that people use by hand, in lower case. */
export const PERSON_TOOLS = [
  ...["kubectl*", "oc", "oc.exe", "k9s*", "lens", "lens-desktop", "openlens", "freelens", "headlamp*", "octant"],
  ...["dashboard", "dashboard-api", "kubernetes-dashboard*", "mozilla", "googlecloudconsole", "kubenav", "aptakube"],
  ...["skooner", "kubevious", "portainer", "kui", "argocd-server", "argocd", "flux", "velero"],
  ...["curl", "wget", "httpie", "postmanruntime", "insomnia"],
];

/**
 * Names that people and operators share, in lower case. Most are what a client library sends unless it is given a name.
 * Rancher's server and agent also pass on the edits of its web console.
 */
export const SCRIPT_NAMES = [
  ...[
    "openapi-generator",
    "swagger-codegen",
    "python",
    "python-*",
    "pykube*",
    "new-pykube",
    "kr8s",
    "lightkube",
    "go-http-client",
  ],
  ...["node", "node-fetch", "undici", "axios", "got *", "bun", "deno", "ruby", "rest-client", "faraday*", "http.rb"],
  ...["java", "java-http-client", "okhttp", "apache-httpclient", "fabric8*", "kubernetes java client", "unknown"],
  ...["kubernetes-csharp", "rancher", "agent"],
];

/** The field managers of each deploy tool. One tool is an object's deployer; to that object the others are foreign. */
export const DEPLOY_TOOLS = [
  PULUMI_MANAGERS,
  ["helm", "helm.exe"],
  ["argocd-controller", "argocd-application-controller"],
  ["kustomize-controller", "helm-controller"],
  ["Terraform", "terraform", "terraform-provider-*", "HashiCorp"],
  ["eksctl"],
];

/** Controllers that have no job in the table, and would write again, or break something, if their work were undone. */
export const OTHER_CONTROLLERS = [
  ...["argocd-controller", "argocd-application-controller", "kustomize-controller", "helm-controller"],
  ...["eks", "vpcLambda", "kube-webhook-certgen", "kopf"],
];

/** kubectl's commands that make a new object and change none. */
export const CREATING_TOOLS = ["create", "run", "expose", "autoscale"].map((command) => `kubectl-${command}`);

/** kubectl's commands that change an object and make none. */
export const EDITING_TOOLS = ["edit", "patch", "label", "annotate", "set", "rollout", "taint", "last-applied"].map(
  (command) => `kubectl-${command}`,
);

/** The field managers of a cluster's own programs, beside the controller manager, and of what installs them. */
export const CONTROL_PLANE = [
  ...["kube-apiserver", "api-priority-and-fairness-config-producer-*", "kube-scheduler", "kubelet"],
  ...["cloud-controller-manager", "kubeadm", "deploy@*", "rke2"],
];

/** The labels and annotations of deploy tools that run kubectl, and so write under a person's name. */
export const MARKS_OF_KUBECTL_RUNNERS = {
  "addonmanager.kubernetes.io/mode": "the add-on manager",
  "moniker.spinnaker.io/application": "Spinnaker",
  "tanka.dev/environment": "Tanka",
};
