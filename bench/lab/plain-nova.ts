// The baseline for what we add to nova: the same pod and configuration, with nova's own entry point.
import { type Node, nova, novaCompute, restarts } from "../../tests/lab/drivers";
import { waitFor } from "../../tests/support/wait";

/** The file is for the startup probe. */
const plainNova = `import pathlib, sys
from nova.cmd.compute import main
pathlib.Path("/run/nova/ready").touch()
sys.exit(main())
`;

export function pidOfNova(node: Node): Promise<string> {
  return node.run(["pgrep", "--oldest", "--full", "/pod/run_nova[.]py"]);
}

async function lastHeartbeat({ fqdn }: Node): Promise<string | undefined> {
  const { services } = await nova.get<{ services: { updated_at: string }[] }>(`/os-services?host=${fqdn}`);
  return services[0]?.updated_at;
}

/** The node's pod is not ready meanwhile, and is replaced afterwards. */
export async function withPlainNova<T>(node: Node, work: () => Promise<T>): Promise<T> {
  const pod = await novaCompute.ready(node);
  const volumes = `/var/lib/kubelet/pods/${pod.metadata?.uid}/volumes`;
  await node.write(`${volumes}/kubernetes.io~empty-dir/pod/run_nova.py`, plainNova);
  try {
    await node.run(["kill", "-KILL", await pidOfNova(node)]);
    await novaCompute.until(node, "to restart", (now) => restarts(now) > restarts(pod));
    const before = await lastHeartbeat(node);
    await waitFor("nova to finish its start", async () => (await lastHeartbeat(node)) !== before, 180);
    return await work();
  } finally {
    await novaCompute.replace(node);
  }
}
