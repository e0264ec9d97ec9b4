# yaml-language-server: $schema=../../docs/stack.schema.json
# Three zones in two cells. See what a pool comes to with: computectl render --stack prod --settings canary
config:
  openstack-compute:include:
    - shared/company.yaml
    - shared/hardware.yaml
    - shared/next-release.yaml
    - shared/production.yaml
  openstack-compute:grants: grants.json
  openstack-compute:cluster: { context: production }
  openstack-compute:controlPlane:
    consoleUrl: https://console.example.com/vnc_lite.html
  openstack-compute:rollout: { nodesAtOnce: 4 }

  openstack-compute:pools:
    # One host, with a memory module less than its neighbours.
    b-hv042:
      extends: [b-gen2]
      nova: { allocationRatios: { ram: 0.9 } }
    # One GPU node on the next release. It keeps its GPUs, its zone and its cell.
    canary:
      extends: [c-gpu, next-release]
