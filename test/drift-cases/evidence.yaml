# Controllers that no table knows, told by evidence alone, and the writers that look like them. Verdicts are model-labelled.

- id: stranger-adds-a-field
  about: A writer with no sign of being a controller adds a field.
  given: &gizmos
    - &gizmos-crd
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: gizmos.evidence.example.com}
      spec:
        group: evidence.example.com
        scope: Namespaced
        names: {kind: Gizmo, plural: gizmos}
        versions: &any
          - {name: v1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
  declared: &gizmo
    apiVersion: evidence.example.com/v1
    kind: Gizmo
    metadata: {name: app}
    spec: {size: 1, verbose: false, pause: 1500ms, grace: 0m, peers: [{host: a}]}
  then: [{merge: {spec: {zone: north}}, as: stranger-operator}]
  verdict: drift
  rule: unknown-writer
  reports: [north]

- id: status-writer-adds-a-field
  about: The writer of an object's status fills in defaults, also in a declared item of an atomic list.
  given: *gizmos
  declared: *gizmo
  then:
    - &status {merge: {status: {ready: true}}, subresource: status, as: smith}
    - {merge: {spec: {zone: north, peers: [{host: a, port: 80}]}}, as: smith}
  verdict: clean
  rule: own-controller

- id: status-writer-changes-a-field
  about: The same controller changes a declared value, which is reported and not undone unasked.
  given: *gizmos
  declared: *gizmo
  then: [*status, {merge: {spec: {size: 7, zone: north}}, as: smith}]
  verdict: drift
  rule: beyond-its-job
  reports: [size]
  ignores: [zone]

- id: controller-launders-an-item
  about: A person adds an item to an atomic list, and the controller's defaults then make it the owner of the list.
  given: *gizmos
  declared: *gizmo
  then:
    - *status
    - {patch: [{op: add, path: /spec/peers/-, value: {host: intruder}}]}
    - {merge: {spec: {peers: [{host: a, port: 80}, {host: intruder, port: 80}]}}, as: smith}
  verdict: drift
  rule: beyond-its-job
  reports: [intruder]

- id: edit-inside-a-controllers-addition
  about: A person adds a field to a struct that the controller had added.
  given: *gizmos
  declared: *gizmo
  then: [*status, {merge: {spec: {tuning: {cache: small}}}, as: smith}, {merge: {spec: {tuning: {trace: all}}}}]
  verdict: drift
  rule: person
  reports: [trace]
  ignores: [cache]
  keeps: [/spec/tuning/cache]

- id: controller-writes-back
  about: A Go controller adds its finalizer, and so drops a false and respells two durations.
  given: *gizmos
  declared: *gizmo
  then: [{merge: {metadata: {finalizers: [evidence.example.com/drain]}, spec: {verbose: null, pause: 1.5s, grace: 0s}}, as: smith}]
  verdict: clean
  rule: written-back

- id: person-drops-a-false
  about: With no controller at work, a false that is gone is an edit.
  given: *gizmos
  declared: *gizmo
  then: [{merge: {spec: {verbose: null}}}]
  verdict: drift
  rule: unrecorded
  reports: [verbose]

- id: person-adds-an-empty-list
  about: An operator may read an empty list as none, and an absent one as its default.
  given: *gizmos
  declared: *gizmo
  then: [{merge: {spec: {pools: []}}}]
  verdict: drift
  rule: person
  reports: [pools]

- id: python-operator-holds-the-finalizer
  about: An operator under its client library's name holds a finalizer, so its annotation and its default pass.
  given: *gizmos
  declared: *gizmo
  then: [{merge: {metadata: {finalizers: [evidence.example.com/drain], annotations: {handled: 'yes'}}, spec: {zone: north}}, as: OpenAPI-Generator}]
  verdict: clean
  rule: own-controller

- id: script-labels
  about: Without the finalizer, the same name is a script's.
  given: *gizmos
  declared: *gizmo
  then: [{merge: {metadata: {labels: {exposed: 'yes'}}}, as: OpenAPI-Generator}]
  verdict: drift
  rule: script
  reports: [exposed]

- id: curl-annotates
  about: An annotation that is sent with curl makes a load balancer public.
  declared: &service
    apiVersion: v1
    kind: Service
    metadata: {name: app, annotations: {service.beta.kubernetes.io/aws-load-balancer-type: external}}
    spec: {ports: [{port: 80}]}
  then: [{merge: &public {metadata: {annotations: {service.beta.kubernetes.io/aws-load-balancer-scheme: internet-facing}}}, as: curl}]
  verdict: drift
  rule: person
  reports: [internet-facing]

- id: script-annotates-under-a-declared-prefix
  about: A declared annotation with the same prefix does not invite a script.
  declared: *service
  then: [{merge: *public, as: python-requests}]
  verdict: drift
  rule: script
  reports: [internet-facing]

- id: other-deploy-tool-annotates
  about: Terraform adds the same annotation.
  declared: *service
  then: [{merge: *public, as: Terraform}]
  verdict: drift
  rule: deploy-tool
  reports: [internet-facing]

- id: stranger-annotates
  about: Most writers that leave only an annotation are controllers, so it passes unless the setting is strict.
  declared: *service
  then: [{merge: {metadata: {annotations: {seen: 'yes'}}}, as: stranger-operator}]
  verdict: clean
  rule: added-metadata

- id: lease-holder-adds-a-field
  about: A writer that renews a Lease adds a variable.
  declared: &web
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: app}
    spec: &web-spec
      replicas: 2
      paused: true
      selector: {matchLabels: {app: web}}
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1'}]}}
  then:
    - &lease
      ssa: &lock {apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: lock}, spec: {holderIdentity: one, renewTime: '2030-01-01T00:00:00.000000Z'}}
      as: warden
    - {patch: &variable [{op: add, path: /spec/template/spec/containers/0/env, value: [{name: REGION, value: north}]}], as: warden}
  verdict: clean
  rule: cluster-controller

