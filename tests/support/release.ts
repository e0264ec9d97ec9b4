// A folder of tests/released holds a stack as its release left it: the stack file, the grants and the state.
import { copyFile } from "node:fs/promises";
import { join } from "node:path";
import { checkout } from "../../tools/scratch-project";
import { cluster } from "./cluster";
import { operatorDefinitions } from "./metrics";
import { Stack } from "./stack";

export const releases = join(checkout, "tests/released");

/** Stands in a saved state for the one thing that no later cluster shares with it. */
export const anyCluster = "00000000-0000-4000-8000-000000000000";

export async function clusterId(): Promise<string> {
  return String((await cluster.get("default", "namespace/kube-system"))?.metadata?.uid);
}

/** The release's stack with no state yet, and a cluster that has what it refers to. */
export async function stackOf(release: string): Promise<Stack> {
  await cluster.apply(operatorDefinitions);
  await cluster.kubectl("wait", "--for=condition=Established", "--all", "customresourcedefinitions");
  const stack = await Stack.create({
    name: "released",
    env: cluster.env,
    grants: join(releases, release, "grants.json"),
  });
  await copyFile(join(releases, release, "Pulumi.released.yaml"), stack.file);
  return stack;
}
