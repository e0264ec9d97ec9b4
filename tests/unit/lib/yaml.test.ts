import assert from "node:assert/strict";
import { mock } from "node:test";
import { stringify } from "yaml";
import { asText, YamlFile, type YamlOptions } from "../../../lib/yaml";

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

  it("takes brackets and quotes at any indentation, as kubectl and Pulumi do", () => {
    const [root] = read('x:\n  a: [{\n    b: 1\n  }]\n  c: "d\ne"\n  f: [#g\n1,\n]\n  h: |\n    "i\n  j: 2').documents;
    assert.deepEqual(root, { x: { a: [{ b: 1 }], c: "d e", f: [1], h: '"i\n', j: 2 } });
  });

  it("takes a byte order mark, any line break, tags, and merges of several maps", () => {
    const file = read('\uFEFFa: &a { x: !!str 1 }\r\nb: &b { x: 2, y: !!float "3" }\rc: { !!merge <<: [*a, *b] }');
    const [root] = file.documents;
    assert.deepEqual([root.c, file.lineOf(root, ["c", "y"])], [{ x: "1", y: 3 }, 3]);
  });

  it("reads all but null as text on request", () => {
    const [root] = read("a: 007\nb: true\nc: ~\nd:", { resolve: asText }).documents;
    assert.deepEqual(root, { a: "007", b: "true", c: null, d: null });
  });

  it("keeps the values, lines and aliases of a file that it reads in parts", () => {
    const part = (name: number) => ({ name, list: Array.from({ length: 300 }, (_, n) => ({ n })), empty: {} });
    const shared = part(0);
    const value = { items: [part(1), shared, part(2), shared], last: part(3) };
    for (const text of [stringify(value), JSON.stringify(value, null, 2)]) {
      const file = read(text);
      const line = text.split("\n").findLastIndex((one) => one.includes("299")) + 1;
      assert.deepEqual([file.documents, file.lineOf(file.documents[0], ["last", "list", 299, "n"])], [[value], line]);
    }
  });

  it("prints nothing, whatever variables the library looks for", () => {
    const { env, stdout } = process;
    const write = mock.method(stdout, "write", () => true);
    Object.assign(env, { LOG_TOKENS: "1", LOG_STREAM: "1" });
    try {
      read("password: marker");
    } finally {
      write.mock.restore();
      delete env.LOG_TOKENS;
      delete env.LOG_STREAM;
    }
    assert.deepEqual([write.mock.callCount(), process.env === env], [0, true]);
  });

  it("names a no-break space after a key or as indentation, and takes one in a text", () => {
    for (const line of ["b:_x", "b:_", "b_: x", "b: _x", "__b: x", '"b":_x', "b: {c:_x}", "b: [1,_2]", "-_x"]) {
      for (const after of ["", "\nz: 1"]) {
        const text = `a:\n  ${line.replaceAll("_", "\u00A0")}${after}`;
        assert.throws(() => read(text), /in.yaml:2: has a no-break space/, line);
      }
    }
    const [root] = read('a: Note:_x\nb: "_x"\nc: |\n  d:_x # _\n'.replaceAll("_", "\u00A0")).documents;
    assert.equal(Object.values(root).join().replaceAll("\u00A0", "_"), "Note:_x,_x,d:_x # _\n");
  });

  const levels = Array.from({ length: 30 }, (_, n) => `l${n + 1}: &l${n + 1} [*l${n}, *l${n}, *l${n}]`);
  const faults: [what: string, text: string, message: RegExp][] = [
    ["an alias bomb", ["l0: &l0 [x]", ...levels].join("\n"), /in.yaml:\d+: with its aliases written out/],
    ["a long text with many aliases", `a: &a ${"x".repeat(9000)}\nb:\n${"- *a\n".repeat(200)}`, /with its aliases/],
    ["a list that contains itself", "&a\nkind: List\nitems: [*a]", /in.yaml:3: an alias refers to a value that/],
    ["deep nesting", "[".repeat(50_000), /in.yaml:1: not valid YAML: nesting/],
    ["deep nesting without brackets", "- ".repeat(50_000), /in.yaml:1: not valid YAML: nesting/],
    ["a key that is indented too far", "a:\n  b: 1\n   c: 2", /in.yaml:3: not valid YAML: bad indentation/],
    ["a key that is indented too little", "a:\n  b: 1\n\n c: 2", /in.yaml:4: not valid YAML/],
    ["a colon without a key", "a: { b }: 1", /in.yaml:1: not valid YAML/],
    ["a control character", "a: 1\nb: \u0002c", /in.yaml:2: not valid YAML: has a control character/],
    ["an unknown tag on a map", "a: !b { c: 1 }", /in.yaml:1: not valid YAML: unknown tag/],
    ["an alias into another document", "&a a\n---\n*a", /in.yaml:3: not valid YAML: unknown alias/],
    ["a fault in a large part", `a:\n${"  - b\n".repeat(500)}  - "c" d\ne: 1`, /in.yaml:502: not valid YAML/],
    ["a very long text in quotes", `a: "${"x".repeat(11_000_000)}"`, /:1: has too much in one text/],
    ["a repeated key", "kind: Pod\nspec: {}\nspec: {}", /in.yaml:3: repeats a key/],
    ["a repeated key in JSON", '{\n"a": 1,\n"\\u0061": 2}', /in.yaml:3: repeats a key/],
    ["__proto__", "a:\n  __proto__: {}", /:2: __proto__ cannot be a key/],
    ["__proto__ in a map without braces", "[__proto__: 1]", /:1: __proto__ cannot be a key/],
    ["a map as a key", "a: {{ b }}", /:1: has a map or a list in place of a key/],
    ["a merge over an earlier key", "spec:\n  hostPID: false\n  <<: { hostPID: true }", /:3: << merges/],
    ["such a merge after a lone key", "spec: { a, hostPID: no, <<: { hostPID: yes } }", /:1: << merges/],
    ["a merge over an earlier merge", "spec:\n  <<: { hostPID: no }\n  <<: { hostPID: yes }", /:3: << merges/],
    ["a merge without a key", "spec:\n  !!merge : { a: b }", /not valid YAML/],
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
    for (const value of [
      ...tags,
      "*marker",
      '"marker',
      "@marker",
      "|marker",
      "[a] marker",
      "%marker",
      "marker: x: y",
      "{{marker}}",
    ]) {
      assert.throws(
        () => read(`stringData:\n  password: ${value}\n`),
        ({ message }: Error) => /^in.yaml:\d: /.test(message) && !message.includes("marker"),
      );
    }
  });
});
