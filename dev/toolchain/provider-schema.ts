// The top-level inputs of the kinds that can be imported. As in the released provider, custom kinds have no entry.
const inputsByKind: Record<string, string[]> = {
  "core/v1:Pod": ["spec"],
  "core/v1:Service": ["spec"],
  "core/v1:Namespace": ["spec"],
  "core/v1:LimitRange": ["spec"],
  "core/v1:ResourceQuota": ["spec"],
  "core/v1:PersistentVolumeClaim": ["spec"],
  "core/v1:PersistentVolume": ["spec"],
  "core/v1:ConfigMap": ["data", "binaryData", "immutable"],
  "core/v1:Secret": ["data", "stringData", "type", "immutable"],
  "core/v1:ServiceAccount": ["automountServiceAccountToken", "imagePullSecrets", "secrets"],
  "apps/v1:Deployment": ["spec"],
  "apps/v1:StatefulSet": ["spec"],
  "apps/v1:DaemonSet": ["spec"],
  "batch/v1:Job": ["spec"],
  "batch/v1:CronJob": ["spec"],
  "autoscaling/v2:HorizontalPodAutoscaler": ["spec"],
  "policy/v1:PodDisruptionBudget": ["spec"],
  "networking.k8s.io/v1:Ingress": ["spec"],
  "networking.k8s.io/v1:NetworkPolicy": ["spec"],
  "rbac.authorization.k8s.io/v1:Role": ["rules"],
  "rbac.authorization.k8s.io/v1:ClusterRole": ["rules", "aggregationRule"],
  "rbac.authorization.k8s.io/v1:RoleBinding": ["roleRef", "subjects"],
  "rbac.authorization.k8s.io/v1:ClusterRoleBinding": ["roleRef", "subjects"],
  "apiextensions.k8s.io/v1:CustomResourceDefinition": ["spec"],
};

/** The package schema of the provider that is built from source. Import and `.get` read only the inputs' names. */
export function providerSchema(): string {
  const untyped = (names: string[]) => Object.fromEntries(names.map((name) => [name, { $ref: "pulumi.json#/Any" }]));
  const resources = Object.entries(inputsByKind).map(([kind, names]) => {
    const properties = untyped(["apiVersion", "kind", "metadata", ...names]);
    return [`kubernetes:${kind}`, { inputProperties: properties, properties }] as const;
  });
  return JSON.stringify({
    name: "kubernetes",
    provider: { inputProperties: untyped(["kubeconfig", "context", "cluster", "namespace"]) },
    resources: Object.fromEntries(resources),
  });
}
