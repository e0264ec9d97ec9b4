# Written by `npm run golden`.
- type: openstack-compute:index:ComputeStack
  name: compute
  inputs: {}
- type: pulumi:providers:kubernetes
  name: compute
  parent: compute
  inputs:
    clusterIdentifier: openstack-compute
    context: production
    enableConfigMapMutable: "true"
    enableSecretMutable: "true"
    kubeconfig: ""
- type: openstack-compute:index:CephSecrets
  name: compute-ceph
  parent: compute
  inputs: {}
- type: random:index/randomUuid:RandomUuid
  name: compute-ceph/archive
  parent: compute-ceph
  protect: true
  inputs: {}
- type: random:index/randomUuid:RandomUuid
  name: compute-ceph/fast
  parent: compute-ceph
  protect: true
  inputs: {}
- type: pulumi:index:Stash
  name: compute-checks
  parent: compute
  protect: true
  inputs:
    input:
      allowChangeFrom: {}
      facts:
        cell: secret:nova-cell1/transport-url
        ceph.archive.conf: monitors:mon1.archive.example.com,mon2.archive.example.com
        ceph.archive.key: secret:ceph-archive/key
        ceph.archive.replacedBy: none
        ceph.archive.user: cinder
        ceph.archive.uuid: 00000000-0000-4000-8000-0eb3e36bfb24
        ceph.fast.conf: configMap:ceph-fast/ceph.conf
        ceph.fast.key: secret:ceph-fast/key
        ceph.fast.replacedBy: none
        ceph.fast.user: cinder
        ceph.fast.uuid: 00000000-0000-4000-8000-115dc3606fbf
        controlPlane.consoleType: vnc
        controlPlane.keystone: RegionOne of https://keystone.example.com/v3
        controlPlane.serialConsoleUrl: none
        createNamespace: "false"
        credentials: none
        issuers.api: own
        issuers.certificateDuration: 720h
        issuers.vnc: own
        libvirt.hostDevices: "false"
        mode: deployed
        namespace: openstack
        network.address: none
        network.backend: ovn
        nodes.availabilityZones: none
        nodes.gid: "42424"
        nodes.hostName: fqdn
        nodes.poolLabel: openstack-compute/pool
        nodes.selector: openstack-compute-node=enabled
        nodes.uid: "42424"
        nodes.virtType: kvm
        nova.aggregates: none
        nova.conf.DEFAULT.initial_allocation_ratios: none
        nova.conf.pci.report_in_placement: "false"
        nova.cpu.dedicatedSet: none
        nova.cpu.sharedSet: none
        nova.disks: ceph:fast/vms
        nova.mediatedDevices: none
        nova.pci.devices: none
        nova.volumes: iscsi,multipath
        nova.volumes.nfs.user: none
        nova.vtpm: "true"
        pools.canary: deployed
        pools.default: deployed
        pools.dense: deployed
        pools.gpu: deployed
        pools.gpu.libvirt.hostDevices: "true"
        pools.gpu.nova.mediatedDevices: nvidia-222=VGPU,nvidia-222@0000:84:00.0
        pools.gpu.nova.pci.devices: vendor_id=10de product_id=26b9
        pools.gpu.tolerations: nvidia.com/gpu=*:*
        pools.pinned: deployed
        pools.pinned.libvirt.hostDevices: "true"
        pools.pinned.nova.cpu.dedicatedSet: 8-63
        pools.pinned.nova.cpu.sharedSet: 2-7
        pools.pinned.nova.disks: local
        pools.pinned.nova.pci.devices: devname=ens1f0 physical_network=physnet1
        release: "2025.2"
        rights: openstack/compute-libvirt:certificaterequests,openstack/compute-libvirt:pods,openstack/compute-nova:pods
        security.migrationTls: "true"
        ssh.clientKey: own
        ssh.hostKey: own
        ssh.port: "8022"
        stateDirectories: /etc/libvirt/qemu,/run/libvirt,/var/lib/libvirt,/var/lib/nova
        stateMounts: none
        tolerations: none
- type: openstack-compute:index:Issuers
  name: compute-issuers
  parent: compute
  inputs: {}
- type: kubernetes:cert-manager.io/v1:Issuer
  name: compute-issuers/compute-self-signed
  parent: compute-issuers
  inputs:
    apiVersion: cert-manager.io/v1
    kind: Issuer
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/timeoutSeconds: "120"
        pulumi.com/waitFor: condition=Ready
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-self-signed
      namespace: openstack
    spec:
      selfSigned: {}
- type: kubernetes:cert-manager.io/v1:Issuer
  name: compute-issuers/libvirt-api
  parent: compute-issuers
  inputs:
    apiVersion: cert-manager.io/v1
    kind: Issuer
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/timeoutSeconds: "120"
        pulumi.com/waitFor: condition=Ready
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: libvirt-api
      namespace: openstack
    spec:
      ca:
        secretName: libvirt-api-ca
- type: kubernetes:cert-manager.io/v1:Certificate
  name: compute-issuers/libvirt-api-ca
  parent: compute-issuers
  inputs:
    apiVersion: cert-manager.io/v1
    kind: Certificate
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/timeoutSeconds: "120"
        pulumi.com/waitFor: condition=Ready
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: libvirt-api-ca
      namespace: openstack
    spec:
      commonName: libvirt-api-ca
      duration: 87600h0m0s
      isCA: true
      issuerRef:
        group: cert-manager.io
        kind: Issuer
        name: compute-self-signed
      privateKey:
        algorithm: ECDSA
        rotationPolicy: Never
        size: 256
      renewBefore: 8760h0m0s
      secretName: libvirt-api-ca
- type: kubernetes:cert-manager.io/v1:Issuer
  name: compute-issuers/libvirt-vnc
  parent: compute-issuers
  inputs:
    apiVersion: cert-manager.io/v1
    kind: Issuer
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/timeoutSeconds: "120"
        pulumi.com/waitFor: condition=Ready
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: libvirt-vnc
      namespace: openstack
    spec:
      ca:
        secretName: libvirt-vnc-ca
- type: kubernetes:cert-manager.io/v1:Certificate
  name: compute-issuers/libvirt-vnc-ca
  parent: compute-issuers
  inputs:
    apiVersion: cert-manager.io/v1
    kind: Certificate
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/timeoutSeconds: "120"
        pulumi.com/waitFor: condition=Ready
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: libvirt-vnc-ca
      namespace: openstack
    spec:
      commonName: libvirt-vnc-ca
      duration: 87600h0m0s
      isCA: true
      issuerRef:
        group: cert-manager.io
        kind: Issuer
        name: compute-self-signed
      privateKey:
        algorithm: ECDSA
        rotationPolicy: Never
        size: 256
      renewBefore: 8760h0m0s
      secretName: libvirt-vnc-ca
- type: kubernetes:admissionregistration.k8s.io/v1:ValidatingAdmissionPolicy
  name: compute-issuers/openstack-compute.openstack.certificate-requests
  parent: compute-issuers
  inputs:
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: openstack-compute.openstack.certificate-requests
    spec:
      failurePolicy: Fail
      matchConditions:
        - expression: request.userInfo.username == "system:serviceaccount:openstack:compute-libvirt"
          name: agent
      matchConstraints:
        resourceRules:
          - apiGroups:
              - cert-manager.io
            apiVersions:
              - "*"
            operations:
              - CREATE
              - DELETE
            resources:
              - certificaterequests
      validations:
        - expression: 'request.operation != "CREATE" || ((has(request.userInfo.extra) && "authentication.kubernetes.io/node-name" in request.userInfo.extra ? (object.metadata.name.matches("^compute-libvirt-[a-z]+[.]") && object.metadata.name.substring(object.metadata.name.indexOf(".") + 1) == request.userInfo.extra["authentication.kubernetes.io/node-name"][0] || object.metadata.name.matches("^compute-libvirt-(api|vnc)-" + request.userInfo.extra["authentication.kubernetes.io/node-name"][0].split(".")[0] + "-[0-9a-f]{10}$")) : object.metadata.name.startsWith("compute-libvirt-")) || (object.metadata.name == "compute-ca-api-1-3e69cb20" && object.spec.issuerRef.name == "libvirt-api" && (has(object.spec.issuerRef.kind) ? object.spec.issuerRef.kind : "Issuer") == "Issuer" && (has(object.spec.issuerRef.group) ? object.spec.issuerRef.group : "cert-manager.io") == "cert-manager.io" || object.metadata.name == "compute-ca-vnc-1-6b4619bd" && object.spec.issuerRef.name == "libvirt-vnc" && (has(object.spec.issuerRef.kind) ? object.spec.issuerRef.kind : "Issuer") == "Issuer" && (has(object.spec.issuerRef.group) ? object.spec.issuerRef.group : "cert-manager.io") == "cert-manager.io"))'
          message: a hypervisor may make only its own requests
        - expression: 'request.operation != "DELETE" || ((has(request.userInfo.extra) && "authentication.kubernetes.io/node-name" in request.userInfo.extra ? (oldObject.metadata.name.matches("^compute-libvirt-[a-z]+[.]") && oldObject.metadata.name.substring(oldObject.metadata.name.indexOf(".") + 1) == request.userInfo.extra["authentication.kubernetes.io/node-name"][0] || oldObject.metadata.name.matches("^compute-libvirt-(api|vnc)-" + request.userInfo.extra["authentication.kubernetes.io/node-name"][0].split(".")[0] + "-[0-9a-f]{10}$")) : oldObject.metadata.name.startsWith("compute-libvirt-")) || oldObject.metadata.name in ["compute-ca-api-1-3e69cb20","compute-ca-vnc-1-6b4619bd"] && !(has(oldObject.status) && has(oldObject.status.certificate)))'
          message: a hypervisor may delete only its own requests
        - expression: request.operation != "CREATE" || (!has(object.spec.isCA) || !object.spec.isCA)
          message: a hypervisor may not ask for a CA
        - expression: request.operation != "CREATE" || (has(object.spec.duration) && duration(object.spec.duration) <= duration("720h"))
          message: a hypervisor must ask for at most 720h
        - expression: 'request.operation != "CREATE" || ((object.spec.issuerRef.name == "libvirt-api" && (has(object.spec.issuerRef.kind) ? object.spec.issuerRef.kind : "Issuer") == "Issuer" && (has(object.spec.issuerRef.group) ? object.spec.issuerRef.group : "cert-manager.io") == "cert-manager.io" || object.spec.issuerRef.name == "libvirt-vnc" && (has(object.spec.issuerRef.kind) ? object.spec.issuerRef.kind : "Issuer") == "Issuer" && (has(object.spec.issuerRef.group) ? object.spec.issuerRef.group : "cert-manager.io") == "cert-manager.io"))'
          message: a hypervisor may ask only the issuers of its stack
        - expression: request.operation != "CREATE" || (has(object.spec.usages) && "server auth" in object.spec.usages && object.spec.usages.all(usage, usage in ["digital signature", "key encipherment", "server auth", "client auth"]))
          message: a hypervisor must ask for the usages of a server
        - expression: 'request.operation != "CREATE" || (!has(object.spec.usages) || !("client auth" in object.spec.usages) || (object.spec.issuerRef.name == "libvirt-api" && (has(object.spec.issuerRef.kind) ? object.spec.issuerRef.kind : "Issuer") == "Issuer" && (has(object.spec.issuerRef.group) ? object.spec.issuerRef.group : "cert-manager.io") == "cert-manager.io"))'
          message: a hypervisor may be a client only of libvirt
- type: kubernetes:admissionregistration.k8s.io/v1:ValidatingAdmissionPolicyBinding
  name: compute-issuers/openstack-compute.openstack.certificate-requests
  parent: compute-issuers
  inputs:
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicyBinding
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: openstack-compute.openstack.certificate-requests
    spec:
      policyName: openstack-compute.openstack.certificate-requests
      validationActions:
        - Deny
- type: openstack-compute:index:Libvirt
  name: compute-libvirt
  parent: compute
  inputs: {}
- type: kubernetes:core/v1:ConfigMap
  name: compute-libvirt/compute-authorities
  parent: compute-libvirt
  inputs:
    apiVersion: v1
    data:
      api.json: |-
        [
          {
            "name": "compute-ca-api-1-3e69cb20",
            "issuerRef": {
              "name": "libvirt-api",
              "kind": "Issuer",
              "group": "cert-manager.io"
            },
            "generation": 1
          }
        ]
      vnc.json: |-
        [
          {
            "name": "compute-ca-vnc-1-6b4619bd",
            "issuerRef": {
              "name": "libvirt-vnc",
              "kind": "Issuer",
              "group": "cert-manager.io"
            },
            "generation": 1
          }
        ]
    kind: ConfigMap
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-authorities
      namespace: openstack
- type: kubernetes:core/v1:ServiceAccount
  name: compute-libvirt/compute-drain-agent
  parent: compute-libvirt
  inputs:
    apiVersion: v1
    kind: ServiceAccount
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-drain-agent
      namespace: openstack
- type: kubernetes:apps/v1:DaemonSet
  name: compute-libvirt/compute-drain-agent-canary
  parent: compute-libvirt
  inputs:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      annotations:
        openstack-compute/settings-hash: 55b94f3bd0d0d200a1e026ef6331da791dff99c4d9fa51d1587e78eca2a4a4b2
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/skipAwait: "true"
      labels:
        app.kubernetes.io/name: drain-agent
        app.kubernetes.io/part-of: openstack-compute
        openstack-compute/pool: canary
      name: compute-drain-agent-canary
      namespace: openstack
    spec:
      selector:
        matchLabels:
          app.kubernetes.io/name: drain-agent
          app.kubernetes.io/part-of: openstack-compute
          openstack-compute/pool: canary
      template:
        metadata:
          annotations:
            openstack-compute/hash: 25c060ca05b14ab24a5dfb06657e61c532ca2eddd4a44c5eed38dc9c596f7e83
          labels:
            app.kubernetes.io/name: drain-agent
            app.kubernetes.io/part-of: openstack-compute
            openstack-compute/pool: canary
        spec:
          automountServiceAccountToken: false
          containers:
            - command:
                - python3
                - -B
                - -X
                - utf8
                - /pod/drain_agent.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8
              imagePullPolicy: IfNotPresent
              name: drain-agent
              readinessProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - ready
                failureThreshold: 1
                periodSeconds: 30
                timeoutSeconds: 10
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  add:
                    - DAC_OVERRIDE
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 0
                runAsUser: 0
                seccompProfile:
                  type: RuntimeDefault
              startupProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - started
                failureThreshold: 300
                periodSeconds: 1
                timeoutSeconds: 10
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /pod
                  name: pod
                  readOnly: true
                - mountPath: /token
                  name: token
                  readOnly: true
                - mountPath: /run/drain-agent
                  name: signs
                - mountPath: /run/libvirt/drain-agent
                  name: host-run-libvirt-drain-agent
                - mountPath: /etc/libvirt/qemu
                  name: host-etc-libvirt-qemu
                  readOnly: true
                - mountPath: /run/libvirt/qemu
                  name: host-run-libvirt-qemu
                  readOnly: true
                - mountPath: /run/libvirt/nova-compute
                  name: host-run-libvirt-nova-compute
                  readOnly: true
          dnsPolicy: ClusterFirstWithHostNet
          enableServiceLinks: false
          hostNetwork: true
          initContainers:
            - command:
                - bash
                - /incoming/snapshot.sh
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8
              imagePullPolicy: IfNotPresent
              name: gate
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 65534
                runAsUser: 65534
                seccompProfile:
                  type: RuntimeDefault
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /incoming
                  name: incoming
                  readOnly: true
                - mountPath: /pod
                  name: pod
          nodeSelector:
            openstack-compute-node: enabled
            openstack-compute/pool: canary
          priorityClassName: system-node-critical
          serviceAccountName: compute-drain-agent
          tolerations: []
          volumes:
            - name: incoming
              projected:
                sources:
                  - configMap:
                      name: compute-drain-agent.scripts
                  - configMap:
                      name: compute-drain-agent-canary
            - emptyDir: {}
              name: pod
            - name: token
              projected:
                sources:
                  - serviceAccountToken:
                      path: token
                  - configMap:
                      items:
                        - key: ca.crt
                          path: ca.crt
                      name: kube-root-ca.crt
            - emptyDir:
                medium: Memory
              name: signs
            - hostPath:
                path: /run/libvirt/drain-agent
                type: DirectoryOrCreate
              name: host-run-libvirt-drain-agent
            - hostPath:
                path: /etc/libvirt/qemu
                type: DirectoryOrCreate
              name: host-etc-libvirt-qemu
            - hostPath:
                path: /run/libvirt/qemu
                type: DirectoryOrCreate
              name: host-run-libvirt-qemu
            - hostPath:
                path: /run/libvirt/nova-compute
                type: DirectoryOrCreate
              name: host-run-libvirt-nova-compute
      updateStrategy:
        type: OnDelete
- type: kubernetes:core/v1:ConfigMap
  name: compute-libvirt/compute-drain-agent-canary
  parent: compute-libvirt
  inputs:
    apiVersion: v1
    data:
      settings.json: |
        {
          "namespace": "openstack-drain-guard",
          "prefix": "waits-for-guests--run-computectl-drain-",
          "pod": {
            "metadata": {
              "labels": {
                "app.kubernetes.io/part-of": "openstack-compute",
                "app.kubernetes.io/name": "drain-guard"
              }
            },
            "spec": {
              "nodeSelector": {
                "openstack-compute-node": "enabled"
              },
              "tolerations": [
                {
                  "operator": "Exists"
                }
              ],
              "priorityClassName": "system-node-critical",
              "terminationGracePeriodSeconds": 0,
              "automountServiceAccountToken": false,
              "enableServiceLinks": false,
              "imagePullSecrets": [],
              "containers": [
                {
                  "name": "guard",
                  "image": "ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8",
                  "imagePullPolicy": "IfNotPresent",
                  "command": [
                    "sleep",
                    "infinity"
                  ],
                  "resources": {
                    "requests": {
                      "cpu": "1m",
                      "memory": "4Mi"
                    }
                  },
                  "securityContext": {
                    "runAsUser": 65534,
                    "runAsGroup": 65534,
                    "allowPrivilegeEscalation": false,
                    "readOnlyRootFilesystem": true,
                    "capabilities": {
                      "drop": [
                        "ALL"
                      ]
                    },
                    "seccompProfile": {
                      "type": "RuntimeDefault"
                    },
                    "runAsNonRoot": true
                  }
                }
              ]
            }
          }
        }
    kind: ConfigMap
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-drain-agent-canary
      namespace: openstack
- type: kubernetes:apps/v1:DaemonSet
  name: compute-libvirt/compute-drain-agent-default
  parent: compute-libvirt
  inputs:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      annotations:
        openstack-compute/settings-hash: 73c32f2d62798447ab9c2e3e71a7bc534cf3d2c07249d2b80e822a1fa8a16ed6
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/skipAwait: "true"
      labels:
        app.kubernetes.io/name: drain-agent
        app.kubernetes.io/part-of: openstack-compute
        openstack-compute/pool: default
      name: compute-drain-agent-default
      namespace: openstack
    spec:
      selector:
        matchLabels:
          app.kubernetes.io/name: drain-agent
          app.kubernetes.io/part-of: openstack-compute
          openstack-compute/pool: default
      template:
        metadata:
          annotations:
            openstack-compute/hash: 6aef32f0761c33cd23779c5373218ba50c9b56a45ae47570ab2a17c7197f5cb2
          labels:
            app.kubernetes.io/name: drain-agent
            app.kubernetes.io/part-of: openstack-compute
            openstack-compute/pool: default
        spec:
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
                  - matchExpressions:
                      - key: openstack-compute/pool
                        operator: DoesNotExist
                  - matchExpressions:
                      - key: openstack-compute/pool
                        operator: In
                        values:
                          - default
          automountServiceAccountToken: false
          containers:
            - command:
                - python3
                - -B
                - -X
                - utf8
                - /pod/drain_agent.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8
              imagePullPolicy: IfNotPresent
              name: drain-agent
              readinessProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - ready
                failureThreshold: 1
                periodSeconds: 30
                timeoutSeconds: 10
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  add:
                    - DAC_OVERRIDE
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 0
                runAsUser: 0
                seccompProfile:
                  type: RuntimeDefault
              startupProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - started
                failureThreshold: 300
                periodSeconds: 1
                timeoutSeconds: 10
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /pod
                  name: pod
                  readOnly: true
                - mountPath: /token
                  name: token
                  readOnly: true
                - mountPath: /run/drain-agent
                  name: signs
                - mountPath: /run/libvirt/drain-agent
                  name: host-run-libvirt-drain-agent
                - mountPath: /etc/libvirt/qemu
                  name: host-etc-libvirt-qemu
                  readOnly: true
                - mountPath: /run/libvirt/qemu
                  name: host-run-libvirt-qemu
                  readOnly: true
                - mountPath: /run/libvirt/nova-compute
                  name: host-run-libvirt-nova-compute
                  readOnly: true
          dnsPolicy: ClusterFirstWithHostNet
          enableServiceLinks: false
          hostNetwork: true
          initContainers:
            - command:
                - bash
                - /incoming/snapshot.sh
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8
              imagePullPolicy: IfNotPresent
              name: gate
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 65534
                runAsUser: 65534
                seccompProfile:
                  type: RuntimeDefault
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /incoming
                  name: incoming
                  readOnly: true
                - mountPath: /pod
                  name: pod
          nodeSelector:
            openstack-compute-node: enabled
          priorityClassName: system-node-critical
          serviceAccountName: compute-drain-agent
          tolerations: []
          volumes:
            - name: incoming
              projected:
                sources:
                  - configMap:
                      name: compute-drain-agent.scripts
                  - configMap:
                      name: compute-drain-agent-default
            - emptyDir: {}
              name: pod
            - name: token
              projected:
                sources:
                  - serviceAccountToken:
                      path: token
                  - configMap:
                      items:
                        - key: ca.crt
                          path: ca.crt
                      name: kube-root-ca.crt
            - emptyDir:
                medium: Memory
              name: signs
            - hostPath:
                path: /run/libvirt/drain-agent
                type: DirectoryOrCreate
              name: host-run-libvirt-drain-agent
            - hostPath:
                path: /etc/libvirt/qemu
                type: DirectoryOrCreate
              name: host-etc-libvirt-qemu
            - hostPath:
                path: /run/libvirt/qemu
                type: DirectoryOrCreate
              name: host-run-libvirt-qemu
            - hostPath:
                path: /run/libvirt/nova-compute
                type: DirectoryOrCreate
              name: host-run-libvirt-nova-compute
      updateStrategy:
        type: OnDelete
