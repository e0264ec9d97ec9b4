import { hostPart } from "../../lib/settings/fields";
import { sortedEntries } from "../../lib/settings/text";
import type { Files } from "../../lib/workload/mounts";
import { type KeepalivedBlock, writeKeepalived } from "./format";
import { familyOf, type Instance } from "./schema";
import { advertSecondsOf } from "./terms";

const globals: KeepalivedBlock = [
  ["script_user", "root"],
  ["enable_script_security"],
  // After a partition heals, neighbours may still point at the node that lost.
  ["vrrp_garp_master_refresh", 30],
  // A pipe keeps the changes of state in order, which separate notify scripts would not.
  ["vrrp_notify_fifo", "/run/keepalived/states"],
  ["vrrp_notify_fifo_script", "/bin/bash /pod/record-states.sh"],
];

function instanceBlocks(name: string, instance: Instance): KeepalivedBlock {
  const { healthCheck, version } = instance;
  const check: KeepalivedBlock = healthCheck
    ? [
        [
          "vrrp_script",
          `check-${name}`,
          [
            ["script", `/bin/bash /pod/health-check.sh ${name}`],
            ["interval", healthCheck.intervalSeconds],
            ["fall", healthCheck.fall],
            ["rise", healthCheck.rise],
            ["init_fail"],
          ],
        ],
      ]
    : [];
  const tracking: KeepalivedBlock = healthCheck ? [["track_script", [[`check-${name}`]]]] : [];
  return [
    ...check,
    [
      "vrrp_instance",
      name,
      [
        ["version", version],
        ["interface", instance.interface],
        ["virtual_router_id", instance.routerId],
        // A node that comes back leaves the addresses where they are.
        ["state", "BACKUP"],
        ["nopreempt"],
        ["priority", instance.priority],
        ["advert_int", advertSecondsOf(instance)],
        ["virtual_ipaddress", instance.addresses.map((address) => [address])],
        ...tracking,
        // The start script writes this node's peers and the password there.
        ["include", `/run/keepalived/${name}.conf`],
      ],
    ],
  ];
}

export function keepalivedConf(instances: Record<string, Instance>): string {
  return writeKeepalived([
    ["global_defs", globals],
    ...sortedEntries(instances).flatMap((entry) => instanceBlocks(...entry)),
  ]);
}

/** For the scripts, which are bash: one line for each instance, with "-" for nothing. */
function instanceTable(instances: Record<string, Instance>): string {
  return sortedEntries(instances)
    .map(([name, { interface: link, addresses, peers, password }]) => {
      const columns = [
        name,
        link,
        familyOf(addresses[0]),
        addresses.map(hostPart).join(),
        peers.join() || "-",
        password ? "password" : "-",
      ];
      return `${columns.join(" ")}\n`;
    })
    .join("");
}

export function keepalivedFiles(instances: Record<string, Instance>): Files {
  const commands = Object.entries(instances).flatMap(([name, { healthCheck }]) =>
    healthCheck ? [[`${name}.command`, healthCheck.command.map((word) => `${word}\n`).join("")] as const] : [],
  );
  return {
    "keepalived.conf": keepalivedConf(instances),
    instances: instanceTable(instances),
    ...Object.fromEntries(commands),
  };
}
