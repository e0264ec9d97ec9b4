# Every kind of resource that the program makes. The Ceph key is no real one.
config:
  openstack-compute:cluster: {context: loopback}
  openstack-compute:namespace: released
  openstack-compute:createNamespace: "true"
  openstack-compute:nodes:
    zoneLabel: topology.kubernetes.io/zone
    availabilityZones: true
    drainGuard: true
  openstack-compute:controlPlane:
    profile: custom
    consoleUrl: https://console.example.com/vnc_lite.html
    transportUrl: rabbit://nova@rabbitmq.example.com/nova
    keystone: {secret: nova-keystone-user}
  openstack-compute:ceph:
    volumes: {user: cinder, key: bm90IGEgcmVhbCBrZXk=, conf: {monitors: [192.0.2.1]}}
    pinned:
      user: fast
      key: {secret: keyring, key: key}
      conf: {monitors: [192.0.2.1]}
      uuid: 457eb676-33da-42ec-9a8c-9293d545c337
  openstack-compute:nova:
    disks: {type: ceph, ceph: volumes}
    aggregates: []
  openstack-compute:pools:
    dense: {nova: {allocationRatios: {cpu: 8}}}
    fast: {abstract: true, nova: {aggregates: [fast], traits: [CUSTOM_FAST]}}
    canary: {extends: [dense, fast], network: {migration: {cidr: 198.51.100.0/24}}}
  openstack-compute:monitoring:
    prometheus: {enabled: true}
  openstack-compute:keepalived:
    instances:
      api: {interface: br-ex, routerId: 51, addresses: [192.0.2.10/24]}
encryptionsalt: v1:XpWQ8hCVKmk=:v1:bsEjIadyGmek08LC:PhFQtIV3d1Y1rgmjpJh5OwQB8I4HfQ==
