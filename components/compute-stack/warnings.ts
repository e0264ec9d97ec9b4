import { groups } from "../../lib/groups";
import { imageOfAnotherRelease } from "../../lib/settings/images";
import { defaultPool } from "../../lib/settings/pools";
import { formatProblem } from "../../lib/settings/problems";
import { purposes, type Signers } from "../../lib/settings/signers";
import { few } from "../../lib/settings/text";
import { hooksThatCannotRun, uuidForAll } from "../libvirt/conf-rules";
import { libvirtImage } from "../libvirt/daemon";
import { novaImage, sshImage } from "../nova-compute/daemon";
import { consolesForAll } from "../nova-compute/schema";
import type { Advice } from "./advice";
import { runbook } from "./hard-stops/authorities";
import type { Resolved } from "./resolve";

/** Each warning once, with the pools that it applies to. */
export function warningsAbout({ hypervisors }: Resolved, advice: Advice): string[] {
  const found = (hypervisors ?? []).flatMap(({ pool, images, release, libvirt, controlPlane, network }) =>
    [libvirtImage, novaImage, sshImage]
      .flatMap((image) => imageOfAnotherRelease(image, images, release))
      .concat(hooksThatCannotRun(libvirt), pool.name === defaultPool ? uuidForAll(libvirt) : [])
      .concat(consolesForAll(controlPlane, network))
      .map((problem) => ({ pool: pool.name, text: formatProblem(problem) })),
  );
  const ofPools = groups(found, ({ text }) => text).map(
    (same) => `In the pool${same.length > 1 ? "s" : ""} ${few(same.map(({ pool }) => pool))}, ${same[0].text}.`,
  );
  return [...ofPools, ...(hypervisors ? unfinishedRotations(hypervisors[0].issuers, advice) : [])];
}

/** So that the old CA is not forgotten, and the next step is at hand. */
function unfinishedRotations(signers: Signers, { set, inProse }: Advice): string[] {
  return purposes.flatMap((purpose) => {
    const { step } = signers.rotation[purpose];
    if (step === "done") return [];
    const next = set(["issuers", "rotation", purpose, "step"], step === "trust" ? "sign" : "done");
    const proxy =
      purpose === "vnc" && step === "trust"
        ? `have the console proxy trust both CAs and give it a certificate from ${signers.vnc.name}, as in ${runbook}. Then `
        : "";
    return `The ${purpose} CA is being replaced, and nodes still trust the old one. Once this step is applied, ${proxy}${inProse(next)} and update again.`;
  });
}
