import { checkLibvirtConf } from "../../components/libvirt/catalogue";
import type { LibvirtValue } from "../../components/libvirt/format";
import { overrides } from "../../components/libvirt/overrides";
import { holdsCredential } from "../../lib/settings/overrides";
import type { Release } from "../../lib/settings/releases";
import { type Cloud, fileOf } from "./cloud";
import { type Options, readLibvirt } from "./conf-files";
import type { Daemon } from "./daemon";
import type { Draft } from "./draft";
import { daemonSettings, privatePaths } from "./pod";
import { reasons, type Refusal, refusalOfValue } from "./refusals";
import type { Notes } from "./report";

type File = "libvirtd" | "qemu";

export interface LibvirtShare {
  libvirt: Draft;
  issuers: Draft;
  consoles: { consoleTls: boolean; consoleClientChecks: boolean };
}

export function libvirtShare(cloud: Cloud, daemon: Daemon, release: Release, notes: Notes): LibvirtShare {
  const read = (file: File, text: string | undefined): Options<LibvirtValue> => {
    const options = readLibvirt(text ?? "");
    if (text === undefined) notes.problem(`${file}.conf of ${daemon.name}`, reasons.unreadable);
    for (const line of options.unreadable) notes.problem(`${file}.conf line ${line}`, reasons.unreadable);
    return options;
  };
  const libvirtd = read("libvirtd", libvirtdConf(cloud, daemon));
  const qemu = read("qemu", fileOf(cloud, daemon, "/etc/libvirt/qemu.conf"));

  const isOn = (value: LibvirtValue | undefined): boolean => Number(value) === 1;
  const consoleTls = isOn(qemu.take("vnc_tls"));
  const consoleClientChecks = isOn(qemu.take("vnc_tls_x509_verify") ?? qemu.remaining.get("default_tls_x509_verify"));
  const issuers = {
    api: isOn(libvirtd.take("listen_tls") ?? 1) ? issuerOf(daemon, "api", notes) : undefined,
    vnc: consoleTls ? issuerOf(daemon, "vnc", notes) : undefined,
  };
  if (!issuers.api) {
    notes.problem(
      "libvirtd.conf listen_tls",
      "The chart's libvirt has no TLS and the stack's has nothing else, so no guest can migrate live between the two",
    );
  }
  if (qemu.take("user") !== "nova") notes.problem("qemu.conf user", reasons.fixed);

  const carry = (file: File, options: Options<LibvirtValue>): Draft =>
    overridesOf(file, options, { release, notes, paths: privatePaths(daemon) });
  const conf = { libvirtd: carry("libvirtd", libvirtd), qemu: carry("qemu", qemu) };
  return {
    libvirt: { conf, ...daemonSettings(daemon, notes) },
    issuers,
    consoles: { consoleTls, consoleClientChecks },
  };
}

/** Older charts mount the file. Newer ones have it in a script, which fills in the node's address. */
function libvirtdConf(cloud: Cloud, daemon: Daemon): string | undefined {
  const script = fileOf(cloud, daemon, "/tmp/init-dynamic-options.sh") ?? "";
  return fileOf(cloud, daemon, "/etc/libvirt/libvirtd.conf") ?? /<< ?EOF\r?\n([^]*?)^EOF/m.exec(script)?.[1];
}

/** Atmosphere's sidecar names both issuers, and OpenStack-Helm's init container that of consoles. */
function issuerOf(daemon: Daemon, purpose: "api" | "vnc", notes: Notes): Draft {
  const variable = (name: string): string | undefined =>
    daemon.env(`${purpose.toUpperCase()}_${name}`) ?? (purpose === "vnc" ? daemon.env(name) : undefined);
  const name = variable("ISSUER_NAME");
  if (name) return { name, kind: variable("ISSUER_KIND") };
  // Named all the same: the preflight then stops until it exists, where a new CA would go unnoticed.
  notes.problem(
    `issuers.${purpose}`,
    "The chart's certificates come from no issuer; make one of that name from the CA that signed them",
  );
  return { name: `libvirt-${purpose}` };
}

function overridesOf(
  file: File,
  options: Options<LibvirtValue>,
  { release, notes, paths }: { release: Release; notes: Notes; paths: string[] },
): Draft {
  const refusalOf = (option: string, value: LibvirtValue): Refusal | undefined => {
    if (holdsCredential(option)) return { problem: "It is a password, which the stack does not take; use TLS" };
    // The charts' log goes to a file that nothing rotates, and the stack's to the container's own.
    const isOwn = option === "log_outputs" || !overrides().safeParse({ [file]: { [option]: "" } }).success;
    return isOwn ? { harmless: reasons.own } : refusalOfValue([value].flat().join(" "), paths);
  };
  const carried = [...options.remaining].flatMap(([option, value]) => {
    const { conf, problems } = checkLibvirtConf(release, file, { [option]: value });
    const refusal = refusalOf(option, value) ?? (problems[0] && { problem: `It ${problems[0].message}` });
    if (!refusal) return Object.entries(conf);
    notes.refuse(`${file}.conf ${option}`, refusal);
    return [];
  });
  return Object.fromEntries(carried);
}
