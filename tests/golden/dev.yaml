# Written by `npm run golden`.
- type: openstack-compute:index:ComputeStack
  name: compute
  inputs: {}
- type: pulumi:providers:kubernetes
  name: compute
  parent: compute
  inputs:
    clusterIdentifier: openstack-compute
    context: dev
    enableConfigMapMutable: "true"
    enableSecretMutable: "true"
    kubeconfig: ""
- type: openstack-compute:index:CephSecrets
  name: compute-ceph
  parent: compute
  inputs: {}
- type: random:index/randomUuid:RandomUuid
  name: compute-ceph/volumes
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
        cell: secret:nova-rabbitmq-user/TRANSPORT_URL
        ceph.volumes.conf: configMap:ceph-etc/ceph.conf
        ceph.volumes.key: secret:cinder-volume-rbd-keyring/key
        ceph.volumes.replacedBy: none
        ceph.volumes.user: cinder
        ceph.volumes.uuid: 00000000-0000-4000-8000-5d2d96b881a9
        controlPlane.consoleType: vnc
        controlPlane.keystone: secret:nova-keystone-user
        controlPlane.serialConsoleUrl: none
        createNamespace: "false"
        credentials: none
        issuers.api: own
        issuers.certificateDuration: 720h
        issuers.vnc: own
        keepalived: deployed
        keepalived.credentials: none
        keepalived.nodeSelector: openstack-control-plane=enabled
        keepalived.tolerations: none
        keepalived.vrrp.192.0.2.10: interface=br-ex routerId=51 version=3 addresses=192.0.2.10
        libvirt.hostDevices: "false"
        mode: deployed
        namespace: openstack
        network.address: none
        network.backend: ovs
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
        nova.disks: ceph:volumes/vms
        nova.mediatedDevices: none
        nova.pci.devices: none
        nova.volumes: none
        nova.volumes.nfs.user: none
        nova.vtpm: "false"
        pools.default: deployed
        release: "2025.2"
        rights: openstack/compute-keepalived:pods,openstack/compute-libvirt:certificaterequests,openstack/compute-libvirt:pods,openstack/compute-nova:endpointslices,openstack/compute-nova:pods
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
- type: openstack-compute:index:Keepalived
  name: compute-keepalived
  parent: compute
  inputs: {}
- type: kubernetes:apps/v1:DaemonSet
  name: compute-keepalived/compute-keepalived
  parent: compute-keepalived
  inputs:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      annotations:
        openstack-compute/settings-hash: 7fca1b9df18bb413639bfd21f0980d518748355891fc344073f6428449888531
        openstack-compute/vrrp-instances: '[{"addresses":["192.0.2.10"],"interface":"br-ex","routerId":51,"version":3,"peers":[],"hasPassword":false}]'
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/skipAwait: "true"
      labels:
        app.kubernetes.io/name: keepalived
        app.kubernetes.io/part-of: openstack-compute
      name: compute-keepalived
      namespace: openstack
    spec:
      selector:
        matchLabels:
          app.kubernetes.io/name: keepalived
          app.kubernetes.io/part-of: openstack-compute
      template:
        metadata:
          annotations:
            openstack-compute/hash: db7c5307ca39db6f3ae8d932b6f37eb0ce83ae6b466e425a660429087ce75dd5
          labels:
            app.kubernetes.io/name: keepalived
            app.kubernetes.io/part-of: openstack-compute
        spec:
          automountServiceAccountToken: false
          containers:
            - command:
                - bash
                - /pod/run-keepalived.sh
                - "120"
              image: ghcr.io/vexxhost/keepalived:latest@sha256:dcc9375277f7cf2d66a3d7f978a9302dc60b9b1335f39e4930e029aed11dce64
              imagePullPolicy: IfNotPresent
              name: keepalived
              readinessProbe:
                exec:
                  command:
                    - bash
                    - /pod/probe.sh
                    - ready
                failureThreshold: 1
                periodSeconds: 10
                timeoutSeconds: 5
              resources:
                requests:
                  cpu: 50m
                  memory: 32Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  add:
                    - NET_ADMIN
                    - NET_RAW
                    - SETGID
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
                failureThreshold: 1000000
                periodSeconds: 1
                timeoutSeconds: 5
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /pod
                  name: pod
                  readOnly: true
                - mountPath: /run
                  name: run
          dnsPolicy: ClusterFirstWithHostNet
          enableServiceLinks: false
          hostNetwork: true
          initContainers:
            - command:
                - bash
                - /incoming/snapshot.sh
                - python3
                - -B
                - -X
                - utf8
                - /pod/gate.py
                - --unless-outage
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
          nodeSelector:
            openstack-control-plane: enabled
          priorityClassName: system-node-critical
          serviceAccountName: compute-keepalived
          tolerations: []
          volumes:
            - name: incoming
              projected:
                sources:
                  - configMap:
                      name: compute-keepalived.scripts
                  - configMap:
                      name: compute-keepalived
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
              name: run
      updateStrategy:
        type: OnDelete
