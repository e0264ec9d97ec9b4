import assert from "node:assert/strict";
import fc from "fast-check";
import { libvirtOption, libvirtValue, writeLibvirt } from "../../components/libvirt/format";
import { tlsPriorityFault } from "../../components/libvirt/tls-priority";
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

  it("has TLS 1.2 or 1.3 with just the priority strings that the schema accepts", async () => {
    const starts = [
      "NORMAL",
      "secure256",
      "PFS",
      "TLS1.3",
      "HIGH",
      "NONE:+CIPHER-ALL:+MAC-ALL:+KX-ALL:+SIGN-ALL:+GROUP-ALL",
    ];
    const versions = [
      "-VERS-ALL",
      "+VERS-ALL",
      "!VERS-TLS-ALL",
      "+VERS-TLS1.3",
      "-VERS-TLS1.3",
      "+VERS-TLS1.2",
      "-VERS-TLS1.2",
    ];
    const others = ["-AES-128-CBC", "-SHA1", "-DHE-RSA", "+GROUP-X25519", "+SECURE128", "%SERVER_PRECEDENCE"];
    const mistakes = ["+TLS1.3", "-SSLv3", "!aNULL", "VERS-TLS1.3", "+VERS-TLS1.4", ""];
    const changes = fc.array(fc.constantFrom(...versions, ...versions, ...others, ...mistakes), { maxLength: 4 });
    const agrees = async (start: string, rest: string[]) => {
      const priority = [start, ...rest].join(":");
      const works = /\bTLS1\.[23]/.test(String(await libvirt.ask("tls_versions", priority)));
      assert.equal(tlsPriorityFault(priority) === undefined, works, priority);
    };
    await fc.assert(fc.asyncProperty(fc.constantFrom(...starts), changes, agrees), { seed, numRuns: 1000 });
  });

  it("cannot read the text that the schema refuses", async () => {
    assert.equal(libvirtValue.safeParse(`'"`).success, false);
    for (const quote of ['"', "'", '"""']) {
      await assert.rejects(libvirt.ask("read", `a = ${quote}'"${quote}\n`), /syntax error/);
    }
  });
});
