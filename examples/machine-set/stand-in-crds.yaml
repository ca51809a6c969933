# Lets a cluster without Cluster API store the example's objects. Nothing acts on them.
# Use `kubectl create`, not `apply`, so that real CRDs are never overwritten.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: machinedeployments.cluster.x-k8s.io
spec:
  group: cluster.x-k8s.io
  scope: Namespaced
  names: { kind: MachineDeployment, plural: machinedeployments }
  versions:
    - name: v1beta2
      served: true
      storage: true
      schema:
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: awsmachinetemplates.infrastructure.cluster.x-k8s.io
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names: { kind: AWSMachineTemplate, plural: awsmachinetemplates }
  versions:
    - name: v1beta2
      served: true
      storage: true
      schema:
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
