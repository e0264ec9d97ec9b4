import { imageFor } from "../../lib/settings/images";
import { accessFor } from "../../lib/workload/access";
import { confined, onHostNetwork, script } from "../../lib/workload/containers";
import { daemonSet, type Pod } from "../../lib/workload/daemon-set";
import type { Manifest } from "../../lib/workload/manifest";
import { credentialFiles, incomingFiles, memory } from "../../lib/workload/mounts";
import {
  type Gate,
  gateContainer,
  gateFor,
  gateRules,
  gateScripts,
  scriptsOf,
  snapshot,
} from "../../lib/workload/snapshot";
import { keepalivedFiles } from "./conf";
import { gateImage, keepalivedDaemon, keepalivedImage } from "./daemon";
import type { KeepalivedSettings } from "./schema";
import { termsAnnotation, termsOf } from "./terms";

export function keepalivedManifests(settings: KeepalivedSettings): Manifest[] {
  const { namespace, images, keepalived } = settings;
  const gate = keepalived.waitForNetworkAgent ? gateFor(settings) : { services: [] };
  return [
    daemonSet({
      daemon: keepalivedDaemon,
      namespace,
      images,
      settings: keepalived,
      path: ["keepalived"],
      annotations: { [termsAnnotation]: JSON.stringify(termsOf(keepalived.instances)) },
      needs: accessFor(keepalivedDaemon, namespace, gateRules(gate)),
      pod: keepalivedPod(settings, gate),
    }),
  ];
}

function keepalivedPod({ namespace, images, keepalived }: KeepalivedSettings, gate: Gate): Pod {
  const { instances, waitSeconds } = keepalived;
  const owner = { name: keepalivedDaemon.name, namespace };
  const scripts = scriptsOf(keepalivedDaemon, namespace, __dirname, gate.agent ? gateScripts : []);
  const files = {
    ...keepalivedFiles(instances),
    ...(gate.agent && { "settings.json": JSON.stringify({ namespace, waitSeconds, gate }) }),
  };
  const passwords = Object.entries(instances).flatMap(([name, { password }]) =>
    password ? [[name, password] as const] : [],
  );
  return {
    nodeSelector: keepalived.nodeSelector,
    tolerations: keepalived.tolerations,
    ...onHostNetwork,
    // keepalived's image may have no Python, which waiting for the agent needs.
    initContainers: [
      gateContainer(
        imageFor(gate.agent ? gateImage : keepalivedImage, images),
        incomingFiles(owner, scripts, files),
        gate,
        // The agents may reach their control plane through these addresses.
        "--unless-outage",
      ),
    ],
    containers: [
      {
        name: "keepalived",
        image: imageFor(keepalivedImage, images),
        command: script("run-keepalived.sh", String(waitSeconds)),
        resources: keepalived.resources,
        securityContext: confined(0, 0, ["NET_ADMIN", "NET_RAW", "SETGID"]),
        // It only hurries the first readiness, and restarts nothing: each of the script's waits has its own deadline.
        startupProbe: { ...probe("started"), periodSeconds: 1, failureThreshold: 1_000_000 },
        // Each probe costs the node a run of runc. No failover waits for one.
        readinessProbe: { ...probe("ready"), periodSeconds: 10, failureThreshold: 1 },
        mounts: [
          snapshot,
          memory("run", "/run"),
          ...credentialFiles(owner, "passwords", Object.fromEntries(passwords)),
        ],
      },
    ],
  };
}

function probe(question: "started" | "ready"): object {
  return { exec: { command: script("probe.sh", question) }, timeoutSeconds: 5 };
}
