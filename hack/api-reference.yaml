# How crd-ref-docs writes docs/api.md.
processor:
  ignoreTypes: ["List$"]
render:
  kubernetesVersion: "1.34"
