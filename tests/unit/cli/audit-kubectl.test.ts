import assert from "node:assert/strict";
import { readAsKubectl } from "../../../cli/audit/kubectl";

describe("a manifest that kubectl would read differently", () => {
  const faults: [what: string, text: string, message: RegExp][] = [
    ["a merge under the tag !", "spec:\n  ! <<: { hostPID: true }", /:2: tools differ on what a lone !/],
    ["a merge in quotes", 'spec:\n  "<<": { hostPID: true }', /:2: tools differ on whether this << merges/],
    ["a key that starts with ?", "spec: { ?hostPID: true }", /:1: tools differ on a key that starts with \?/],
    ["a colon that other tools take into the key", "spec: { a:, b: 1 }", /:1: tools differ on whether this colon/],
    ["an anchor that other tools end sooner", "spec: { &a?hostPID : true }", /:1: an anchor may have only/],
    [
      "a merge through an alias",
      "a: &a <<\nspec:\n  *a : { hostPID: true }",
      /:3: tools differ on whether this << merges/,
    ],
  ];
  for (const [what, text, message] of faults) {
    it(`is refused for ${what}`, () => assert.throws(() => readAsKubectl("in.yaml", text), message));
  }

  it("is not one that has the same characters in quotes or in a block of text", () => {
    const { documents } = readAsKubectl("in.yaml", '"?a": "! &b? {c:,d}"\ne: |\n  ! &b? {c:,d}\n');
    assert.deepEqual(documents, [{ "?a": "! &b? {c:,d}", e: "! &b? {c:,d}\n" }]);
  });
});
