name: openstack-compute
description: Turns Kubernetes nodes into OpenStack hypervisors
main: index.ts
runtime:
  name: nodejs
  options:
    packagemanager: npm
    tsconfig: tsconfig.pulumi.json
requiredPulumiVersion: ">=3.248.0"
template:
  displayName: OpenStack hypervisors on Kubernetes
  quickstart: |
    Describe your cloud in Pulumi.<stack>.yaml, after one of examples/. Then:

      pulumi up
