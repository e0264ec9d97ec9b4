import { Daemon } from "../machine/daemon";
import { services } from "../machine/host";
import { apply, setSecret } from "./kubectl";
import { words } from "../machine/shell";

export const cephKeySecret = "cinder-volume-rbd-keyring";

const monitor = new Daemon(services, "ceph-mon", words("ceph-mon -d -i a"));
const manager = new Daemon(services, "ceph-mgr", words("ceph-mgr -d -i a"));
const storage = new Daemon(services, "ceph-osd", words("ceph-osd -d -i 0"));

export async function startCeph(): Promise<void> {
  await services.sh("bash /opt/ceph.sh monitor");
  await monitor.start();
  await services.sh("bash /opt/ceph.sh storage");
  await Promise.all([manager.start(), storage.start()]);
  await services.sh("bash /opt/ceph.sh pools");
}

/** Gives the cluster what a Ceph client needs, under Atmosphere's names. */
export async function publishCeph(): Promise<void> {
  const data = { "ceph.conf": `[global]\nmon_host = ${services.address}\n` };
  await apply({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "ceph-etc" }, data });
  await rotateCephKey();
}

/** Gives client.cinder a new key, in Ceph and for Cinder, and returns it. The key before it stops working. */
export async function changeCephKey(): Promise<string> {
  const key = await services.sh("ceph-authtool --gen-print-key");
  // nova writes to Glance's pool when it takes a snapshot.
  const pools = ["vms", "volumes", "images"].map((pool) => `profile rbd pool=${pool}`);
  const capabilities = `caps mon = "profile rbd"\ncaps osd = "${pools.join(", ")}"`;
  const keyring = `[client.cinder]\nkey = ${key}\n${capabilities}\n`;
  await services.run(words("ceph auth import -i -"), keyring);
  await services.write("/etc/ceph/ceph.client.cinder.keyring", keyring);
  return key;
}

/** The same, and puts the key in its Secret. */
export async function rotateCephKey(): Promise<string> {
  const key = await changeCephKey();
  await setSecret(cephKeySecret, { key });
  return key;
}
