// The certificates that a machine trusts, from where Go and OpenSSL look for them.
import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { rootCertificates } from "node:tls";

/** Debian, Fedora, openSUSE, RHEL, and Alpine or macOS. */
const bundles = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
  "/etc/ssl/cert.pem",
];
const folders = ["/etc/ssl/certs", "/etc/pki/tls/certs"];

/** Node's own are among them, with NODE_EXTRA_CA_CERTS, since naming any CA to Node replaces those. */
export async function machineCertificates(env: NodeJS.ProcessEnv): Promise<string> {
  const bundle = [env.SSL_CERT_FILE, bundles.find(existsSync)].find(Boolean);
  const paths = [bundle, ...(env.SSL_CERT_DIR ? env.SSL_CERT_DIR.split(delimiter) : folders), env.NODE_EXTRA_CA_CERTS];
  const found = await Promise.all(paths.map(async (path) => (path ? certificatesAt(path).catch(() => []) : [])));
  return [...new Set([...rootCertificates, ...found.flat()])].join("\n");
}

/** Those of a file in PEM, or of all the files in a folder. */
export async function certificatesAt(path: string): Promise<string[]> {
  const names = await readdir(path).catch(() => undefined);
  const files = names?.map((name) => readFile(join(path, name), "latin1").catch(() => "")) ?? [
    readFile(path, "latin1"),
  ];
  return certificatesIn((await Promise.all(files)).join("\n"));
}

export function certificatesIn(pem: string): string[] {
  // Windows PowerShell's `>` writes UTF-16.
  return (
    pem
      .replaceAll("\0", "")
      .match(/-----BEGIN (TRUSTED )?CERTIFICATE-----[^-]+-----END (TRUSTED )?CERTIFICATE-----/g) ?? []
  );
}
