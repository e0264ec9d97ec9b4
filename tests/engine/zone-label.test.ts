// The script of nova's container `zone`, on the real API server and with the rights that the stack gives it.
import { type ChildProcess, spawn } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { planOf } from "../../components/compute-stack/plan";
import { parseStack } from "../../components/compute-stack/schema";
import { checkout } from "../../tools/scratch-project";
import { baseConfig } from "../support/fake-cluster";
import { SpareCluster } from "../support/spare-cluster";
import { waitFor } from "../support/wait";

const inThisFolder = `
import follow_zone, kube, pod
from pathlib import Path
kube.ACCOUNT, pod.STATUS, follow_zone.ZONE = Path("."), Path("status"), Path("zone")
follow_zone.main()`;

describe("a node's zone label", () => {
  const spare = new SpareCluster();
  const zoneLabel = "example.com/zone";
  const { manifests } = planOf(parseStack({ ...baseConfig, nodes: { zoneLabel, availabilityZones: true } }));
  let [cwd, child]: [string, ChildProcess?] = [""];

  const shows = (file: string, text: RegExp) =>
    waitFor(`${file} to match ${String(text)}`, () => text.test(readFileSync(join(cwd, file), "utf8")));

  before(async () => {
    await spare.kubectl("create", "namespace", "openstack");
    const node = (name: string, labels = {}) => ({ apiVersion: "v1", kind: "Node", metadata: { name, labels } });
    await spare.create(node("node1"), node("node2", { [zoneLabel]: "other" }));
    await spare.create(...manifests.filter(({ kind }) => kind === "ServiceAccount"));

    cwd = mkdtempSync(join(tmpdir(), "openstack-compute-zone-"));
    const { server, "certificate-authority-data": ca } = JSON.parse(readFileSync(spare.kubeconfig, "utf8")).clusters[0]
      .cluster;
    const token = (await spare.kubectl("create", "token", "compute-nova", "--namespace=openstack")).trim();
    for (const [name, text] of Object.entries({ token, "ca.crt": atob(ca), status: "" }))
      writeFileSync(join(cwd, name), text);
    const folders = ["lib/workload/scripts", "components/nova-compute/scripts"];
    const env = {
      ...process.env,
      PYTHONPATH: folders.map((folder) => join(checkout, folder)).join(delimiter),
      KUBERNETES_SERVICE_HOST: new URL(server).hostname,
      KUBERNETES_SERVICE_PORT: new URL(server).port,
      NODE_NAME: "node1",
    };
    child = spawn("python3", ["-B", "-c", inThisFolder, zoneLabel], { cwd, env, stdio: "ignore" });
  });
  after(() => {
    child?.kill();
    rmSync(cwd, { recursive: true });
  });

  it("reaches nova's pod once it has the right, and whenever it changes", async () => {
    await shows("status", /refused to watch this node.*forbidden/);
    await spare.create(...manifests.filter(({ kind }) => kind.startsWith("ClusterRole")));
    await shows("zone", /^$/);
    await shows("status", /^$/);

    await spare.kubectl("label", "node", "node1", `${zoneLabel}=east`);
    await shows("zone", /^east$/);
    await spare.kubectl("label", "node", "node1", `${zoneLabel}-`);
    await shows("zone", /^$/);
  });
});
