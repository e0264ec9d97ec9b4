name: openstack-compute
description: Turns Kubernetes nodes into OpenStack hypervisors
# It runs index.ts, from a bundle that is rebuilt whenever a source has changed.
main: start.js
runtime:
  name: nodejs
  options:
    typescript: false
requiredPulumiVersion: ">=3.248.0"
template:
  displayName: OpenStack hypervisors on Kubernetes
  quickstart: |
    Describe your cloud in Pulumi.<stack>.yaml, after Pulumi.dev.yaml or one of examples/. Then:

      pulumi up --policy-pack policies
