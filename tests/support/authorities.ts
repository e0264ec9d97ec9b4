// A company's PKI: a root, an issuer that it has signed, and a certificate of that issuer for 127.0.0.1.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export function companyPki() {
  const folder = mkdtempSync(join(tmpdir(), "company-pki-"));
  const read = (name: string) => readFileSync(join(folder, name), "utf8");
  const issue = (name: string, more: string) => {
    const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${name} -keyout ${name}.key`;
    execFileSync("openssl", `${request} -out ${name} ${more}`.split(" "), { cwd: folder, stdio: "pipe" });
    return read(name);
  };
  const asCa = "-addext basicConstraints=critical,CA:true";
  const root = issue("root", asCa);
  const stranger = issue("stranger", asCa);
  const issuer = issue("issuer", `-CA root -CAkey root.key ${asCa}`);
  const asServer = "-addext basicConstraints=CA:false -addext subjectAltName=IP:127.0.0.1";
  const leaf = issue("leaf", `-CA issuer -CAkey issuer.key ${asServer}`);
  const server = { cert: leaf + issuer, key: read("leaf.key") };
  rmSync(folder, { recursive: true });
  return { root, stranger, issuer, leaf, server };
}

/** Writes a server's certificate that signs itself, and its key, and gives their paths. */
export function writeSelfSigned(folder: string, names: string): { cert: string; key: string } {
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=api -keyout key -out cert";
  execFileSync("openssl", [...request.split(" "), "-addext", `subjectAltName=${names}`], {
    cwd: folder,
    stdio: "pipe",
  });
  return { cert: join(folder, "cert"), key: join(folder, "key") };
}
