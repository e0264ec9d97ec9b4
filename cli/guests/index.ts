import type { Command } from "commander";
import { type Inventory, inventoryOf, type ListedGuest } from "../../lib/hypervisors/inventory";
import { describeStray } from "../../lib/hypervisors/result";
import type { Frame } from "../frame";
import type { Line } from "../output";
import { siteCommand } from "../site";
import { table } from "../table";

export function guests(frame: Frame): Command {
  return siteCommand(frame, "guests", async (site, _options, nodes) => {
    const inventory = await inventoryOf(site, nodes);
    const isSound = inventory.strays.length + inventory.problems.length === 0;
    return { json: inventory, text: asText(inventory), exitCode: isSound ? 0 : 1 };
  })
    .description("list the servers on each hypervisor, and how each can move")
    .argument("[node...]", "only these nodes")
    .option("--json", "print the servers, the libvirt domains that nova does not expect, and the problems as JSON");
}

function asText(inventory: Inventory): Line[] {
  const headings = ["NODE", "ID", "NAME", "PROJECT", "STATE", "VCPUS", "MEMORY", "DISK", "QEMU", "MOVE"];
  const notes = [
    ...inventory.guests.flatMap(oldKeyNotes),
    ...inventory.strays.map((stray) => `${stray.node}: ${describeStray(stray)}`),
    ...inventory.problems.map(({ node, message }) => `${node}: its list may be incomplete: ${message}`),
  ];
  const list = inventory.guests.length > 0 ? table(headings, inventory.guests.map(cells)) : ["No servers were found."];
  return [...list, ...notes];
}

function oldKeyNotes({ node, id, name, oldCephKeys = {} }: ListedGuest): string[] {
  return Object.entries(oldCephKeys).map(
    ([entry, state]) => `${node}: ${name} (${id}) holds the ${state} key of ceph.${entry}; migrate or hard-reboot it`,
  );
}

function cells({ node, id, name, project, state, flavor, qemu, move, why, group }: ListedGuest): string[] {
  const size = [String(flavor.vcpus), `${flavor.memoryMiB} MiB`, `${flavor.diskGiB} GiB`];
  return [
    node,
    id,
    name,
    project,
    state,
    ...size,
    qemu ?? "-",
    [move, group && ` (in ${group})`, why && `: ${why}`].join(""),
  ];
}
