import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import Ajv from "ajv";
import { parse } from "yaml";
import { referenceFiles } from "../../../tools/reference";

describe("the generated reference", () => {
  for (const [path, text] of Object.entries(referenceFiles())) {
    it(`${path} is current`, () => {
      assert.ok(readFileSync(path, "utf8") === text, "it has drifted from the schemas; run `npm run reference`");
    });
  }

  describe("the JSON Schema", () => {
    const schema = JSON.parse(readFileSync("docs/stack.schema.json", "utf8"));
    const validate = new Ajv({ strict: false, validateFormats: false }).compile(schema);
    const dev = readFileSync("Pulumi.dev.yaml", "utf8");

    it("accepts the dev stack, every example and an encrypted credential", () => {
      const examples = readdirSync("examples").filter((name) => name.endsWith(".yaml"));
      const encrypted = dev.replace("{ secret: cinder-volume-rbd-keyring, key: key }", "{ secure: v1:abc }");
      for (const text of [dev, encrypted, ...examples.map((name) => readFileSync(`examples/${name}`, "utf8"))]) {
        assert.ok(validate(parse(text)), JSON.stringify(validate.errors));
      }
    });

    it("accepts stack files and included files that leave keys to each other, or take them away", () => {
      const files = readdirSync("examples/company", { recursive: true }).filter((name) => name.endsWith(".yaml"));
      assert.ok(files.length > 3);
      for (const name of files) {
        assert.ok(validate(parse(readFileSync(`examples/company/${name}`, "utf8"))), JSON.stringify(validate.errors));
      }
      assert.equal(validate({ nova: { vtmp: true } }), false);
    });

    it("flags a misspelt area, a misspelt key and a wrong choice", () => {
      for (const [right, wrong] of [
        [":nodes:", ":node:"],
        ["routerId", "routerid"],
        ["type: ceph", "type: rbd"],
      ]) {
        assert.equal(validate(parse(dev.replace(right, wrong))), false, wrong);
      }
    });
  });
});
