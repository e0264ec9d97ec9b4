import { url } from "../../lib/settings/fields";
import { type Cloud, transportSources } from "./cloud";
import { readOslo } from "./conf-files";
import type { Daemon, Source } from "./daemon";
import type { Draft } from "./draft";
import { literal, type NovaConf } from "./nova-conf";
import type { Notes } from "./report";

const keystone = { secret: "nova-keystone-user" };

/** With the profile `custom`, so that no default stands in for what this cloud really has. */
export function controlPlaneOf(cloud: Cloud, nova: Daemon, conf: NovaConf, notes: Notes): Draft {
  if (!cloud.hasSecret(keystone.secret)) {
    notes.problem("controlPlane.keystone", "Its Secret does not exist; make it, or spell the user out");
  }
  const services = nova.env("DEPENDENCY_SERVICE")?.split(",") ?? [];
  const isNear = (service: string): boolean => !service.includes(":") || service.startsWith(`${cloud.namespace}:`);
  for (const service of services.filter((one) => !isNear(one))) {
    notes.leaveOut(`The wait for ${service}`, "The stack waits only for Services of its own namespace");
  }
  return {
    profile: "custom",
    ...consolesOf(conf, notes),
    transportUrl: transportOf(cloud, nova, conf, notes),
    keystone,
    services: services.filter(isNear).map((service) => service.replace(/.*:/, "")),
    ca: caOf(nova, conf),
  };
}

function consolesOf(conf: NovaConf, notes: Notes): Draft {
  const urlOf = (option: string, novasDefault: string): string => {
    const value = conf.text(option) ?? novasDefault;
    if (url("https", "http", "wss", "ws").safeParse(value).success) return value;
    notes.problem(`nova.conf ${option}`, "It is no plain URL, so nova's default stands in controlPlane; correct that");
    return novasDefault;
  };
  const [vnc, spice] = [conf.isOn("vnc.enabled", true), conf.isOn("spice.enabled")];
  if (vnc && spice) notes.problem("nova.conf [spice] enabled", "The stack has one kind of console, and keeps VNC");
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
  const lasting = transportSources.find((source) =>
    cloud.textsOf(source).some((text) => text.trim() === running || urlIn(text) === running),
  );
  if (lasting) return lasting;
  notes.problem(
    "controlPlane.transportUrl",
    "No Secret that outlasts the chart's DaemonSet has its RabbitMQ URL; make one, and name it there",
  );
  const own = nova.sourceOf("/etc/nova/nova.conf");
  return own && "secret" in own ? own : transportSources[0];
}

function caOf(nova: Daemon, conf: NovaConf): Source | undefined {
  const path = conf.peek("placement.cafile") ?? nova.env("REQUESTS_CA_BUNDLE") ?? "";
  const source = nova.sourceOf(path);
  if (source) conf.drop(path);
  return source;
}
