import { PULUMI_MANAGERS } from "../../kube/pulumi-provider";

/** The field managers of tools that people use by hand, in lower case. */
export const PERSON_TOOLS = [
  ...["kubectl*", "oc", "oc.exe", "k9s*", "lens", "lens-desktop", "openlens", "freelens", "headlamp*", "octant"],
  ...["dashboard", "dashboard-api", "kubernetes-dashboard*", "mozilla", "googlecloudconsole", "kubenav", "aptakube"],
  ...["skooner", "kubevious", "portainer", "kui"],
];

/** The field managers of each deploy tool. One tool is an object's deployer; to that object the others are foreign. */
export const DEPLOY_TOOLS = [
  PULUMI_MANAGERS,
  ["helm", "helm.exe"],
  ["argocd-controller", "argocd-application-controller"],
  ["kustomize-controller", "helm-controller"],
  ["Terraform", "terraform", "terraform-provider-*", "HashiCorp"],
];
