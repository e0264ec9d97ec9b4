import { setFlagsFromString } from "node:v8";
import type { Command } from "commander";
import type { NodeEvent } from "../../lib/hypervisors/watch/journal";
import { Metrics } from "../../lib/hypervisors/watch/metrics";
import { usualHostsPerHour, watch as watchSite } from "../../lib/hypervisors/watch/watch";
import { commandLine } from "../../lib/shell";
import { type Cluster, clusterCommand } from "../cluster";
import { portNumber, positiveNumber } from "../flags";
import type { Frame, Result } from "../frame";
import { documentOf } from "../output";
import { connectSite } from "../site";
import { serve } from "./server";

interface Options {
  hostsPerHour?: number;
  metricsPort?: number;
  dryRun?: boolean;
  json?: boolean;
}

export function watch(frame: Frame): Command {
  const work = async (cluster: Cluster, { json, metricsPort, ...options }: Options): Promise<Result> => {
    // V8 would let the heap grow to four times what is in use, which is much in a large fleet.
    setFlagsFromString("--heap-growing-percent=25");
    const site = await connectSite(frame, cluster);
    const metrics = new Metrics();
    const server = metricsPort === undefined ? undefined : await serve(metrics, metricsPort);
    const onEvent = (event: NodeEvent): void => {
      if (json) frame.io.stdout.write(documentOf(`${JSON.stringify(event)}\n`));
      else frame.print("stdout", [`${event.time.toISOString()} ${event.node} ${event.reason}: ${event.message}`]);
    };
    // Its messages are read on other machines, where this one's way to the cluster leads nowhere.
    const typed = (...words: string[]): string => commandLine(["computectl", ...words]);
    const kubectl = (...words: string[]): string => commandLine(["kubectl", "-n", cluster.namespace, ...words]);
    frame.runUntilInterrupt();
    try {
      await watchSite({ ...site, typed, kubectl }, { hostsPerHour: usualHostsPerHour, ...options, metrics, onEvent });
    } finally {
      server?.close().closeAllConnections();
    }
    return { exitCode: 0 };
  };
  return clusterCommand(frame, "watch", work, "hypervisors")
    .description("keep running: drain cordoned hypervisors, and fence and evacuate dead ones")
    .option(
      "--hosts-per-hour <number>",
      `the most hosts that are evacuated in an hour; ${usualHostsPerHour} by default`,
      positiveNumber,
    )
    .option("--metrics-port <port>", "serve /metrics and /healthz there", portNumber)
    .option("--dry-run", "only report what would be done")
    .option("--json", "print each event as a line of JSON");
}
