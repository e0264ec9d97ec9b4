import { checkLibvirtConf } from "../../components/libvirt/catalogue";
import type { LibvirtValue } from "../../components/libvirt/format";
import { ownedMessage } from "../../components/libvirt/overrides";
import { holdsCredential } from "../../lib/settings/overrides";
import type { Release } from "../../lib/settings/releases";
import { type Cloud, fileOf } from "./cloud";
import { type ChartOptions, hereDocumentIn, type Options, readLibvirt, readScript, variableIn } from "./conf-files";
import type { Daemon } from "./daemon";
import type { Draft } from "./draft";
import { noteGenerated } from "./generated";
import { type AddressSource, sourceOfAddress } from "./network";
import { differs, harmless, type Notes, problem, type Verdict } from "./notes";
import { refusalOfValue, verdicts } from "./refusals";

type File = "libvirtd" | "qemu";

const [libvirtdFile, qemuFile] = ["/etc/libvirt/libvirtd.conf", "/etc/libvirt/qemu.conf"];

export interface LibvirtShare {
  conf: Draft;
  issuers: Draft;
  consoles: { consoleTls: boolean; consoleClientChecks: boolean };
  /** Where libvirtd listens, if on one address. */
  listening?: AddressSource;
  chart: Record<File, ChartOptions>;
}

/** What holds for an option that neither sets, as far as a comparison with the stack needs it. */
export const libvirtDefaults = new Map(
  Object.entries({
    listen_tls: "1",
    listen_tcp: "0",
    tls_port: "16514",
    ca_file: "/etc/pki/CA/cacert.pem",
    cert_file: "/etc/pki/libvirt/servercert.pem",
    key_file: "/etc/pki/libvirt/private/serverkey.pem",
    default_tls_x509_cert_dir: "/etc/pki/qemu",
    migrate_tls_force: "0",
    vnc_tls: "0",
    vnc_tls_x509_cert_dir: "/etc/pki/libvirt-vnc",
    vnc_tls_x509_verify: "0",
  }),
);

export function libvirtShare(cloud: Cloud, daemon: Daemon, release: Release, uid: number, notes: Notes): LibvirtShare {
  const read = (file: File, text: string | undefined): [Options<LibvirtValue>, ChartOptions] => {
    const options = readLibvirt(text ?? "");
    if (text === undefined) notes.tell(`${file}.conf of ${daemon.name}`, verdicts.unreadable);
    for (const line of options.unreadable) notes.tell(`${file}.conf line ${line}`, verdicts.unreadable);
    for (const option of options.repeated) {
      notes.problem(
        `${file}.conf ${option}`,
        "It is repeated, and libvirt takes the first; remove the others in the chart",
      );
    }
    const values = new Map([...options.remaining].map(([option, value]) => [option, String(value)]));
    return [options, { values, owned: [] }];
  };
  // Older charts mount the file. Newer ones have it in a script, which fills in the node's address.
  const script = readScript(fileOf(cloud, daemon, "/tmp/init-dynamic-options.sh"));
  const written = hereDocumentIn(script);
  const [libvirtd, ofLibvirtd] = read("libvirtd", fileOf(cloud, daemon, libvirtdFile) ?? written);
  const [qemu, ofQemu] = read("qemu", fileOf(cloud, daemon, qemuFile));
  const understands = (texts: string[]): boolean => texts.length < 2 && texts.every((text) => text === written);
  noteGenerated(cloud, daemon, [{ path: libvirtdFile, understands }, { path: qemuFile }], notes);

  const isOn = (value: LibvirtValue | undefined): boolean => Number(value) === 1;
  const hasTls = isOn(libvirtd.take("listen_tls") ?? 1);
  const consoleTls = isOn(qemu.take("vnc_tls"));
  const consoleClientChecks = isOn(qemu.take("vnc_tls_x509_verify") ?? qemu.remaining.get("default_tls_x509_verify"));
  if (!hasTls) {
    notes.problem(
      "libvirtd.conf listen_tls",
      "The chart's libvirt has no TLS and the stack's accepts only TLS, so no guest can migrate live between the two; " +
        "turn TLS on in the chart, or migrate no guest between the chart's nodes and the stack's until all are handed over",
    );
  }
  const runsAsNova = ["nova", `+${uid}`].includes(String(qemu.take("user")));
  const ownUser = differs("A guest's QEMU has a user of its own from its next start or migration");
  notes.tell("qemu.conf user", runsAsNova ? ownUser : verdicts.fixed);
  return {
    issuers: { api: issuerOf(daemon, "api", hasTls, notes), vnc: issuerOf(daemon, "vnc", consoleTls, notes) },
    consoles: { consoleTls, consoleClientChecks },
    listening: listeningOf(String(libvirtd.take("listen_addr") ?? ""), script, notes),
    conf: {
      libvirtd: overridesOf("libvirtd", libvirtd, ofLibvirtd, release, notes),
      qemu: overridesOf("qemu", qemu, ofQemu, release, notes),
    },
    chart: { libvirtd: ofLibvirtd, qemu: ofQemu },
  };
}

