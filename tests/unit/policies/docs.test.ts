import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { parse } from "yaml";
import { parseSettings, policies } from "../../../policies/checks";
import { defaultGrants, optionalGrants } from "../../../policies/grants/built-in";
import { baseline } from "../../../policies/rules/privileged-scope/baseline";
import { findings } from "./support";

const page = readFileSync(resolve(__dirname, "../../../docs/policies.md"), "utf8");
const blocks = (text: string, language: string) =>
  [...text.matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, "gms"))].map(([, body = ""]) => body);
const sectionOn = (name: string) => page.split(/^### /m).find((part) => part.startsWith(`${name}\n`)) ?? "";

describe("docs/policies.md", () => {
  for (const { name, displayName, severity, url, remediationSteps } of policies) {
    it(`opens ${name} with its title, severity, link and fix`, () => {
      const [, opening] = sectionOn(name).split("\n\n");
      assert.equal(
        opening,
        `**${displayName}.** Severity: ${severity}. [Background](${url}).\nTo fix: ${remediationSteps}`,
      );
    });
  }

  // A Helm Release is no manifest, so its example is a program. The engine tier runs its like.
  for (const { name } of policies.filter((policy) => policy.name !== "helm-release")) {
    it(`has an example that fails ${name} and one that passes`, () => {
      const [diff = ""] = blocks(sectionOn(name), "diff");
      const without = (sign: string) => parse(diff.replace(new RegExp(`^(\\${sign}.*|.)`, "gm"), ""));
      assert.notDeepEqual(findings(name, without("+")), []);
      assert.deepEqual(findings(name, without("-")), []);
    });
  }

  it("shows valid grants files", () => {
    const files = blocks(page, "json");
    assert.ok(files.length > 0);
    for (const file of files) assert.notDeepEqual(parseSettings(JSON.parse(file)), parseSettings({}));
  });

  it("lists every built-in grant and baseline check", () => {
    const names = [...Object.keys({ ...defaultGrants, ...optionalGrants }), ...baseline.map(({ id }) => id)];
    assert.deepEqual(
      names.filter((name) => !page.includes(`| \`${name}\``)),
      [],
    );
  });
});
