# yaml-language-server: $schema=../docs/stack.schema.json
# The hypervisors of an OpenStack-Helm cloud whose Ceph is run by Rook. The default grants cover this stack.
config:
  openstack-compute:cluster:
    context: production
  openstack-compute:release: "2025.1"

  # The second label keeps these nodes apart from those of the chart's own libvirt: see docs/deploying.md.
  openstack-compute:nodes:
    selector: { openstack-compute-node: enabled, openstack-compute/owner: stack }

  # The nova chart must map new hosts to their cell without its own hypervisors: see docs/deploying.md.
  # The console proxy needs `auth_schemes = vencrypt` and a client certificate from the Issuer libvirt-vnc.
  openstack-compute:controlPlane:
    profile: openstack-helm
    consoleUrl: https://novncproxy.cloud.example.com/vnc_auto.html
    ca: { secret: keystone-tls-api, key: ca.crt } # only if the internal endpoints have TLS

  openstack-compute:network:
    backend: ovs
    address: { interface: bond0 }
    migration: { cidr: 198.51.100.0/24 }

  openstack-compute:ceph:
    rook:
      user: openstack
      # Rook writes a CephClient's Secret in its own namespace, so copy it into this one.
      key: { secret: rook-ceph-client-openstack, key: userKey }
      conf:
        monitors: [192.0.2.21:3300, 192.0.2.22:3300, 192.0.2.23:3300]
      # The cinder chart's rbd_secret_uuid. Without one, a UUID is generated for you to give to Cinder.
      uuid: 457eb676-33da-42ec-9a8c-9293d545c337

  openstack-compute:nova:
    disks: { type: ceph, ceph: rook, pool: vms }
    reservedMemoryMiB: 8192
