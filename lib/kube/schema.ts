import { z } from "zod";
import { section } from "../settings/fields";
import { wrongType } from "../settings/problems";
import { filledLine } from "../settings/text";

const live = section({
  context: filledLine.describe(
    "The kubeconfig context to deploy to. There is no default: kubectl's current context is never used.",
  ),
  kubeconfig: filledLine
    .optional()
    .describe("The kubeconfig's path, or its text as an Output. By default, `$KUBECONFIG` or ~/.kube/config."),
});

const rendered = section({
  renderTo: filledLine.describe(
    "Writes the manifests to this directory instead of deploying them. They include Secrets, unencrypted.",
  ),
});

export const cluster = z.union([live, rendered], {
  error: ({ input }) => wrongType(input, "{ context: NAME }, or { renderTo: DIRECTORY } to write manifests"),
});

export type Cluster = z.output<typeof cluster>;
export type LiveCluster = z.output<typeof live>;
