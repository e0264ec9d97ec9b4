import assert from "node:assert/strict";
import { daemonSet } from "../../../../lib/workload/daemon-set";
import { hostDirectory } from "../../../../lib/workload/mounts";

function volumesFor(...paths: string[]) {
  const { spec } = daemonSet({
    daemon: { app: "a", name: "a" },
    images: { pullSecrets: [] },
    settings: { extraMounts: {}, env: {}, podLabels: {}, podAnnotations: {} },
    needs: [],
    pod: { containers: [{ name: "a", mounts: paths.map((path) => hostDirectory(path)) }] },
  });
  return spec.template.spec.volumes;
}

describe("a DaemonSet's volumes", () => {
  it("have a valid name each, whatever digits, capitals or length their paths have", () => {
    const paths = [
      "/dev/nvidia0",
      "/dev/nvidia1",
      "/opt/a",
      "/opt/A",
      "/opt/a_",
      `/${"x".repeat(80)}`,
      `/${"x".repeat(81)}`,
    ];
    const volumes = volumesFor(...paths, ...paths);
    assert.deepEqual(
      volumes.map(({ hostPath }) => hostPath.path),
      paths,
    );
    for (const { name } of volumes) assert.match(name, /^[a-z0-9][a-z0-9-]{0,61}[a-z0-9]$/);
  });

  it("never replace each other in silence", () => {
    assert.throws(() => volumesFor("/etc/a.d", "/etc/a/d"), /has the name of another: host-etc-a-d/);
  });
});
