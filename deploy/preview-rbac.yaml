# An identity for `pulumi preview` and `computectl impact` in pull requests. It changes nothing and reads no Secret.
# Replace `openstack` with the stack's namespace. docs/previews.md says what it cannot check.
apiVersion: v1
kind: ServiceAccount
metadata: { name: compute-preview, namespace: openstack }
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: compute-preview, namespace: openstack }
rules:
  - { apiGroups: [""], resources: [configmaps, pods, serviceaccounts], verbs: [get, list] }
  - { apiGroups: [apps], resources: [controllerrevisions, deployments], verbs: [get, list] }
  - { apiGroups: [cert-manager.io], resources: [certificates, issuers], verbs: [get, list] }
  - { apiGroups: [monitoring.coreos.com], resources: [podmonitors, prometheusrules], verbs: [get, list] }
  - { apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [get, list] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: compute-preview, namespace: openstack }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: compute-preview }
subjects: [{ kind: ServiceAccount, name: compute-preview, namespace: openstack }]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: compute-preview }
rules:
  - { apiGroups: [""], resources: [namespaces, nodes], verbs: [get, list] }
  # In every namespace, to find another libvirt.
  - { apiGroups: [apps], resources: [daemonsets], verbs: [get, list] }
  - { apiGroups: [cert-manager.io], resources: [clusterissuers], verbs: [list] }
  # The drain guard has a namespace of its own, which a first preview does not find.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles, clusterrolebindings, roles, rolebindings]
    verbs: [get, list]
  - { apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [get, list] }
  - { apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list] }
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies, validatingadmissionpolicybindings, validatingwebhookconfigurations]
    verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: compute-preview.openstack }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: compute-preview }
subjects: [{ kind: ServiceAccount, name: compute-preview, namespace: openstack }]
