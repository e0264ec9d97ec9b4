import { type Command, InvalidArgumentError } from "commander";
import { withLease } from "../../lib/rollout/lease";
import { positiveNumber } from "../flags";
import type { Frame } from "../frame";
import { siteCommand } from "../site";
import { drainNodes, type Operator, type Order } from "./drain";
import { asText } from "./text";

type Options = Partial<Order> & { takeOver?: true };

/** What the stack sets `max_concurrent_live_migrations` to. */
const usualGuestsAtOnce = 4;

export function drain(frame: Frame): Command {
  return siteCommand(frame, "drain", async (site, options: Options, nodes) => {
    const { typed, report: progress } = site;
    const holder = { client: site.client, command: typed("drain", ...nodes), takeOver: options.takeOver };
    const exclusively: Operator["exclusively"] = (work) =>
      withLease({ ...holder, progress }, (lease) => work(() => lease.confirm()));

    const order = { guestsAtOnce: usualGuestsAtOnce, ...options, nodes };
    const summary = await drainNodes(site, order, { progress, exclusively });
    const text = asText(summary, options.dryRun === true, (node) => typed("resume", node));
    const lacksRoom = options.dryRun === true && summary.room?.enough === false;
    const isDone = summary.error === undefined && !lacksRoom && summary.nodes.every(({ empty }) => empty);
    return { json: summary, text, exitCode: isDone ? 0 : 1 };
  })
    .description("move every guest off these hypervisors, and keep them disabled until computectl resume")
    .argument("<node...>", "the nodes to empty")
    .option("--reason <text>", 'the reason that nova shows for the disabled host; "maintenance" by default', shortText)
    .option("--to <node...>", "send guests only to these nodes, if the scheduler agrees")
    .option("--guests-at-once <number>", `migrations at a time; ${usualGuestsAtOnce} by default`, positiveNumber)
    .option("--allow-reboot", "reboot a guest that cannot move live, as with a passed-through device or a vTPM")
    .option("--take-over", "in an emergency, stop another operator's rollout or drain by taking its Lease")
    .option("--dry-run", "say what would become of each guest, and change nothing")
    .option("--json", "print what became of each guest as JSON");
}

/** nova keeps 255 characters, in a column that has no room for emoji. */
function shortText(text: string): string {
  if (/^[^\p{Cc}\u{10000}-\u{10ffff}]{1,200}$/u.test(text)) return text;
  throw new InvalidArgumentError("Give one line of up to 200 characters, without emoji.");
}
