// Three bridges on the host "control", which has no route out. Every address is from a range for documentation.
import { control, type Host } from "./host";
import { run } from "./shell";

export const migrationNetwork = "198.51.100.128/25";
export const migrationNetwork6 = "2001:db8:1::/64";
export const serviceNetwork = "198.51.100.0/25";
export const podNetwork = "203.0.113.0/24";

/** eth0, eth1, and eth2 for the guests' tunnels, which gets its address from Open vSwitch. */
const links = [0, 1, 2];

function addAddresses(host: Host, [first, second]: [string, string]): Promise<string> {
  return host.sh(`
    sysctl -w net.ipv6.conf.all.keep_addr_on_down=1
    ip address add ${host.address}/24 dev ${first}
    ip address add ${host.address6}/64 dev ${first} nodad
    ip address add ${host.secondAddress}/25 dev ${second}
    ip address add ${host.secondAddress6}/64 dev ${second} nodad
    for link in lo ${first} ${second}; do ip link set $link up; done`);
}

/** Fixed, so that a bridge does not borrow a port's, and neighbours still know a host after its reboot. */
function macAddress(host: Host, link: number): string {
  return `02:00:00:00:0${link}:${host.number.toString().padStart(2, "0")}`;
}

export async function createBridges(): Promise<void> {
  for (const link of links) {
    await control.sh(`ip link add br${link} address ${macAddress(control, link)} up type bridge mcast_snooping 0`);
  }
  await addAddresses(control, ["br0", "br1"]);
  // It is every host's gateway to the pods.
  await control.sh("sysctl -w net.ipv4.ip_forward=1");
}

export async function plugIn(host: Host): Promise<void> {
  for (const link of links) {
    const port = `${host.name}-${link}`;
    const peer = ["name", `eth${link}`, "address", macAddress(host, link), "netns", host.pid];
    await run([...control.networkPrefix, "ip", "link", "add", port, "type", "veth", "peer", ...peer]);
    await control.sh(`ip link set ${port} master br${link} up`);
  }
  await addAddresses(host, ["eth0", "eth1"]);
  await host.sh(`ip link set eth2 up; ip route add default via ${control.address}`);
}

/** A link may be gone already, since a scenario and a BMC can both cut the power. */
export async function unplug(host: Host): Promise<void> {
  const ports = links.map((link) => `${host.name}-${link}`).join(" ");
  await control.sh(`for port in ${ports}; do ip link delete $port || [[ -z $(ip link show $port) ]]; done`);
}

const linkStates = { up: "master br1 up", down: "down", partitioned: "nomaster" };

/** Acts on the switch's side of a host's eth1. A partitioned host keeps its carrier but hears nobody. */
export async function setSecondLink(host: Host, state: keyof typeof linkStates): Promise<void> {
  await control.sh(`ip link set ${host.name}-1 ${linkStates[state]}`);
}

const traffic = {
  Kubernetes: ["--protocol tcp --dport 6443", "--protocol tcp --sport 10250"],
  RabbitMQ: ["--protocol tcp --dport 5672"],
  everything: ["--out-interface eth0", "--out-interface eth1"],
};

/** Drops what a host and its pods send there, until `reconnect` or a reboot. This chain sees past a Service's address. */
export async function cutOff(host: Host, ...from: (keyof typeof traffic)[]): Promise<void> {
  for (const match of from.flatMap((peer) => traffic[peer])) {
    await host.sh(`iptables --table mangle --append POSTROUTING ${match} --jump DROP`);
  }
}

export async function reconnect(host: Host): Promise<void> {
  await host.sh("iptables --table mangle --flush POSTROUTING");
}
