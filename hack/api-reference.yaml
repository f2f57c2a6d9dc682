# How crd-ref-docs writes docs/reference/api.md.
processor:
  ignoreTypes: ["List$"]
render:
  kubernetesVersion: "1.34"
