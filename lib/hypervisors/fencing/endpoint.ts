// Where a node's BMC is, and how to sign in to it. Nothing that a kubelet can write chooses either.
import { isIPv4 } from "node:net";
import type { V1Node } from "@kubernetes/client-node";
import { shortName } from "../../host-names";
import { isRefusal } from "../../http/refusal";
import { certificatesIn } from "../../http/trust";
import type { Client } from "../../kube/client";
import { bmcLabel, type BmcSettings } from "../../settings/bmc";
import type { Endpoint } from "./driver";

export type SecretData = Record<string, string>;

const usualPorts = { redfish: 443, ipmi: 623 };

/** The last label begins with a letter, since resolvers take names such as 10.1 and 0x7f for addresses. */
const hostName = /^([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)*[a-z]([a-z0-9-]*[a-z0-9])?$/;

export function bmcHost({ metadata, status }: V1Node, settings: BmcSettings): string {
  const { name = "", labels } = metadata ?? {};
  const label = labels?.[bmcLabel];
  const host = (label ?? settings.host?.replace("{node}", shortName(name)))?.toLowerCase();
  const fix = `name its BMC with \`kubectl label --overwrite node ${name} ${bmcLabel}=HOST\``;
  if (host === undefined) throw new Error(`${name} has no BMC; set \`bmc.host\`, or ${fix}`);
  const source = `${label === undefined ? "`bmc.host`" : `the label ${bmcLabel}`} gives "${host}" for ${name}`;
  if (!isIPv4(host) && !hostName.test(host))
    throw new Error(`${source}, which is no host name or IPv4 address; ${fix}`);
  if (host === name || status?.addresses?.some(({ address }) => address.toLowerCase() === host)) {
    throw new Error(`${source}, which is the node itself and must not get the password; ${fix}`);
  }
  return host;
}

export async function readSecret(client: Client, { secret }: BmcSettings): Promise<SecretData> {
  const data = await client.secret(secret).catch((error: unknown) => {
    const fix = isRefusal(error, 403) ? "; let this identity `get` that Secret" : "";
    throw new Error(`the BMCs' Secret ${secret} cannot be read: ${(error as Error).message}${fix}`, { cause: error });
  });
  if (data) return data;
  throw new Error(
    `the BMCs' Secret ${secret} does not exist; make it in the stack's namespace, with \`username\` and \`password\``,
  );
}

export function endpointOf(node: string, host: string, settings: BmcSettings, data: SecretData): Endpoint {
  const { protocol, insecure, secret, port = usualPorts[protocol] } = settings;
  const fault = (text: string): Error => new Error(`the Secret ${secret}, which is for the BMC ${host}, ${text}`);
  const credential = (common: "username" | "password"): string => {
    const key = `${node}.${common}` in data ? `${node}.${common}` : common;
    // As `echo` and editors save a file.
    const value = data[key]?.replace(/^\uFEFF|[\r\n]+$/g, "");
    if (value === undefined) throw fault(`has neither \`${common}\` nor \`${node}.${common}\`; add one of them`);
    if (value === "") throw fault(`has an empty \`${key}\`; fill it in`);
    if (/[\p{Cc}\uFFFD]/u.test(value)) throw fault(`has a \`${key}\` that is not one line of UTF-8; save it as that`);
    return value;
  };
  const pem = protocol === "redfish" && !insecure ? data["ca.crt"] : undefined;
  const ca = pem && certificatesIn(pem).join("\n");
  if (ca === "") throw fault("has no certificate in `ca.crt`; save it in PEM, or remove the key");
  return { protocol, insecure, host, port, username: credential("username"), password: credential("password"), ca };
}
