# yaml-language-server: $schema=../docs/stack.schema.json
# The hypervisors of an Atmosphere cloud with OVN. The default grants cover this stack.
config:
  openstack-compute:cluster:
    context: production
  openstack-compute:release: "2025.2"
  openstack-compute:images:
    mirror: harbor.example.com # Atmosphere's atmosphere_image_prefix

  # The second label keeps these nodes apart from those of Atmosphere's own libvirt: see docs/deploying.md.
  openstack-compute:nodes:
    selector: { openstack-compute-node: enabled, openstack-compute/owner: stack }
    hostName: fqdn

  openstack-compute:controlPlane:
    profile: atmosphere
    consoleUrl: https://vnc.cloud.example.com/vnc_lite.html

  openstack-compute:network:
    backend: ovn

  # Atmosphere has made these. Its console proxy already holds a client certificate from the second.
  openstack-compute:issuers:
    api: { name: libvirt-api }
    vnc: { name: libvirt-vnc }
    admissionPolicy: false # webhooks do its work on Atmosphere's Kubernetes 1.28

  openstack-compute:ceph:
    volumes:
      user: cinder
      key: { secret: cinder-volume-rbd-keyring, key: key }
      conf: { configMap: ceph-etc, key: ceph.conf }
      uuid: 457eb676-33da-42ec-9a8c-9293d545c337 # the one that its Cinder hands out

  # As on Atmosphere's own hypervisors. Guests' disks are local: it makes no Ceph pool for them unless it is told to.
  openstack-compute:nova:
    allocationRatios: { cpu: 4.5, ram: 0.9, disk: 3 }

  # The key that the cloud's hypervisors already trust.
  openstack-compute:ssh:
    clientKey: { secret: nova-ssh, key: private-key }
