// The facts issuers.api and issuers.vnc: the CA that signs, and after a comma any other that is trusted.
import { spellIssuer } from "../../../lib/settings/authorities";
import type { Purpose } from "../../../lib/settings/signers";
import { ownIssuer, sourcesOf } from "../../issuers/schema";
import type { Settings } from "../schema";
import { itemsIn } from "./memory";
import type { Rule } from "./rule";

export const runbook = '"Replacing a CA" in docs/operations.md';

export const casualties: Record<Purpose, string> = { api: "migrations", vnc: "consoles" };

/** Such as `own` or `Issuer.cert-manager.io/vault`, with `@2` after it in its second generation. */
export function spellAuthorities(issuers: Settings["issuers"], purpose: Purpose): string {
  return sourcesOf(issuers, purpose)
    .map(({ issuer, generation }) => {
      const source = issuer === "own" ? issuer : spellIssuer(issuer);
      return generation === 1 ? source : `${source}@${generation}`;
    })
    .join(",");
}

const signerIn = (fact: string): string => itemsIn(fact)[0] ?? "";

function partsOf(authority: string): { source: string; generation: number } {
  const [source = "", generation = "1"] = authority.split("@");
  return { source, generation: Number(generation) };
}

/** Nodes follow a change one after another, so each side must trust the other's signer. */
export function overlaps(old: string, current: string): boolean {
  return itemsIn(old).includes(signerIn(current)) && itemsIn(current).includes(signerIn(old));
}

/** Only trusting one more CA is harmless, whatever the nodes have done so far. */
export function onlyAdds(old: string, current: string): boolean {
  return signerIn(old) === signerIn(current) && itemsIn(old).every((one) => itemsIn(current).includes(one));
}

/** The issuer whose clients must have left it before this step. It is spelt as by `spellIssuer`. */
export function abandonedIssuer(purpose: Purpose, old: string, current: string): string | undefined {
  const issuerOf = (authority: string): string => {
    const { source, generation } = partsOf(authority);
    return source === "own" ? spellIssuer(ownIssuer(purpose, generation)) : source;
  };
  const [before, after] = [signerIn(old), signerIn(current)];
  const dropped = itemsIn(old).find((one) => !itemsIn(current).includes(one));
  const left = dropped ?? (partsOf(after).generation > partsOf(before).generation ? before : after);
  return issuerOf(left) === issuerOf(after) ? undefined : issuerOf(left);
}

export function overlapRule(purpose: Purpose): Rule {
  return {
    facts: new RegExp(`^issuers\\.${purpose}$`),
    when: ({ old, current }) => !overlaps(old, current),
    harm({ old, current = "" }, advice) {
      const harm = `Nodes would not trust each other's CA until all had changed, and ${casualties[purpose]} would fail.`;
      if (itemsIn(old).length > 1) {
        return `${harm} Take the steps trust, sign and done one at a time, and change nothing else meanwhile: see ${runbook}.`;
      }
      const { source, generation } = partsOf(old);
      const edits: Edit[] = [
        [["generation"], generation + 1],
        [["step"], "trust"],
        ...(partsOf(signerIn(current)).source === source ? [] : editsOfFrom(source)),
      ];
      return [
        `${harm} Replace the CA with an overlap, as in ${runbook}. The first step is:`,
        ...edits.map(([path, value]) => `  ${advice.set(["issuers", "rotation", purpose, ...path], value)}`),
      ].join("\n");
    },
  };
}

/** A path within a rotation, and its value. */
type Edit = [string[], string | number];

function editsOfFrom(source: string): Edit[] {
  const [, kind = "", group = "", name] = /^(\w+)\.(.+)\/(.+)$/.exec(source) ?? [];
  if (!name) return [[["from"], source]];
  const unusual = Object.entries({ kind, group }).filter(([, value]) => !/^(Issuer|cert-manager\.io)$/.test(value));
  return [[["from", "name"], name], ...unusual.map(([key, value]): Edit => [["from", key], value])];
}
