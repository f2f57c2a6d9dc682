apiVersion: v2
name: workload-apps
version: 1.0.0
