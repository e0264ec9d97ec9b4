// Usage: npx tsx tests/released/save.ts VERSION. Deploys that folder's stack file with this checkout, and saves the state.
import { copyFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { runMain } from "../../tools/run-main";
import { cluster, startCluster, stopCluster } from "../support/cluster";
import { anyCluster, clusterId, releases, stackOf } from "../support/release";

/** These name the folders of whoever ran the program, and the engine needs none of them. */
const local = ["sourcePosition", "stackTrace", "plugins", "metadata"];

async function save(release: string): Promise<void> {
  const stack = await stackOf(release);
  await stack.up();
  const exported = (await stack.export()).replaceAll(await clusterId(), anyCluster);
  const state = JSON.parse(exported.replaceAll(cluster.env.KUBECONFIG, "kubeconfig"));
  const { deployment } = state;
  for (const part of [deployment, deployment.manifest, ...deployment.resources]) {
    for (const key of local) Reflect.deleteProperty(part, key);
  }
  await writeFile(join(releases, release, "state.json"), `${JSON.stringify(state)}\n`, { flag: "wx" });
  await copyFile(stack.file, join(releases, release, "Pulumi.released.yaml"));
  await stack.remove();
}

runMain(async () => {
  const [release] = process.argv.slice(2);
  if (!release) throw new Error("Give the version of the release to save.");
  await startCluster();
  await save(release).finally(stopCluster);
});
