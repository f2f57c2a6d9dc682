prometheus:
  prometheusSpec:
    retention: 15d