- type: kubernetes:core/v1:ConfigMap
  name: compute-keepalived/compute-keepalived
  parent: compute-keepalived
  inputs:
    apiVersion: v1
    data:
      instances: |
        api br-ex 4 192.0.2.10 - -
      keepalived.conf: |
        global_defs {
          script_user root
          enable_script_security
          vrrp_garp_master_refresh 30
          vrrp_notify_fifo /run/keepalived/states
          vrrp_notify_fifo_script "/bin/bash /pod/record-states.sh"
        }
        vrrp_instance api {
          version 3
          interface br-ex
          virtual_router_id 51
          state BACKUP
          nopreempt
          priority 100
          advert_int 0.2
          virtual_ipaddress {
            192.0.2.10/24
          }
          include /run/keepalived/api.conf
        }
      settings.json: '{"namespace":"openstack","waitSeconds":120,"gate":{"agent":"application=neutron,component=neutron-ovs-agent","isOpenVswitchAgent":true,"services":[]}}'
    kind: ConfigMap
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-keepalived
      namespace: openstack
- type: kubernetes:core/v1:ServiceAccount
  name: compute-keepalived/compute-keepalived
  parent: compute-keepalived
  inputs:
    apiVersion: v1
    kind: ServiceAccount
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-keepalived
      namespace: openstack
- type: kubernetes:rbac.authorization.k8s.io/v1:Role
  name: compute-keepalived/compute-keepalived
  parent: compute-keepalived
  inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-keepalived
      namespace: openstack
    rules:
      - apiGroups:
          - ""
        resources:
          - pods
        verbs:
          - list
- type: kubernetes:rbac.authorization.k8s.io/v1:RoleBinding
  name: compute-keepalived/compute-keepalived
  parent: compute-keepalived
  inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-keepalived
      namespace: openstack
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: Role
      name: compute-keepalived
    subjects:
      - kind: ServiceAccount
        name: compute-keepalived
        namespace: openstack
- type: kubernetes:core/v1:ConfigMap
  name: compute-keepalived/compute-keepalived.scripts
  parent: compute-keepalived
  inputs:
    apiVersion: v1
    data:
      gate.py: sha256:c96f8aaa734f13f4
      health-check.sh: sha256:4d7185a79e0f09df
      instance.sh: sha256:468484999e9717fd
      kube.py: sha256:1e352b9f537d954c
      pod.py: sha256:47a16ccfaee44a68
      probe.sh: sha256:f99eef115bc1695e
      record-states.sh: sha256:056415a82b7ed6f3
      run-keepalived.sh: sha256:5b0ba4c59d0f5a17
      snapshot.sh: sha256:038510a3c9aabba8
    kind: ConfigMap
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-keepalived.scripts
      namespace: openstack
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
  name: compute-libvirt/compute-libvirt-default
  parent: compute-libvirt
  inputs:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      annotations:
        openstack-compute/settings-hash: e132a9f36617ac9ad9bbe360d5a5fc32c966fc91590bda60339d3cd9e9ce3108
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
            openstack-compute/hash: 939a33effc90286022daf6e6306ef45872569844b14c23e62ee801d9f93c371b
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
                          path: ceph-volumes.conf
                      name: ceph-etc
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
                          path: volumes
                      name: cinder-volume-rbd-keyring
                      optional: true
      updateStrategy:
        type: OnDelete
