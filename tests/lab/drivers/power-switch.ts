// Lets an operator's command reboot a node. Like `systemctl reboot`, the command returns before the node is back.
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Node, nodes } from "../machine/node";
import { stateDirectory } from "../machine/paths";

const requests = join(stateDirectory, "reboot-requests");

/** Shell text that asks for a reboot of the node that `computectl` names in the variables. */
export const askForReboot = `echo "$NODE_NAME $NODE_ADDRESS" >>'${requests}'`;

/** Runs `work`, and meanwhile calls `reboot` once for each request, without waiting for an earlier call. */
export async function whileServingReboots<T>(
  reboot: (node: Node) => Promise<void>,
  work: () => Promise<T>,
): Promise<T> {
  await writeFile(requests, "");
  const served: Promise<void>[] = [];
  const serve = async (line: string): Promise<void> => {
    const node = nodes.find(({ name, address }) => line === `${name} ${address}`);
    if (!node) throw new Error(`A command asked for a reboot of "${line}", which is no node's name and address.`);
    await reboot(node);
  };

  const working = work();
  const ended = Promise.allSettled([working]).then(() => true);
  for (let over = false; !over;) {
    over = await Promise.race([ended, sleep(100, false)]);
    const lines = (await readFile(requests, "utf8")).split("\n").slice(served.length, -1);
    served.push(...lines.map(serve));
    void Promise.allSettled(served); // A failure is thrown below.
  }
  await Promise.allSettled(served);
  await Promise.all(served);
  return working;
}
