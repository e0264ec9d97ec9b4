// What is kept of each object in a list. Thousands of whole nodes and pods would take a gigabyte.
import type { KubernetesObject, V1ContainerStatus, V1ControllerRevision, V1Node, V1Pod } from "@kubernetes/client-node";

export function withoutManagedFields<T extends KubernetesObject>(object: T): T {
  delete object.metadata?.managedFields;
  return object;
}

export function withoutTemplate(revision: V1ControllerRevision): V1ControllerRevision {
  delete revision.data;
  return withoutManagedFields(revision);
}

export function slimNode(node: V1Node): V1Node {
  delete node.status?.images;
  return withoutManagedFields(node);
}

/** A pod keeps its whole spec, but shares the large parts with every pod that has the same. So nobody may change them. */
export function podSlimmer(): (pod: V1Pod) => V1Pod {
  const known = new Map<string, unknown>();
  function shared<T>(part: T): T {
    const text = JSON.stringify(part);
    if (!known.has(text)) known.set(text, part);
    return known.get(text) as T;
  }

  return (pod) => {
    const { spec, status } = pod;
    for (const key of ["initContainers", "containers", "volumes", "tolerations"] as const) {
      if (spec?.[key]) Object.assign(spec, { [key]: shared(spec[key]) });
    }
    const containers: V1ContainerStatus[] = [
      status?.initContainerStatuses ?? [],
      status?.containerStatuses ?? [],
    ].flat();
    for (const container of containers) delete container.volumeMounts;
    return withoutManagedFields(pod);
  };
}
