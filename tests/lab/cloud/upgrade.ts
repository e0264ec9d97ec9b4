// The control plane's own upgrade. As in a chart's, the schemas grow first, and then one service after another is
// replaced while requests go on.
import type { Release } from "../../../lib/settings/releases";
import { waitFor } from "../../support/wait";
import { openstackEnvironment } from "../build/openstack";
import type { Daemon } from "../machine/daemon";
import { services } from "../machine/host";
import { step } from "../machine/progress";
import { run } from "../machine/shell";
import { cephBackend } from "./cinder";
import { consoleProxy } from "./console-proxy";
import { backend } from "./neutron";
import { cinderScheduler, novaConductor, novaScheduler, rabbitmqctl, reload } from "./openstack";
import { rpcServer } from "./ovs";

export async function upgradeControlPlane(release: Release): Promise<void> {
  // The host's PATH and uwsgi.ini prefer this folder, so each daemon is of the new release from its next start.
  await run(["cp", "--archive", "--link", await openstackEnvironment(release), services.file("/opt/next-release")]);
  await step("upgrade the databases", () => services.sh("bash /opt/upgrade.sh"));
  await step("replace the control plane's services", async () => {
    for (const api of ["keystone-api", "placement-api", "glance-api", "barbican-api", "neutron-server"] as const) {
      await reload(api);
    }
    for (const daemon of [...(backend.name === "ovs" ? [rpcServer] : []), cephBackend, consoleProxy]) {
      await daemon.restart();
    }
    await replace(cinderScheduler, "cinder-scheduler");
    await reload("cinder-api");
    await restartNova();
  });
}

/** While no scheduler runs, RabbitMQ drops its fanout exchange, and a build that reports there ends in ERROR. */
function replace(daemon: Daemon, topic: string): Promise<void> {
  const bothListen = async (): Promise<boolean> =>
    (await services.sh(`${rabbitmqctl} list_queues --quiet --vhost nova name consumers`))
      .split("\n")
      .includes(`${topic}\t2`);
  return daemon.replace(() => waitFor(`a second consumer of ${topic}`, bothListen, 180, 1));
}

/** The API comes last, so that it asks nothing new of an old conductor. */
export async function restartNova(): Promise<void> {
  await replace(novaConductor, "conductor");
  await replace(novaScheduler, "scheduler");
  await reload("nova-api");
}
