# yaml-language-server: $schema=../../docs/stack.schema.json
# One cell, with a node of each kind, and the next release on one of them.
config:
  openstack-compute:include: [shared/company.yaml, shared/hardware.yaml, shared/next-release.yaml]
  openstack-compute:grants: grants.json
  openstack-compute:cluster: { context: staging }
  openstack-compute:controlPlane:
    consoleUrl: https://console.staging.example.com/vnc_lite.html
  openstack-compute:pools:
    new: { extends: [gen2] }
    accelerated: { extends: [gen2, gpu] }
    telco: { extends: [gen2, nfv] }
    ampere: { extends: [arm64] }
    canary: { extends: [new, next-release] }
