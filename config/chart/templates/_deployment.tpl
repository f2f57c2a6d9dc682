{{- define "argofleet.settings" -}}
ARGOFLEET_TRUSTED_NAMESPACES: {{ join "," .Values.trustedNamespaces | quote }}
ARGOFLEET_WATCH_NAMESPACES: {{ join "," .Values.watchNamespaces | quote }}
ARGOFLEET_MANIFESTS_URL: {{ .Values.manifestsURL | default "" | quote }}
ARGOFLEET_LOG_LEVEL: {{ .Values.logLevel | default "" | quote }}
{{- end }}

{{/* Lays the values over the Deployment, in place. */}}
{{- define "argofleet.deployment" -}}
{{- $values := .root.Values }}
{{- $pod := .object.spec.template }}
{{- $manager := first $pod.spec.containers }}
{{- $_ := set .object.spec "replicas" $values.replicas }}
{{- $checksum := dict "argofleet.io/config-hash" (include "argofleet.settings" .root | sha256sum) }}
{{- $_ := set $pod.metadata "annotations" (merge $checksum ($values.podAnnotations | default dict)) }}
{{- range $key, $value := pick $values "nodeSelector" "tolerations" "imagePullSecrets" }}
{{- if $value }}{{ $_ := set $pod.spec $key $value }}{{ end }}
{{- end }}
{{- $env := list }}
{{- range $name, $image := $values.relatedImages }}
{{- $env = append $env (dict "name" (print "RELATED_IMAGE_" $name) "value" $image) }}
{{- end }}
{{- range $name, $value := $values.env }}
{{- $env = append $env (dict "name" $name "value" $value) }}
{{- end }}
{{- $_ := set $manager "env" $env }}
{{- $_ := set $manager "image" $values.image }}
{{- $_ := set $manager "resources" (mergeOverwrite $manager.resources ($values.resources | default dict)) }}
{{- /* First in the list, so that argofleet-config overrides it. */}}
{{- $_ := set $manager "envFrom" (prepend $manager.envFrom (dict "configMapRef" (dict "name" "argofleet-defaults"))) }}
{{- end }}
