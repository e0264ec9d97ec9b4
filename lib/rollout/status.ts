// What a container says is wrong with it. lib/workload/scripts/pod.py writes this.
import type { V1Pod } from "@kubernetes/client-node";
import { z } from "zod";
import type { Client } from "../kube/client";
import { splitStatus } from "../kube/pods";

const awaited = z.object({ kind: z.string(), name: z.string() });
const report = z.object({
  state: z.enum(["waiting", "cannot-start", "unready"]),
  awaited: awaited.nullish(),
  /** `local` lasts until the node or its settings change, and `remote` is another service's. Without it, time may tell. */
  fault: z.enum(["local", "remote"]).nullish(),
});

/** `kind` is one of `Awaited` in pod.py. */
export type Awaited = z.output<typeof awaited>;

export interface Status extends z.output<typeof report> {
  text: string;
}

export function statusIn(output: string): Status {
  const { text, data } = splitStatus(output);
  return { text, ...(report.safeParse(data).data ?? { state: "unready" }) };
}

/** A running container's status or else its readiness probe, run afresh: Kubernetes' last event may be minutes old. */
export async function askStatus(client: Pick<Client, "exec">, pod: V1Pod, container: string): Promise<Status> {
  const probe = pod.spec?.containers.find(({ name }) => name === container)?.readinessProbe;
  if (probe?.tcpSocket) return { state: "unready", text: `nothing listens on its port ${probe.tcpSocket.port}` };
  // What a probe prints when it passes is no problem to report.
  const run = `said=$(timeout 10 "$@" 2>&1)
    case $? in 0) ;; 124) echo "its probe gets no answer in 10 s" ;; *) echo "$said" ;; esac`;
  const script = `if [[ -s /termination-log ]]; then cat /termination-log; else ${run}; fi`;
  return statusIn(
    await client.exec(pod, container, ["bash", "-c", script, "probe", ...(probe?.exec?.command ?? ["true"])]),
  );
}