- type: kubernetes:core/v1:ConfigMap
  name: compute-libvirt/compute-drain-agent-default
  parent: compute-libvirt
  inputs:
    apiVersion: v1
    data:
      settings.json: |
        {
          "namespace": "openstack-drain-guard",
          "prefix": "waits-for-guests--run-computectl-drain-",
          "pod": {
            "metadata": {
              "labels": {
                "app.kubernetes.io/part-of": "openstack-compute",
                "app.kubernetes.io/name": "drain-guard"
              }
            },
            "spec": {
              "nodeSelector": {
                "openstack-compute-node": "enabled"
              },
              "tolerations": [
                {
                  "operator": "Exists"
                }
              ],
              "priorityClassName": "system-node-critical",
              "terminationGracePeriodSeconds": 0,
              "automountServiceAccountToken": false,
              "enableServiceLinks": false,
              "imagePullSecrets": [],
              "containers": [
                {
                  "name": "guard",
                  "image": "ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8",
                  "imagePullPolicy": "IfNotPresent",
                  "command": [
                    "sleep",
                    "infinity"
                  ],
                  "resources": {
                    "requests": {
                      "cpu": "1m",
                      "memory": "4Mi"
                    }
                  },
                  "securityContext": {
                    "runAsUser": 65534,
                    "runAsGroup": 65534,
                    "allowPrivilegeEscalation": false,
                    "readOnlyRootFilesystem": true,
                    "capabilities": {
                      "drop": [
                        "ALL"
                      ]
                    },
                    "seccompProfile": {
                      "type": "RuntimeDefault"
                    },
                    "runAsNonRoot": true
                  }
                }
              ]
            }
          }
        }
    kind: ConfigMap
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-drain-agent-default
      namespace: openstack
- type: kubernetes:apps/v1:DaemonSet
  name: compute-libvirt/compute-drain-agent-dense
  parent: compute-libvirt
  inputs:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      annotations:
        openstack-compute/settings-hash: c80d4468e5cb27947a92a6ffe5e7f0cd6bba7b667032646fb29a0d9da2094c5e
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/skipAwait: "true"
      labels:
        app.kubernetes.io/name: drain-agent
        app.kubernetes.io/part-of: openstack-compute
        openstack-compute/pool: dense
      name: compute-drain-agent-dense
      namespace: openstack
    spec:
      selector:
        matchLabels:
          app.kubernetes.io/name: drain-agent
          app.kubernetes.io/part-of: openstack-compute
          openstack-compute/pool: dense
      template:
        metadata:
          annotations:
            openstack-compute/hash: 85c4147733ac697f03f0cb91ec1c7e0f561bba32619869417727459c430703f6
          labels:
            app.kubernetes.io/name: drain-agent
            app.kubernetes.io/part-of: openstack-compute
            openstack-compute/pool: dense
        spec:
          automountServiceAccountToken: false
          containers:
            - command:
                - python3
                - -B
                - -X
                - utf8
                - /pod/drain_agent.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8
              imagePullPolicy: IfNotPresent
              name: drain-agent
              readinessProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - ready
                failureThreshold: 1
                periodSeconds: 30
                timeoutSeconds: 10
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  add:
                    - DAC_OVERRIDE
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 0
                runAsUser: 0
                seccompProfile:
                  type: RuntimeDefault
              startupProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - started
                failureThreshold: 300
                periodSeconds: 1
                timeoutSeconds: 10
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /pod
                  name: pod
                  readOnly: true
                - mountPath: /token
                  name: token
                  readOnly: true
                - mountPath: /run/drain-agent
                  name: signs
                - mountPath: /run/libvirt/drain-agent
                  name: host-run-libvirt-drain-agent
                - mountPath: /etc/libvirt/qemu
                  name: host-etc-libvirt-qemu
                  readOnly: true
                - mountPath: /run/libvirt/qemu
                  name: host-run-libvirt-qemu
                  readOnly: true
                - mountPath: /run/libvirt/nova-compute
                  name: host-run-libvirt-nova-compute
                  readOnly: true
          dnsPolicy: ClusterFirstWithHostNet
          enableServiceLinks: false
          hostNetwork: true
          initContainers:
            - command:
                - bash
                - /incoming/snapshot.sh
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8
              imagePullPolicy: IfNotPresent
              name: gate
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 65534
                runAsUser: 65534
                seccompProfile:
                  type: RuntimeDefault
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /incoming
                  name: incoming
                  readOnly: true
                - mountPath: /pod
                  name: pod
          nodeSelector:
            openstack-compute-node: enabled
            openstack-compute/pool: dense
          priorityClassName: system-node-critical
          serviceAccountName: compute-drain-agent
          tolerations: []
          volumes:
            - name: incoming
              projected:
                sources:
                  - configMap:
                      name: compute-drain-agent.scripts
                  - configMap:
                      name: compute-drain-agent-dense
            - emptyDir: {}
              name: pod
            - name: token
              projected:
                sources:
                  - serviceAccountToken:
                      path: token
                  - configMap:
                      items:
                        - key: ca.crt
                          path: ca.crt
                      name: kube-root-ca.crt
            - emptyDir:
                medium: Memory
              name: signs
            - hostPath:
                path: /run/libvirt/drain-agent
                type: DirectoryOrCreate
              name: host-run-libvirt-drain-agent
            - hostPath:
                path: /etc/libvirt/qemu
                type: DirectoryOrCreate
              name: host-etc-libvirt-qemu
            - hostPath:
                path: /run/libvirt/qemu
                type: DirectoryOrCreate
              name: host-run-libvirt-qemu
            - hostPath:
                path: /run/libvirt/nova-compute
                type: DirectoryOrCreate
              name: host-run-libvirt-nova-compute
      updateStrategy:
        type: OnDelete
- type: kubernetes:core/v1:ConfigMap
  name: compute-libvirt/compute-drain-agent-dense
  parent: compute-libvirt
  inputs:
    apiVersion: v1
    data:
      settings.json: |
        {
          "namespace": "openstack-drain-guard",
          "prefix": "waits-for-guests--run-computectl-drain-",
          "pod": {
            "metadata": {
              "labels": {
                "app.kubernetes.io/part-of": "openstack-compute",
                "app.kubernetes.io/name": "drain-guard"
              }
            },
            "spec": {
              "nodeSelector": {
                "openstack-compute-node": "enabled"
              },
              "tolerations": [
                {
                  "operator": "Exists"
                }
              ],
              "priorityClassName": "system-node-critical",
              "terminationGracePeriodSeconds": 0,
              "automountServiceAccountToken": false,
              "enableServiceLinks": false,
              "imagePullSecrets": [],
              "containers": [
                {
                  "name": "guard",
                  "image": "ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8",
                  "imagePullPolicy": "IfNotPresent",
                  "command": [
                    "sleep",
                    "infinity"
                  ],
                  "resources": {
                    "requests": {
                      "cpu": "1m",
                      "memory": "4Mi"
                    }
                  },
                  "securityContext": {
                    "runAsUser": 65534,
                    "runAsGroup": 65534,
                    "allowPrivilegeEscalation": false,
                    "readOnlyRootFilesystem": true,
                    "capabilities": {
                      "drop": [
                        "ALL"
                      ]
                    },
                    "seccompProfile": {
                      "type": "RuntimeDefault"
                    },
                    "runAsNonRoot": true
                  }
                }
              ]
            }
          }
        }
    kind: ConfigMap
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-drain-agent-dense
      namespace: openstack
- type: kubernetes:apps/v1:DaemonSet
  name: compute-libvirt/compute-drain-agent-gpu
  parent: compute-libvirt
  inputs:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      annotations:
        openstack-compute/settings-hash: f013c53191ff58f92a0250f190e5de7ded83bc5c330ca886ff115f3d751f0786
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/skipAwait: "true"
      labels:
        app.kubernetes.io/name: drain-agent
        app.kubernetes.io/part-of: openstack-compute
        openstack-compute/pool: gpu
      name: compute-drain-agent-gpu
      namespace: openstack
    spec:
      selector:
        matchLabels:
          app.kubernetes.io/name: drain-agent
          app.kubernetes.io/part-of: openstack-compute
          openstack-compute/pool: gpu
      template:
        metadata:
          annotations:
            openstack-compute/hash: 1f13173f1800e053299d96eda8ecf4857f1d4195dd479c45db4065a1dfb09eb8
          labels:
            app.kubernetes.io/name: drain-agent
            app.kubernetes.io/part-of: openstack-compute
            openstack-compute/pool: gpu
        spec:
          automountServiceAccountToken: false
          containers:
            - command:
                - python3
                - -B
                - -X
                - utf8
                - /pod/drain_agent.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8
              imagePullPolicy: IfNotPresent
              name: drain-agent
              readinessProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - ready
                failureThreshold: 1
                periodSeconds: 30
                timeoutSeconds: 10
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  add:
                    - DAC_OVERRIDE
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 0
                runAsUser: 0
                seccompProfile:
                  type: RuntimeDefault
              startupProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - started
                failureThreshold: 300
                periodSeconds: 1
                timeoutSeconds: 10
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /pod
                  name: pod
                  readOnly: true
                - mountPath: /token
                  name: token
                  readOnly: true
                - mountPath: /run/drain-agent
                  name: signs
                - mountPath: /run/libvirt/drain-agent
                  name: host-run-libvirt-drain-agent
                - mountPath: /etc/libvirt/qemu
                  name: host-etc-libvirt-qemu
                  readOnly: true
                - mountPath: /run/libvirt/qemu
                  name: host-run-libvirt-qemu
                  readOnly: true
                - mountPath: /run/libvirt/nova-compute
                  name: host-run-libvirt-nova-compute
                  readOnly: true
          dnsPolicy: ClusterFirstWithHostNet
          enableServiceLinks: false
          hostNetwork: true
          initContainers:
            - command:
                - bash
                - /incoming/snapshot.sh
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8
              imagePullPolicy: IfNotPresent
              name: gate
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 65534
                runAsUser: 65534
                seccompProfile:
                  type: RuntimeDefault
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /incoming
                  name: incoming
                  readOnly: true
                - mountPath: /pod
                  name: pod
          nodeSelector:
            openstack-compute-node: enabled
            openstack-compute/pool: gpu
          priorityClassName: system-node-critical
          serviceAccountName: compute-drain-agent
          tolerations:
            - key: nvidia.com/gpu
              operator: Exists
          volumes:
            - name: incoming
              projected:
                sources:
                  - configMap:
                      name: compute-drain-agent.scripts
                  - configMap:
                      name: compute-drain-agent-gpu
            - emptyDir: {}
              name: pod
            - name: token
              projected:
                sources:
                  - serviceAccountToken:
                      path: token
                  - configMap:
                      items:
                        - key: ca.crt
                          path: ca.crt
                      name: kube-root-ca.crt
            - emptyDir:
                medium: Memory
              name: signs
            - hostPath:
                path: /run/libvirt/drain-agent
                type: DirectoryOrCreate
              name: host-run-libvirt-drain-agent
            - hostPath:
                path: /etc/libvirt/qemu
                type: DirectoryOrCreate
              name: host-etc-libvirt-qemu
            - hostPath:
                path: /run/libvirt/qemu
                type: DirectoryOrCreate
              name: host-run-libvirt-qemu
            - hostPath:
                path: /run/libvirt/nova-compute
                type: DirectoryOrCreate
              name: host-run-libvirt-nova-compute
      updateStrategy:
        type: OnDelete
- type: kubernetes:core/v1:ConfigMap
  name: compute-libvirt/compute-drain-agent-gpu
  parent: compute-libvirt
  inputs:
    apiVersion: v1
    data:
      settings.json: |
        {
          "namespace": "openstack-drain-guard",
          "prefix": "waits-for-guests--run-computectl-drain-",
          "pod": {
            "metadata": {
              "labels": {
                "app.kubernetes.io/part-of": "openstack-compute",
                "app.kubernetes.io/name": "drain-guard"
              }
            },
            "spec": {
              "nodeSelector": {
                "openstack-compute-node": "enabled"
              },
              "tolerations": [
                {
                  "operator": "Exists"
                }
              ],
              "priorityClassName": "system-node-critical",
              "terminationGracePeriodSeconds": 0,
              "automountServiceAccountToken": false,
              "enableServiceLinks": false,
              "imagePullSecrets": [],
              "containers": [
                {
                  "name": "guard",
                  "image": "ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8",
                  "imagePullPolicy": "IfNotPresent",
                  "command": [
                    "sleep",
                    "infinity"
                  ],
                  "resources": {
                    "requests": {
                      "cpu": "1m",
                      "memory": "4Mi"
                    }
                  },
                  "securityContext": {
                    "runAsUser": 65534,
                    "runAsGroup": 65534,
                    "allowPrivilegeEscalation": false,
                    "readOnlyRootFilesystem": true,
                    "capabilities": {
                      "drop": [
                        "ALL"
                      ]
                    },
                    "seccompProfile": {
                      "type": "RuntimeDefault"
                    },
                    "runAsNonRoot": true
                  }
                }
              ]
            }
          }
        }
    kind: ConfigMap
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-drain-agent-gpu
      namespace: openstack
- type: kubernetes:apps/v1:DaemonSet
  name: compute-libvirt/compute-drain-agent-pinned
  parent: compute-libvirt
  inputs:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      annotations:
        openstack-compute/settings-hash: d6a974d5d20ddf206ec687af15462eba7cbdf6fdd76de099bff5c8079d8503b6
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/skipAwait: "true"
      labels:
        app.kubernetes.io/name: drain-agent
        app.kubernetes.io/part-of: openstack-compute
        openstack-compute/pool: pinned
      name: compute-drain-agent-pinned
      namespace: openstack
    spec:
      selector:
        matchLabels:
          app.kubernetes.io/name: drain-agent
          app.kubernetes.io/part-of: openstack-compute
          openstack-compute/pool: pinned
      template:
        metadata:
          annotations:
            openstack-compute/hash: 881f997eec72eb568a4d0f0e0e13284668a093dd68f2b12bace5bff70a27835b
          labels:
            app.kubernetes.io/name: drain-agent
            app.kubernetes.io/part-of: openstack-compute
            openstack-compute/pool: pinned
        spec:
          automountServiceAccountToken: false
          containers:
            - command:
                - python3
                - -B
                - -X
                - utf8
                - /pod/drain_agent.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8
              imagePullPolicy: IfNotPresent
              name: drain-agent
              readinessProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - ready
                failureThreshold: 1
                periodSeconds: 30
                timeoutSeconds: 10
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  add:
                    - DAC_OVERRIDE
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 0
                runAsUser: 0
                seccompProfile:
                  type: RuntimeDefault
              startupProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - started
                failureThreshold: 300
                periodSeconds: 1
                timeoutSeconds: 10
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /pod
                  name: pod
                  readOnly: true
                - mountPath: /token
                  name: token
                  readOnly: true
                - mountPath: /run/drain-agent
                  name: signs
                - mountPath: /run/libvirt/drain-agent
                  name: host-run-libvirt-drain-agent
                - mountPath: /etc/libvirt/qemu
                  name: host-etc-libvirt-qemu
                  readOnly: true
                - mountPath: /run/libvirt/qemu
                  name: host-run-libvirt-qemu
                  readOnly: true
                - mountPath: /run/libvirt/nova-compute
                  name: host-run-libvirt-nova-compute
                  readOnly: true
          dnsPolicy: ClusterFirstWithHostNet
          enableServiceLinks: false
          hostNetwork: true
          initContainers:
            - command:
                - bash
                - /incoming/snapshot.sh
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8
              imagePullPolicy: IfNotPresent
              name: gate
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 65534
                runAsUser: 65534
                seccompProfile:
                  type: RuntimeDefault
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /incoming
                  name: incoming
                  readOnly: true
                - mountPath: /pod
                  name: pod
          nodeSelector:
            openstack-compute-node: enabled
            openstack-compute/pool: pinned
          priorityClassName: system-node-critical
          serviceAccountName: compute-drain-agent
          tolerations: []
          volumes:
            - name: incoming
              projected:
                sources:
                  - configMap:
                      name: compute-drain-agent.scripts
                  - configMap:
                      name: compute-drain-agent-pinned
            - emptyDir: {}
              name: pod
            - name: token
              projected:
                sources:
                  - serviceAccountToken:
                      path: token
                  - configMap:
                      items:
                        - key: ca.crt
                          path: ca.crt
                      name: kube-root-ca.crt
            - emptyDir:
                medium: Memory
              name: signs
            - hostPath:
                path: /run/libvirt/drain-agent
                type: DirectoryOrCreate
              name: host-run-libvirt-drain-agent
            - hostPath:
                path: /etc/libvirt/qemu
                type: DirectoryOrCreate
              name: host-etc-libvirt-qemu
            - hostPath:
                path: /run/libvirt/qemu
                type: DirectoryOrCreate
              name: host-run-libvirt-qemu
            - hostPath:
                path: /run/libvirt/nova-compute
                type: DirectoryOrCreate
              name: host-run-libvirt-nova-compute
      updateStrategy:
        type: OnDelete
- type: kubernetes:core/v1:ConfigMap
  name: compute-libvirt/compute-drain-agent-pinned
  parent: compute-libvirt
  inputs:
    apiVersion: v1
    data:
      settings.json: |
        {
          "namespace": "openstack-drain-guard",
          "prefix": "waits-for-guests--run-computectl-drain-",
          "pod": {
            "metadata": {
              "labels": {
                "app.kubernetes.io/part-of": "openstack-compute",
                "app.kubernetes.io/name": "drain-guard"
              }
            },
            "spec": {
              "nodeSelector": {
                "openstack-compute-node": "enabled"
              },
              "tolerations": [
                {
                  "operator": "Exists"
                }
              ],
              "priorityClassName": "system-node-critical",
              "terminationGracePeriodSeconds": 0,
              "automountServiceAccountToken": false,
              "enableServiceLinks": false,
              "imagePullSecrets": [],
              "containers": [
                {
                  "name": "guard",
                  "image": "ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8",
                  "imagePullPolicy": "IfNotPresent",
                  "command": [
                    "sleep",
                    "infinity"
                  ],
                  "resources": {
                    "requests": {
                      "cpu": "1m",
                      "memory": "4Mi"
                    }
                  },
                  "securityContext": {
                    "runAsUser": 65534,
                    "runAsGroup": 65534,
                    "allowPrivilegeEscalation": false,
                    "readOnlyRootFilesystem": true,
                    "capabilities": {
                      "drop": [
                        "ALL"
                      ]
                    },
                    "seccompProfile": {
                      "type": "RuntimeDefault"
                    },
                    "runAsNonRoot": true
                  }
                }
              ]
            }
          }
        }
    kind: ConfigMap
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-drain-agent-pinned
      namespace: openstack
- type: kubernetes:rbac.authorization.k8s.io/v1:ClusterRole
  name: compute-libvirt/compute-drain-agent.openstack
  parent: compute-libvirt
  inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-drain-agent.openstack
    rules:
      - apiGroups:
          - ""
        resources:
          - nodes
        verbs:
          - watch
- type: kubernetes:rbac.authorization.k8s.io/v1:ClusterRoleBinding
  name: compute-libvirt/compute-drain-agent.openstack
  parent: compute-libvirt
  inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-drain-agent.openstack
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: ClusterRole
      name: compute-drain-agent.openstack
    subjects:
      - kind: ServiceAccount
        name: compute-drain-agent
        namespace: openstack
- type: kubernetes:rbac.authorization.k8s.io/v1:Role
  name: compute-libvirt/compute-drain-agent.openstack.openstack-drain-guard
  parent: compute-libvirt
  inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-drain-agent.openstack.openstack-drain-guard
      namespace: openstack-drain-guard
    rules:
      - apiGroups:
          - ""
        resources:
          - pods
        verbs:
          - list
          - watch
          - create
          - delete
      - apiGroups:
          - policy
        resources:
          - poddisruptionbudgets
        verbs:
          - list
- type: kubernetes:rbac.authorization.k8s.io/v1:RoleBinding
  name: compute-libvirt/compute-drain-agent.openstack.openstack-drain-guard
  parent: compute-libvirt
  inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-drain-agent.openstack.openstack-drain-guard
      namespace: openstack-drain-guard
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: Role
      name: compute-drain-agent.openstack.openstack-drain-guard
    subjects:
      - kind: ServiceAccount
        name: compute-drain-agent
        namespace: openstack
- type: kubernetes:core/v1:ConfigMap
  name: compute-libvirt/compute-drain-agent.scripts
  parent: compute-libvirt
  inputs:
    apiVersion: v1
    data:
      ask_nova.py: sha256:0ceb3946c60782ce
      cluster_view.py: sha256:17c2bd6444d6ad0f
      cordon.py: sha256:5420e6b02af2bed6
      drain_agent.py: sha256:de6eb6a79545ed4b
      guard_settings.py: sha256:06fcb4524f0fd647
      kube.py: sha256:1e352b9f537d954c
      kube_watch.py: sha256:2f7defe0eb8438b2
      occupancy.py: sha256:dbf1943851cbb4d6
      pod.py: sha256:47a16ccfaee44a68
      probe.sh: sha256:512e7aeae3c43fcb
      snapshot.sh: sha256:038510a3c9aabba8
    kind: ConfigMap
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-drain-agent.scripts
      namespace: openstack
- type: kubernetes:core/v1:ServiceAccount
  name: compute-libvirt/compute-libvirt
  parent: compute-libvirt
  inputs:
    apiVersion: v1
    kind: ServiceAccount
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-libvirt
      namespace: openstack
- type: kubernetes:rbac.authorization.k8s.io/v1:Role
  name: compute-libvirt/compute-libvirt
  parent: compute-libvirt
  inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-libvirt
      namespace: openstack
    rules:
      - apiGroups:
          - cert-manager.io
        resources:
          - certificaterequests
        verbs:
          - create
          - get
          - delete
      - apiGroups:
          - ""
        resources:
          - pods
        verbs:
          - list
- type: kubernetes:rbac.authorization.k8s.io/v1:RoleBinding
  name: compute-libvirt/compute-libvirt
  parent: compute-libvirt
  inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-libvirt
      namespace: openstack
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: Role
      name: compute-libvirt
    subjects:
      - kind: ServiceAccount
        name: compute-libvirt
        namespace: openstack
