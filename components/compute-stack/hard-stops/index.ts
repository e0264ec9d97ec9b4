import { product } from "../../../lib/labels";
import { formatPath } from "../../../lib/settings/problems";
import { commandLine } from "../../../lib/shell";
import { type Finding, headings } from "../finding";
import { type Facts, toleratesAll, valueOf } from "./facts";

interface Rule {
  /** The facts that it is about. */
  facts: RegExp;
  breaks: (old: string, current: string | undefined) => boolean;
  /** What would break, and the harmless way if there is one. */
  harm: string;
}

// Most facts go away only with their pool, or with all hypervisors, which is a hard stop of its own.
const changed: Rule["breaks"] = (_old, current) => current !== undefined;
const changedOrGone: Rule["breaks"] = () => true;

function lacksSome(list: string, items: string): boolean {
  return items.split(",").some((item) => !list.split(",").includes(item));
}

const podsGo = "would lose libvirt and nova-compute, and their guests could not be managed or migrated";

const rules: Rule[] = [
  {
    facts: /^ceph\.[^.]+\.uuid$/,
    breaks: changedOrGone,
    harm:
      "Guests and Cinder's attachments name the old UUID, so those guests could not start or migrate again. " +
      "To keep it, set the entry's `uuid` to it. After the override for an entry that is removed or renamed, " +
      "a preview gives the `pulumi state unprotect` command for its RandomUuid.",
  },
  {
    facts: /^issuers\.api$/,
    breaks: changed,
    harm: "Under another CA, restarted nodes and the others would not trust each other, and migrations would fail.",
  },
  {
    facts: /^issuers\.vnc$/,
    breaks: changed,
    harm: "Under another CA, the console proxy and the guests would not trust each other, and consoles would fail.",
  },
  {
    facts: /^nodes\.hostName$/,
    breaks: changed,
    harm: "nova and Neutron know each guest by its node's name, and nova-compute refuses to start under another.",
  },
  {
    facts: /^nodes\.[ug]id$/,
    breaks: changed,
    harm: "Guests' disks and console logs belong to the old id, so nova and QEMU could no longer open them.",
  },
  {
    facts: /^(pools\.[^.]+\.)?stateDirectories$/,
    breaks: changed,
    harm: "Guests' disks and definitions are in the old directories, where nova and libvirt would no longer look.",
  },
  {
    facts: /^(pools\.[^.]+\.)?nova\.disks$/,
    breaks: changed,
    harm: "nova would look for the disks of existing guests in the new place, and not find them. Use a new pool of nodes.",
  },
  {
    facts: /^nodes\.selector$/,
    breaks: (old, current) => current !== undefined && lacksSome(old, current),
    harm: `Nodes that no longer match ${podsGo}. That happens at once, on all of them. Label or empty them first.`,
  },
  {
    facts: /^nodes\.poolLabel$/,
    breaks: changed,
    harm: "Nodes would change pool, and so restart, all at once. Give each the new label with its present value first.",
  },
  {
    facts: /^(pools\.[^.]+\.)?tolerations$/,
    breaks: (old, current) => current !== undefined && !toleratesAll(current, old),
    harm: `Nodes with a taint that is no longer tolerated ${podsGo}. Remove the taint, or empty them, first.`,
  },
  {
    facts: /^pools\.[^.]+$/,
    breaks: changedOrGone,
    harm: `The pool's nodes ${podsGo}. Move them to another pool, or empty them, first.`,
  },
  {
    facts: /^release$/,
    breaks: (old, current) => current !== undefined && current < old,
    harm: "nova-compute refuses to start beside a newer fleet, and guests cannot migrate to an older QEMU.",
  },
  {
    facts: /^namespace$/,
    breaks: changed,
    harm: "Every daemon would be replaced at once, under new CAs and SSH keys: the old ones stay in the old namespace.",
  },
  {
    facts: /^cluster$/,
    breaks: changed,
    harm:
      "cluster.context leads to another cluster: that is the UID of its namespace kube-system. The old one would keep " +
      "its daemons, with no stack to update them. Use another stack. After an override, run `pulumi up` and then " +
      "`pulumi up --refresh`, which makes the objects in the new cluster.",
  },
  {
    facts: /^mode$/,
    breaks: changed,
    harm:
      "Deployed daemons would stay in the cluster with no stack to update them, and rendered ones would count as " +
      "deployed when they are not. Use another stack, with the same Ceph UUIDs.",
  },
  {
    facts: /^owner$/,
    breaks: changedOrGone,
    harm:
      "The stack is new, but its DaemonSets exist. It would take them over with other Ceph UUIDs, and delete them at " +
      "a destroy. Select the stack that made them. If its state is lost, pin each UUID first, and run the next " +
      "`pulumi up` with PULUMI_K8S_UPSERT_EXISTING_OBJECTS=true PULUMI_K8S_ENABLE_PATCH_FORCE=true.",
  },
];

/** What stands between the facts that were last applied and the wanted ones. */
export function hardStops(applied: Facts, wanted: Facts, allowChangeFrom: Facts): Finding[] {
  const names = [...new Set([...Object.keys(applied), ...Object.keys(wanted), ...Object.keys(allowChangeFrom)])];
  return names.sort().flatMap((name): Finding | [] => {
    const rule = rules.find(({ facts }) => facts.test(name));
    const [old, current, allowed] = [valueOf(applied, name), valueOf(wanted, name), allowChangeFrom[name]];
    // With its prefix, because the Pulumi project may have another name.
    const path = `${product}:${formatPath(["allowChangeFrom", name])}`;
    if (!rule) return [];
    if (allowed !== undefined && allowed === current) {
      const fault = `allowChangeFrom names the present value of ${name}, and would let a later change through unseen.`;
      return stop(fault, "Remove it:", configure("rm", path));
    }
    if (old === undefined || old === current || !rule.breaks(old, current)) return [];

    const change = current ? `${name} changes from ${old} to ${current}.` : `${name} (${old}) goes away.`;
    if (allowed === old) return { severity: "warning", message: `${headings.overridden}${change}\n${rule.harm}` };
    return stop(change, rule.harm, "To do it all the same:", configure("set", path, old));
  });
}

function stop(...lines: string[]): Finding {
  return { severity: "error", message: headings.hardStop + lines.join("\n") };
}

function configure(verb: string, ...args: string[]): string {
  return `  ${commandLine(["pulumi", "config", verb, "--path", ...args])}`;
}
