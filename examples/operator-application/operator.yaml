# An operator's release file. The order does not matter.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: backup-operator
spec:
  selector:
    matchLabels: { app: backup-operator }
  template:
    metadata:
      labels: { app: backup-operator }
    spec:
      containers:
        - name: manager
          image: example.com/backup-operator:1.4.0
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: backups.example.com
spec:
  group: example.com
  scope: Namespaced
  names: { kind: Backup, plural: backups }
  versions:
    - name: v1
      served: true
      storage: true
      subresources: { status: {} }
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                schedule: { type: string }
            status: { type: object, x-kubernetes-preserve-unknown-fields: true }