function listeningOf(address: string, script: string[], notes: Notes): AddressSource | undefined {
  const link = variableIn(script, "LISTEN_INTERFACE");
  const isFilledIn = address.includes("LISTEN_IP_ADDRESS");
  if (isFilledIn && link) return { interface: link };
  if (link) notes.tell("libvirt's LISTEN_INTERFACE", harmless("The chart's listen_addr does not use it"));
  const source = sourceOfAddress(isFilledIn ? variableIn(script, "LISTEN_IP_ADDRESS") : address);
  if (!source)
    notes.tell("libvirtd.conf listen_addr", differs("The stack's libvirtd listens on network.migration alone"));
  return source;
}

/** Atmosphere's sidecar names both issuers, and OpenStack-Helm's init container that of consoles. */
function issuerOf(daemon: Daemon, purpose: "api" | "vnc", isUsed: boolean, notes: Notes): Draft | undefined {
  const variable = (name: string): string | undefined =>
    daemon.env(`${purpose.toUpperCase()}_${name}`) ?? (purpose === "vnc" ? daemon.env(name) : undefined);
  const name = variable("ISSUER_NAME");
  if (name) return { name, kind: variable("ISSUER_KIND") };
  if (!isUsed) return undefined;
  // Named all the same: the preflight then stops until it exists, where a new CA would go unnoticed.
  notes.problem(
    `issuers.${purpose}`,
    `The chart's certificates come from no issuer; make an Issuer named libvirt-${purpose} from the CA that signed them`,
  );
  return { name: `libvirt-${purpose}` };
}

function overridesOf(
  file: File,
  options: Options<LibvirtValue>,
  chart: ChartOptions,
  release: Release,
  notes: Notes,
): Draft {
  const kept = [...options.remaining].flatMap(([option, value]) => {
    let refusal = refusalOf(file, option, value);
    // The charts' log goes to a file that nothing rotates, and the stack's to the container's own.
    if (!refusal && (option === "log_outputs" || ownedMessage(file, option) !== undefined)) {
      chart.owned.push(option);
      return [];
    }
    if (!refusal) {
      const { conf, problems } = checkLibvirtConf(release, file, Object.fromEntries([[option, value]]));
      if (!problems[0]) return Object.entries(conf);
      refusal = problem(`It ${problems[0].message}`);
    }
    notes.tell(`${file}.conf ${option}`, refusal);
    return [];
  });
  return Object.fromEntries(kept);
}

function refusalOf(file: File, option: string, value: LibvirtValue): Verdict | undefined {
  if (holdsCredential(option)) return problem("It is a password, which the stack does not take; use TLS");
  // Guests migrate to this port of the other nodes, whoever runs them.
  if (option === "tls_port" && String(value) !== libvirtDefaults.get(option)) return verdicts.fixed;
  if (file === "libvirtd" && /[$`]/.test(String(value))) {
    return problem("The chart's script fills it in; add it to libvirt.conf.libvirtd, with the value written out");
  }
  return refusalOfValue(String(value), `if it holds none, add it to libvirt.conf.${file}`);
}
