import { type Field, ifReadable } from "./field";
import type { Inspection } from "./policy";
import type { Resource } from "./resource";

export interface Pod {
  template: Field;
  spec: Field;
}

export interface Container {
  /** Absent when it is not known, and then no grant applies. */
  name?: string;
  field: Field;
}

const TEMPLATE = ["spec", "template"];
const TEMPLATE_BY_KIND = new Map([
  ["Pod", []],
  ["PodTemplate", ["template"]],
  ["ReplicationController", TEMPLATE],
  ["ReplicaSet", TEMPLATE],
  ["Deployment", TEMPLATE],
  ["StatefulSet", TEMPLATE],
  ["DaemonSet", TEMPLATE],
  ["Job", TEMPLATE],
  ["CronJob", ["spec", "jobTemplate", ...TEMPLATE]],
]);

export const podKinds = [...TEMPLATE_BY_KIND.keys()];

/** The pod that an object is or makes. A custom kind counts if it keeps a pod template where a built-in one does. */
export function podOf({ kind, group, root, isPatch }: Resource): Pod | undefined {
  const usual = TEMPLATE_BY_KIND.get(kind);
  // A patch may change a pod without showing a container.
  const holdsPod = (path: string[]): boolean => root.has(...path, "spec", ...(isPatch ? [] : ["containers"]));
  // Custom groups have a dot, and their Job or Deployment need have nothing to do with pods.
  const path = usual && !group.includes(".") ? usual : [usual ?? TEMPLATE, TEMPLATE].find(holdsPod);
  return path && { template: root.get(...path), spec: root.get(...path, "spec") };
}

/** Init, regular and ephemeral containers. One that cannot be read is reported and left out. */
export function containersOf({ spec }: Pod, { attempt }: Inspection, check: string): Container[] {
  const containers: Container[] = [];
  for (const list of ["initContainers", "containers", "ephemeralContainers"]) {
    attempt(check, () => {
      for (const field of spec.get(list).items()) {
        attempt(check, () => {
          const nameField = field.get("name");
          const name = ifReadable(() => nameField.text());
          containers.push({ name: name === "" ? undefined : name, field });
        });
      }
    });
  }
  return containers;
}

/** Calls `inspect` for each container of the object's pod, if it has one, each on its own. */
export function eachContainer(
  inspection: Inspection,
  check: string,
  inspect: (container: Container, pod: Pod) => void,
): void {
  const pod = podOf(inspection.resource);
  if (!pod) return;
  for (const container of containersOf(pod, inspection, check)) {
    inspection.attempt(check, () => inspect(container, pod));
  }
}
