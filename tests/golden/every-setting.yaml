# Written by `npm run golden`.
- type: kubernetes:core/v1:Namespace
  name: compute
  parent: compute
  protect: true
  inputs:
    apiVersion: v1
    kind: Namespace
    metadata:
      labels:
        app.kubernetes.io/part-of: openstack-compute
        pod-security.kubernetes.io/enforce: privileged
      name: any-configuration
- type: openstack-compute:index:ComputeStack
  name: compute
  inputs: {}
- type: pulumi:providers:kubernetes
  name: compute
  parent: compute
  inputs:
    clusterIdentifier: openstack-compute
    context: golden
    enableConfigMapMutable: "true"
    enableSecretMutable: "true"
    kubeconfig: ""
- type: openstack-compute:index:CephSecrets
  name: compute-ceph
  parent: compute
  inputs: {}
- type: kubernetes:core/v1:Secret
  name: compute-ceph/compute-ceph
  parent: compute-ceph
  inputs:
    apiVersion: v1
    kind: Secret
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-ceph
      namespace: any-configuration
    stringData:
      4dabf18193072939515e22adb298388d: 1b47061264138c4ac30d75fd1eb44270
      value:
        fast: bm90IGEgcmVhbCBrZXk=
- type: random:index/randomUuid:RandomUuid
  name: compute-ceph/fast
  parent: compute-ceph
  protect: true
  inputs: {}
- type: random:index/randomUuid:RandomUuid
  name: compute-ceph/former
  parent: compute-ceph
  protect: true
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
        cell: secret:rabbitmq/url
        ceph.fast.conf: monitors:192.0.2.1
        ceph.fast.key: secret:compute-ceph/fast
        ceph.fast.replacedBy: none
        ceph.fast.user: fast
        ceph.fast.uuid: 457eb676-33da-42ec-9a8c-9293d545c337
        ceph.former.conf: configMap:ceph-etc/ceph.conf
        ceph.former.key: secret:former-keyring/key
        ceph.former.replacedBy: volumes
        ceph.former.user: former
        ceph.former.uuid: 00000000-0000-4000-8000-2a36430635e7
        ceph.volumes.conf: configMap:ceph-etc/ceph.conf
        ceph.volumes.key: secret:keyring/key
        ceph.volumes.replacedBy: none
        ceph.volumes.user: cinder
        ceph.volumes.uuid: 00000000-0000-4000-8000-5d2d96b881a9
        controlPlane.consoleType: vnc
        controlPlane.keystone: RegionOne of https://keystone.example.com/v3
        controlPlane.serialConsoleUrl: set
        createNamespace: "true"
        credentials: nova.secretConf.vendor.second
        issuers.api: own@3,own@2
        issuers.certificateDuration: 24h
        issuers.vnc: own,ClusterIssuer.cert-manager.io/consoles@2
        keepalived: deployed
        keepalived.credentials: none
        keepalived.nodeSelector: role=gateway
        keepalived.password.192.0.2.10: secret:vrrp/password
        keepalived.tolerations: gateway=*:NoSchedule
        keepalived.vrrp.192.0.2.10: interface=br-ex routerId=51 version=2 addresses=192.0.2.10 advertSeconds=1 password
        keepalived.vrrp.2001-db8--10: interface=eth1 routerId=52 version=3 addresses=2001:db8::10 peers=2001:db8::11,2001:db8::12
        libvirt.hostDevices: "true"
        mode: deployed
        namespace: any-configuration
        network.address: interface=eth0
        network.backend: ovs
        nodes.availabilityZones: example.com/zone
        nodes.gid: "1000"
        nodes.hostName: short
        nodes.poolLabel: example.com/pool
        nodes.selector: example.com/role=compute,zone=a
        nodes.uid: "1000"
        nodes.virtType: kvm
        nova.aggregates: set
        nova.conf.DEFAULT.initial_allocation_ratios: none
        nova.conf.pci.report_in_placement: "false"
        nova.cpu.dedicatedSet: 4-31
        nova.cpu.sharedSet: 0-3
        nova.disks: ceph:volumes/vms
        nova.mediatedDevices: nvidia-35=VGPU,nvidia-35@0000:84:00.0
        nova.pci.devices: vendor_id=10de
        nova.volumes: iscsi,multipath,nfs,nvme
        nova.volumes.nfs.user: "64055"
        nova.vtpm: "true"
        pools.default: deployed
        pools.dense: deployed
        pools.dense.nova.disks: ceph:fast/vms
        pools.dense.tolerations: "*=*:NoExecute"
        release: "2025.2"
        rights: /compute-nova.any-configuration:nodes,any-configuration/compute-libvirt:certificaterequests,any-configuration/compute-libvirt:pods,any-configuration/compute-nova:endpointslices,kube-system/compute-keepalived.any-configuration.kube-system:pods,kube-system/compute-libvirt.any-configuration.kube-system:pods,kube-system/compute-nova.any-configuration.kube-system:pods
        security.migrationTls: "false"
        ssh.clientKey: own
        ssh.hostKey: secret:ssh/host
        ssh.port: "8022"
        stateDirectories: /etc/libvirt/qemu,/run/libvirt,/var/lib/libvirt,/var/lib/nova
        stateMounts: none
        tolerations: dedicated=compute:NoSchedule,maintenance=*:*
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
      namespace: any-configuration
    spec:
      selfSigned: {}
- type: kubernetes:cert-manager.io/v1:Issuer
  name: compute-issuers/libvirt-api-2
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
      name: libvirt-api-2
      namespace: any-configuration
    spec:
      ca:
        secretName: libvirt-api-2-ca
- type: kubernetes:cert-manager.io/v1:Certificate
  name: compute-issuers/libvirt-api-2-ca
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
      name: libvirt-api-2-ca
      namespace: any-configuration
    spec:
      commonName: libvirt-api-2-ca
      duration: 8760h0m0s
      isCA: true
      issuerRef:
        group: cert-manager.io
        kind: Issuer
        name: compute-self-signed
      privateKey:
        algorithm: ECDSA
        rotationPolicy: Never
        size: 256
      renewBefore: 720h0m0s
      secretName: libvirt-api-2-ca
- type: kubernetes:cert-manager.io/v1:Issuer
  name: compute-issuers/libvirt-api-3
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
      name: libvirt-api-3
      namespace: any-configuration
    spec:
      ca:
        secretName: libvirt-api-3-ca
- type: kubernetes:cert-manager.io/v1:Certificate
  name: compute-issuers/libvirt-api-3-ca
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
      name: libvirt-api-3-ca
      namespace: any-configuration
    spec:
      commonName: libvirt-api-3-ca
      duration: 8760h0m0s
      isCA: true
      issuerRef:
        group: cert-manager.io
        kind: Issuer
        name: compute-self-signed
      privateKey:
        algorithm: ECDSA
        rotationPolicy: Never
        size: 256
      renewBefore: 720h0m0s
      secretName: libvirt-api-3-ca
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
      namespace: any-configuration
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
      namespace: any-configuration
    spec:
      commonName: libvirt-vnc-ca
      duration: 8760h0m0s
      isCA: true
      issuerRef:
        group: cert-manager.io
        kind: Issuer
        name: compute-self-signed
      privateKey:
        algorithm: ECDSA
        rotationPolicy: Never
        size: 256
      renewBefore: 720h0m0s
      secretName: libvirt-vnc-ca
- type: kubernetes:admissionregistration.k8s.io/v1:ValidatingAdmissionPolicy
  name: compute-issuers/openstack-compute.any-configuration.certificate-requests
  parent: compute-issuers
  inputs:
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicy
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: openstack-compute.any-configuration.certificate-requests
    spec:
      failurePolicy: Fail
      matchConditions:
        - expression: request.userInfo.username == "system:serviceaccount:any-configuration:compute-libvirt"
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
        - expression: 'request.operation != "CREATE" || ((has(request.userInfo.extra) && "authentication.kubernetes.io/node-name" in request.userInfo.extra ? (object.metadata.name.matches("^compute-libvirt-[a-z]+[.]") && object.metadata.name.substring(object.metadata.name.indexOf(".") + 1) == request.userInfo.extra["authentication.kubernetes.io/node-name"][0] || object.metadata.name.matches("^compute-libvirt-(api|vnc)-" + request.userInfo.extra["authentication.kubernetes.io/node-name"][0].split(".")[0] + "-[0-9a-f]{10}$")) : object.metadata.name.startsWith("compute-libvirt-")) || (object.metadata.name == "compute-ca-api-3-dbde46a5" && object.spec.issuerRef.name == "libvirt-api-3" && (has(object.spec.issuerRef.kind) ? object.spec.issuerRef.kind : "Issuer") == "Issuer" && (has(object.spec.issuerRef.group) ? object.spec.issuerRef.group : "cert-manager.io") == "cert-manager.io" || object.metadata.name == "compute-ca-api-2-a422086f" && object.spec.issuerRef.name == "libvirt-api-2" && (has(object.spec.issuerRef.kind) ? object.spec.issuerRef.kind : "Issuer") == "Issuer" && (has(object.spec.issuerRef.group) ? object.spec.issuerRef.group : "cert-manager.io") == "cert-manager.io" || object.metadata.name == "compute-ca-vnc-1-6b4619bd" && object.spec.issuerRef.name == "libvirt-vnc" && (has(object.spec.issuerRef.kind) ? object.spec.issuerRef.kind : "Issuer") == "Issuer" && (has(object.spec.issuerRef.group) ? object.spec.issuerRef.group : "cert-manager.io") == "cert-manager.io" || object.metadata.name == "compute-ca-vnc-2-87ee43d8" && object.spec.issuerRef.name == "consoles" && (has(object.spec.issuerRef.kind) ? object.spec.issuerRef.kind : "Issuer") == "ClusterIssuer" && (has(object.spec.issuerRef.group) ? object.spec.issuerRef.group : "cert-manager.io") == "cert-manager.io"))'
          message: a hypervisor may make only its own requests
        - expression: 'request.operation != "DELETE" || ((has(request.userInfo.extra) && "authentication.kubernetes.io/node-name" in request.userInfo.extra ? (oldObject.metadata.name.matches("^compute-libvirt-[a-z]+[.]") && oldObject.metadata.name.substring(oldObject.metadata.name.indexOf(".") + 1) == request.userInfo.extra["authentication.kubernetes.io/node-name"][0] || oldObject.metadata.name.matches("^compute-libvirt-(api|vnc)-" + request.userInfo.extra["authentication.kubernetes.io/node-name"][0].split(".")[0] + "-[0-9a-f]{10}$")) : oldObject.metadata.name.startsWith("compute-libvirt-")) || oldObject.metadata.name in ["compute-ca-api-3-dbde46a5","compute-ca-api-2-a422086f","compute-ca-vnc-1-6b4619bd","compute-ca-vnc-2-87ee43d8"] && !(has(oldObject.status) && has(oldObject.status.certificate)))'
          message: a hypervisor may delete only its own requests
        - expression: request.operation != "CREATE" || (!has(object.spec.isCA) || !object.spec.isCA)
          message: a hypervisor may not ask for a CA
        - expression: request.operation != "CREATE" || (has(object.spec.duration) && duration(object.spec.duration) <= duration("24h"))
          message: a hypervisor must ask for at most 24h
        - expression: 'request.operation != "CREATE" || ((object.spec.issuerRef.name == "libvirt-api-3" && (has(object.spec.issuerRef.kind) ? object.spec.issuerRef.kind : "Issuer") == "Issuer" && (has(object.spec.issuerRef.group) ? object.spec.issuerRef.group : "cert-manager.io") == "cert-manager.io" || object.spec.issuerRef.name == "libvirt-api-2" && (has(object.spec.issuerRef.kind) ? object.spec.issuerRef.kind : "Issuer") == "Issuer" && (has(object.spec.issuerRef.group) ? object.spec.issuerRef.group : "cert-manager.io") == "cert-manager.io" || object.spec.issuerRef.name == "libvirt-vnc" && (has(object.spec.issuerRef.kind) ? object.spec.issuerRef.kind : "Issuer") == "Issuer" && (has(object.spec.issuerRef.group) ? object.spec.issuerRef.group : "cert-manager.io") == "cert-manager.io" || object.spec.issuerRef.name == "consoles" && (has(object.spec.issuerRef.kind) ? object.spec.issuerRef.kind : "Issuer") == "ClusterIssuer" && (has(object.spec.issuerRef.group) ? object.spec.issuerRef.group : "cert-manager.io") == "cert-manager.io"))'
          message: a hypervisor may ask only the issuers of its stack
        - expression: request.operation != "CREATE" || (has(object.spec.usages) && "server auth" in object.spec.usages && object.spec.usages.all(usage, usage in ["digital signature", "key encipherment", "server auth", "client auth"]))
          message: a hypervisor must ask for the usages of a server
        - expression: 'request.operation != "CREATE" || (!has(object.spec.usages) || !("client auth" in object.spec.usages) || (object.spec.issuerRef.name == "libvirt-api-3" && (has(object.spec.issuerRef.kind) ? object.spec.issuerRef.kind : "Issuer") == "Issuer" && (has(object.spec.issuerRef.group) ? object.spec.issuerRef.group : "cert-manager.io") == "cert-manager.io" || object.spec.issuerRef.name == "libvirt-api-2" && (has(object.spec.issuerRef.kind) ? object.spec.issuerRef.kind : "Issuer") == "Issuer" && (has(object.spec.issuerRef.group) ? object.spec.issuerRef.group : "cert-manager.io") == "cert-manager.io"))'
          message: a hypervisor may be a client only of libvirt
