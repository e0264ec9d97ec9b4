import { z } from "zod";
import { integer, objectName, section, text, toggle } from "./fields";

/** Under this prefix, the NodeRestriction admission plugin lets no kubelet set a label. */
export const bmcLabel = "node-restriction.kubernetes.io/bmc";

export const bmc = section({
  protocol: z.enum(["redfish", "ipmi"]).describe("How the BMCs are reached: Redfish over HTTPS, or IPMI 2.0."),
  host: text(
    /^(?=.{1,253}$)[a-z0-9.-]*\{node\}[a-z0-9.-]*$/,
    "a host name with {node} in it, such as {node}-bmc.example.com",
  )
    .optional()
    .describe(
      `Each BMC's host name, with \`{node}\` for its Node's name up to the first dot. The Node's label \`${bmcLabel}\` comes first.`,
    ),
  port: integer(1, 65535).optional().describe("The BMCs' port. By default 443 for Redfish, and 623 for IPMI."),
  secret: objectName.describe(
    "The Secret with the BMCs' `username` and `password`, and for Redfish their `ca.crt`. `NODE.username` and `NODE.password` come first.",
  ),
  insecure: toggle.default(false).describe("Accepts any certificate of a Redfish BMC."),
});

export type BmcSettings = z.output<typeof bmc>;
