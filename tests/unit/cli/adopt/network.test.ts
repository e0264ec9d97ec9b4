import assert from "node:assert/strict";
import { addEnv, adopt, cluster, libvirtPod, named, novaPod, setScript } from "../../../support/adopt";

describe("computectl adopt, with networks", () => {
  const consoleScript = (kind, link) => `console_kind="${kind}"
if [ "\${console_kind}" == "novnc" ] ; then
    client_interface="${link}"
elif [ "\${console_kind}" == "spice" ] ; then
    client_interface="eth0"
fi`;

  it("asks to settle consoles on another interface than nova's, for the kind of console in use", async () => {
    const subjects = async (kind, link) => {
      const objects = cluster();
      setScript(objects, "nova-console-compute-init.sh", consoleScript(kind, link));
      return (await adopt(objects)).subjects;
    };

    assert.deepEqual(await subjects("novnc", "bond0.30"), ["The address for consoles, on the interface bond0.30"]);
    assert.deepEqual([await subjects("novnc", "eth0"), await subjects("spice", "bond0.30")], [[], []]);
  });

  it("takes the interface on which libvirtd listens for migrations, unless nova names another", async () => {
    const objects = cluster({ libvirtd: 'listen_addr = "${LISTEN_IP_ADDRESS}"' });
    const { data } = named(objects, "ConfigMap", "libvirt-libvirt-default-bin");
    data["init-dynamic-options.sh"] = `LISTEN_INTERFACE="ens3"\n${data["init-dynamic-options.sh"]}`;
    assert.deepEqual((await adopt(objects)).subjects, ["The address for libvirtd, on the interface ens3"]);

    const name = 'echo "[DEFAULT]\\nhost = $(hostname -f)" > /tmp/pod-shared/nova-compute-fqdn.conf';
    setScript(
      objects,
      "nova-compute-init.sh",
      `migration_interface=""\nhypervisor_network_cidr="10.1.0.0/16"\n${name}`,
    );
    const { settings, subjects } = await adopt(objects);

    assert.deepEqual(subjects, []);
    assert.deepEqual(settings.network, {
      backend: "ovs",
      agent: { wait: true },
      address: { cidr: "10.1.0.0/16" },
      migration: { interface: "ens3" },
      consoleProxies: [],
    });
  });

  it("keeps an address that nova.conf spells out, unless the start script lays its own over it", async () => {
    const objects = cluster({ nova: "[DEFAULT]\nmy_ip = 2001:db8::7" });
    assert.deepEqual((await adopt(objects)).settings.network.address, { interface: "eth0" });

    setScript(objects, "nova-compute.sh", "exec nova-compute --config-file=/etc/nova/nova.conf");
    assert.deepEqual((await adopt(objects)).settings.network.address, { cidr: "2001:db8::7/128" });
  });

  describe("and an Open vSwitch that is not the chart's", () => {
    function foreign(awaited: object[], nova = "[os_vif_ovs]\novsdb_connection = unix:/run/openvswitch/db.sock") {
      const objects = cluster({ family: "openstack-helm", libvirtd: "listen_tls = 1", nova });
      addEnv(libvirtPod(objects).initContainers[0], { API_ISSUER_NAME: "a", VNC_ISSUER_NAME: "b" });
      for (const pod of [libvirtPod(objects), novaPod(objects)]) {
        addEnv(pod.initContainers[0], { DEPENDENCY_POD_JSON: JSON.stringify(awaited) });
      }
      return adopt(objects);
    }

    it("mounts its socket, and waits for nobody", async () => {
      const { settings, manifests, subjects } = await foreign([]);

      assert.deepEqual([subjects, settings.network.backend, settings.network.agent.wait], [[], "ovs", false]);
      const pod = manifests.find(
        ({ kind, metadata }) => kind === "DaemonSet" && metadata.name === "compute-nova-default",
      );
      assert.match(JSON.stringify(pod), /"mountPath":"\/run\/openvswitch"/);
    });

    it("waits for the agent that the chart waits for", async () => {
      const { settings } = await foreign([{ labels: { app: "ovs" }, namespace: "kube-system", requireSameNode: true }]);

      const { selector, namespace } = settings.network.agent;
      assert.deepEqual([selector, namespace], [{ app: "ovs" }, "kube-system"]);
    });

    it("asks where nothing shows one", async () => {
      assert.deepEqual((await foreign([], "")).subjects, ["network.backend"]);
    });
  });
});
