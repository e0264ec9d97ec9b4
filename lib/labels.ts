export const labels = {
  app: "app.kubernetes.io/name",
  partOf: "app.kubernetes.io/part-of",
  pool: "openstack-compute/pool",
  /** Whose daemons a node runs during a takeover. */
  owner: "openstack-compute/owner",
} as const;

export const annotations = {
  /** On a DaemonSet: a hash of all that a stack file says about its pods. */
  settingsHash: "openstack-compute/settings-hash",
  /** On a Node: how far the last job of `computectl roll --exec` has come there. */
  job: "openstack-compute/job",
} as const;

export const product = "openstack-compute";
