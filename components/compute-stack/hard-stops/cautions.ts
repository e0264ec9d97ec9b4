// The changes that go through with a warning: they strand no guest, but do something that their diff does not show.
import { none } from "./memory";
import { becomes, losesItem, type Rule } from "./rule";
import { membersOf } from "./sources";

const untilReboot = "until they are hard-rebooted";
const outdatedPods =
  "A pod that the rollout skips may not start again after a crash or a reboot, so restart it with `computectl roll`.";

export const cautions: Rule[] = [
  {
    facts: /^nova\.conf\.DEFAULT\.initial_allocation_ratios$/,
    harm: "nova gives these ratios only to a node that is new to it. For the others, set nova.allocationRatios.",
  },
  {
    facts: /^nova\.aggregates$/,
    when: becomes(none),
    harm: "These hosts stay in the aggregates that the stack added them to. To have them leave, set it to [].",
  },
  {
    facts: /^nodes\.availabilityZones$/,
    harm: ({ current }) =>
      current === none
        ? "Hosts stay in their zones, and a new one is in nova's default zone."
        : "nova changes the zone of no host that has servers. Such a host stays where it is until it is empty, and " +
          "`computectl doctor` names it.",
  },
  {
    facts: /^ceph\.[^.]+\.conf$/,
    when: ({ old, current }) => membersOf(old).some((monitor) => !membersOf(current).includes(monitor)),
    harm:
      "Guests' definitions and Cinder's attachments list the monitors that the cluster had when they were made. A " +
      "guest can start only while one of its own answers, so migrate guests before the last of those goes.",
  },
  {
    facts: /^nova\.cpu\.sharedSet$/,
    harm: `Running guests stay on the old set's CPUs ${untilReboot} or migrated, also on those that become dedicated.`,
  },
  {
    facts: /^(keepalived\.)?credentials$/,
    when: losesItem,
    harm: `A credential leaves the stack's own Secret, where the present pods read it. ${outdatedPods}`,
  },
  {
    facts: /^rights$/,
    when: losesItem,
    unless: ["namespace"],
    harm: `A ServiceAccount loses a permission that the running pods need when they start. ${outdatedPods}`,
  },
  {
    facts: /^ssh\.(port|hostKey|clientKey)$/,
    harm: "Until every node is rolled, resizes and cold migrations between a restarted node and an outdated one may fail.",
  },
  {
    facts: /^security\.migrationTls$/,
    harm: "Until every node is rolled, live migrations between a restarted node and an outdated one may fail.",
  },
  {
    facts: /^controlPlane\.(consoleType|serialConsoleUrl)$/,
    harm: `Running guests lack the new console ${untilReboot}.`,
  },
];
