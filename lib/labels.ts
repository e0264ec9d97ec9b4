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
  /** On a Node: computectl has forced its host down in nova. That outlasts its taint. */
  forcedDown: "openstack-compute/forced-down",
  /** On a Node, by an operator: `computectl watch` leaves its guests there, though it is cordoned. */
  keepGuests: "openstack-compute/keep-guests",
  /** On a Node, by `watch`: a drain that it has begun, and has to end. */
  drain: "openstack-compute/drain",
  /** On a Node, by `watch`: an evacuation that it has begun, and has to close when the host returns. */
  evacuation: "openstack-compute/evacuation",
  /** On a Node, by `watch`: why its BMC could not fence it. */
  bmcFault: "openstack-compute/bmc-fault",
} as const;

export const product = "openstack-compute";
