import type { z } from "zod";
import { isSame } from "../../lib/settings/catalogue/values";
import { mapOf, section, type WithDefault } from "../../lib/settings/fields";
import { fitsInConfigMap, holdsCredential } from "../../lib/settings/overrides";
import { report } from "../../lib/settings/problems";
import type { Release } from "../../lib/settings/releases";
import { sortedEntries } from "../../lib/settings/text";
import { checkLibvirtConf } from "./catalogue";
import { assumed, base, type File } from "./defaults";
import { type LibvirtConf, libvirtOption, libvirtValue } from "./format";

const authentication = "keeps hypervisors encrypted and authenticated, so it cannot be overridden; remove it";

const owned: Record<File, [options: RegExp, message: string][]> = {
  libvirtd: [
    [/^unix_sock_group$/, "must match nova's; set nodes.gid instead"],
    [/^tls_allowed_dn_list$/, "is set by the program, so that only another libvirtd gets in; remove it"],
    [/^listen_addr$/, "differs for each node; set network.migration instead"],
    [/^(listen_|tcp_|auth_(tcp|unix_)|unix_sock_|tls_(port|no_)|(key|cert|ca)_file$)/, authentication],
  ],
  qemu: [
    [/^(user|group)$/, "is set by the program, as security.qemuIsolation says; remove it"],
    [/^stdio_handler$/, "must stay `file`, or console logs would stop with each pod; remove it"],
    [
      /^(migrate_tls_force|vnc_tls|vnc_tls_x509_verify)$/,
      "is set by the program; use the settings of security instead",
    ],
    [/^(default|vnc|migrate)_tls(_force|_x509_\w+)?$/, authentication],
  ],
};

/** Those of `derived` in defaults.ts, which conf-rules.ts compares once it has all of a pool's settings. */
const derivedOptions =
  /^(unix_sock_group|tls_allowed_dn_list|user|group|migrate_tls_force|vnc_tls|vnc_tls_x509_verify)$/;

/** Why an override may not change this option, if the program owns it. */
export function ownedMessage(file: File, option: string): string | undefined {
  return owned[file].find(([options]) => options.test(option))?.[1];
}

function refusal(file: File, option: string): string | undefined {
  if (holdsCredential(option)) return "is a password, which would be in a ConfigMap for all to read; remove it";
  return derivedOptions.test(option) ? undefined : ownedMessage(file, option);
}

function fileOverrides(file: File, release?: Release): WithDefault<LibvirtConf> {
  return mapOf(libvirtOption, libvirtValue.optional(), 1000)
    .check(fitsInConfigMap)
    .transform((conf, context) => {
      const allowed = sortedEntries(conf).filter(([option, value]) => {
        const message = refusal(file, option);
        // One that equals the program's value is passed over.
        if (message && !isSame(value, base[file][option] ?? assumed[file][option]))
          report(context, [{ path: [option], message }]);
        return !message;
      });
      if (!release) return Object.fromEntries(allowed);
      const checked = checkLibvirtConf(release, file, Object.fromEntries(allowed));
      report(context, checked.problems);
      return checked.conf;
    })
    .default({});
}

/** Options for both files. With a release they are checked against its catalogue. */
export function overrides(
  release?: Release,
): z.ZodPrefault<z.ZodType<Record<File, LibvirtConf>, Partial<Record<File, LibvirtConf>>>> {
  return section({
    libvirtd: fileOverrides("libvirtd", release).describe("Options of libvirtd.conf."),
    qemu: fileOverrides("qemu", release).describe("Options of qemu.conf."),
  }).prefault({});
}
