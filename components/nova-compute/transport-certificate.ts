// The client certificate that nova shows RabbitMQ. It reads the files at each connection.
import type { Credential } from "../../lib/settings/credentials";
import type { ControlPlane } from "./control-plane";
import type { OsloConf } from "./format";

export const transportDirectory = "transport-certificate";

export function transportFiles({ transportCertificate }: ControlPlane): Record<string, Credential> {
  if (!transportCertificate) return {};
  return Object.fromEntries(["tls.crt", "tls.key"].map((key) => [key, { ...transportCertificate, key }]));
}

export function transportOptions({ transportCertificate }: ControlPlane): OsloConf {
  const [ssl_cert_file, ssl_key_file] = [`/${transportDirectory}/tls.crt`, `/${transportDirectory}/tls.key`];
  return transportCertificate ? { oslo_messaging_rabbit: { ssl: true, ssl_cert_file, ssl_key_file } } : {};
}
