apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: argofleet-system
namePrefix: argofleet-
labels:
- pairs:
    app.kubernetes.io/name: argofleet
resources:
- ../crd
- ../rbac
- ../manager
configMapGenerator:
- name: defaults
  namespace: system
  literals: [ARGOFLEET_TRUSTED_NAMESPACES=argocd]
patches:
# First in the list, so that argofleet-config overrides it. An argument could not be overridden.
- target: {kind: Deployment}
  patch: |-
    - op: add
      path: /spec/template/spec/containers/0/envFrom/0
      value: {configMapRef: {name: defaults}}
