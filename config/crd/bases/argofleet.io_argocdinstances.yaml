---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: argocdinstances.argofleet.io
spec:
  group: argofleet.io
  names:
    categories:
    - argofleet
    kind: ArgoCDInstance
    listKind: ArgoCDInstanceList
    plural: argocdinstances
    shortNames:
    - aci
    singular: argocdinstance
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.version
      name: Version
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
        description: ArgoCDInstance installs Argo CD into its own namespace, and keeps
          it as described.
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
            description: Spec describes the installation.
            properties:
              config:
                additionalProperties:
                  type: string
                description: Config holds keys of argocd-cm, merged over upstream's
                  and the operator's defaults.
                maxProperties: 256
                type: object
              scope:
                description: |-
                  Scope is Namespace (the default), under which Argo CD has the edit role in
                  its own namespace only, or Cluster, which needs a trusted namespace.
                enum:
                - Namespace
                - Cluster
                type: string
              server:
                description: Server says how Argo CD's API and web UI are reached.
                properties:
                  service:
                    description: Service shapes the Service argocd-server.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations of the Service.
                        maxProperties: 64
                        type: object
                      type:
                        description: 'Type of the Service. Default: ClusterIP.'
                        enum:
                        - ClusterIP
                        - NodePort
                        - LoadBalancer
                        type: string
                    type: object
                type: object
              suspend:
                description: Suspend stops the operator from changing anything for
                  this resource.
                type: boolean
              version:
                description: |-
                  Version of Argo CD, such as v3.2.11. A minor alone, such as v3.2, means
                  the patch that this operator embeds.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a release of Argo CD, such as v3.2.11 or v3.2
                  rule: self.matches('^[vV]?[0-9]+[.][0-9]+([.][0-9]+(-[0-9A-Za-z.]+)?)?$')
            required:
            - version
            type: object
          status:
            default:
              observedGeneration: -1
            description: Status reports on it.
            properties:
              adminSecretName:
                description: AdminSecretName is the Secret that holds the admin password.
                maxLength: 253
                type: string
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
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              version:
                description: Version is the release of Argo CD that is installed.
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
