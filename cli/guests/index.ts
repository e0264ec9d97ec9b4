import type { Command } from "commander";
import { openSite } from "../cloud";
import { printJson } from "../output";
import { stackCommand } from "../stack-file";
import { printable, table } from "../table";
import { describeStray } from "./census";
import { type Guest, type Inventory, inventoryOf } from "./inventory";

export const guests: Command = stackCommand("guests", async (settings, options) => {
  const inventory = await inventoryOf(await openSite(settings), guests.args);
  if (options.json) printJson(inventory);
  else console.log(asText(inventory));
  process.exitCode = inventory.strays.length + inventory.problems.length > 0 ? 1 : 0;
})
  .description("list the servers on each hypervisor, and how each can move")
  .argument("[node...]", "only these nodes")
  .option("--json", "print the servers, the libvirt domains that nova does not expect, and the problems as JSON");

export function asText(inventory: Inventory): string {
  const headings = ["NODE", "ID", "NAME", "PROJECT", "STATE", "VCPUS", "MEMORY", "DISK", "QEMU", "MOVE"];
  const notes = [
    ...inventory.strays.map((stray) => `${stray.node}: ${describeStray(stray)}`),
    ...inventory.problems.map(({ node, message }) => `${node}: its list may be incomplete: ${message}`),
  ];
  const list = inventory.guests.length > 0 ? table(headings, inventory.guests.map(cells)) : "No servers were found.";
  return [list, ...notes.map(printable)].join("\n");
}

function cells({ node, id, name, project, state, flavor, qemu, move, why }: Guest): string[] {
  const size = [String(flavor.vcpus), `${flavor.memoryMiB} MiB`, `${flavor.diskGiB} GiB`];
  return [node, id, name, project, state, ...size, qemu ?? "-", why ? `${move}: ${why}` : move].map(printable);
}
