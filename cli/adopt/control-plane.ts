import { posix } from "node:path";
import { url } from "../../lib/settings/fields";
import { type Cloud, transportSources } from "./cloud";
import { readOslo } from "./conf-files";
import type { Daemon, Source } from "./daemon";
import type { Draft } from "./draft";
import { differs, harmless, type Notes } from "./notes";
import { literal, type NovaConf } from "./nova-conf";

const keystone = { secret: "nova-keystone-user" };

export interface ControlPlaneShare {
  controlPlane: Draft;
  /** The mounts and variables of nova's pod that it takes the place of. */
  taken: string[];
}

/** With the profile `custom`, so that no default stands in for what this cloud really has. */
export function controlPlaneOf(cloud: Cloud, nova: Daemon, conf: NovaConf, notes: Notes): ControlPlaneShare {
  if (!cloud.has(`Secret/${keystone.secret}`)) {
    notes.problem(
      "controlPlane.keystone",
      "The Secret does not exist; create it, or write the Keystone user's settings in the stack file",
    );
  }
  const services = nova.env("DEPENDENCY_SERVICE")?.split(",") ?? [];
  const isNear = (service: string): boolean => !service.includes(":") || service.startsWith(`${cloud.namespace}:`);
  for (const service of services.filter((one) => !isNear(one))) {
    notes.tell(`The wait for ${service}`, harmless("The stack waits only for Services of its own namespace"));
  }
  noteCellMapping(conf, notes);
  const [ca, certificate] = [caOf(nova, conf), certificateOf(nova, conf)];
  return {
    controlPlane: {
      profile: "custom",
      ...consolesOf(conf),
      transportUrl: transportOf(cloud, nova, conf, notes),
      transportCertificate: certificate && { secret: certificate.secret },
      keystone,
      services: services.filter(isNear).map((service) => service.replace(/^[^:]*:/, "")),
      ca: ca?.source,
    },
    taken: [...(ca?.taken ?? []), ...(certificate?.taken ?? [])],
  };
}

/** It stays the control plane's work, since a hypervisor gets no credential for the database. */
function noteCellMapping(conf: NovaConf, notes: Notes): void {
  const isPeriodic = Number(conf.peek("scheduler.discover_hosts_in_cells_interval")) > 0;
  const values = [
    "dependencies.static.cell_setup.pod to []",
    ...(isPeriodic ? [] : ["conf.nova.scheduler.discover_hosts_in_cells_interval to 30"]),
  ];
  notes.tell(
    "Mapping new hosts to their cell",
    differs(
      `The chart's Job that maps hosts waits for the chart's nova-compute; in nova's values, set ${values.join(" and ")}`,
    ),
  );
}

function consolesOf(conf: NovaConf): Draft {
  const urlOf = (option: string, novasDefault: string): string => {
    const value = conf.text(option) ?? novasDefault;
    if (url("https", "http", "wss", "ws").safeParse(value).success) return value;
    conf.problem(
      option,
      "The value is not a plain URL, so controlPlane has nova's default instead; correct it in the stack file",
    );
    return novasDefault;
  };
  const [vnc, spice] = [conf.isOn("vnc.enabled", true), conf.isOn("spice.enabled")];
  if (vnc && spice)
    conf.problem("spice.enabled", "The stack has one kind of console, and keeps VNC; turn one off in the chart");
  return {
    consoleType: vnc ? "vnc" : spice ? "spice" : "none",
    ...(spice && !vnc && { consoleUrl: urlOf("spice.html5proxy_base_url", "http://127.0.0.1:6082/spice_auto.html") }),
    ...(vnc && { consoleUrl: urlOf("vnc.novncproxy_base_url", "http://127.0.0.1:6080/vnc_auto.html") }),
    ...(conf.isOn("serial_console.enabled") && {
      serialConsoleUrl: urlOf("serial_console.base_url", "ws://127.0.0.1:6083/"),
    }),
  };
}

function transportOf(cloud: Cloud, nova: Daemon, conf: NovaConf, notes: Notes): Source | undefined {
  const running = conf.text("DEFAULT.transport_url");
  const urlIn = (text: string): string => literal(readOslo([text]).take("DEFAULT.transport_url")?.at(-1) ?? "");
  const lasting = transportSources.find((source) => {
    const text = cloud.dataOf(source).get(source.key);
    return text !== undefined && (text.trim() === running || urlIn(text) === running);
  });
  if (lasting) return lasting;
  notes.problem(
    "controlPlane.transportUrl",
    "The RabbitMQ URL is in no Secret that outlasts the chart's DaemonSet; create one, and name it in this setting",
  );
  const own = nova.sourceOf("/etc/nova/nova.conf");
  return own && "secret" in own ? own : transportSources[0];
}

/** The options that controlPlane.ca sets. */
const trusting =
  /^((placement|neutron|cinder|service_user|glance|keystone)\.cafile|barbican\.verify_ssl_path|oslo_messaging_rabbit\.ssl_ca_file)$/;

function caOf(nova: Daemon, conf: NovaConf): { source: Source; taken: string[] } | undefined {
  const bundle = nova.env("REQUESTS_CA_BUNDLE");
  const path = conf.peek("placement.cafile") ?? bundle;
  const source = path && nova.sourceOf(path);
  if (!source) return undefined;
  conf.drop(trusting, path);
  // A CA at the system's own path is trusted by more than nova's clients.
  const mounts = /\/ca-(certificates|bundle)\.crt$/.test(path) ? [] : [path];
  if (posix.dirname(path) === "/etc/nova/certs") mounts.push("/etc/nova/certs");
  return { source, taken: [...mounts, ...(bundle === path ? ["REQUESTS_CA_BUNDLE"] : [])] };
}

/** RabbitMQ's client certificate, if it is a Secret as cert-manager writes them. */
function certificateOf(nova: Daemon, conf: NovaConf): { secret: string; taken: string[] } | undefined {
  const options = ["oslo_messaging_rabbit.ssl_cert_file", "oslo_messaging_rabbit.ssl_key_file"];
  const paths = options.map((option) => conf.peek(option) ?? "");
  const [certificate, key] = paths.map((path) => nova.sourceOf(path));
  if (!certificate || !key || !("secret" in certificate) || !("secret" in key)) return undefined;
  if (certificate.secret !== key.secret || certificate.key !== "tls.crt" || key.key !== "tls.key") return undefined;
  for (const option of options) conf.text(option);
  return { secret: key.secret, taken: paths };
}
