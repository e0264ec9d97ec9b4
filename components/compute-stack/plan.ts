import type { V1DaemonSet } from "@kubernetes/client-node";
import type { Reader } from "../../lib/kube/reader";
import type { Manifest } from "../../lib/workload/manifest";
import type { Finding } from "./finding";
import { render } from "./render";
import type { Settings } from "./schema";

/** What the stack would apply. The checks take names, references and selectors from here, and keep no list of them. */
export interface Plan {
  settings: Settings;
  manifests: Manifest[];
  daemonSets: V1DaemonSet[];
}

export interface Check {
  /** Completes "Not checked: ...". */
  what: string;
  run(reader: Reader): Promise<Finding[]>;
}

export function planOf(settings: Settings): Plan {
  const manifests = render(settings);
  const daemonSets = manifests.filter(({ kind }) => kind === "DaemonSet") as unknown as V1DaemonSet[];
  return { settings, manifests, daemonSets };
}
