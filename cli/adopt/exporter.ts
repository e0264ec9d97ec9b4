// The chart's exporter is a sidecar of libvirt's pod. The stack's has a pod of its own, which gets its values.
import type { V1Container } from "@kubernetes/client-node";
import type { Cloud } from "./cloud";
import type { Daemon } from "./daemon";
import type { Draft } from "./draft";
import { differs, type Notes } from "./notes";
import { scrapeAnnotations } from "./pod/metadata";
import { exporterName } from "./pod/pod";
import { carriedVariables } from "./pod/variables";

const section = "monitoring.exporter";
const listenFlag = "--web.listen-address";

export function exporterOf(cloud: Cloud, libvirt: Daemon, notes: Notes): { image?: string; settings: Draft } {
  const exporter = libvirt.container(exporterName);
  if (!exporter) return { settings: { enabled: false } };
  const flags = flagsOf(exporter);
  // The flag tells inovex's exporter, which the stack runs, from the others.
  const isInovex = flags.has("--libvirt.uri");
  if (!isInovex) {
    const images = `The chart runs ${exporter.image ?? "another"}, and the stack inovex's`;
    notes.tell("The exporter's image", differs(`${images}, with other metrics`));
  }
  for (const flag of flags.keys()) {
    if (flag !== "--libvirt.uri" && flag !== listenFlag)
      notes.tell(`The exporter's flag ${flag}`, differs("The stack's exporter runs without it"));
  }
  return {
    image: isInovex ? exporter.image : undefined,
    settings: {
      enabled: true,
      port: portOf(exporter, flags.get(listenFlag), notes),
      resources: exporter.resources,
      priorityClassName: libvirt.pod.priorityClassName,
      env: carriedVariables({ cloud, section, taken: [] }, exporter, notes),
      podAnnotations: scrapeAnnotations(libvirt),
    },
  };
}

/** Each flag with what follows it, also where a shell's command line has them. */
function flagsOf({ command = [], args = [] }: V1Container): Map<string, string> {
  const words = [...command, ...args].flatMap((word) => word.match(/[^\s="']+/g) ?? []);
  return new Map(
    words.flatMap((word, index) => (/^--[a-z][a-z.-]*$/.test(word) ? [[word, words[index + 1] ?? ""]] : [])),
  );
}

function portOf({ env = [], ports = [] }: V1Container, address: string | undefined, notes: Notes): number | undefined {
  const filledIn = address?.replace(
    /\$[({]?(\w+)[)}]?/g,
    (_, name) => env.findLast((one) => one.name === name)?.value ?? "",
  );
  const port = Number(/:(\d+)$/.exec(filledIn ?? "")?.[1] ?? ports[0]?.containerPort);
  if (!Number.isNaN(port)) return port;
  if (address !== undefined)
    notes.tell(`The exporter's flag ${listenFlag}`, differs(`It names no port, so ${section}.port has its default`));
  return undefined;
}
