// The libvirt pods' certificate agents, against a real API server and cert-manager.
import { X509Certificate } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { delimiter, dirname, join } from "node:path";
import { checkout } from "../../tools/scratch-project";
import { run } from "../../tools/toolchain/run";
import type { SpareCluster } from "./spare-cluster";

const namespace = "openstack";
const account = "compute-libvirt";

export class CertificateAgents {
  private readonly tokens = new Map<string, string>();

  constructor(private readonly cluster: SpareCluster) {}

  /** As a kubelet gets it: bound to a pod on that node. The node has no label, so no DaemonSet selects it. */
  async tokenOf(node: string): Promise<string> {
    const pod = `agent-${node}`;
    if (!this.tokens.has(node)) {
      const spec = { nodeName: node, serviceAccountName: account, containers: [{ name: "agent", image: "none" }] };
      await this.cluster.create(
        { apiVersion: "v1", kind: "Node", metadata: { name: node } },
        { apiVersion: "v1", kind: "Pod", metadata: { name: pod, namespace }, spec },
      );
      const binding = ["--bound-object-kind=Pod", `--bound-object-name=${pod}`, "--duration=6h"];
      this.tokens.set(node, (await this.kubectl("create", "token", account, ...binding)).trim());
    }
    return this.tokens.get(node) ?? "";
  }

  /** Runs one round of the node's agent on what the stack has deployed, and returns its problems. */
  async tend(node: string): Promise<string[]> {
    const { server, "certificate-authority-data": ca } = JSON.parse(await readFile(this.cluster.kubeconfig, "utf8"))
      .clusters[0].cluster;
    const { items } = JSON.parse(
      await this.kubectl("get", "configmaps", "compute-authorities", `${account}-default`, "-ojson"),
    );
    const files = { ...items[0].data, ...items[1].data, token: await this.tokenOf(node), "ca.crt": atob(ca) };
    await mkdir(this.folderOf(node), { recursive: true });
    for (const [name, text] of Object.entries<string>(files)) await writeFile(join(this.folderOf(node), name), text);

    const env = {
      ...process.env,
      PYTHONPATH: ["lib/workload/scripts", "components/libvirt/scripts"]
        .map((one) => join(checkout, one))
        .join(delimiter),
      KUBERNETES_SERVICE_HOST: new URL(server).hostname,
      KUBERNETES_SERVICE_PORT: new URL(server).port,
      NODE_NAME: node,
      NODE_IP: "192.0.2.1",
    };
    return JSON.parse(await run("python3", ["-B", join(__dirname, "agent_round.py"), this.folderOf(node)], { env }));
  }

  /** Whether `node` takes the certificate that `peer` has for that purpose. */
  async trusts(node: string, peer: string, purpose: "api" | "migration" | "vnc"): Promise<boolean> {
    const read = (one: string, file: string) => readFile(join(this.folderOf(one), purpose, file), "utf8");
    const leaf = new X509Certificate(await read(peer, "server-cert.pem"));
    return certificatesIn(await read(node, "ca-cert.pem")).some(({ publicKey }) => leaf.verify(publicKey));
  }

  private folderOf(node: string): string {
    return join(dirname(this.cluster.kubeconfig), "nodes", node);
  }

  private kubectl(...args: string[]): Promise<string> {
    return this.cluster.kubectl(`--namespace=${namespace}`, ...args);
  }
}

export function certificatesIn(pem: string): X509Certificate[] {
  return (pem.match(/-----BEGIN CERTIFICATE-----.+?-----END CERTIFICATE-----/gs) ?? []).map(
    (one) => new X509Certificate(one),
  );
}
