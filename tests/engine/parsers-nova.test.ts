import assert from "node:assert/strict";
import fc from "fast-check";
import { checkNovaConf, novaDataFile } from "../../components/nova-compute/catalogue";
import { novaConf } from "../../components/nova-compute/conf";
import { traits } from "../../components/nova-compute/features/traits";
import { osloOption, osloSection, osloValue, writeOslo } from "../../components/nova-compute/format";
import { aliasFault, deviceSpecFault } from "../../components/nova-compute/pci-overrides";
import { parseNovaCompute } from "../../components/nova-compute/schema";
import { authPluginSection, catalogue, type Entry } from "../../lib/settings/catalogue/entries";
import { releases } from "../../lib/settings/releases";
import { novaParser, type Parser } from "../support/parsers";
import { hardwareIn, hardwareSettings } from "../support/parsers/hardware";
import { accepted, awkwardText, seed } from "../support/parsers/text";

const namesIn = (conf) => Object.keys(conf).flatMap((section) => Object.keys(conf[section]).map((n) => [section, n]));

/** Their items are checked by a Python function, which the catalogue cannot describe. docs/overrides.md says so. */
const checkedInCode = ["capabilities", "unified_limits_resource_list"];

/** Values that suit each type or come close to it, for the catalogue to choose from. */
function candidates({ choices = [], min = 0, max = 9, schemes = ["https"] }: Entry): unknown[] {
  const numbers = [min - 1, min, max, max + 1, "007", " 2 ", "1e3", 1.5, "0x10", "1_000"];
  const hosts = ["node-1.example.com", "192.0.2.1", "192.0.2.01", "2001:db8::1", "[::1]", "a_b", "1", "a.1b", "-a"];
  const urls = ["://h/é?a=$#b", "://[::1]:80", "://h:x", "://u:p@h", "://", "://é", "://h/%"].map(
    (u) => schemes[0] + u,
  );
  const patterned = ["VGPU", "day@1", "a:b:c", "1:2", "a:1,a:2", " a : 1 ,b:"];
  const words = [...choices, ...choices.map((choice) => String(choice).toUpperCase()), true, "Off", "", "a, b,"];
  return [...words, ...numbers, ...hosts, ...urls, ...patterned, ...fc.sample(awkwardText(), { seed, numRuns: 8 })];
}

/** What nova should make of a value that the catalogue has passed. */
function meaning(entry: Entry, value) {
  const pairs = (text) =>
    Object.fromEntries(text.split(",").map((pair) => pair.split(/:(.*)/s, 2).map((part) => part.trim())));
  if (entry.type === "pairs") return entry.many ? value.map(pairs) : pairs(value);
  if (entry.many !== "commas") return value;
  return value === "" ? [] : value.split(",").map(entry.type === "integer" ? Number : String);
}

