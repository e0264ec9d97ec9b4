apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication:
  x509: { clientCAFile: /pki/ca.crt }
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
clusterDomain: cluster.local
clusterDNS: [192.0.2.1]
failCgroupV1: false
failSwapOn: false
oomScoreAdj: 0
# The disk is the machine's, so how full it is says nothing about this node.
imageGCHighThresholdPercent: 100
evictionHard: { memory.available: 100Mi }
# Scenarios wait less for a changed Secret to reach a pod, and for a failed container to start again.
syncFrequency: 5s
featureGates: { KubeletCrashLoopBackOffMax: true }
crashLoopBackOff: { maxContainerRestartPeriod: 3s }
