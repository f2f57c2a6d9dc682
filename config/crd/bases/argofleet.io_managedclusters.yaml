---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: managedclusters.argofleet.io
spec:
  group: argofleet.io
  names:
    categories:
    - argofleet
    kind: ManagedCluster
    listKind: ManagedClusterList
    plural: managedclusters
    shortNames:
    - amc
    singular: managedcluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.server
      name: Server
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          ManagedCluster registers a cluster with Argo CD, under an account of its own.
          Its labels reach the cluster Secret, and WorkloadApps select it by them.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec describes the cluster.
            properties:
              connection:
                description: Connection says how to reach the cluster.
                properties:
                  inCluster:
                    description: InCluster means the cluster that the instance's Argo
                      CD runs in.
                    type: object
                  secretRef:
                    description: |-
                      SecretRef names a Secret in this namespace that holds a kubeconfig. Its
                      credential only makes Argo CD's own account, and never reaches Argo CD.
                    properties:
                      context:
                        description: 'Context of the kubeconfig to use. Default: its
                          current context, or its only one.'
                        maxLength: 4096
                        type: string
                      key:
                        description: |-
                          Key that holds the kubeconfig. Default: the first of kubeconfig, value,
                          config, admin.conf and value.yaml that is not empty.
                        maxLength: 253
                        pattern: ^[-._a-zA-Z0-9]*$
                        type: string
                      name:
                        description: Name of the Secret.
                        maxLength: 253
                        minLength: 1
                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        type: string
                    required:
                    - name
                    type: object
                type: object
                x-kubernetes-validations:
                - message: set exactly one of secretRef and inCluster
                  rule: has(self.secretRef) != has(self.inCluster)
                - message: inCluster cannot be added or removed; create a new ManagedCluster
                    instead
                  rule: has(self.inCluster) == has(oldSelf.inCluster)
              deletionPolicy:
                description: |-
                  DeletionPolicy is Unregister (the default): the cluster's Applications, its
                  cluster Secret and its account are removed, and its workloads keep running.
                enum:
                - Unregister
                type: string
              deletionTimeout:
                description: 'DeletionTimeout is how long deletion waits for a cluster
                  that does not answer. Default: 10m.'
                maxLength: 24
                type: string
                x-kubernetes-validations:
                - message: must be a duration in h, m, s or ms, such as 10m or 720h
                  rule: self.matches('^([0-9]{1,5}([.][0-9]{1,9})?(ms|s|m|h))+$')
              instanceRef:
                description: InstanceRef names the Argo CD to register with. It cannot
                  be changed.
                properties:
                  name:
                    description: Name of the ArgoCDInstance.
                    maxLength: 63
                    minLength: 1
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                  namespace:
                    description: 'Namespace of the ArgoCDInstance. Default: this resource''s
                      own.'
                    maxLength: 63
                    minLength: 1
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
                x-kubernetes-validations:
                - message: instanceRef cannot be changed; create a new resource instead
                  rule: self == oldSelf
              suspend:
                description: Suspend stops the operator from changing anything for
                  this resource.
                type: boolean
            required:
            - connection
            - instanceRef
            type: object
          status:
            default:
              observedGeneration: -1
            description: Status reports on its registration.
            properties:
              conditions:
                description: Conditions holds Ready, Reconciling and Stalled, and
                  the kind's own.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              credential:
                description: Credential describes the token that Argo CD uses.
                properties:
                  issuedAt:
                    description: IssuedAt is when the token was made.
                    format: date-time
                    type: string
                required:
                - issuedAt
                type: object
              kubernetesVersion:
                description: KubernetesVersion is the version that the cluster reports.
                maxLength: 253
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              secretName:
                description: SecretName is the cluster Secret in Argo CD's namespace.
                maxLength: 253
                type: string
              server:
                description: Server is the address at which Argo CD reaches the cluster.
                maxLength: 4096
                type: string
              serviceAccount:
                description: ServiceAccount is Argo CD's account on the cluster, as
                  namespace/name.
                maxLength: 253
                type: string
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: the name must be at most 63 characters, because it becomes a label
          rule: self.metadata.name.size() <= 63
    served: true
    storage: true
    subresources:
      status: {}