for (const release of releases) {
  describe(`the parsers of nova ${release}`, () => {
    let nova: Parser;
    before(async () => (nova = await novaParser(release)));
    after(() => nova?.stop());

    it("read a pool's traits from its provider.yaml", async () => {
      const { files } = traits.adds(["CUSTOM_B", "CUSTOM_1", "CUSTOM_B"], () => false);
      assert.deepEqual(await nova.ask("read_traits", files["provider.yaml"]), {
        $COMPUTE_NODE: ["CUSTOM_1", "CUSTOM_B"],
      });
    });

    it("give back any accepted value unchanged", async () => {
      const scalar = fc.oneof({ arbitrary: awkwardText(), weight: 8 }, fc.double(), fc.boolean());
      const value = accepted(osloValue, fc.oneof(scalar, fc.array(scalar, { minLength: 1, maxLength: 3 })));
      const section = accepted(osloSection, fc.stringMatching(/^[a-zA-Z]_[\w.-]{0,6}$/));
      const option = accepted(osloOption, fc.stringMatching(/^[a-zA-Z]_\w{0,6}$/));
      const roundTrip = async (name: string, options) => {
        const conf = { [name]: options, DEFAULT: { host: "what $host would expand to" } };
        const read = await nova.ask("read_text", writeOslo(conf), namesIn(conf));
        for (const key of Object.keys(options)) assert.deepEqual(read[name][key], [options[key]].flat().map(String));
      };
      await roundTrip("neutron", { password: 'a$b:c@d/e#"f', spaced: " a ", quoted: "'a'", escaped: "\\$host" });
      const options = fc.dictionary(option, value, { minKeys: 1, maxKeys: 10 });
      await fc.assert(fc.asyncProperty(section, options, roundTrip), { seed, numRuns: 300 });
    });

    it("read every option as the catalogue says, for each value that it passes", async () => {
      const entries = [...catalogue(novaDataFile, release).values()].flatMap((options) => [...options.values()]);
      const files: { conf; expected }[] = [];
      for (const entry of entries.filter(
        ({ name, type, secret }) => type !== "removed" && !secret && !checkedInCode.includes(name),
      )) {
        const section = entry.section === authPluginSection ? "placement" : entry.section.replace("*", "A-1");
        const single = candidates(entry);
        const passed = [...single, ...single.map((value) => [value, value])]
          .filter((value) => osloValue.safeParse(value).success)
          .map((value) => checkNovaConf(release, { [section]: { [entry.name]: value as string } }))
          .flatMap(({ conf, problems }) => (problems.length > 0 ? [] : [conf[section][entry.name]]));
        assert.notEqual(passed.length, 0, `nothing passed for [${section}] ${entry.name}`);
        // Plain text is the other test's subject, so a few values will do for the many options that take any.
        const plain = Object.keys(entry).every((fact) => ["section", "name", "type"].includes(fact));
        for (const [index, value] of (plain && entry.type === "string" ? passed.slice(-2) : passed).entries()) {
          const { conf, expected } = (files[index] ??= { conf: {}, expected: {} });
          (conf[section] ??= {})[entry.name] = value;
          (expected[section] ??= {})[entry.name] = meaning(entry, value);
        }
      }
      for (const { conf, expected } of files) {
        assert.deepEqual(await nova.ask("read_declared", writeOslo(conf), namesIn(conf)), expected);
      }
    });

    it("give back unchanged a credential that the pod writes", async () => {
      const roundTrip = async (password: string) => {
        assert.deepEqual(await nova.ask("read_as_from_pod", password), { neutron: { password: [password] } });
      };
      await fc.assert(fc.asyncProperty(accepted(osloValue, awkwardText()), roundTrip), { seed, numRuns: 200 });
    });

    it("find the CPUs and devices that the typed settings name", async () => {
      const readBack = async (section) => {
        const [settings] = parseNovaCompute({
          release,
          images: { nova: "example.com/nova:1" },
          controlPlane: { consoleType: "none" },
          nova: section,
        });
        const text = writeOslo(novaConf(settings));
        assert.deepEqual(await nova.ask("read_hardware", text), hardwareIn(settings.nova));
      };
      await fc.assert(fc.asyncProperty(hardwareSettings, readBack), { seed, numRuns: 60 });
    });

    it("take just the PCI overrides that the schema accepts", async () => {
      const ids = { vendor_id: "10de", product_id: "20B0" };
      const specs = [
        ...["*:0a:00.*", ":0a:00.", "0a:20.0", "0:0:0:0.0", "0000:84:00.8", { bus: "0[12]" }].map((address) => ({
          address,
        })),
        ...["abcd", "*", "0x1", "10de0", "nvda", 4318].map((vendor_id) => ({ vendor_id })),
        ...["no", true, "maybe"].map((managed) => ({ ...ids, managed })),
        { address: "*:0a:00.*", devname: "eth9" },
        [ids, ids],
        "text",
      ];
      const aliases = [{}, { device_type: "PF" }, { numa_policy: "socket" }, { vendor: "a" }, { product_id: "b0" }]
        .map((more) => ({ name: "gpu", ...ids, ...more }))
        .concat([ids, { name: "gpu", resource_class: "CUSTOM_A" }]);
      const cases = [
        ...specs.map((spec) => ["device_spec", JSON.stringify(spec), deviceSpecFault]),
        ...aliases.map((alias) => ["alias", JSON.stringify(alias), aliasFault]),
      ];
      for (const [option, text, faultOf] of cases) {
        const isTaken = await nova.ask("takes_pci", writeOslo({ pci: { [option]: text } }));
        assert.equal(faultOf(text, false) === undefined, isTaken, text);
      }
    });

    it("find the huge pages that an override reserves", async () => {
      const reserved_huge_pages = ["node:0,size:2048,count:64", "node:1, size:1GB, count:2"];
      const text = writeOslo(checkNovaConf(release, { DEFAULT: { reserved_huge_pages } }).conf);
      assert.deepEqual((await nova.ask("read_hardware", text)).reservedPages, {
        0: { 2048: 64 },
        1: { "1048576.0": 2 },
      });
    });

    it("refuse a value that skipped the catalogue", async () => {
      const conf = { libvirt: { virt_type: "kvn" } };
      await assert.rejects(nova.ask("read_declared", writeOslo(conf), namesIn(conf)), /Valid values are/);
    });
  });
}