- type: kubernetes:apps/v1:DaemonSet
  name: compute-libvirt/compute-libvirt-canary
  parent: compute-libvirt
  inputs:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      annotations:
        openstack-compute/settings-hash: e3fb2a12e2e5097038a65834a0f4fcbd2c15d00925dafcb35f3fc1bc2d942990
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/skipAwait: "true"
      labels:
        app.kubernetes.io/name: libvirt
        app.kubernetes.io/part-of: openstack-compute
        openstack-compute/pool: canary
      name: compute-libvirt-canary
      namespace: openstack
    spec:
      selector:
        matchLabels:
          app.kubernetes.io/name: libvirt
          app.kubernetes.io/part-of: openstack-compute
          openstack-compute/pool: canary
      template:
        metadata:
          annotations:
            openstack-compute/hash: a583bcd53f2d7f0e9475d2754c293f6f6644d661b31615cbd71fbd0f0d68e1cd
          labels:
            app.kubernetes.io/name: libvirt
            app.kubernetes.io/part-of: openstack-compute
            openstack-compute/libvirtd-key: own
            openstack-compute/pool: canary
        spec:
          automountServiceAccountToken: false
          containers:
            - command:
                - python3
                - -B
                - -X
                - utf8
                - /pod/run_libvirtd.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
                - name: GNUTLS_SYSTEM_PRIORITY_FILE
                  value: /etc/gnutls/config.original
              image: ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8
              imagePullPolicy: IfNotPresent
              lifecycle:
                preStop:
                  exec:
                    command:
                      - python3
                      - -B
                      - -X
                      - utf8
                      - /pod/ask_nova.py
                      - until-quiet
              livenessProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - started
                failureThreshold: 3
                periodSeconds: 30
                terminationGracePeriodSeconds: 30
                timeoutSeconds: 10
              name: libvirt
              readinessProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - ready
                failureThreshold: 1
                periodSeconds: 15
                timeoutSeconds: 10
              resources:
                requests:
                  cpu: 100m
                  memory: 128Mi
              securityContext:
                privileged: true
                runAsGroup: 0
                runAsUser: 0
              startupProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - started
                failureThreshold: 780
                periodSeconds: 1
                timeoutSeconds: 10
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /pod
                  name: pod
                  readOnly: true
                - mountPath: /authorities
                  name: authorities
                  readOnly: true
                - mountPath: /older-nodes
                  name: older-nodes
                  readOnly: true
                - mountPath: /run/libvirt
                  name: host-run-libvirt
                - mountPath: /var/lib/libvirt
                  name: host-var-lib-libvirt
                - mountPath: /var/log/libvirt
                  name: host-var-log-libvirt
                - mountPath: /etc/libvirt/qemu
                  name: host-etc-libvirt-qemu
                - mountPath: /etc/libvirt/secrets
                  name: host-etc-libvirt-secrets
                - mountPath: /var/lib/nova
                  mountPropagation: HostToContainer
                  name: host-var-lib-nova
                - mountPath: /dev
                  mountPropagation: HostToContainer
                  name: host-dev
                - mountPath: /sys/fs/cgroup
                  name: host-sys-fs-cgroup
                - mountPath: /etc/pki/qemu
                  name: host-etc-pki-qemu
                  readOnly: true
                - mountPath: /etc/pki/libvirt-vnc
                  name: host-etc-pki-libvirt-vnc
                  readOnly: true
                - mountPath: /run/openvswitch
                  name: host-run-openvswitch
                - mountPath: /ceph-keys
                  name: ceph-keys
                  readOnly: true
            - command:
                - python3
                - -B
                - -X
                - utf8
                - /pod/certificate_agent.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8
              imagePullPolicy: IfNotPresent
              name: certificates
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  add:
                    - CHOWN
                    - NET_ADMIN
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 64055
                runAsUser: 0
                seccompProfile:
                  type: RuntimeDefault
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /pod
                  name: pod
                  readOnly: true
                - mountPath: /authorities
                  name: authorities
                  readOnly: true
                - mountPath: /token
                  name: token
                  readOnly: true
                - mountPath: /older-nodes
                  name: older-nodes
                - mountPath: /run/libvirt
                  name: host-run-libvirt
                - mountPath: /etc/pki/qemu
                  name: host-etc-pki-qemu
                - mountPath: /etc/pki/libvirt-vnc
                  name: host-etc-pki-libvirt-vnc
          dnsPolicy: ClusterFirstWithHostNet
          enableServiceLinks: false
          hostNetwork: true
          hostPID: true
          initContainers:
            - command:
                - bash
                - /incoming/snapshot.sh
                - python3
                - -B
                - -X
                - utf8
                - /pod/gate.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8
              imagePullPolicy: IfNotPresent
              name: gate
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 65534
                runAsUser: 65534
                seccompProfile:
                  type: RuntimeDefault
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /incoming
                  name: incoming
                  readOnly: true
                - mountPath: /pod
                  name: pod
                - mountPath: /token
                  name: token
                  readOnly: true
                - mountPath: /run/libvirt
                  name: host-run-libvirt
                  readOnly: true
          nodeSelector:
            openstack-compute-node: enabled
            openstack-compute/pool: canary
          priorityClassName: system-node-critical
          serviceAccountName: compute-libvirt
          terminationGracePeriodSeconds: 195
          tolerations: []
          volumes:
            - name: incoming
              projected:
                sources:
                  - configMap:
                      name: compute-libvirt.scripts
                  - configMap:
                      name: compute-libvirt-canary
                  - configMap:
                      items:
                        - key: ceph.conf
                          path: ceph-fast.conf
                      name: ceph-fast
            - emptyDir: {}
              name: pod
            - name: token
              projected:
                sources:
                  - serviceAccountToken:
                      path: token
                  - configMap:
                      items:
                        - key: ca.crt
                          path: ca.crt
                      name: kube-root-ca.crt
            - hostPath:
                path: /run/libvirt
                type: DirectoryOrCreate
              name: host-run-libvirt
            - configMap:
                name: compute-authorities
              name: authorities
            - emptyDir:
                medium: Memory
              name: older-nodes
            - hostPath:
                path: /var/lib/libvirt
                type: DirectoryOrCreate
              name: host-var-lib-libvirt
            - hostPath:
                path: /var/log/libvirt
                type: DirectoryOrCreate
              name: host-var-log-libvirt
            - hostPath:
                path: /etc/libvirt/qemu
                type: DirectoryOrCreate
              name: host-etc-libvirt-qemu
            - hostPath:
                path: /etc/libvirt/secrets
                type: DirectoryOrCreate
              name: host-etc-libvirt-secrets
            - hostPath:
                path: /var/lib/nova
                type: DirectoryOrCreate
              name: host-var-lib-nova
            - hostPath:
                path: /dev
                type: DirectoryOrCreate
              name: host-dev
            - hostPath:
                path: /sys/fs/cgroup
                type: DirectoryOrCreate
              name: host-sys-fs-cgroup
            - hostPath:
                path: /etc/pki/qemu
                type: DirectoryOrCreate
              name: host-etc-pki-qemu
            - hostPath:
                path: /etc/pki/libvirt-vnc
                type: DirectoryOrCreate
              name: host-etc-pki-libvirt-vnc
            - hostPath:
                path: /run/openvswitch
                type: DirectoryOrCreate
              name: host-run-openvswitch
            - name: ceph-keys
              projected:
                defaultMode: 256
                sources:
                  - secret:
                      items:
                        - key: key
                          path: archive
                      name: ceph-archive
                      optional: true
                  - secret:
                      items:
                        - key: key
                          path: fast
                      name: ceph-fast
                      optional: true
      updateStrategy:
        type: OnDelete
- type: kubernetes:core/v1:ConfigMap
  name: compute-libvirt/compute-libvirt-canary
  parent: compute-libvirt
  inputs:
    apiVersion: v1
    data:
      ceph-archive.conf: |
        [global]
        mon_host = mon1.archive.example.com,mon2.archive.example.com
      ceph-archive.uuid: 00000000-0000-4000-8000-0eb3e36bfb24
      ceph-fast.uuid: 00000000-0000-4000-8000-115dc3606fbf
      libvirtd.conf: |
        auth_unix_ro = "none"
        auth_unix_rw = "none"
        listen_tcp = 0
        listen_tls = 1
        log_outputs = "3:stderr"
        max_client_requests = 20
        max_workers = 100
        tls_allowed_dn_list = ["OU=openstack-compute-libvirtd,CN=*"]
        tls_priority = "NORMAL:-VERS-ALL:+VERS-TLS1.3"
        unix_sock_group = "+42424"
        unix_sock_rw_perms = "0770"
      qemu.conf: |
        default_tls_x509_verify = 1
        group = "+64055"
        migrate_tls_force = 1
        stdio_handler = "file"
        user = "+64055"
        vnc_tls = 1
        vnc_tls_x509_cert_dir = "/etc/pki/libvirt-vnc"
        vnc_tls_x509_verify = 1
      settings.json: |-
        {
          "namespace": "openstack",
          "waitSeconds": 120,
          "gate": {
            "agent": "application=ovn,component=ovn-controller",
            "services": []
          },
          "hostName": "fqdn",
          "network": {
            "migration": {
              "cidr": "2001:db8:100::/64"
            }
          },
          "uid": 42424,
          "gid": 42424,
          "qemu": {
            "uid": 64055,
            "gid": 64055
          },
          "qemuIsolation": true,
          "olderPods": [
            "app.kubernetes.io/part-of=openstack-compute,app.kubernetes.io/name=libvirt,!openstack-compute/libvirtd-key",
            "application=libvirt,component=libvirt,!openstack-compute/libvirtd-key"
          ],
          "consoleProxies": [],
          "virtType": "kvm",
          "hugepages": [],
          "migrationTls": true,
          "shutdownSeconds": 120,
          "issuers": {
            "certificateDuration": "720h"
          },
          "requestPrefix": "compute-libvirt",
          "ceph": {
            "archive": {
              "user": "cinder",
              "origin": "key \"key\" of Secret ceph-archive"
            },
            "fast": {
              "user": "cinder",
              "origin": "key \"key\" of Secret ceph-fast"
            }
          }
        }
    kind: ConfigMap
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-libvirt-canary
      namespace: openstack
- type: kubernetes:apps/v1:DaemonSet
  name: compute-libvirt/compute-libvirt-default
  parent: compute-libvirt
  inputs:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      annotations:
        openstack-compute/settings-hash: 7632c31b238744af89213ebd09c14d9282fdd2c9f8b7bcfe2ca47aa5ee901e69
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/skipAwait: "true"
      labels:
        app.kubernetes.io/name: libvirt
        app.kubernetes.io/part-of: openstack-compute
        openstack-compute/pool: default
      name: compute-libvirt-default
      namespace: openstack
    spec:
      selector:
        matchLabels:
          app.kubernetes.io/name: libvirt
          app.kubernetes.io/part-of: openstack-compute
          openstack-compute/pool: default
      template:
        metadata:
          annotations:
            openstack-compute/hash: 740b5b5b7b29509463c332b1be11368a368fbb6313a145dfbb270c35618ada02
          labels:
            app.kubernetes.io/name: libvirt
            app.kubernetes.io/part-of: openstack-compute
            openstack-compute/libvirtd-key: own
            openstack-compute/pool: default
        spec:
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
                  - matchExpressions:
                      - key: openstack-compute/pool
                        operator: DoesNotExist
                  - matchExpressions:
                      - key: openstack-compute/pool
                        operator: In
                        values:
                          - default
          automountServiceAccountToken: false
          containers:
            - command:
                - python3
                - -B
                - -X
                - utf8
                - /pod/run_libvirtd.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
                - name: GNUTLS_SYSTEM_PRIORITY_FILE
                  value: /etc/gnutls/config.original
              image: ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8
              imagePullPolicy: IfNotPresent
              lifecycle:
                preStop:
                  exec:
                    command:
                      - python3
                      - -B
                      - -X
                      - utf8
                      - /pod/ask_nova.py
                      - until-quiet
              livenessProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - started
                failureThreshold: 3
                periodSeconds: 30
                terminationGracePeriodSeconds: 30
                timeoutSeconds: 10
              name: libvirt
              readinessProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - ready
                failureThreshold: 1
                periodSeconds: 15
                timeoutSeconds: 10
              resources:
                requests:
                  cpu: 100m
                  memory: 128Mi
              securityContext:
                privileged: true
                runAsGroup: 0
                runAsUser: 0
              startupProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - started
                failureThreshold: 780
                periodSeconds: 1
                timeoutSeconds: 10
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /pod
                  name: pod
                  readOnly: true
                - mountPath: /authorities
                  name: authorities
                  readOnly: true
                - mountPath: /older-nodes
                  name: older-nodes
                  readOnly: true
                - mountPath: /run/libvirt
                  name: host-run-libvirt
                - mountPath: /var/lib/libvirt
                  name: host-var-lib-libvirt
                - mountPath: /var/log/libvirt
                  name: host-var-log-libvirt
                - mountPath: /etc/libvirt/qemu
                  name: host-etc-libvirt-qemu
                - mountPath: /etc/libvirt/secrets
                  name: host-etc-libvirt-secrets
                - mountPath: /var/lib/nova
                  mountPropagation: HostToContainer
                  name: host-var-lib-nova
                - mountPath: /dev
                  mountPropagation: HostToContainer
                  name: host-dev
                - mountPath: /sys/fs/cgroup
                  name: host-sys-fs-cgroup
                - mountPath: /etc/pki/qemu
                  name: host-etc-pki-qemu
                  readOnly: true
                - mountPath: /etc/pki/libvirt-vnc
                  name: host-etc-pki-libvirt-vnc
                  readOnly: true
                - mountPath: /run/openvswitch
                  name: host-run-openvswitch
                - mountPath: /ceph-keys
                  name: ceph-keys
                  readOnly: true
            - command:
                - python3
                - -B
                - -X
                - utf8
                - /pod/certificate_agent.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8
              imagePullPolicy: IfNotPresent
              name: certificates
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  add:
                    - CHOWN
                    - NET_ADMIN
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 64055
                runAsUser: 0
                seccompProfile:
                  type: RuntimeDefault
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /pod
                  name: pod
                  readOnly: true
                - mountPath: /authorities
                  name: authorities
                  readOnly: true
                - mountPath: /token
                  name: token
                  readOnly: true
                - mountPath: /older-nodes
                  name: older-nodes
                - mountPath: /run/libvirt
                  name: host-run-libvirt
                - mountPath: /etc/pki/qemu
                  name: host-etc-pki-qemu
                - mountPath: /etc/pki/libvirt-vnc
                  name: host-etc-pki-libvirt-vnc
          dnsPolicy: ClusterFirstWithHostNet
          enableServiceLinks: false
          hostNetwork: true
          hostPID: true
          initContainers:
            - command:
                - bash
                - /incoming/snapshot.sh
                - python3
                - -B
                - -X
                - utf8
                - /pod/gate.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8
              imagePullPolicy: IfNotPresent
              name: gate
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 65534
                runAsUser: 65534
                seccompProfile:
                  type: RuntimeDefault
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /incoming
                  name: incoming
                  readOnly: true
                - mountPath: /pod
                  name: pod
                - mountPath: /token
                  name: token
                  readOnly: true
                - mountPath: /run/libvirt
                  name: host-run-libvirt
                  readOnly: true
          nodeSelector:
            openstack-compute-node: enabled
          priorityClassName: system-node-critical
          serviceAccountName: compute-libvirt
          terminationGracePeriodSeconds: 195
          tolerations: []
          volumes:
            - name: incoming
              projected:
                sources:
                  - configMap:
                      name: compute-libvirt.scripts
                  - configMap:
                      name: compute-libvirt-default
                  - configMap:
                      items:
                        - key: ceph.conf
                          path: ceph-fast.conf
                      name: ceph-fast
            - emptyDir: {}
              name: pod
            - name: token
              projected:
                sources:
                  - serviceAccountToken:
                      path: token
                  - configMap:
                      items:
                        - key: ca.crt
                          path: ca.crt
                      name: kube-root-ca.crt
            - hostPath:
                path: /run/libvirt
                type: DirectoryOrCreate
              name: host-run-libvirt
            - configMap:
                name: compute-authorities
              name: authorities
            - emptyDir:
                medium: Memory
              name: older-nodes
            - hostPath:
                path: /var/lib/libvirt
                type: DirectoryOrCreate
              name: host-var-lib-libvirt
            - hostPath:
                path: /var/log/libvirt
                type: DirectoryOrCreate
              name: host-var-log-libvirt
            - hostPath:
                path: /etc/libvirt/qemu
                type: DirectoryOrCreate
              name: host-etc-libvirt-qemu
            - hostPath:
                path: /etc/libvirt/secrets
                type: DirectoryOrCreate
              name: host-etc-libvirt-secrets
            - hostPath:
                path: /var/lib/nova
                type: DirectoryOrCreate
              name: host-var-lib-nova
            - hostPath:
                path: /dev
                type: DirectoryOrCreate
              name: host-dev
            - hostPath:
                path: /sys/fs/cgroup
                type: DirectoryOrCreate
              name: host-sys-fs-cgroup
            - hostPath:
                path: /etc/pki/qemu
                type: DirectoryOrCreate
              name: host-etc-pki-qemu
            - hostPath:
                path: /etc/pki/libvirt-vnc
                type: DirectoryOrCreate
              name: host-etc-pki-libvirt-vnc
            - hostPath:
                path: /run/openvswitch
                type: DirectoryOrCreate
              name: host-run-openvswitch
            - name: ceph-keys
              projected:
                defaultMode: 256
                sources:
                  - secret:
                      items:
                        - key: key
                          path: archive
                      name: ceph-archive
                      optional: true
                  - secret:
                      items:
                        - key: key
                          path: fast
                      name: ceph-fast
                      optional: true
      updateStrategy:
        type: OnDelete
- type: kubernetes:core/v1:ConfigMap
  name: compute-libvirt/compute-libvirt-default
  parent: compute-libvirt
  inputs:
    apiVersion: v1
    data:
      ceph-archive.conf: |
        [global]
        mon_host = mon1.archive.example.com,mon2.archive.example.com
      ceph-archive.uuid: 00000000-0000-4000-8000-0eb3e36bfb24
      ceph-fast.uuid: 00000000-0000-4000-8000-115dc3606fbf
      libvirtd.conf: |
        auth_unix_ro = "none"
        auth_unix_rw = "none"
        listen_tcp = 0
        listen_tls = 1
        log_outputs = "3:stderr"
        max_client_requests = 20
        max_workers = 50
        tls_allowed_dn_list = ["OU=openstack-compute-libvirtd,CN=*"]
        tls_priority = "NORMAL:-VERS-ALL:+VERS-TLS1.3"
        unix_sock_group = "+42424"
        unix_sock_rw_perms = "0770"
      qemu.conf: |
        default_tls_x509_verify = 1
        group = "+64055"
        migrate_tls_force = 1
        stdio_handler = "file"
        user = "+64055"
        vnc_tls = 1
        vnc_tls_x509_cert_dir = "/etc/pki/libvirt-vnc"
        vnc_tls_x509_verify = 1
      settings.json: |-
        {
          "namespace": "openstack",
          "waitSeconds": 120,
          "gate": {
            "agent": "application=ovn,component=ovn-controller",
            "services": []
          },
          "hostName": "fqdn",
          "network": {
            "migration": {
              "cidr": "2001:db8:100::/64"
            }
          },
          "uid": 42424,
          "gid": 42424,
          "qemu": {
            "uid": 64055,
            "gid": 64055
          },
          "qemuIsolation": true,
          "olderPods": [
            "app.kubernetes.io/part-of=openstack-compute,app.kubernetes.io/name=libvirt,!openstack-compute/libvirtd-key",
            "application=libvirt,component=libvirt,!openstack-compute/libvirtd-key"
          ],
          "consoleProxies": [],
          "virtType": "kvm",
          "hugepages": [],
          "migrationTls": true,
          "shutdownSeconds": 120,
          "issuers": {
            "certificateDuration": "720h"
          },
          "requestPrefix": "compute-libvirt",
          "ceph": {
            "archive": {
              "user": "cinder",
              "origin": "key \"key\" of Secret ceph-archive"
            },
            "fast": {
              "user": "cinder",
              "origin": "key \"key\" of Secret ceph-fast"
            }
          }
        }
    kind: ConfigMap
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-libvirt-default
      namespace: openstack
