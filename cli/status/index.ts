import type { Command } from "commander";
import { statusOf } from "../../lib/hypervisors/status/status";
import type { Frame } from "../frame";
import { siteCommand } from "../site";
import { asText } from "./text";

export function status(frame: Frame): Command {
  return siteCommand(frame, "status", async (site) => {
    const found = await statusOf(site, frame.waitFor);
    return { json: found, text: asText(found), exitCode: found.problems.length > 0 ? 1 : 0 };
  })
    .description("sum up the hypervisors by pool and zone: their states, their room, and the versions that run")
    .option("--json", "print the sums, each node, and the questions that got no answer as JSON");
}
