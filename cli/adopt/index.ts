import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import type { Command } from "commander";
import { UnreadableInput } from "../../lib/input";
import { openReader } from "../../lib/kube/reader";
import { namespaceName } from "../../lib/settings/fields";
import type { Frame, Result } from "../frame";
import { readCloud } from "./cloud";
import { asStackFile } from "./draft";
import { asText } from "./report";
import { adoption } from "./stack";

interface Options {
  stack: string;
  context: string;
  kubeconfig?: string;
  namespace: string;
}

export function adopt(frame: Frame): Command {
  return frame
    .command("adopt", writeStack)
    .description(
      "write a stack file that matches the hypervisors of OpenStack-Helm, Atmosphere or Genestack; changes nothing in the cluster",
    )
    .requiredOption("--stack <name>", "write Pulumi.<name>.yaml and grants.<name>.json in this directory")
    .requiredOption("--context <name>", "the kubeconfig context of the cluster to read")
    .option("--kubeconfig <file>", "the kubeconfig file; $KUBECONFIG or ~/.kube/config by default")
    .option("--namespace <name>", "the namespace of the Helm charts", "openstack")
    .option("--json", "print the report as JSON");
}

async function writeStack({ stack, context, kubeconfig, namespace }: Options): Promise<Result> {
  if (!/^[\w.-]{1,100}$/.test(stack)) refuse('--stack must be a name of letters, digits and "_.-"');
  if (!namespaceName.safeParse(namespace).success) refuse("--namespace must be the name of a namespace");
  const files = [`Pulumi.${stack}.yaml`, `grants.${stack}.json`] as const;
  for (const file of files.filter(existsSync)) refuse(`${file} exists; move it away, or name another stack`);

  const cluster = { context, kubeconfig };
  const cloud = await openReader(cluster)
    .then((reader) => readCloud(reader, namespace))
    .catch((error: unknown) => refuse(`cannot read the cluster of context ${context}: ${(error as Error).message}`));
  const adopted = adoption(cloud, cluster);
  if (!adopted) return refuse(`no chart runs hypervisors or keepalived in namespace ${namespace}; check --namespace`);

  const write = (file: string, text: string): Promise<void> =>
    writeFile(file, text, { flag: "wx" }).catch((error: unknown) => refuse((error as Error).message));
  await write(files[0], asStackFile(adopted.settings));
  await write(files[1], `${JSON.stringify(adopted.grants, undefined, 2)}\n`);
  const report = { files, ...adopted.report };
  return { json: report, text: asText(report).split("\n"), exitCode: report.problems.length > 0 ? 1 : 0 };
}

function refuse(message: string): never {
  throw new UnreadableInput(`error: ${message}`);
}