- type: kubernetes:apps/v1:DaemonSet
  name: compute-libvirt/compute-libvirt-dense
  parent: compute-libvirt
  inputs:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      annotations:
        openstack-compute/settings-hash: b26031d4746825e04f65d36042b49748c9d185be9ab923ec59c58c180f020e0a
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/skipAwait: "true"
      labels:
        app.kubernetes.io/name: libvirt
        app.kubernetes.io/part-of: openstack-compute
        openstack-compute/pool: dense
      name: compute-libvirt-dense
      namespace: openstack
    spec:
      selector:
        matchLabels:
          app.kubernetes.io/name: libvirt
          app.kubernetes.io/part-of: openstack-compute
          openstack-compute/pool: dense
      template:
        metadata:
          annotations:
            openstack-compute/hash: f291d79ecfb790e9c0921ecf45927a081cc0e79242b5ae373d3017c813200e21
          labels:
            app.kubernetes.io/name: libvirt
            app.kubernetes.io/part-of: openstack-compute
            openstack-compute/libvirtd-key: own
            openstack-compute/pool: dense
        spec:
          automountServiceAccountToken: false
          containers:
            - command:
                - python3
                - -B
                - -X
                - utf8
                - /pod/run_libvirtd.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
                - name: GNUTLS_SYSTEM_PRIORITY_FILE
                  value: /etc/gnutls/config.original
              image: ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8
              imagePullPolicy: IfNotPresent
              lifecycle:
                preStop:
                  exec:
                    command:
                      - python3
                      - -B
                      - -X
                      - utf8
                      - /pod/ask_nova.py
                      - until-quiet
              livenessProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - started
                failureThreshold: 3
                periodSeconds: 30
                terminationGracePeriodSeconds: 30
                timeoutSeconds: 10
              name: libvirt
              readinessProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - ready
                failureThreshold: 1
                periodSeconds: 15
                timeoutSeconds: 10
              resources:
                requests:
                  cpu: 100m
                  memory: 128Mi
              securityContext:
                privileged: true
                runAsGroup: 0
                runAsUser: 0
              startupProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - started
                failureThreshold: 780
                periodSeconds: 1
                timeoutSeconds: 10
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /pod
                  name: pod
                  readOnly: true
                - mountPath: /authorities
                  name: authorities
                  readOnly: true
                - mountPath: /older-nodes
                  name: older-nodes
                  readOnly: true
                - mountPath: /run/libvirt
                  name: host-run-libvirt
                - mountPath: /var/lib/libvirt
                  name: host-var-lib-libvirt
                - mountPath: /var/log/libvirt
                  name: host-var-log-libvirt
                - mountPath: /etc/libvirt/qemu
                  name: host-etc-libvirt-qemu
                - mountPath: /etc/libvirt/secrets
                  name: host-etc-libvirt-secrets
                - mountPath: /var/lib/nova
                  mountPropagation: HostToContainer
                  name: host-var-lib-nova
                - mountPath: /dev
                  mountPropagation: HostToContainer
                  name: host-dev
                - mountPath: /sys/fs/cgroup
                  name: host-sys-fs-cgroup
                - mountPath: /etc/pki/qemu
                  name: host-etc-pki-qemu
                  readOnly: true
                - mountPath: /etc/pki/libvirt-vnc
                  name: host-etc-pki-libvirt-vnc
                  readOnly: true
                - mountPath: /run/openvswitch
                  name: host-run-openvswitch
                - mountPath: /ceph-keys
                  name: ceph-keys
                  readOnly: true
            - command:
                - python3
                - -B
                - -X
                - utf8
                - /pod/certificate_agent.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8
              imagePullPolicy: IfNotPresent
              name: certificates
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  add:
                    - CHOWN
                    - NET_ADMIN
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 64055
                runAsUser: 0
                seccompProfile:
                  type: RuntimeDefault
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /pod
                  name: pod
                  readOnly: true
                - mountPath: /authorities
                  name: authorities
                  readOnly: true
                - mountPath: /token
                  name: token
                  readOnly: true
                - mountPath: /older-nodes
                  name: older-nodes
                - mountPath: /run/libvirt
                  name: host-run-libvirt
                - mountPath: /etc/pki/qemu
                  name: host-etc-pki-qemu
                - mountPath: /etc/pki/libvirt-vnc
                  name: host-etc-pki-libvirt-vnc
          dnsPolicy: ClusterFirstWithHostNet
          enableServiceLinks: false
          hostNetwork: true
          hostPID: true
          initContainers:
            - command:
                - bash
                - /incoming/snapshot.sh
                - python3
                - -B
                - -X
                - utf8
                - /pod/gate.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8
              imagePullPolicy: IfNotPresent
              name: gate
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 65534
                runAsUser: 65534
                seccompProfile:
                  type: RuntimeDefault
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /incoming
                  name: incoming
                  readOnly: true
                - mountPath: /pod
                  name: pod
                - mountPath: /token
                  name: token
                  readOnly: true
                - mountPath: /run/libvirt
                  name: host-run-libvirt
                  readOnly: true
          nodeSelector:
            openstack-compute-node: enabled
            openstack-compute/pool: dense
          priorityClassName: system-node-critical
          serviceAccountName: compute-libvirt
          terminationGracePeriodSeconds: 195
          tolerations: []
          volumes:
            - name: incoming
              projected:
                sources:
                  - configMap:
                      name: compute-libvirt.scripts
                  - configMap:
                      name: compute-libvirt-dense
                  - configMap:
                      items:
                        - key: ceph.conf
                          path: ceph-fast.conf
                      name: ceph-fast
            - emptyDir: {}
              name: pod
            - name: token
              projected:
                sources:
                  - serviceAccountToken:
                      path: token
                  - configMap:
                      items:
                        - key: ca.crt
                          path: ca.crt
                      name: kube-root-ca.crt
            - hostPath:
                path: /run/libvirt
                type: DirectoryOrCreate
              name: host-run-libvirt
            - configMap:
                name: compute-authorities
              name: authorities
            - emptyDir:
                medium: Memory
              name: older-nodes
            - hostPath:
                path: /var/lib/libvirt
                type: DirectoryOrCreate
              name: host-var-lib-libvirt
            - hostPath:
                path: /var/log/libvirt
                type: DirectoryOrCreate
              name: host-var-log-libvirt
            - hostPath:
                path: /etc/libvirt/qemu
                type: DirectoryOrCreate
              name: host-etc-libvirt-qemu
            - hostPath:
                path: /etc/libvirt/secrets
                type: DirectoryOrCreate
              name: host-etc-libvirt-secrets
            - hostPath:
                path: /var/lib/nova
                type: DirectoryOrCreate
              name: host-var-lib-nova
            - hostPath:
                path: /dev
                type: DirectoryOrCreate
              name: host-dev
            - hostPath:
                path: /sys/fs/cgroup
                type: DirectoryOrCreate
              name: host-sys-fs-cgroup
            - hostPath:
                path: /etc/pki/qemu
                type: DirectoryOrCreate
              name: host-etc-pki-qemu
            - hostPath:
                path: /etc/pki/libvirt-vnc
                type: DirectoryOrCreate
              name: host-etc-pki-libvirt-vnc
            - hostPath:
                path: /run/openvswitch
                type: DirectoryOrCreate
              name: host-run-openvswitch
            - name: ceph-keys
              projected:
                defaultMode: 256
                sources:
                  - secret:
                      items:
                        - key: key
                          path: archive
                      name: ceph-archive
                      optional: true
                  - secret:
                      items:
                        - key: key
                          path: fast
                      name: ceph-fast
                      optional: true
      updateStrategy:
        type: OnDelete
- type: kubernetes:core/v1:ConfigMap
  name: compute-libvirt/compute-libvirt-dense
  parent: compute-libvirt
  inputs:
    apiVersion: v1
    data:
      ceph-archive.conf: |
        [global]
        mon_host = mon1.archive.example.com,mon2.archive.example.com
      ceph-archive.uuid: 00000000-0000-4000-8000-0eb3e36bfb24
      ceph-fast.uuid: 00000000-0000-4000-8000-115dc3606fbf
      libvirtd.conf: |
        auth_unix_ro = "none"
        auth_unix_rw = "none"
        listen_tcp = 0
        listen_tls = 1
        log_outputs = "3:stderr"
        max_client_requests = 20
        max_workers = 50
        tls_allowed_dn_list = ["OU=openstack-compute-libvirtd,CN=*"]
        tls_priority = "NORMAL:-VERS-ALL:+VERS-TLS1.3"
        unix_sock_group = "+42424"
        unix_sock_rw_perms = "0770"
      qemu.conf: |
        default_tls_x509_verify = 1
        group = "+64055"
        migrate_tls_force = 1
        stdio_handler = "file"
        user = "+64055"
        vnc_tls = 1
        vnc_tls_x509_cert_dir = "/etc/pki/libvirt-vnc"
        vnc_tls_x509_verify = 1
      settings.json: |-
        {
          "namespace": "openstack",
          "waitSeconds": 120,
          "gate": {
            "agent": "application=ovn,component=ovn-controller",
            "services": []
          },
          "hostName": "fqdn",
          "network": {
            "migration": {
              "cidr": "2001:db8:100::/64"
            }
          },
          "uid": 42424,
          "gid": 42424,
          "qemu": {
            "uid": 64055,
            "gid": 64055
          },
          "qemuIsolation": true,
          "olderPods": [
            "app.kubernetes.io/part-of=openstack-compute,app.kubernetes.io/name=libvirt,!openstack-compute/libvirtd-key",
            "application=libvirt,component=libvirt,!openstack-compute/libvirtd-key"
          ],
          "consoleProxies": [],
          "virtType": "kvm",
          "hugepages": [],
          "migrationTls": true,
          "shutdownSeconds": 120,
          "issuers": {
            "certificateDuration": "720h"
          },
          "requestPrefix": "compute-libvirt",
          "ceph": {
            "archive": {
              "user": "cinder",
              "origin": "key \"key\" of Secret ceph-archive"
            },
            "fast": {
              "user": "cinder",
              "origin": "key \"key\" of Secret ceph-fast"
            }
          }
        }
    kind: ConfigMap
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-libvirt-dense
      namespace: openstack
- type: kubernetes:apps/v1:DaemonSet
  name: compute-libvirt/compute-libvirt-gpu
  parent: compute-libvirt
  inputs:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      annotations:
        openstack-compute/settings-hash: aa1695a39f090e1b452afbeec94d34486e44e20d88e4eba2af6c148ed64fcd25
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/skipAwait: "true"
      labels:
        app.kubernetes.io/name: libvirt
        app.kubernetes.io/part-of: openstack-compute
        openstack-compute/pool: gpu
      name: compute-libvirt-gpu
      namespace: openstack
    spec:
      selector:
        matchLabels:
          app.kubernetes.io/name: libvirt
          app.kubernetes.io/part-of: openstack-compute
          openstack-compute/pool: gpu
      template:
        metadata:
          annotations:
            openstack-compute/hash: e7f8b22222c80a392789060ca9faa2bbe580ab1e870698d40e32b1ca1225d9ad
          labels:
            app.kubernetes.io/name: libvirt
            app.kubernetes.io/part-of: openstack-compute
            openstack-compute/libvirtd-key: own
            openstack-compute/pool: gpu
        spec:
          automountServiceAccountToken: false
          containers:
            - command:
                - python3
                - -B
                - -X
                - utf8
                - /pod/run_libvirtd.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
                - name: GNUTLS_SYSTEM_PRIORITY_FILE
                  value: /etc/gnutls/config.original
              image: ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8
              imagePullPolicy: IfNotPresent
              lifecycle:
                preStop:
                  exec:
                    command:
                      - python3
                      - -B
                      - -X
                      - utf8
                      - /pod/ask_nova.py
                      - until-quiet
              livenessProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - started
                failureThreshold: 3
                periodSeconds: 30
                terminationGracePeriodSeconds: 30
                timeoutSeconds: 10
              name: libvirt
              readinessProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - ready
                failureThreshold: 1
                periodSeconds: 15
                timeoutSeconds: 10
              resources:
                requests:
                  cpu: 100m
                  memory: 128Mi
              securityContext:
                privileged: true
                runAsGroup: 0
                runAsUser: 0
              startupProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - started
                failureThreshold: 780
                periodSeconds: 1
                timeoutSeconds: 10
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /pod
                  name: pod
                  readOnly: true
                - mountPath: /authorities
                  name: authorities
                  readOnly: true
                - mountPath: /older-nodes
                  name: older-nodes
                  readOnly: true
                - mountPath: /run/libvirt
                  name: host-run-libvirt
                - mountPath: /var/lib/libvirt
                  name: host-var-lib-libvirt
                - mountPath: /var/log/libvirt
                  name: host-var-log-libvirt
                - mountPath: /etc/libvirt/qemu
                  name: host-etc-libvirt-qemu
                - mountPath: /etc/libvirt/secrets
                  name: host-etc-libvirt-secrets
                - mountPath: /var/lib/nova
                  mountPropagation: HostToContainer
                  name: host-var-lib-nova
                - mountPath: /dev
                  mountPropagation: HostToContainer
                  name: host-dev
                - mountPath: /sys/fs/cgroup
                  name: host-sys-fs-cgroup
                - mountPath: /etc/pki/qemu
                  name: host-etc-pki-qemu
                  readOnly: true
                - mountPath: /etc/pki/libvirt-vnc
                  name: host-etc-pki-libvirt-vnc
                  readOnly: true
                - mountPath: /run/openvswitch
                  name: host-run-openvswitch
                - mountPath: /lib/modules
                  name: host-lib-modules
                  readOnly: true
                - mountPath: /run/udev
                  name: host-run-udev
                  readOnly: true
                - mountPath: /etc/mdevctl.d
                  name: host-etc-mdevctl-d
                - mountPath: /ceph-keys
                  name: ceph-keys
                  readOnly: true
            - command:
                - python3
                - -B
                - -X
                - utf8
                - /pod/certificate_agent.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8
              imagePullPolicy: IfNotPresent
              name: certificates
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  add:
                    - CHOWN
                    - NET_ADMIN
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 64055
                runAsUser: 0
                seccompProfile:
                  type: RuntimeDefault
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /pod
                  name: pod
                  readOnly: true
                - mountPath: /authorities
                  name: authorities
                  readOnly: true
                - mountPath: /token
                  name: token
                  readOnly: true
                - mountPath: /older-nodes
                  name: older-nodes
                - mountPath: /run/libvirt
                  name: host-run-libvirt
                - mountPath: /etc/pki/qemu
                  name: host-etc-pki-qemu
                - mountPath: /etc/pki/libvirt-vnc
                  name: host-etc-pki-libvirt-vnc
          dnsPolicy: ClusterFirstWithHostNet
          enableServiceLinks: false
          hostNetwork: true
          hostPID: true
          initContainers:
            - command:
                - bash
                - /incoming/snapshot.sh
                - python3
                - -B
                - -X
                - utf8
                - /pod/gate.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8
              imagePullPolicy: IfNotPresent
              name: gate
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 65534
                runAsUser: 65534
                seccompProfile:
                  type: RuntimeDefault
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /incoming
                  name: incoming
                  readOnly: true
                - mountPath: /pod
                  name: pod
                - mountPath: /token
                  name: token
                  readOnly: true
                - mountPath: /run/libvirt
                  name: host-run-libvirt
                  readOnly: true
          nodeSelector:
            openstack-compute-node: enabled
            openstack-compute/pool: gpu
          priorityClassName: system-node-critical
          serviceAccountName: compute-libvirt
          terminationGracePeriodSeconds: 195
          tolerations:
            - key: nvidia.com/gpu
              operator: Exists
          volumes:
            - name: incoming
              projected:
                sources:
                  - configMap:
                      name: compute-libvirt.scripts
                  - configMap:
                      name: compute-libvirt-gpu
                  - configMap:
                      items:
                        - key: ceph.conf
                          path: ceph-fast.conf
                      name: ceph-fast
            - emptyDir: {}
              name: pod
            - name: token
              projected:
                sources:
                  - serviceAccountToken:
                      path: token
                  - configMap:
                      items:
                        - key: ca.crt
                          path: ca.crt
                      name: kube-root-ca.crt
            - hostPath:
                path: /run/libvirt
                type: DirectoryOrCreate
              name: host-run-libvirt
            - configMap:
                name: compute-authorities
              name: authorities
            - emptyDir:
                medium: Memory
              name: older-nodes
            - hostPath:
                path: /var/lib/libvirt
                type: DirectoryOrCreate
              name: host-var-lib-libvirt
            - hostPath:
                path: /var/log/libvirt
                type: DirectoryOrCreate
              name: host-var-log-libvirt
            - hostPath:
                path: /etc/libvirt/qemu
                type: DirectoryOrCreate
              name: host-etc-libvirt-qemu
            - hostPath:
                path: /etc/libvirt/secrets
                type: DirectoryOrCreate
              name: host-etc-libvirt-secrets
            - hostPath:
                path: /var/lib/nova
                type: DirectoryOrCreate
              name: host-var-lib-nova
            - hostPath:
                path: /dev
                type: DirectoryOrCreate
              name: host-dev
            - hostPath:
                path: /sys/fs/cgroup
                type: DirectoryOrCreate
              name: host-sys-fs-cgroup
            - hostPath:
                path: /etc/pki/qemu
                type: DirectoryOrCreate
              name: host-etc-pki-qemu
            - hostPath:
                path: /etc/pki/libvirt-vnc
                type: DirectoryOrCreate
              name: host-etc-pki-libvirt-vnc
            - hostPath:
                path: /run/openvswitch
                type: DirectoryOrCreate
              name: host-run-openvswitch
            - hostPath:
                path: /lib/modules
                type: DirectoryOrCreate
              name: host-lib-modules
            - hostPath:
                path: /run/udev
                type: DirectoryOrCreate
              name: host-run-udev
            - hostPath:
                path: /etc/mdevctl.d
                type: DirectoryOrCreate
              name: host-etc-mdevctl-d
            - name: ceph-keys
              projected:
                defaultMode: 256
                sources:
                  - secret:
                      items:
                        - key: key
                          path: archive
                      name: ceph-archive
                      optional: true
                  - secret:
                      items:
                        - key: key
                          path: fast
                      name: ceph-fast
                      optional: true
      updateStrategy:
        type: OnDelete
- type: kubernetes:core/v1:ConfigMap
  name: compute-libvirt/compute-libvirt-gpu
  parent: compute-libvirt
  inputs:
    apiVersion: v1
    data:
      ceph-archive.conf: |
        [global]
        mon_host = mon1.archive.example.com,mon2.archive.example.com
      ceph-archive.uuid: 00000000-0000-4000-8000-0eb3e36bfb24
      ceph-fast.uuid: 00000000-0000-4000-8000-115dc3606fbf
      libvirtd.conf: |
        auth_unix_ro = "none"
        auth_unix_rw = "none"
        listen_tcp = 0
        listen_tls = 1
        log_outputs = "3:stderr"
        max_client_requests = 20
        max_workers = 50
        tls_allowed_dn_list = ["OU=openstack-compute-libvirtd,CN=*"]
        tls_priority = "NORMAL:-VERS-ALL:+VERS-TLS1.3"
        unix_sock_group = "+42424"
        unix_sock_rw_perms = "0770"
      qemu.conf: |
        default_tls_x509_verify = 1
        group = "+64055"
        migrate_tls_force = 1
        stdio_handler = "file"
        user = "+64055"
        vnc_tls = 1
        vnc_tls_x509_cert_dir = "/etc/pki/libvirt-vnc"
        vnc_tls_x509_verify = 1
      settings.json: |-
        {
          "namespace": "openstack",
          "waitSeconds": 120,
          "gate": {
            "agent": "application=ovn,component=ovn-controller",
            "services": []
          },
          "hostName": "fqdn",
          "network": {
            "migration": {
              "cidr": "2001:db8:100::/64"
            }
          },
          "uid": 42424,
          "gid": 42424,
          "qemu": {
            "uid": 64055,
            "gid": 64055
          },
          "qemuIsolation": true,
          "olderPods": [
            "app.kubernetes.io/part-of=openstack-compute,app.kubernetes.io/name=libvirt,!openstack-compute/libvirtd-key",
            "application=libvirt,component=libvirt,!openstack-compute/libvirtd-key"
          ],
          "consoleProxies": [],
          "virtType": "kvm",
          "hugepages": [],
          "migrationTls": true,
          "shutdownSeconds": 120,
          "issuers": {
            "certificateDuration": "720h"
          },
          "requestPrefix": "compute-libvirt",
          "ceph": {
            "archive": {
              "user": "cinder",
              "origin": "key \"key\" of Secret ceph-archive"
            },
            "fast": {
              "user": "cinder",
              "origin": "key \"key\" of Secret ceph-fast"
            }
          }
        }
    kind: ConfigMap
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-libvirt-gpu
      namespace: openstack
