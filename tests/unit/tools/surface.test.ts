import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { surface, surfaceFile } from "../../../tools/reference/surface";

describe("the public surface", () => {
  const recorded = readFileSync(surfaceFile, "utf8").trim().split("\n");
  let current: string[];

  before(function () {
    // It starts every command once, and runs the type checker over them.
    this.timeout("5m");
    current = surface();
  });

  it("still has every name that was released", () => {
    assert.deepEqual(
      recorded.filter((name) => !current.includes(name)),
      [],
      "users may depend on these; bring them back",
    );
  });

  it("has the keys of every command's --json", () => {
    const commands = current.flatMap((name) => /^computectl (\w+) --json$/.exec(name)?.[1] ?? []);
    assert.ok(commands.length > 0);
    assert.deepEqual(
      commands.filter((command) => !current.some((name) => name.startsWith(`json ${command} `))),
      [],
      "these must print through printJson",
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
