import { services } from "../machine/host";
import { apply, kubectl, readSecret } from "./kubectl";

/** Gets one through an ordinary Certificate. On "services", /pki/NAME.pem then has it and its key, beside NAME-ca.pem. */
export async function issueClientCertificate(issuer: string, name: string, subject?: object): Promise<void> {
  const usages = ["digital signature", "key encipherment", "client auth"];
  const spec = { secretName: name, commonName: name, subject, usages, issuerRef: { name: issuer } };
  await apply({ apiVersion: "cert-manager.io/v1", kind: "Certificate", metadata: { name }, spec });
  await kubectl(["wait", "--for=condition=Ready", "--timeout=1m", `certificate/${name}`]);
  await services.write(`/pki/${name}-ca.pem`, await readSecret(name, "ca.crt"));
  const identity = [await readSecret(name, "tls.crt"), await readSecret(name, "tls.key")];
  await services.write(`/pki/${name}.pem`, identity.join("\n"));
  await kubectl(["delete", "certificate,secret", name]);
}