- type: kubernetes:apps/v1:DaemonSet
  name: compute-libvirt/compute-libvirt-pinned
  parent: compute-libvirt
  inputs:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      annotations:
        openstack-compute/settings-hash: 8f051117c12ab2020f2fed4fe84df9d28c78e21248ab73c5c15c5075f1dc9db2
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/skipAwait: "true"
      labels:
        app.kubernetes.io/name: libvirt
        app.kubernetes.io/part-of: openstack-compute
        openstack-compute/pool: pinned
      name: compute-libvirt-pinned
      namespace: openstack
    spec:
      selector:
        matchLabels:
          app.kubernetes.io/name: libvirt
          app.kubernetes.io/part-of: openstack-compute
          openstack-compute/pool: pinned
      template:
        metadata:
          annotations:
            openstack-compute/hash: f64235f00a4c742b9251dd1824d6ca294f81640dae6d879c0ea6fc27a32d9fe1
          labels:
            app.kubernetes.io/name: libvirt
            app.kubernetes.io/part-of: openstack-compute
            openstack-compute/libvirtd-key: own
            openstack-compute/pool: pinned
        spec:
          automountServiceAccountToken: false
          containers:
            - command:
                - python3
                - -B
                - -X
                - utf8
                - /pod/run_libvirtd.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
                - name: GNUTLS_SYSTEM_PRIORITY_FILE
                  value: /etc/gnutls/config.original
              image: ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8
              imagePullPolicy: IfNotPresent
              lifecycle:
                preStop:
                  exec:
                    command:
                      - python3
                      - -B
                      - -X
                      - utf8
                      - /pod/ask_nova.py
                      - until-quiet
              livenessProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - started
                failureThreshold: 3
                periodSeconds: 30
                terminationGracePeriodSeconds: 30
                timeoutSeconds: 10
              name: libvirt
              readinessProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - ready
                failureThreshold: 1
                periodSeconds: 15
                timeoutSeconds: 10
              resources:
                requests:
                  cpu: 100m
                  memory: 128Mi
              securityContext:
                privileged: true
                runAsGroup: 0
                runAsUser: 0
              startupProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - started
                failureThreshold: 780
                periodSeconds: 1
                timeoutSeconds: 10
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /pod
                  name: pod
                  readOnly: true
                - mountPath: /authorities
                  name: authorities
                  readOnly: true
                - mountPath: /older-nodes
                  name: older-nodes
                  readOnly: true
                - mountPath: /run/libvirt
                  name: host-run-libvirt
                - mountPath: /var/lib/libvirt
                  name: host-var-lib-libvirt
                - mountPath: /var/log/libvirt
                  name: host-var-log-libvirt
                - mountPath: /etc/libvirt/qemu
                  name: host-etc-libvirt-qemu
                - mountPath: /etc/libvirt/secrets
                  name: host-etc-libvirt-secrets
                - mountPath: /var/lib/nova
                  mountPropagation: HostToContainer
                  name: host-var-lib-nova
                - mountPath: /dev
                  mountPropagation: HostToContainer
                  name: host-dev
                - mountPath: /sys/fs/cgroup
                  name: host-sys-fs-cgroup
                - mountPath: /etc/pki/qemu
                  name: host-etc-pki-qemu
                  readOnly: true
                - mountPath: /etc/pki/libvirt-vnc
                  name: host-etc-pki-libvirt-vnc
                  readOnly: true
                - mountPath: /run/openvswitch
                  name: host-run-openvswitch
                - mountPath: /lib/modules
                  name: host-lib-modules
                  readOnly: true
                - mountPath: /run/udev
                  name: host-run-udev
                  readOnly: true
                - mountPath: /etc/mdevctl.d
                  name: host-etc-mdevctl-d
                - mountPath: /ceph-keys
                  name: ceph-keys
                  readOnly: true
            - command:
                - python3
                - -B
                - -X
                - utf8
                - /pod/certificate_agent.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8
              imagePullPolicy: IfNotPresent
              name: certificates
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  add:
                    - CHOWN
                    - NET_ADMIN
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 64055
                runAsUser: 0
                seccompProfile:
                  type: RuntimeDefault
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /pod
                  name: pod
                  readOnly: true
                - mountPath: /authorities
                  name: authorities
                  readOnly: true
                - mountPath: /token
                  name: token
                  readOnly: true
                - mountPath: /older-nodes
                  name: older-nodes
                - mountPath: /run/libvirt
                  name: host-run-libvirt
                - mountPath: /etc/pki/qemu
                  name: host-etc-pki-qemu
                - mountPath: /etc/pki/libvirt-vnc
                  name: host-etc-pki-libvirt-vnc
          dnsPolicy: ClusterFirstWithHostNet
          enableServiceLinks: false
          hostNetwork: true
          hostPID: true
          initContainers:
            - command:
                - bash
                - /incoming/snapshot.sh
                - python3
                - -B
                - -X
                - utf8
                - /pod/gate.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8
              imagePullPolicy: IfNotPresent
              name: gate
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 65534
                runAsUser: 65534
                seccompProfile:
                  type: RuntimeDefault
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /incoming
                  name: incoming
                  readOnly: true
                - mountPath: /pod
                  name: pod
                - mountPath: /token
                  name: token
                  readOnly: true
                - mountPath: /run/libvirt
                  name: host-run-libvirt
                  readOnly: true
          nodeSelector:
            openstack-compute-node: enabled
            openstack-compute/pool: pinned
          priorityClassName: system-node-critical
          serviceAccountName: compute-libvirt
          terminationGracePeriodSeconds: 195
          tolerations: []
          volumes:
            - name: incoming
              projected:
                sources:
                  - configMap:
                      name: compute-libvirt.scripts
                  - configMap:
                      name: compute-libvirt-pinned
                  - configMap:
                      items:
                        - key: ceph.conf
                          path: ceph-fast.conf
                      name: ceph-fast
            - emptyDir: {}
              name: pod
            - name: token
              projected:
                sources:
                  - serviceAccountToken:
                      path: token
                  - configMap:
                      items:
                        - key: ca.crt
                          path: ca.crt
                      name: kube-root-ca.crt
            - hostPath:
                path: /run/libvirt
                type: DirectoryOrCreate
              name: host-run-libvirt
            - configMap:
                name: compute-authorities
              name: authorities
            - emptyDir:
                medium: Memory
              name: older-nodes
            - hostPath:
                path: /var/lib/libvirt
                type: DirectoryOrCreate
              name: host-var-lib-libvirt
            - hostPath:
                path: /var/log/libvirt
                type: DirectoryOrCreate
              name: host-var-log-libvirt
            - hostPath:
                path: /etc/libvirt/qemu
                type: DirectoryOrCreate
              name: host-etc-libvirt-qemu
            - hostPath:
                path: /etc/libvirt/secrets
                type: DirectoryOrCreate
              name: host-etc-libvirt-secrets
            - hostPath:
                path: /var/lib/nova
                type: DirectoryOrCreate
              name: host-var-lib-nova
            - hostPath:
                path: /dev
                type: DirectoryOrCreate
              name: host-dev
            - hostPath:
                path: /sys/fs/cgroup
                type: DirectoryOrCreate
              name: host-sys-fs-cgroup
            - hostPath:
                path: /etc/pki/qemu
                type: DirectoryOrCreate
              name: host-etc-pki-qemu
            - hostPath:
                path: /etc/pki/libvirt-vnc
                type: DirectoryOrCreate
              name: host-etc-pki-libvirt-vnc
            - hostPath:
                path: /run/openvswitch
                type: DirectoryOrCreate
              name: host-run-openvswitch
            - hostPath:
                path: /lib/modules
                type: DirectoryOrCreate
              name: host-lib-modules
            - hostPath:
                path: /run/udev
                type: DirectoryOrCreate
              name: host-run-udev
            - hostPath:
                path: /etc/mdevctl.d
                type: DirectoryOrCreate
              name: host-etc-mdevctl-d
            - name: ceph-keys
              projected:
                defaultMode: 256
                sources:
                  - secret:
                      items:
                        - key: key
                          path: archive
                      name: ceph-archive
                      optional: true
                  - secret:
                      items:
                        - key: key
                          path: fast
                      name: ceph-fast
                      optional: true
      updateStrategy:
        type: OnDelete
- type: kubernetes:core/v1:ConfigMap
  name: compute-libvirt/compute-libvirt-pinned
  parent: compute-libvirt
  inputs:
    apiVersion: v1
    data:
      ceph-archive.conf: |
        [global]
        mon_host = mon1.archive.example.com,mon2.archive.example.com
      ceph-archive.uuid: 00000000-0000-4000-8000-0eb3e36bfb24
      ceph-fast.uuid: 00000000-0000-4000-8000-115dc3606fbf
      libvirtd.conf: |
        auth_unix_ro = "none"
        auth_unix_rw = "none"
        listen_tcp = 0
        listen_tls = 1
        log_outputs = "3:stderr"
        max_client_requests = 20
        max_workers = 50
        tls_allowed_dn_list = ["OU=openstack-compute-libvirtd,CN=*"]
        tls_priority = "NORMAL:-VERS-ALL:+VERS-TLS1.3"
        unix_sock_group = "+42424"
        unix_sock_rw_perms = "0770"
      qemu.conf: |
        default_tls_x509_verify = 1
        group = "+64055"
        migrate_tls_force = 1
        stdio_handler = "file"
        user = "+64055"
        vnc_tls = 1
        vnc_tls_x509_cert_dir = "/etc/pki/libvirt-vnc"
        vnc_tls_x509_verify = 1
      settings.json: |-
        {
          "namespace": "openstack",
          "waitSeconds": 120,
          "gate": {
            "agent": "application=ovn,component=ovn-controller",
            "services": []
          },
          "hostName": "fqdn",
          "network": {
            "migration": {
              "cidr": "2001:db8:100::/64"
            }
          },
          "uid": 42424,
          "gid": 42424,
          "qemu": {
            "uid": 64055,
            "gid": 64055
          },
          "qemuIsolation": true,
          "olderPods": [
            "app.kubernetes.io/part-of=openstack-compute,app.kubernetes.io/name=libvirt,!openstack-compute/libvirtd-key",
            "application=libvirt,component=libvirt,!openstack-compute/libvirtd-key"
          ],
          "consoleProxies": [],
          "virtType": "kvm",
          "hugepages": [
            "1Gi"
          ],
          "migrationTls": true,
          "shutdownSeconds": 120,
          "issuers": {
            "certificateDuration": "720h"
          },
          "requestPrefix": "compute-libvirt",
          "ceph": {
            "archive": {
              "user": "cinder",
              "origin": "key \"key\" of Secret ceph-archive"
            },
            "fast": {
              "user": "cinder",
              "origin": "key \"key\" of Secret ceph-fast"
            }
          }
        }
    kind: ConfigMap
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-libvirt-pinned
      namespace: openstack
- type: kubernetes:core/v1:ConfigMap
  name: compute-libvirt/compute-libvirt.scripts
  parent: compute-libvirt
  inputs:
    apiVersion: v1
    data:
      ask_nova.py: sha256:0ceb3946c60782ce
      ceph_keys.py: sha256:89fdc4fb81ec3d01
      ceph_secrets.py: sha256:ecae8a07fb053aa4
      certificate_agent.py: sha256:be582748f9057d9d
      cgroups.py: sha256:108e2141b4ee5d15
      checks.py: sha256:647419da79e3efb2
      console_filter.py: sha256:2da5dcf518a125c8
      gate.py: sha256:c96f8aaa734f13f4
      guests.py: sha256:62e21187717881c9
      handshake.py: sha256:4864327f11534cdd
      identity.py: sha256:0b700b206cbfd2ce
      inherited.py: sha256:17b78d6a190263ce
      kube.py: sha256:1e352b9f537d954c
      libvirt_settings.py: sha256:34b1237ce3ad5cb6
      migration_tls.py: sha256:eef751246c3fe96f
      node.py: sha256:fbf6fd782df9dca4
      node_check.py: sha256:843571839f033505
      node_shutdown.py: sha256:04eda0babbcca269
      older_nodes.py: sha256:4271b3dfb56ed76f
      option_roms.py: sha256:1ca5130ee01dd310
      pod.py: sha256:47a16ccfaee44a68
      predecessor.py: sha256:dfbe81c62851b943
      probe.sh: sha256:db2de534aecb1d9a
      qemu_hooks.py: sha256:212ad03f9e323fee
      qemu_user.py: sha256:4f382e8a1889ce72
      relay.py: sha256:8ab2fbb83bf55564
      reloads.py: sha256:910e721d92547525
      report.py: sha256:ec0f4f2ee36f7c9a
      rom_sizes.py: sha256:bd41947bd5bc5299
      run_libvirtd.py: sha256:35e542df8740af04
      signing.py: sha256:cb01f3bf96f430c5
      snapshot.sh: sha256:038510a3c9aabba8
      stop_guests.py: sha256:1aed0b54333b1bc2
      stopping.py: sha256:0dd94c3cb212778a
      trust.py: sha256:20f2f79cbac0dcb6
      userfaultfd.py: sha256:73a9121d2f175a42
    kind: ConfigMap
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-libvirt.scripts
      namespace: openstack
- type: kubernetes:policy/v1:PodDisruptionBudget
  name: compute-libvirt/drain-guard
  parent: compute-libvirt
  inputs:
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: drain-guard
      namespace: openstack-drain-guard
    spec:
      selector:
        matchLabels:
          app.kubernetes.io/name: drain-guard
      unhealthyPodEvictionPolicy: AlwaysAllow
- type: kubernetes:admissionregistration.k8s.io/v1:ValidatingWebhookConfiguration
  name: compute-libvirt/openstack-compute.openstack.drain-guard
  parent: compute-libvirt
  inputs:
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingWebhookConfiguration
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: openstack-compute.openstack.drain-guard
    webhooks:
      - admissionReviewVersions:
          - v1
        clientConfig:
          service:
            name: compute-refused
            namespace: openstack-drain-guard
        failurePolicy: Fail
        matchConditions:
          - expression: request.userInfo.username == "system:serviceaccount:openstack:compute-drain-agent"
            name: agent
          - expression: '!(has(object.spec.nodeName) && object.metadata.name == "waits-for-guests--run-computectl-drain-" + object.spec.nodeName && (has(request.userInfo.extra) && "authentication.kubernetes.io/node-name" in request.userInfo.extra ? object.spec.nodeName == request.userInfo.extra["authentication.kubernetes.io/node-name"][0] : has(object.spec.nodeSelector) && "openstack-compute-node" in object.spec.nodeSelector && object.spec.nodeSelector["openstack-compute-node"] == "enabled"))'
            name: broken
        name: a-hypervisor-may-make-only-its-own-guard-pod.openstack-compute.invalid
        namespaceSelector:
          matchLabels:
            kubernetes.io/metadata.name: openstack-drain-guard
        rules:
          - apiGroups:
              - ""
            apiVersions:
              - v1
            operations:
              - CREATE
            resources:
              - pods
            scope: Namespaced
        sideEffects: None
      - admissionReviewVersions:
          - v1
        clientConfig:
          service:
            name: compute-refused
            namespace: openstack-drain-guard
        failurePolicy: Fail
        matchConditions:
          - expression: request.userInfo.username == "system:serviceaccount:openstack:compute-drain-agent"
            name: agent
          - expression: "!((!has(object.spec.volumes) || object.spec.volumes.all(one, has(one.configMap))) && (!has(object.spec.containers) || object.spec.containers.all(one, !has(one.envFrom) && (!has(one.env) || one.env.all(item, !has(item.valueFrom) || !has(item.valueFrom.secretKeyRef))))) && (!has(object.spec.initContainers) || object.spec.initContainers.all(one, !has(one.envFrom) && (!has(one.env) || one.env.all(item, !has(item.valueFrom) || !has(item.valueFrom.secretKeyRef))))) && (!has(object.spec.imagePullSecrets) || object.spec.imagePullSecrets.all(one, false)))"
            name: broken
        name: a-guard-pod-may-use-no-secret-and-no-storage.openstack-compute.invalid
        namespaceSelector:
          matchLabels:
            kubernetes.io/metadata.name: openstack-drain-guard
        rules:
          - apiGroups:
              - ""
            apiVersions:
              - v1
            operations:
              - CREATE
            resources:
              - pods
            scope: Namespaced
        sideEffects: None
      - admissionReviewVersions:
          - v1
        clientConfig:
          service:
            name: compute-refused
            namespace: openstack-drain-guard
        failurePolicy: Fail
        matchConditions:
          - expression: request.userInfo.username == "system:serviceaccount:openstack:compute-drain-agent"
            name: agent
          - expression: '!(!(has(request.userInfo.extra) && "authentication.kubernetes.io/node-name" in request.userInfo.extra) || oldObject.metadata.name == "waits-for-guests--run-computectl-drain-" + request.userInfo.extra["authentication.kubernetes.io/node-name"][0])'
            name: broken
        name: a-hypervisor-may-delete-only-its-own-guard-pod.openstack-compute.invalid
        namespaceSelector:
          matchLabels:
            kubernetes.io/metadata.name: openstack-drain-guard
        rules:
          - apiGroups:
              - ""
            apiVersions:
              - v1
            operations:
              - DELETE
            resources:
              - pods
            scope: Namespaced
        sideEffects: None
- type: kubernetes:core/v1:Namespace
  name: compute-libvirt/openstack-drain-guard
  parent: compute-libvirt
  inputs:
    apiVersion: v1
    kind: Namespace
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
        pod-security.kubernetes.io/enforce: restricted
      name: openstack-drain-guard
- type: openstack-compute:index:Monitoring
  name: compute-monitoring
  parent: compute
  inputs: {}
- type: kubernetes:apps/v1:DaemonSet
  name: compute-monitoring/compute-exporter
  parent: compute-monitoring
  inputs:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      annotations:
        openstack-compute/settings-hash: b2efd83a6f38e645b2cf6a85a478ff27002e7f99e178b83eb295658721e283aa
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/skipAwait: "true"
      labels:
        app.kubernetes.io/name: libvirt-exporter
        app.kubernetes.io/part-of: openstack-compute
      name: compute-exporter
      namespace: openstack
    spec:
      selector:
        matchLabels:
          app.kubernetes.io/name: libvirt-exporter
          app.kubernetes.io/part-of: openstack-compute
      template:
        metadata:
          annotations:
            openstack-compute/hash: b2efd83a6f38e645b2cf6a85a478ff27002e7f99e178b83eb295658721e283aa
          labels:
            app.kubernetes.io/name: libvirt-exporter
            app.kubernetes.io/part-of: openstack-compute
        spec:
          automountServiceAccountToken: false
          containers:
            - args:
                - --libvirt.uri
                - /run/libvirt/libvirt-sock-ro
                - --web.listen-address
                - :9177
              image: ghcr.io/inovex/prometheus-libvirt-exporter:v2.4.0
              imagePullPolicy: IfNotPresent
              name: exporter
              ports:
                - containerPort: 9177
                  name: metrics
              readinessProbe:
                tcpSocket:
                  port: metrics
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 65534
                runAsUser: 65534
                seccompProfile:
                  type: RuntimeDefault
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /run/libvirt
                  name: host-run-libvirt
                  readOnly: true
          enableServiceLinks: false
          nodeSelector:
            openstack-compute-node: enabled
          priorityClassName: system-node-critical
          serviceAccountName: compute-exporter
          tolerations:
            - key: nvidia.com/gpu
              operator: Exists
          volumes:
            - hostPath:
                path: /run/libvirt
                type: DirectoryOrCreate
              name: host-run-libvirt
      updateStrategy:
        type: OnDelete
- type: kubernetes:core/v1:ServiceAccount
  name: compute-monitoring/compute-exporter
  parent: compute-monitoring
  inputs:
    apiVersion: v1
    kind: ServiceAccount
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-exporter
      namespace: openstack
- type: kubernetes:networking.k8s.io/v1:NetworkPolicy
  name: compute-monitoring/compute-exporter
  parent: compute-monitoring
  inputs:
    apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-exporter
      namespace: openstack
    spec:
      ingress:
        - from:
            - namespaceSelector:
                matchLabels:
                  kubernetes.io/metadata.name: monitoring
              podSelector:
                matchLabels:
                  app.kubernetes.io/name: prometheus
      podSelector:
        matchLabels:
          app.kubernetes.io/name: libvirt-exporter
          app.kubernetes.io/part-of: openstack-compute
      policyTypes:
        - Ingress
- type: openstack-compute:index:NovaCompute
  name: compute-nova
  parent: compute
  inputs: {}
- type: kubernetes:core/v1:ServiceAccount
  name: compute-nova/compute-nova
  parent: compute-nova
  inputs:
    apiVersion: v1
    kind: ServiceAccount
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-nova
      namespace: openstack
- type: kubernetes:rbac.authorization.k8s.io/v1:Role
  name: compute-nova/compute-nova
  parent: compute-nova
  inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-nova
      namespace: openstack
    rules:
      - apiGroups:
          - ""
        resources:
          - pods
        verbs:
          - list
      - apiGroups:
          - ""
        resources:
          - pods
        verbs:
          - watch
- type: kubernetes:rbac.authorization.k8s.io/v1:RoleBinding
  name: compute-nova/compute-nova
  parent: compute-nova
  inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-nova
      namespace: openstack
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: Role
      name: compute-nova
    subjects:
      - kind: ServiceAccount
        name: compute-nova
        namespace: openstack
- type: kubernetes:apps/v1:DaemonSet
  name: compute-nova/compute-nova-canary
  parent: compute-nova
  inputs:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      annotations:
        openstack-compute/settings-hash: 3765371a26b72318128352f1c90a7f7b2e4efcab34865e5f943e4a35e5747eb6
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/skipAwait: "true"
      labels:
        app.kubernetes.io/name: nova-compute
        app.kubernetes.io/part-of: openstack-compute
        openstack-compute/pool: canary
      name: compute-nova-canary
      namespace: openstack
    spec:
      selector:
        matchLabels:
          app.kubernetes.io/name: nova-compute
          app.kubernetes.io/part-of: openstack-compute
          openstack-compute/pool: canary
      template:
        metadata:
          annotations:
            openstack-compute/hash: eae19df491b37cd7ae242a95d68936f42ed49327aa28c3c86ba7a413c3d7bc28
          labels:
            app.kubernetes.io/name: nova-compute
            app.kubernetes.io/part-of: openstack-compute
            openstack-compute/pool: canary
        spec:
          automountServiceAccountToken: false
          containers:
            - command:
                - python3
                - -B
                - -X
                - utf8
                - /pod/prepare_nova.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/nova:2025.2@sha256:eb6c9f5880cda1eb4df8c6956a39a985e2b28b9df886718585f649f1c681b883
              imagePullPolicy: IfNotPresent
              lifecycle:
                preStop:
                  exec:
                    command:
                      - python3
                      - -B
                      - -X
                      - utf8
                      - /pod/ask_nova.py
                      - until-quiet
              livenessProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - running
                    - "600"
                periodSeconds: 60
                timeoutSeconds: 5
              name: nova-compute
              readinessProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - ready
                    - "60"
                    - "10"
                failureThreshold: 1
                periodSeconds: 15
                timeoutSeconds: 15
              resources:
                requests:
                  cpu: 200m
                  memory: 256Mi
              securityContext:
                privileged: true
                runAsGroup: 0
                runAsUser: 0
              startupProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - started
                    - "120"
                failureThreshold: 1000000
                periodSeconds: 3
                timeoutSeconds: 5
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /pod
                  name: pod
                  readOnly: true
                - mountPath: /run/nova
                  name: run
                - mountPath: /credentials
                  name: credentials
                  readOnly: true
                - mountPath: /ceph-keys
                  name: ceph-keys
                  readOnly: true
                - mountPath: /ssh-keys
                  name: ssh-keys
                  readOnly: true
                - mountPath: /lifetime
                  name: lifetime
                  readOnly: true
                - mountPath: /network
                  name: network
                  readOnly: true
                - mountPath: /run/libvirt
                  name: host-run-libvirt
                - mountPath: /run/openvswitch
                  name: host-run-openvswitch
                - mountPath: /var/lib/nova
                  name: host-var-lib-nova
                - mountPath: /dev
                  name: host-dev
                - mountPath: /var/lib/libvirt/swtpm
                  name: host-var-lib-libvirt-swtpm
                - mountPath: /etc/iscsi
                  name: host-etc-iscsi
                  readOnly: true
            - command:
                - bash
                - /pod/sshd.sh
                - "8022"
              image: ghcr.io/vexxhost/nova-ssh:latest@sha256:7b8c92ca1d175f1144a71b0ea09c356168ab6a726df44782a927be623dbbd633
              imagePullPolicy: IfNotPresent
              lifecycle:
                preStop:
                  exec:
                    command:
                      - flock
                      - /lifetime
                      - "true"
              name: sshd
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 42424
                runAsUser: 42424
                seccompProfile:
                  type: RuntimeDefault
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /pod
                  name: pod
                  readOnly: true
                - mountPath: /lifetime
                  name: lifetime
                  readOnly: true
                - mountPath: /run/nova
                  name: sshd
                - mountPath: /ssh-keys
                  name: ssh-keys
                  readOnly: true
                - mountPath: /var/lib/nova
                  mountPropagation: HostToContainer
                  name: host-var-lib-nova
            - command:
                - python3
                - -B
                - -X
                - utf8
                - /pod/follow_agent.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/nova:2025.2@sha256:eb6c9f5880cda1eb4df8c6956a39a985e2b28b9df886718585f649f1c681b883
              imagePullPolicy: IfNotPresent
              name: network
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 65534
                runAsUser: 65534
                seccompProfile:
                  type: RuntimeDefault
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /pod
                  name: pod
                  readOnly: true
                - mountPath: /network
                  name: network
                - mountPath: /token
                  name: token
                  readOnly: true
          dnsPolicy: ClusterFirstWithHostNet
          enableServiceLinks: false
          hostIPC: true
          hostNetwork: true
          hostPID: true
          initContainers:
            - command:
                - bash
                - /incoming/snapshot.sh
                - python3
                - -B
                - -X
                - utf8
                - /pod/gate.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/nova:2025.2@sha256:eb6c9f5880cda1eb4df8c6956a39a985e2b28b9df886718585f649f1c681b883
              imagePullPolicy: IfNotPresent
              name: gate
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 65534
                runAsUser: 65534
                seccompProfile:
                  type: RuntimeDefault
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /incoming
                  name: incoming
                  readOnly: true
                - mountPath: /pod
                  name: pod
                - mountPath: /token
                  name: token
                  readOnly: true
                - mountPath: /run/libvirt
                  name: host-run-libvirt
                  readOnly: true
          nodeSelector:
            openstack-compute-node: enabled
            openstack-compute/pool: canary
          priorityClassName: system-node-critical
          securityContext:
            fsGroup: 42424
          serviceAccountName: compute-nova
          terminationGracePeriodSeconds: 195
          tolerations: []
          volumes:
            - name: incoming
              projected:
                sources:
                  - configMap:
                      name: compute-nova.scripts
                  - configMap:
                      name: compute-nova-canary
                  - configMap:
                      items:
                        - key: ceph.conf
                          path: ceph-fast.conf
                      name: ceph-fast
            - emptyDir: {}
              name: pod
            - name: token
              projected:
                sources:
                  - serviceAccountToken:
                      path: token
                  - configMap:
                      items:
                        - key: ca.crt
                          path: ca.crt
                      name: kube-root-ca.crt
            - hostPath:
                path: /run/libvirt
                type: DirectoryOrCreate
              name: host-run-libvirt
            - emptyDir:
                medium: Memory
              name: run
            - name: credentials
              projected:
                defaultMode: 256
                sources:
                  - secret:
                      items:
                        - key: password
                          path: controlPlane.keystone.password
                      name: nova-cell1
                      optional: true
                  - secret:
                      items:
                        - key: transport-url
                          path: controlPlane.transportUrl
                      name: nova-cell1
                      optional: true
            - name: ceph-keys
              projected:
                defaultMode: 256
                sources:
                  - secret:
                      items:
                        - key: key
                          path: archive
                      name: ceph-archive
                      optional: true
                  - secret:
                      items:
                        - key: key
                          path: fast
                      name: ceph-fast
                      optional: true
            - name: ssh-keys
              projected:
                defaultMode: 256
                sources:
                  - secret:
                      items:
                        - key: tls.key
                          path: clientKey
                      name: compute-ssh-client
                      optional: true
                  - secret:
                      items:
                        - key: tls.key
                          path: hostKey
                      name: compute-ssh-host
                      optional: true
            - emptyDir:
                medium: Memory
              name: lifetime
            - emptyDir:
                medium: Memory
              name: network
            - hostPath:
                path: /run/openvswitch
                type: DirectoryOrCreate
              name: host-run-openvswitch
            - hostPath:
                path: /var/lib/nova
                type: DirectoryOrCreate
              name: host-var-lib-nova
            - hostPath:
                path: /dev
                type: DirectoryOrCreate
              name: host-dev
            - hostPath:
                path: /var/lib/libvirt/swtpm
                type: DirectoryOrCreate
              name: host-var-lib-libvirt-swtpm
            - hostPath:
                path: /etc/iscsi
                type: DirectoryOrCreate
              name: host-etc-iscsi
            - emptyDir:
                medium: Memory
              name: sshd
      updateStrategy:
        type: OnDelete
