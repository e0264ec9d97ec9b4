import assert from "node:assert/strict";
import { setMaxListeners } from "node:events";
import { mock } from "node:test";
import { setImmediate as yieldToPromises } from "node:timers/promises";
import { Refusal } from "../../../../lib/http/refusal";
import { bmcFinder } from "../../../../lib/hypervisors/fencing/bmc";
import type { BmcDriver, Endpoint, Power, System } from "../../../../lib/hypervisors/fencing/driver";
import { companyPki } from "../../../support/authorities";
import { bmcOfNode, bmcSite, type BmcWorld, nodeWith } from "../../../support/bmcs";
import { useOwnClock } from "../../../support/fake-cluster";

const uuid = "00112233-4455-6677-8899-aabbccddee01";
const otherUuid = "00112233-4455-6677-8899-aabbccddee02";
const login = { username: "fencer", password: "s3cret" };
const node1 = nodeWith("node1.example.com", uuid);

class FakeDriver implements BmcDriver {
  listed: System[] = [{ uuid }];
  asked: Endpoint[] = [];
  cut: System[] = [];
  lateSeconds = 0;
  offAt = Infinity;

  async systems(endpoint: Endpoint): Promise<System[]> {
    this.asked.push(endpoint);
    return this.listed;
  }

  power = async (): Promise<Power> => (Date.now() >= this.offAt ? "off" : "on");

  powerOff = async (_: Endpoint, system: System): Promise<void> => {
    this.cut.push(system);
    this.offAt = Date.now() + this.lateSeconds * 1000;
  };
}

