name: openstack-compute
description: Turns Kubernetes nodes into OpenStack hypervisors
main: index.ts
runtime:
  name: nodejs
  options:
    # tsx caches what it compiles by content, so a preview is quick and never runs a stale build.
    typescript: false
    nodeargs: --require tsx/cjs
