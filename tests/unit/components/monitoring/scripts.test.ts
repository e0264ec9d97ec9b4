import assert from "node:assert/strict";
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import getPort from "get-port";
import { waitFor } from "../../../support/wait";

const scripts = "components/monitoring/scripts";
const samples = (text: string) => text.split("\n").filter((line) => line && !line.startsWith("#"));

describe("the metrics' scripts", () => {
  let directory: string;
  beforeEach(() => (directory = mkdtempSync(join(tmpdir(), "metrics-"))));
  afterEach(() => rmSync(directory, { recursive: true }));

  it("give the dates of each certificate, and nothing before there is one", () => {
    const run = () => samples(execFileSync("bash", [`${scripts}/hypervisor.sh`, directory], { encoding: "utf8" }));
    assert.deepEqual(run(), []);
    writeFileSync(join(directory, "openstack-compute.api.validity"), "api 10 70\n");
    writeFileSync(join(directory, "openstack-compute.vnc.validity"), "vnc 20 80\n");
    assert.deepEqual(run(), [
      'openstack_compute_certificate_start_timestamp_seconds{purpose="api"} 10',
      'openstack_compute_certificate_start_timestamp_seconds{purpose="vnc"} 20',
      'openstack_compute_certificate_expiry_timestamp_seconds{purpose="api"} 70',
      'openstack_compute_certificate_expiry_timestamp_seconds{purpose="vnc"} 80',
    ]);
  });

  it("pass over a file that is torn", () => {
    for (const [name, text] of Object.entries({ a: "", b: "api 10\n", c: "api 10 7", vnc: "vnc 20 80\n" }))
      writeFileSync(join(directory, `openstack-compute.${name}.validity`), text);
    const output = execFileSync("bash", [`${scripts}/hypervisor.sh`, directory], { encoding: "utf8" });
    assert.deepEqual(
      samples(output).map((sample) => sample.split("{")[1]),
      ['purpose="vnc"} 20', 'purpose="vnc"} 80'],
    );
  });

  it("give each reason for which the node is held, once, and nothing that is no token", () => {
    const run = (text: string) => {
      writeFileSync(join(directory, "nova-compute/held"), text);
      return samples(execFileSync("bash", [`${scripts}/hypervisor.sh`, directory], { encoding: "utf8" }));
    };
    mkdirSync(join(directory, "nova-compute"));
    assert.deepEqual(run(""), []);
    assert.deepEqual(run('restart\n\nrestart\na"b\nnetwork-agent'), [
      'openstack_compute_host_held{reason="network-agent"} 1',
      'openstack_compute_host_held{reason="restart"} 1',
    ]);
  });

  it("count an address only if it is that very one, on its own interface", () => {
    const listing = [
      "2: br-ex    inet 192.0.2.10/24 scope global secondary br-ex",
      "2: br-ex    inet6 2001:db8::10/64 scope global nodad",
      "3: kube-ipvs0    inet 192.0.2.11/32 scope global kube-ipvs0",
    ];
    writeFileSync(join(directory, "ip"), `#!/bin/sh\necho '${listing.join("\n")}'`, { mode: 0o755 });
    const addresses = ["192.0.2.10", "2001:db8::10", "192.0.2.1", "192.0.2.11"];
    const output = execFileSync("bash", [`${scripts}/vips.sh`, ...addresses.map((one) => `A_1,br-ex,${one}`)], {
      encoding: "utf8",
      env: { PATH: `${directory}:${process.env.PATH}` },
    });
    assert.deepEqual(
      samples(output),
      addresses.map((one, index) => `openstack_compute_vip_held{vrrp_instance="A_1",address="${one}"} ${+(index < 2)}`),
    );
  });

  describe("are served", () => {
    let server: ChildProcess;
    let port: number;
    const scrape = () => fetch(`http://127.0.0.1:${port}/metrics`);
    const publish = (text: string) => writeFileSync(join(directory, "metrics"), text);

    beforeEach(async () => {
      port = await getPort({ host: "127.0.0.1" });
      publish("one 1\n");
      const env = { PATH: process.env.PATH, POD_IP: "127.0.0.1" };
      server = spawn("perl", [`${scripts}/serve.pl`, String(port), "cat", join(directory, "metrics")], { env });
      await waitFor("the server", scrape, 10);
    });

    afterEach(async () => {
      server.kill();
      assert.deepEqual(await once(server, "exit"), [0, null]);
    });

    it("anew for each request, and not at all if the command fails", async () => {
      publish("two 2\n");
      assert.equal(await (await scrape()).text(), "two 2\n");
      rmSync(join(directory, "metrics"));
      assert.equal((await scrape()).status, 500);
    });

    it("after clients that stay silent, leave early, or send too much", async () => {
      const clients = [1, 2, 3].map(() => connect(port, "127.0.0.1").on("error", () => undefined));
      await Promise.all(clients.map((client) => once(client, "connect")));
      clients[1].write("GET / HTTP/1.1\r\n\r\n", () => clients[1].destroy());
      clients[2].write("x".repeat(100_000));
      assert.equal(await (await scrape()).text(), "one 1\n");
      for (const client of clients) client.destroy();
    });
  });
});
