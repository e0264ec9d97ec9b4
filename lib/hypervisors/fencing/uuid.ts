// A system's UUID, which its firmware and its BMC may each give in another byte order.

/** What firmware has where its maker has set none. */
const placeholders = [
  "00010203-0405-0607-0809-0a0b0c0d0e0f",
  "03000200-0400-0500-0006-000700080009",
  "07090201-0103-0301-0807-060504030201",
  "11111111-2222-3333-4444-555555555555",
  "12345678-1234-5678-90ab-cddeefaabbcc",
  "4c4c4544-0000-2010-8020-80c04f202020",
].flatMap(byteOrders);

/** Its 32 hexadecimal digits, unless it is no UUID. */
export function digitsOf(uuid: string): string | undefined {
  return /^[0-9a-f]{32}$/.exec(uuid.toLowerCase().replace(/[\s{}-]/g, ""))?.[0];
}

/**
 * The digits as they are, with the first three fields little-endian as SMBIOS has them since 2.6, and each of those
 * backwards as IPMI has it. What is no UUID has none.
 */
export function byteOrders(uuid: string): string[] {
  const digits = digitsOf(uuid);
  if (!digits) return [];
  const fields = [digits.slice(0, 8), digits.slice(8, 12), digits.slice(12, 16)];
  const smbios = fields.map(backwards).join("") + digits.slice(16);
  return [...new Set([digits, smbios, backwards(digits), backwards(smbios)])];
}

export function isPlaceholder(uuid: string): boolean {
  const digits = digitsOf(uuid) ?? "";
  return /^(..)\1+$|f{24}$/.test(digits) || placeholders.includes(digits);
}

function backwards(digits: string): string {
  return Buffer.from(digits, "hex").reverse().toString("hex");
}
