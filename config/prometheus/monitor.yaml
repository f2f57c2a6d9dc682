apiVersion: v1
kind: Service
metadata:
  name: argofleet-metrics
spec:
  selector: {app.kubernetes.io/name: argofleet}
  ports:
  - {name: metrics, port: 8080}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: argofleet
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: argofleet}
  endpoints:
  - port: metrics
