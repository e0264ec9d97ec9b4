import { z } from "zod";

const largest = 256 * 1024;

/** Keeps the config files well inside the 1 MiB that a ConfigMap holds. */
export const fitsInConfigMap = z.refine<unknown>(
  (overrides) => Buffer.byteLength(JSON.stringify(overrides)) <= largest,
  `is larger than ${largest / 1024} KiB; remove some options`,
);

/** Whether an option's name says that its value is a credential, which must stay out of ConfigMaps. */
export function holdsCredential(option: string): boolean {
  return /^(\w+_)?(password|secret|secret_key|secret_id|fixed_key|hmac_keys|token_id|transport_url)$|^(slave_)?connection$|^(access_)?token$/i.test(
    option,
  );
}
