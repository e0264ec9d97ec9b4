apiVersion: v1
kind: Namespace
metadata:
  name: openstack
---
# Stands in for Neutron's agent: it has the labels that the product waits for, and does nothing.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: neutron-ovs-agent
  namespace: openstack
spec:
  selector:
    matchLabels: { application: neutron, component: neutron-ovs-agent }
  template:
    metadata:
      labels: { application: neutron, component: neutron-ovs-agent }
    spec:
      nodeSelector: { openvswitch: enabled }
      hostNetwork: true
      automountServiceAccountToken: false
      containers:
        - name: agent
          image: lab.test/pause:1