- type: kubernetes:core/v1:ConfigMap
  name: compute-nova/compute-nova-canary
  parent: compute-nova
  inputs:
    apiVersion: v1
    data:
      ceph-archive.conf: |
        [global]
        mon_host = mon1.archive.example.com,mon2.archive.example.com
      nova-ceph.conf: |
        [libvirt]
        rbd_secret_uuid = 00000000-0000-4000-8000-115dc3606fbf
        rbd_user = cinder
      nova.conf: |
        [DEFAULT]
        compute_driver = libvirt.LibvirtDriver
        cpu_allocation_ratio = 4
        default_ephemeral_format = ext4
        max_concurrent_live_migrations = 4
        ram_allocation_ratio = 1
        reserved_host_memory_mb = 16384
        resume_guests_state_on_host_boot = true
        state_path = /var/lib/nova

        [barbican]
        barbican_endpoint_type = internal
        barbican_region_name = RegionOne

        [cinder]
        auth_type = password
        auth_url = https://keystone.example.com/v3
        catalog_info = volumev3::internalURL
        os_region_name = RegionOne
        project_domain_name = Default
        project_name = service
        user_domain_name = Default
        username = nova

        [glance]
        num_retries = 3
        region_name = RegionOne

        [libvirt]
        connection_uri = qemu+unix:///system?socket=/run/libvirt/libvirt-sock
        cpu_mode = custom
        cpu_model_extra_flags = pcid
        cpu_models = Cascadelake-Server-noTSX
        disk_cachemodes = network=writeback
        hw_disk_discard = unmap
        images_rbd_ceph_conf = /etc/ceph/ceph.conf
        images_rbd_pool = vms
        images_type = rbd
        live_migration_downtime = 300
        live_migration_downtime_delay = 3
        live_migration_downtime_steps = 3
        live_migration_permit_auto_converge = true
        live_migration_scheme = tls
        live_migration_with_native_tls = true
        swtpm_enabled = true
        virt_type = kvm
        volume_use_multipath = true

        [neutron]
        auth_type = password
        auth_url = https://keystone.example.com/v3
        project_domain_name = Default
        project_name = service
        region_name = RegionOne
        user_domain_name = Default
        username = nova

        [os_vif_ovs]
        ovsdb_connection = unix:/run/openvswitch/db.sock

        [oslo_concurrency]
        lock_path = /var/lib/nova/tmp

        [placement]
        auth_type = password
        auth_url = https://keystone.example.com/v3
        project_domain_name = Default
        project_name = service
        region_name = RegionOne
        user_domain_name = Default
        username = nova

        [service_user]
        auth_type = password
        auth_url = https://keystone.example.com/v3
        project_domain_name = Default
        project_name = service
        send_service_user_token = true
        user_domain_name = Default
        username = nova

        [upgrade_levels]
        compute = auto

        [vnc]
        novncproxy_base_url = https://console.example.com/vnc_lite.html

        [workarounds]
        disable_rootwrap = true
        skip_cpu_compare_on_dest = true
      settings.json: '{"namespace":"openstack","waitSeconds":120,"gate":{"agent":"application=ovn,component=ovn-controller","services":[]},"hostName":"fqdn","zoneLabel":null,"network":{"migration":{"cidr":"2001:db8:100::/64"}},"uid":42424,"gid":42424,"otherQemuUid":42424,"ssh":{"port":8022,"hostKey":"key \"tls.key\" of Secret compute-ssh-host","clientKey":"key \"tls.key\" of Secret compute-ssh-client","hostKeyChecks":true},"secretOptions":[{"setting":"controlPlane.transportUrl","origin":"key \"transport-url\" of Secret nova-cell1","options":[["DEFAULT","transport_url"]]},{"setting":"controlPlane.keystone.password","origin":"key \"password\" of Secret nova-cell1","options":[["placement","password"],["neutron","password"],["cinder","password"],["service_user","password"]]}],"transportCertificate":null,"writesCephConf":true,"ceph":[{"entry":"archive","user":"cinder","origin":"key \"key\" of Secret ceph-archive","holdsDisks":false,"replacedBy":null},{"entry":"fast","user":"cinder","origin":"key \"key\" of Secret ceph-fast","holdsDisks":true,"replacedBy":null}],"aggregates":null,"cpus":"","disks":"rbd:fast/vms","iscsi":true,"nested":null,"traits":[],"vtpm":true,"imagePrograms":[],"nodePrograms":{"iscsiadm":"nova.volumes","multipath":"nova.volumes","multipathd":"nova.volumes"}}'
    kind: ConfigMap
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-nova-canary
      namespace: openstack
- type: kubernetes:apps/v1:DaemonSet
  name: compute-nova/compute-nova-default
  parent: compute-nova
  inputs:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      annotations:
        openstack-compute/settings-hash: 146dcbacbc3d2255ae2d8a266254c84333b122f0c2fbc9a7ea745feb89fcb1c8
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/skipAwait: "true"
      labels:
        app.kubernetes.io/name: nova-compute
        app.kubernetes.io/part-of: openstack-compute
        openstack-compute/pool: default
      name: compute-nova-default
      namespace: openstack
    spec:
      selector:
        matchLabels:
          app.kubernetes.io/name: nova-compute
          app.kubernetes.io/part-of: openstack-compute
          openstack-compute/pool: default
      template:
        metadata:
          annotations:
            openstack-compute/hash: 9a2e590ff6d7215aa3c8f23f9ed58ac86ca6767f1af1165fdf77ce56d10602f8
          labels:
            app.kubernetes.io/name: nova-compute
            app.kubernetes.io/part-of: openstack-compute
            openstack-compute/pool: default
        spec:
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
                  - matchExpressions:
                      - key: openstack-compute/pool
                        operator: DoesNotExist
                  - matchExpressions:
                      - key: openstack-compute/pool
                        operator: In
                        values:
                          - default
          automountServiceAccountToken: false
          containers:
            - command:
                - python3
                - -B
                - -X
                - utf8
                - /pod/prepare_nova.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/nova:2025.2@sha256:eb6c9f5880cda1eb4df8c6956a39a985e2b28b9df886718585f649f1c681b883
              imagePullPolicy: IfNotPresent
              lifecycle:
                preStop:
                  exec:
                    command:
                      - python3
                      - -B
                      - -X
                      - utf8
                      - /pod/ask_nova.py
                      - until-quiet
              livenessProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - running
                    - "600"
                periodSeconds: 60
                timeoutSeconds: 5
              name: nova-compute
              readinessProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - ready
                    - "60"
                    - "10"
                failureThreshold: 1
                periodSeconds: 15
                timeoutSeconds: 15
              resources:
                requests:
                  cpu: 200m
                  memory: 256Mi
              securityContext:
                privileged: true
                runAsGroup: 0
                runAsUser: 0
              startupProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - started
                    - "120"
                failureThreshold: 1000000
                periodSeconds: 3
                timeoutSeconds: 5
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /pod
                  name: pod
                  readOnly: true
                - mountPath: /run/nova
                  name: run
                - mountPath: /credentials
                  name: credentials
                  readOnly: true
                - mountPath: /ceph-keys
                  name: ceph-keys
                  readOnly: true
                - mountPath: /ssh-keys
                  name: ssh-keys
                  readOnly: true
                - mountPath: /lifetime
                  name: lifetime
                  readOnly: true
                - mountPath: /network
                  name: network
                  readOnly: true
                - mountPath: /run/libvirt
                  name: host-run-libvirt
                - mountPath: /run/openvswitch
                  name: host-run-openvswitch
                - mountPath: /var/lib/nova
                  name: host-var-lib-nova
                - mountPath: /dev
                  name: host-dev
                - mountPath: /var/lib/libvirt/swtpm
                  name: host-var-lib-libvirt-swtpm
                - mountPath: /etc/iscsi
                  name: host-etc-iscsi
                  readOnly: true
            - command:
                - bash
                - /pod/sshd.sh
                - "8022"
              image: ghcr.io/vexxhost/nova-ssh:latest@sha256:7b8c92ca1d175f1144a71b0ea09c356168ab6a726df44782a927be623dbbd633
              imagePullPolicy: IfNotPresent
              lifecycle:
                preStop:
                  exec:
                    command:
                      - flock
                      - /lifetime
                      - "true"
              name: sshd
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 42424
                runAsUser: 42424
                seccompProfile:
                  type: RuntimeDefault
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /pod
                  name: pod
                  readOnly: true
                - mountPath: /lifetime
                  name: lifetime
                  readOnly: true
                - mountPath: /run/nova
                  name: sshd
                - mountPath: /ssh-keys
                  name: ssh-keys
                  readOnly: true
                - mountPath: /var/lib/nova
                  mountPropagation: HostToContainer
                  name: host-var-lib-nova
            - command:
                - python3
                - -B
                - -X
                - utf8
                - /pod/follow_agent.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/nova:2025.2@sha256:eb6c9f5880cda1eb4df8c6956a39a985e2b28b9df886718585f649f1c681b883
              imagePullPolicy: IfNotPresent
              name: network
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 65534
                runAsUser: 65534
                seccompProfile:
                  type: RuntimeDefault
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /pod
                  name: pod
                  readOnly: true
                - mountPath: /network
                  name: network
                - mountPath: /token
                  name: token
                  readOnly: true
          dnsPolicy: ClusterFirstWithHostNet
          enableServiceLinks: false
          hostIPC: true
          hostNetwork: true
          hostPID: true
          initContainers:
            - command:
                - bash
                - /incoming/snapshot.sh
                - python3
                - -B
                - -X
                - utf8
                - /pod/gate.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/nova:2025.2@sha256:eb6c9f5880cda1eb4df8c6956a39a985e2b28b9df886718585f649f1c681b883
              imagePullPolicy: IfNotPresent
              name: gate
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 65534
                runAsUser: 65534
                seccompProfile:
                  type: RuntimeDefault
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /incoming
                  name: incoming
                  readOnly: true
                - mountPath: /pod
                  name: pod
                - mountPath: /token
                  name: token
                  readOnly: true
                - mountPath: /run/libvirt
                  name: host-run-libvirt
                  readOnly: true
          nodeSelector:
            openstack-compute-node: enabled
          priorityClassName: system-node-critical
          securityContext:
            fsGroup: 42424
          serviceAccountName: compute-nova
          terminationGracePeriodSeconds: 195
          tolerations: []
          volumes:
            - name: incoming
              projected:
                sources:
                  - configMap:
                      name: compute-nova.scripts
                  - configMap:
                      name: compute-nova-default
                  - configMap:
                      items:
                        - key: ceph.conf
                          path: ceph-fast.conf
                      name: ceph-fast
            - emptyDir: {}
              name: pod
            - name: token
              projected:
                sources:
                  - serviceAccountToken:
                      path: token
                  - configMap:
                      items:
                        - key: ca.crt
                          path: ca.crt
                      name: kube-root-ca.crt
            - hostPath:
                path: /run/libvirt
                type: DirectoryOrCreate
              name: host-run-libvirt
            - emptyDir:
                medium: Memory
              name: run
            - name: credentials
              projected:
                defaultMode: 256
                sources:
                  - secret:
                      items:
                        - key: password
                          path: controlPlane.keystone.password
                      name: nova-cell1
                      optional: true
                  - secret:
                      items:
                        - key: transport-url
                          path: controlPlane.transportUrl
                      name: nova-cell1
                      optional: true
            - name: ceph-keys
              projected:
                defaultMode: 256
                sources:
                  - secret:
                      items:
                        - key: key
                          path: archive
                      name: ceph-archive
                      optional: true
                  - secret:
                      items:
                        - key: key
                          path: fast
                      name: ceph-fast
                      optional: true
            - name: ssh-keys
              projected:
                defaultMode: 256
                sources:
                  - secret:
                      items:
                        - key: tls.key
                          path: clientKey
                      name: compute-ssh-client
                      optional: true
                  - secret:
                      items:
                        - key: tls.key
                          path: hostKey
                      name: compute-ssh-host
                      optional: true
            - emptyDir:
                medium: Memory
              name: lifetime
            - emptyDir:
                medium: Memory
              name: network
            - hostPath:
                path: /run/openvswitch
                type: DirectoryOrCreate
              name: host-run-openvswitch
            - hostPath:
                path: /var/lib/nova
                type: DirectoryOrCreate
              name: host-var-lib-nova
            - hostPath:
                path: /dev
                type: DirectoryOrCreate
              name: host-dev
            - hostPath:
                path: /var/lib/libvirt/swtpm
                type: DirectoryOrCreate
              name: host-var-lib-libvirt-swtpm
            - hostPath:
                path: /etc/iscsi
                type: DirectoryOrCreate
              name: host-etc-iscsi
            - emptyDir:
                medium: Memory
              name: sshd
      updateStrategy:
        type: OnDelete
- type: kubernetes:core/v1:ConfigMap
  name: compute-nova/compute-nova-default
  parent: compute-nova
  inputs:
    apiVersion: v1
    data:
      ceph-archive.conf: |
        [global]
        mon_host = mon1.archive.example.com,mon2.archive.example.com
      nova-ceph.conf: |
        [libvirt]
        rbd_secret_uuid = 00000000-0000-4000-8000-115dc3606fbf
        rbd_user = cinder
      nova.conf: |
        [DEFAULT]
        compute_driver = libvirt.LibvirtDriver
        cpu_allocation_ratio = 4
        default_ephemeral_format = ext4
        max_concurrent_live_migrations = 4
        ram_allocation_ratio = 1
        reserved_host_memory_mb = 16384
        resume_guests_state_on_host_boot = true
        state_path = /var/lib/nova

        [barbican]
        barbican_endpoint_type = internal
        barbican_region_name = RegionOne

        [cinder]
        auth_type = password
        auth_url = https://keystone.example.com/v3
        catalog_info = volumev3::internalURL
        os_region_name = RegionOne
        project_domain_name = Default
        project_name = service
        user_domain_name = Default
        username = nova

        [glance]
        num_retries = 3
        region_name = RegionOne

        [libvirt]
        connection_uri = qemu+unix:///system?socket=/run/libvirt/libvirt-sock
        cpu_mode = custom
        cpu_model_extra_flags = pcid
        cpu_models = Cascadelake-Server-noTSX
        disk_cachemodes = network=writeback
        hw_disk_discard = unmap
        images_rbd_ceph_conf = /etc/ceph/ceph.conf
        images_rbd_pool = vms
        images_type = rbd
        live_migration_downtime = 300
        live_migration_downtime_delay = 3
        live_migration_downtime_steps = 3
        live_migration_permit_auto_converge = true
        live_migration_scheme = tls
        live_migration_with_native_tls = true
        swtpm_enabled = true
        virt_type = kvm
        volume_use_multipath = true

        [neutron]
        auth_type = password
        auth_url = https://keystone.example.com/v3
        project_domain_name = Default
        project_name = service
        region_name = RegionOne
        user_domain_name = Default
        username = nova

        [os_vif_ovs]
        ovsdb_connection = unix:/run/openvswitch/db.sock

        [oslo_concurrency]
        lock_path = /var/lib/nova/tmp

        [placement]
        auth_type = password
        auth_url = https://keystone.example.com/v3
        project_domain_name = Default
        project_name = service
        region_name = RegionOne
        user_domain_name = Default
        username = nova

        [service_user]
        auth_type = password
        auth_url = https://keystone.example.com/v3
        project_domain_name = Default
        project_name = service
        send_service_user_token = true
        user_domain_name = Default
        username = nova

        [upgrade_levels]
        compute = auto

        [vnc]
        novncproxy_base_url = https://console.example.com/vnc_lite.html

        [workarounds]
        disable_rootwrap = true
        skip_cpu_compare_on_dest = true
      settings.json: '{"namespace":"openstack","waitSeconds":120,"gate":{"agent":"application=ovn,component=ovn-controller","services":[]},"hostName":"fqdn","zoneLabel":null,"network":{"migration":{"cidr":"2001:db8:100::/64"}},"uid":42424,"gid":42424,"otherQemuUid":42424,"ssh":{"port":8022,"hostKey":"key \"tls.key\" of Secret compute-ssh-host","clientKey":"key \"tls.key\" of Secret compute-ssh-client","hostKeyChecks":true},"secretOptions":[{"setting":"controlPlane.transportUrl","origin":"key \"transport-url\" of Secret nova-cell1","options":[["DEFAULT","transport_url"]]},{"setting":"controlPlane.keystone.password","origin":"key \"password\" of Secret nova-cell1","options":[["placement","password"],["neutron","password"],["cinder","password"],["service_user","password"]]}],"transportCertificate":null,"writesCephConf":true,"ceph":[{"entry":"archive","user":"cinder","origin":"key \"key\" of Secret ceph-archive","holdsDisks":false,"replacedBy":null},{"entry":"fast","user":"cinder","origin":"key \"key\" of Secret ceph-fast","holdsDisks":true,"replacedBy":null}],"aggregates":null,"cpus":"","disks":"rbd:fast/vms","iscsi":true,"nested":null,"traits":[],"vtpm":true,"imagePrograms":[],"nodePrograms":{"iscsiadm":"nova.volumes","multipath":"nova.volumes","multipathd":"nova.volumes"}}'
    kind: ConfigMap
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-nova-default
      namespace: openstack
