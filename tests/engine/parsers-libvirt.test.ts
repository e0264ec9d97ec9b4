import assert from "node:assert/strict";
import fc from "fast-check";
import { libvirtOption, libvirtValue, writeLibvirt } from "../../components/libvirt/format";
import { libvirtParser, type Parser } from "../support/parsers";
import { accepted, awkwardText, seed } from "../support/parsers/text";

function withoutBooleans(value) {
  if (Array.isArray(value)) return value.map(withoutBooleans);
  return typeof value === "boolean" ? Number(value) : value;
}

describe("libvirt's parser", () => {
  let libvirt: Parser;
  before(async () => (libvirt = await libvirtParser()));
  after(() => libvirt?.stop());

  it("gives back any accepted value unchanged", async () => {
    const quotes = fc.string({ unit: fc.constantFrom('"', "'", "a"), maxLength: 6 });
    const scalar = fc.oneof(awkwardText(), quotes, fc.maxSafeInteger(), fc.boolean());
    const value = accepted(libvirtValue, fc.oneof(scalar, fc.array(scalar, { maxLength: 3 })));
    const option = accepted(libvirtOption, fc.stringMatching(/^\w{1,8}$/));
    const roundTrip = async (conf) => {
      const expected = Object.fromEntries(Object.keys(conf).map((name) => [name, withoutBooleans(conf[name])]));
      assert.deepEqual(await libvirt.ask("read", writeLibvirt(conf)), expected);
    };
    await fc.assert(fc.asyncProperty(fc.dictionary(option, value, { minKeys: 1 }), roundTrip), { seed, numRuns: 1000 });
  });

  it("cannot read the text that the schema refuses", async () => {
    assert.equal(libvirtValue.safeParse(`'"`).success, false);
    for (const quote of ['"', "'", '"""']) {
      await assert.rejects(libvirt.ask("read", `a = ${quote}'"${quote}\n`), /syntax error/);
    }
  });
});
