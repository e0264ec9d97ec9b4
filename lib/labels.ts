export const labels = {
  app: "app.kubernetes.io/name",
  partOf: "app.kubernetes.io/part-of",
  pool: "openstack-compute/pool",
  /** Whose daemons a node runs during a takeover. */
  owner: "openstack-compute/owner",
} as const;

export const product = "openstack-compute";