describe("a node's BMC", () => {
  let driver: FakeDriver;
  beforeEach(() => (driver = new FakeDriver()));

  const worldWith = (world: BmcWorld = {}): BmcWorld => ({
    driver,
    secret: login,
    ...world,
    settings: { host: "{node}-bmc.example.com", ...world.settings },
  });
  const find = (node = node1, world?: BmcWorld, others = [nodeWith("node2", otherUuid)]) =>
    bmcOfNode(node, worldWith(world), others);

  async function assertNotAsked(finding: Promise<unknown>, why: RegExp): Promise<void> {
    await assert.rejects(finding, ({ message }: Error) => {
      assert.match(message, why);
      return !message.includes(login.password);
    });
    assert.deepEqual(driver.asked, []);
  }

  describe("is found", () => {
    it("by the label, or else by the pattern, on the protocol's port", async () => {
      await find();
      await find(nodeWith("node1", uuid, "192.0.2.7"), { settings: { protocol: "ipmi" } });
      await find(nodeWith("node1", uuid, "Rack4-U7"), { settings: { port: 8443 } });
      assert.deepEqual(
        driver.asked.map(({ host, port }) => `${host}:${port}`),
        ["node1-bmc.example.com:443", "192.0.2.7:623", "rack4-u7:8443"],
      );
    });

    it("by nothing else, so a Node with neither has none", () =>
      assertNotAsked(find(node1, { settings: { host: undefined } }), /has no BMC; set `bmc.host`, or .*kubectl label/));

    for (const label of ["", "a_b", "10.1", "010.0.0.1", "0x7f", "a..b", "-a", "a -P b", "a:1", "a\naction=reboot"]) {
      it(`by no label such as ${JSON.stringify(label)}`, () =>
        assertNotAsked(find(nodeWith("node1", uuid, label)), /which is no host name or IPv4 address/));
    }

    it("never at the node's own name or address", async () => {
      await assertNotAsked(find(node1, { settings: { host: "{node}.example.com" } }), /is the node itself/);
      const node = nodeWith("node1", uuid, "192.0.2.7");
      node.status = { ...node.status, addresses: [{ type: "InternalIP", address: "192.0.2.7" }] };
      await assertNotAsked(find(node), /is the node itself/);
    });

    it("for a whole fleet with one read of the Secret, and one of each Node", async () => {
      const reads = { secret: 0, nodes: 0 };
      const uuidOf = (number: number) => uuid.slice(0, -4) + String(number).padStart(4, "0");
      const nodes = Array.from({ length: 3000 }, (_, number) => nodeWith(`node${number}`, uuidOf(number)));
      const counted = nodes.map((node) => new Proxy(node, { get: (...args) => (reads.nodes++, Reflect.get(...args)) }));
      driver.systems = async ({ host }) => [{ uuid: uuidOf(parseInt(host.slice("node".length))) }];
      const finder = bmcFinder(bmcSite(worldWith({ secret: async () => (reads.secret++, login) })), counted);

      await Promise.all(nodes.map(finder));

      assert.deepEqual(reads, { secret: 1, nodes: 2 * nodes.length });
    });
  });

  describe("has credentials", () => {
    it("of its own before the common ones", async () => {
      await find(node1, { secret: { ...login, "node1.example.com.password": "own", "node2.username": "other" } });
      assert.deepEqual([driver.asked[0].username, driver.asked[0].password], ["fencer", "own"]);
    });

    it("without the line's end or byte order mark of a file, but with its spaces", async () => {
      await find(node1, { secret: { username: "\uFEFFfencer\r\n", password: " a b \n" } });
      assert.deepEqual([driver.asked[0].username, driver.asked[0].password], ["fencer", " a b "]);
    });

    it("with the certificates of ca.crt, which IPMI and `insecure` do not read", async () => {
      const { root } = companyPki();
      await find(node1, { secret: { ...login, "ca.crt": `subject=CN=root\n${root}` } });
      for (const settings of [{ protocol: "ipmi" as const }, { insecure: true }]) {
        await find(node1, { settings, secret: { ...login, "ca.crt": "junk" } });
      }
      assert.deepEqual(
        driver.asked.map(({ ca }) => ca),
        [root.trim(), undefined, undefined],
      );
    });

    const faults: [string, BmcWorld["secret"], RegExp][] = [
      ["is missing", undefined, /Secret bmcs does not exist; make it/],
      [
        "is forbidden",
        () => Promise.reject(new Refusal(403, "no")),
        /bmcs cannot be read: no; let this identity `get`/,
      ],
      ["lacks a key", { password: login.password }, /neither `username` nor `node1.example.com.username`/],
      ["has an empty key", { ...login, "node1.example.com.password": "\n" }, /empty `node1.example.com.password`/],
      ["has two lines", { ...login, password: "s3cret\naction=reboot" }, /`password` that is not one line/],
      ["is in UTF-16", { ...login, password: String(Buffer.from("s3cret", "utf16le")) }, /not one line of UTF-8/],
      ["has no certificate", { ...login, "ca.crt": "junk" }, /no certificate in `ca.crt`/],
      ["has an empty ca.crt", { ...login, "ca.crt": "" }, /no certificate in `ca.crt`/],
    ];
    for (const [fault, secret, why] of faults) {
      it(`unless the Secret ${fault}`, () => assertNotAsked(find(node1, { secret }), why));
    }
  });

  describe("is known by its UUID", () => {
    const orders = {
      "in capitals and braces": `{${uuid.toUpperCase()}}`,
      "in SMBIOS' byte order": "33221100-5544-7766-8899-aabbccddee01",
      "in IPMI's byte order": "01eeddccbbaa99887766554433221100",
      "in IPMI's order of SMBIOS' bytes": "01eeddccbbaa99886677445500112233",
    };
    for (const [how, given] of Object.entries(orders)) {
      it(how, async () => {
        driver.listed = [{ uuid: otherUuid, path: "/a" }, { uuid: given, path: "/b" }, { uuid: "" }];
        await (await find()).powerOff();
        assert.deepEqual(driver.cut, [driver.listed[1]]);
      });

      it(`unless another Node has that ${how}`, () =>
        assertNotAsked(find(node1, {}, [nodeWith("twin", given)]), /the Node twin has the same system UUID/));
    }

    it("unless the Node has none", async () => {
      for (const own of [undefined, "", "Not Settable"]) {
        await assertNotAsked(find(nodeWith("node1", own)), /the Node has no system UUID/);
      }
    });

    it("unless that is a placeholder", async () => {
      const repeated = ["00", "FF", "fe"].map((byte) => byte.repeat(16));
      for (const own of [...repeated, "03000200-0400-0500-0006-000700080009", "00020003-0004-0005-0006-000700080009"]) {
        await assertNotAsked(find(nodeWith("node1", own)), /is a placeholder/);
      }
    });

    it("even if that is only zeros and a MAC address", async () => {
      driver.listed = [{ uuid: "00000000-0000-0000-0000-ac1f6b012345" }];
      assert.equal(await (await find(nodeWith("node1", driver.listed[0].uuid))).power(), "on");
    });

    const strangers: [string, System[], RegExp][] = [
      ["another", [{ uuid: otherUuid }], /node1-bmc.example.com is another machine's: .*ee02, and node1.* has .*ee01/],
      ["none", [{ uuid: "" }], /gives no system UUID/],
      ["no system", [], /gives no system UUID/],
      ["it twice", [{ uuid }, { uuid }], /several systems/],
      ["no way to cut the power", [{ uuid, flaw: "it is stuck" }], /cannot cut .* power: it is stuck/],
    ];
    for (const [what, listed, why] of strangers) {
      it(`and refused if it has ${what}`, async () => {
        driver.listed = listed;
        await assert.rejects(find(), why);
      });
    }

    it("again before a command, and after an off", async () => {
      const bmc = await find();
      driver.listed = [{ uuid: otherUuid }];
      await assert.rejects(bmc.powerOff(), /another machine's/);
      assert.deepEqual(driver.cut, []);

      driver.offAt = 0;
      await assert.rejects(bmc.power(), /another machine's/);
      driver.listed = [{ uuid, path: "/elsewhere" }];
      await assert.rejects(bmc.power(), /has renamed its systems/);
    });
  });

  describe("cuts the power", () => {
    useOwnClock();

    /** Gives the seconds that it took. */
    async function powerOff(signal = new AbortController().signal): Promise<number> {
      setMaxListeners(0, signal); // The mock's sleep never takes its listener back.
      const [start, cutting] = [Date.now(), (await find(node1, { signal })).powerOff()];
      const ended = Promise.allSettled([cutting]).then(() => true);
      while (!(await Promise.race([ended, yieldToPromises(false)]))) mock.timers.tick(1000);
      await cutting;
      return (Date.now() - start) / 1000;
    }

    it("with one command, and waits for an off that comes late", async () => {
      driver.lateSeconds = 100;
      assert.ok((await powerOff()) >= 100);
      assert.equal(driver.cut.length, 1);
    });

    it("though it is too busy to answer for a while", async () => {
      const [{ power }, back] = [driver, Date.now() + 30_000];
      driver.power = () => (Date.now() < back ? Promise.reject(new Error("busy")) : power());
      assert.ok((await powerOff()) >= 30);
    });

    it("or fails, if it never says off", async () => {
      driver.lateSeconds = Infinity;
      await assert.rejects(powerOff(), /after 120 s, the BMC node1-bmc.example.com still says that the power is on/);
      driver.power = () => Promise.reject(new Error("no answer"));
      await assert.rejects(powerOff(), /after 120 s, no answer/);
    });

    it("or fails as the command did, unless that took effect", async () => {
      driver.powerOff = () => Promise.reject(new Error("hung up"));
      await assert.rejects(powerOff(), /^Error: hung up$/);
      driver.offAt = Date.now() + 3000;
      assert.ok((await powerOff()) >= 3);
    });

    it("or stops waiting at a signal", async () => {
      const stop = new AbortController();
      driver.lateSeconds = Infinity;
      setTimeout(() => stop.abort(new Error("interrupted")), 5000);
      await assert.rejects(powerOff(stop.signal), /interrupted/);
    });
  });
});
