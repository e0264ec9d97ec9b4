import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { publishCeph, startCeph } from "./cloud/ceph";
import { createCgroups, removeCgroups } from "./machine/cgroups";
import { bootControlHost, startCertManager, startKubernetes } from "./cloud/kubernetes";
import { startDatabases } from "./cloud/databases";
import { control, services } from "./machine/host";
import { imageFolder, imageStore } from "./build/image-store";
import { node1, node2, nodes } from "./machine/node";
import { bootServicesHost, rabbitmq, startOpenStack } from "./cloud/openstack";
import { logDirectory, stateDirectory } from "./machine/paths";
import { prepareMachine } from "./build/prerequisites";
import { step } from "./machine/progress";
import { debianRoot, openstackEnvironment } from "./build/roots";
import { run } from "./machine/shell";

const readyMarker = join(stateDirectory, "ready");

export function labIsUp(): boolean {
  return existsSync(readyMarker) && [control, services, ...nodes].every((host) => host.running);
}

/** Fetches and builds what the lab is made of, and starts nothing. */
export async function installLab(): Promise<void> {
  await prepareMachine();
  await together(imageStore(), imageFolder("otherLibvirt"), debianRoot("services"), openstackEnvironment());
}

/** Everything that the product expects to find, and nothing of the product. */
export async function startLab(): Promise<void> {
  await installLab();
  await removeLab();
  await rm(logDirectory, { recursive: true, force: true });
  await mkdir(stateDirectory, { recursive: true });
  await createCgroups();
  await bootControlHost();
  await bootServicesHost();

  const kubernetes = step("start Kubernetes", startKubernetes);
  await together(
    kubernetes.then(() => step("start cert-manager", startCertManager)),
    together(kubernetes, ...nodes.map((node) => node.create())).then(() => step("boot the nodes", bootNodes)),
    together(kubernetes, step("start Ceph", startCeph)).then(publishCeph),
    together(kubernetes, rabbitmq.start(), step("start MariaDB", startDatabases)).then(() =>
      step("start OpenStack", startOpenStack),
    ),
  );
  await writeFile(readyMarker, "");
}

/** Mounts, links and namespaces need no work: each goes with the last process of its host. */
export async function removeLab(): Promise<void> {
  await removeCgroups();
  await run(["rm", "--recursive", "--force", "--one-file-system", stateDirectory]);
}

/** node3 is left for a scenario to enlist. */
async function bootNodes(): Promise<void> {
  await together(...nodes.map((node) => node.boot()));
  for (const node of nodes) await node.label({ openvswitch: "enabled" });
  for (const node of [node1, node2]) {
    await node.label({ "openstack-compute-node": "enabled", "openstack-control-plane": "enabled" });
  }
}

/** Like Promise.all, but a failure waits for the other work, so that none of it runs on into the teardown. */
async function together(...work: Promise<unknown>[]): Promise<void> {
  await Promise.allSettled(work);
  await Promise.all(work);
}