- type: kubernetes:core/v1:ConfigMap
  name: compute-libvirt/compute-libvirt-default
  parent: compute-libvirt
  inputs:
    apiVersion: v1
    data:
      ceph-volumes.uuid: 00000000-0000-4000-8000-5d2d96b881a9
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
            "agent": "application=neutron,component=neutron-ovs-agent",
            "isOpenVswitchAgent": true,
            "services": []
          },
          "hostName": "fqdn",
          "network": {},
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
            "volumes": {
              "user": "cinder",
              "origin": "key \"key\" of Secret cinder-volume-rbd-keyring"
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
        openstack-compute/settings-hash: 408908cf256b45d2ee2e71eb4f9c9308ce71affae251e17df3a4c455992324d6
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
            openstack-compute/hash: 408908cf256b45d2ee2e71eb4f9c9308ce71affae251e17df3a4c455992324d6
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
          tolerations: []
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
          - discovery.k8s.io
        resources:
          - endpointslices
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
  name: compute-nova/compute-nova-default
  parent: compute-nova
  inputs:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      annotations:
        openstack-compute/settings-hash: ff532834a59e32da92eb618e3a4d4355fc98b0d2e21267827fa725987efbc6d2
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
            openstack-compute/hash: 085e26ebeb45ed46b026567c8f967c620756b6f97caac3460ffe4c7e0a0beba0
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
                - mountPath: /dev/pts
                  name: host-dev-pts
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
          hostNetwork: true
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
                          path: ceph-volumes.conf
                      name: ceph-etc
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
                        - key: OS_AUTH_URL
                          path: controlPlane.keystone.authUrl
                      name: nova-keystone-user
                      optional: true
                  - secret:
                      items:
                        - key: OS_PASSWORD
                          path: controlPlane.keystone.password
                      name: nova-keystone-user
                      optional: true
                  - secret:
                      items:
                        - key: OS_PROJECT_DOMAIN_NAME
                          path: controlPlane.keystone.projectDomainName
                      name: nova-keystone-user
                      optional: true
                  - secret:
                      items:
                        - key: OS_PROJECT_NAME
                          path: controlPlane.keystone.projectName
                      name: nova-keystone-user
                      optional: true
                  - secret:
                      items:
                        - key: OS_REGION_NAME
                          path: controlPlane.keystone.regionName
                      name: nova-keystone-user
                      optional: true
                  - secret:
                      items:
                        - key: OS_USER_DOMAIN_NAME
                          path: controlPlane.keystone.userDomainName
                      name: nova-keystone-user
                      optional: true
                  - secret:
                      items:
                        - key: OS_USERNAME
                          path: controlPlane.keystone.username
                      name: nova-keystone-user
                      optional: true
                  - secret:
                      items:
                        - key: TRANSPORT_URL
                          path: controlPlane.transportUrl
                      name: nova-rabbitmq-user
                      optional: true
            - name: ceph-keys
              projected:
                defaultMode: 256
                sources:
                  - secret:
                      items:
                        - key: key
                          path: volumes
                      name: cinder-volume-rbd-keyring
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
                path: /dev/pts
                type: DirectoryOrCreate
              name: host-dev-pts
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
      nova-ceph.conf: |
        [libvirt]
        rbd_secret_uuid = 00000000-0000-4000-8000-5d2d96b881a9
        rbd_user = cinder
      nova.conf: |
        [DEFAULT]
        compute_driver = libvirt.LibvirtDriver
        default_ephemeral_format = ext4
        instance_usage_audit = true
        instance_usage_audit_period = hour
        max_concurrent_live_migrations = 4
        resume_guests_state_on_host_boot = true
        state_path = /var/lib/nova

        [barbican]
        barbican_endpoint_type = internal

        [cinder]
        auth_type = password
        catalog_info = volumev3::internalURL

        [compute]
        consecutive_build_service_disable_threshold = 0

        [glance]
        num_retries = 3

        [libvirt]
        connection_uri = qemu+unix:///system?socket=/run/libvirt/libvirt-sock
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
        virt_type = kvm

        [neutron]
        auth_type = password

        [notifications]
        notify_on_state_change = vm_and_task_state

        [os_vif_ovs]
        ovsdb_connection = unix:/run/openvswitch/db.sock

        [oslo_concurrency]
        lock_path = /var/lib/nova/tmp

        [oslo_messaging_notifications]
        driver = noop

        [oslo_messaging_rabbit]
        rabbit_ha_queues = true

        [placement]
        auth_type = password

        [service_user]
        auth_type = password
        send_service_user_token = true

        [upgrade_levels]
        compute = auto

        [vnc]
        novncproxy_base_url = https://console.example.com/vnc_lite.html

        [workarounds]
        disable_rootwrap = true
        skip_cpu_compare_on_dest = true
      settings.json: '{"namespace":"openstack","waitSeconds":120,"gate":{"agent":"application=neutron,component=neutron-ovs-agent","isOpenVswitchAgent":true,"services":["rabbitmq-nova","keystone-api","placement-api","nova-api"]},"hostName":"fqdn","zoneLabel":null,"network":{},"uid":42424,"gid":42424,"otherQemuUid":42424,"ssh":{"port":8022,"hostKey":"key \"tls.key\" of Secret compute-ssh-host","clientKey":"key \"tls.key\" of Secret compute-ssh-client","hostKeyChecks":true},"secretOptions":[{"setting":"controlPlane.transportUrl","origin":"key \"TRANSPORT_URL\" of Secret nova-rabbitmq-user","options":[["DEFAULT","transport_url"]]},{"setting":"controlPlane.keystone.authUrl","origin":"key \"OS_AUTH_URL\" of Secret nova-keystone-user","options":[["placement","auth_url"],["neutron","auth_url"],["cinder","auth_url"],["service_user","auth_url"]]},{"setting":"controlPlane.keystone.username","origin":"key \"OS_USERNAME\" of Secret nova-keystone-user","options":[["placement","username"],["neutron","username"],["cinder","username"],["service_user","username"]]},{"setting":"controlPlane.keystone.password","origin":"key \"OS_PASSWORD\" of Secret nova-keystone-user","options":[["placement","password"],["neutron","password"],["cinder","password"],["service_user","password"]]},{"setting":"controlPlane.keystone.projectName","origin":"key \"OS_PROJECT_NAME\" of Secret nova-keystone-user","options":[["placement","project_name"],["neutron","project_name"],["cinder","project_name"],["service_user","project_name"]]},{"setting":"controlPlane.keystone.userDomainName","origin":"key \"OS_USER_DOMAIN_NAME\" of Secret nova-keystone-user","options":[["placement","user_domain_name"],["neutron","user_domain_name"],["cinder","user_domain_name"],["service_user","user_domain_name"]]},{"setting":"controlPlane.keystone.projectDomainName","origin":"key \"OS_PROJECT_DOMAIN_NAME\" of Secret nova-keystone-user","options":[["placement","project_domain_name"],["neutron","project_domain_name"],["cinder","project_domain_name"],["service_user","project_domain_name"]]},{"setting":"controlPlane.keystone.regionName","origin":"key \"OS_REGION_NAME\" of Secret nova-keystone-user","options":[["placement","region_name"],["neutron","region_name"],["glance","region_name"],["cinder","os_region_name"],["barbican","barbican_region_name"]]}],"transportCertificate":null,"writesCephConf":true,"ceph":[{"entry":"volumes","user":"cinder","origin":"key \"key\" of Secret cinder-volume-rbd-keyring","holdsDisks":true,"replacedBy":null}],"aggregates":null,"cpus":"","disks":"rbd:volumes/vms","iscsi":false,"nested":null,"traits":[],"vtpm":false,"imagePrograms":[],"nodePrograms":{}}'
    kind: ConfigMap
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-nova-default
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
        compute-drain-agent-default: next of compute-drain-agent-default
        compute-exporter: next of compute-exporter
        compute-keepalived: next of compute-keepalived
        compute-libvirt-default: next of compute-libvirt-default
        compute-nova-default: next of compute-nova-default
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
            "compute-drain-agent-default",
            "compute-nova-default",
            "compute-exporter",
            "compute-keepalived"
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
                "ceph": "volumes",
                "pool": "vms"
              },
              "cell": "nova-rabbitmq-user/TRANSPORT_URL"
            }
          },
          "instances": {
            "api": {
              "routerId": 51,
              "addresses": [
                "192.0.2.10/24"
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
      name: compute-deployed
      namespace: openstack
