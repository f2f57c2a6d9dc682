apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  labels:
    app.kubernetes.io/name: argofleet
  name: workloadrollouts.argofleet.io
spec:
  group: argofleet.io
  names:
    kind: WorkloadRollout
    listKind: WorkloadRolloutList
    plural: workloadrollouts
    shortNames:
    - wro
    singular: workloadrollout
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.argofleet\.io/workload
      name: Workload
      priority: 1
      type: string
    - jsonPath: .spec.number
      name: Number
      type: integer
    - jsonPath: .spec.cause
      name: Cause
      type: string
    - jsonPath: .status.revision
      name: Revision
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: WorkloadRollout is the record of one change to what a WorkloadApp
          deploys. Only the operator writes it.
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
            description: Spec is what it deploys. It cannot be changed.
            properties:
              apps:
                description: Apps are those of the WorkloadApp, with their defaults
                  written out.
                items:
                  description: |-
                    App is one thing to deploy. In its strings, ${cluster.name}, ${cluster.displayName}, ${cluster.server},
                    ${cluster.labels.KEY} and ${cluster.vars.KEY} stand for those of each cluster. In Helm values, a whole
                    value may take a type: ${cluster.vars.KEY|int}, |bool, |string or |yaml. A label or a var
                    may have a default, for when it is missing or empty: ${cluster.vars.KEY:-3|int}. A variable may also
                    stand for a number or a switch of a source or a sync policy.
                  properties:
                    annotations:
                      additionalProperties:
                        type: string
                      description: Annotations are put on its Applications likewise,
                        such as the subscriptions of Argo CD's notifications.
                      maxProperties: 64
                      type: object
                      x-kubernetes-map-type: atomic
                    appOfApps:
                      description: |-
                        AppOfApps says that the source holds Applications. It is deployed to Argo CD's
                        own namespace, and is ready only when they are.
                      type: boolean
                    applicationName:
                      description: |-
                        ApplicationName replaces the generated name, to match Applications that exist. For
                        several clusters it needs a variable, as in ${cluster.name}-monitoring.
                      maxLength: 253
                      type: string
                    clusters:
                      description: Clusters narrows where this app goes.
                      properties:
                        names:
                          description: Names of ManagedClusters.
                          items:
                            description: ResourceName is the name of an argofleet
                              resource.
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-type: set
                        selector:
                          description: Selector matches the labels of ManagedClusters.
                            An empty one matches all.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                      type: object
                      x-kubernetes-map-type: atomic
                    deletionPolicy:
                      description: 'DeletionPolicy is Orphan or Delete. Default: the
                        WorkloadApp''s.'
                      enum:
                      - Orphan
                      - Delete
                      type: string
                    dependsOn:
                      description: |-
                        DependsOn names apps that must be ready on a cluster before this one is installed
                        or changed there, and that are deleted after it.
                      items:
                        description: ResourceName is the name of an argofleet resource.
                        maxLength: 63
                        minLength: 1
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: set
                    ignoreDifferences:
                      description: IgnoreDifferences names fields that Argo CD does
                        not compare.
                      items:
                        description: IgnoredDifference names fields that a comparison
                          skips.
                        properties:
                          group:
                            description: Group of the objects.
                            maxLength: 253
                            type: string
                          jqPathExpressions:
                            description: JQPathExpressions name fields in jq's syntax.
                            items:
                              description: Text is a string of at most 4,096 characters.
                              maxLength: 4096
                              type: string
                            maxItems: 64
                            type: array
                            x-kubernetes-list-type: atomic
                          jsonPointers:
                            description: JSONPointers name fields.
                            items:
                              description: Text is a string of at most 4,096 characters.
                              maxLength: 4096
                              type: string
                            maxItems: 64
                            type: array
                            x-kubernetes-list-type: atomic
                          kind:
                            description: Kind of the objects.
                            maxLength: 253
                            type: string
                          managedFieldsManagers:
                            description: ManagedFieldsManagers name those whose fields
                              are skipped.
                            items:
                              description: ShortText is a string of at most 253 characters.
                              maxLength: 253
                              type: string
                            maxItems: 64
                            type: array
                            x-kubernetes-list-type: atomic
                          name:
                            description: 'Name of the object. Default: any.'
                            maxLength: 253
                            type: string
                          namespace:
                            description: 'Namespace of the objects. Default: any.'
                            maxLength: 253
                            type: string
                        required:
                        - kind
                        type: object
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    labels:
                      additionalProperties:
                        type: string
                      description: Labels are put on its Applications. Their values
                        take variables. A change needs no soak and no approval.
                      maxProperties: 64
                      type: object
                      x-kubernetes-map-type: atomic
                    name:
                      description: Name of the app. It is also the default Helm release
                        name, hence its limit.
                      maxLength: 53
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    namespace:
                      description: 'Namespace to deploy into, created if missing.
                        Default: the app''s name.'
                      maxLength: 253
                      type: string
                    noNamespace:
                      description: NoNamespace gives its Applications none, for objects
                        that are cluster-scoped or name their own.
                      type: boolean
                    overrides:
                      description: Overrides change this entry for some clusters,
                        in order.
                      items:
                        description: Override changes an app for some clusters.
                        properties:
                          clusters:
                            description: Clusters picks among the app's clusters.
                            properties:
                              names:
                                description: Names of ManagedClusters.
                                items:
                                  description: ResourceName is the name of an argofleet
                                    resource.
                                  maxLength: 63
                                  minLength: 1
                                  pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                  type: string
                                maxItems: 1000
                                type: array
                                x-kubernetes-list-type: set
                              selector:
                                description: Selector matches the labels of ManagedClusters.
                                  An empty one matches all.
                                properties:
                                  matchExpressions:
                                    description: matchExpressions is a list of label
                                      selector requirements. The requirements are
                                      ANDed.
                                    items:
                                      description: |-
                                        A label selector requirement is a selector that contains values, a key, and an operator that
                                        relates the key and values.
                                      properties:
                                        key:
                                          description: key is the label key that the
                                            selector applies to.
                                          type: string
                                        operator:
                                          description: |-
                                            operator represents a key's relationship to a set of values.
                                            Valid operators are In, NotIn, Exists and DoesNotExist.
                                          type: string
                                        values:
                                          description: |-
                                            values is an array of string values. If the operator is In or NotIn,
                                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                            the values array must be empty. This array is replaced during a strategic
                                            merge patch.
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      required:
                                      - key
                                      - operator
                                      type: object
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  matchLabels:
                                    additionalProperties:
                                      type: string
                                    description: |-
                                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                                    type: object
                                type: object
                                x-kubernetes-map-type: atomic
                            type: object
                          patch:
                            description: 'Patch is a JSON merge patch on the app''s
                              entry: objects merge, lists are replaced, and null removes.'
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        required:
                        - clusters
                        - patch
                        type: object
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    project:
                      description: |-
                        Project is an existing AppProject to use in place of spec.project. It takes variables.
                        Like spec.project, a change of it waits for no stage.
                      maxLength: 253
                      type: string
                    source:
                      description: Source of the manifests, in Argo CD's own syntax.
                      properties:
                        chart:
                          description: Chart is a chart of the Helm repository.
                          maxLength: 253
                          type: string
                        directory:
                          description: Directory reads the source as plain manifests
                            or Jsonnet.
                          properties:
                            disableExtensionFilter:
                              description: DisableExtensionFilter reads files whatever
                                their names end in. From Argo CD 3.6.
                              pattern: ^\$\{cluster\.[^}]+\}$
                              x-kubernetes-preserve-unknown-fields: true
                            exclude:
                              description: Exclude is a glob of the files to skip.
                              maxLength: 4096
                              type: string
                            include:
                              description: Include is a glob of the files to read.
                              maxLength: 4096
                              type: string
                            jsonnet:
                              description: Jsonnet holds the options of Jsonnet files.
                              properties:
                                extVars:
                                  description: ExtVars are external variables.
                                  items:
                                    description: JsonnetVariable is one input of a
                                      Jsonnet file.
                                    properties:
                                      code:
                                        description: Code evaluates the value as Jsonnet.
                                        type: boolean
                                      name:
                                        description: Name of the variable.
                                        maxLength: 253
                                        type: string
                                      value:
                                        description: Value of the variable.
                                        maxLength: 4096
                                        type: string
                                    required:
                                    - name
                                    - value
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  maxItems: 128
                                  type: array
                                  x-kubernetes-list-type: atomic
                                libs:
                                  description: Libs are folders to import from.
                                  items:
                                    description: Text is a string of at most 4,096
                                      characters.
                                    maxLength: 4096
                                    type: string
                                  maxItems: 64
                                  type: array
                                  x-kubernetes-list-type: atomic
                                tlas:
                                  description: TLAs are top-level arguments.
                                  items:
                                    description: JsonnetVariable is one input of a
                                      Jsonnet file.
                                    properties:
                                      code:
                                        description: Code evaluates the value as Jsonnet.
                                        type: boolean
                                      name:
                                        description: Name of the variable.
                                        maxLength: 253
                                        type: string
                                      value:
                                        description: Value of the variable.
                                        maxLength: 4096
                                        type: string
                                    required:
                                    - name
                                    - value
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  maxItems: 128
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            recurse:
                              description: Recurse reads the folders below, too.
                              pattern: ^\$\{cluster\.[^}]+\}$
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        helm:
                          description: |-
                            Helm renders the source as a chart. For a chart in Git, an empty one is
                            enough to make the release name the app's name.
                          properties:
                            apiVersions:
                              description: 'APIVersions to render for. Default: the
                                cluster''s.'
                              items:
                                description: ShortText is a string of at most 253
                                  characters.
                                maxLength: 253
                                type: string
                              maxItems: 256
                              type: array
                              x-kubernetes-list-type: atomic
                            fileParameters:
                              description: FileParameters set single values from files,
                                as --set-file does.
                              items:
                                description: HelmFileParameter sets one value from
                                  a file.
                                properties:
                                  name:
                                    description: Name is the value's path.
                                    maxLength: 4096
                                    type: string
                                  path:
                                    description: Path of the file.
                                    maxLength: 4096
                                    type: string
                                required:
                                - name
                                - path
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              maxItems: 64
                              type: array
                              x-kubernetes-list-type: atomic
                            ignoreMissingValueFiles:
                              description: IgnoreMissingValueFiles skips value files
                                that do not exist.
                              pattern: ^\$\{cluster\.[^}]+\}$
                              x-kubernetes-preserve-unknown-fields: true
                            kubeVersion:
                              description: 'KubeVersion to render for. Default: the
                                cluster''s.'
                              maxLength: 253
                              type: string
                            namespace:
                              description: 'Namespace to render for. Default: the
                                app''s.'
                              maxLength: 253
                              type: string
                            parameters:
                              description: Parameters set single values, as --set
                                does.
                              items:
                                description: HelmParameter sets one value.
                                properties:
                                  forceString:
                                    description: ForceString keeps the value a string.
                                    pattern: ^\$\{cluster\.[^}]+\}$
                                    x-kubernetes-preserve-unknown-fields: true
                                  name:
                                    description: Name is the value's path.
                                    maxLength: 4096
                                    type: string
                                  value:
                                    description: Value to set.
                                    maxLength: 4096
                                    type: string
                                required:
                                - name
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              maxItems: 256
                              type: array
                              x-kubernetes-list-type: atomic
                            passCredentials:
                              description: PassCredentials sends the repository's
                                credentials to every domain.
                              pattern: ^\$\{cluster\.[^}]+\}$
                              x-kubernetes-preserve-unknown-fields: true
                            releaseName:
                              description: 'ReleaseName names the release. Default:
                                the app''s name.'
                              maxLength: 53
                              type: string
                            skipCrds:
                              description: SkipCrds leaves out the chart's crds folder.
                              pattern: ^\$\{cluster\.[^}]+\}$
                              x-kubernetes-preserve-unknown-fields: true
                            skipSchemaValidation:
                              description: SkipSchemaValidation ignores the chart's
                                values schema.
                              pattern: ^\$\{cluster\.[^}]+\}$
                              x-kubernetes-preserve-unknown-fields: true
                            skipTests:
                              description: SkipTests leaves out the chart's tests.
                              pattern: ^\$\{cluster\.[^}]+\}$
                              x-kubernetes-preserve-unknown-fields: true
                            valueFiles:
                              description: ValueFiles are files of values, relative
                                to the chart.
                              items:
                                description: Text is a string of at most 4,096 characters.
                                maxLength: 4096
                                type: string
                              maxItems: 64
                              type: array
                              x-kubernetes-list-type: atomic
                            values:
                              description: Values is YAML text. Set it or valuesObject,
                                not both.
                              maxLength: 262144
                              type: string
                            valuesObject:
                              description: ValuesObject holds values as an object.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            version:
                              description: Version is the major version of Helm, such
                                as v3.
                              maxLength: 253
                              type: string
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        kustomize:
                          description: Kustomize renders the source with Kustomize.
                          properties:
                            apiVersions:
                              description: 'APIVersions to render charts for. Default:
                                the cluster''s.'
                              items:
                                description: ShortText is a string of at most 253
                                  characters.
                                maxLength: 253
                                type: string
                              maxItems: 256
                              type: array
                              x-kubernetes-list-type: atomic
                            commonAnnotations:
                              additionalProperties:
                                type: string
                              description: CommonAnnotations are set on each object.
                              maxProperties: 64
                              type: object
                            commonAnnotationsEnvsubst:
                              description: CommonAnnotationsEnvsubst expands Argo
                                CD's build variables in commonAnnotations.
                              pattern: ^\$\{cluster\.[^}]+\}$
                              x-kubernetes-preserve-unknown-fields: true
                            commonLabels:
                              additionalProperties:
                                type: string
                              description: CommonLabels are set on each object.
                              maxProperties: 64
                              type: object
                            components:
                              description: Components are added to the kustomization.
                              items:
                                description: Text is a string of at most 4,096 characters.
                                maxLength: 4096
                                type: string
                              maxItems: 64
                              type: array
                              x-kubernetes-list-type: atomic
                            forceCommonAnnotations:
                              description: ForceCommonAnnotations replaces common
                                annotations that the kustomization already has.
                              pattern: ^\$\{cluster\.[^}]+\}$
                              x-kubernetes-preserve-unknown-fields: true
                            forceCommonLabels:
                              description: ForceCommonLabels replaces common labels
                                that the kustomization already has.
                              pattern: ^\$\{cluster\.[^}]+\}$
                              x-kubernetes-preserve-unknown-fields: true
                            ignoreMissingComponents:
                              description: IgnoreMissingComponents skips components
                                that do not exist. From Argo CD 3.0.
                              pattern: ^\$\{cluster\.[^}]+\}$
                              x-kubernetes-preserve-unknown-fields: true
                            images:
                              description: Images replace images, each as [old=]name:tag.
                              items:
                                description: Text is a string of at most 4,096 characters.
                                maxLength: 4096
                                type: string
                              maxItems: 128
                              type: array
                              x-kubernetes-list-type: atomic
                            kubeVersion:
                              description: 'KubeVersion to render charts for. Default:
                                the cluster''s.'
                              maxLength: 253
                              type: string
                            labelIncludeTemplates:
                              description: LabelIncludeTemplates puts them on pod
                                templates all the same. From Argo CD 3.0.
                              pattern: ^\$\{cluster\.[^}]+\}$
                              x-kubernetes-preserve-unknown-fields: true
                            labelWithoutSelector:
                              description: LabelWithoutSelector keeps commonLabels
                                out of selectors.
                              pattern: ^\$\{cluster\.[^}]+\}$
                              x-kubernetes-preserve-unknown-fields: true
                            namePrefix:
                              description: NamePrefix goes before each object's name.
                              maxLength: 253
                              type: string
                            nameSuffix:
                              description: NameSuffix goes after each object's name.
                              maxLength: 253
                              type: string
                            namespace:
                              description: Namespace is set on each object.
                              maxLength: 253
                              type: string
                            patches:
                              description: Patches are added to the kustomization.
                              items:
                                description: KustomizePatch is one entry of a kustomization's
                                  patches.
                                properties:
                                  options:
                                    additionalProperties:
                                      type: boolean
                                    description: Options are Kustomize's, such as
                                      allowNameChange.
                                    maxProperties: 8
                                    type: object
                                  patch:
                                    description: Patch is the patch itself.
                                    maxLength: 262144
                                    type: string
                                  path:
                                    description: Path of a patch file in the repository.
                                    maxLength: 4096
                                    type: string
                                  target:
                                    description: Target picks the objects to patch.
                                    properties:
                                      annotationSelector:
                                        description: AnnotationSelector is the same,
                                          for annotations.
                                        maxLength: 4096
                                        type: string
                                      group:
                                        description: Group of the objects.
                                        maxLength: 253
                                        type: string
                                      kind:
                                        description: Kind of the objects.
                                        maxLength: 253
                                        type: string
                                      labelSelector:
                                        description: LabelSelector is a selector in
                                          kubectl's syntax.
                                        maxLength: 4096
                                        type: string
                                      name:
                                        description: Name of the objects.
                                        maxLength: 253
                                        type: string
                                      namespace:
                                        description: Namespace of the objects.
                                        maxLength: 253
                                        type: string
                                      version:
                                        description: Version of the objects.
                                        maxLength: 253
                                        type: string
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              maxItems: 128
                              type: array
                              x-kubernetes-list-type: atomic
                            replicas:
                              description: Replicas override replica counts.
                              items:
                                description: KustomizeReplica overrides one workload's
                                  replica count.
                                properties:
                                  count:
                                    description: Count of replicas, or a variable.
                                    format: int32
                                    minimum: 0
                                    pattern: ^\$\{cluster\.[^}]+\}$
                                    x-kubernetes-int-or-string: true
                                  name:
                                    description: Name of the workload.
                                    maxLength: 253
                                    type: string
                                required:
                                - count
                                - name
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              maxItems: 128
                              type: array
                              x-kubernetes-list-type: atomic
                            version:
                              description: Version picks one of the Kustomize versions
                                that Argo CD is configured with.
                              maxLength: 253
                              type: string
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        name:
                          description: Name labels this source in Argo CD's UI.
                          maxLength: 253
                          type: string
                        path:
                          description: Path is a folder of the Git repository.
                          maxLength: 4096
                          type: string
                        plugin:
                          description: Plugin renders the source with a config management
                            plugin.
                          properties:
                            env:
                              description: Env is passed to the plugin.
                              items:
                                description: PluginVariable is an environment variable
                                  of a plugin.
                                properties:
                                  name:
                                    description: Name of the variable.
                                    maxLength: 253
                                    type: string
                                  value:
                                    description: Value of the variable.
                                    maxLength: 262144
                                    type: string
                                required:
                                - name
                                - value
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              maxItems: 128
                              type: array
                              x-kubernetes-list-type: atomic
                            name:
                              description: 'Name of the plugin. Default: the one that
                                recognises the source.'
                              maxLength: 253
                              type: string
                            parameters:
                              description: Parameters are passed to the plugin.
                              items:
                                description: PluginParameter is a parameter of a plugin.
                                properties:
                                  array:
                                    description: Array is its value as a list.
                                    items:
                                      description: Text is a string of at most 4,096
                                        characters.
                                      maxLength: 4096
                                      type: string
                                    maxItems: 128
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  map:
                                    additionalProperties:
                                      type: string
                                    description: Map is its value as a map.
                                    maxProperties: 128
                                    type: object
                                  name:
                                    description: Name of the parameter.
                                    maxLength: 253
                                    type: string
                                  string:
                                    description: String is its value as text.
                                    maxLength: 262144
                                    type: string
                                required:
                                - name
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              maxItems: 128
                              type: array
                              x-kubernetes-list-type: atomic
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        ref:
                          description: Ref lets the other sources read this one's
                            files, as $ref/path.
                          maxLength: 253
                          type: string
                        repoURL:
                          description: RepoURL is a Git repository or a Helm repository.
                            Only spec.defaults can stand in for it.
                          maxLength: 2048
                          pattern: ^[^!*\s][^*\s]*$
                          type: string
                        tagPrefix:
                          description: TagPrefix picks the Git tags that targetRevision,
                            a version or a range, is looked for among. From Argo CD
                            3.5.
                          maxLength: 253
                          type: string
                        targetRevision:
                          description: TargetRevision is a branch, tag or commit,
                            or a chart's version.
                          maxLength: 253
                          type: string
                      type: object
                      x-kubernetes-map-type: atomic
                      x-kubernetes-preserve-unknown-fields: true
                    sources:
                      description: Sources takes the place of source when there are
                        several.
                      items:
                        description: |-
                          Source says where an app's manifests come from. Its fields are those of an
                          Argo CD Application's source, and mean the same. One that is not listed here passes through,
                          if the installed Argo CD has it.
                        properties:
                          chart:
                            description: Chart is a chart of the Helm repository.
                            maxLength: 253
                            type: string
                          directory:
                            description: Directory reads the source as plain manifests
                              or Jsonnet.
                            properties:
                              disableExtensionFilter:
                                description: DisableExtensionFilter reads files whatever
                                  their names end in. From Argo CD 3.6.
                                pattern: ^\$\{cluster\.[^}]+\}$
                                x-kubernetes-preserve-unknown-fields: true
                              exclude:
                                description: Exclude is a glob of the files to skip.
                                maxLength: 4096
                                type: string
                              include:
                                description: Include is a glob of the files to read.
                                maxLength: 4096
                                type: string
                              jsonnet:
                                description: Jsonnet holds the options of Jsonnet
                                  files.
                                properties:
                                  extVars:
                                    description: ExtVars are external variables.
                                    items:
                                      description: JsonnetVariable is one input of
                                        a Jsonnet file.
                                      properties:
                                        code:
                                          description: Code evaluates the value as
                                            Jsonnet.
                                          type: boolean
                                        name:
                                          description: Name of the variable.
                                          maxLength: 253
                                          type: string
                                        value:
                                          description: Value of the variable.
                                          maxLength: 4096
                                          type: string
                                      required:
                                      - name
                                      - value
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    maxItems: 128
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  libs:
                                    description: Libs are folders to import from.
                                    items:
                                      description: Text is a string of at most 4,096
                                        characters.
                                      maxLength: 4096
                                      type: string
                                    maxItems: 64
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  tlas:
                                    description: TLAs are top-level arguments.
                                    items:
                                      description: JsonnetVariable is one input of
                                        a Jsonnet file.
                                      properties:
                                        code:
                                          description: Code evaluates the value as
                                            Jsonnet.
                                          type: boolean
                                        name:
                                          description: Name of the variable.
                                          maxLength: 253
                                          type: string
                                        value:
                                          description: Value of the variable.
                                          maxLength: 4096
                                          type: string
                                      required:
                                      - name
                                      - value
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    maxItems: 128
                                    type: array
                                    x-kubernetes-list-type: atomic
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              recurse:
                                description: Recurse reads the folders below, too.
                                pattern: ^\$\{cluster\.[^}]+\}$
                                x-kubernetes-preserve-unknown-fields: true
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          helm:
                            description: |-
                              Helm renders the source as a chart. For a chart in Git, an empty one is
                              enough to make the release name the app's name.
                            properties:
                              apiVersions:
                                description: 'APIVersions to render for. Default:
                                  the cluster''s.'
                                items:
                                  description: ShortText is a string of at most 253
                                    characters.
                                  maxLength: 253
                                  type: string
                                maxItems: 256
                                type: array
                                x-kubernetes-list-type: atomic
                              fileParameters:
                                description: FileParameters set single values from
                                  files, as --set-file does.
                                items:
                                  description: HelmFileParameter sets one value from
                                    a file.
                                  properties:
                                    name:
                                      description: Name is the value's path.
                                      maxLength: 4096
                                      type: string
                                    path:
                                      description: Path of the file.
                                      maxLength: 4096
                                      type: string
                                  required:
                                  - name
                                  - path
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                maxItems: 64
                                type: array
                                x-kubernetes-list-type: atomic
                              ignoreMissingValueFiles:
                                description: IgnoreMissingValueFiles skips value files
                                  that do not exist.
                                pattern: ^\$\{cluster\.[^}]+\}$
                                x-kubernetes-preserve-unknown-fields: true
                              kubeVersion:
                                description: 'KubeVersion to render for. Default:
                                  the cluster''s.'
                                maxLength: 253
                                type: string
                              namespace:
                                description: 'Namespace to render for. Default: the
                                  app''s.'
                                maxLength: 253
                                type: string
                              parameters:
                                description: Parameters set single values, as --set
                                  does.
                                items:
                                  description: HelmParameter sets one value.
                                  properties:
                                    forceString:
                                      description: ForceString keeps the value a string.
                                      pattern: ^\$\{cluster\.[^}]+\}$
                                      x-kubernetes-preserve-unknown-fields: true
                                    name:
                                      description: Name is the value's path.
                                      maxLength: 4096
                                      type: string
                                    value:
                                      description: Value to set.
                                      maxLength: 4096
                                      type: string
                                  required:
                                  - name
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                maxItems: 256
                                type: array
                                x-kubernetes-list-type: atomic
                              passCredentials:
                                description: PassCredentials sends the repository's
                                  credentials to every domain.
                                pattern: ^\$\{cluster\.[^}]+\}$
                                x-kubernetes-preserve-unknown-fields: true
                              releaseName:
                                description: 'ReleaseName names the release. Default:
                                  the app''s name.'
                                maxLength: 53
                                type: string
                              skipCrds:
                                description: SkipCrds leaves out the chart's crds
                                  folder.
                                pattern: ^\$\{cluster\.[^}]+\}$
                                x-kubernetes-preserve-unknown-fields: true
                              skipSchemaValidation:
                                description: SkipSchemaValidation ignores the chart's
                                  values schema.
                                pattern: ^\$\{cluster\.[^}]+\}$
                                x-kubernetes-preserve-unknown-fields: true
                              skipTests:
                                description: SkipTests leaves out the chart's tests.
                                pattern: ^\$\{cluster\.[^}]+\}$
                                x-kubernetes-preserve-unknown-fields: true
                              valueFiles:
                                description: ValueFiles are files of values, relative
                                  to the chart.
                                items:
                                  description: Text is a string of at most 4,096 characters.
                                  maxLength: 4096
                                  type: string
                                maxItems: 64
                                type: array
                                x-kubernetes-list-type: atomic
                              values:
                                description: Values is YAML text. Set it or valuesObject,
                                  not both.
                                maxLength: 262144
                                type: string
                              valuesObject:
                                description: ValuesObject holds values as an object.
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              version:
                                description: Version is the major version of Helm,
                                  such as v3.
                                maxLength: 253
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          kustomize:
                            description: Kustomize renders the source with Kustomize.
                            properties:
                              apiVersions:
                                description: 'APIVersions to render charts for. Default:
                                  the cluster''s.'
                                items:
                                  description: ShortText is a string of at most 253
                                    characters.
                                  maxLength: 253
                                  type: string
                                maxItems: 256
                                type: array
                                x-kubernetes-list-type: atomic
                              commonAnnotations:
                                additionalProperties:
                                  type: string
                                description: CommonAnnotations are set on each object.
                                maxProperties: 64
                                type: object
                              commonAnnotationsEnvsubst:
                                description: CommonAnnotationsEnvsubst expands Argo
                                  CD's build variables in commonAnnotations.
                                pattern: ^\$\{cluster\.[^}]+\}$
                                x-kubernetes-preserve-unknown-fields: true
                              commonLabels:
                                additionalProperties:
                                  type: string
                                description: CommonLabels are set on each object.
                                maxProperties: 64
                                type: object
                              components:
                                description: Components are added to the kustomization.
                                items:
                                  description: Text is a string of at most 4,096 characters.
                                  maxLength: 4096
                                  type: string
                                maxItems: 64
                                type: array
                                x-kubernetes-list-type: atomic
                              forceCommonAnnotations:
                                description: ForceCommonAnnotations replaces common
                                  annotations that the kustomization already has.
                                pattern: ^\$\{cluster\.[^}]+\}$
                                x-kubernetes-preserve-unknown-fields: true
                              forceCommonLabels:
                                description: ForceCommonLabels replaces common labels
                                  that the kustomization already has.
                                pattern: ^\$\{cluster\.[^}]+\}$
                                x-kubernetes-preserve-unknown-fields: true
                              ignoreMissingComponents:
                                description: IgnoreMissingComponents skips components
                                  that do not exist. From Argo CD 3.0.
                                pattern: ^\$\{cluster\.[^}]+\}$
                                x-kubernetes-preserve-unknown-fields: true
                              images:
                                description: Images replace images, each as [old=]name:tag.
                                items:
                                  description: Text is a string of at most 4,096 characters.
                                  maxLength: 4096
                                  type: string
                                maxItems: 128
                                type: array
                                x-kubernetes-list-type: atomic
                              kubeVersion:
                                description: 'KubeVersion to render charts for. Default:
                                  the cluster''s.'
                                maxLength: 253
                                type: string
                              labelIncludeTemplates:
                                description: LabelIncludeTemplates puts them on pod
                                  templates all the same. From Argo CD 3.0.
                                pattern: ^\$\{cluster\.[^}]+\}$
                                x-kubernetes-preserve-unknown-fields: true
                              labelWithoutSelector:
                                description: LabelWithoutSelector keeps commonLabels
                                  out of selectors.
                                pattern: ^\$\{cluster\.[^}]+\}$
                                x-kubernetes-preserve-unknown-fields: true
                              namePrefix:
                                description: NamePrefix goes before each object's
                                  name.
                                maxLength: 253
                                type: string
                              nameSuffix:
                                description: NameSuffix goes after each object's name.
                                maxLength: 253
                                type: string
                              namespace:
                                description: Namespace is set on each object.
                                maxLength: 253
                                type: string
                              patches:
                                description: Patches are added to the kustomization.
                                items:
                                  description: KustomizePatch is one entry of a kustomization's
                                    patches.
                                  properties:
                                    options:
                                      additionalProperties:
                                        type: boolean
                                      description: Options are Kustomize's, such as
                                        allowNameChange.
                                      maxProperties: 8
                                      type: object
                                    patch:
                                      description: Patch is the patch itself.
                                      maxLength: 262144
                                      type: string
                                    path:
                                      description: Path of a patch file in the repository.
                                      maxLength: 4096
                                      type: string
                                    target:
                                      description: Target picks the objects to patch.
                                      properties:
                                        annotationSelector:
                                          description: AnnotationSelector is the same,
                                            for annotations.
                                          maxLength: 4096
                                          type: string
                                        group:
                                          description: Group of the objects.
                                          maxLength: 253
                                          type: string
                                        kind:
                                          description: Kind of the objects.
                                          maxLength: 253
                                          type: string
                                        labelSelector:
                                          description: LabelSelector is a selector
                                            in kubectl's syntax.
                                          maxLength: 4096
                                          type: string
                                        name:
                                          description: Name of the objects.
                                          maxLength: 253
                                          type: string
                                        namespace:
                                          description: Namespace of the objects.
                                          maxLength: 253
                                          type: string
                                        version:
                                          description: Version of the objects.
                                          maxLength: 253
                                          type: string
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                maxItems: 128
                                type: array
                                x-kubernetes-list-type: atomic
                              replicas:
                                description: Replicas override replica counts.
                                items:
                                  description: KustomizeReplica overrides one workload's
                                    replica count.
                                  properties:
                                    count:
                                      description: Count of replicas, or a variable.
                                      format: int32
                                      minimum: 0
                                      pattern: ^\$\{cluster\.[^}]+\}$
                                      x-kubernetes-int-or-string: true
                                    name:
                                      description: Name of the workload.
                                      maxLength: 253
                                      type: string
                                  required:
                                  - count
                                  - name
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                maxItems: 128
                                type: array
                                x-kubernetes-list-type: atomic
                              version:
                                description: Version picks one of the Kustomize versions
                                  that Argo CD is configured with.
                                maxLength: 253
                                type: string
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          name:
                            description: Name labels this source in Argo CD's UI.
                            maxLength: 253
                            type: string
                          path:
                            description: Path is a folder of the Git repository.
                            maxLength: 4096
                            type: string
                          plugin:
                            description: Plugin renders the source with a config management
                              plugin.
                            properties:
                              env:
                                description: Env is passed to the plugin.
                                items:
                                  description: PluginVariable is an environment variable
                                    of a plugin.
                                  properties:
                                    name:
                                      description: Name of the variable.
                                      maxLength: 253
                                      type: string
                                    value:
                                      description: Value of the variable.
                                      maxLength: 262144
                                      type: string
                                  required:
                                  - name
                                  - value
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                maxItems: 128
                                type: array
                                x-kubernetes-list-type: atomic
                              name:
                                description: 'Name of the plugin. Default: the one
                                  that recognises the source.'
                                maxLength: 253
                                type: string
                              parameters:
                                description: Parameters are passed to the plugin.
                                items:
                                  description: PluginParameter is a parameter of a
                                    plugin.
                                  properties:
                                    array:
                                      description: Array is its value as a list.
                                      items:
                                        description: Text is a string of at most 4,096
                                          characters.
                                        maxLength: 4096
                                        type: string
                                      maxItems: 128
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    map:
                                      additionalProperties:
                                        type: string
                                      description: Map is its value as a map.
                                      maxProperties: 128
                                      type: object
                                    name:
                                      description: Name of the parameter.
                                      maxLength: 253
                                      type: string
                                    string:
                                      description: String is its value as text.
                                      maxLength: 262144
                                      type: string
                                  required:
                                  - name
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                maxItems: 128
                                type: array
                                x-kubernetes-list-type: atomic
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          ref:
                            description: Ref lets the other sources read this one's
                              files, as $ref/path.
                            maxLength: 253
                            type: string
                          repoURL:
                            description: RepoURL is a Git repository or a Helm repository.
                              Only spec.defaults can stand in for it.
                            maxLength: 2048
                            pattern: ^[^!*\s][^*\s]*$
                            type: string
                          tagPrefix:
                            description: TagPrefix picks the Git tags that targetRevision,
                              a version or a range, is looked for among. From Argo
                              CD 3.5.
                            maxLength: 253
                            type: string
                          targetRevision:
                            description: TargetRevision is a branch, tag or commit,
                              or a chart's version.
                            maxLength: 253
                            type: string
                        type: object
                        x-kubernetes-map-type: atomic
                        x-kubernetes-preserve-unknown-fields: true
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                    sync:
                      description: Sync is Automatic (the default), or Manual, under
                        which a person starts each sync in Argo CD.
                      enum:
                      - Automatic
                      - Manual
                      type: string
                    syncPolicy:
                      description: |-
                        SyncPolicy is Argo CD's. Each part that is left out has a default: automated with prune and self-heal,
                        CreateNamespace, and five retries.
                      properties:
                        automated:
                          description: Automated tunes auto-sync. As in Argo CD, {}
                            neither prunes nor self-heals. Left out, it does both.
                          properties:
                            allowEmpty:
                              description: AllowEmpty lets pruning delete everything.
                              pattern: ^\$\{cluster\.[^}]+\}$
                              x-kubernetes-preserve-unknown-fields: true
                            enabled:
                              description: 'Enabled, when false, means the same as
                                sync: Manual.'
                              pattern: ^\$\{cluster\.[^}]+\}$
                              x-kubernetes-preserve-unknown-fields: true
                            prune:
                              description: Prune deletes what has left the source.
                              pattern: ^\$\{cluster\.[^}]+\}$
                              x-kubernetes-preserve-unknown-fields: true
                            selfHeal:
                              description: SelfHeal undoes changes on the cluster.
                              pattern: ^\$\{cluster\.[^}]+\}$
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        managedNamespaceMetadata:
                          description: ManagedNamespaceMetadata is put on the namespace
                            that Argo CD creates.
                          properties:
                            annotations:
                              additionalProperties:
                                type: string
                              description: Annotations of the namespace.
                              maxProperties: 64
                              type: object
                            labels:
                              additionalProperties:
                                type: string
                              description: Labels of the namespace.
                              maxProperties: 64
                              type: object
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        retry:
                          description: Retry says how a failed sync is tried again.
                          properties:
                            backoff:
                              description: Backoff spaces them out.
                              properties:
                                duration:
                                  description: 'Duration is the first wait. Default:
                                    5s.'
                                  maxLength: 253
                                  type: string
                                factor:
                                  description: 'Factor multiplies it each time. Default:
                                    2.'
                                  format: int64
                                  minimum: 1
                                  pattern: ^\$\{cluster\.[^}]+\}$
                                  x-kubernetes-int-or-string: true
                                maxDuration:
                                  description: 'MaxDuration is the longest wait. Default:
                                    3m.'
                                  maxLength: 253
                                  type: string
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            limit:
                              description: 'Limit is the number of retries; below
                                0 they never end. Default: 5.'
                              format: int64
                              pattern: ^\$\{cluster\.[^}]+\}$
                              x-kubernetes-int-or-string: true
                            refresh:
                              description: Refresh has each retry take the newest
                                revision. From Argo CD 3.2.
                              pattern: ^\$\{cluster\.[^}]+\}$
                              x-kubernetes-preserve-unknown-fields: true
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        syncOptions:
                          description: SyncOptions are added to the default, and replace
                            one of the same name.
                          items:
                            description: ShortText is a string of at most 253 characters.
                            maxLength: 253
                            type: string
                          maxItems: 32
                          type: array
                          x-kubernetes-list-type: atomic
                      type: object
                      x-kubernetes-map-type: atomic
                      x-kubernetes-preserve-unknown-fields: true
                    timeout:
                      description: 'Timeout is how long it may take to become ready
                        before that counts as a failure. Default: 10m.'
                      maxLength: 24
                      type: string
                      x-kubernetes-validations:
                      - message: must be a duration in h, m, s or ms, such as 10m
                          or 720h
                        rule: self.matches('^([0-9]{1,5}([.][0-9]{1,9})?(ms|s|m|h))+$')
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: set exactly one of source and sources
                    rule: '!has(self.source) || !has(self.sources) || self.sources.size()
                      == 0'
                maxItems: 200
                type: array
                x-kubernetes-list-type: atomic
              basedOn:
                description: |-
                  BasedOn is set on a change to clusters that was made after an Undo. It is the rollout
                  whose apps and revisions this one keeps, in place of those that the spec asks for.
                format: int64
                type: integer
              cause:
                description: Cause is what changed.
                enum:
                - SpecChange
                - SourceChange
                - ClusterChange
                type: string
              clusters:
                description: Clusters are the ones that were selected and registered.
                items:
                  description: RecordedCluster is a ManagedCluster.
                  properties:
                    name:
                      description: Name is its name, after its namespace if that is
                        not the rollout's.
                      maxLength: 253
                      type: string
                    uid:
                      description: UID is that of its kube-system namespace. With
                        another, it has been rebuilt.
                      maxLength: 253
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 100000
                type: array
                x-kubernetes-list-type: atomic
              comparisons:
                description: Comparisons holds what was learned by rendering apps
                  at the new revisions and at earlier ones.
                items:
                  description: RecordedComparison says that the rollout's revisions
                    render an app as earlier ones did.
                  properties:
                    app:
                      description: App is the app's name.
                      maxLength: 253
                      type: string
                    butForSecrets:
                      description: |-
                        ButForSecrets is true of an app that holds a Secret, whose data Argo CD does not show.
                        It gets the rollout's revisions, and needs a soak only if Argo CD then finds something to sync.
                      type: boolean
                    clusters:
                      description: 'Clusters are where that holds. Default: all of
                        the rollout''s.'
                      items:
                        description: ShortText is a string of at most 253 characters.
                        maxLength: 253
                        type: string
                      maxItems: 100000
                      type: array
                      x-kubernetes-list-type: atomic
                    sameAs:
                      description: SameAs holds the earlier revision of each source.
                        The app stays at those.
                      items:
                        description: ShortText is a string of at most 253 characters.
                        maxLength: 253
                        type: string
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - app
                  - sameAs
                  type: object
                maxItems: 10000
                type: array
                x-kubernetes-list-type: atomic
              listings:
                description: Listings holds the folders that spec.appsFrom matched.
                items:
                  description: Listing is what one entry of spec.appsFrom has matched.
                  properties:
                    digest:
                      description: Digest identifies the entry's git, as it was written.
                      maxLength: 253
                      type: string
                    folders:
                      description: Folders are the paths, sorted.
                      items:
                        description: ShortText is a string of at most 253 characters.
                        maxLength: 253
                        type: string
                      maxItems: 200
                      type: array
                      x-kubernetes-list-type: atomic
                    nameSegments:
                      description: NameSegments are the entry's, which say what its
                        apps were named.
                      items:
                        format: int32
                        type: integer
                      maxItems: 6
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - digest
                  - folders
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-type: atomic
              number:
                description: Number counts the rollouts of one WorkloadApp.
                format: int64
                minimum: 1
                type: integer
              observedValues:
                description: ObservedValues, with basedOn, holds what the clusters
                  really had, undone values included.
                items:
                  description: RecordedValue is one value of a label or a var, and
                    the clusters that have it.
                  properties:
                    clusters:
                      description: 'Clusters have this value. Default: all of the
                        rollout''s.'
                      items:
                        description: ShortText is a string of at most 253 characters.
                        maxLength: 253
                        type: string
                      maxItems: 100000
                      type: array
                      x-kubernetes-list-type: atomic
                    key:
                      description: Key is labels.KEY, vars.KEY or displayName.
                      maxLength: 4096
                      type: string
                    value:
                      description: Value is what it holds.
                      maxLength: 262144
                      type: string
                  required:
                  - key
                  type: object
                maxItems: 100000
                type: array
                x-kubernetes-list-type: atomic
              parts:
                description: Parts names the ControllerRevisions beside it that hold
                  the content, compressed, when one object cannot.
                items:
                  description: ObjectName is the name of a Kubernetes object, such
                    as a Secret.
                  maxLength: 253
                  minLength: 1
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  type: string
                maxItems: 4096
                type: array
                x-kubernetes-list-type: atomic
              pinned:
                description: Pinned is true when Applications get those revisions,
                  and false when they follow the refs.
                type: boolean
              revisions:
                description: Revisions holds what each branch, tag and version range
                  came to.
                items:
                  description: ResolvedRevision is what a ref came to.
                  properties:
                    chart:
                      description: Chart is the chart, in a Helm repository.
                      maxLength: 4096
                      type: string
                    repoURL:
                      description: RepoURL is the repository.
                      maxLength: 4096
                      type: string
                    revision:
                      description: Revision is the commit, version or digest.
                      maxLength: 253
                      type: string
                    tagPrefix:
                      description: TagPrefix is the app's, if it gives one.
                      maxLength: 4096
                      type: string
                    targetRevision:
                      description: TargetRevision is the branch, tag or range, as
                        an app gives it.
                      maxLength: 4096
                      type: string
                  required:
                  - repoURL
                  - revision
                  type: object
                maxItems: 400
                type: array
                x-kubernetes-list-type: atomic
              specDigest:
                description: SpecDigest identifies spec.apps as it was written, so
                  that only an edit of it brings other apps.
                maxLength: 253
                type: string
              values:
                description: Values holds the labels and vars that the apps use.
                items:
                  description: RecordedValue is one value of a label or a var, and
                    the clusters that have it.
                  properties:
                    clusters:
                      description: 'Clusters have this value. Default: all of the
                        rollout''s.'
                      items:
                        description: ShortText is a string of at most 253 characters.
                        maxLength: 253
                        type: string
                      maxItems: 100000
                      type: array
                      x-kubernetes-list-type: atomic
                    key:
                      description: Key is labels.KEY, vars.KEY or displayName.
                      maxLength: 4096
                      type: string
                    value:
                      description: Value is what it holds.
                      maxLength: 262144
                      type: string
                  required:
                  - key
                  type: object
                maxItems: 100000
                type: array
                x-kubernetes-list-type: atomic
            required:
            - cause
            - number
            - specDigest
            type: object
            x-kubernetes-validations:
            - message: a rollout cannot be changed; edit its WorkloadApp, or create
                a RolloutDecision
              rule: self == oldSelf
          status:
            description: Status reports on its way through the stages.
            properties:
              decisions:
                description: Decisions are those that were accepted for it, oldest
                  first.
                items:
                  description: AcceptedDecision is a decision that has acted.
                  properties:
                    action:
                      description: Action is what it did.
                      enum:
                      - Approve
                      - Undo
                      - Retry
                      - Promote
                      type: string
                    at:
                      description: At is when it acted.
                      format: date-time
                      type: string
                    automatic:
                      description: Automatic is true of an Undo that rollout.onFailure
                        has brought about.
                      type: boolean
                    by:
                      description: By is who it says decided.
                      maxLength: 253
                      type: string
                    effect:
                      description: Effect says what it brought about.
                      maxLength: 4096
                      type: string
                    name:
                      description: Name of the RolloutDecision. It is absent for the
                        annotation argofleet.io/promote, and if it is automatic.
                      maxLength: 253
                      type: string
                    reason:
                      description: Reason is why they did.
                      maxLength: 4096
                      type: string
                    stage:
                      description: Stage is the one that it was for, if any. For an
                        automatic Undo, it is the one that failed.
                      maxLength: 253
                      type: string
                    verified:
                      description: Verified is true when the admission policy that
                        holds by to the requester's name was installed.
                      type: boolean
                  required:
                  - action
                  - at
                  type: object
                maxItems: 50
                type: array
                x-kubernetes-list-type: atomic
              laterRevisions:
                description: |-
                  LaterRevisions came after it, oldest first, and changed nothing. It stands for them too.
                  Without pinRevisions, these are also the first revisions that Argo CD reported.
                items:
                  description: ResolvedRevision is what a ref came to.
                  properties:
                    chart:
                      description: Chart is the chart, in a Helm repository.
                      maxLength: 4096
                      type: string
                    repoURL:
                      description: RepoURL is the repository.
                      maxLength: 4096
                      type: string
                    revision:
                      description: Revision is the commit, version or digest.
                      maxLength: 253
                      type: string
                    tagPrefix:
                      description: TagPrefix is the app's, if it gives one.
                      maxLength: 4096
                      type: string
                    targetRevision:
                      description: TargetRevision is the branch, tag or range, as
                        an app gives it.
                      maxLength: 4096
                      type: string
                  required:
                  - repoURL
                  - revision
                  type: object
                maxItems: 500
                type: array
                x-kubernetes-list-type: atomic
              message:
                description: Message says why, and what a person can do about it.
                maxLength: 4096
                type: string
              phase:
                description: Phase is where it stands.
                enum:
                - Pending
                - Waiting
                - Progressing
                - Halted
                - Complete
                - Superseded
                - Undone
                type: string
              recordedAt:
                description: RecordedAt is when it was made. Unlike the creation time,
                  it outlasts a restore.
                format: date-time
                type: string
              revision:
                description: Revision names its revisions in brief, those that it
                  brought first.
                maxLength: 253
                type: string
              stages:
                description: Stages are in the order of the WorkloadApp's.
                items:
                  description: RolloutStageStatus reports on one rollout in one stage.
                  properties:
                    changed:
                      description: Changed counts the clusters on which it differs
                        from what the stage had passed before.
                      format: int32
                      type: integer
                    changedClusters:
                      description: ChangedClusters names up to 20 of those.
                      items:
                        description: ShortText is a string of at most 253 characters.
                        maxLength: 253
                        type: string
                      maxItems: 20
                      type: array
                      x-kubernetes-list-type: atomic
                    checks:
                      description: Checks are those that have been measured.
                      items:
                        description: CheckStatus is what one check has found of one
                          rollout in one stage.
                        properties:
                          failures:
                            description: Failures counts the bad measurements.
                            format: int32
                            type: integer
                          measurements:
                            description: Measurements are the latest, oldest first.
                            items:
                              description: Measurement is one check of all the clusters
                                that a rollout has changed in a stage, at one moment.
                              properties:
                                at:
                                  description: At is that moment.
                                  format: date-time
                                  type: string
                                baseline:
                                  description: Baseline is what it was compared with,
                                    under maxIncreasePercent.
                                  maxLength: 253
                                  type: string
                                cluster:
                                  description: Cluster is the one that did worst.
                                  maxLength: 253
                                  type: string
                                unchanged:
                                  description: |-
                                    Unchanged counts the clusters of which the baseline is the median. With none, it is the cluster's
                                    own value before the change.
                                  format: int32
                                  type: integer
                                unproven:
                                  description: Unproven counts the changed clusters
                                    that were bad, had no data, or were not ready.
                                  format: int32
                                  type: integer
                                value:
                                  description: 'Value is that cluster''s: a number,
                                    or a status such as "HTTP 503".'
                                  maxLength: 253
                                  type: string
                                verdict:
                                  description: Verdict is Bad if more clusters than
                                    maxUnavailable were, or all.
                                  enum:
                                  - Good
                                  - Bad
                                  - NoData
                                  type: string
                              required:
                              - at
                              - verdict
                              type: object
                            maxItems: 20
                            type: array
                            x-kubernetes-list-type: atomic
                          message:
                            description: Message tells of the last measurement.
                            maxLength: 4096
                            type: string
                          name:
                            description: Name of the check.
                            maxLength: 253
                            type: string
                          state:
                            description: State is its answer.
                            enum:
                            - Waiting
                            - Passed
                            - Failed
                            - Skipped
                            type: string
                        required:
                        - name
                        - state
                        type: object
                      maxItems: 10
                      type: array
                      x-kubernetes-list-type: atomic
                    gates:
                      description: Gates are those that open the stage, and then those
                        that close it.
                      items:
                        description: GateStatus is one gate's answer.
                        properties:
                          message:
                            description: Message is its reason.
                            maxLength: 4096
                            type: string
                          state:
                            description: State is its answer.
                            enum:
                            - Waiting
                            - Passed
                            - Failed
                            - Skipped
                            type: string
                          type:
                            description: 'Type of the gate: EarlierStages, Approval,
                              Window, Health, Soak or Checks.'
                            maxLength: 63
                            type: string
                          until:
                            description: Until is when time alone will change the
                              answer, as at the end of a soak or when a window opens.
                            format: date-time
                            type: string
                        required:
                        - state
                        - type
                        type: object
                      maxItems: 32
                      type: array
                      x-kubernetes-list-type: atomic
                    name:
                      description: Name of the stage. The clusters that no stage picks
                        are under "(rest)".
                      maxLength: 253
                      type: string
                    passedAt:
                      description: PassedAt is when the stage passed it.
                      format: date-time
                      type: string
                    phase:
                      description: Phase is where it stands.
                      enum:
                      - Waiting
                      - Progressing
                      - Soaking
                      - Halted
                      - Passed
                      - Superseded
                      - Undone
                      type: string
                    startedAt:
                      description: StartedAt is when the stage began to take it.
                      format: date-time
                      type: string
                  required:
                  - name
                  - phase
                  type: object
                maxItems: 21
                type: array
                x-kubernetes-list-type: atomic
              subject:
                description: |-
                  Subject is the first line of the message of a commit that it brought. It is read when
                  the commit is compared with an earlier one, so a first rollout has none, nor one without pinRevisions.
                maxLength: 4096
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
