import { eachContainer } from "../model/pod";
import type { Policy } from "../model/policy";

const DIGEST = /@(sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128})$/;

export const imageDigest: Policy = {
  name: "image-digest",
  displayName: "Images are pinned by digest",
  description: "Images are pinned by digest, so that every node runs the same code.",
  level: "advisory",
  severity: "low",
  url: "https://kubernetes.io/docs/concepts/containers/images/",
  remediationSteps: "Append the image's digest to its name, after an @.",
  inspect(inspection) {
    eachContainer(inspection, "image-digest", (container) => {
      const field = container.field.get("image");
      if (!field.isSet || DIGEST.test(field.text())) return;
      inspection.report({ container: container.name, field, problem: "has no digest. Append @sha256:<digest>." });
    });
  },
};
