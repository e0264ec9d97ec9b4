import { product } from "../../lib/labels";
import type { Signers } from "../../lib/settings/signers";
import { admissionBinding } from "../../lib/workload/admission";
import type { Manifest } from "../../lib/workload/manifest";

/** The account of Libvirt's certificate agent, after which it names its requests too. */
const agent = "compute-libvirt";

/**
 * cert-manager approves every request, a CA's included. This holds the certificate agent's account to what the agent
 * asks for. It cannot check the names, which are inside the encoded request.
 */
export function admissionPolicy(namespace: string, signers: Signers): Manifest[] {
  const binding = admissionBinding(`${product}.${namespace}.certificate-requests`, {
    matchConstraints: {
      resourceRules: [
        {
          apiGroups: ["cert-manager.io"],
          apiVersions: ["*"],
          resources: ["certificaterequests"],
          operations: ["CREATE", "DELETE"],
        },
      ],
    },
    matchConditions: [
      {
        name: "agent",
        expression: `request.userInfo.username == "system:serviceaccount:${namespace}:${agent}"`,
      },
    ],
    variables: [
      { name: "issuer", expression: issuerOfRequest },
      { name: "usages", expression: "object.spec.?usages.orValue([])" },
    ],
    validations: [
      {
        expression: `(object == null ? oldObject : object).metadata.name.startsWith("${agent}-")`,
        message: `a hypervisor may only make and delete requests named ${agent}-*`,
      },
      ...rulesForNewRequests(signers).map(([rule, message]) => ({
        expression: `object == null || (${rule})`,
        message,
      })),
    ],
  });
  return [binding];
}

const issuerOfRequest =
  '[object.spec.issuerRef.?group.orValue("cert-manager.io"), object.spec.issuerRef.?kind.orValue("Issuer"), object.spec.issuerRef.name].join("/")';

function rulesForNewRequests({ api, vnc, certificateDuration }: Signers): [rule: string, message: string][] {
  const isFrom = ({ group, kind, name }: Signers["api"]): string => `variables.issuer == "${group}/${kind}/${name}"`;
  const serving = 'usage in ["digital signature", "key encipherment", "server auth"]';
  return [
    ["!object.spec.?isCA.orValue(false)", "a hypervisor may not ask for a CA"],
    [
      `has(object.spec.duration) && duration(object.spec.duration) <= duration("${certificateDuration}")`,
      `a hypervisor must ask for a duration of at most ${certificateDuration}`,
    ],
    [`${isFrom(api)} || ${isFrom(vnc)}`, `a hypervisor may only ask the issuers ${api.name} and ${vnc.name}`],
    [
      // A certificate that names no purpose is good for all of them.
      `"server auth" in variables.usages && variables.usages.all(usage, ${serving} || (usage == "client auth" && ${isFrom(api)}))`,
      `a hypervisor must ask for the usage "server auth", and may be a client only with a certificate from ${api.name}`,
    ],
  ];
}
