// The nodes' BMCs. They listen on the network of the host "control", so they answer while a node is cut off or dead.
import assert from "node:assert/strict";
import { appendFile, readFile } from "node:fs/promises";
import { join } from "node:path";
import { bmcLabel } from "../../../lib/settings/bmc";
import { waitFor } from "../../support/wait";
import { kubectl, setSecret } from "../cloud/kubectl";
import { BmcEmulator, type Protocol } from "../machine/bmc";
import { cgroupsOf, inCgroups } from "../machine/cgroups";
import { control } from "../machine/host";
import { type Node, node2, nodes } from "../machine/node";
import { logDirectory, stateDirectory } from "../machine/paths";
import { run } from "../machine/shell";

export const bmcLogin = { username: "fencer", password: "lab-bmc-Xk29fq" };

const secret = "compute-bmcs";
const pattern = "{node}-bmc.lab.test";

/** The stack's setting `bmc`. */
export function bmcSettings(protocol: Protocol): { protocol: Protocol; host: string; secret: string } {
  return { protocol, host: pattern, secret };
}

export function bmcAddress(node: Node): string {
  return `192.0.2.${100 + node.number}`;
}

export function bmcOf({ name }: Node): BmcEmulator {
  return new BmcEmulator(join(stateDirectory, `${name}-bmc`), join(logDirectory, `${name}-bmc.log`));
}

/** Starts the BMCs or ends their faults, makes their Secret, and labels the Nodes. node2 goes by the pattern. */
export async function connectBmcs(): Promise<void> {
  await setSecret(secret, { ...bmcLogin, "ca.crt": await readFile(control.file("/pki/ca.crt"), "utf8") });
  await Promise.all(
    nodes.map(async (node) => {
      await (bmcOf(node).running ? bmcOf(node).reset() : start(node));
      await node.label({ [bmcLabel]: node === node2 ? null : bmcAddress(node) });
    }),
  );
}

/** Has a Node name the BMC of another. */
export function pointAt(node: Node, other: Node): Promise<void> {
  return node.label({ [bmcLabel]: bmcAddress(other) });
}

async function start(node: Node): Promise<void> {
  const [address, name] = [bmcAddress(node), pattern.replace("{node}", node.name)];
  const uuid = await node.systemUuid();
  assert.equal(await kubectl(["get", "node", node.name, "--output=jsonpath={.status.nodeInfo.systemUUID}"]), uuid);
  await appendFile(control.file("/etc/hosts"), `${address} ${name}\n`);
  await control.sh(`
    ip address replace ${address}/32 dev br0
    cd /pki
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 365 -CA ca.crt -CAkey ca.key \
      -subj /CN=${name} -keyout ${name}.key -out ${name}.crt \
      -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:${name},IP:${address}`);
  const read = (extension: string): Promise<string> => readFile(control.file(`/pki/${name}.${extension}`), "utf8");
  const script = join(__dirname, "../machine/switch-power.ts");
  const switchPower = [process.execPath, "--require", require.resolve("tsx/cjs"), script, node.name];

  await bmcOf(node).start(
    {
      ...bmcLogin,
      address,
      ports: { redfish: 443, ipmi: 623 },
      tls: { cert: await read("crt"), key: await read("key") },
      uuid,
      // They go only once the node's last process has.
      powerSigns: cgroupsOf(node.name),
      switches: { off: [...switchPower, "off"], on: [...switchPower, "on"] },
    },
    (command) => inCgroups("bmcs", [...control.networkPrefix, ...command]),
  );
  await waitFor(`the lab's DNS to know ${name}`, () => run(control.withNetwork(["getent", "ahostsv4", name])));
}
