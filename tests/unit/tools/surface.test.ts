import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { surface, surfaceFile } from "../../../tools/reference/surface";

describe("the names in stack files and grants files", () => {
  const recorded = readFileSync(surfaceFile, "utf8").trim().split("\n");
  const current = surface();

  it("still has every name that was released", () => {
    assert.deepEqual(
      recorded.filter((name) => !current.includes(name)),
      [],
      "users' files may hold these; bring them back",
    );
  });

  it("has no name that is not on record", () => {
    assert.deepEqual(
      current.filter((name) => !recorded.includes(name)),
      [],
      "if these are meant to last, run `npm run reference`",
    );
  });
});
