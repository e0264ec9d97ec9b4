import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { keepalivedDaemon } from "../../../../components/keepalived/daemon";
import { scriptsOf } from "../../../../lib/workload/snapshot";

describe("a pod's scripts", () => {
  it("are the same from a copy with CRLF", () => {
    const folder = mkdtempSync(join(tmpdir(), "scripts-"));
    mkdirSync(join(folder, "scripts"));
    writeFileSync(join(folder, "scripts/run.sh"), "set -e\r\ntrue\r\n");
    const { data } = scriptsOf(keepalivedDaemon, "openstack", folder, []);
    rmSync(folder, { recursive: true });
    assert.equal(data["run.sh"], "set -e\ntrue\n");
  });
});
