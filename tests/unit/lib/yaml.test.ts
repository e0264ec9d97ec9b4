import assert from "node:assert/strict";
import { YamlFile, type YamlOptions } from "../../../lib/yaml";

const read = (text: string, options?: YamlOptions) => new YamlFile("in.yaml", text, options);

describe("the YAML reader", () => {
  it("knows the line of every field, past empty items and maps without braces", () => {
    const file = read("a:\n  -\n  - x\nb: [c: d,\n  e]\n1: {\n  f, g: h }");
    const lines = [["a", 1], ["b", 0, "c"], ["b", 1], [1], [1, "g"], ["b", "absent"]];
    assert.deepEqual(
      lines.map((path) => file.lineOf(file.documents[0], path)),
      [3, 4, 5, 6, 7, 4],
    );
  });

  it("keeps how unquoted numbers and dates were written", () => {
    const file = read("a: 051 # id\nb: '051'\nc: &c 2025-01-01\nd:\n  007\ne: [1.10, 010]\nf:\n  - 011\ng: &g 012");
    const [root] = file.documents;
    assert.deepEqual(
      [..."abcdg"].map((key) => file.plainSourceOf(root, key)),
      ["051", undefined, "2025-01-01", "007", "012"],
    );
    assert.deepEqual(
      [file.plainSourceOf(root.e, 0), file.plainSourceOf(root.e, 1), file.plainSourceOf(root.f, 0)],
      ["1.10", "010", "011"],
    );
  });

  it("keeps keys as text on request", () => {
    const [root] = read("007: 1\n1.10 : { null: 2, True: 3 }", { textKeys: true }).documents;
    assert.deepEqual(root, { "007": 1, "1.10": { null: 2, True: 3 } });
  });

  it("decodes !!binary, and lets a key below a merge win", () => {
    const [root] = read("a: &a { x: 1, y: !!binary aGk= }\nb: { <<: *a, x: 2 }").documents;
    assert.deepEqual(root.b, { x: 2, y: "hi" });
  });

  const levels = Array.from({ length: 30 }, (_, n) => `l${n + 1}: &l${n + 1} [*l${n}, *l${n}, *l${n}]`);
  const faults: [what: string, text: string, message: RegExp][] = [
    ["an alias bomb", ["l0: &l0 [x]", ...levels].join("\n"), /in.yaml:\d+: with its aliases written out/],
    ["a long text with many aliases", `a: &a ${"x".repeat(9000)}\nb:\n${"- *a\n".repeat(200)}`, /with its aliases/],
    ["a list that contains itself", "&a\nkind: List\nitems: [*a]", /in.yaml:3: an alias refers to a value that/],
    ["deep nesting", "[".repeat(50_000), /in.yaml:1: not valid YAML: nesting/],
    ["a repeated key", "kind: Pod\nspec: {}\nspec: {}", /in.yaml:3: repeats a key/],
    ["a repeated key in JSON", '{\n"a": 1,\n"\\u0061": 2}', /in.yaml:3: repeats a key/],
    ["__proto__", "a:\n  __proto__: {}", /:2: __proto__ cannot be a key/],
    ["__proto__ in a map without braces", "[__proto__: 1]", /:1: __proto__ cannot be a key/],
    ["a map as a key", "a: {{ b }}", /:1: has a map or a list in place of a key/],
    ["a merge over an earlier key", "spec:\n  hostPID: false\n  <<: { hostPID: true }", /:3: << merges/],
    ["such a merge after a lone key", "spec: { a, hostPID: no, <<: { hostPID: yes } }", /:1: << merges/],
    ["a merge over an earlier merge", "spec:\n  <<: { hostPID: no }\n  <<: { hostPID: yes }", /:3: << merges/],
    ["a merge under the tag !", "spec:\n  ! <<: { hostPID: true }", /:2: tools differ on what a lone !/],
    ["a merge in quotes", 'spec:\n  "<<": { hostPID: true }', /:2: tools differ on whether this << merges/],
    ["a merge without a key", "spec:\n  !!merge : { a: b }", /not valid YAML/],
    ["a key that starts with ?", "spec: { ?hostPID: true }", /:1: tools differ on a key that starts with \?/],
    ["a colon that other tools take into the key", "spec: { a:, b: 1 }", /:1: tools differ on whether this colon/],
    ["an anchor that other tools end sooner", "spec: { &a?hostPID : true }", /:1: an anchor may have only/],
    ["a comment that starts a document", "a: b\n---#c:\n  kind: Pod", /:2: tools differ on whether this line/],
    ["a byte order mark before a later document", "a: b\n---\n\uFEFFspec: {}", /:3: has a byte order mark/],
    ["a text of very many pieces", `a: "${"\\n".repeat(4_000_001)}"`, /:1: has over 4 million lines and escapes/],
    ["a very long list", `[${"a,".repeat(500_001)}]`, /:1: .* a list of over 500,000 items/],
    ...["\u0085", "\u2028", "\u2029"].map((end): [string, string, RegExp] => [
      `a field that ${encodeURI(end)} hides in a comment`,
      `spec:\n  # note${end}  hostPID: true`,
      /in.yaml:2: tools differ on whether/,
    ]),
  ];
  for (const [what, text, message] of faults) {
    it(`refuses ${what}`, () => assert.throws(() => read(text), message));
  }

  it("quotes nothing from a file that it cannot read", () => {
    const tags = ["!marker x", "!marker!x y", "!marker^", "!marker%zz", "!<marker^>"];
    for (const value of [...tags, "*marker", "&marker!", '"marker', "@marker", "marker: x: y", "{{marker}}"]) {
      assert.throws(
        () => read(`stringData:\n  password: ${value}\n`),
        ({ message }: Error) => /^in.yaml:\d: /.test(message) && !message.includes("marker"),
      );
    }
  });
});
