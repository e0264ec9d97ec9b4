export const releases = ["2025.1", "2025.2", "2026.1"] as const;
export type Release = (typeof releases)[number];
