import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { keepalivedConf } from "../../../lab/chart/objects";
import { adopt, cluster, vrrp } from "../../../support/adopt";

describe("computectl adopt, with keepalived", () => {
  it("speaks VRRP as the chart does", async () => {
    assert.deepEqual((await adopt(cluster())).settings.keepalived?.instances, {
      VI_1: {
        interface: "br-ex",
        routerId: 61,
        addresses: ["192.0.2.10/32"],
        peers: [],
        priority: 150,
        version: 2,
        advertSeconds: 1,
        password: { secret: "keepalived-password-1", key: "password" },
      },
    });
  });

  it("gives a command that copies each instance's own 8 characters", async () => {
    const second = keepalivedConf("br-2", "192.0.2.11", '"HUSH2"').replace("VI_1", "VI_2");
    const keepalived = (vrrp + second).replaceAll("\n", "\r\n");
    const kubectl = 'kubectl() { if [[ $3 == get ]]; then echo "$CONF"; else echo "$6=$(cat)"; fi; }';

    const { commands } = await adopt(cluster({ keepalived }));

    const output = execFileSync("bash", ["-c", [kubectl, ...commands].join("\n")], {
      env: { ...process.env, CONF: keepalived },
    });
    assert.equal(String(output), "keepalived-password-1=HUSH5678\nkeepalived-password-2=HUSH2\n");
  });

  it("keeps unicast and version 3, and names what the stack lacks", async () => {
    const keepalived = `global_defs { vrrp_version 3 }
        vrrp_script check { script "/bin/check HUSH" }
        vrrp_instance six ! a comment
        {
          interface eth1
          virtual_router_id 7
          use_vmac
          unicast_peer {
            2001:db8::1
          }
          unicast_peer {
            2001:db8::2
          }
          virtual_ipaddress { 2001:db8::10/64 dev eth2 }
        }`;

    const { settings, subjects } = await adopt(cluster({ keepalived }));

    const { version, advertSeconds, peers, addresses, priority } = settings.keepalived?.instances.six ?? {};
    assert.deepEqual([version, advertSeconds, priority], [3, 1, 100]);
    assert.deepEqual([peers, addresses], [["2001:db8::1", "2001:db8::2"], ["2001:db8::10/64"]]);
    assert.deepEqual(subjects, [
      "keepalived.conf vrrp_script",
      "keepalived.conf six: the words after an address",
      "keepalived.conf six use_vmac",
    ]);
  });

  it("keeps two instances of one name apart, and shows no stray word", async () => {
    const keepalived = `${vrrp}HUSH\n${keepalivedConf("br-2", "192.0.2.11", "HUSH")}`;

    const { settings, subjects } = await adopt(cluster({ keepalived }));

    assert.deepEqual(Object.keys(settings.keepalived.instances), ["VI_1", "instance-2"]);
    assert.deepEqual(subjects, ["keepalived.conf line 18", "keepalived.conf VI_1"]);
  });

  it("is keepalived alone where there are no hypervisors", async () => {
    const { settings } = await adopt(cluster().filter(({ metadata }) => !/^(libvirt|nova)-/.test(metadata.name)));
    assert.deepEqual([settings.controlPlane, Object.keys(settings.keepalived?.instances ?? {})], [undefined, ["VI_1"]]);
  });

  it("leaves a file that it cannot read out of the stack, and says so", async () => {
    const { settings, subjects } = await adopt(cluster({ keepalived: "}}{" }));
    assert.equal(settings.keepalived, undefined);
    assert.ok(subjects.includes("keepalived.conf of keepalived"));
  });
});
