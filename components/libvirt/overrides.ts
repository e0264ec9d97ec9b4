import type { z } from "zod";
import { mapOf, section, type WithDefault } from "../../lib/settings/fields";
import { fitsInConfigMap, holdsCredential } from "../../lib/settings/overrides";
import { report } from "../../lib/settings/problems";
import type { Release } from "../../lib/settings/releases";
import { checkLibvirtConf } from "./catalogue";
import { type LibvirtConf, libvirtOption, libvirtValue } from "./format";

type File = "libvirtd" | "qemu";

const authentication = "keeps hypervisors encrypted and authenticated, so it cannot be overridden; remove it";

const owned: Record<File, [options: RegExp, message: string][]> = {
  libvirtd: [
    [/^listen_addr$/, "differs for each node; set network.migration instead"],
    [/^(listen_|tcp_|auth_(tcp|unix_)|unix_sock_|tls_(port|no_)|(key|cert|ca)_file$)/, authentication],
  ],
  qemu: [
    [/^(user|group)$/, "must match nova's; set nodes.uid and nodes.gid instead"],
    [/^stdio_handler$/, "must stay `file`, or console logs would stop with each pod; remove it"],
    [
      /^(migrate_tls_force|vnc_tls|vnc_tls_x509_verify)$/,
      "is set by the program; use the settings of security instead",
    ],
    [/^(default|vnc|migrate)_tls(_force|_x509_\w+)?$/, authentication],
  ],
};

function refusal(file: File, option: string): string | undefined {
  if (holdsCredential(option)) return "is a password, which would be in a ConfigMap for all to read; remove it";
  return owned[file].find(([options]) => options.test(option))?.[1];
}

function fileOverrides(file: File, release?: Release): WithDefault<LibvirtConf> {
  return mapOf(libvirtOption, libvirtValue.optional(), 1000)
    .check(fitsInConfigMap)
    .transform((conf, context) => {
      const allowed = Object.entries(conf).filter(([option]) => {
        const message = refusal(file, option);
        if (message) report(context, [{ path: [option], message }]);
        return !message;
      });
      if (!release) return conf;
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
