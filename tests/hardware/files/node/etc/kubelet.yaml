apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication:
  x509: { clientCAFile: /pki/ca.crt }
cgroupDriver: systemd
clusterDomain: cluster.local
clusterDNS: [192.0.2.1]
tlsCertFile: /pki/node4.crt
tlsPrivateKeyFile: /pki/node4.key
runtimeRequestTimeout: 10m
# It walks through every container's files, which is costly under emulation.
localStorageCapacityIsolation: false
featureGates: { KubeletCrashLoopBackOffMax: true }
crashLoopBackOff: { maxContainerRestartPeriod: 10s }
