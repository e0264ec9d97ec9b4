// The real fence agents against emulated BMCs on loopback. It needs no lab, and runs without the lab's hooks too.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import getPort from "get-port";
import { fenceAgents } from "../../../lib/hypervisors/fencing/fence-agents";
import { companyPki } from "../../support/authorities";
import { bmcOfNode, nodeWith } from "../../support/bmcs";
import { waitFor } from "../../support/wait";
import { prepareMachine } from "../build/prerequisites";
import { BmcEmulator } from "../machine/bmc";

const uuid = "4c4c4544-0031-3510-8052-b4c04f4e3732";
// All that an agent's parser, a shell or an encoding could spoil, in IPMI's 20 bytes.
const login = { username: "fencer", password: ` "zq7 ='$x\\ü€" ` };
const address = "127.0.0.1";

/** The arguments of every process that has these words in them. */
async function processesWith(words: string): Promise<string[]> {
  const pids = (await readdir("/proc")).filter((name) => /^\d+$/.test(name));
  const lines = await Promise.all(pids.map((pid) => readFile(`/proc/${pid}/cmdline`, "utf8").catch(() => "")));
  return lines.map((line) => line.replaceAll("\0", " ")).filter((line) => line.includes(words));
}

describe("the fence agents", () => {
  const pki = companyPki();
  const ports = { redfish: 0, ipmi: 0 };
  let folder: string, power: string, emulator: BmcEmulator;
  const environment = { ...process.env };

  const commands = async () =>
    (await emulator.powerCommands()).map(({ protocol, command }) => `${protocol} ${command}`);

  before(async () => {
    await prepareMachine();
    folder = await mkdtemp(join(tmpdir(), "bmc-"));
    power = join(folder, "power");
    Object.assign(ports, { redfish: await getPort({ host: address }), ipmi: await getPort({ host: address }) });
    emulator = new BmcEmulator(join(folder, "bmc"));
    const switches = { off: ["rm", "--force", power], on: ["touch", power] };
    await emulator.start({ ...login, address, ports, tls: pki.server, uuid, powerSigns: [power], switches });
  });

  beforeEach(async () => {
    await emulator.reset();
    await writeFile(power, "");
  });

  afterEach(() => {
    for (const name of Object.keys(process.env)) Reflect.deleteProperty(process.env, name);
    Object.assign(process.env, environment);
  });

  after(async () => {
    await emulator.stop();
    await rm(folder, { recursive: true });
  });

  function connect(
    protocol: "redfish" | "ipmi",
    { own = uuid, secret = {}, insecure = false, signal = new AbortController().signal } = {},
  ) {
    return bmcOfNode(nodeWith("node1", own, address), {
      settings: { protocol, port: ports[protocol], insecure },
      secret: { ...login, "ca.crt": pki.root, ...secret },
      signal,
    });
  }

  for (const protocol of ["redfish", "ipmi"] as const) {
    describe(`over ${protocol}`, () => {
      it("read the power, and cut it with one command", async () => {
        const bmc = await connect(protocol);
        assert.equal(await bmc.power(), "on");
        assert.deepEqual(await commands(), []);

        await bmc.powerOff();

        assert.ok(!existsSync(power));
        assert.equal(await bmc.power(), "off");
        await bmc.powerOff();
        assert.deepEqual(await commands(), [`${protocol} off`]);
      });

      it("are not run against another machine's BMC", async () => {
        const own = uuid.replace(/2$/, "3");
        await assert.rejects(connect(protocol, { own }), /the BMC 127.0.0.1 is another machine's/);
      });

      it("fail with a wrong password, which no message has", async () => {
        await assert.rejects(connect(protocol, { secret: { password: "wrong-Hq4" } }), ({ message }: Error) => {
          assert.match(message, /^the BMC 127.0.0.1 does not say whose it is: .*check `username` and `password`/);
          assert.match(message, protocol === "ipmi" ? /HMAC is invalid/ : /401/);
          return !message.includes("wrong-Hq4");
        });
      });

      it("wait for a slow BMC", async () => {
        await emulator.misbehave({ slowSeconds: 3 });
        await (await connect(protocol)).powerOff();
        assert.ok(!existsSync(power));
      });

      it("outwait their own patience with a BMC that says off late", async () => {
        await emulator.misbehave({ lateSeconds: 35 });
        await (await connect(protocol)).powerOff();
        assert.ok(!existsSync(power));
        assert.deepEqual(await commands(), [`${protocol} off`]);
      });

      it("take no silence for off", async () => {
        const bmc = await connect(protocol);
        await emulator.misbehave({ silent: true });
        const silence = /^Error: the BMC 127.0.0.1 (.* no answer in \d+ s|does not say wh)/;
        await Promise.all(
          [connect(protocol), bmc.power(), bmc.powerOff()].map((call) => assert.rejects(call, silence)),
        );
        assert.deepEqual(await commands(), []);
      });

      it("end at a signal, with their children", async () => {
        const stop = new AbortController();
        const bmc = await connect(protocol, { signal: stop.signal });
        await emulator.misbehave({ lateSeconds: 600 });
        const cutting = bmc.powerOff();
        await waitFor("the command", async () => (await commands()).length > 0);
        await emulator.misbehave({ lateSeconds: 600, silent: true });
        const words = protocol === "ipmi" ? `-p ${ports.ipmi} ` : "/fence_redfish";
        await waitFor("a program to ask", async () => (await processesWith(words)).length > 0);

        stop.abort(new Error("interrupted"));

        await assert.rejects(cutting, /interrupted/);
        await waitFor("it to end", async () => (await processesWith(words)).length === 0, 3);
      });

      it("get the password in no argument, and nothing of our environment", async () => {
        // ipmitool wipes a password from its arguments at once, so only a stand-in before it would see one.
        const seen = join(folder, `seen-${protocol}`);
        const programs = await mkdtemp(join(folder, "bin-"));
        for (const real of ["/usr/bin/ipmitool", "/usr/sbin/fence_ipmilan", "/usr/sbin/fence_redfish"]) {
          const script = `#!/bin/sh\nprintf '%s\\n' "${real} $* $OS_PASSWORD" >>${seen}\nexec ${real} "$@"\n`;
          await writeFile(join(programs, real.replace(/.*\//, "")), script, { mode: 0o755 });
        }
        process.env.PATH = `${programs}:${process.env.PATH}`;
        process.env.OS_PASSWORD = "zq7";
        process.env.HTTPS_PROXY = process.env.https_proxy = `http://${address}:${ports.ipmi}`;
        process.env.NO_PROXY = process.env.no_proxy = "";

        await (await connect(protocol)).powerOff();

        assert.match(readFileSync(seen, "utf8"), protocol === "ipmi" ? /ipmitool .* power off/ : /fence_redfish/);
        assert.doesNotMatch(readFileSync(seen, "utf8"), /zq7/);
      });
    });
  }

  it("work with an IPMI BMC that does not list its ciphers", async () => {
    await emulator.misbehave({ listsNoCiphers: true });
    assert.equal(await (await connect("ipmi")).power(), "on");
  });

  describe("over Redfish alone", () => {
    it("refuse a certificate of another CA, unless any will do", async () => {
      for (const ca of [pki.stranger, undefined]) {
        await assert.rejects(connect("redfish", { secret: { "ca.crt": ca } }), /put the root of its CA into `ca.crt`/);
      }
      const bmc = await connect("redfish", { secret: { "ca.crt": pki.stranger }, insecure: true });
      assert.equal(await bmc.power(), "on");
    });

    it("check the certificate themselves too", async () => {
      const endpoint = { ...login, protocol: "redfish", host: address, port: ports.redfish, insecure: false } as const;
      const system = { uuid, path: `/redfish/v1/Systems/${uuid}` };
      await assert.rejects(
        fenceAgents.powerOff({ ...endpoint, ca: pki.stranger }, system, new AbortController().signal),
        /CERTIFICATE_VERIFY_FAILED/,
      );
      assert.deepEqual(await commands(), []);
    });

    it("take no other state for off", async () => {
      const bmc = await connect("redfish");
      for (const redfishState of ["PoweringOff", "PoweringOn", "Paused"]) {
        await emulator.misbehave({ redfishState });
        assert.equal(await bmc.power(), "on");
      }
      await emulator.misbehave({ redfishState: "" });
      await assert.rejects(
        bmc.power(),
        /does not say whether the power is on: fence_redfish: Unable to get PowerState/,
      );
    });
  });
});
