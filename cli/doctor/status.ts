// What a container says is wrong with it.
import { z } from "zod";
import { splitStatus } from "../../lib/kube/pods";

const awaited = z.object({ kind: z.string(), name: z.string() });
const report = z.object({ state: z.enum(["waiting", "cannot-start", "unready"]), awaited: awaited.nullish() });

/** `kind` is one of `Awaited` in pod.py. */
export type Awaited = z.output<typeof awaited>;

export interface Status extends z.output<typeof report> {
  text: string;
}

export function statusIn(output: string): Status {
  const { text, data } = splitStatus(output);
  return { text, ...(report.safeParse(data).data ?? reportOfOlderPod(text)) };
}

const olderWaits = {
  selector: /no network agent \((\S+)\)/,
  pod: /the network agent (\S+)/,
  service: /Service (\S+)/,
  interface: /\binterface (\S+)/,
  certificate: /no valid certificate/,
  libvirt: /nothing listens on \S+libvirt-sock/,
};

/** The pods of release 0.1.0 have only their sentences, which can no longer change. */
function reportOfOlderPod(text: string): z.output<typeof report> {
  if (text.startsWith("Cannot start: ")) return { state: "cannot-start" };
  if (!/^(Waiting|Gave up after \d+ s): /.test(text)) return { state: "unready" };
  const [kind, pattern] = Object.entries(olderWaits).find(([, words]) => words.test(text)) ?? [];
  return { state: "waiting", awaited: kind ? { kind, name: pattern?.exec(text)?.[1] ?? "" } : undefined };
}
