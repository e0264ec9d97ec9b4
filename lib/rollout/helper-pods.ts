// The pods that the rollout makes itself, which end at once.
import { randomBytes } from "node:crypto";
import type { V1Container, V1ContainerStatus, V1Pod, V1PodSpec } from "@kubernetes/client-node";
import { mapAtOnce } from "../at-once";
import { guardPodApp } from "../guard";
import { isRefusal } from "../http/refusal";
import type { Client } from "../kube/client";
import { labels, product } from "../labels";
import { until } from "../wait";
import { daemonSetOf, type Member, ownerOf } from "./fleet";
import { checkSkip, type NodeContext, type NodeResult, patienceOn } from "./node-context";

const app = "image-pull";
const nobody = 65534;

/** The kubelet gets to these only once it has the image. */
const afterPull = ["CreateContainerConfigError", "CreateContainerError", "RunContainerError", "CrashLoopBackOff"];
const hopelessReasons = ["InvalidImageName", "ErrImageNeverPull"];
/** A registry's answers that no second try changes, as containerd and CRI-O pass them on. */
const hopelessAnswers =
  /not found|NotFound|manifest unknown|name unknown|no match for platform|no image found|denied|unauthorized|authentication required|authorization failed|403 Forbidden/i;

/** A node pulls a pod's new images while the old pod still runs, so that a wrong image stops no daemon. */
export async function pullImages(context: NodeContext, members: Member[]): Promise<NodeResult> {
  const { client, fleet } = context;
  for (const member of members.filter(({ outdated }) => outdated)) {
    // A run that was killed may have left one.
    const leftOver = fleet.podsOn(member.node).filter((pod) => ownerOf(pod) === member.pod.metadata?.uid);
    for (const pod of leftOver) await client.deletePod(pod).catch(() => undefined);

    const template = daemonSetOf(fleet, member)?.spec?.template.spec;
    const present = containersIn(member.pod.spec).map(({ image }) => image);
    const wanted = containersIn(template).filter(
      (one) => one.imagePullPolicy === "Always" || !present.includes(one.image),
    );
    if (!template || wanted.length === 0) continue;
    const result = await pullWith(context, member, pullerOf(member, template, wanted));
    if (result.skipReason) return result;
  }
  return {};
}

async function pullWith(context: NodeContext, member: Member, puller: V1Pod): Promise<NodeResult> {
  const { client, fleet, warn } = context;
  const goOn = (why: string): NodeResult => {
    warn(`New images are not pulled ahead, so a wrong one would stop a daemon: ${why}`);
    return {};
  };
  let isMade = false;

  const attempt = async (): Promise<(NodeResult & { failure?: string }) | string> => {
    const skip = await checkSkip(fleet, member);
    if (skip.skipReason) return skip;
    try {
      if (!isMade) await client.createPod(puller);
      isMade = true;
    } catch (error) {
      // Refused by a quota or an admission policy.
      if (![400, 403, 422].some((status) => isRefusal(error, status))) throw error;
      return goOn((error as Error).message.replaceAll(puller.metadata?.name ?? "", app));
    }
    const { status } = fleet.podsOn(member.node).find(({ metadata }) => metadata?.name === puller.metadata?.name) ?? {};
    if (status?.phase === "Failed" && status.reason)
      return goOn(`node ${member.node} says "${status.message ?? status.reason}"`);

    for (const { name, image = "" } of puller.spec?.containers ?? []) {
      const container = status?.containerStatuses?.find((one) => one.name === name);
      if (container && isPulled(container)) continue;
      const { reason = "", message = "" } = container?.state?.waiting ?? {};
      if (hopelessReasons.includes(reason) || hopelessAnswers.test(message.replaceAll(image, "")))
        return { failure: `it cannot pull ${image}, and its pods run as before: ${message}` };
      return `pulling ${image}${message && `: ${message}`}`;
    }
    return {};
  };
  const { failure, ...result } = await until(patienceOn(context, member), attempt).finally(() =>
    isMade ? client.deletePod(puller).catch(() => undefined) : undefined,
  );
  if (failure) throw new Error(failure);
  return result;
}

function isPulled({ state }: V1ContainerStatus): boolean {
  if (state?.terminated) return state.terminated.reason !== "ContainerStatusUnknown";
  return state?.running !== undefined || afterPull.includes(state?.waiting?.reason ?? "");
}

function containersIn(spec: V1PodSpec | undefined): V1Container[] {
  return [...(spec?.initContainers ?? []), ...(spec?.containers ?? [])];
}

function pullerOf({ node, pod }: Member, template: V1PodSpec, wanted: V1Container[]): V1Pod {
  return {
    metadata: {
      name: `compute-${app}-${randomBytes(5).toString("hex")}`,
      labels: { [labels.partOf]: product, [labels.app]: app },
      // If this run is killed, it goes with the pod that it was to make way for.
      ownerReferences: [
        { apiVersion: "v1", kind: "Pod", name: pod.metadata?.name ?? "", uid: pod.metadata?.uid ?? "" },
      ],
    },
    spec: idleSpec(node, template, wanted),
  };
}

/** A pod that ends at once. It has no privilege and no mount, and it does not matter whether an image has the command. */
function idleSpec(node: string, template: V1PodSpec, wanted: V1Container[]): V1PodSpec {
  const { serviceAccountName, imagePullSecrets, tolerations, hostNetwork } = template;
  const policies = new Map(wanted.map(({ image, imagePullPolicy }) => [image, imagePullPolicy]));
  return {
    nodeName: node,
    serviceAccountName,
    imagePullSecrets,
    tolerations,
    // A hypervisor need have no network for pods.
    hostNetwork,
    restartPolicy: "Never",
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    terminationGracePeriodSeconds: 1,
    securityContext: {
      runAsUser: nobody,
      runAsGroup: nobody,
      runAsNonRoot: true,
      seccompProfile: { type: "RuntimeDefault" },
    },
    containers: [...policies].map(([image, imagePullPolicy], index) => ({
      name: `image-${index + 1}`,
      image,
      imagePullPolicy,
      command: ["true"],
      securityContext: {
        allowPrivilegeEscalation: false,
        readOnlyRootFilesystem: true,
        capabilities: { drop: ["ALL"] },
      },
    })),
  };
}

/** The drain guard of 0.2.0 left a finished pod for each hypervisor, of which Pulumi knows nothing. */
export async function deleteFinishedGuardPods(client: Client): Promise<void> {
  await mapAtOnce(8, await client.podsOf(guardPodApp), (pod) => client.deletePod(pod));
}
