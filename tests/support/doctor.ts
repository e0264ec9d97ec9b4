import { type Diagnosis, examine } from "../../cli/doctor/examine";
import type { FakeCluster } from "./fake-cluster";

/** The doctor's findings, for an operator who has no OpenStack credentials. */
export function examined(cluster: FakeCluster): Promise<Diagnosis> {
  return examine({
    client: cluster,
    deployed: cluster.deployed,
    typed: (...words) => ["computectl", ...words].join(" "),
    kubectl: (...words) => ["kubectl", ...words].join(" "),
    openCloud: () => Promise.reject(new Error("no credentials")),
    report: () => undefined,
    signal: new AbortController().signal,
  });
}
