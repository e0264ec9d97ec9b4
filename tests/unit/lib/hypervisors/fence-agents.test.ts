// With stand-ins for the programs and the BMC. tests/lab/scenarios/bmcs.test.ts has the real agents.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Endpoint } from "../../../../lib/hypervisors/fencing/driver";
import { fenceAgents } from "../../../../lib/hypervisors/fencing/fence-agents";
import { runAgainst } from "../../../../lib/hypervisors/fencing/programs";
import { json, StandInApi, status } from "../../../support/stand-in-api";

const { signal } = new AbortController();
const system = { uuid: "u", path: "/redfish/v1/Systems/1" };
const members = (...links: string[]) => json({ Members: links.map((link) => ({ "@odata.id": link })) });
const withReset = (reset?: object) => json({ UUID: "u", Actions: { "#ComputerSystem.Reset": reset } });

describe("the driver of the fence agents", () => {
  const api = new StandInApi();
  const endpoint = (more: Partial<Endpoint> = {}): Endpoint => ({
    ...{ protocol: "redfish", host: "127.0.0.1", port: api.port, insecure: false, ca: api.cert },
    ...{ username: "fencer", password: "s3cret", ...more },
  });

  /** Gives what the program last got. */
  function standIn(program: string, script: string): (what: "input" | "env") => string {
    api.save(`#!/bin/sh\ncat >${api.home}/input\nenv >${api.home}/env\n${script}\n`, `bin/${program}`);
    process.env.PATH = `${join(api.home, "bin")}:${process.env.PATH}`;
    return (what) => readFileSync(join(api.home, what), "utf8");
  }

  describe("asks Redfish whose it is", () => {
    const systems = () => fenceAgents.systems(endpoint(), signal);

    it("for each of its systems, through no proxy", async () => {
      process.env.HTTPS_PROXY = api.httpProxy;
      api.answers = [members("/a", `https://127.0.0.1:${api.port}/b`), json({}), withReset({ target: "/b/reset" })];

      const [first, second] = await systems();

      assert.deepEqual([first.uuid, second], ["", { uuid: "u", path: "/b", flaw: undefined }]);
      assert.deepEqual(api.calls[2].headers.authorization, [`Basic ${btoa("fencer:s3cret")}`]);
      assert.deepEqual(api.hops, []);
    });

    it("and follows no link or redirect to another origin", async () => {
      const elsewhere = `//localhost:${api.port}/a`;
      api.answers = [members(elsewhere), status(307, { location: elsewhere })];
      await assert.rejects(systems(), /lists a system at another origin/);
      await assert.rejects(systems(), /credentials go to no other origin/);
      assert.equal(api.calls.length, 2);
    });

    it("and marks a system whose power the agent could not cut, or would ask of another host", async () => {
      const softly = { target: "/reset", "ResetType@Redfish.AllowableValues": ["On", "GracefulShutdown"] };
      api.answers = [members("/a", "/b", "/c"), withReset(), withReset(softly), withReset({ target: "@localhost/" })];
      assert.deepEqual(
        (await systems()).map(({ flaw }) => flaw?.split(";")[0]),
        ["it offers no ForceOff", "it offers no ForceOff", "its reset action is not at a path of its own"],
      );
    });

    it("and fails at a partial or foreign answer, without the BMC's words", async () => {
      api.answers = [members("/a", "/b"), withReset(), status(401, {}, "s3cret is wrong"), json({ hello: 1 })];
      await assert.rejects(systems(), /\/b answers 401: Unauthorized; check `username` and `password`/);
      await assert.rejects(systems(), /does not answer in Redfish/);
    });
  });

  it("gives an agent its options on stdin, a CA file for that run, and none of our environment", async () => {
    const got = standIn("fence_redfish", `cp "$REQUESTS_CA_BUNDLE" ${api.home}/ca; echo Status: ON`);
    process.env.HTTPS_PROXY = api.httpProxy;

    assert.equal(await fenceAgents.power(endpoint(), system, signal), "on");

    assert.match(got("input"), /^action="status"\n.*^password="s3cret"$/ms);
    assert.doesNotMatch(got("input"), /ssl_insecure/);
    assert.doesNotMatch(got("env"), /PROXY|HOME=|s3cret/);
    assert.equal(readFileSync(join(api.home, "ca"), "utf8"), api.cert);
    assert.ok(!existsSync(got("env").replace(/.*^REQUESTS_CA_BUNDLE=([^\n]*).*/ms, "$1")));
  });

  it("starts no agent with a value of two lines", async () => {
    const got = standIn("fence_redfish", "");
    const cutting = fenceAgents.powerOff(endpoint({ username: "a\naction=reboot" }), system, signal);
    await assert.rejects(cutting, /username has a control character/);
    assert.throws(() => got("input"), /ENOENT/);
  });

  it("takes only the words and the exit code together for off", async () => {
    const power = () => fenceAgents.power(endpoint({ protocol: "ipmi" }), system, signal);
    standIn("fence_ipmilan", "echo Status: OFF; exit 2");
    assert.equal(await power(), "off");
    for (const script of ["exit 2", "exit 0", "echo Status: OFF; exit 1", "echo Status: OFF; kill -KILL $$"]) {
      standIn("fence_ipmilan", script);
      await assert.rejects(power(), /does not say whether the power is on/);
    }
  });

  it("repeats an agent's complaint once, without the password", async () => {
    const log = [
      "ERROR:root:Failed: s3cret",
      "2030-01-01 00:00:00,000 ERROR: Failed: s3cret",
      "ERROR: Please use '-h'",
    ];
    standIn("fence_redfish", `echo "${log.join("\n\n")}" >&2; exit 1`);
    await assert.rejects(
      fenceAgents.powerOff(endpoint(), system, signal),
      /^Error: the BMC 127.0.0.1 may not have cut the power: fence_redfish: Failed: \*\*\*; check/,
    );
  });

  it("names the package of a program that is missing", async () => {
    // The real one may be installed. A shell that finds no program ends in the same way.
    standIn("fence_redfish", "exec /no/such/python");
    await assert.rejects(fenceAgents.power(endpoint(), system, signal), /install the package fence-agents/);
  });

  it("ends a program that takes too long, with its children", async () => {
    standIn("ipmitool", "sleep 600 & wait");
    const running = runAgainst(endpoint(), { program: "ipmitool", env: {}, seconds: 0.2 }, signal);
    await assert.rejects(running, /the BMC 127.0.0.1 gives ipmitool no answer in 0.2 s/);
  });
});
