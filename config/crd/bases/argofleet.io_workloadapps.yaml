---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: workloadapps.argofleet.io
spec:
  group: argofleet.io
  names:
    categories:
    - argofleet
    kind: WorkloadApp
    listKind: WorkloadAppList
    plural: workloadapps
    shortNames:
    - wapp
    singular: workloadapp
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.summary.clusters
      name: Clusters
      priority: 1
      type: integer
    - jsonPath: .status.rollout.number
      name: Rollout
      priority: 1
      type: integer
    - jsonPath: .status.rollout.revision
      name: Revision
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
        description: WorkloadApp delivers apps to clusters, as one Argo CD Application
          per app and cluster.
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
            description: Spec describes the apps and their clusters.
            properties:
              adopt:
                description: |-
                  Adopt takes over, in place, an existing Application that has an app's applicationName. It keeps its
                  project, sync options and retry unless this spec gives them. Any other difference waits for approval.
                type: boolean
              apps:
                description: Apps each become one Application on each cluster. With
                  appsFrom, there may be none.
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
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              appsFrom:
                description: AppsFrom makes more apps, of folders in Git. With those,
                  the limit is still 200.
                items:
                  description: |-
                    AppsFrom makes an app of each folder. It is named after the folder, as by an ApplicationSet's
                    path.basenameNormalized. An entry of spec.apps that has the same name takes its place.
                  properties:
                    git:
                      description: Git says which folders.
                      properties:
                        directories:
                          description: Directories are patterns, such as addons/*.
                            A * stands for one level.
                          items:
                            description: ShortText is a string of at most 253 characters.
                            maxLength: 253
                            type: string
                          maxItems: 64
                          minItems: 1
                          type: array
                          x-kubernetes-list-type: atomic
                        exclude:
                          description: Exclude holds patterns of folders that are
                            left out, whatever else matches them.
                          items:
                            description: ShortText is a string of at most 253 characters.
                            maxLength: 253
                            type: string
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: atomic
                        nameSegments:
                          description: |-
                            NameSegments picks the parts of a folder's path that name its app, counted from 0 and joined by hyphens.
                            With [1, 3], apps/shop/envs/qa gives shop-qa. Default: the last part.
                          items:
                            format: int32
                            minimum: 0
                            type: integer
                          maxItems: 6
                          type: array
                          x-kubernetes-list-type: atomic
                        repoURL:
                          description: RepoURL is the repository.
                          maxLength: 2048
                          pattern: ^[^!*\s][^*\s]*$
                          type: string
                        targetRevision:
                          description: 'TargetRevision is a branch, tag or commit.
                            Default: HEAD.'
                          maxLength: 253
                          type: string
                      required:
                      - directories
                      - repoURL
                      type: object
                    template:
                      description: Template is what each of the apps has. It is merged
                        over spec.defaults.
                      properties:
                        annotations:
                          additionalProperties:
                            type: string
                          description: Annotations are put on each app's Applications.
                          maxProperties: 64
                          type: object
                        appOfApps:
                          description: AppOfApps says that each folder holds Applications.
                          type: boolean
                        applicationName:
                          description: ApplicationName replaces the generated name,
                            as in ${cluster.name}-${app.name}.
                          maxLength: 253
                          type: string
                        clusters:
                          description: Clusters narrows where the apps go.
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
                                    selector requirements. The requirements are ANDed.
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
                          x-kubernetes-map-type: atomic
                        deletionPolicy:
                          description: 'DeletionPolicy is Orphan or Delete. Default:
                            the WorkloadApp''s.'
                          enum:
                          - Orphan
                          - Delete
                          type: string
                        dependsOn:
                          description: DependsOn names apps that must be ready first.
                            Those may be among the folders, and then wait for none
                            of these.
                          items:
                            description: ResourceName is the name of an argofleet
                              resource.
                            maxLength: 63
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: set
                        ignoreDifferences:
                          description: IgnoreDifferences names fields that Argo CD
                            does not compare.
                          items:
                            description: IgnoredDifference names fields that a comparison
                              skips.
                            properties:
                              group:
                                description: Group of the objects.
                                maxLength: 253
                                type: string
                              jqPathExpressions:
                                description: JQPathExpressions name fields in jq's
                                  syntax.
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
                                description: ManagedFieldsManagers name those whose
                                  fields are skipped.
                                items:
                                  description: ShortText is a string of at most 253
                                    characters.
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
                          description: Labels are put on each app's Applications.
                          maxProperties: 64
                          type: object
                        namespace:
                          description: Namespace to deploy into.
                          maxLength: 253
                          type: string
                        noNamespace:
                          description: NoNamespace is for apps that name no namespace
                            themselves.
                          type: boolean
                        overrides:
                          description: Overrides come before an app's own.
                          items:
                            description: Override changes an app for some clusters.
                            properties:
                              clusters:
                                description: Clusters picks among the app's clusters.
                                properties:
                                  names:
                                    description: Names of ManagedClusters.
                                    items:
                                      description: ResourceName is the name of an
                                        argofleet resource.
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
                                        description: matchExpressions is a list of
                                          label selector requirements. The requirements
                                          are ANDed.
                                        items:
                                          description: |-
                                            A label selector requirement is a selector that contains values, a key, and an operator that
                                            relates the key and values.
                                          properties:
                                            key:
                                              description: key is the label key that
                                                the selector applies to.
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
                                  entry: objects merge, lists are replaced, and null
                                  removes.'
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
                          description: Project is an existing AppProject to use in
                            place of spec.project. It takes variables.
                          maxLength: 253
                          type: string
                        source:
                          description: Source is merged under an app's. An app that
                            has sources takes nothing of it.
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
                                  description: DisableExtensionFilter reads files
                                    whatever their names end in. From Argo CD 3.6.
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
                                        description: JsonnetVariable is one input
                                          of a Jsonnet file.
                                        properties:
                                          code:
                                            description: Code evaluates the value
                                              as Jsonnet.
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
                                        description: JsonnetVariable is one input
                                          of a Jsonnet file.
                                        properties:
                                          code:
                                            description: Code evaluates the value
                                              as Jsonnet.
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
                                    description: ShortText is a string of at most
                                      253 characters.
                                    maxLength: 253
                                    type: string
                                  maxItems: 256
                                  type: array
                                  x-kubernetes-list-type: atomic
                                fileParameters:
                                  description: FileParameters set single values from
                                    files, as --set-file does.
                                  items:
                                    description: HelmFileParameter sets one value
                                      from a file.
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
                                  description: IgnoreMissingValueFiles skips value
                                    files that do not exist.
                                  pattern: ^\$\{cluster\.[^}]+\}$
                                  x-kubernetes-preserve-unknown-fields: true
                                kubeVersion:
                                  description: 'KubeVersion to render for. Default:
                                    the cluster''s.'
                                  maxLength: 253
                                  type: string
                                namespace:
                                  description: 'Namespace to render for. Default:
                                    the app''s.'
                                  maxLength: 253
                                  type: string
                                parameters:
                                  description: Parameters set single values, as --set
                                    does.
                                  items:
                                    description: HelmParameter sets one value.
                                    properties:
                                      forceString:
                                        description: ForceString keeps the value a
                                          string.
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
                                    description: Text is a string of at most 4,096
                                      characters.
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
                                  description: 'APIVersions to render charts for.
                                    Default: the cluster''s.'
                                  items:
                                    description: ShortText is a string of at most
                                      253 characters.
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
                                    description: Text is a string of at most 4,096
                                      characters.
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
                                    description: Text is a string of at most 4,096
                                      characters.
                                    maxLength: 4096
                                    type: string
                                  maxItems: 128
                                  type: array
                                  x-kubernetes-list-type: atomic
                                kubeVersion:
                                  description: 'KubeVersion to render charts for.
                                    Default: the cluster''s.'
                                  maxLength: 253
                                  type: string
                                labelIncludeTemplates:
                                  description: LabelIncludeTemplates puts them on
                                    pod templates all the same. From Argo CD 3.0.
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
                                  description: NameSuffix goes after each object's
                                    name.
                                  maxLength: 253
                                  type: string
                                namespace:
                                  description: Namespace is set on each object.
                                  maxLength: 253
                                  type: string
                                patches:
                                  description: Patches are added to the kustomization.
                                  items:
                                    description: KustomizePatch is one entry of a
                                      kustomization's patches.
                                    properties:
                                      options:
                                        additionalProperties:
                                          type: boolean
                                        description: Options are Kustomize's, such
                                          as allowNameChange.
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
                                            description: AnnotationSelector is the
                                              same, for annotations.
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
                                  description: Version picks one of the Kustomize
                                    versions that Argo CD is configured with.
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
                              description: Plugin renders the source with a config
                                management plugin.
                              properties:
                                env:
                                  description: Env is passed to the plugin.
                                  items:
                                    description: PluginVariable is an environment
                                      variable of a plugin.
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
                                    description: PluginParameter is a parameter of
                                      a plugin.
                                    properties:
                                      array:
                                        description: Array is its value as a list.
                                        items:
                                          description: Text is a string of at most
                                            4,096 characters.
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
                        sources:
                          description: Sources are those of an app that has neither
                            source nor sources.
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
                                    description: DisableExtensionFilter reads files
                                      whatever their names end in. From Argo CD 3.6.
                                    pattern: ^\$\{cluster\.[^}]+\}$
                                    x-kubernetes-preserve-unknown-fields: true
                                  exclude:
                                    description: Exclude is a glob of the files to
                                      skip.
                                    maxLength: 4096
                                    type: string
                                  include:
                                    description: Include is a glob of the files to
                                      read.
                                    maxLength: 4096
                                    type: string
                                  jsonnet:
                                    description: Jsonnet holds the options of Jsonnet
                                      files.
                                    properties:
                                      extVars:
                                        description: ExtVars are external variables.
                                        items:
                                          description: JsonnetVariable is one input
                                            of a Jsonnet file.
                                          properties:
                                            code:
                                              description: Code evaluates the value
                                                as Jsonnet.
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
                                          description: Text is a string of at most
                                            4,096 characters.
                                          maxLength: 4096
                                          type: string
                                        maxItems: 64
                                        type: array
                                        x-kubernetes-list-type: atomic
                                      tlas:
                                        description: TLAs are top-level arguments.
                                        items:
                                          description: JsonnetVariable is one input
                                            of a Jsonnet file.
                                          properties:
                                            code:
                                              description: Code evaluates the value
                                                as Jsonnet.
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
                                    description: Recurse reads the folders below,
                                      too.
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
                                      description: ShortText is a string of at most
                                        253 characters.
                                      maxLength: 253
                                      type: string
                                    maxItems: 256
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  fileParameters:
                                    description: FileParameters set single values
                                      from files, as --set-file does.
                                    items:
                                      description: HelmFileParameter sets one value
                                        from a file.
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
                                    description: IgnoreMissingValueFiles skips value
                                      files that do not exist.
                                    pattern: ^\$\{cluster\.[^}]+\}$
                                    x-kubernetes-preserve-unknown-fields: true
                                  kubeVersion:
                                    description: 'KubeVersion to render for. Default:
                                      the cluster''s.'
                                    maxLength: 253
                                    type: string
                                  namespace:
                                    description: 'Namespace to render for. Default:
                                      the app''s.'
                                    maxLength: 253
                                    type: string
                                  parameters:
                                    description: Parameters set single values, as
                                      --set does.
                                    items:
                                      description: HelmParameter sets one value.
                                      properties:
                                        forceString:
                                          description: ForceString keeps the value
                                            a string.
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
                                    description: SkipSchemaValidation ignores the
                                      chart's values schema.
                                    pattern: ^\$\{cluster\.[^}]+\}$
                                    x-kubernetes-preserve-unknown-fields: true
                                  skipTests:
                                    description: SkipTests leaves out the chart's
                                      tests.
                                    pattern: ^\$\{cluster\.[^}]+\}$
                                    x-kubernetes-preserve-unknown-fields: true
                                  valueFiles:
                                    description: ValueFiles are files of values, relative
                                      to the chart.
                                    items:
                                      description: Text is a string of at most 4,096
                                        characters.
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
                                    description: 'APIVersions to render charts for.
                                      Default: the cluster''s.'
                                    items:
                                      description: ShortText is a string of at most
                                        253 characters.
                                      maxLength: 253
                                      type: string
                                    maxItems: 256
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  commonAnnotations:
                                    additionalProperties:
                                      type: string
                                    description: CommonAnnotations are set on each
                                      object.
                                    maxProperties: 64
                                    type: object
                                  commonAnnotationsEnvsubst:
                                    description: CommonAnnotationsEnvsubst expands
                                      Argo CD's build variables in commonAnnotations.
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
                                      description: Text is a string of at most 4,096
                                        characters.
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
                                    description: ForceCommonLabels replaces common
                                      labels that the kustomization already has.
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
                                      description: Text is a string of at most 4,096
                                        characters.
                                      maxLength: 4096
                                      type: string
                                    maxItems: 128
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  kubeVersion:
                                    description: 'KubeVersion to render charts for.
                                      Default: the cluster''s.'
                                    maxLength: 253
                                    type: string
                                  labelIncludeTemplates:
                                    description: LabelIncludeTemplates puts them on
                                      pod templates all the same. From Argo CD 3.0.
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
                                    description: NameSuffix goes after each object's
                                      name.
                                    maxLength: 253
                                    type: string
                                  namespace:
                                    description: Namespace is set on each object.
                                    maxLength: 253
                                    type: string
                                  patches:
                                    description: Patches are added to the kustomization.
                                    items:
                                      description: KustomizePatch is one entry of
                                        a kustomization's patches.
                                      properties:
                                        options:
                                          additionalProperties:
                                            type: boolean
                                          description: Options are Kustomize's, such
                                            as allowNameChange.
                                          maxProperties: 8
                                          type: object
                                        patch:
                                          description: Patch is the patch itself.
                                          maxLength: 262144
                                          type: string
                                        path:
                                          description: Path of a patch file in the
                                            repository.
                                          maxLength: 4096
                                          type: string
                                        target:
                                          description: Target picks the objects to
                                            patch.
                                          properties:
                                            annotationSelector:
                                              description: AnnotationSelector is the
                                                same, for annotations.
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
                                      description: KustomizeReplica overrides one
                                        workload's replica count.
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
                                    description: Version picks one of the Kustomize
                                      versions that Argo CD is configured with.
                                    maxLength: 253
                                    type: string
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              name:
                                description: Name labels this source in Argo CD's
                                  UI.
                                maxLength: 253
                                type: string
                              path:
                                description: Path is a folder of the Git repository.
                                maxLength: 4096
                                type: string
                              plugin:
                                description: Plugin renders the source with a config
                                  management plugin.
                                properties:
                                  env:
                                    description: Env is passed to the plugin.
                                    items:
                                      description: PluginVariable is an environment
                                        variable of a plugin.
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
                                    description: 'Name of the plugin. Default: the
                                      one that recognises the source.'
                                    maxLength: 253
                                    type: string
                                  parameters:
                                    description: Parameters are passed to the plugin.
                                    items:
                                      description: PluginParameter is a parameter
                                        of a plugin.
                                      properties:
                                        array:
                                          description: Array is its value as a list.
                                          items:
                                            description: Text is a string of at most
                                              4,096 characters.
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
                                description: Ref lets the other sources read this
                                  one's files, as $ref/path.
                                maxLength: 253
                                type: string
                              repoURL:
                                description: RepoURL is a Git repository or a Helm
                                  repository. Only spec.defaults can stand in for
                                  it.
                                maxLength: 2048
                                pattern: ^[^!*\s][^*\s]*$
                                type: string
                              tagPrefix:
                                description: TagPrefix picks the Git tags that targetRevision,
                                  a version or a range, is looked for among. From
                                  Argo CD 3.5.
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
                          description: Sync is Automatic or Manual.
                          enum:
                          - Automatic
                          - Manual
                          type: string
                        syncPolicy:
                          description: SyncPolicy is Argo CD's.
                          properties:
                            automated:
                              description: Automated tunes auto-sync. As in Argo CD,
                                {} neither prunes nor self-heals. Left out, it does
                                both.
                              properties:
                                allowEmpty:
                                  description: AllowEmpty lets pruning delete everything.
                                  pattern: ^\$\{cluster\.[^}]+\}$
                                  x-kubernetes-preserve-unknown-fields: true
                                enabled:
                                  description: 'Enabled, when false, means the same
                                    as sync: Manual.'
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
                              description: ManagedNamespaceMetadata is put on the
                                namespace that Argo CD creates.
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
                                      description: 'Factor multiplies it each time.
                                        Default: 2.'
                                      format: int64
                                      minimum: 1
                                      pattern: ^\$\{cluster\.[^}]+\}$
                                      x-kubernetes-int-or-string: true
                                    maxDuration:
                                      description: 'MaxDuration is the longest wait.
                                        Default: 3m.'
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
                              description: SyncOptions are added to the default, and
                                replace one of the same name.
                              items:
                                description: ShortText is a string of at most 253
                                  characters.
                                maxLength: 253
                                type: string
                              maxItems: 32
                              type: array
                              x-kubernetes-list-type: atomic
                          type: object
                          x-kubernetes-map-type: atomic
                          x-kubernetes-preserve-unknown-fields: true
                        timeout:
                          description: Timeout is how long an app may take to become
                            ready.
                          maxLength: 24
                          type: string
                          x-kubernetes-validations:
                          - message: must be a duration in h, m, s or ms, such as
                              10m or 720h
                            rule: self.matches('^([0-9]{1,5}([.][0-9]{1,9})?(ms|s|m|h))+$')
                      type: object
                      x-kubernetes-map-type: atomic
                      x-kubernetes-validations:
                      - message: set at most one of source and sources
                        rule: '!has(self.source) || !has(self.sources) || self.sources.size()
                          == 0'
                  required:
                  - git
                  type: object
                maxItems: 16
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              clusters:
                description: Clusters picks among the ManagedClusters that refer to
                  the same instance.
                properties:
                  fromNamespaces:
                    description: 'FromNamespaces are the namespaces to pick from.
                      Default: this resource''s own.'
                    items:
                      description: NamespaceName is the name of a namespace.
                      maxLength: 63
                      minLength: 1
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    maxItems: 256
                    type: array
                    x-kubernetes-list-type: set
                  names:
                    description: Names of ManagedClusters.
                    items:
                      description: ResourceName is the name of an argofleet resource.
                      maxLength: 63
                      minLength: 1
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      type: string
                    maxItems: 1000
                    type: array
                    x-kubernetes-list-type: set
                  selector:
                    description: Selector matches the labels of ManagedClusters. An
                      empty one matches all.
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
                x-kubernetes-validations:
                - message: 'set exactly one of names and selector; selector: {} matches
                    every cluster'
                  rule: (has(self.names) && self.names.size() > 0) != has(self.selector)
              defaults:
                description: Defaults are merged under each app.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    description: Annotations are put on each app's Applications.
                    maxProperties: 64
                    type: object
                  applicationName:
                    description: ApplicationName replaces the generated name, as in
                      ${cluster.name}-${app.name}.
                    maxLength: 253
                    type: string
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
                    description: Labels are put on each app's Applications.
                    maxProperties: 64
                    type: object
                  namespace:
                    description: Namespace to deploy into.
                    maxLength: 253
                    type: string
                  noNamespace:
                    description: NoNamespace is for apps that name no namespace themselves.
                    type: boolean
                  overrides:
                    description: Overrides come before an app's own.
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
                                    selector requirements. The requirements are ANDed.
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
                    description: Project is an existing AppProject to use in place
                      of spec.project. It takes variables.
                    maxLength: 253
                    type: string
                  source:
                    description: Source is merged under an app's. An app that has
                      sources takes nothing of it.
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
                                  description: JsonnetVariable is one input of a Jsonnet
                                    file.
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
                                  description: Text is a string of at most 4,096 characters.
                                  maxLength: 4096
                                  type: string
                                maxItems: 64
                                type: array
                                x-kubernetes-list-type: atomic
                              tlas:
                                description: TLAs are top-level arguments.
                                items:
                                  description: JsonnetVariable is one input of a Jsonnet
                                    file.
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
                              description: ShortText is a string of at most 253 characters.
                              maxLength: 253
                              type: string
                            maxItems: 256
                            type: array
                            x-kubernetes-list-type: atomic
                          fileParameters:
                            description: FileParameters set single values from files,
                              as --set-file does.
                            items:
                              description: HelmFileParameter sets one value from a
                                file.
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
                            description: 'Namespace to render for. Default: the app''s.'
                            maxLength: 253
                            type: string
                          parameters:
                            description: Parameters set single values, as --set does.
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
                            description: PassCredentials sends the repository's credentials
                              to every domain.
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
                              description: ShortText is a string of at most 253 characters.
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
                            description: CommonAnnotationsEnvsubst expands Argo CD's
                              build variables in commonAnnotations.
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
                            description: ForceCommonAnnotations replaces common annotations
                              that the kustomization already has.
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
                            description: LabelIncludeTemplates puts them on pod templates
                              all the same. From Argo CD 3.0.
                            pattern: ^\$\{cluster\.[^}]+\}$
                            x-kubernetes-preserve-unknown-fields: true
                          labelWithoutSelector:
                            description: LabelWithoutSelector keeps commonLabels out
                              of selectors.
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
                                  description: Options are Kustomize's, such as allowNameChange.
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
                        description: Ref lets the other sources read this one's files,
                          as $ref/path.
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
                        description: TargetRevision is a branch, tag or commit, or
                          a chart's version.
                        maxLength: 253
                        type: string
                    type: object
                    x-kubernetes-map-type: atomic
                    x-kubernetes-preserve-unknown-fields: true
                  sources:
                    description: Sources are those of an app that has neither source
                      nor sources.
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
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: atomic
                  sync:
                    description: Sync is Automatic or Manual.
                    enum:
                    - Automatic
                    - Manual
                    type: string
                  syncPolicy:
                    description: SyncPolicy is Argo CD's.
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
                            description: 'Enabled, when false, means the same as sync:
                              Manual.'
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
                            description: 'Limit is the number of retries; below 0
                              they never end. Default: 5.'
                            format: int64
                            pattern: ^\$\{cluster\.[^}]+\}$
                            x-kubernetes-int-or-string: true
                          refresh:
                            description: Refresh has each retry take the newest revision.
                              From Argo CD 3.2.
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
                    description: Timeout is how long an app may take to become ready.
                    maxLength: 24
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration in h, m, s or ms, such as 10m or
                        720h
                      rule: self.matches('^([0-9]{1,5}([.][0-9]{1,9})?(ms|s|m|h))+$')
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-validations:
                - message: set at most one of source and sources
                  rule: '!has(self.source) || !has(self.sources) || self.sources.size()
                    == 0'
              deletionPolicy:
                description: |-
                  DeletionPolicy says what happens to the workloads when an app leaves the spec, a cluster
                  stops matching or this resource is deleted. Under Orphan (the default) they keep running.
                enum:
                - Orphan
                - Delete
                type: string
              dependsOn:
                description: DependsOn names WorkloadApps that must be ready on a
                  cluster before anything is installed or changed there.
                items:
                  description: WorkloadReference names a WorkloadApp of the same instance.
                  properties:
                    name:
                      description: Name of the WorkloadApp.
                      maxLength: 63
                      minLength: 1
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      type: string
                    namespace:
                      description: 'Namespace of the WorkloadApp. Default: this resource''s
                        own.'
                      maxLength: 63
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
              instanceRef:
                description: InstanceRef names the Argo CD that delivers the apps.
                  It cannot be changed.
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
              maxClusterRemovals:
                description: |-
                  MaxClusterRemovals is how many clusters may stop matching, and have workloads deleted, without approval.
                  Default: 0.
                format: int32
                minimum: 0
                type: integer
              project:
                description: 'Project is an existing AppProject to use. Default: one
                  of its own, limited to its sources and clusters.'
                maxLength: 253
                type: string
                x-kubernetes-validations:
                - message: it is one project for all clusters, so it takes no variable;
                    name an AppProject, or use spec.defaults.project
                  rule: '!self.contains(''${'') && !self.contains(''{{'')'
              rollout:
                description: 'Rollout orders changes across clusters. Default: all
                  at once.'
                properties:
                  historyLimit:
                    description: 'HistoryLimit is how many WorkloadRollouts are kept,
                      besides those in use. Default: 10.'
                    format: int32
                    maximum: 100
                    minimum: 0
                    type: integer
                  maxConcurrent:
                    description: 'MaxConcurrent is how many clusters may be changing
                      at once. Default: no limit.'
                    format: int32
                    minimum: 0
                    type: integer
                  notify:
                    description: Notify lists the webhooks that hear of rollouts.
                    items:
                      description: Notification is a webhook that hears of rollouts.
                      properties:
                        events:
                          description: 'Events are those to send. Default: all.'
                          items:
                            description: NotificationEvent is something about a rollout
                              that people may want to hear of.
                            enum:
                            - Waiting
                            - Halted
                            - Undone
                            - Complete
                            type: string
                          maxItems: 4
                          minItems: 1
                          type: array
                          x-kubernetes-list-type: set
                        format:
                          description: Format is Slack, Teams or CloudEvents.
                          enum:
                          - Slack
                          - Teams
                          - CloudEvents
                          type: string
                        secretRef:
                          description: SecretRef holds the webhook's address, which
                            is a secret.
                          properties:
                            key:
                              description: 'Key holds the address. Default: url.'
                              maxLength: 253
                              pattern: ^[-._a-zA-Z0-9]*$
                              type: string
                            name:
                              description: Name of the Secret. It may also hold a
                                ca.crt.
                              maxLength: 253
                              minLength: 1
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                              type: string
                          required:
                          - name
                          type: object
                      required:
                      - format
                      - secretRef
                      type: object
                    maxItems: 10
                    type: array
                    x-kubernetes-list-type: atomic
                  onFailure:
                    description: 'OnFailure is Halt or Undo. Default: Halt.'
                    enum:
                    - Halt
                    - Undo
                    type: string
                  pinRevisions:
                    description: |-
                      PinRevisions makes new commits and chart versions follow the same order as changes
                      to the spec. Default: true with stages, or with onFailure: Undo.
                    type: boolean
                  stages:
                    description: |-
                      Stages get a change one after another.
                      A cluster is in the first that picks it, and those that none picks come last.
                    items:
                      description: Stage is a group of clusters that proves a change
                        before the next group gets it.
                      properties:
                        approval:
                          description: Approval keeps each change from the stage until
                            a person approves it.
                          type: boolean
                        checks:
                          description: Checks must all be good before the next stage
                            gets a change.
                          items:
                            description: Check is measured on each cluster that a
                              rollout changes, from when that is ready until the end
                              of the soak.
                            properties:
                              failureLimit:
                                description: 'FailureLimit is how many measurements
                                  may be bad. One more fails the check. Default: 2.'
                                format: int32
                                minimum: 0
                                type: integer
                              http:
                                description: HTTP asks for a page, which must answer
                                  with a status of 2xx. Its value is the seconds that
                                  this takes.
                                properties:
                                  secretRef:
                                    description: SecretRef names a Secret with a token,
                                      or a username and a password. It may hold a
                                      ca.crt.
                                    properties:
                                      name:
                                        description: Name of the Secret.
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  url:
                                    description: URL is what to ask for. It takes
                                      a cluster's variables.
                                    maxLength: 2048
                                    minLength: 1
                                    type: string
                                required:
                                - url
                                type: object
                              interval:
                                description: 'Interval is the time between measurements,
                                  of at least 1s. Default: 1m.'
                                maxLength: 24
                                type: string
                                x-kubernetes-validations:
                                - message: must be a duration in h, m or s, of at
                                    least 1s, such as 1m
                                  rule: self.matches('^([0-9]{1,5}([.][0-9]{1,9})?(s|m|h))+$')
                                    && duration(self) >= duration('1s')
                              max:
                                description: Max is the highest value that is good.
                                maxLength: 32
                                type: string
                                x-kubernetes-validations:
                                - message: must be a number with no unit, such as
                                    "0.01"
                                  rule: self.matches('^-?[0-9]*[.]?[0-9]+([eE][-+]?[0-9]{1,2})?$')
                              maxIncreasePercent:
                                description: |-
                                  MaxIncreasePercent is how much worse than the median of the unchanged clusters a value may be.
                                  With max or min, a value is bad only if it is past both.
                                format: int32
                                minimum: 0
                                type: integer
                              min:
                                description: Min is the lowest value that is good.
                                maxLength: 32
                                type: string
                                x-kubernetes-validations:
                                - message: must be a number with no unit, such as
                                    "0.01"
                                  rule: self.matches('^-?[0-9]*[.]?[0-9]+([eE][-+]?[0-9]{1,2})?$')
                              name:
                                description: Name of the check.
                                maxLength: 63
                                minLength: 1
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                              noDataTimeout:
                                description: 'NoDataTimeout is how long there may
                                  be no data before the rollout halts. Default: 10m.'
                                maxLength: 24
                                type: string
                                x-kubernetes-validations:
                                - message: must be a duration in h, m or s, such as
                                    10m
                                  rule: self.matches('^([0-9]{1,5}([.][0-9]{1,9})?(s|m|h))+$')
                              prometheus:
                                description: Prometheus measures the value of a query.
                                properties:
                                  query:
                                    description: Query is PromQL. It takes a cluster's
                                      variables.
                                    maxLength: 4096
                                    minLength: 1
                                    type: string
                                  secretRef:
                                    description: SecretRef names a Secret with a token,
                                      or a username and a password. It may hold a
                                      ca.crt.
                                    properties:
                                      name:
                                        description: Name of the Secret.
                                        maxLength: 253
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  service:
                                    description: Service is a Prometheus on each cluster,
                                      reached through its API server. It needs a trusted
                                      namespace.
                                    properties:
                                      name:
                                        description: Name of the Service.
                                        maxLength: 63
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                      namespace:
                                        description: Namespace of the Service.
                                        maxLength: 63
                                        minLength: 1
                                        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                        type: string
                                      port:
                                        description: Port is the number of one that
                                          serves plain http.
                                        format: int32
                                        maximum: 65535
                                        minimum: 1
                                        type: integer
                                    required:
                                    - name
                                    - namespace
                                    - port
                                    type: object
                                  url:
                                    description: URL is that of the server, without
                                      /api/v1. It takes a cluster's variables.
                                    maxLength: 2048
                                    minLength: 1
                                    type: string
                                required:
                                - query
                                type: object
                                x-kubernetes-validations:
                                - message: give either url or service
                                  rule: has(self.url) != has(self.service)
                                - message: a cluster's API server passes no credential
                                    on to a service; remove secretRef, or use url
                                  rule: '!has(self.service) || !has(self.secretRef)'
                            required:
                            - name
                            type: object
                            x-kubernetes-validations:
                            - message: give either prometheus or http
                              rule: has(self.prometheus) != has(self.http)
                            - message: a Prometheus check needs max, min or maxIncreasePercent,
                                or it could never fail
                              rule: '!has(self.prometheus) || has(self.max) || has(self.min)
                                || has(self.maxIncreasePercent)'
                          maxItems: 10
                          type: array
                          x-kubernetes-list-map-keys:
                          - name
                          x-kubernetes-list-type: map
                        clusters:
                          description: 'Clusters picks among those that no earlier
                            stage has. Default: all of them.'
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
                                    selector requirements. The requirements are ANDed.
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
                        maxUnavailable:
                          description: 'MaxUnavailable is how many of its clusters
                            may fail or lag without halting the rollout. Default:
                            0.'
                          format: int32
                          minimum: 0
                          type: integer
                        name:
                          description: Name of the stage.
                          maxLength: 63
                          minLength: 1
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                        optional:
                          description: Optional lets a rollout pass the stage when
                            it has no cluster.
                          type: boolean
                        soak:
                          description: 'Soak is how long the stage must stay ready
                            after a change. Default: no time.'
                          maxLength: 24
                          type: string
                          x-kubernetes-validations:
                          - message: must be a duration in h, m, s or ms, such as
                              10m or 720h
                            rule: self.matches('^([0-9]{1,5}([.][0-9]{1,9})?(ms|s|m|h))+$')
                        windows:
                          description: 'Windows are the only times at which a change
                            begins on one of its clusters. Default: any time.'
                          items:
                            description: Window is a time of the week in which changes
                              may begin.
                            properties:
                              days:
                                description: 'Days are those on which it opens. Default:
                                  every day.'
                                items:
                                  description: Weekday is a day of the week.
                                  enum:
                                  - Mon
                                  - Tue
                                  - Wed
                                  - Thu
                                  - Fri
                                  - Sat
                                  - Sun
                                  type: string
                                maxItems: 7
                                minItems: 1
                                type: array
                                x-kubernetes-list-type: set
                              end:
                                description: End is when it closes, such as 16:00
                                  or 24:00. One that is before the start is on the
                                  next day.
                                maxLength: 5
                                type: string
                                x-kubernetes-validations:
                                - message: must be a time from 00:00 to 24:00, such
                                    as 16:00
                                  rule: self.matches('^(([01][0-9]|2[0-3]):[0-5][0-9]|24:00)$')
                              start:
                                description: Start is when it opens, such as 09:00.
                                maxLength: 5
                                type: string
                                x-kubernetes-validations:
                                - message: must be a time from 00:00 to 23:59, such
                                    as 09:00
                                  rule: self.matches('^([01][0-9]|2[0-3]):[0-5][0-9]$')
                              timeZone:
                                description: 'TimeZone is an IANA name, such as Europe/Berlin.
                                  Default: UTC.'
                                maxLength: 64
                                type: string
                            required:
                            - end
                            - start
                            type: object
                            x-kubernetes-validations:
                            - message: start and end are the same; for a whole day,
                                give 00:00 and 24:00
                              rule: self.start != self.end
                          maxItems: 20
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - name
                      type: object
                    maxItems: 20
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-validations:
                - message: 'without pinRevisions a commit reaches every cluster at
                    once, so approval, windows, checks and onFailure: Undo could not
                    hold; remove pinRevisions: false'
                  rule: '!has(self.pinRevisions) || self.pinRevisions || ((!has(self.onFailure)
                    || self.onFailure != ''Undo'') && (!has(self.stages) || self.stages.all(s,
                    !(has(s.approval) && s.approval) && !(has(s.windows) && size(s.windows)
                    > 0) && !(has(s.checks) && size(s.checks) > 0))))'
              suspend:
                description: Suspend stops the operator from changing anything for
                  this resource.
                type: boolean
            required:
            - clusters
            - instanceRef
            type: object
            x-kubernetes-validations:
            - message: give apps, appsFrom or both
              rule: has(self.apps) || has(self.appsFrom)
            - message: give each app exactly one of source and sources, or give spec.defaults
                one
              rule: has(self.defaults) || !has(self.apps) || self.apps.all(a, has(a.source)
                || (has(a.sources) && a.sources.size() > 0))
            - message: in apps, each source needs repoURL, unless spec.defaults gives
                it
              rule: has(self.defaults) || !has(self.apps) || self.apps.all(a, (!has(a.source)
                || has(a.source.repoURL)) && (!has(a.sources) || a.sources.all(s,
                has(s.repoURL))))
            - message: in apps, a chart needs targetRevision, its version
              rule: has(self.defaults) || !has(self.apps) || self.apps.all(a, (!has(a.source)
                || !has(a.source.chart) || has(a.source.targetRevision)) && (!has(a.sources)
                || a.sources.all(s, !has(s.chart) || has(s.targetRevision))))
          status:
            default:
              observedGeneration: -1
            description: Status reports on the Applications.
            properties:
              blocked:
                description: Blocked lists up to 20 things that are not ready, failures
                  first.
                items:
                  description: Blocked says why an app, or a whole cluster, is not
                    ready.
                  properties:
                    app:
                      description: App is the app's name. It is absent when the whole
                        cluster is held up.
                      maxLength: 253
                      type: string
                    cluster:
                      description: |-
                        Cluster is the ManagedCluster's name, after its namespace if that is not this resource's.
                        It is absent when the cause is not one cluster's.
                      maxLength: 253
                      type: string
                    healthy:
                      description: Healthy is true of an app that is synced and healthy
                        with an earlier rollout, and only waits for its turn.
                      type: boolean
                    message:
                      description: Message is the cause in full.
                      maxLength: 4096
                      type: string
                    reason:
                      description: Reason is the cause in one word.
                      maxLength: 253
                      type: string
                  required:
                  - message
                  - reason
                  type: object
                maxItems: 20
                type: array
                x-kubernetes-list-type: atomic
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
              lastHandledRefresh:
                description: |-
                  LastHandledRefresh is the value of the annotation argofleet.io/refresh, once all
                  refs have been looked up since it was set, and what was found has been recorded.
                maxLength: 253
                type: string
              listings:
                description: Listings holds the folders that spec.appsFrom matched,
                  as last recorded.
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
              observedGeneration:
                description: ObservedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              pendingAdoptions:
                description: PendingAdoptions lists up to 50 ways in which Applications
                  that are to be adopted differ from the spec.
                items:
                  description: PendingAdoption is what adopting would change of one
                    app, on the clusters where that is the same.
                  properties:
                    app:
                      description: App is the app's name.
                      maxLength: 253
                      type: string
                    clusters:
                      description: Clusters are those whose Application is left as
                        it is, up to 1,000.
                      items:
                        description: ShortText is a string of at most 253 characters.
                        maxLength: 253
                        type: string
                      maxItems: 1000
                      type: array
                      x-kubernetes-list-type: atomic
                    differences:
                      description: Differences names up to 20 fields. Helm values
                        and the like are named, and not shown.
                      items:
                        description: ShortText is a string of at most 253 characters.
                        maxLength: 253
                        type: string
                      maxItems: 20
                      type: array
                      x-kubernetes-list-type: atomic
                    id:
                      description: ID is a digest of the whole difference, for the
                        annotation argofleet.io/approve-adoption.
                      maxLength: 253
                      type: string
                  required:
                  - app
                  - clusters
                  - differences
                  - id
                  type: object
                maxItems: 50
                type: array
                x-kubernetes-list-type: atomic
              pendingRemoval:
                description: PendingRemoval is set while a deletion waits for approval.
                properties:
                  apps:
                    description: Apps are the ones whose folder is gone, up to 1,000.
                    items:
                      description: ShortText is a string of at most 253 characters.
                      maxLength: 253
                      type: string
                    maxItems: 1000
                    type: array
                    x-kubernetes-list-type: atomic
                  clusters:
                    description: Clusters are the ones that it would delete from,
                      up to 1,000.
                    items:
                      description: ShortText is a string of at most 253 characters.
                      maxLength: 253
                      type: string
                    maxItems: 1000
                    type: array
                    x-kubernetes-list-type: atomic
                  id:
                    description: ID is the value of the annotation argofleet.io/approve-removal
                      that approves it.
                    maxLength: 253
                    type: string
                required:
                - clusters
                - id
                type: object
              rollout:
                description: Rollout is the newest one.
                properties:
                  name:
                    description: Name of the WorkloadRollout.
                    maxLength: 253
                    minLength: 1
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                  number:
                    description: Number is its place in the history.
                    format: int64
                    type: integer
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
                  revision:
                    description: Revision names its revisions in brief.
                    maxLength: 253
                    type: string
                required:
                - name
                - number
                - phase
                type: object
              stages:
                description: Stages says where each stage stands.
                items:
                  description: StageStatus reports on one stage.
                  properties:
                    awaitsApproval:
                      description: AwaitsApproval is the number of the newest rollout
                        that has come as far as this stage, and lacks its approval.
                      format: int64
                      type: integer
                    clusters:
                      description: Clusters is how many it has.
                      format: int32
                      type: integer
                    name:
                      description: Name of the stage. The clusters that no stage picks
                        are under "(rest)".
                      maxLength: 253
                      type: string
                    phase:
                      description: Phase is where it stands.
                      enum:
                      - Waiting
                      - Progressing
                      - Soaking
                      - Halted
                      - Proven
                      - Empty
                      type: string
                    ready:
                      description: Ready is how many of those are ready with the change.
                      format: int32
                      type: integer
                    rollout:
                      description: Rollout is the number of the rollout that its clusters
                        have, or are getting.
                      format: int64
                      type: integer
                    soakUntil:
                      description: SoakUntil is when its soak ends.
                      format: date-time
                      type: string
                    windowOpensAt:
                      description: WindowOpensAt is when the next window opens, while
                        a change waits for it.
                      format: date-time
                      type: string
                  required:
                  - clusters
                  - name
                  - phase
                  - ready
                  type: object
                maxItems: 21
                type: array
                x-kubernetes-list-type: atomic
              summary:
                description: Summary counts clusters and Applications.
                properties:
                  applications:
                    description: Applications is the number of Applications that there
                      should be.
                    format: int32
                    type: integer
                  clusters:
                    description: Clusters is the number of clusters selected.
                    format: int32
                    type: integer
                  held:
                    description: Held is how many more are synced and healthy, and
                      under a hold.
                    format: int32
                    type: integer
                  ready:
                    description: Ready is how many of those are synced and healthy
                      at the current spec.
                    format: int32
                    type: integer
                  waiting:
                    description: Waiting is how many more are synced and healthy with
                      an earlier rollout, and only wait for their turn.
                    format: int32
                    type: integer
                required:
                - applications
                - clusters
                - ready
                type: object
              warnings:
                description: Warnings lists up to 20 things that hold nothing up,
                  such as Argo CD's own warnings.
                items:
                  description: Blocked says why an app, or a whole cluster, is not
                    ready.
                  properties:
                    app:
                      description: App is the app's name. It is absent when the whole
                        cluster is held up.
                      maxLength: 253
                      type: string
                    cluster:
                      description: |-
                        Cluster is the ManagedCluster's name, after its namespace if that is not this resource's.
                        It is absent when the cause is not one cluster's.
                      maxLength: 253
                      type: string
                    healthy:
                      description: Healthy is true of an app that is synced and healthy
                        with an earlier rollout, and only waits for its turn.
                      type: boolean
                    message:
                      description: Message is the cause in full.
                      maxLength: 4096
                      type: string
                    reason:
                      description: Reason is the cause in one word.
                      maxLength: 253
                      type: string
                  required:
                  - message
                  - reason
                  type: object
                maxItems: 20
                type: array
                x-kubernetes-list-type: atomic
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
