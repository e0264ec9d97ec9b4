# To run it, see docs/languages.md.
name: hypervisors
description: The hypervisors of an OpenStack-Helm cloud, from YAML
runtime: yaml

config:
  context: { type: string }
  transportUrl: { type: string, secret: true }

resources:
  compute:
    type: openstack-compute:ComputeStack
    properties:
      cluster:
        context: ${context}
      release: "2025.2"
      nodes:
        selector: { openstack-compute-node: enabled, openstack-compute/owner: stack }
      controlPlane:
        profile: openstack-helm
        consoleUrl: https://novncproxy.cloud.example.com/vnc_auto.html
        transportUrl: ${transportUrl}
      ceph:
        volumes:
          user: cinder
          key: { secret: cinder-volume-rbd-keyring, key: key }
          conf: { configMap: ceph-etc, key: ceph.conf }
      nova:
        reservedMemoryMiB: 8192
        allocationRatios: { cpu: 4 }
        conf:
          DEFAULT: { max_concurrent_builds: 5 }
      pools:
        pinned:
          nova:
            cpu: { dedicatedSet: 4-63 }
      # A stack file would write null here.
      unset: [pools.pinned.nova.allocationRatios]

outputs:
  cinderUuid: ${compute.cinder["volumes"].rbd_secret_uuid}
  consoleIssuer: ${compute.issuers.vnc.name}
