apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
clusterDNS: ["${NODE_ADDRESS}"]
clusterDomain: cluster.local
resolvConf: ""
podLogsDir: "${LOGS_DIR}"
# The default is a folder that it would make on the host.
volumePluginDir: /var/lib/kubelet/volume-plugins
enableServer: false
healthzPort: 0
# The kubelet is a guest: it arranges no cgroups, and the host's memory and disk are not its business.
cgroupDriver: cgroupfs
cgroupsPerQOS: false
enforceNodeAllocatable: []
failSwapOn: false
oomScoreAdj: 0
evictionHard: {memory.available: 0%, nodefs.available: 0%, nodefs.inodesFree: 0%, imagefs.available: 0%}
# An image that was collected could not be pulled again.
imageGCHighThresholdPercent: 100
