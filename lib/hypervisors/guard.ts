// What a cordon means to a hypervisor under nodes.drainGuard.
import type { Site } from "./site";

/** If a cordon keeps new servers off the node, this says so, with the command that ends it. */
export async function cordonOn({ client, deployed, kubectl }: Site, node: string): Promise<string | undefined> {
  const isHeld = deployed.drainGuard && (await client.node(node))?.spec?.unschedulable;
  return isHeld ? `its cordon keeps new servers off until you run \`${kubectl("uncordon", node)}\`` : undefined;
}