- id: lease-holder-adds-privilege
  about: The same writer makes a container privileged, and adds a host path and a container.
  declared: *web
  then:
    - *lease
    - as: warden
      patch:
        - {op: add, path: /spec/template/spec/containers/0/securityContext, value: {privileged: true}}
        - {op: add, path: /spec/template/spec/volumes, value: [{name: root, hostPath: {path: /}}]}
        - {op: add, path: /spec/template/spec/containers/-, value: {name: extra, image: 'extra:1'}}
  verdict: drift
  rule: beyond-its-job
  reports: [privileged, hostPath, extra]

- id: lease-holder-adds-a-subject
  about: The same writer binds one more user.
  declared:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: app}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
  then: [*lease, {merge: {subjects: [{apiGroup: rbac.authorization.k8s.io, kind: User, name: intruder}]}, as: warden}]
  verdict: drift
  rule: beyond-its-job
  reports: [intruder]

- id: lease-holder-opens-a-network-policy
  about: The same writer adds a rule that admits everyone.
  declared: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: app}, spec: {podSelector: {}}}
  then: [*lease, {merge: {spec: {ingress: [{}]}}, as: warden}]
  verdict: drift
  rule: beyond-its-job
  reports: [ingress]

- id: lease-holder-renumbers-a-port
  about: A port's new number reads as a removal and an addition, and both are the controller's.
  declared: {apiVersion: v1, kind: Service, metadata: {name: app}, spec: {ports: [{name: web, port: 80, targetPort: 80}]}}
  then: [*lease, {patch: [{op: replace, path: /spec/ports/0/port, value: 8080}], as: warden}]
  verdict: drift
  rule: beyond-its-job
  reports: ['8080']

- id: lease-holder-makes-a-value-a-reference
  about: So are a variable's value and the reference that took its place.
  declared: {<<: *web, spec: {<<: *web-spec, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: 'web:1', env: [{name: HOST, value: db}]}]}}}}
  then: [*lease, {patch: [{op: replace, path: /spec/template/spec/containers/0/env/0, value: {name: HOST, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}}], as: warden}]
  verdict: drift
  rule: beyond-its-job
  reports: [fieldRef]

- id: script-leaves-a-note-under-a-declared-prefix
  about: A note of its state does not make a controller of a script that also adds a variable.
  declared: {<<: *web, metadata: {name: app, annotations: {acmecorp.com/oncall: shop}}}
  then: [{merge: {metadata: {annotations: {acmecorp.com/last-run: today}}}, as: node-fetch}, {patch: *variable, as: node-fetch}]
  verdict: drift
  rule: beyond-its-job
  reports: [REGION]

- id: library-name-renews-a-lease-close-by
  about: A client library's name renews a Lease in the same namespace, so there it is an operator's.
  declared: *web
  then: [{ssa: *lock, as: kr8s}, {patch: *variable, as: kr8s}]
  verdict: clean
  rule: cluster-controller

- id: status-writer-of-another-object
  about: A writer with no Lease writes the status of another object, and adds a variable to this one.
  given: [*gizmos-crd, *gizmo]
  declared: *web
  then:
    - {ssa: {apiVersion: evidence.example.com/v1, kind: Gizmo, metadata: {name: app}, status: {ready: true}}, subresource: status, as: steward}
    - {patch: *variable, as: steward}
  verdict: clean
  rule: cluster-controller

- id: invited-by-name-fills-a-secret
  about: An annotation under a copier's name asks it to replace the placeholder in a pull secret.
  declared: &pull-secret
    apiVersion: v1
    kind: Secret
    metadata: {name: app, annotations: {copycat.example.com/mirror-from: shared/registry}}
    type: kubernetes.io/dockerconfigjson
    stringData: {.dockerconfigjson: '{}'}
  then: [{merge: &filled {stringData: {.dockerconfigjson: '{"auths":{}}'}}, as: copycat}]
  verdict: clean
  rule: invited-controller

