apiVersion: v1
kind: Pod
metadata:
  name: "{{ .Release.Name }}"
  namespace: shapes
spec:
  nodeSelector: { openstack-compute-node: enabled }
  containers:
    - { name: forbidden, image: example.com/app, securityContext: { privileged: true } }