- type: kubernetes:admissionregistration.k8s.io/v1:ValidatingAdmissionPolicyBinding
  name: compute-issuers/openstack-compute.any-configuration.certificate-requests
  parent: compute-issuers
  inputs:
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingAdmissionPolicyBinding
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: openstack-compute.any-configuration.certificate-requests
    spec:
      policyName: openstack-compute.any-configuration.certificate-requests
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
        openstack-compute/settings-hash: 675c79ca237db69c9bb4fcc606ad8318266ca4613348c9732297422650df33bb
        openstack-compute/vrrp-instances: '[{"addresses":["192.0.2.10"],"interface":"br-ex","routerId":51,"version":2,"peers":[],"hasPassword":true,"advertSeconds":1},{"addresses":["2001:db8::10"],"interface":"eth1","routerId":52,"version":3,"peers":["2001:db8::11","2001:db8::12"],"hasPassword":false}]'
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/skipAwait: "true"
      labels:
        app.kubernetes.io/name: keepalived
        app.kubernetes.io/part-of: openstack-compute
      name: compute-keepalived
      namespace: any-configuration
    spec:
      selector:
        matchLabels:
          app.kubernetes.io/name: keepalived
          app.kubernetes.io/part-of: openstack-compute
      template:
        metadata:
          annotations:
            openstack-compute/hash: c011ac5e1472fa0e3388e640932e5b9cf9ecd53d634c483b99cb618c0a3376d2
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
              image: harbor.example.com/ghcr.io/vexxhost/keepalived:latest@sha256:dcc9375277f7cf2d66a3d7f978a9302dc60b9b1335f39e4930e029aed11dce64
              imagePullPolicy: Always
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
                - mountPath: /passwords
                  name: passwords
                  readOnly: true
          dnsPolicy: ClusterFirstWithHostNet
          enableServiceLinks: false
          hostNetwork: true
          imagePullSecrets:
            - name: registry
            - name: other-registry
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
              image: harbor.example.com/ghcr.io/vexxhost/nova:2025.2@sha256:eb6c9f5880cda1eb4df8c6956a39a985e2b28b9df886718585f649f1c681b883
              imagePullPolicy: Always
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
            role: gateway
          priorityClassName: system-node-critical
          serviceAccountName: compute-keepalived
          tolerations:
            - effect: NoSchedule
              key: gateway
              operator: Exists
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
            - name: passwords
              projected:
                defaultMode: 256
                sources:
                  - secret:
                      items:
                        - key: password
                          path: api
                      name: vrrp
                      optional: true
      updateStrategy:
        type: OnDelete
- type: kubernetes:core/v1:ConfigMap
  name: compute-keepalived/compute-keepalived
  parent: compute-keepalived
  inputs:
    apiVersion: v1
    data:
      api.command: |
        test
        -e
        /healthy
      instances: |
        api br-ex 4 192.0.2.10 - password
        internal eth1 6 2001:db8::10 2001:db8::11,2001:db8::12 -
      keepalived.conf: |
        global_defs {
          script_user root
          enable_script_security
          vrrp_garp_master_refresh 30
          vrrp_notify_fifo /run/keepalived/states
          vrrp_notify_fifo_script "/bin/bash /pod/record-states.sh"
        }
        vrrp_script check-api {
          script "/bin/bash /pod/health-check.sh api"
          interval 2
          fall 2
          rise 2
          init_fail
        }
        vrrp_instance api {
          version 2
          interface br-ex
          virtual_router_id 51
          state BACKUP
          nopreempt
          priority 100
          advert_int 1
          virtual_ipaddress {
            192.0.2.10/24
          }
          track_script {
            check-api
          }
          include /run/keepalived/api.conf
        }
        vrrp_instance internal {
          version 3
          interface eth1
          virtual_router_id 52
          state BACKUP
          nopreempt
          priority 100
          advert_int 0.2
          virtual_ipaddress {
            2001:db8::10/64
          }
          include /run/keepalived/internal.conf
        }
      settings.json: '{"namespace":"any-configuration","waitSeconds":120,"gate":{"agent":"app=ovs","agentNamespace":"kube-system","isOpenVswitchAgent":true,"services":[]}}'
    kind: ConfigMap
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-keepalived
      namespace: any-configuration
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
      namespace: any-configuration
- type: kubernetes:rbac.authorization.k8s.io/v1:Role
  name: compute-keepalived/compute-keepalived.any-configuration.kube-system
  parent: compute-keepalived
  inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-keepalived.any-configuration.kube-system
      namespace: kube-system
    rules:
      - apiGroups:
          - ""
        resources:
          - pods
        verbs:
          - list
- type: kubernetes:rbac.authorization.k8s.io/v1:RoleBinding
  name: compute-keepalived/compute-keepalived.any-configuration.kube-system
  parent: compute-keepalived
  inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-keepalived.any-configuration.kube-system
      namespace: kube-system
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: Role
      name: compute-keepalived.any-configuration.kube-system
    subjects:
      - kind: ServiceAccount
        name: compute-keepalived
        namespace: any-configuration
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
      namespace: any-configuration
- type: openstack-compute:index:Libvirt
  name: compute-libvirt
  parent: compute
  inputs: {}
- type: kubernetes:core/v1:Namespace
  name: compute-libvirt/any-configuration-drain-guard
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
      name: any-configuration-drain-guard
- type: kubernetes:core/v1:ConfigMap
  name: compute-libvirt/compute-authorities
  parent: compute-libvirt
  inputs:
    apiVersion: v1
    data:
      api.json: |-
        [
          {
            "name": "compute-ca-api-3-dbde46a5",
            "issuerRef": {
              "name": "libvirt-api-3",
              "kind": "Issuer",
              "group": "cert-manager.io"
            },
            "generation": 3
          },
          {
            "name": "compute-ca-api-2-a422086f",
            "issuerRef": {
              "name": "libvirt-api-2",
              "kind": "Issuer",
              "group": "cert-manager.io"
            },
            "generation": 2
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
          },
          {
            "name": "compute-ca-vnc-2-87ee43d8",
            "issuerRef": {
              "name": "consoles",
              "kind": "ClusterIssuer",
              "group": "cert-manager.io"
            },
            "generation": 2
          }
        ]
    kind: ConfigMap
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-authorities
      namespace: any-configuration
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
      namespace: any-configuration