- type: kubernetes:apps/v1:DaemonSet
  name: compute-nova/compute-nova-dense
  parent: compute-nova
  inputs:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      annotations:
        openstack-compute/settings-hash: dcc4a0813534efd90379350d4e104e64128a3a3b64adb7b13d99b9fd8914ab50
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/skipAwait: "true"
      labels:
        app.kubernetes.io/name: nova-compute
        app.kubernetes.io/part-of: openstack-compute
        openstack-compute/pool: dense
      name: compute-nova-dense
      namespace: openstack
    spec:
      selector:
        matchLabels:
          app.kubernetes.io/name: nova-compute
          app.kubernetes.io/part-of: openstack-compute
          openstack-compute/pool: dense
      template:
        metadata:
          annotations:
            openstack-compute/hash: a2e3c2df792d31933a8c2b04bfe8517219cb7323fa0ea9eb11b8d5eabc2bf175
          labels:
            app.kubernetes.io/name: nova-compute
            app.kubernetes.io/part-of: openstack-compute
            openstack-compute/pool: dense
        spec:
          automountServiceAccountToken: false
          containers:
            - command:
                - python3
                - -B
                - -X
                - utf8
                - /pod/prepare_nova.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/nova:2025.2@sha256:eb6c9f5880cda1eb4df8c6956a39a985e2b28b9df886718585f649f1c681b883
              imagePullPolicy: IfNotPresent
              lifecycle:
                preStop:
                  exec:
                    command:
                      - python3
                      - -B
                      - -X
                      - utf8
                      - /pod/ask_nova.py
                      - until-quiet
              livenessProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - running
                    - "600"
                periodSeconds: 60
                timeoutSeconds: 5
              name: nova-compute
              readinessProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - ready
                    - "60"
                    - "10"
                failureThreshold: 1
                periodSeconds: 15
                timeoutSeconds: 15
              resources:
                requests:
                  cpu: 200m
                  memory: 256Mi
              securityContext:
                privileged: true
                runAsGroup: 0
                runAsUser: 0
              startupProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - started
                    - "120"
                failureThreshold: 1000000
                periodSeconds: 3
                timeoutSeconds: 5
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /pod
                  name: pod
                  readOnly: true
                - mountPath: /run/nova
                  name: run
                - mountPath: /credentials
                  name: credentials
                  readOnly: true
                - mountPath: /ceph-keys
                  name: ceph-keys
                  readOnly: true
                - mountPath: /ssh-keys
                  name: ssh-keys
                  readOnly: true
                - mountPath: /lifetime
                  name: lifetime
                  readOnly: true
                - mountPath: /network
                  name: network
                  readOnly: true
                - mountPath: /run/libvirt
                  name: host-run-libvirt
                - mountPath: /run/openvswitch
                  name: host-run-openvswitch
                - mountPath: /var/lib/nova
                  name: host-var-lib-nova
                - mountPath: /dev
                  name: host-dev
                - mountPath: /var/lib/libvirt/swtpm
                  name: host-var-lib-libvirt-swtpm
                - mountPath: /etc/iscsi
                  name: host-etc-iscsi
                  readOnly: true
            - command:
                - bash
                - /pod/sshd.sh
                - "8022"
              image: ghcr.io/vexxhost/nova-ssh:latest@sha256:7b8c92ca1d175f1144a71b0ea09c356168ab6a726df44782a927be623dbbd633
              imagePullPolicy: IfNotPresent
              lifecycle:
                preStop:
                  exec:
                    command:
                      - flock
                      - /lifetime
                      - "true"
              name: sshd
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 42424
                runAsUser: 42424
                seccompProfile:
                  type: RuntimeDefault
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /pod
                  name: pod
                  readOnly: true
                - mountPath: /lifetime
                  name: lifetime
                  readOnly: true
                - mountPath: /run/nova
                  name: sshd
                - mountPath: /ssh-keys
                  name: ssh-keys
                  readOnly: true
                - mountPath: /var/lib/nova
                  mountPropagation: HostToContainer
                  name: host-var-lib-nova
            - command:
                - python3
                - -B
                - -X
                - utf8
                - /pod/follow_agent.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/nova:2025.2@sha256:eb6c9f5880cda1eb4df8c6956a39a985e2b28b9df886718585f649f1c681b883
              imagePullPolicy: IfNotPresent
              name: network
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 65534
                runAsUser: 65534
                seccompProfile:
                  type: RuntimeDefault
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /pod
                  name: pod
                  readOnly: true
                - mountPath: /network
                  name: network
                - mountPath: /token
                  name: token
                  readOnly: true
          dnsPolicy: ClusterFirstWithHostNet
          enableServiceLinks: false
          hostIPC: true
          hostNetwork: true
          hostPID: true
          initContainers:
            - command:
                - bash
                - /incoming/snapshot.sh
                - python3
                - -B
                - -X
                - utf8
                - /pod/gate.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/nova:2025.2@sha256:eb6c9f5880cda1eb4df8c6956a39a985e2b28b9df886718585f649f1c681b883
              imagePullPolicy: IfNotPresent
              name: gate
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 65534
                runAsUser: 65534
                seccompProfile:
                  type: RuntimeDefault
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /incoming
                  name: incoming
                  readOnly: true
                - mountPath: /pod
                  name: pod
                - mountPath: /token
                  name: token
                  readOnly: true
                - mountPath: /run/libvirt
                  name: host-run-libvirt
                  readOnly: true
          nodeSelector:
            openstack-compute-node: enabled
            openstack-compute/pool: dense
          priorityClassName: system-node-critical
          securityContext:
            fsGroup: 42424
          serviceAccountName: compute-nova
          terminationGracePeriodSeconds: 195
          tolerations: []
          volumes:
            - name: incoming
              projected:
                sources:
                  - configMap:
                      name: compute-nova.scripts
                  - configMap:
                      name: compute-nova-dense
                  - configMap:
                      items:
                        - key: ceph.conf
                          path: ceph-fast.conf
                      name: ceph-fast
            - emptyDir: {}
              name: pod
            - name: token
              projected:
                sources:
                  - serviceAccountToken:
                      path: token
                  - configMap:
                      items:
                        - key: ca.crt
                          path: ca.crt
                      name: kube-root-ca.crt
            - hostPath:
                path: /run/libvirt
                type: DirectoryOrCreate
              name: host-run-libvirt
            - emptyDir:
                medium: Memory
              name: run
            - name: credentials
              projected:
                defaultMode: 256
                sources:
                  - secret:
                      items:
                        - key: password
                          path: controlPlane.keystone.password
                      name: nova-cell1
                      optional: true
                  - secret:
                      items:
                        - key: transport-url
                          path: controlPlane.transportUrl
                      name: nova-cell1
                      optional: true
            - name: ceph-keys
              projected:
                defaultMode: 256
                sources:
                  - secret:
                      items:
                        - key: key
                          path: archive
                      name: ceph-archive
                      optional: true
                  - secret:
                      items:
                        - key: key
                          path: fast
                      name: ceph-fast
                      optional: true
            - name: ssh-keys
              projected:
                defaultMode: 256
                sources:
                  - secret:
                      items:
                        - key: tls.key
                          path: clientKey
                      name: compute-ssh-client
                      optional: true
                  - secret:
                      items:
                        - key: tls.key
                          path: hostKey
                      name: compute-ssh-host
                      optional: true
            - emptyDir:
                medium: Memory
              name: lifetime
            - emptyDir:
                medium: Memory
              name: network
            - hostPath:
                path: /run/openvswitch
                type: DirectoryOrCreate
              name: host-run-openvswitch
            - hostPath:
                path: /var/lib/nova
                type: DirectoryOrCreate
              name: host-var-lib-nova
            - hostPath:
                path: /dev
                type: DirectoryOrCreate
              name: host-dev
            - hostPath:
                path: /var/lib/libvirt/swtpm
                type: DirectoryOrCreate
              name: host-var-lib-libvirt-swtpm
            - hostPath:
                path: /etc/iscsi
                type: DirectoryOrCreate
              name: host-etc-iscsi
            - emptyDir:
                medium: Memory
              name: sshd
      updateStrategy:
        type: OnDelete
- type: kubernetes:core/v1:ConfigMap
  name: compute-nova/compute-nova-dense
  parent: compute-nova
  inputs:
    apiVersion: v1
    data:
      ceph-archive.conf: |
        [global]
        mon_host = mon1.archive.example.com,mon2.archive.example.com
      nova-ceph.conf: |
        [libvirt]
        rbd_secret_uuid = 00000000-0000-4000-8000-115dc3606fbf
        rbd_user = cinder
      nova.conf: |
        [DEFAULT]
        compute_driver = libvirt.LibvirtDriver
        cpu_allocation_ratio = 8
        default_ephemeral_format = ext4
        max_concurrent_live_migrations = 4
        ram_allocation_ratio = 1
        reserved_host_memory_mb = 16384
        resume_guests_state_on_host_boot = true
        state_path = /var/lib/nova

        [barbican]
        barbican_endpoint_type = internal
        barbican_region_name = RegionOne

        [cinder]
        auth_type = password
        auth_url = https://keystone.example.com/v3
        catalog_info = volumev3::internalURL
        os_region_name = RegionOne
        project_domain_name = Default
        project_name = service
        user_domain_name = Default
        username = nova

        [glance]
        num_retries = 3
        region_name = RegionOne

        [libvirt]
        connection_uri = qemu+unix:///system?socket=/run/libvirt/libvirt-sock
        cpu_mode = custom
        cpu_model_extra_flags = pcid
        cpu_models = Cascadelake-Server-noTSX
        disk_cachemodes = network=writeback
        hw_disk_discard = unmap
        images_rbd_ceph_conf = /etc/ceph/ceph.conf
        images_rbd_pool = vms
        images_type = rbd
        live_migration_downtime = 300
        live_migration_downtime_delay = 3
        live_migration_downtime_steps = 3
        live_migration_permit_auto_converge = true
        live_migration_scheme = tls
        live_migration_with_native_tls = true
        swtpm_enabled = true
        virt_type = kvm
        volume_use_multipath = true

        [neutron]
        auth_type = password
        auth_url = https://keystone.example.com/v3
        project_domain_name = Default
        project_name = service
        region_name = RegionOne
        user_domain_name = Default
        username = nova

        [os_vif_ovs]
        ovsdb_connection = unix:/run/openvswitch/db.sock

        [oslo_concurrency]
        lock_path = /var/lib/nova/tmp

        [placement]
        auth_type = password
        auth_url = https://keystone.example.com/v3
        project_domain_name = Default
        project_name = service
        region_name = RegionOne
        user_domain_name = Default
        username = nova

        [service_user]
        auth_type = password
        auth_url = https://keystone.example.com/v3
        project_domain_name = Default
        project_name = service
        send_service_user_token = true
        user_domain_name = Default
        username = nova

        [upgrade_levels]
        compute = auto

        [vnc]
        novncproxy_base_url = https://console.example.com/vnc_lite.html

        [workarounds]
        disable_rootwrap = true
        skip_cpu_compare_on_dest = true
      settings.json: '{"namespace":"openstack","waitSeconds":120,"gate":{"agent":"application=ovn,component=ovn-controller","services":[]},"hostName":"fqdn","zoneLabel":null,"network":{"migration":{"cidr":"2001:db8:100::/64"}},"uid":42424,"gid":42424,"otherQemuUid":42424,"ssh":{"port":8022,"hostKey":"key \"tls.key\" of Secret compute-ssh-host","clientKey":"key \"tls.key\" of Secret compute-ssh-client","hostKeyChecks":true},"secretOptions":[{"setting":"controlPlane.transportUrl","origin":"key \"transport-url\" of Secret nova-cell1","options":[["DEFAULT","transport_url"]]},{"setting":"controlPlane.keystone.password","origin":"key \"password\" of Secret nova-cell1","options":[["placement","password"],["neutron","password"],["cinder","password"],["service_user","password"]]}],"transportCertificate":null,"writesCephConf":true,"ceph":[{"entry":"archive","user":"cinder","origin":"key \"key\" of Secret ceph-archive","holdsDisks":false,"replacedBy":null},{"entry":"fast","user":"cinder","origin":"key \"key\" of Secret ceph-fast","holdsDisks":true,"replacedBy":null}],"aggregates":null,"cpus":"","disks":"rbd:fast/vms","iscsi":true,"nested":null,"traits":[],"vtpm":true,"imagePrograms":[],"nodePrograms":{"iscsiadm":"nova.volumes","multipath":"nova.volumes","multipathd":"nova.volumes"}}'
    kind: ConfigMap
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-nova-dense
      namespace: openstack
- type: kubernetes:apps/v1:DaemonSet
  name: compute-nova/compute-nova-gpu
  parent: compute-nova
  inputs:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      annotations:
        openstack-compute/settings-hash: 5a6e5c5cc9425168fa483a47e7ca66f43459f7697932ce1756376ce763d96386
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/skipAwait: "true"
      labels:
        app.kubernetes.io/name: nova-compute
        app.kubernetes.io/part-of: openstack-compute
        openstack-compute/pool: gpu
      name: compute-nova-gpu
      namespace: openstack
    spec:
      selector:
        matchLabels:
          app.kubernetes.io/name: nova-compute
          app.kubernetes.io/part-of: openstack-compute
          openstack-compute/pool: gpu
      template:
        metadata:
          annotations:
            openstack-compute/hash: 47d6f1719b956a67f6d9b33e5ffefe082a4d5c272a6abd0ba47189efbb623b0b
          labels:
            app.kubernetes.io/name: nova-compute
            app.kubernetes.io/part-of: openstack-compute
            openstack-compute/pool: gpu
        spec:
          automountServiceAccountToken: false
          containers:
            - command:
                - python3
                - -B
                - -X
                - utf8
                - /pod/prepare_nova.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/nova:2025.2@sha256:eb6c9f5880cda1eb4df8c6956a39a985e2b28b9df886718585f649f1c681b883
              imagePullPolicy: IfNotPresent
              lifecycle:
                preStop:
                  exec:
                    command:
                      - python3
                      - -B
                      - -X
                      - utf8
                      - /pod/ask_nova.py
                      - until-quiet
              livenessProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - running
                    - "600"
                periodSeconds: 60
                timeoutSeconds: 5
              name: nova-compute
              readinessProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - ready
                    - "60"
                    - "10"
                failureThreshold: 1
                periodSeconds: 15
                timeoutSeconds: 15
              resources:
                requests:
                  cpu: 200m
                  memory: 256Mi
              securityContext:
                privileged: true
                runAsGroup: 0
                runAsUser: 0
              startupProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - started
                    - "120"
                failureThreshold: 1000000
                periodSeconds: 3
                timeoutSeconds: 5
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /pod
                  name: pod
                  readOnly: true
                - mountPath: /run/nova
                  name: run
                - mountPath: /credentials
                  name: credentials
                  readOnly: true
                - mountPath: /ceph-keys
                  name: ceph-keys
                  readOnly: true
                - mountPath: /ssh-keys
                  name: ssh-keys
                  readOnly: true
                - mountPath: /lifetime
                  name: lifetime
                  readOnly: true
                - mountPath: /network
                  name: network
                  readOnly: true
                - mountPath: /run/libvirt
                  name: host-run-libvirt
                - mountPath: /run/openvswitch
                  name: host-run-openvswitch
                - mountPath: /var/lib/nova
                  name: host-var-lib-nova
                - mountPath: /dev
                  name: host-dev
                - mountPath: /var/lib/libvirt/swtpm
                  name: host-var-lib-libvirt-swtpm
                - mountPath: /etc/iscsi
                  name: host-etc-iscsi
                  readOnly: true
            - command:
                - bash
                - /pod/sshd.sh
                - "8022"
              image: ghcr.io/vexxhost/nova-ssh:latest@sha256:7b8c92ca1d175f1144a71b0ea09c356168ab6a726df44782a927be623dbbd633
              imagePullPolicy: IfNotPresent
              lifecycle:
                preStop:
                  exec:
                    command:
                      - flock
                      - /lifetime
                      - "true"
              name: sshd
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 42424
                runAsUser: 42424
                seccompProfile:
                  type: RuntimeDefault
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /pod
                  name: pod
                  readOnly: true
                - mountPath: /lifetime
                  name: lifetime
                  readOnly: true
                - mountPath: /run/nova
                  name: sshd
                - mountPath: /ssh-keys
                  name: ssh-keys
                  readOnly: true
                - mountPath: /var/lib/nova
                  mountPropagation: HostToContainer
                  name: host-var-lib-nova
            - command:
                - python3
                - -B
                - -X
                - utf8
                - /pod/follow_agent.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/nova:2025.2@sha256:eb6c9f5880cda1eb4df8c6956a39a985e2b28b9df886718585f649f1c681b883
              imagePullPolicy: IfNotPresent
              name: network
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 65534
                runAsUser: 65534
                seccompProfile:
                  type: RuntimeDefault
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /pod
                  name: pod
                  readOnly: true
                - mountPath: /network
                  name: network
                - mountPath: /token
                  name: token
                  readOnly: true
          dnsPolicy: ClusterFirstWithHostNet
          enableServiceLinks: false
          hostIPC: true
          hostNetwork: true
          hostPID: true
          initContainers:
            - command:
                - bash
                - /incoming/snapshot.sh
                - python3
                - -B
                - -X
                - utf8
                - /pod/gate.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/nova:2025.2@sha256:eb6c9f5880cda1eb4df8c6956a39a985e2b28b9df886718585f649f1c681b883
              imagePullPolicy: IfNotPresent
              name: gate
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 65534
                runAsUser: 65534
                seccompProfile:
                  type: RuntimeDefault
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /incoming
                  name: incoming
                  readOnly: true
                - mountPath: /pod
                  name: pod
                - mountPath: /token
                  name: token
                  readOnly: true
                - mountPath: /run/libvirt
                  name: host-run-libvirt
                  readOnly: true
          nodeSelector:
            openstack-compute-node: enabled
            openstack-compute/pool: gpu
          priorityClassName: system-node-critical
          securityContext:
            fsGroup: 42424
          serviceAccountName: compute-nova
          terminationGracePeriodSeconds: 195
          tolerations:
            - key: nvidia.com/gpu
              operator: Exists
          volumes:
            - name: incoming
              projected:
                sources:
                  - configMap:
                      name: compute-nova.scripts
                  - configMap:
                      name: compute-nova-gpu
                  - configMap:
                      items:
                        - key: ceph.conf
                          path: ceph-fast.conf
                      name: ceph-fast
            - emptyDir: {}
              name: pod
            - name: token
              projected:
                sources:
                  - serviceAccountToken:
                      path: token
                  - configMap:
                      items:
                        - key: ca.crt
                          path: ca.crt
                      name: kube-root-ca.crt
            - hostPath:
                path: /run/libvirt
                type: DirectoryOrCreate
              name: host-run-libvirt
            - emptyDir:
                medium: Memory
              name: run
            - name: credentials
              projected:
                defaultMode: 256
                sources:
                  - secret:
                      items:
                        - key: password
                          path: controlPlane.keystone.password
                      name: nova-cell1
                      optional: true
                  - secret:
                      items:
                        - key: transport-url
                          path: controlPlane.transportUrl
                      name: nova-cell1
                      optional: true
            - name: ceph-keys
              projected:
                defaultMode: 256
                sources:
                  - secret:
                      items:
                        - key: key
                          path: archive
                      name: ceph-archive
                      optional: true
                  - secret:
                      items:
                        - key: key
                          path: fast
                      name: ceph-fast
                      optional: true
            - name: ssh-keys
              projected:
                defaultMode: 256
                sources:
                  - secret:
                      items:
                        - key: tls.key
                          path: clientKey
                      name: compute-ssh-client
                      optional: true
                  - secret:
                      items:
                        - key: tls.key
                          path: hostKey
                      name: compute-ssh-host
                      optional: true
            - emptyDir:
                medium: Memory
              name: lifetime
            - emptyDir:
                medium: Memory
              name: network
            - hostPath:
                path: /run/openvswitch
                type: DirectoryOrCreate
              name: host-run-openvswitch
            - hostPath:
                path: /var/lib/nova
                type: DirectoryOrCreate
              name: host-var-lib-nova
            - hostPath:
                path: /dev
                type: DirectoryOrCreate
              name: host-dev
            - hostPath:
                path: /var/lib/libvirt/swtpm
                type: DirectoryOrCreate
              name: host-var-lib-libvirt-swtpm
            - hostPath:
                path: /etc/iscsi
                type: DirectoryOrCreate
              name: host-etc-iscsi
            - emptyDir:
                medium: Memory
              name: sshd
      updateStrategy:
        type: OnDelete
- type: kubernetes:core/v1:ConfigMap
  name: compute-nova/compute-nova-gpu
  parent: compute-nova
  inputs:
    apiVersion: v1
    data:
      ceph-archive.conf: |
        [global]
        mon_host = mon1.archive.example.com,mon2.archive.example.com
      nova-ceph.conf: |
        [libvirt]
        rbd_secret_uuid = 00000000-0000-4000-8000-115dc3606fbf
        rbd_user = cinder
      nova.conf: |
        [DEFAULT]
        compute_driver = libvirt.LibvirtDriver
        cpu_allocation_ratio = 4
        default_ephemeral_format = ext4
        max_concurrent_live_migrations = 4
        ram_allocation_ratio = 1
        reserved_host_memory_mb = 16384
        resume_guests_state_on_host_boot = true
        state_path = /var/lib/nova

        [barbican]
        barbican_endpoint_type = internal
        barbican_region_name = RegionOne

        [cinder]
        auth_type = password
        auth_url = https://keystone.example.com/v3
        catalog_info = volumev3::internalURL
        os_region_name = RegionOne
        project_domain_name = Default
        project_name = service
        user_domain_name = Default
        username = nova

        [devices]
        enabled_mdev_types = nvidia-222

        [glance]
        num_retries = 3
        region_name = RegionOne

        [libvirt]
        connection_uri = qemu+unix:///system?socket=/run/libvirt/libvirt-sock
        cpu_mode = custom
        cpu_model_extra_flags = pcid
        cpu_models = Cascadelake-Server-noTSX
        disk_cachemodes = network=writeback
        hw_disk_discard = unmap
        images_rbd_ceph_conf = /etc/ceph/ceph.conf
        images_rbd_pool = vms
        images_type = rbd
        live_migration_downtime = 300
        live_migration_downtime_delay = 3
        live_migration_downtime_steps = 3
        live_migration_permit_auto_converge = true
        live_migration_scheme = tls
        live_migration_with_native_tls = true
        swtpm_enabled = true
        virt_type = kvm
        volume_use_multipath = true

        [mdev_nvidia-222]
        device_addresses = 0000:84:00.0

        [neutron]
        auth_type = password
        auth_url = https://keystone.example.com/v3
        project_domain_name = Default
        project_name = service
        region_name = RegionOne
        user_domain_name = Default
        username = nova

        [os_vif_ovs]
        ovsdb_connection = unix:/run/openvswitch/db.sock

        [oslo_concurrency]
        lock_path = /var/lib/nova/tmp

        [pci]
        alias = {"name":"l40s","vendor_id":"10de","product_id":"26b9","device_type":"type-PF"}
        device_spec = {"vendor_id":"10de","product_id":"26b9"}

        [placement]
        auth_type = password
        auth_url = https://keystone.example.com/v3
        project_domain_name = Default
        project_name = service
        region_name = RegionOne
        user_domain_name = Default
        username = nova

        [service_user]
        auth_type = password
        auth_url = https://keystone.example.com/v3
        project_domain_name = Default
        project_name = service
        send_service_user_token = true
        user_domain_name = Default
        username = nova

        [upgrade_levels]
        compute = auto

        [vnc]
        novncproxy_base_url = https://console.example.com/vnc_lite.html

        [workarounds]
        disable_rootwrap = true
        skip_cpu_compare_on_dest = true
      settings.json: '{"namespace":"openstack","waitSeconds":120,"gate":{"agent":"application=ovn,component=ovn-controller","services":[]},"hostName":"fqdn","zoneLabel":null,"network":{"migration":{"cidr":"2001:db8:100::/64"}},"uid":42424,"gid":42424,"otherQemuUid":42424,"ssh":{"port":8022,"hostKey":"key \"tls.key\" of Secret compute-ssh-host","clientKey":"key \"tls.key\" of Secret compute-ssh-client","hostKeyChecks":true},"secretOptions":[{"setting":"controlPlane.transportUrl","origin":"key \"transport-url\" of Secret nova-cell1","options":[["DEFAULT","transport_url"]]},{"setting":"controlPlane.keystone.password","origin":"key \"password\" of Secret nova-cell1","options":[["placement","password"],["neutron","password"],["cinder","password"],["service_user","password"]]}],"transportCertificate":null,"writesCephConf":true,"ceph":[{"entry":"archive","user":"cinder","origin":"key \"key\" of Secret ceph-archive","holdsDisks":false,"replacedBy":null},{"entry":"fast","user":"cinder","origin":"key \"key\" of Secret ceph-fast","holdsDisks":true,"replacedBy":null}],"aggregates":null,"cpus":"","disks":"rbd:fast/vms","iscsi":true,"nested":null,"traits":[],"vtpm":true,"imagePrograms":[],"nodePrograms":{"iscsiadm":"nova.volumes","multipath":"nova.volumes","multipathd":"nova.volumes"}}'
    kind: ConfigMap
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-nova-gpu
      namespace: openstack
