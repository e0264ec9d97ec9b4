// cert-manager approves every request, a CA's included. These rules hold the certificate agent's account to what the
// agent asks for. They cannot check the names, which are inside the encoded request.
import { product } from "../../lib/labels";
import { authoritiesOf } from "../../lib/settings/authorities";
import { type IssuerRef, purposes, type Signers } from "../../lib/settings/signers";
import {
  type AccountRule,
  admissionBinding,
  byAccount,
  refusingWebhooks,
  tokenNode,
} from "../../lib/workload/admission";
import type { Manifest } from "../../lib/workload/manifest";

/** The account of Libvirt's certificate agent, after which it names its requests too. */
const agent = "compute-libvirt";

const requests = { apiGroups: ["cert-manager.io"], apiVersions: ["*"], resources: ["certificaterequests"] };

const nameIn = (namespace: string): string => `${product}.${namespace}.certificate-requests`;

export function admissionPolicy(namespace: string, signers: Signers): Manifest {
  return admissionBinding(nameIn(namespace), {
    matchConstraints: { resourceRules: [{ ...requests, operations: ["CREATE", "DELETE"] }] },
    matchConditions: [byAccount({ namespace, name: agent })],
    validations: rulesFor(signers).map(({ operation, holds, message }) => ({
      expression: `request.operation != "${operation}" || (${holds})`,
      message,
    })),
  });
}

/** The same before Kubernetes 1.30. */
export function admissionWebhooks(namespace: string, signers: Signers): Manifest {
  const account = { namespace, name: agent };
  return refusingWebhooks(nameIn(namespace), { account, namespace, resource: requests, rules: rulesFor(signers) });
}

function rulesFor(signers: Signers): AccountRule[] {
  const all = purposes.flatMap((purpose) => authoritiesOf(signers, purpose));
  const isForApi = anyOf(authoritiesOf(signers, "api").map(({ issuerRef }) => isFrom(issuerRef)));
  const isPin = anyOf(all.map(({ name, issuerRef }) => `object.metadata.name == "${name}" && ${isFrom(issuerRef)}`));
  const isUnsignedPin =
    `oldObject.metadata.name in ${JSON.stringify(all.map(({ name }) => name))} && ` +
    "!(has(oldObject.status) && has(oldObject.status.certificate))";
  const create = (holds: string, message: string): AccountRule => ({ operation: "CREATE", holds, message });
  return [
    create(`${isOwn("object")} || ${isPin}`, "a hypervisor may make only its own requests"),
    {
      operation: "DELETE",
      holds: `${isOwn("oldObject")} || ${isUnsignedPin}`,
      message: "a hypervisor may delete only its own requests",
    },
    create("!has(object.spec.isCA) || !object.spec.isCA", "a hypervisor may not ask for a CA"),
    create(
      `has(object.spec.duration) && duration(object.spec.duration) <= duration("${signers.certificateDuration}")`,
      `a hypervisor must ask for at most ${signers.certificateDuration}`,
    ),
    create(anyOf(all.map(({ issuerRef }) => isFrom(issuerRef))), "a hypervisor may ask only the issuers of its stack"),
    create(
      // A certificate that names no purpose is good for all of them.
      'has(object.spec.usages) && "server auth" in object.spec.usages && ' +
        'object.spec.usages.all(usage, usage in ["digital signature", "key encipherment", "server auth", "client auth"])',
      "a hypervisor must ask for the usages of a server",
    ),
    create(
      `!has(object.spec.usages) || !("client auth" in object.spec.usages) || ${isForApi}`,
      "a hypervisor may be a client only of libvirt",
    ),
  ];
}

function isOwn(request: string): string {
  const [name, node] = [`${request}.metadata.name`, tokenNode.name];
  const present = `${name}.matches("^${agent}-[a-z]+[.]") && ${name}.substring(${name}.indexOf(".") + 1) == ${node}`;
  // Pods of 0.2.0 and earlier end the name with a digest of the node's, which CEL cannot compute.
  const earlier = `${name}.matches("^${agent}-(api|vnc)-" + ${node}.split(".")[0] + "-[0-9a-f]{10}$")`;
  return `(${tokenNode.isKnown} ? ${anyOf([present, earlier])} : ${name}.startsWith("${agent}-"))`;
}

function isFrom({ group, kind, name }: IssuerRef): string {
  const field = (key: string, unset: string): string =>
    `(has(object.spec.issuerRef.${key}) ? object.spec.issuerRef.${key} : "${unset}")`;
  return `object.spec.issuerRef.name == "${name}" && ${field("kind", "Issuer")} == "${kind}" && ${field("group", "cert-manager.io")} == "${group}"`;
}

function anyOf(conditions: string[]): string {
  return `(${[...new Set(conditions)].join(" || ")})`;
}