- type: kubernetes:apps/v1:DaemonSet
  name: compute-libvirt/compute-drain-agent-default
  parent: compute-libvirt
  inputs:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      annotations:
        openstack-compute/settings-hash: ee913ad31ae20f57e5fd0f0d3218ed07b9e1407440150c4bec60c6de50555497
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/skipAwait: "true"
      labels:
        app.kubernetes.io/name: drain-agent
        app.kubernetes.io/part-of: openstack-compute
        openstack-compute/pool: default
      name: compute-drain-agent-default
      namespace: any-configuration
    spec:
      selector:
        matchLabels:
          app.kubernetes.io/name: drain-agent
          app.kubernetes.io/part-of: openstack-compute
          openstack-compute/pool: default
      template:
        metadata:
          annotations:
            openstack-compute/hash: eeea8ca65b6a01e5fb219bb1b8b7192cc912acad81ae2cbb3f146135339d813e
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
                      - key: example.com/pool
                        operator: DoesNotExist
                  - matchExpressions:
                      - key: example.com/pool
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
              image: harbor.example.com/ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8
              imagePullPolicy: Always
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
          imagePullSecrets:
            - name: registry
            - name: other-registry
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
              image: harbor.example.com/ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8
              imagePullPolicy: Always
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
            example.com/role: compute
            zone: a
          priorityClassName: hypervisor
          serviceAccountName: compute-drain-agent
          tolerations:
            - effect: NoSchedule
              key: dedicated
              operator: Equal
              value: compute
            - key: maintenance
              operator: Exists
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
          "namespace": "any-configuration-drain-guard",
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
                "example.com/role": "compute",
                "zone": "a"
              },
              "tolerations": [
                {
                  "operator": "Exists"
                }
              ],
              "priorityClassName": "hypervisor",
              "terminationGracePeriodSeconds": 0,
              "automountServiceAccountToken": false,
              "enableServiceLinks": false,
              "imagePullSecrets": [
                {
                  "name": "registry"
                },
                {
                  "name": "other-registry"
                }
              ],
              "containers": [
                {
                  "name": "guard",
                  "image": "harbor.example.com/ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8",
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
      namespace: any-configuration
- type: kubernetes:apps/v1:DaemonSet
  name: compute-libvirt/compute-drain-agent-dense
  parent: compute-libvirt
  inputs:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      annotations:
        openstack-compute/settings-hash: 4bde1007c5babe9f8956e68c5d67a4c0ec8c8e3a212ca8ac5e7c44de845c8edb
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/skipAwait: "true"
      labels:
        app.kubernetes.io/name: drain-agent
        app.kubernetes.io/part-of: openstack-compute
        openstack-compute/pool: dense
      name: compute-drain-agent-dense
      namespace: any-configuration
    spec:
      selector:
        matchLabels:
          app.kubernetes.io/name: drain-agent
          app.kubernetes.io/part-of: openstack-compute
          openstack-compute/pool: dense
      template:
        metadata:
          annotations:
            openstack-compute/hash: 3030e85cf84dd0bdd68731a7be244880409f141959b2cfaa9accc375efeb2446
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
              image: registry.example.com/libvirt:2
              imagePullPolicy: Always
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
          imagePullSecrets:
            - name: registry
            - name: other-registry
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
              image: registry.example.com/libvirt:2
              imagePullPolicy: Always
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
            example.com/pool: dense
            example.com/role: compute
            zone: a
          priorityClassName: dense
          serviceAccountName: compute-drain-agent
          tolerations:
            - effect: NoExecute
              operator: Exists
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
          "namespace": "any-configuration-drain-guard",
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
                "example.com/role": "compute",
                "zone": "a"
              },
              "tolerations": [
                {
                  "operator": "Exists"
                }
              ],
              "priorityClassName": "dense",
              "terminationGracePeriodSeconds": 0,
              "automountServiceAccountToken": false,
              "enableServiceLinks": false,
              "imagePullSecrets": [
                {
                  "name": "registry"
                },
                {
                  "name": "other-registry"
                }
              ],
              "containers": [
                {
                  "name": "guard",
                  "image": "registry.example.com/libvirt:2",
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
      namespace: any-configuration
- type: kubernetes:rbac.authorization.k8s.io/v1:ClusterRole
  name: compute-libvirt/compute-drain-agent.any-configuration
  parent: compute-libvirt
  inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-drain-agent.any-configuration
    rules:
      - apiGroups:
          - ""
        resources:
          - nodes
        verbs:
          - watch
- type: kubernetes:rbac.authorization.k8s.io/v1:ClusterRoleBinding
  name: compute-libvirt/compute-drain-agent.any-configuration
  parent: compute-libvirt
  inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-drain-agent.any-configuration
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: ClusterRole
      name: compute-drain-agent.any-configuration
    subjects:
      - kind: ServiceAccount
        name: compute-drain-agent
        namespace: any-configuration
- type: kubernetes:rbac.authorization.k8s.io/v1:Role
  name: compute-libvirt/compute-drain-agent.any-configuration.any-configuration-drain-guard
  parent: compute-libvirt
  inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-drain-agent.any-configuration.any-configuration-drain-guard
      namespace: any-configuration-drain-guard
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
  name: compute-libvirt/compute-drain-agent.any-configuration.any-configuration-drain-guard
  parent: compute-libvirt
  inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-drain-agent.any-configuration.any-configuration-drain-guard
      namespace: any-configuration-drain-guard
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: Role
      name: compute-drain-agent.any-configuration.any-configuration-drain-guard
    subjects:
      - kind: ServiceAccount
        name: compute-drain-agent
        namespace: any-configuration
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
      namespace: any-configuration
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
      namespace: any-configuration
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
      namespace: any-configuration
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
      namespace: any-configuration
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: Role
      name: compute-libvirt
    subjects:
      - kind: ServiceAccount
        name: compute-libvirt
        namespace: any-configuration
- type: kubernetes:apps/v1:DaemonSet
  name: compute-libvirt/compute-libvirt-default
  parent: compute-libvirt
  inputs:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      annotations:
        openstack-compute/settings-hash: e1667727454ecb2f530756fba8bd297ef832597a0c9ec4444533a08c37b33894
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/skipAwait: "true"
      labels:
        app.kubernetes.io/name: libvirt
        app.kubernetes.io/part-of: openstack-compute
        openstack-compute/pool: default
      name: compute-libvirt-default
      namespace: any-configuration
    spec:
      selector:
        matchLabels:
          app.kubernetes.io/name: libvirt
          app.kubernetes.io/part-of: openstack-compute
          openstack-compute/pool: default
      template:
        metadata:
          annotations:
            example.com/owner: The compute team
            openstack-compute/hash: 7dfafb3cb177c14df22c266a8eacbf7784d67b366243832a4a9e3b7a20b05b61
          labels:
            app.kubernetes.io/name: libvirt
            app.kubernetes.io/part-of: openstack-compute
            example.com/team: compute
            openstack-compute/libvirtd-key: own
            openstack-compute/pool: default
        spec:
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
                  - matchExpressions:
                      - key: example.com/pool
                        operator: DoesNotExist
                  - matchExpressions:
                      - key: example.com/pool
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
                - name: SITE
                  valueFrom:
                    configMapKeyRef:
                      key: name
                      name: site
                - name: TOKEN
                  valueFrom:
                    secretKeyRef:
                      key: token
                      name: vendor
                - name: TZ
                  value: UTC
              image: harbor.example.com/ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8
              imagePullPolicy: Always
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
                limits:
                  cpu: "2"
                  memory: 1Gi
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
                failureThreshold: 540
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
                - mountPath: /etc/banner
                  name: extra-banner
                  readOnly: true
                  subPath: text
                - mountPath: /firmware
                  name: extra-firmware
                  readOnly: false
                - mountPath: /hooks
                  name: extra-hooks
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
              image: harbor.example.com/ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8
              imagePullPolicy: Always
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
          imagePullSecrets:
            - name: registry
            - name: other-registry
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
              image: harbor.example.com/ghcr.io/vexxhost/libvirtd:2025.2@sha256:c1384432d9e0f4f62058c4e9e766ef7d9d365f4590bcf90eab892f81b7b0ddd8
              imagePullPolicy: Always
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
                - mountPath: /firmware
                  name: extra-firmware
                  readOnly: false
          nodeSelector:
            example.com/role: compute
            zone: a
          priorityClassName: hypervisor
          serviceAccountName: compute-libvirt
          terminationGracePeriodSeconds: 195
          tolerations:
            - effect: NoSchedule
              key: dedicated
              operator: Equal
              value: compute
            - key: maintenance
              operator: Exists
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
                          path: ceph-former.conf
                      name: ceph-etc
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
            - hostPath:
                path: /srv/firmware
              name: extra-firmware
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
                        - key: fast
                          path: fast
                      name: compute-ceph
                      optional: true
                  - secret:
                      items:
                        - key: key
                          path: former
                      name: former-keyring
                      optional: true
                  - secret:
                      items:
                        - key: key
                          path: volumes
                      name: keyring
                      optional: true
            - name: extra-banner
              projected:
                sources:
                  - secret:
                      items:
                        - key: text
                          path: text
                      name: banner
            - configMap:
                defaultMode: 493
                name: hooks
              name: extra-hooks
      updateStrategy:
        type: OnDelete
- type: kubernetes:core/v1:ConfigMap
  name: compute-libvirt/compute-libvirt-default
  parent: compute-libvirt
  inputs:
    apiVersion: v1
    data:
      ceph-fast.conf: |
        [global]
        mon_host = 192.0.2.1
      ceph-fast.uuid: 457eb676-33da-42ec-9a8c-9293d545c337
      ceph-former.uuid: 00000000-0000-4000-8000-2a36430635e7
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
        unix_sock_group = "+1000"
        unix_sock_rw_perms = "0770"
      qemu.conf: |
        default_tls_x509_verify = 1
        group = "+64055"
        max_files = 4096
        migrate_tls_force = 0
        stdio_handler = "file"
        user = "+64055"
        vnc_tls = 1
        vnc_tls_x509_cert_dir = "/etc/pki/libvirt-vnc"
        vnc_tls_x509_verify = 0
      settings.json: |-
        {
          "namespace": "any-configuration",
          "waitSeconds": 60,
          "gate": {
            "agent": "app=ovs",
            "agentNamespace": "kube-system",
            "isOpenVswitchAgent": true,
            "services": []
          },
          "hostName": "short",
          "network": {
            "address": {
              "interface": "eth0"
            },
            "migration": {
              "cidr": "198.51.100.0/24"
            }
          },
          "uid": 1000,
          "gid": 1000,
          "qemu": {
            "uid": 64055,
            "gid": 64055
          },
          "qemuIsolation": true,
          "olderPods": [
            "app.kubernetes.io/part-of=openstack-compute,app.kubernetes.io/name=libvirt,!openstack-compute/libvirtd-key",
            "application=libvirt,component=libvirt,!openstack-compute/libvirtd-key"
          ],
          "consoleProxies": [
            "192.0.2.0/24",
            "2001:db8::/64"
          ],
          "virtType": "kvm",
          "hugepages": [
            "2Mi",
            "1Gi"
          ],
          "migrationTls": false,
          "shutdownSeconds": 300,
          "issuers": {
            "certificateDuration": "24h"
          },
          "requestPrefix": "compute-libvirt",
          "ceph": {
            "fast": {
              "user": "fast",
              "origin": "key \"fast\" of Secret compute-ceph"
            },
            "former": {
              "user": "former",
              "origin": "key \"key\" of Secret former-keyring"
            },
            "volumes": {
              "user": "cinder",
              "origin": "key \"key\" of Secret keyring"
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
      namespace: any-configuration
- type: kubernetes:apps/v1:DaemonSet
  name: compute-libvirt/compute-libvirt-dense
  parent: compute-libvirt
  inputs:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      annotations:
        openstack-compute/settings-hash: 8603290b281d5bc43502beb45ba932171b702724b631a31c1185394c16b414b1
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/skipAwait: "true"
      labels:
        app.kubernetes.io/name: libvirt
        app.kubernetes.io/part-of: openstack-compute
        openstack-compute/pool: dense
      name: compute-libvirt-dense
      namespace: any-configuration
    spec:
      selector:
        matchLabels:
          app.kubernetes.io/name: libvirt
          app.kubernetes.io/part-of: openstack-compute
          openstack-compute/pool: dense
      template:
        metadata:
          annotations:
            example.com/owner: The compute team
            openstack-compute/hash: fd3c31e9586b760a6267ee93d3e0e67b780ad6697068d65c687c84d3cd2fdfe8
          labels:
            app.kubernetes.io/name: libvirt
            app.kubernetes.io/part-of: openstack-compute
            example.com/team: compute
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
                - name: SITE
                  valueFrom:
                    configMapKeyRef:
                      key: name
                      name: site
                - name: TOKEN
                  valueFrom:
                    secretKeyRef:
                      key: token
                      name: vendor
                - name: TZ
                  value: UTC
              image: registry.example.com/libvirt:2
              imagePullPolicy: Always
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
                limits:
                  cpu: "2"
                  memory: 1Gi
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
                failureThreshold: 540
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
                - mountPath: /etc/banner
                  name: extra-banner
                  readOnly: true
                  subPath: text
                - mountPath: /firmware
                  name: extra-firmware
                  readOnly: false
                - mountPath: /hooks
                  name: extra-hooks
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
              image: registry.example.com/libvirt:2
              imagePullPolicy: Always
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
          imagePullSecrets:
            - name: registry
            - name: other-registry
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
              image: registry.example.com/libvirt:2
              imagePullPolicy: Always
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
                - mountPath: /firmware
                  name: extra-firmware
                  readOnly: false
          nodeSelector:
            example.com/pool: dense
            example.com/role: compute
            zone: a
          priorityClassName: dense
          serviceAccountName: compute-libvirt
          terminationGracePeriodSeconds: 195
          tolerations:
            - effect: NoExecute
              operator: Exists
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
                          path: ceph-former.conf
                      name: ceph-etc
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
            - hostPath:
                path: /srv/firmware
              name: extra-firmware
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
                        - key: fast
                          path: fast
                      name: compute-ceph
                      optional: true
                  - secret:
                      items:
                        - key: key
                          path: former
                      name: former-keyring
                      optional: true
                  - secret:
                      items:
                        - key: key
                          path: volumes
                      name: keyring
                      optional: true
            - name: extra-banner
              projected:
                sources:
                  - secret:
                      items:
                        - key: text
                          path: text
                      name: banner
            - configMap:
                defaultMode: 493
                name: hooks
              name: extra-hooks
      updateStrategy:
        type: OnDelete
- type: kubernetes:core/v1:ConfigMap
  name: compute-libvirt/compute-libvirt-dense
  parent: compute-libvirt
  inputs:
    apiVersion: v1
    data:
      ceph-fast.conf: |
        [global]
        mon_host = 192.0.2.1
      ceph-fast.uuid: 457eb676-33da-42ec-9a8c-9293d545c337
      ceph-former.uuid: 00000000-0000-4000-8000-2a36430635e7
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
        unix_sock_group = "+1000"
        unix_sock_rw_perms = "0770"
      qemu.conf: |
        default_tls_x509_verify = 1
        group = "+64055"
        max_files = 4096
        migrate_tls_force = 0
        stdio_handler = "file"
        user = "+64055"
        vnc_tls = 1
        vnc_tls_x509_cert_dir = "/etc/pki/libvirt-vnc"
        vnc_tls_x509_verify = 0
      settings.json: |-
        {
          "namespace": "any-configuration",
          "waitSeconds": 60,
          "gate": {
            "agent": "app=ovs",
            "agentNamespace": "kube-system",
            "isOpenVswitchAgent": true,
            "services": []
          },
          "hostName": "short",
          "network": {
            "address": {
              "interface": "eth0"
            },
            "migration": {
              "cidr": "198.51.100.0/24"
            }
          },
          "uid": 1000,
          "gid": 1000,
          "qemu": {
            "uid": 64055,
            "gid": 64055
          },
          "qemuIsolation": true,
          "olderPods": [
            "app.kubernetes.io/part-of=openstack-compute,app.kubernetes.io/name=libvirt,!openstack-compute/libvirtd-key",
            "application=libvirt,component=libvirt,!openstack-compute/libvirtd-key"
          ],
          "consoleProxies": [
            "192.0.2.0/24",
            "2001:db8::/64"
          ],
          "virtType": "kvm",
          "hugepages": [
            "2Mi",
            "1Gi"
          ],
          "migrationTls": false,
          "shutdownSeconds": 300,
          "issuers": {
            "certificateDuration": "24h"
          },
          "requestPrefix": "compute-libvirt",
          "ceph": {
            "fast": {
              "user": "fast",
              "origin": "key \"fast\" of Secret compute-ceph"
            },
            "former": {
              "user": "former",
              "origin": "key \"key\" of Secret former-keyring"
            },
            "volumes": {
              "user": "cinder",
              "origin": "key \"key\" of Secret keyring"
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
      namespace: any-configuration
- type: kubernetes:rbac.authorization.k8s.io/v1:Role
  name: compute-libvirt/compute-libvirt.any-configuration.kube-system
  parent: compute-libvirt
  inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-libvirt.any-configuration.kube-system
      namespace: kube-system
    rules:
      - apiGroups:
          - ""
        resources:
          - pods
        verbs:
          - list
- type: kubernetes:rbac.authorization.k8s.io/v1:RoleBinding
  name: compute-libvirt/compute-libvirt.any-configuration.kube-system
  parent: compute-libvirt
  inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-libvirt.any-configuration.kube-system
      namespace: kube-system
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: Role
      name: compute-libvirt.any-configuration.kube-system
    subjects:
      - kind: ServiceAccount
        name: compute-libvirt
        namespace: any-configuration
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
      namespace: any-configuration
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
      namespace: any-configuration-drain-guard
    spec:
      selector:
        matchLabels:
          app.kubernetes.io/name: drain-guard
      unhealthyPodEvictionPolicy: AlwaysAllow
- type: kubernetes:admissionregistration.k8s.io/v1:ValidatingWebhookConfiguration
  name: compute-libvirt/openstack-compute.any-configuration.drain-guard
  parent: compute-libvirt
  inputs:
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingWebhookConfiguration
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: openstack-compute.any-configuration.drain-guard
    webhooks:
      - admissionReviewVersions:
          - v1
        clientConfig:
          service:
            name: compute-refused
            namespace: any-configuration-drain-guard
        failurePolicy: Fail
        matchConditions:
          - expression: request.userInfo.username == "system:serviceaccount:any-configuration:compute-drain-agent"
            name: agent
          - expression: '!(has(object.spec.nodeName) && object.metadata.name == "waits-for-guests--run-computectl-drain-" + object.spec.nodeName && (has(request.userInfo.extra) && "authentication.kubernetes.io/node-name" in request.userInfo.extra ? object.spec.nodeName == request.userInfo.extra["authentication.kubernetes.io/node-name"][0] : has(object.spec.nodeSelector) && "example.com/role" in object.spec.nodeSelector && object.spec.nodeSelector["example.com/role"] == "compute" && has(object.spec.nodeSelector) && "zone" in object.spec.nodeSelector && object.spec.nodeSelector["zone"] == "a"))'
            name: broken
        name: a-hypervisor-may-make-only-its-own-guard-pod.openstack-compute.invalid
        namespaceSelector:
          matchLabels:
            kubernetes.io/metadata.name: any-configuration-drain-guard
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
            namespace: any-configuration-drain-guard
        failurePolicy: Fail
        matchConditions:
          - expression: request.userInfo.username == "system:serviceaccount:any-configuration:compute-drain-agent"
            name: agent
          - expression: '!((!has(object.spec.volumes) || object.spec.volumes.all(one, has(one.configMap))) && (!has(object.spec.containers) || object.spec.containers.all(one, !has(one.envFrom) && (!has(one.env) || one.env.all(item, !has(item.valueFrom) || !has(item.valueFrom.secretKeyRef))))) && (!has(object.spec.initContainers) || object.spec.initContainers.all(one, !has(one.envFrom) && (!has(one.env) || one.env.all(item, !has(item.valueFrom) || !has(item.valueFrom.secretKeyRef))))) && (!has(object.spec.imagePullSecrets) || object.spec.imagePullSecrets.all(one, one.name in ["other-registry","registry"])))'
            name: broken
        name: a-guard-pod-may-use-no-secret-and-no-storage.openstack-compute.invalid
        namespaceSelector:
          matchLabels:
            kubernetes.io/metadata.name: any-configuration-drain-guard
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
            namespace: any-configuration-drain-guard
        failurePolicy: Fail
        matchConditions:
          - expression: request.userInfo.username == "system:serviceaccount:any-configuration:compute-drain-agent"
            name: agent
          - expression: '!(!(has(request.userInfo.extra) && "authentication.kubernetes.io/node-name" in request.userInfo.extra) || oldObject.metadata.name == "waits-for-guests--run-computectl-drain-" + request.userInfo.extra["authentication.kubernetes.io/node-name"][0])'
            name: broken
        name: a-hypervisor-may-delete-only-its-own-guard-pod.openstack-compute.invalid
        namespaceSelector:
          matchLabels:
            kubernetes.io/metadata.name: any-configuration-drain-guard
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
- type: openstack-compute:index:Monitoring
  name: compute-monitoring
  parent: compute
  inputs: {}
- type: kubernetes:monitoring.coreos.com/v1:PodMonitor
  name: compute-monitoring/compute
  parent: compute-monitoring
  inputs:
    apiVersion: monitoring.coreos.com/v1
    kind: PodMonitor
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
        release: kube-prometheus-stack
      name: compute
      namespace: any-configuration
    spec:
      podMetricsEndpoints:
        - port: metrics
          relabelings:
            - action: replace
              sourceLabels:
                - __meta_kubernetes_pod_node_name
              targetLabel: node
            - action: replace
              replacement: openstack-compute
              targetLabel: job
        - port: cert-metrics
          relabelings:
            - action: replace
              sourceLabels:
                - __meta_kubernetes_pod_node_name
              targetLabel: node
            - action: replace
              replacement: openstack-compute
              targetLabel: job
        - interval: 10s
          port: vip-metrics
          relabelings:
            - action: replace
              sourceLabels:
                - __meta_kubernetes_pod_node_name
              targetLabel: node
            - action: replace
              replacement: openstack-compute
              targetLabel: job
      selector:
        matchExpressions:
          - key: app.kubernetes.io/name
            operator: In
            values:
              - libvirt-exporter
              - vip-exporter
        matchLabels:
          app.kubernetes.io/part-of: openstack-compute
- type: kubernetes:monitoring.coreos.com/v1:PrometheusRule
  name: compute-monitoring/compute
  parent: compute-monitoring
  inputs:
    apiVersion: monitoring.coreos.com/v1
    kind: PrometheusRule
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
        release: kube-prometheus-stack
      name: compute
      namespace: any-configuration
    spec:
      groups:
        - name: openstack-compute
          rules:
            - expr: group by (namespace, node, domain, instance_id) (libvirt_domain_openstack_info{namespace="any-configuration", job="openstack-compute"} or on (node, domain) libvirt_domain_info_virtual_cpus{namespace="any-configuration", job="openstack-compute"}) or on (domain, instance_id) (openstack_compute:guest_last_seen{namespace="any-configuration"} unless on (node) libvirt_up{namespace="any-configuration", job="openstack-compute"} == 1 and on (node) kube_node_status_condition{condition="Ready", status="true"})
              record: openstack_compute:guest_last_seen
            - alert: ComputeHostSilent
              annotations:
                runbook: docs/monitoring.md#computehostsilent
                summary: "{{ $labels.node }} is silent, and has {{ $value }} {{ if eq $value 1.0 }}guest{{ else }}guests{{ end }}. Run `computectl evacuate {{ $labels.node }} --fence`."
              expr: count by (namespace, node) (openstack_compute:guest_last_seen{namespace="any-configuration"}) and on (node) kube_node_status_condition{condition="Ready", status="unknown"} == 1
              labels:
                severity: critical
            - alert: ComputeLibvirtDown
              annotations:
                runbook: docs/monitoring.md#computelibvirtdown
                summary: libvirtd on {{ $labels.node }} does not answer.
              expr: max by (namespace, node) (libvirt_up{namespace="any-configuration", job="openstack-compute"}) == 0
              for: 5m
              labels:
                severity: critical
            - alert: ComputeNetworkDown
              annotations:
                runbook: docs/monitoring.md#computenetworkdown
                summary: "{{ $labels.node }} takes no new servers: {{ if eq $labels.reason \"switch\" }}Open vSwitch does not answer; look at ovsdb-server and ovs-vswitchd{{ else }}its network agent is not ready; look at the agent's pod{{ end }} there."
              expr: max by (namespace, node, reason) (openstack_compute_host_held{namespace="any-configuration", job="openstack-compute", reason=~"network-agent|switch"})
              for: 2m
              labels:
                severity: critical
            - alert: ComputeHostHeld
              annotations:
                runbook: docs/monitoring.md#computehostheld
                summary: "{{ $labels.node }} has kept new servers off for longer than a restart takes; `computectl doctor` says why."
              expr: max by (namespace, node) (openstack_compute_host_held{namespace="any-configuration", job="openstack-compute", reason!="cordon"}) unless on (node) (openstack_compute_host_held{namespace="any-configuration", job="openstack-compute", reason=~"network-agent|switch"} or max by (namespace, node) (libvirt_up{namespace="any-configuration", job="openstack-compute"}) == 0 or max by (namespace, node) (max by (namespace, node, pod) (kube_pod_info{namespace="any-configuration", created_by_kind="DaemonSet", created_by_name=~"compute-nova-.+", node!=""}) * on (pod) group_left () max by (pod) (kube_pod_status_ready{namespace="any-configuration", condition="true"})) == 0)
              for: 3600s
              labels:
                severity: warning
            - alert: ComputeCertificateExpiring
              annotations:
                runbook: docs/monitoring.md#computecertificateexpiring
                summary: The {{ $labels.purpose }} certificate of {{ $labels.node }} is overdue for renewal.
              expr: min by (namespace, node, purpose) ((openstack_compute_certificate_expiry_timestamp_seconds{namespace="any-configuration", job="openstack-compute"} - timestamp(openstack_compute_certificate_expiry_timestamp_seconds{namespace="any-configuration", job="openstack-compute"})) / (openstack_compute_certificate_expiry_timestamp_seconds{namespace="any-configuration", job="openstack-compute"} - openstack_compute_certificate_start_timestamp_seconds{namespace="any-configuration", job="openstack-compute"})) < 0.25
              for: 2m
              labels:
                severity: warning
            - alert: ComputeNovaUnready
              annotations:
                runbook: docs/monitoring.md#computenovaunready
                summary: nova-compute on {{ $labels.node }} is not ready.
              expr: max by (namespace, node) (max by (namespace, node, pod) (kube_pod_info{namespace="any-configuration", created_by_kind="DaemonSet", created_by_name=~"compute-nova-.+", node!=""}) * on (pod) group_left () max by (pod) (kube_pod_status_ready{namespace="any-configuration", condition="true"})) == 0
              for: 10m
              labels:
                severity: critical
            - alert: ComputeWatchLeaderless
              annotations:
                runbook: docs/monitoring.md#computewatchleaderless
                summary: No pod of compute-watch leads, so no host is drained or recovered.
              expr: label_replace(absent(computectl_watch_leader{namespace="any-configuration", job="openstack-compute-watch"} == 1), "namespace", "any-configuration", "", "")
              for: 5m
              labels:
                severity: warning
            - alert: ComputeWatchCutOff
              annotations:
                runbook: docs/monitoring.md#computewatchcutoff
                summary: "{{ $labels.pod }} is cut off, and acts on no host; read its log."
              expr: max by (namespace, pod) (computectl_watch_cut_off{namespace="any-configuration", job="openstack-compute-watch"}) == 1
              for: 5m
              labels:
                severity: warning
            - alert: ComputeRecoveryBlocked
              annotations:
                runbook: docs/monitoring.md#computerecoveryblocked
                summary: watch does not recover the guests of {{ $labels.node }} ({{ $labels.reason }}); `kubectl describe node {{ $labels.node }}` says why.
              expr: max by (namespace, node, reason) (computectl_watch_blocked{namespace="any-configuration", job="openstack-compute-watch", reason!~"drain|resume|readmission"}) == 1
              for: 2m
              labels:
                severity: critical
            - alert: ComputeMaintenanceBlocked
              annotations:
                runbook: docs/monitoring.md#computemaintenanceblocked
                summary: The {{ $labels.reason }} of {{ $labels.node }} has failed; `kubectl describe node {{ $labels.node }}` says why.
              expr: max by (namespace, node, reason) (computectl_watch_blocked{namespace="any-configuration", job="openstack-compute-watch", reason=~"drain|resume|readmission"}) == 1
              for: 10m
              labels:
                severity: warning
            - alert: ComputeBmcFault
              annotations:
                runbook: docs/monitoring.md#computebmcfault
                summary: "{{ $labels.node }} could not be fenced if it died; `computectl doctor` says what is wrong with its BMC."
              expr: max by (namespace, node) (computectl_watch_bmc_fault{namespace="any-configuration", job="openstack-compute-watch"}) == 1
              for: 15m
              labels:
                severity: warning
            - alert: ComputeHostFenced
              annotations:
                runbook: docs/monitoring.md#computehostfenced
                summary: "{{ $labels.node }} was fenced. Repair it, switch it on and run `computectl resume {{ $labels.node }}`."
              expr: label_replace(max by (node) (kube_node_spec_taint{key="node.kubernetes.io/out-of-service", value="computectl"}), "namespace", "any-configuration", "", "")
              labels:
                severity: warning
            - alert: ComputeVipAbsent
              annotations:
                runbook: docs/monitoring.md#computevipabsent
                summary: No node is seen to hold {{ or $labels.address "any virtual address" }}.
              expr: sum by (namespace, vrrp_instance, address) (max by (namespace, vrrp_instance, address, node) (openstack_compute_vip_held{namespace="any-configuration", job="openstack-compute"})) == 0 or absent(openstack_compute_vip_held{namespace="any-configuration", job="openstack-compute"})
              for: 2m
              labels:
                severity: critical
            - alert: ComputeVipDoubled
              annotations:
                runbook: docs/monitoring.md#computevipdoubled
                summary: "{{ $value }} nodes hold {{ $labels.address }}."
              expr: sum by (namespace, vrrp_instance, address) (max by (namespace, vrrp_instance, address, node) (openstack_compute_vip_held{namespace="any-configuration", job="openstack-compute"})) > 1
              for: 30s
              labels:
                severity: critical
            - alert: ComputeRolloutStalled
              annotations:
                runbook: docs/monitoring.md#computerolloutstalled
                summary: "{{ $value }} pods are outdated, and none is being replaced."
              expr: sum by (namespace) (max by (namespace, daemonset) (kube_daemonset_status_desired_number_scheduled{namespace="any-configuration", daemonset=~"compute-libvirt-default|compute-nova-default|compute-drain-agent-default|compute-keepalived|compute-exporter|compute-vip-exporter|compute-libvirt-dense|compute-nova-dense|compute-drain-agent-dense"} - kube_daemonset_status_updated_number_scheduled{namespace="any-configuration", daemonset=~"compute-libvirt-default|compute-nova-default|compute-drain-agent-default|compute-keepalived|compute-exporter|compute-vip-exporter|compute-libvirt-dense|compute-nova-dense|compute-drain-agent-dense"})) > 0 unless sum by (namespace) (changes(kube_daemonset_status_updated_number_scheduled{namespace="any-configuration", daemonset=~"compute-libvirt-default|compute-nova-default|compute-drain-agent-default|compute-keepalived|compute-exporter|compute-vip-exporter|compute-libvirt-dense|compute-nova-dense|compute-drain-agent-dense"}[5m])) > 0
              for: 1800s
              labels:
                severity: warning
            - alert: ComputeNodeOutdated
              annotations:
                runbook: docs/monitoring.md#computenodeoutdated
                summary: "{{ $labels.node }} is left with an outdated pod; uncordon it if need be, and run `computectl resume` or `pulumi up`."
              expr: count by (namespace, node) ((bottomk by (daemonset) (1, max by (namespace, daemonset, node, pod) (label_replace(kube_pod_info{namespace="any-configuration", created_by_kind="DaemonSet", created_by_name=~"compute-libvirt-default|compute-nova-default|compute-drain-agent-default|compute-keepalived|compute-exporter|compute-vip-exporter|compute-libvirt-dense|compute-nova-dense|compute-drain-agent-dense", node!=""}, "daemonset", "$1", "created_by_name", "(.+)") and on (node) kube_node_status_condition{condition="Ready", status="true"} == 1) * on (pod) group_left () max by (pod) (kube_pod_created{namespace="any-configuration"})) and on (daemonset) count by (daemonset) (max by (namespace, daemonset, node, pod) (label_replace(kube_pod_info{namespace="any-configuration", created_by_kind="DaemonSet", created_by_name=~"compute-libvirt-default|compute-nova-default|compute-drain-agent-default|compute-keepalived|compute-exporter|compute-vip-exporter|compute-libvirt-dense|compute-nova-dense|compute-drain-agent-dense", node!=""}, "daemonset", "$1", "created_by_name", "(.+)") and on (node) kube_node_status_condition{condition="Ready", status="true"} == 1)) - max by (daemonset) (kube_daemonset_status_updated_number_scheduled{namespace="any-configuration", daemonset=~"compute-libvirt-default|compute-nova-default|compute-drain-agent-default|compute-keepalived|compute-exporter|compute-vip-exporter|compute-libvirt-dense|compute-nova-dense|compute-drain-agent-dense"}) >= 1 or bottomk by (daemonset) (2, max by (namespace, daemonset, node, pod) (label_replace(kube_pod_info{namespace="any-configuration", created_by_kind="DaemonSet", created_by_name=~"compute-libvirt-default|compute-nova-default|compute-drain-agent-default|compute-keepalived|compute-exporter|compute-vip-exporter|compute-libvirt-dense|compute-nova-dense|compute-drain-agent-dense", node!=""}, "daemonset", "$1", "created_by_name", "(.+)") and on (node) kube_node_status_condition{condition="Ready", status="true"} == 1) * on (pod) group_left () max by (pod) (kube_pod_created{namespace="any-configuration"})) and on (daemonset) count by (daemonset) (max by (namespace, daemonset, node, pod) (label_replace(kube_pod_info{namespace="any-configuration", created_by_kind="DaemonSet", created_by_name=~"compute-libvirt-default|compute-nova-default|compute-drain-agent-default|compute-keepalived|compute-exporter|compute-vip-exporter|compute-libvirt-dense|compute-nova-dense|compute-drain-agent-dense", node!=""}, "daemonset", "$1", "created_by_name", "(.+)") and on (node) kube_node_status_condition{condition="Ready", status="true"} == 1)) - max by (daemonset) (kube_daemonset_status_updated_number_scheduled{namespace="any-configuration", daemonset=~"compute-libvirt-default|compute-nova-default|compute-drain-agent-default|compute-keepalived|compute-exporter|compute-vip-exporter|compute-libvirt-dense|compute-nova-dense|compute-drain-agent-dense"}) >= 2 or bottomk by (daemonset) (3, max by (namespace, daemonset, node, pod) (label_replace(kube_pod_info{namespace="any-configuration", created_by_kind="DaemonSet", created_by_name=~"compute-libvirt-default|compute-nova-default|compute-drain-agent-default|compute-keepalived|compute-exporter|compute-vip-exporter|compute-libvirt-dense|compute-nova-dense|compute-drain-agent-dense", node!=""}, "daemonset", "$1", "created_by_name", "(.+)") and on (node) kube_node_status_condition{condition="Ready", status="true"} == 1) * on (pod) group_left () max by (pod) (kube_pod_created{namespace="any-configuration"})) and on (daemonset) count by (daemonset) (max by (namespace, daemonset, node, pod) (label_replace(kube_pod_info{namespace="any-configuration", created_by_kind="DaemonSet", created_by_name=~"compute-libvirt-default|compute-nova-default|compute-drain-agent-default|compute-keepalived|compute-exporter|compute-vip-exporter|compute-libvirt-dense|compute-nova-dense|compute-drain-agent-dense", node!=""}, "daemonset", "$1", "created_by_name", "(.+)") and on (node) kube_node_status_condition{condition="Ready", status="true"} == 1)) - max by (daemonset) (kube_daemonset_status_updated_number_scheduled{namespace="any-configuration", daemonset=~"compute-libvirt-default|compute-nova-default|compute-drain-agent-default|compute-keepalived|compute-exporter|compute-vip-exporter|compute-libvirt-dense|compute-nova-dense|compute-drain-agent-dense"}) >= 3) and on (daemonset) max by (namespace, daemonset) (kube_daemonset_status_desired_number_scheduled{namespace="any-configuration", daemonset=~"compute-libvirt-default|compute-nova-default|compute-drain-agent-default|compute-keepalived|compute-exporter|compute-vip-exporter|compute-libvirt-dense|compute-nova-dense|compute-drain-agent-dense"} - kube_daemonset_status_updated_number_scheduled{namespace="any-configuration", daemonset=~"compute-libvirt-default|compute-nova-default|compute-drain-agent-default|compute-keepalived|compute-exporter|compute-vip-exporter|compute-libvirt-dense|compute-nova-dense|compute-drain-agent-dense"}) > 0) unless on (namespace) sum by (namespace) (changes(kube_daemonset_status_updated_number_scheduled{namespace="any-configuration", daemonset=~"compute-libvirt-default|compute-nova-default|compute-drain-agent-default|compute-keepalived|compute-exporter|compute-vip-exporter|compute-libvirt-dense|compute-nova-dense|compute-drain-agent-dense"}[5m])) > 0
              for: 1800s
              labels:
                severity: warning
            - alert: ComputeExporterDown
              annotations:
                runbook: docs/monitoring.md#computeexporterdown
                summary: The container {{ $labels.container }} on {{ $labels.node }} gives no metrics.
              expr: max by (namespace, node, container) (up{namespace="any-configuration", job="openstack-compute"}) == 0
              for: 10m
              labels:
                severity: warning
- type: kubernetes:core/v1:ConfigMap
  name: compute-monitoring/compute-dashboard
  parent: compute-monitoring
  inputs:
    apiVersion: v1
    data:
      openstack-compute-any-configuration.json: |-
        {
          "uid": "openstack-compute-f13938f18279",
          "title": "OpenStack compute (any-configuration)",
          "schemaVersion": 39,
          "time": {
            "from": "now-6h",
            "to": "now"
          },
          "templating": {
            "list": [
              {
                "name": "datasource",
                "type": "datasource",
                "query": "prometheus"
              }
            ]
          },
          "panels": [
            {
              "id": 1,
              "type": "timeseries",
              "title": "libvirtd answers",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "gridPos": {
                "x": 0,
                "y": 0,
                "w": 12,
                "h": 8
              },
              "fieldConfig": {
                "defaults": {
                  "unit": "short",
                  "min": 0
                },
                "overrides": []
              },
              "targets": [
                {
                  "refId": "A",
                  "datasource": {
                    "type": "prometheus",
                    "uid": "${datasource}"
                  },
                  "expr": "max by (node) (libvirt_up{namespace=\"any-configuration\", job=\"openstack-compute\"})",
                  "legendFormat": "{{node}}"
                }
              ]
            },
            {
              "id": 2,
              "type": "timeseries",
              "title": "nova-compute is ready",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "gridPos": {
                "x": 12,
                "y": 0,
                "w": 12,
                "h": 8
              },
              "fieldConfig": {
                "defaults": {
                  "unit": "short",
                  "min": 0
                },
                "overrides": []
              },
              "targets": [
                {
                  "refId": "A",
                  "datasource": {
                    "type": "prometheus",
                    "uid": "${datasource}"
                  },
                  "expr": "max by (namespace, node) (max by (namespace, node, pod) (kube_pod_info{namespace=\"any-configuration\", created_by_kind=\"DaemonSet\", created_by_name=~\"compute-nova-.+\", node!=\"\"}) * on (pod) group_left () max by (pod) (kube_pod_status_ready{namespace=\"any-configuration\", condition=\"true\"}))",
                  "legendFormat": "{{node}}"
                }
              ]
            },
            {
              "id": 3,
              "type": "timeseries",
              "title": "Holders of each virtual address",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "gridPos": {
                "x": 0,
                "y": 8,
                "w": 12,
                "h": 8
              },
              "fieldConfig": {
                "defaults": {
                  "unit": "short",
                  "min": 0
                },
                "overrides": []
              },
              "targets": [
                {
                  "refId": "A",
                  "datasource": {
                    "type": "prometheus",
                    "uid": "${datasource}"
                  },
                  "expr": "sum by (namespace, vrrp_instance, address) (max by (namespace, vrrp_instance, address, node) (openstack_compute_vip_held{namespace=\"any-configuration\", job=\"openstack-compute\"}))",
                  "legendFormat": "{{vrrp_instance}} {{address}}"
                }
              ]
            },
            {
              "id": 4,
              "type": "timeseries",
              "title": "Where the virtual addresses are",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "gridPos": {
                "x": 12,
                "y": 8,
                "w": 12,
                "h": 8
              },
              "fieldConfig": {
                "defaults": {
                  "unit": "short",
                  "min": 0
                },
                "overrides": []
              },
              "targets": [
                {
                  "refId": "A",
                  "datasource": {
                    "type": "prometheus",
                    "uid": "${datasource}"
                  },
                  "expr": "openstack_compute_vip_held{namespace=\"any-configuration\", job=\"openstack-compute\"} == 1",
                  "legendFormat": "{{address}} on {{node}}"
                }
              ]
            },
            {
              "id": 5,
              "type": "timeseries",
              "title": "Life left in certificates, renewed at a third",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "gridPos": {
                "x": 0,
                "y": 16,
                "w": 12,
                "h": 8
              },
              "fieldConfig": {
                "defaults": {
                  "unit": "percentunit",
                  "min": 0
                },
                "overrides": []
              },
              "targets": [
                {
                  "refId": "A",
                  "datasource": {
                    "type": "prometheus",
                    "uid": "${datasource}"
                  },
                  "expr": "min by (namespace, node, purpose) ((openstack_compute_certificate_expiry_timestamp_seconds{namespace=\"any-configuration\", job=\"openstack-compute\"} - timestamp(openstack_compute_certificate_expiry_timestamp_seconds{namespace=\"any-configuration\", job=\"openstack-compute\"})) / (openstack_compute_certificate_expiry_timestamp_seconds{namespace=\"any-configuration\", job=\"openstack-compute\"} - openstack_compute_certificate_start_timestamp_seconds{namespace=\"any-configuration\", job=\"openstack-compute\"}))",
                  "legendFormat": "{{node}} {{purpose}}"
                }
              ]
            },
            {
              "id": 6,
              "type": "timeseries",
              "title": "Outdated pods",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "gridPos": {
                "x": 12,
                "y": 16,
                "w": 12,
                "h": 8
              },
              "fieldConfig": {
                "defaults": {
                  "unit": "short",
                  "min": 0
                },
                "overrides": []
              },
              "targets": [
                {
                  "refId": "A",
                  "datasource": {
                    "type": "prometheus",
                    "uid": "${datasource}"
                  },
                  "expr": "max by (namespace, daemonset) (kube_daemonset_status_desired_number_scheduled{namespace=\"any-configuration\", daemonset=~\"compute-.+\"} - kube_daemonset_status_updated_number_scheduled{namespace=\"any-configuration\", daemonset=~\"compute-.+\"})",
                  "legendFormat": "{{daemonset}}"
                }
              ]
            },
            {
              "id": 7,
              "type": "timeseries",
              "title": "Running guests",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "gridPos": {
                "x": 0,
                "y": 24,
                "w": 12,
                "h": 8
              },
              "fieldConfig": {
                "defaults": {
                  "unit": "short",
                  "min": 0
                },
                "overrides": []
              },
              "targets": [
                {
                  "refId": "A",
                  "datasource": {
                    "type": "prometheus",
                    "uid": "${datasource}"
                  },
                  "expr": "count by (node) (libvirt_domain_info_virtual_cpus{namespace=\"any-configuration\", job=\"openstack-compute\"} and on (node, domain) libvirt_domain_info_cpu_time_seconds_total{namespace=\"any-configuration\", job=\"openstack-compute\"} > 0)",
                  "legendFormat": "{{node}}"
                }
              ]
            },
            {
              "id": 8,
              "type": "timeseries",
              "title": "Guests' memory",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "gridPos": {
                "x": 12,
                "y": 24,
                "w": 12,
                "h": 8
              },
              "fieldConfig": {
                "defaults": {
                  "unit": "bytes",
                  "min": 0
                },
                "overrides": []
              },
              "targets": [
                {
                  "refId": "A",
                  "datasource": {
                    "type": "prometheus",
                    "uid": "${datasource}"
                  },
                  "expr": "sum by (node) (libvirt_domain_info_maximum_memory_bytes{namespace=\"any-configuration\", job=\"openstack-compute\"} and on (node, domain) libvirt_domain_info_cpu_time_seconds_total{namespace=\"any-configuration\", job=\"openstack-compute\"} > 0)",
                  "legendFormat": "{{node}}"
                }
              ]
            },
            {
              "id": 9,
              "type": "timeseries",
              "title": "Guests' virtual CPUs",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "gridPos": {
                "x": 0,
                "y": 32,
                "w": 12,
                "h": 8
              },
              "fieldConfig": {
                "defaults": {
                  "unit": "short",
                  "min": 0
                },
                "overrides": []
              },
              "targets": [
                {
                  "refId": "A",
                  "datasource": {
                    "type": "prometheus",
                    "uid": "${datasource}"
                  },
                  "expr": "sum by (node) (libvirt_domain_info_virtual_cpus{namespace=\"any-configuration\", job=\"openstack-compute\"} and on (node, domain) libvirt_domain_info_cpu_time_seconds_total{namespace=\"any-configuration\", job=\"openstack-compute\"} > 0)",
                  "legendFormat": "{{node}}"
                }
              ]
            },
            {
              "id": 10,
              "type": "timeseries",
              "title": "Cores that guests use",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "gridPos": {
                "x": 12,
                "y": 32,
                "w": 12,
                "h": 8
              },
              "fieldConfig": {
                "defaults": {
                  "unit": "short",
                  "min": 0
                },
                "overrides": []
              },
              "targets": [
                {
                  "refId": "A",
                  "datasource": {
                    "type": "prometheus",
                    "uid": "${datasource}"
                  },
                  "expr": "sum by (node) (rate(libvirt_domain_info_cpu_time_seconds_total{namespace=\"any-configuration\", job=\"openstack-compute\"}[5m]))",
                  "legendFormat": "{{node}}"
                }
              ]
            },
            {
              "id": 11,
              "type": "timeseries",
              "title": "Steal time",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "gridPos": {
                "x": 0,
                "y": 40,
                "w": 12,
                "h": 8
              },
              "fieldConfig": {
                "defaults": {
                  "unit": "percentunit",
                  "min": 0
                },
                "overrides": []
              },
              "targets": [
                {
                  "refId": "A",
                  "datasource": {
                    "type": "prometheus",
                    "uid": "${datasource}"
                  },
                  "expr": "topk(10, (avg by (node, domain) (rate(libvirt_domain_vcpu_delay_seconds_total{namespace=\"any-configuration\", job=\"openstack-compute\"}[5m]))) > 0) * on (node, domain) group_left (instance_id) max by (node, domain, instance_id) (libvirt_domain_openstack_info{namespace=\"any-configuration\", job=\"openstack-compute\"})",
                  "legendFormat": "{{instance_id}} on {{node}}"
                }
              ]
            },
            {
              "id": 12,
              "type": "timeseries",
              "title": "Dropped packets",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "gridPos": {
                "x": 12,
                "y": 40,
                "w": 12,
                "h": 8
              },
              "fieldConfig": {
                "defaults": {
                  "unit": "pps",
                  "min": 0
                },
                "overrides": []
              },
              "targets": [
                {
                  "refId": "A",
                  "datasource": {
                    "type": "prometheus",
                    "uid": "${datasource}"
                  },
                  "expr": "topk(10, (sum by (node, domain) (rate(libvirt_domain_interface_stats_receive_drops_total{namespace=\"any-configuration\", job=\"openstack-compute\"}[5m])) + sum by (node, domain) (rate(libvirt_domain_interface_stats_transmit_drops_total{namespace=\"any-configuration\", job=\"openstack-compute\"}[5m]))) > 0) * on (node, domain) group_left (instance_id) max by (node, domain, instance_id) (libvirt_domain_openstack_info{namespace=\"any-configuration\", job=\"openstack-compute\"})",
                  "legendFormat": "{{instance_id}} on {{node}}"
                }
              ]
            },
            {
              "id": 13,
              "type": "timeseries",
              "title": "Time for a disk's read",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "gridPos": {
                "x": 0,
                "y": 48,
                "w": 12,
                "h": 8
              },
              "fieldConfig": {
                "defaults": {
                  "unit": "s",
                  "min": 0
                },
                "overrides": []
              },
              "targets": [
                {
                  "refId": "A",
                  "datasource": {
                    "type": "prometheus",
                    "uid": "${datasource}"
                  },
                  "expr": "topk(10, (sum by (node, domain) (rate(libvirt_domain_block_stats_read_time_seconds_total{namespace=\"any-configuration\", job=\"openstack-compute\"}[5m])) / (sum by (node, domain) (rate(libvirt_domain_block_stats_read_requests_total{namespace=\"any-configuration\", job=\"openstack-compute\"}[5m])) > 0)) > 0) * on (node, domain) group_left (instance_id) max by (node, domain, instance_id) (libvirt_domain_openstack_info{namespace=\"any-configuration\", job=\"openstack-compute\"})",
                  "legendFormat": "{{instance_id}} on {{node}}"
                }
              ]
            },
            {
              "id": 14,
              "type": "timeseries",
              "title": "Time for a disk's write",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "gridPos": {
                "x": 12,
                "y": 48,
                "w": 12,
                "h": 8
              },
              "fieldConfig": {
                "defaults": {
                  "unit": "s",
                  "min": 0
                },
                "overrides": []
              },
              "targets": [
                {
                  "refId": "A",
                  "datasource": {
                    "type": "prometheus",
                    "uid": "${datasource}"
                  },
                  "expr": "topk(10, (sum by (node, domain) (rate(libvirt_domain_block_stats_write_time_seconds_total{namespace=\"any-configuration\", job=\"openstack-compute\"}[5m])) / (sum by (node, domain) (rate(libvirt_domain_block_stats_write_requests_total{namespace=\"any-configuration\", job=\"openstack-compute\"}[5m])) > 0)) > 0) * on (node, domain) group_left (instance_id) max by (node, domain, instance_id) (libvirt_domain_openstack_info{namespace=\"any-configuration\", job=\"openstack-compute\"})",
                  "legendFormat": "{{instance_id}} on {{node}}"
                }
              ]
            },
            {
              "id": 15,
              "type": "timeseries",
              "title": "Migrations in flight, by memory left to send",
              "datasource": {
                "type": "prometheus",
                "uid": "${datasource}"
              },
              "gridPos": {
                "x": 0,
                "y": 56,
                "w": 12,
                "h": 8
              },
              "fieldConfig": {
                "defaults": {
                  "unit": "bytes",
                  "min": 0
                },
                "overrides": []
              },
              "targets": [
                {
                  "refId": "A",
                  "datasource": {
                    "type": "prometheus",
                    "uid": "${datasource}"
                  },
                  "expr": "topk(10, (max by (node, domain) (libvirt_domain_job_info_memory_remaining_bytes{namespace=\"any-configuration\", job=\"openstack-compute\"})) > 0) * on (node, domain) group_left (instance_id) max by (node, domain, instance_id) (libvirt_domain_openstack_info{namespace=\"any-configuration\", job=\"openstack-compute\"})",
                  "legendFormat": "{{instance_id}} on {{node}}"
                }
              ]
            }
          ]
        }
    kind: ConfigMap
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
        grafana_dashboard: "1"
      name: compute-dashboard
      namespace: any-configuration
- type: kubernetes:apps/v1:DaemonSet
  name: compute-monitoring/compute-exporter
  parent: compute-monitoring
  inputs:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      annotations:
        openstack-compute/settings-hash: f9380f1a48056a0499753801336d28c3dd977b30a1821333e989b9d8c44ea8d9
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/skipAwait: "true"
      labels:
        app.kubernetes.io/name: libvirt-exporter
        app.kubernetes.io/part-of: openstack-compute
      name: compute-exporter
      namespace: any-configuration
    spec:
      selector:
        matchLabels:
          app.kubernetes.io/name: libvirt-exporter
          app.kubernetes.io/part-of: openstack-compute
      template:
        metadata:
          annotations:
            openstack-compute/hash: f91eab4fb9d3a2e254649bddce5d25aa5c5aaae516481bbf4635b2e551d49ba4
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
                - :9474
              image: harbor.example.com/ghcr.io/inovex/prometheus-libvirt-exporter:v2.4.0
              imagePullPolicy: Always
              name: exporter
              ports:
                - containerPort: 9474
                  name: metrics
              readinessProbe:
                tcpSocket:
                  port: metrics
              resources:
                limits:
                  cpu: 500m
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
                - mountPath: /web
                  name: extra-web
                  readOnly: true
            - command:
                - perl
                - /pod/serve.pl
                - "9178"
                - bash
                - /pod/hypervisor.sh
                - /run/libvirt
              env:
                - name: POD_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.podIP
              image: harbor.example.com/ghcr.io/vexxhost/keepalived:latest@sha256:dcc9375277f7cf2d66a3d7f978a9302dc60b9b1335f39e4930e029aed11dce64
              imagePullPolicy: Always
              name: cert-metrics
              ports:
                - containerPort: 9178
                  name: cert-metrics
              resources:
                requests:
                  cpu: 5m
                  memory: 8Mi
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
                  name: scripts
                  readOnly: true
                - mountPath: /run/libvirt
                  name: host-run-libvirt
                  readOnly: true
          enableServiceLinks: false
          imagePullSecrets:
            - name: registry
            - name: other-registry
          nodeSelector:
            example.com/role: compute
            zone: a
          priorityClassName: system-node-critical
          serviceAccountName: compute-exporter
          tolerations:
            - effect: NoSchedule
              key: dedicated
              operator: Equal
              value: compute
            - key: maintenance
              operator: Exists
            - effect: NoExecute
              operator: Exists
          volumes:
            - hostPath:
                path: /run/libvirt
                type: DirectoryOrCreate
              name: host-run-libvirt
            - name: extra-web
              secret:
                secretName: web-config
            - name: scripts
              projected:
                sources:
                  - configMap:
                      name: compute-exporter.scripts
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
      namespace: any-configuration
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
      namespace: any-configuration
    spec:
      ingress:
        - from:
            - namespaceSelector:
                matchLabels:
                  kubernetes.io/metadata.name: metrics
              podSelector:
                matchLabels:
                  app: scraper
            - ipBlock:
                cidr: 192.0.2.0/24
      podSelector:
        matchLabels:
          app.kubernetes.io/name: libvirt-exporter
          app.kubernetes.io/part-of: openstack-compute
      policyTypes:
        - Ingress
- type: kubernetes:core/v1:ConfigMap
  name: compute-monitoring/compute-exporter.scripts
  parent: compute-monitoring
  inputs:
    apiVersion: v1
    data:
      hypervisor.sh: sha256:7b50a060fe2f84e0
      serve.pl: sha256:91008ce1fd7a760e
      snapshot.sh: sha256:038510a3c9aabba8
      vips.sh: sha256:51d7b05d49204792
    kind: ConfigMap
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-exporter.scripts
      namespace: any-configuration
- type: kubernetes:apps/v1:DaemonSet
  name: compute-monitoring/compute-vip-exporter
  parent: compute-monitoring
  inputs:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      annotations:
        openstack-compute/settings-hash: d19fd85609aba72f76ea31bec51182b3c0dbacbf75b839f2320a71da45d4e38d
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/skipAwait: "true"
      labels:
        app.kubernetes.io/name: vip-exporter
        app.kubernetes.io/part-of: openstack-compute
      name: compute-vip-exporter
      namespace: any-configuration
    spec:
      selector:
        matchLabels:
          app.kubernetes.io/name: vip-exporter
          app.kubernetes.io/part-of: openstack-compute
      template:
        metadata:
          annotations:
            openstack-compute/hash: ddf9c8f26beccbd6d39e11e1b4397201a51f24b738336042381ae30a296a2459
          labels:
            app.kubernetes.io/name: vip-exporter
            app.kubernetes.io/part-of: openstack-compute
        spec:
          automountServiceAccountToken: false
          containers:
            - command:
                - perl
                - /pod/serve.pl
                - "9178"
                - bash
                - /pod/vips.sh
                - api,br-ex,192.0.2.10
                - internal,eth1,2001:db8::10
              env:
                - name: POD_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.podIP
              image: harbor.example.com/ghcr.io/vexxhost/keepalived:latest@sha256:dcc9375277f7cf2d66a3d7f978a9302dc60b9b1335f39e4930e029aed11dce64
              imagePullPolicy: Always
              name: vip-metrics
              ports:
                - containerPort: 9178
                  name: vip-metrics
              resources:
                requests:
                  cpu: 5m
                  memory: 8Mi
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
                  name: scripts
                  readOnly: true
          dnsPolicy: ClusterFirstWithHostNet
          enableServiceLinks: false
          hostNetwork: true
          imagePullSecrets:
            - name: registry
            - name: other-registry
          nodeSelector:
            role: gateway
          priorityClassName: system-node-critical
          serviceAccountName: compute-vip-exporter
          tolerations:
            - effect: NoSchedule
              key: gateway
              operator: Exists
          volumes:
            - name: scripts
              projected:
                sources:
                  - configMap:
                      name: compute-vip-exporter.scripts
      updateStrategy:
        type: OnDelete
- type: kubernetes:core/v1:ServiceAccount
  name: compute-monitoring/compute-vip-exporter
  parent: compute-monitoring
  inputs:
    apiVersion: v1
    kind: ServiceAccount
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-vip-exporter
      namespace: any-configuration
- type: kubernetes:core/v1:ConfigMap
  name: compute-monitoring/compute-vip-exporter.scripts
  parent: compute-monitoring
  inputs:
    apiVersion: v1
    data:
      hypervisor.sh: sha256:7b50a060fe2f84e0
      serve.pl: sha256:91008ce1fd7a760e
      snapshot.sh: sha256:038510a3c9aabba8
      vips.sh: sha256:51d7b05d49204792
    kind: ConfigMap
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-vip-exporter.scripts
      namespace: any-configuration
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
      namespace: any-configuration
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
      namespace: any-configuration
    rules:
      - apiGroups:
          - discovery.k8s.io
        resources:
          - endpointslices
        verbs:
          - list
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
      namespace: any-configuration
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: Role
      name: compute-nova
    subjects:
      - kind: ServiceAccount
        name: compute-nova
        namespace: any-configuration
- type: kubernetes:apps/v1:DaemonSet
  name: compute-nova/compute-nova-default
  parent: compute-nova
  inputs:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      annotations:
        openstack-compute/settings-hash: 049d20337ba004cda157414935df5aaff0dd1451ffc88a7236663a172e4dd26e
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/skipAwait: "true"
      labels:
        app.kubernetes.io/name: nova-compute
        app.kubernetes.io/part-of: openstack-compute
        openstack-compute/pool: default
      name: compute-nova-default
      namespace: any-configuration
    spec:
      selector:
        matchLabels:
          app.kubernetes.io/name: nova-compute
          app.kubernetes.io/part-of: openstack-compute
          openstack-compute/pool: default
      template:
        metadata:
          annotations:
            openstack-compute/hash: 7f9cd9c62ac04c14e4fb3a5e9765439763ee9471dd3c64ca8a2bc6e3a7216d24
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
                      - key: example.com/pool
                        operator: DoesNotExist
                  - matchExpressions:
                      - key: example.com/pool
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
              image: registry.example.com/nova:1
              imagePullPolicy: Always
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
                limits:
                  memory: 4G
                requests:
                  cpu: "0.5"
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
                - mountPath: /transport-certificate
                  name: transport-certificate
                  readOnly: true
                - mountPath: /ssh-keys
                  name: ssh-keys
                  readOnly: true
                - mountPath: /lifetime
                  name: lifetime
                  readOnly: true
                - mountPath: /zone
                  name: zone
                  readOnly: true
                - mountPath: /network
                  name: network
                  readOnly: true
                - mountPath: /run/libvirt
                  name: host-run-libvirt
                - mountPath: /run/openvswitch
                  name: host-run-openvswitch
                - mountPath: /var/lib/nova
                  mountPropagation: Bidirectional
                  name: host-var-lib-nova
                - mountPath: /dev
                  name: host-dev
                - mountPath: /var/lib/libvirt/swtpm
                  name: host-var-lib-libvirt-swtpm
                - mountPath: /etc/iscsi
                  name: host-etc-iscsi
                  readOnly: true
                - mountPath: /etc/nvme
                  name: host-etc-nvme
                - mountPath: /vendor
                  name: extra-vendor
                  readOnly: true
            - command:
                - bash
                - /pod/sshd.sh
                - "8022"
              image: harbor.example.com/ghcr.io/vexxhost/nova-ssh:latest@sha256:7b8c92ca1d175f1144a71b0ea09c356168ab6a726df44782a927be623dbbd633
              imagePullPolicy: Always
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
                runAsGroup: 1000
                runAsUser: 1000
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
                - mountPath: /vendor
                  name: extra-vendor
                  readOnly: true
            - command:
                - python3
                - -B
                - -X
                - utf8
                - /pod/follow_zone.py
                - example.com/zone
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: registry.example.com/nova:1
              imagePullPolicy: Always
              name: zone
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
                - mountPath: /zone
                  name: zone
                - mountPath: /token
                  name: token
                  readOnly: true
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
              image: registry.example.com/nova:1
              imagePullPolicy: Always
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
          imagePullSecrets:
            - name: registry
            - name: other-registry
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
              image: registry.example.com/nova:1
              imagePullPolicy: Always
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
            example.com/role: compute
            zone: a
          priorityClassName: system-node-critical
          securityContext:
            fsGroup: 1000
          serviceAccountName: compute-nova
          terminationGracePeriodSeconds: 195
          tolerations:
            - effect: NoSchedule
              key: dedicated
              operator: Equal
              value: compute
            - key: maintenance
              operator: Exists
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
                          path: ceph-former.conf
                      name: ceph-etc
                  - configMap:
                      items:
                        - key: ceph.conf
                          path: ceph-volumes.conf
                      name: ceph-etc
                  - configMap:
                      items:
                        - key: ca.crt
                          path: control-plane-ca.pem
                      name: cloud-ca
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
                      name: compute-nova-default.credentials
                  - secret:
                      items:
                        - key: password
                          path: controlPlane.keystone.password
                      name: keystone
                      optional: true
                  - secret:
                      items:
                        - key: url
                          path: controlPlane.transportUrl
                      name: rabbitmq
                      optional: true
                  - secret:
                      items:
                        - key: first
                          path: nova.secretConf.vendor.first
                      name: vendor
                      optional: true
            - name: ceph-keys
              projected:
                defaultMode: 256
                sources:
                  - secret:
                      items:
                        - key: fast
                          path: fast
                      name: compute-ceph
                      optional: true
                  - secret:
                      items:
                        - key: key
                          path: former
                      name: former-keyring
                      optional: true
                  - secret:
                      items:
                        - key: key
                          path: volumes
                      name: keyring
                      optional: true
            - name: transport-certificate
              projected:
                defaultMode: 256
                sources:
                  - secret:
                      items:
                        - key: tls.crt
                          path: tls.crt
                      name: nova-client
                      optional: true
                  - secret:
                      items:
                        - key: tls.key
                          path: tls.key
                      name: nova-client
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
                        - key: host
                          path: hostKey
                      name: ssh
                      optional: true
            - emptyDir:
                medium: Memory
              name: lifetime
            - emptyDir:
                medium: Memory
              name: zone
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
            - hostPath:
                path: /etc/nvme
                type: DirectoryOrCreate
              name: host-etc-nvme
            - name: extra-vendor
              secret:
                secretName: vendor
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
      ceph-fast.conf: |
        [global]
        mon_host = 192.0.2.1
      ceph-successors.json: '[{"old":"00000000-0000-4000-8000-2a36430635e7","user":"cinder","uuid":"00000000-0000-4000-8000-5d2d96b881a9"}]'
      nova-ceph.conf: |
        [libvirt]
        rbd_secret_uuid = 00000000-0000-4000-8000-5d2d96b881a9
        rbd_user = cinder
      nova.conf: |
        [DEFAULT]
        compute_driver = libvirt.LibvirtDriver
        default_ephemeral_format = ext4
        max_concurrent_live_migrations = 4
        resume_guests_state_on_host_boot = true
        state_path = /var/lib/nova

        [barbican]
        barbican_endpoint_type = internal
        barbican_region_name = RegionOne
        verify_ssl_path = /pod/control-plane-ca.pem

        [cinder]
        auth_type = password
        auth_url = https://keystone.example.com/v3
        cafile = /pod/control-plane-ca.pem
        catalog_info = volumev3::internalURL
        os_region_name = RegionOne
        project_domain_name = Default
        project_name = service
        user_domain_name = Default
        username = nova

        [compute]
        cpu_dedicated_set = 4-31
        cpu_shared_set = 0-3

        [devices]
        enabled_mdev_types = nvidia-35

        [glance]
        cafile = /pod/control-plane-ca.pem
        num_retries = 3
        region_name = RegionOne

        [keystone]
        cafile = /pod/control-plane-ca.pem

        [libvirt]
        connection_uri = qemu+unix:///system?socket=/run/libvirt/libvirt-sock
        cpu_mode = custom
        cpu_model_extra_flags = ""
        cpu_models = EPYC
        disk_cachemodes = network=writeback
        hw_disk_discard = unmap
        images_rbd_ceph_conf = /etc/ceph/ceph.conf
        images_rbd_pool = vms
        images_type = rbd
        live_migration_completion_timeout = 12
        live_migration_downtime = 300
        live_migration_downtime_delay = 3
        live_migration_downtime_steps = 3
        live_migration_permit_auto_converge = true
        live_migration_permit_post_copy = true
        live_migration_scheme = tls
        live_migration_timeout_action = force_complete
        live_migration_with_native_tls = false
        swtpm_enabled = true
        virt_type = kvm
        volume_use_multipath = true

        [mdev_nvidia-35]
        device_addresses = 0000:84:00.0

        [neutron]
        auth_type = password
        auth_url = https://keystone.example.com/v3
        cafile = /pod/control-plane-ca.pem
        project_domain_name = Default
        project_name = service
        region_name = RegionOne
        user_domain_name = Default
        username = nova

        [os_vif_ovs]
        ovsdb_connection = unix:/run/openvswitch/db.sock

        [oslo_concurrency]
        lock_path = /var/lib/nova/tmp

        [oslo_messaging_rabbit]
        ssl = true
        ssl_ca_file = /pod/control-plane-ca.pem
        ssl_cert_file = /transport-certificate/tls.crt
        ssl_key_file = /transport-certificate/tls.key

        [pci]
        device_spec = {"vendor_id":"10de"}

        [placement]
        auth_type = password
        auth_url = https://keystone.example.com/v3
        cafile = /pod/control-plane-ca.pem
        project_domain_name = Default
        project_name = service
        region_name = RegionOne
        user_domain_name = Default
        username = nova

        [serial_console]
        base_url = wss://serial.example.com/
        enabled = true

        [service_user]
        auth_type = password
        auth_url = https://keystone.example.com/v3
        cafile = /pod/control-plane-ca.pem
        project_domain_name = Default
        project_name = service
        send_service_user_token = true
        user_domain_name = Default
        username = nova

        [upgrade_levels]
        compute = auto

        [vendor]
        option = value

        [vnc]
        novncproxy_base_url = https://console.example.com/vnc_lite.html

        [workarounds]
        disable_rootwrap = true
        skip_cpu_compare_on_dest = true
      settings.json: "{\"namespace\":\"any-configuration\",\"waitSeconds\":120,\"gate\":{\"agent\":\"app=ovs\",\"agentNamespace\":\"kube-system\",\"isOpenVswitchAgent\":true,\"services\":[\"rabbitmq\",\"keystone-api\"]},\"hostName\":\"short\",\"zoneLabel\":\"example.com/zone\",\"network\":{\"address\":{\"interface\":\"eth0\"},\"migration\":{\"cidr\":\"198.51.100.0/24\"}},\"uid\":1000,\"gid\":1000,\"otherQemuUid\":1000,\"ssh\":{\"port\":8022,\"hostKey\":\"key \\\"host\\\" of Secret ssh\",\"clientKey\":\"key \\\"tls.key\\\" of Secret compute-ssh-client\",\"hostKeyChecks\":false},\"secretOptions\":[{\"setting\":\"controlPlane.transportUrl\",\"origin\":\"key \\\"url\\\" of Secret rabbitmq\",\"options\":[[\"DEFAULT\",\"transport_url\"]]},{\"setting\":\"controlPlane.keystone.password\",\"origin\":\"key \\\"password\\\" of Secret keystone\",\"options\":[[\"placement\",\"password\"],[\"neutron\",\"password\"],[\"cinder\",\"password\"],[\"service_user\",\"password\"]]},{\"setting\":\"nova.secretConf.vendor.first\",\"origin\":\"key \\\"first\\\" of Secret vendor\",\"options\":[[\"vendor\",\"first\"]]},{\"setting\":\"nova.secretConf.vendor.second\",\"origin\":\"the stack's configuration\",\"options\":[[\"vendor\",\"second\"]]}],\"transportCertificate\":\"nova-client\",\"writesCephConf\":true,\"ceph\":[{\"entry\":\"fast\",\"user\":\"fast\",\"origin\":\"key \\\"fast\\\" of Secret compute-ceph\",\"holdsDisks\":false,\"replacedBy\":null},{\"entry\":\"former\",\"user\":\"former\",\"origin\":\"key \\\"key\\\" of Secret former-keyring\",\"holdsDisks\":false,\"replacedBy\":\"volumes\"},{\"entry\":\"volumes\",\"user\":\"cinder\",\"origin\":\"key \\\"key\\\" of Secret keyring\",\"holdsDisks\":true,\"replacedBy\":null}],\"aggregates\":[\"fast\"],\"cpus\":\"4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,0,1,2,3\",\"disks\":\"rbd:volumes/vms\",\"iscsi\":true,\"nested\":{\"flags\":[]},\"traits\":[],\"vtpm\":true,\"imagePrograms\":[\"mount.nfs\",\"nvme\"],\"nodePrograms\":{\"iscsiadm\":\"nova.volumes\",\"multipath\":\"nova.volumes\",\"multipathd\":\"nova.volumes\",\"nvme\":\"nova.volumes\",\"modprobe\":\"nova.volumes\"}}"
    kind: ConfigMap
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-nova-default
      namespace: any-configuration
- type: kubernetes:core/v1:Secret
  name: compute-nova/compute-nova-default.credentials
  parent: compute-nova
  inputs:
    apiVersion: v1
    kind: Secret
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-nova-default.credentials
      namespace: any-configuration
    stringData:
      4dabf18193072939515e22adb298388d: 1b47061264138c4ac30d75fd1eb44270
      value:
        nova.secretConf.vendor.second: value
- type: kubernetes:apps/v1:DaemonSet
  name: compute-nova/compute-nova-dense
  parent: compute-nova
  inputs:
    apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      annotations:
        openstack-compute/settings-hash: f92f9b7a944906c5165043b53cc8c212cca58c36b4a085ccc42e8ef312befcf7
        pulumi.com/patchFieldManager: openstack-compute.golden
        pulumi.com/skipAwait: "true"
      labels:
        app.kubernetes.io/name: nova-compute
        app.kubernetes.io/part-of: openstack-compute
        openstack-compute/pool: dense
      name: compute-nova-dense
      namespace: any-configuration
    spec:
      selector:
        matchLabels:
          app.kubernetes.io/name: nova-compute
          app.kubernetes.io/part-of: openstack-compute
          openstack-compute/pool: dense
      template:
        metadata:
          annotations:
            openstack-compute/hash: e11fb2948ee83f1c3f335b823a3b172f2fbf60f31e1ffec0ddf8b0c54e294a0f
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
              image: registry.example.com/nova:1
              imagePullPolicy: Always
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
                limits:
                  memory: 4G
                requests:
                  cpu: "0.5"
                  memory: 1Gi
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
                - mountPath: /transport-certificate
                  name: transport-certificate
                  readOnly: true
                - mountPath: /ssh-keys
                  name: ssh-keys
                  readOnly: true
                - mountPath: /lifetime
                  name: lifetime
                  readOnly: true
                - mountPath: /zone
                  name: zone
                  readOnly: true
                - mountPath: /network
                  name: network
                  readOnly: true
                - mountPath: /run/libvirt
                  name: host-run-libvirt
                - mountPath: /run/openvswitch
                  name: host-run-openvswitch
                - mountPath: /var/lib/nova
                  mountPropagation: Bidirectional
                  name: host-var-lib-nova
                - mountPath: /dev
                  name: host-dev
                - mountPath: /var/lib/libvirt/swtpm
                  name: host-var-lib-libvirt-swtpm
                - mountPath: /etc/iscsi
                  name: host-etc-iscsi
                  readOnly: true
                - mountPath: /etc/nvme
                  name: host-etc-nvme
                - mountPath: /vendor
                  name: extra-vendor
                  readOnly: true
            - command:
                - bash
                - /pod/sshd.sh
                - "8022"
              image: harbor.example.com/ghcr.io/vexxhost/nova-ssh:latest@sha256:7b8c92ca1d175f1144a71b0ea09c356168ab6a726df44782a927be623dbbd633
              imagePullPolicy: Always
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
                runAsGroup: 1000
                runAsUser: 1000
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
                - mountPath: /vendor
                  name: extra-vendor
                  readOnly: true
            - command:
                - python3
                - -B
                - -X
                - utf8
                - /pod/follow_zone.py
                - example.com/zone
              env:
                - name: NODE_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: spec.nodeName
                - name: NODE_IP
                  valueFrom:
                    fieldRef:
                      fieldPath: status.hostIP
              image: registry.example.com/nova:1
              imagePullPolicy: Always
              name: zone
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
                - mountPath: /zone
                  name: zone
                - mountPath: /token
                  name: token
                  readOnly: true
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
              image: registry.example.com/nova:1
              imagePullPolicy: Always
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
          imagePullSecrets:
            - name: registry
            - name: other-registry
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
              image: registry.example.com/nova:1
              imagePullPolicy: Always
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
            example.com/pool: dense
            example.com/role: compute
            zone: a
          priorityClassName: system-node-critical
          securityContext:
            fsGroup: 1000
          serviceAccountName: compute-nova
          terminationGracePeriodSeconds: 195
          tolerations:
            - effect: NoExecute
              operator: Exists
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
                          path: ceph-former.conf
                      name: ceph-etc
                  - configMap:
                      items:
                        - key: ceph.conf
                          path: ceph-volumes.conf
                      name: ceph-etc
                  - configMap:
                      items:
                        - key: ca.crt
                          path: control-plane-ca.pem
                      name: cloud-ca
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
                      name: compute-nova-dense.credentials
                  - secret:
                      items:
                        - key: password
                          path: controlPlane.keystone.password
                      name: keystone
                      optional: true
                  - secret:
                      items:
                        - key: url
                          path: controlPlane.transportUrl
                      name: rabbitmq
                      optional: true
                  - secret:
                      items:
                        - key: first
                          path: nova.secretConf.vendor.first
                      name: vendor
                      optional: true
            - name: ceph-keys
              projected:
                defaultMode: 256
                sources:
                  - secret:
                      items:
                        - key: fast
                          path: fast
                      name: compute-ceph
                      optional: true
                  - secret:
                      items:
                        - key: key
                          path: former
                      name: former-keyring
                      optional: true
                  - secret:
                      items:
                        - key: key
                          path: volumes
                      name: keyring
                      optional: true
            - name: transport-certificate
              projected:
                defaultMode: 256
                sources:
                  - secret:
                      items:
                        - key: tls.crt
                          path: tls.crt
                      name: nova-client
                      optional: true
                  - secret:
                      items:
                        - key: tls.key
                          path: tls.key
                      name: nova-client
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
                        - key: host
                          path: hostKey
                      name: ssh
                      optional: true
            - emptyDir:
                medium: Memory
              name: lifetime
            - emptyDir:
                medium: Memory
              name: zone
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
            - hostPath:
                path: /etc/nvme
                type: DirectoryOrCreate
              name: host-etc-nvme
            - name: extra-vendor
              secret:
                secretName: vendor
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
      ceph-fast.conf: |
        [global]
        mon_host = 192.0.2.1
      ceph-successors.json: '[{"old":"00000000-0000-4000-8000-2a36430635e7","user":"cinder","uuid":"00000000-0000-4000-8000-5d2d96b881a9"}]'
      nova-ceph.conf: |
        [libvirt]
        rbd_secret_uuid = 457eb676-33da-42ec-9a8c-9293d545c337
        rbd_user = fast
      nova.conf: |
        [DEFAULT]
        compute_driver = libvirt.LibvirtDriver
        default_ephemeral_format = ext4
        max_concurrent_live_migrations = 4
        resume_guests_state_on_host_boot = true
        state_path = /var/lib/nova

        [barbican]
        barbican_endpoint_type = internal
        barbican_region_name = RegionOne
        verify_ssl_path = /pod/control-plane-ca.pem

        [cinder]
        auth_type = password
        auth_url = https://keystone.example.com/v3
        cafile = /pod/control-plane-ca.pem
        catalog_info = volumev3::internalURL
        os_region_name = RegionOne
        project_domain_name = Default
        project_name = service
        user_domain_name = Default
        username = nova

        [compute]
        cpu_dedicated_set = 4-31
        cpu_shared_set = 0-3

        [devices]
        enabled_mdev_types = nvidia-35

        [glance]
        cafile = /pod/control-plane-ca.pem
        num_retries = 3
        region_name = RegionOne

        [keystone]
        cafile = /pod/control-plane-ca.pem

        [libvirt]
        connection_uri = qemu+unix:///system?socket=/run/libvirt/libvirt-sock
        cpu_mode = custom
        cpu_model_extra_flags = ""
        cpu_models = EPYC
        disk_cachemodes = network=writeback
        hw_disk_discard = unmap
        images_rbd_ceph_conf = /etc/ceph/ceph.conf
        images_rbd_pool = vms
        images_type = rbd
        live_migration_completion_timeout = 12
        live_migration_downtime = 300
        live_migration_downtime_delay = 3
        live_migration_downtime_steps = 3
        live_migration_permit_auto_converge = true
        live_migration_permit_post_copy = true
        live_migration_scheme = tls
        live_migration_timeout_action = force_complete
        live_migration_with_native_tls = false
        swtpm_enabled = true
        virt_type = kvm
        volume_use_multipath = true

        [mdev_nvidia-35]
        device_addresses = 0000:84:00.0

        [neutron]
        auth_type = password
        auth_url = https://keystone.example.com/v3
        cafile = /pod/control-plane-ca.pem
        project_domain_name = Default
        project_name = service
        region_name = RegionOne
        user_domain_name = Default
        username = nova

        [os_vif_ovs]
        ovsdb_connection = unix:/run/openvswitch/db.sock

        [oslo_concurrency]
        lock_path = /var/lib/nova/tmp

        [oslo_messaging_rabbit]
        ssl = true
        ssl_ca_file = /pod/control-plane-ca.pem
        ssl_cert_file = /transport-certificate/tls.crt
        ssl_key_file = /transport-certificate/tls.key

        [pci]
        device_spec = {"vendor_id":"10de"}

        [placement]
        auth_type = password
        auth_url = https://keystone.example.com/v3
        cafile = /pod/control-plane-ca.pem
        project_domain_name = Default
        project_name = service
        region_name = RegionOne
        user_domain_name = Default
        username = nova

        [serial_console]
        base_url = wss://serial.example.com/
        enabled = true

        [service_user]
        auth_type = password
        auth_url = https://keystone.example.com/v3
        cafile = /pod/control-plane-ca.pem
        project_domain_name = Default
        project_name = service
        send_service_user_token = true
        user_domain_name = Default
        username = nova

        [upgrade_levels]
        compute = auto

        [vendor]
        option = value

        [vnc]
        novncproxy_base_url = https://console.example.com/vnc_lite.html

        [workarounds]
        disable_rootwrap = true
        skip_cpu_compare_on_dest = true
      settings.json: "{\"namespace\":\"any-configuration\",\"waitSeconds\":120,\"gate\":{\"agent\":\"app=ovs\",\"agentNamespace\":\"kube-system\",\"isOpenVswitchAgent\":true,\"services\":[\"rabbitmq\",\"keystone-api\"]},\"hostName\":\"short\",\"zoneLabel\":\"example.com/zone\",\"network\":{\"address\":{\"interface\":\"eth0\"},\"migration\":{\"cidr\":\"198.51.100.0/24\"}},\"uid\":1000,\"gid\":1000,\"otherQemuUid\":1000,\"ssh\":{\"port\":8022,\"hostKey\":\"key \\\"host\\\" of Secret ssh\",\"clientKey\":\"key \\\"tls.key\\\" of Secret compute-ssh-client\",\"hostKeyChecks\":false},\"secretOptions\":[{\"setting\":\"controlPlane.transportUrl\",\"origin\":\"key \\\"url\\\" of Secret rabbitmq\",\"options\":[[\"DEFAULT\",\"transport_url\"]]},{\"setting\":\"controlPlane.keystone.password\",\"origin\":\"key \\\"password\\\" of Secret keystone\",\"options\":[[\"placement\",\"password\"],[\"neutron\",\"password\"],[\"cinder\",\"password\"],[\"service_user\",\"password\"]]},{\"setting\":\"nova.secretConf.vendor.first\",\"origin\":\"key \\\"first\\\" of Secret vendor\",\"options\":[[\"vendor\",\"first\"]]},{\"setting\":\"nova.secretConf.vendor.second\",\"origin\":\"the stack's configuration\",\"options\":[[\"vendor\",\"second\"]]}],\"transportCertificate\":\"nova-client\",\"writesCephConf\":true,\"ceph\":[{\"entry\":\"fast\",\"user\":\"fast\",\"origin\":\"key \\\"fast\\\" of Secret compute-ceph\",\"holdsDisks\":true,\"replacedBy\":null},{\"entry\":\"former\",\"user\":\"former\",\"origin\":\"key \\\"key\\\" of Secret former-keyring\",\"holdsDisks\":false,\"replacedBy\":\"volumes\"},{\"entry\":\"volumes\",\"user\":\"cinder\",\"origin\":\"key \\\"key\\\" of Secret keyring\",\"holdsDisks\":false,\"replacedBy\":null}],\"aggregates\":[\"fast\"],\"cpus\":\"4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,0,1,2,3\",\"disks\":\"rbd:fast/vms\",\"iscsi\":true,\"nested\":{\"flags\":[]},\"traits\":[],\"vtpm\":true,\"imagePrograms\":[\"mount.nfs\",\"nvme\"],\"nodePrograms\":{\"iscsiadm\":\"nova.volumes\",\"multipath\":\"nova.volumes\",\"multipathd\":\"nova.volumes\",\"nvme\":\"nova.volumes\",\"modprobe\":\"nova.volumes\"}}"
    kind: ConfigMap
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-nova-dense
      namespace: any-configuration
- type: kubernetes:core/v1:Secret
  name: compute-nova/compute-nova-dense.credentials
  parent: compute-nova
  inputs:
    apiVersion: v1
    kind: Secret
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-nova-dense.credentials
      namespace: any-configuration
    stringData:
      4dabf18193072939515e22adb298388d: 1b47061264138c4ac30d75fd1eb44270
      value:
        nova.secretConf.vendor.second: value
- type: kubernetes:rbac.authorization.k8s.io/v1:ClusterRole
  name: compute-nova/compute-nova.any-configuration
  parent: compute-nova
  inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-nova.any-configuration
    rules:
      - apiGroups:
          - ""
        resources:
          - nodes
        verbs:
          - watch
- type: kubernetes:rbac.authorization.k8s.io/v1:ClusterRoleBinding
  name: compute-nova/compute-nova.any-configuration
  parent: compute-nova
  inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-nova.any-configuration
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: ClusterRole
      name: compute-nova.any-configuration
    subjects:
      - kind: ServiceAccount
        name: compute-nova
        namespace: any-configuration
- type: kubernetes:rbac.authorization.k8s.io/v1:Role
  name: compute-nova/compute-nova.any-configuration.kube-system
  parent: compute-nova
  inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-nova.any-configuration.kube-system
      namespace: kube-system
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
  name: compute-nova/compute-nova.any-configuration.kube-system
  parent: compute-nova
  inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-nova.any-configuration.kube-system
      namespace: kube-system
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: Role
      name: compute-nova.any-configuration.kube-system
    subjects:
      - kind: ServiceAccount
        name: compute-nova
        namespace: any-configuration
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
      namespace: any-configuration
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
      namespace: any-configuration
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
      namespace: any-configuration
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
- type: pulumi:index:Stash
  name: compute-rollout
  parent: compute
  inputs:
    input:
      generations:
        compute-drain-agent-default: next of compute-drain-agent-default
        compute-drain-agent-dense: next of compute-drain-agent-dense
        compute-exporter: next of compute-exporter
        compute-keepalived: next of compute-keepalived
        compute-libvirt-default: next of compute-libvirt-default
        compute-libvirt-dense: next of compute-libvirt-dense
        compute-nova-default: next of compute-nova-default
        compute-nova-dense: next of compute-nova-dense
        compute-vip-exporter: next of compute-vip-exporter
- type: pulumi:index:Stash
  name: compute-rollout-authorities
  parent: compute
  inputs:
    input: compute-ca-api-3-dbde46a5 compute-ca-api-2-a422086f compute-ca-vnc-1-6b4619bd compute-ca-vnc-2-87ee43d8
- type: openstack-compute:index:Watch
  name: compute-watch
  parent: compute
  inputs: {}
- type: kubernetes:apps/v1:Deployment
  name: compute-watch/compute-watch
  parent: compute-watch
  inputs:
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      annotations:
        pulumi.com/deletionPropagationPolicy: background
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/name: watch
        app.kubernetes.io/part-of: openstack-compute
      name: compute-watch
      namespace: any-configuration
    spec:
      replicas: 2
      selector:
        matchLabels:
          app.kubernetes.io/name: watch
      template:
        metadata:
          annotations:
            openstack-compute/hash: af0b3f317a9a8eaeb7e977e69a7adec4c85b4777f97916a15469a4f23f84527b
          labels:
            app.kubernetes.io/name: watch
        spec:
          affinity:
            nodeAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
                - preference:
                    matchExpressions:
                      - key: example.com/role
                        operator: NotIn
                        values:
                          - compute
                  weight: 100
                - preference:
                    matchExpressions:
                      - key: zone
                        operator: NotIn
                        values:
                          - a
                  weight: 100
          automountServiceAccountToken: false
          containers:
            - args:
                - watch
                - --kubeconfig=/config/kubeconfig
                - --context=in-cluster
                - --namespace=any-configuration
                - --hosts-per-hour=5
                - --metrics-port=9179
                - --dry-run
              env:
                - name: OS_CACERT
                  value: /config/ca.crt
                - name: TMPDIR
                  value: /dev/shm
              envFrom:
                - secretRef:
                    name: keystone-admin
              image: registry.example.com/watch:1
              imagePullPolicy: Always
              livenessProbe:
                failureThreshold: 6
                httpGet:
                  path: /healthz
                  port: metrics
                timeoutSeconds: 5
              name: watch
              ports:
                - containerPort: 9179
                  name: metrics
              readinessProbe:
                httpGet:
                  path: /healthz
                  port: metrics
                timeoutSeconds: 5
              resources:
                limits:
                  memory: 1Gi
                requests:
                  cpu: 100m
                  memory: 640Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                    - ALL
                readOnlyRootFilesystem: true
                runAsGroup: 65534
                runAsNonRoot: true
                runAsUser: 65534
                seccompProfile:
                  type: RuntimeDefault
              startupProbe:
                failureThreshold: 150
                httpGet:
                  path: /healthz
                  port: metrics
                periodSeconds: 2
                timeoutSeconds: 5
              terminationMessagePath: /termination-log
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts:
                - mountPath: /config
                  name: config
                  readOnly: true
                - mountPath: /token
                  name: token
                  readOnly: true
          enableServiceLinks: false
          imagePullSecrets:
            - name: registry
            - name: other-registry
          nodeSelector:
            openstack-control-plane: enabled
            zone: b
          priorityClassName: control
          serviceAccountName: compute-watch
          tolerations:
            - effect: NoSchedule
              key: dedicated
              operator: Equal
              value: control
          topologySpreadConstraints:
            - labelSelector:
                matchLabels:
                  app.kubernetes.io/name: watch
              matchLabelKeys:
                - pod-template-hash
              maxSkew: 1
              nodeTaintsPolicy: Honor
              topologyKey: kubernetes.io/hostname
              whenUnsatisfiable: DoNotSchedule
          volumes:
            - name: config
              projected:
                sources:
                  - configMap:
                      name: compute-watch
                  - configMap:
                      items:
                        - key: ca.crt
                          path: ca.crt
                      name: cloud-ca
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
- type: kubernetes:core/v1:ConfigMap
  name: compute-watch/compute-watch
  parent: compute-watch
  inputs:
    apiVersion: v1
    data:
      kubeconfig: |
        {
          "apiVersion": "v1",
          "kind": "Config",
          "clusters": [
            {
              "name": "in-cluster",
              "cluster": {
                "server": "https://kubernetes.default.svc",
                "certificate-authority": "/token/ca.crt"
              }
            }
          ],
          "users": [
            {
              "name": "in-cluster",
              "user": {
                "tokenFile": "/token/token"
              }
            }
          ],
          "contexts": [
            {
              "name": "in-cluster",
              "context": {
                "cluster": "in-cluster",
                "user": "in-cluster"
              }
            }
          ]
        }
    kind: ConfigMap
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-watch
      namespace: any-configuration
- type: kubernetes:core/v1:ServiceAccount
  name: compute-watch/compute-watch
  parent: compute-watch
  inputs:
    apiVersion: v1
    kind: ServiceAccount
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-watch
      namespace: any-configuration
- type: kubernetes:monitoring.coreos.com/v1:PodMonitor
  name: compute-watch/compute-watch
  parent: compute-watch
  inputs:
    apiVersion: monitoring.coreos.com/v1
    kind: PodMonitor
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
        release: kube-prometheus-stack
      name: compute-watch
      namespace: any-configuration
    spec:
      podMetricsEndpoints:
        - port: metrics
          relabelings:
            - action: replace
              replacement: openstack-compute-watch
              targetLabel: job
      selector:
        matchLabels:
          app.kubernetes.io/name: watch
- type: kubernetes:rbac.authorization.k8s.io/v1:Role
  name: compute-watch/compute-watch
  parent: compute-watch
  inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-watch
      namespace: any-configuration
    rules:
      - apiGroups:
          - ""
        resourceNames:
          - compute-deployed
        resources:
          - configmaps
        verbs:
          - get
      - apiGroups:
          - ""
        resourceNames:
          - bmcs
        resources:
          - secrets
        verbs:
          - get
      - apiGroups:
          - ""
        resources:
          - pods
        verbs:
          - list
          - watch
      - apiGroups:
          - ""
        resources:
          - pods/exec
        verbs:
          - get
          - create
      - apiGroups:
          - apps
        resources:
          - daemonsets
          - controllerrevisions
        verbs:
          - list
      - apiGroups:
          - coordination.k8s.io
        resources:
          - leases
        verbs:
          - get
          - create
          - update
- type: kubernetes:rbac.authorization.k8s.io/v1:RoleBinding
  name: compute-watch/compute-watch
  parent: compute-watch
  inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-watch
      namespace: any-configuration
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: Role
      name: compute-watch
    subjects:
      - kind: ServiceAccount
        name: compute-watch
        namespace: any-configuration
- type: kubernetes:rbac.authorization.k8s.io/v1:ClusterRole
  name: compute-watch/compute-watch.any-configuration
  parent: compute-watch
  inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-watch.any-configuration
    rules:
      - apiGroups:
          - ""
        resources:
          - nodes
        verbs:
          - get
          - list
          - watch
- type: kubernetes:rbac.authorization.k8s.io/v1:ClusterRoleBinding
  name: compute-watch/compute-watch.any-configuration
  parent: compute-watch
  inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-watch.any-configuration
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: ClusterRole
      name: compute-watch.any-configuration
    subjects:
      - kind: ServiceAccount
        name: compute-watch
        namespace: any-configuration
- type: kubernetes:rbac.authorization.k8s.io/v1:Role
  name: compute-watch/compute-watch.any-configuration.default
  parent: compute-watch
  inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-watch.any-configuration.default
      namespace: default
    rules:
      - apiGroups:
          - ""
        resources:
          - events
        verbs:
          - create
- type: kubernetes:rbac.authorization.k8s.io/v1:RoleBinding
  name: compute-watch/compute-watch.any-configuration.default
  parent: compute-watch
  inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-watch.any-configuration.default
      namespace: default
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: Role
      name: compute-watch.any-configuration.default
    subjects:
      - kind: ServiceAccount
        name: compute-watch
        namespace: any-configuration
- type: kubernetes:rbac.authorization.k8s.io/v1:Role
  name: compute-watch/compute-watch.any-configuration.kube-node-lease
  parent: compute-watch
  inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-watch.any-configuration.kube-node-lease
      namespace: kube-node-lease
    rules:
      - apiGroups:
          - coordination.k8s.io
        resources:
          - leases
        verbs:
          - get
          - list
          - watch
- type: kubernetes:rbac.authorization.k8s.io/v1:RoleBinding
  name: compute-watch/compute-watch.any-configuration.kube-node-lease
  parent: compute-watch
  inputs:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata:
      annotations:
        pulumi.com/patchFieldManager: openstack-compute.golden
      labels:
        app.kubernetes.io/part-of: openstack-compute
      name: compute-watch.any-configuration.kube-node-lease
      namespace: kube-node-lease
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: Role
      name: compute-watch.any-configuration.kube-node-lease
    subjects:
      - kind: ServiceAccount
        name: compute-watch
        namespace: any-configuration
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
            "compute-libvirt-dense",
            "compute-drain-agent-default",
            "compute-drain-agent-dense",
            "compute-nova-default",
            "compute-nova-dense",
            "compute-exporter",
            "compute-vip-exporter",
            "compute-keepalived"
          ],
          "nodes": {
            "selector": {
              "example.com/role": "compute",
              "zone": "a"
            },
            "poolLabel": "example.com/pool",
            "zoneLabel": "example.com/zone",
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
              "cell": "rabbitmq/url"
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
              "cell": "rabbitmq/url"
            }
          },
          "replacedCeph": [
            "former"
          ],
          "bmc": {
            "protocol": "redfish",
            "host": "{node}-bmc.example.com",
            "port": 8443,
            "insecure": false,
            "secretName": "bmcs"
          },
          "instances": {
            "api": {
              "routerId": 51,
              "addresses": [
                "192.0.2.10/24"
              ]
            },
            "internal": {
              "routerId": 52,
              "addresses": [
                "2001:db8::10/64"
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
      namespace: any-configuration
