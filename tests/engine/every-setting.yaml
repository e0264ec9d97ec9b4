# A stack that uses every setting that shapes a Kubernetes object: where the property test starts.
config:
  namespace: any-configuration
  createNamespace: true
  release: "2025.2"
  images:
    mirror: harbor.example.com
    nova: registry.example.com/nova:1
    watch: registry.example.com/watch:1
    pullPolicy: Always
    pullSecrets: [registry, other-registry]
  nodes:
    selector: { example.com/role: compute, zone: a }
    poolLabel: example.com/pool
    tolerations:
      - { key: dedicated, operator: Equal, value: compute, effect: NoSchedule }
      - { key: maintenance, operator: Exists }
    zoneLabel: example.com/zone
    availabilityZones: true
    hostName: short
    uid: 1000
    gid: 1000
  network:
    backend: ovs
    agent: { wait: true, selector: { app: ovs }, namespace: kube-system }
    address: { interface: eth0 }
    migration: { cidr: 198.51.100.0/24 }
    consoleProxies: [192.0.2.0/24, "2001:db8::/64"]
  controlPlane:
    profile: custom
    consoleType: vnc
    consoleUrl: https://console.example.com/vnc_lite.html
    serialConsoleUrl: wss://serial.example.com/
    transportUrl: { secret: rabbitmq, key: url }
    keystone:
      { authUrl: https://keystone.example.com/v3, username: nova, password: { secret: keystone, key: password } }
    transportCertificate: { secret: nova-client }
    services: [rabbitmq, keystone-api]
    ca: { configMap: cloud-ca, key: ca.crt }
  issuers:
    vnc: { name: consoles, kind: ClusterIssuer, group: cert-manager.io }
    certificateDuration: 24h
    ca: { duration: 8760h, renewBefore: 720h }
    rotation:
      api: { generation: 3, step: sign }
      vnc: { generation: 2, step: trust, from: own }
    admissionPolicy: true
  ceph:
    volumes:
      user: cinder
      key: { secret: keyring, key: key }
      conf: { configMap: ceph-etc, key: ceph.conf }
    former:
      user: former
      key: { secret: former-keyring, key: key }
      conf: { configMap: ceph-etc, key: ceph.conf }
      replacedBy: volumes
    fast:
      user: fast
      key: bm90IGEgcmVhbCBrZXk=
      conf: { monitors: [192.0.2.1] }
      uuid: 457eb676-33da-42ec-9a8c-9293d545c337
  security:
    { migrationTls: false, consoleTls: true, consoleClientChecks: false, sshHostKeyChecks: false, qemuIsolation: true }
  ssh:
    port: 8022
    hostKey: { secret: ssh, key: host }
  libvirt:
    conf: { libvirtd: { max_workers: 50 }, qemu: { max_files: 4096 } }
    hugepages: [2Mi, 1Gi]
    hostDevices: true
    shutdownSeconds: 300
    waitSeconds: 60
    priorityClassName: hypervisor
    resources: { requests: { cpu: 100m, memory: 128Mi }, limits: { cpu: "2", memory: 1Gi } }
    extraMounts:
      firmware: { mountPath: /firmware, hostPath: /srv/firmware, readOnly: false, containers: [libvirt, gate] }
      hooks: { mountPath: /hooks, configMap: hooks, executable: true }
      banner: { mountPath: /etc/banner, secret: banner, key: text }
    env: { TZ: UTC, TOKEN: { secret: vendor, key: token }, SITE: { configMap: site, key: name } }
    podLabels: { example.com/team: compute }
    podAnnotations: { example.com/owner: The compute team }
  nova:
    cpu: { mode: custom, models: [EPYC], dedicatedSet: 4-31, sharedSet: 0-3, nested: true }
    pci: { devices: { gpu: { vendorId: 10de } } }
    mediatedDevices: { nvidia-35: { addresses: ["0000:84:00.0"] } }
    vtpm: true
    postCopy: true
    aggregates: [fast]
    disks: { type: ceph, ceph: volumes, pool: vms }
    volumes: { iscsi: true, multipath: true, nvme: true, nfs: true }
    uncheckedConf: { vendor: { option: value } }
    secretConf: { vendor: { first: { secret: vendor, key: first }, second: value } }
    resources: { requests: { cpu: "0.5" }, limits: { memory: 4G } }
    extraMounts:
      vendor: { mountPath: /vendor, secret: vendor, containers: [nova-compute, sshd] }
  pools:
    dense:
      images: { libvirt: registry.example.com/libvirt:2 }
      tolerations: [{ operator: Exists, effect: NoExecute }]
      libvirt: { priorityClassName: dense }
      nova: { disks: { ceph: fast }, resources: { requests: { memory: 1Gi } } }
  bmc: { protocol: redfish, host: "{node}-bmc.example.com", port: 8443, secret: bmcs, insecure: false }
  watch:
    enabled: true
    credentials: { secret: keystone-admin }
    dryRun: true
    hostsPerHour: 5
    nodeSelector: { openstack-control-plane: enabled, zone: b }
    tolerations: [{ key: dedicated, operator: Equal, value: control, effect: NoSchedule }]
    priorityClassName: control
  monitoring:
    exporter:
      enabled: true
      port: 9474
      allowFrom: [{ namespace: metrics, podLabels: { app: scraper } }, { cidr: 192.0.2.0/24 }]
      resources: { limits: { cpu: 500m } }
      extraMounts: { web: { mountPath: /web, secret: web-config } }
    prometheus: { enabled: true, labels: { release: kube-prometheus-stack }, vipPort: 9178 }
  keepalived:
    nodeSelector: { role: gateway }
    tolerations: [{ key: gateway, operator: Exists, effect: NoSchedule }]
    waitForNetworkAgent: true
    instances:
      api:
        interface: br-ex
        routerId: 51
        addresses: [192.0.2.10/24]
        version: 2
        password: { secret: vrrp, key: password }
        healthCheck: { command: [test, -e, /healthy], intervalSeconds: 2 }
      internal:
        interface: eth1
        routerId: 52
        addresses: ["2001:db8::10/64"]
        peers: ["2001:db8::11", "2001:db8::12"]
