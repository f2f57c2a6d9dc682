apiVersion: v1
kind: ConfigMap
metadata: {name: nginx}
data:
  index.html: <h1>Delivered by argofleet</h1>
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: nginx}
spec:
  selector:
    matchLabels: {app: nginx}
  template:
    metadata:
      labels: {app: nginx}
    spec:
      containers:
      - name: nginx
        image: nginx:1.29
        volumeMounts: [{name: pages, mountPath: /usr/share/nginx/html}]
      volumes: [{name: pages, configMap: {name: nginx}}]
---
apiVersion: v1
kind: Service
metadata: {name: nginx}
spec:
  type: LoadBalancer
  selector: {app: nginx}
  ports: [{port: 80}]
