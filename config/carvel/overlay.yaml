#! Lays the values over base.yaml, which holds config/default's objects.
#@ load("@ytt:data", "data")
#@ load("@ytt:overlay", "overlay")
#@ values = data.values

#@overlay/match by=lambda _, object, __: "namespace" in object.get("metadata", {}), expects="1+"
---
metadata:
  namespace: #@ values.namespace

#@overlay/match by=lambda _, object, __: "subjects" in object, expects="1+"
---
subjects:
#@overlay/match by=overlay.all, expects="1+"
- namespace: #@ values.namespace

#! An older kapp would copy each into an annotation of its own.
#@overlay/match by=overlay.subset({"kind": "CustomResourceDefinition"}), expects="1+"
---
metadata:
  annotations:
    #@overlay/match missing_ok=True
    kapp.k14s.io/disable-original: ""

#@overlay/match by=overlay.subset({"kind": "Deployment"})
#@overlay/match-child-defaults missing_ok=True
---
spec:
  template:
    spec:
      #@ if/end values.nodeSelector:
      nodeSelector: #@ values.nodeSelector
      #@ if/end len(values.imagePullSecrets) > 0:
      imagePullSecrets: #@ [{"name": name} for name in values.imagePullSecrets]
      containers:
      #@overlay/match by="name"
      - name: manager
        resources:
          requests:
            #@ if/end values.resources.cpu:
            cpu: #@ values.resources.cpu
            #@ if/end values.resources.memory:
            memory: #@ values.resources.memory
          limits:
            #@ if/end values.resources.memoryLimit:
            memory: #@ values.resources.memoryLimit
        env:
        - name: ARGOFLEET_TRUSTED_NAMESPACES
          value: #@ ",".join(values.trustedNamespaces)
        - name: ARGOFLEET_WATCH_NAMESPACES
          value: #@ ",".join(values.watchNamespaces)
        - name: ARGOFLEET_MANIFESTS_URL
          value: #@ values.manifestsURL
        - name: ARGOFLEET_LOG_LEVEL
          value: #@ values.logLevel