- type: kubernetes:apps/v1:DaemonSet
  name: compute-nova/compute-nova-pinned
  parent: compute-nova
  inputs:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      annotations:
        openstack-compute/settings-hash: a3ef64fc0a852e90cc797616ed7bef68bf073f3faf44d1e2068868b487a4c6ea
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/skipAwait: "true"
      labels:
        app.kubernetes.io/name: nova-compute
        app.kubernetes.io/part-of: openstack-compute
        openstack-compute/pool: pinned
      name: compute-nova-pinned
      namespace: openstack
    spec:
      selector:
        matchLabels:
          app.kubernetes.io/name: nova-compute
          app.kubernetes.io/part-of: openstack-compute
          openstack-compute/pool: pinned
      template:
        metadata:
          annotations:
            openstack-compute/hash: f7929ba1fd5303d4f00bda351deb707db0940829bccc88d407dcc222dbac207b
          labels:
            app.kubernetes.io/name: nova-compute
            app.kubernetes.io/part-of: openstack-compute
            openstack-compute/pool: pinned
        spec:
          automountServiceAccountToken: false
          containers:
            - command:
                - python3
                - -B
                - -X
                - utf8
                - /pod/prepare_nova.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/nova:2025.2@sha256:eb6c9f5880cda1eb4df8c6956a39a985e2b28b9df886718585f649f1c681b883
              imagePullPolicy: IfNotPresent
              lifecycle:
                preStop:
                  exec:
                    command:
                      - python3
                      - -B
                      - -X
                      - utf8
                      - /pod/ask_nova.py
                      - until-quiet
              livenessProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - running
                    - "600"
                periodSeconds: 60
                timeoutSeconds: 5
              name: nova-compute
              readinessProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - ready
                    - "60"
                    - "10"
                failureThreshold: 1
                periodSeconds: 15
                timeoutSeconds: 15
              resources:
                requests:
                  cpu: 200m
                  memory: 256Mi
              securityContext:
                privileged: true
                runAsGroup: 0
                runAsUser: 0
              startupProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - started
                    - "120"
                failureThreshold: 1000000
                periodSeconds: 3
                timeoutSeconds: 5
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /pod
                  name: pod
                  readOnly: true
                - mountPath: /run/nova
                  name: run
                - mountPath: /credentials
                  name: credentials
                  readOnly: true
                - mountPath: /ceph-keys
                  name: ceph-keys
                  readOnly: true
                - mountPath: /ssh-keys
                  name: ssh-keys
                  readOnly: true
                - mountPath: /lifetime
                  name: lifetime
                  readOnly: true
                - mountPath: /network
                  name: network
                  readOnly: true
                - mountPath: /run/libvirt
                  name: host-run-libvirt
                - mountPath: /run/openvswitch
                  name: host-run-openvswitch
                - mountPath: /var/lib/nova
                  name: host-var-lib-nova
                - mountPath: /dev
                  name: host-dev
                - mountPath: /var/lib/libvirt/swtpm
                  name: host-var-lib-libvirt-swtpm
                - mountPath: /etc/iscsi
                  name: host-etc-iscsi
                  readOnly: true
            - command:
                - bash
                - /pod/sshd.sh
                - "8022"
              image: ghcr.io/vexxhost/nova-ssh:latest@sha256:7b8c92ca1d175f1144a71b0ea09c356168ab6a726df44782a927be623dbbd633
              imagePullPolicy: IfNotPresent
              lifecycle:
                preStop:
                  exec:
                    command:
                      - flock
                      - /lifetime
                      - "true"
              name: sshd
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 42424
                runAsUser: 42424
                seccompProfile:
                  type: RuntimeDefault
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /pod
                  name: pod
                  readOnly: true
                - mountPath: /lifetime
                  name: lifetime
                  readOnly: true
                - mountPath: /run/nova
                  name: sshd
                - mountPath: /ssh-keys
                  name: ssh-keys
                  readOnly: true
                - mountPath: /var/lib/nova
                  mountPropagation: HostToContainer
                  name: host-var-lib-nova
            - command:
                - python3
                - -B
                - -X
                - utf8
                - /pod/follow_agent.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/nova:2025.2@sha256:eb6c9f5880cda1eb4df8c6956a39a985e2b28b9df886718585f649f1c681b883
              imagePullPolicy: IfNotPresent
              name: network
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 65534
                runAsUser: 65534
                seccompProfile:
                  type: RuntimeDefault
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /pod
                  name: pod
                  readOnly: true
                - mountPath: /network
                  name: network
                - mountPath: /token
                  name: token
                  readOnly: true
          dnsPolicy: ClusterFirstWithHostNet
          enableServiceLinks: false
          hostIPC: true
          hostNetwork: true
          hostPID: true
          initContainers:
            - command:
                - bash
                - /incoming/snapshot.sh
                - python3
                - -B
                - -X
                - utf8
                - /pod/gate.py
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: ghcr.io/vexxhost/nova:2025.2@sha256:eb6c9f5880cda1eb4df8c6956a39a985e2b28b9df886718585f649f1c681b883
              imagePullPolicy: IfNotPresent
              name: gate
              resources:
                requests:
                  cpu: 10m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 65534
                runAsUser: 65534
                seccompProfile:
                  type: RuntimeDefault
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /incoming
                  name: incoming
                  readOnly: true
                - mountPath: /pod
                  name: pod
                - mountPath: /token
                  name: token
                  readOnly: true
                - mountPath: /run/libvirt
                  name: host-run-libvirt
                  readOnly: true
          nodeSelector:
            openstack-compute-node: enabled
            openstack-compute/pool: pinned
          priorityClassName: system-node-critical
          securityContext:
            fsGroup: 42424
          serviceAccountName: compute-nova
          terminationGracePeriodSeconds: 195
          tolerations: []
          volumes:
            - name: incoming
              projected:
                sources:
                  - configMap:
                      name: compute-nova.scripts
                  - configMap:
                      name: compute-nova-pinned
                  - configMap:
                      items:
                        - key: ceph.conf
                          path: ceph-fast.conf
                      name: ceph-fast
            - emptyDir: {}
              name: pod
            - name: token
              projected:
                sources:
                  - serviceAccountToken:
                      path: token
                  - configMap:
                      items:
                        - key: ca.crt
                          path: ca.crt
                      name: kube-root-ca.crt
            - hostPath:
                path: /run/libvirt
                type: DirectoryOrCreate
              name: host-run-libvirt
            - emptyDir:
                medium: Memory
              name: run
            - name: credentials
              projected:
                defaultMode: 256
                sources:
                  - secret:
                      items:
                        - key: password
                          path: controlPlane.keystone.password
                      name: nova-cell1
                      optional: true
                  - secret:
                      items:
                        - key: transport-url
                          path: controlPlane.transportUrl
                      name: nova-cell1
                      optional: true
            - name: ceph-keys
              projected:
                defaultMode: 256
                sources:
                  - secret:
                      items:
                        - key: key
                          path: archive
                      name: ceph-archive
                      optional: true
                  - secret:
                      items:
                        - key: key
                          path: fast
                      name: ceph-fast
                      optional: true
            - name: ssh-keys
              projected:
                defaultMode: 256
                sources:
                  - secret:
                      items:
                        - key: tls.key
                          path: clientKey
                      name: compute-ssh-client
                      optional: true
                  - secret:
                      items:
                        - key: tls.key
                          path: hostKey
                      name: compute-ssh-host
                      optional: true
            - emptyDir:
                medium: Memory
              name: lifetime
            - emptyDir:
                medium: Memory
              name: network
            - hostPath:
                path: /run/openvswitch
                type: DirectoryOrCreate
              name: host-run-openvswitch
            - hostPath:
                path: /var/lib/nova
                type: DirectoryOrCreate
              name: host-var-lib-nova
            - hostPath:
                path: /dev
                type: DirectoryOrCreate
              name: host-dev
            - hostPath:
                path: /var/lib/libvirt/swtpm
                type: DirectoryOrCreate
              name: host-var-lib-libvirt-swtpm
            - hostPath:
                path: /etc/iscsi
                type: DirectoryOrCreate
              name: host-etc-iscsi
            - emptyDir:
                medium: Memory
              name: sshd
      updateStrategy:
        type: OnDelete
- type: kubernetes:core/v1:ConfigMap
  name: compute-nova/compute-nova-pinned
  parent: compute-nova
  inputs:
    apiVersion: v1
    data:
      ceph-archive.conf: |
        [global]
        mon_host = mon1.archive.example.com,mon2.archive.example.com
      nova.conf: |
        [DEFAULT]
        compute_driver = libvirt.LibvirtDriver
        cpu_allocation_ratio = 4
        default_ephemeral_format = ext4
        max_concurrent_live_migrations = 4
        ram_allocation_ratio = 1
        reserved_host_memory_mb = 16384
        resume_guests_state_on_host_boot = true
        state_path = /var/lib/nova

        [barbican]
        barbican_endpoint_type = internal
        barbican_region_name = RegionOne

        [cinder]
        auth_type = password
        auth_url = https://keystone.example.com/v3
        catalog_info = volumev3::internalURL
        os_region_name = RegionOne
        project_domain_name = Default
        project_name = service
        user_domain_name = Default
        username = nova

        [compute]
        cpu_dedicated_set = 8-63
        cpu_shared_set = 2-7

        [glance]
        num_retries = 3
        region_name = RegionOne

        [libvirt]
        connection_uri = qemu+unix:///system?socket=/run/libvirt/libvirt-sock
        cpu_mode = host-passthrough
        cpu_model_extra_flags = pcid
        disk_cachemodes = network=writeback
        hw_disk_discard = unmap
        images_type = qcow2
        live_migration_downtime = 300
        live_migration_downtime_delay = 3
        live_migration_downtime_steps = 3
        live_migration_permit_auto_converge = true
        live_migration_scheme = tls
        live_migration_with_native_tls = true
        swtpm_enabled = true
        virt_type = kvm
        volume_use_multipath = true

        [neutron]
        auth_type = password
        auth_url = https://keystone.example.com/v3
        project_domain_name = Default
        project_name = service
        region_name = RegionOne
        user_domain_name = Default
        username = nova

        [os_vif_ovs]
        ovsdb_connection = unix:/run/openvswitch/db.sock

        [oslo_concurrency]
        lock_path = /var/lib/nova/tmp

        [pci]
        device_spec = {"devname":"ens1f0","physical_network":"physnet1"}

        [placement]
        auth_type = password
        auth_url = https://keystone.example.com/v3
        project_domain_name = Default
        project_name = service
        region_name = RegionOne
        user_domain_name = Default
        username = nova

        [service_user]
        auth_type = password
        auth_url = https://keystone.example.com/v3
        project_domain_name = Default
        project_name = service
        send_service_user_token = true
        user_domain_name = Default
        username = nova

        [upgrade_levels]
        compute = auto

        [vnc]
        novncproxy_base_url = https://console.example.com/vnc_lite.html

        [workarounds]
        disable_rootwrap = true
        skip_cpu_compare_on_dest = true
      settings.json: '{"namespace":"openstack","waitSeconds":120,"gate":{"agent":"application=ovn,component=ovn-controller","services":[]},"hostName":"fqdn","zoneLabel":null,"network":{"migration":{"cidr":"2001:db8:100::/64"}},"uid":42424,"gid":42424,"otherQemuUid":42424,"ssh":{"port":8022,"hostKey":"key \"tls.key\" of Secret compute-ssh-host","clientKey":"key \"tls.key\" of Secret compute-ssh-client","hostKeyChecks":true},"secretOptions":[{"setting":"controlPlane.transportUrl","origin":"key \"transport-url\" of Secret nova-cell1","options":[["DEFAULT","transport_url"]]},{"setting":"controlPlane.keystone.password","origin":"key \"password\" of Secret nova-cell1","options":[["placement","password"],["neutron","password"],["cinder","password"],["service_user","password"]]}],"transportCertificate":null,"writesCephConf":true,"ceph":[{"entry":"archive","user":"cinder","origin":"key \"key\" of Secret ceph-archive","holdsDisks":false,"replacedBy":null},{"entry":"fast","user":"cinder","origin":"key \"key\" of Secret ceph-fast","holdsDisks":false,"replacedBy":null}],"aggregates":null,"cpus":"8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50,51,52,53,54,55,56,57,58,59,60,61,62,63,2,3,4,5,6,7","disks":"qcow2","iscsi":true,"nested":null,"traits":[],"vtpm":true,"imagePrograms":[],"nodePrograms":{"iscsiadm":"nova.volumes","multipath":"nova.volumes","multipathd":"nova.volumes"}}'
    kind: ConfigMap
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-nova-pinned
      namespace: openstack
- type: kubernetes:core/v1:ConfigMap
  name: compute-nova/compute-nova.scripts
  parent: compute-nova
  inputs:
    apiVersion: v1
    data:
      affinity.py: sha256:5c8f700d847ef117
      aggregates.py: sha256:ab79845ece065640
      ask_nova.py: sha256:0ceb3946c60782ce
      ceph_access.py: sha256:9223155fc26ee98f
      ceph_conf.py: sha256:9b345378e66b43e9
      ceph_keys.py: sha256:89fdc4fb81ec3d01
      ceph_successors.py: sha256:393fb42729aeb25d
      checks.py: sha256:647419da79e3efb2
      copy_transport.py: sha256:18fd627a69ca6b85
      cordon.py: sha256:5420e6b02af2bed6
      device_paths.py: sha256:9c584b4cb18e2fbd
      disk_guard.py: sha256:b466939f36a4bbdd
      disk_location.py: sha256:1c7aa1a9d7bbde47
      disks.py: sha256:a082fb9a1f3bfcd7
      evacuation_gate.py: sha256:e19603a380d7c738
      follow_agent.py: sha256:39c104389951c1b4
      follow_zone.py: sha256:7f45256cc940cd10
      gate.py: sha256:c96f8aaa734f13f4
      guest_devices.py: sha256:812e9a335f7e7fa3
      health.py: sha256:11fb6214909a3ed1
      hold.py: sha256:f42d0bc0f68581c5
      inbox.py: sha256:bffba9461085be01
      kube.py: sha256:1e352b9f537d954c
      kube_watch.py: sha256:2f7defe0eb8438b2
      leftovers.py: sha256:cc3ad3eb6fedea7b
      live_migration.py: sha256:694ac4c25a05da6a
      memberships.py: sha256:25680f0f47b79609
      network_health.py: sha256:f1a0c4476d8d578d
      node.py: sha256:fbf6fd782df9dca4
      node_needs.py: sha256:daf1c692db288ee7
      node_options.py: sha256:46fcf2517dbe2070
      nova_errors.py: sha256:65708ce138a6bee5
      nova_hooks.py: sha256:877b10df8d5cbedf
      nova_settings.py: sha256:2f82085971d228d5
      nova_watch.py: sha256:eb78a279b9e2e246
      on-node.sh: sha256:e65488adbed418bb
      open_vswitch.py: sha256:7f04f50b6cab6685
      pod.py: sha256:47a16ccfaee44a68
      prepare_nova.py: sha256:f6f1147978c3661a
      probe.sh: sha256:2b87f3f0896bc1f4
      provider_record.py: sha256:e8f98774daee822e
      questions.py: sha256:2e4884048362922d
      quiesce.py: sha256:5354ba513e9ff189
      recovery.py: sha256:4b84b842cb35116f
      releases.py: sha256:540b4c2c535191fb
      reserves.py: sha256:a587fafa805846d7
      run_nova.py: sha256:11463c8e85d84009
      snapshot.sh: sha256:038510a3c9aabba8
      spice.py: sha256:768cf8f9aa4eced2
      sshd.sh: sha256:ec63dc58a35f92e0
      transport.py: sha256:12ec746c96bcb78d
      transport_certificate.py: sha256:5390cc836e72b0e8
    kind: ConfigMap
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-nova.scripts
      namespace: openstack
- type: kubernetes:cert-manager.io/v1:Issuer
  name: compute-nova/compute-ssh
  parent: compute-nova
  inputs:
    apiVersion: cert-manager.io/v1
    kind: Issuer
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/timeoutSeconds: "120"
        pulumi.com/waitFor: condition=Ready
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-ssh
      namespace: openstack
    spec:
      selfSigned: {}
- type: kubernetes:cert-manager.io/v1:Certificate
  name: compute-nova/compute-ssh-client
  parent: compute-nova
  inputs:
    apiVersion: cert-manager.io/v1
    kind: Certificate
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/timeoutSeconds: "120"
        pulumi.com/waitFor: condition=Ready
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-ssh-client
      namespace: openstack
    spec:
      commonName: compute-ssh-client
      duration: 87600h0m0s
      issuerRef:
        group: cert-manager.io
        kind: Issuer
        name: compute-ssh
      privateKey:
        algorithm: ECDSA
        rotationPolicy: Never
        size: 256
      secretName: compute-ssh-client
- type: kubernetes:cert-manager.io/v1:Certificate
  name: compute-nova/compute-ssh-host
  parent: compute-nova
  inputs:
    apiVersion: cert-manager.io/v1
    kind: Certificate
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/timeoutSeconds: "120"
        pulumi.com/waitFor: condition=Ready
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-ssh-host
      namespace: openstack
    spec:
      commonName: compute-ssh-host
      duration: 87600h0m0s
      issuerRef:
        group: cert-manager.io
        kind: Issuer
        name: compute-ssh
      privateKey:
        algorithm: ECDSA
        rotationPolicy: Never
        size: 256
      secretName: compute-ssh-host
- type: pulumi:index:Stash
  name: compute-rollout
  parent: compute
  inputs:
    input:
      generations:
        compute-drain-agent-canary: next of compute-drain-agent-canary
        compute-drain-agent-default: next of compute-drain-agent-default
        compute-drain-agent-dense: next of compute-drain-agent-dense
        compute-drain-agent-gpu: next of compute-drain-agent-gpu
        compute-drain-agent-pinned: next of compute-drain-agent-pinned
        compute-exporter: next of compute-exporter
        compute-libvirt-canary: next of compute-libvirt-canary
        compute-libvirt-default: next of compute-libvirt-default
        compute-libvirt-dense: next of compute-libvirt-dense
        compute-libvirt-gpu: next of compute-libvirt-gpu
        compute-libvirt-pinned: next of compute-libvirt-pinned
        compute-nova-canary: next of compute-nova-canary
        compute-nova-default: next of compute-nova-default
        compute-nova-dense: next of compute-nova-dense
        compute-nova-gpu: next of compute-nova-gpu
        compute-nova-pinned: next of compute-nova-pinned
- type: pulumi:index:Stash
  name: compute-rollout-authorities
  parent: compute
  inputs:
    input: compute-ca-api-1-3e69cb20 compute-ca-vnc-1-6b4619bd
- type: kubernetes:core/v1:ConfigMap
  name: compute/compute-deployed
  parent: compute
  inputs:
    apiVersion: v1
    data:
      format: "1"
      stack.json: |
        {
          "daemonSets": [
            "compute-libvirt-default",
            "compute-libvirt-canary",
            "compute-libvirt-dense",
            "compute-libvirt-gpu",
            "compute-libvirt-pinned",
            "compute-drain-agent-default",
            "compute-drain-agent-canary",
            "compute-drain-agent-dense",
            "compute-drain-agent-gpu",
            "compute-drain-agent-pinned",
            "compute-nova-default",
            "compute-nova-canary",
            "compute-nova-dense",
            "compute-nova-gpu",
            "compute-nova-pinned",
            "compute-exporter"
          ],
          "nodes": {
            "selector": {
              "openstack-compute-node": "enabled"
            },
            "poolLabel": "openstack-compute/pool",
            "drainGuard": true
          },
          "rollout": {
            "manual": false,
            "nodesAtOnce": 1,
            "settleSeconds": 60,
            "timeoutSeconds": 900
          },
          "pools": {
            "default": {
              "rollout": {
                "manual": false,
                "nodesAtOnce": 1,
                "settleSeconds": 60,
                "timeoutSeconds": 900
              },
              "disks": {
                "type": "ceph",
                "ceph": "fast",
                "pool": "vms"
              },
              "cell": "nova-cell1/transport-url"
            },
            "canary": {
              "rollout": {
                "manual": false,
                "nodesAtOnce": 1,
                "settleSeconds": 60,
                "timeoutSeconds": 900
              },
              "disks": {
                "type": "ceph",
                "ceph": "fast",
                "pool": "vms"
              },
              "cell": "nova-cell1/transport-url"
            },
            "dense": {
              "rollout": {
                "manual": false,
                "nodesAtOnce": 1,
                "settleSeconds": 60,
                "timeoutSeconds": 900
              },
              "disks": {
                "type": "ceph",
                "ceph": "fast",
                "pool": "vms"
              },
              "cell": "nova-cell1/transport-url"
            },
            "gpu": {
              "rollout": {
                "manual": true,
                "nodesAtOnce": 1,
                "settleSeconds": 60,
                "timeoutSeconds": 900
              },
              "disks": {
                "type": "ceph",
                "ceph": "fast",
                "pool": "vms"
              },
              "cell": "nova-cell1/transport-url"
            },
            "pinned": {
              "rollout": {
                "manual": false,
                "nodesAtOnce": 1,
                "settleSeconds": 60,
                "timeoutSeconds": 900
              },
              "disks": {
                "type": "local"
              },
              "cell": "nova-cell1/transport-url"
            }
          },
          "instances": {}
        }
    kind: ConfigMap
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-deployed
      namespace: openstack
