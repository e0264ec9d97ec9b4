// libvirtd starts with any tls_priority. With a bad one it answers on its socket, and fails every TLS connection.

const level = /^(@\S+|NONE|NORMAL|PERFORMANCE|PFS|LEGACY|EXPORT|SECURE(128|192|256)?|SUITEB(128|192))$/i;

/** Protocol versions in full, and only the families of GnuTLS's other names, which differ between its versions. */
const names = [
  /VERS-(ALL|D?TLS-ALL|SSL3\.0|TLS1\.[0-3]|DTLS(0\.9|1\.[02]))/,
  /(CIPHER|MAC|KX|GOST)-(GOST-)?ALL|(GROUP|CURVE|SIGN|CTYPE|COMP)-[\w.-]+/,
  /(AES|CAMELLIA|CHACHA20|3DES|DES|ARCFOUR|RC2|E?SALSA20|ESTREAM|GOST\w*|MAGMA|KUZNYECHIK|SM4|NULL)(-[\w-]+)?/,
  /(SHA|SHAKE|MD|UMAC|STREEBOG|RIPEMD|RMD|OMAC)[\w-]+|AEAD/,
  /((EC)?DHE|ANON|SRP|RSA|PSK|VKO)(-[\w-]+)?/,
];
const name = new RegExp(`^(${names.map(({ source }) => source).join("|")})$`, "i");

function isChange(item: string): boolean {
  const [sign = "", rest] = [item[0], item.slice(1)];
  if (sign === "%") return /^\w+$/.test(rest);
  return ["+", "-", "!"].includes(sign) && (name.test(rest) || (sign === "+" && level.test(rest)));
}

function leavesVersion(version: string, start: string, changes: string[]): boolean {
  const last = changes.findLast((item) => ["VERS-ALL", "VERS-TLS-ALL", version].includes(item.slice(1)));
  return last ? last.startsWith("+") : start !== "NONE";
}

export function tlsPriorityFault(priority: string): string | undefined {
  const [start = "", ...changes] = priority.toUpperCase().split(":");
  if (!level.test(start) || !changes.every(isChange)) {
    return 'is no priority string of GnuTLS, so no guest could migrate; write one such as "NORMAL:-VERS-ALL:+VERS-TLS1.3"';
  }
  const leaves = (version: string): boolean => leavesVersion(`VERS-TLS${version}`, start, changes);
  if (leaves("1.2")) return undefined;
  if (!leaves("1.3")) return "leaves neither TLS 1.2 nor 1.3, so no guest could migrate; add +VERS-TLS1.3";
  return leaves("1.0") || leaves("1.1")
    ? "leaves older versions without TLS 1.2, and GnuTLS then turns 1.3 off too; end it with -VERS-ALL:+VERS-TLS1.3"
    : undefined;
}
