export const labels = {
  app: "app.kubernetes.io/name",
  partOf: "app.kubernetes.io/part-of",
  pool: "openstack-compute/pool",
} as const;

export const product = "openstack-compute";
