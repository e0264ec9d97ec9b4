import type { Command } from "commander";
import type { Words } from "../../lib/checkup";
import { type Cloud, cloudOf } from "../../lib/openstack/cloud";
import { credentialsIn } from "../../lib/openstack/credentials";
import { sessionOf } from "../../lib/openstack/session";
import { commandLine } from "../../lib/shell";
import { clusterCommand } from "../cluster";
import type { Frame } from "../frame";
import { examine } from "./examine";
import { asText } from "./text";

export function doctor(frame: Frame): Command {
  return clusterCommand(frame, "doctor", async ({ client, deployed, typed, kubectl, reading }) => {
    const { report, io } = frame;
    const openCloud = async (): Promise<Cloud> => cloudOf(io.session ?? sessionOf(await credentialsIn(process.env)));
    const site = { client, deployed, typed, kubectl, report, openCloud, signal: io.signal, bmcDriver: io.bmcDriver };
    const { nodes, problems } = await reading(() => examine(site, frame.waitFor));
    const lineOf = ([tool, ...words]: Words): string =>
      tool === "kubectl" ? kubectl(...words) : tool === "computectl" ? typed(...words) : commandLine([tool, ...words]);
    const diagnosis = { nodes, problems: problems.map((problem) => ({ ...problem, next: lineOf(problem.next) })) };
    return { json: diagnosis, text: asText(diagnosis), exitCode: problems.every(({ notice }) => notice) ? 0 : 1 };
  })
    .description("show each node's state, and say what is wrong, why, and what to type next")
    .option("--json", "print the nodes and the problems as JSON");
}
