import assert from "node:assert/strict";
import { keepalivedPassword, writeKeepalived } from "../../../components/keepalived/format";
import { libvirtValue, writeLibvirt } from "../../../components/libvirt/format";
import { osloOption, osloSection, osloValue, writeOslo } from "../../../components/nova-compute/format";
import { interfaceName } from "../../../lib/settings/fields";
import { didYouMean } from "../../../lib/suggest";

function refuses(schema, cases: [string, unknown, RegExp][]) {
  for (const [what, value, message] of cases) {
    it(`refuses ${what}`, () => {
      const messages = schema.safeParse(value).error?.issues.map((issue) => issue.message) ?? [];
      assert.equal(messages.length, 1, messages.join("\n"));
      assert.match(messages[0], message);
      assert.doesNotMatch(messages[0], /s3c/);
    });
  }
}

describe("the oslo.config writer", () => {
  it("sorts, repeats the key of a list and leaves out what is unset", () => {
    const text = writeOslo({
      pci: { report_in_placement: true, alias: ['{"name": "b"}', '{"name": "a"}'], device_spec: [] },
      vnc: { enabled: undefined },
      DEFAULT: { cpu_allocation_ratio: 1.5 },
    });
    assert.equal(
      text,
      '[DEFAULT]\ncpu_allocation_ratio = 1.5\n\n[pci]\nalias = {"name": "b"}\nalias = {"name": "a"}\nreport_in_placement = true\n',
    );
  });

  for (const [value, written] of [
    ['a$b:c@d/e#"f', 'a\\$b:c@d/e#"f'],
    ["\\$", "\\\\$"],
    [" a", '" a"'],
    ["a\u00a0", '"a\u00a0"'],
    ["'a'", `"'a'"`],
    ["", '""'],
  ]) {
    it(`writes ${JSON.stringify(value)} as ${written}`, () => {
      assert.equal(writeOslo({ a: { b: value } }), `[a]\nb = ${written}\n`);
    });
  }

  refuses(osloValue, [
    ["a value that would open a section", "s3c\n[DEFAULT]", /line break; write it on one line/],
    ["a carriage return in a list", ["a", "s3c\r"], /line break/],
    ["a NUL", "s3c\0", /control character/],
    ["a lone surrogate", "s3c\ud800", /surrogate/],
    ["a very long value", "s3c".repeat(10_000), /longer than 16384/],
    ["a number that has lost digits", 2 ** 60, /quote it/],
    ["a map", { s3c: 1 }, /write JSON as quoted text/],
    ["null", null, /an empty value as ""/],
  ]);
  refuses(osloSection, [["a bracket in a section's name", "s3c]", /not a section name/]]);
  refuses(osloOption, [["an equals sign in an option's name", "s3c=", /not an option name/]]);

  it("throws on text that skipped the schemas, without repeating it", () => {
    assert.throws(() => writeOslo({ a: { b: "s3c\n" } }), /^Error: \[a\] b holds a line break(?!.*s3c)/);
    assert.throws(() => writeOslo({ a: { "b\n": 1 } }), /not an option name/);
    assert.throws(() => writeOslo({ "a]": { b: 1 } }), /not a section name/);
  });
});

describe("the libvirt writer", () => {
  it("sorts, writes booleans as numbers and picks a quote that the text does not hold", () => {
    const text = writeLibvirt({ e: undefined, d: ['"', `"'`, "\\"], c: -1, b: false, a: true });
    assert.equal(text, `a = 1\nb = 0\nc = -1\nd = ['"', """"'""", "\\"]\n`);
  });

  refuses(libvirtValue, [
    ["text that no quote can close", `s3c'"`, /mixes quotes/],
    ["a line break", "s3c\nuser = 'root'", /line break/],
    ["a fraction", 1.5, /not a whole number/],
  ]);

  it("throws on text that skipped the schemas", () => {
    assert.throws(() => writeLibvirt({ a: `'"` }), /a mixes quotes/);
    assert.throws(() => writeLibvirt({ "a b": 1 }), /not an option name/);
  });
});

describe("the keepalived writer", () => {
  it("nests blocks and quotes words that need it", () => {
    const text = writeKeepalived([
      ["vrrp_script", "api", [["script", "/bin/sh /check"]]],
      ["vrrp_instance", "api", [["priority", 100], ["nopreempt"], ["track_script", [["@api"]]]]],
    ]);
    assert.equal(
      text,
      `vrrp_script api {
  script "/bin/sh /check"
}
vrrp_instance api {
  priority 100
  nopreempt
  track_script {
    "@api"
  }
}
`,
    );
  });

  refuses(keepalivedPassword, [
    ["a password that would be cut short", "s3c456789", /longer than the 8 characters/],
    ["a password that would open a comment", "s3c#d", /reads as syntax/],
    ["a password with a space", "s3c d", /holds a space/],
    ["a password that is not ASCII", "s3cé", /not printable ASCII/],
    ["an empty password", "", /is empty/],
    ["a password that YAML read as a number", 1234567, /quote it/],
  ]);
  refuses(interfaceName, [["an interface name that Linux would not take", "s3c".repeat(6), /interface's name/]]);

  it("throws on a word that skipped the schemas, without repeating it", () => {
    assert.throws(() => writeKeepalived([["auth_pass", "s3c}"]]), /reads as syntax(?!.*s3c)/);
  });
});

describe("didYouMean", () => {
  it("picks the nearest candidate, whatever its case", () => {
    assert.equal(didYouMean("nodeSelecter", ["nodes", "nodeSelectors", "nodeSelector"]), "nodeSelector");
    assert.equal(didYouMean("default", ["vault", "DEFAULT"]), "DEFAULT");
    assert.equal(didYouMean("nvoa", ["nova"]), "nova");
  });

  it("suggests nothing far-fetched", () => {
    assert.equal(didYouMean("gpu", ["pci", "vnc"]), undefined);
    assert.equal(didYouMean("colour", ["cluster", "ceph"]), undefined);
  });
});
