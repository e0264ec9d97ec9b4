# An identity for computectl's commands on a deployed stack: status, doctor, roll, guests, verify, drain, evacuate, resume, retire.
# It cannot run `pulumi up`. It runs commands in privileged pods and makes such pods, so it is root on the nodes.
# Replace `openstack` with the stack's namespace, and add your operators to the subjects.
apiVersion: v1
kind: ServiceAccount
metadata: { name: compute-operator, namespace: openstack }
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: compute-operator, namespace: openstack }
rules:
  # compute-deployed, and the times at which the referenced ones were written. resourceNames can narrow this to those.
  - { apiGroups: [""], resources: [configmaps, secrets], verbs: [get] }
  - { apiGroups: [""], resources: [pods], verbs: [list, watch, create, delete] }
  - { apiGroups: [""], resources: [pods/exec], verbs: [get, create] }
  - { apiGroups: [""], resources: [events], verbs: [list, watch] }
  - { apiGroups: [apps], resources: [daemonsets], verbs: [list, watch] }
  - { apiGroups: [apps], resources: [controllerrevisions], verbs: [list] }
  - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: compute-operator, namespace: openstack }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: compute-operator }
subjects: [{ kind: ServiceAccount, name: compute-operator, namespace: openstack }]
---
# A Node's Lease tells `evacuate --fence` whether its kubelet lives.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: compute-operator, namespace: kube-node-lease }
rules:
  - { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: compute-operator.openstack, namespace: kube-node-lease }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: compute-operator }
subjects: [{ kind: ServiceAccount, name: compute-operator, namespace: openstack }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: compute-operator }
rules:
  # `patch` is for retire, for the taint of `evacuate --fence`, and for the cordons of `roll --exec`.
  - { apiGroups: [""], resources: [nodes], verbs: [get, list, watch, patch] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: compute-operator.openstack }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: compute-operator }
subjects: [{ kind: ServiceAccount, name: compute-operator, namespace: openstack }]
