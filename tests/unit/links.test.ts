import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { checkout } from "../../tools/scratch-project";

const manual = readdirSync(join(checkout, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

/** A page without its code blocks, in which nothing is a link or a heading. */
function proseOf(page: string): string {
  return readFileSync(resolve(checkout, page), "utf8").replace(/^ *(`{3,})[^]*?^ *\1$/gm, "");
}

/** The anchors that GitHub gives to a page's headings. */
function anchorsOf(page: string): string[] {
  const names = [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );
  return names.map((name, index) => {
    const earlier = names.slice(0, index).filter((other) => other === name).length;
    return earlier === 0 ? name : `${name}-${earlier}`;
  });
}

function relativeLinksIn(page: string): string[] {
  const text = proseOf(page).replace(/`[^`\n]*`/g, "");
  return [...text.matchAll(/\]\(([^)\s]+)/g)].map(([, target]) => target).filter((target) => !/^\w+:/.test(target));
}

function isBroken(page: string, link: string): boolean {
  const [path, anchor] = link.split("#");
  const target = path ? resolve(checkout, dirname(page), path) : resolve(checkout, page);
  return !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
}

describe("the manual's links", () => {
  for (const page of ["README.md", "CONTRIBUTING.md", ...manual]) {
    it(`in ${page} lead to files and headings that exist`, () => {
      assert.deepEqual(
        relativeLinksIn(page).filter((link) => isBroken(page, link)),
        [],
      );
    });
  }

  it("lead from the README to every page", () => {
    const linked = relativeLinksIn("README.md").map((link) => link.split("#")[0]);
    assert.deepEqual(
      manual.filter((page) => !linked.includes(page)),
      [],
    );
  });
});