- id: uninvited-fills-a-secret
  about: Another writer does the same.
  declared: *pull-secret
  then: [{merge: *filled, as: stranger-operator}]
  verdict: drift
  rule: unknown-writer
  reports: [dockerconfigjson]

- id: invited-for-another-job
  about: A controller that is asked to scale changes the image too.
  declared: {<<: *web, metadata: {name: app, annotations: {dozer.example.com/sleep-at: '22:00'}}}
  then: [{patch: [{op: replace, path: /spec/replicas, value: 1}, {op: replace, path: /spec/template/spec/containers/0/image, value: 'web:2'}], as: dozer}]
  verdict: drift
  rule: beyond-its-job
  reports: ['web:2']
  ignores: [replicas]

- id: owner-label-invites-nobody
  about: A company's label that only describes the object does not invite that company's tool.
  declared: {<<: *web, metadata: {name: app, labels: {acme.com/team: shop}}}
  then: [{patch: *variable, as: acme-cli}]
  verdict: drift
  rule: unknown-writer
  reports: [REGION]

- id: stranger-scales
  about: An unknown writer scales, and nothing that scales is found.
  declared: *web
  then: [&scale {merge: {spec: {replicas: 5}}, subresource: scale, as: bellows}]
  verdict: drift
  rule: unknown-writer
  reports: [replicas]

- id: first-replicas-left-to-an-autoscaler
  about: The declaration leaves out the replicas with which kubectl created the object, as an export does beside an autoscaler.
  given: [{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: app}, spec: {maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: app}}}]
  declared: {<<: *web, spec: {<<: *web-spec, replicas: null}}
  then: [{recreate: declared, patch: [{op: add, path: /spec/replicas, value: 3}], as: kubectl-create}]
  verdict: clean
  rule: autoscaler

- id: custom-autoscaler-scales
  about: The same write, where a custom autoscaler targets the Deployment.
  given:
    - apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: tidescalers.evidence.example.com}
      spec: {group: evidence.example.com, scope: Namespaced, names: {kind: TideScaler, plural: tidescalers}, versions: *any}
    - {apiVersion: evidence.example.com/v1, kind: TideScaler, metadata: {name: tide}, spec: {scaleTargetRef: {kind: Deployment, name: app}}}
  declared: *web
  then: [*scale]
  verdict: clean
  rule: targeted

- id: paused-keda-at-zero
  about: KEDA takes a Deployment to zero, which leaves no writer, and has no HorizontalPodAutoscaler while it is paused.
  given:
    - &scaled-objects {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: scaledobjects.keda.sh}, spec: {group: keda.sh, scope: Namespaced, names: {kind: ScaledObject, plural: scaledobjects}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}
    - {apiVersion: keda.sh/v1, kind: ScaledObject, metadata: {name: app, annotations: {autoscaling.keda.sh/paused-replicas: '0'}}, spec: &from-one {minReplicaCount: 1, scaleTargetRef: {name: app}}}
  declared: *web
  then: [{merge: {spec: {replicas: 0}}, subresource: scale, as: keda}]
  verdict: clean
  rule: targeted

- id: zero-below-kedas-minimum
  about: A person scales to zero, where KEDA never goes.
  given: [*scaled-objects, {apiVersion: keda.sh/v1, kind: ScaledObject, metadata: {name: app}, spec: *from-one}]
  declared: *web
  then: [{kubectl: scale deployment app --replicas=0}]
  verdict: drift
  rule: unrecorded
  reports: [replicas]

- id: secret-filled-for-a-custom-resource
  about: A custom resource names a Secret as its destination, and its controller replaces a declared value there.
  given:
    - apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: lockersecrets.locker.example.com}
      spec: {group: locker.example.com, scope: Namespaced, names: {kind: LockerSecret, plural: lockersecrets}, versions: *any}
    - {apiVersion: locker.example.com/v1, kind: LockerSecret, metadata: {name: login}, spec: {destination: {name: app}}}
  declared: {apiVersion: v1, kind: Secret, metadata: {name: app}, stringData: {password: placeholder}}
  then: [{merge: {stringData: {password: from-the-locker}}, as: locker-sync}]
  verdict: clean
  rule: targeted
  hides: [from-the-locker]

- id: another-stack-patches
  about: Another Pulumi resource applies one more key.
  declared: {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {mode: live}}
  then: [{ssa: {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {extra: theirs}}, as: pulumi-kubernetes-5e6f7a8b}]
  verdict: clean
  rule: other-resource

- id: probe-with-a-zero-removed
  about: The server never stores the zero, so the applier still owns it after the probe is gone.
  declared:
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: app}
    spec:
      replicas: 0
      selector: {matchLabels: {app: app}}
      template:
        metadata: {labels: {app: app}}
        spec:
          containers: [{name: app, image: "web:1", readinessProbe: {httpGet: {port: 80}, initialDelaySeconds: 0}}]
  then: [{patch: [{op: remove, path: /spec/template/spec/containers/0/readinessProbe}]}]
  verdict: drift
  rule: unrecorded
  reports: [readinessProbe]
