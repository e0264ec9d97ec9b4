import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import fc from "fast-check";
import { keepalivedConf } from "../../components/keepalived/conf";
import { keepalivedPassword } from "../../components/keepalived/format";
import { keepalived as schema } from "../../components/keepalived/schema";
import { interfaceName } from "../../lib/settings/fields";
import { run } from "../../tools/toolchain/run";
import { keepalived } from "../support/parsers";
import { accepted, awkwardText, seed } from "../support/parsers/text";

const password = accepted(keepalivedPassword, fc.oneof(fc.string({ maxLength: 8 }), awkwardText(4)));

/** Words that keepalived gives a meaning to, and any others. */
const name = fc.oneof(fc.constantFrom("include", "dev", "weight", "0"), fc.stringMatching(/^[a-zA-Z0-9][\w-]{0,39}$/));

function instance(version: number, family: 4 | 6, extra = {}) {
  const address = (network: number) =>
    fc
      .integer({ min: 1, max: 254 })
      .map((host) => (family === 4 ? `10.0.${network}.${host}` : `2001:DB8:${network}::${host}`));
  const prefix = fc.integer({ min: 0, max: family === 4 ? 32 : 128 });
  const cidr = fc.tuple(address(1), prefix).map((parts) => parts.join("/"));
  const count = (max: number) => fc.integer({ min: 1, max });
  return fc.record(
    {
      version: fc.constant(version),
      interface: accepted(interfaceName, fc.oneof(name, fc.stringMatching(/^[\w.-]{1,15}$/))),
      routerId: count(255),
      addresses: fc.uniqueArray(cidr, { minLength: 1, maxLength: 20, size: "small" }),
      peers: fc.uniqueArray(address(2), { minLength: 2, maxLength: 4 }),
      priority: count(254),
      advertSeconds: version === 2 ? count(40) : count(4000).map((hundredths) => hundredths / 100),
      healthCheck: fc.record({
        command: fc.constant(["true"]),
        intervalSeconds: count(3600),
        fall: count(100),
        rise: count(100),
      }),
      ...extra,
    },
    { requiredKeys: ["version", "interface", "routerId", "addresses"] },
  );
}

const anyInstance = fc.oneof(instance(2, 4, { password }), instance(3, 4), instance(3, 6));
const settings = accepted(
  schema,
  fc.record({ instances: fc.dictionary(name, anyInstance, { minKeys: 1, maxKeys: 3 }) }),
);

describe("keepalived --config-test", () => {
  let folder: string;
  let program: string;
  let env: NodeJS.ProcessEnv;
  before(async () => {
    ({ program, env } = await keepalived());
    folder = await mkdtemp(join(tmpdir(), "keepalived-"));
  });
  after(() => folder && rm(folder, { recursive: true }));

  /** Runs one of the functions with which the pod's start script writes an instance's include file. */
  function fromPod(...call: string[]): Promise<string> {
    const script = resolve(__dirname, "../../components/keepalived/scripts/instance.sh");
    return run("bash", ["-c", 'source "$0"; passwords=$1; "${@:2}"', script, folder, ...call]);
  }

  async function configTest(input, tamper = (include: string) => include): Promise<void> {
    const { instances } = schema.parse(input);
    for (const [name, { peers, password }] of Object.entries(instances)) {
      await writeFile(join(folder, name), `${password as string}`);
      const unicast = peers.length > 0 ? await fromPod("unicast", name, peers.join(), peers[0]) : "";
      const authentication = password ? await fromPod("authentication", name) : "";
      await writeFile(join(folder, `${name}.conf`), tamper(unicast + authentication));
    }
    // This machine has neither the pod's folders nor the nodes' interfaces.
    const conf = keepalivedConf(instances)
      .replaceAll("/run/keepalived", folder)
      .replace("global_defs {", "global_defs {\n  dynamic_interfaces");
    await writeFile(join(folder, "main.cfg"), conf);
    await run(program, ["--config-test", "--use-file", join(folder, "main.cfg")], { env });
  }

  it("passes any accepted settings", async () => {
    await fc.assert(
      fc.asyncProperty(settings, (input) => configTest(input)),
      { seed, numRuns: 150 },
    );
  });

  // It cannot print a password. But it complains of a ninth character only if it has read the eight before it.
  it("reads every character of an accepted password", async () => {
    const api = { interface: "eth9", routerId: 1, addresses: ["192.0.2.1/24"], version: 2 };
    const padded = (password: string, length: number) =>
      configTest({ instances: { api: { ...api, password } } }, (include) =>
        include.replace(/(?<=auth_pass ).*/, (written) => written + "x".repeat(length - password.length)),
      );
    const counted = async (password: string) => {
      await padded(password, 8);
      await assert.rejects(padded(password, 9), /Truncating auth_pass/);
    };
    await fc.assert(fc.asyncProperty(password, counted), { seed, numRuns: 60 });
  });
});
