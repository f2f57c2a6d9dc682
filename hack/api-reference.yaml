# How crd-ref-docs writes docs/reference/api.md.
processor:
  # Holds are the value of an annotation, and no field.
  ignoreTypes: ["List$", "Holds?$"]
render:
  kubernetesVersion: "1.34"
