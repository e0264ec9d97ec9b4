import { z } from "zod";
import { configMapRef, type Credential, credential, secretRef } from "../../lib/settings/credentials";
import { listOf, namespaceName, objectName, section, text, url } from "../../lib/settings/fields";
import { wrongType } from "../../lib/settings/problems";
import { filledLine } from "../../lib/settings/text";
import type { OsloConf } from "./format";

const keystoneSecret = section({
  secret: objectName.describe("A Secret with the `OS_*` variables of an openrc file as its keys."),
});

const keystoneUser = section({
  authUrl: url("http", "https").describe("Keystone's URL. Set it with `password`, instead of `secret`."),
  username: filledLine.default("nova").describe("The name of a Keystone user with the roles admin and service."),
  password: credential(filledLine, "controlPlane.keystone.password").describe("The Keystone user's password."),
  projectName: filledLine.default("service").describe("The Keystone user's project."),
  userDomainName: filledLine.default("Default").describe("The Keystone user's domain."),
  projectDomainName: filledLine.default("Default").describe("The domain of the Keystone user's project."),
  regionName: filledLine.default("RegionOne").describe("The region whose endpoints nova uses."),
});

const transportUrl = text(
  /^rabbit:\/\/[!-~]{1,4096}$/,
  "a URL such as rabbit://USER:PASSWORD@HOST:5672/nova, with special characters percent-encoded",
);

export const controlPlane = section({
  profile: z
    .enum(["atmosphere", "openstack-helm", "custom"])
    .default("atmosphere")
    .describe(
      "How the control plane was deployed. It sets the defaults for credentials, Services, queues and notifications; `custom` sets none.",
    ),
  consoleType: z
    .enum(["vnc", "spice", "none"])
    .default("vnc")
    .describe("The protocol of guests' graphical consoles. Only VNC is encrypted between QEMU and the console proxy."),
  consoleUrl: url("https", "http").optional().describe("The URL of the console proxy's page, as browsers reach it."),
  serialConsoleUrl: url("wss", "ws")
    .optional()
    .describe("The URL of nova's serial proxy. Setting it turns serial consoles on, and console logs off."),
  transportUrl: credential(transportUrl, "controlPlane.transportUrl")
    .optional()
    .describe(
      "The RabbitMQ URL of the nova cell. A referenced Secret key may instead hold a whole nova.conf, which then supplies the queue settings too.",
    ),
  transportCertificate: section({
    secret: objectName.describe(
      "A Secret with the client certificate as `tls.crt` and `tls.key`. A renewal needs no restart.",
    ),
  })
    .optional()
    .describe("A client certificate for RabbitMQ. It turns TLS on."),
  keystone: z
    .union([keystoneSecret, keystoneUser], {
      error: ({ input }) => wrongType(input, "{ secret: NAME } or { authUrl, username, password }"),
    })
    .optional()
    .describe("The Keystone user with which nova calls Placement, Neutron and Cinder, and gets service tokens."),
  services: listOf(namespaceName)
    .optional()
    .describe("The Kubernetes Services that must have a ready endpoint before nova-compute starts."),
  ca: z
    .union([configMapRef, secretRef], {
      error: ({ input }) => wrongType(input, "{ configMap: NAME, key: KEY } or { secret: NAME, key: KEY }"),
    })
    .optional()
    .describe(
      "The certificate of a private CA that signs the control plane's TLS endpoints, from a ConfigMap or a Secret.",
    ),
}).superRefine((settings, context) => {
  const require = (key: keyof typeof settings, why: string): void => {
    if (!settings[key]) context.addIssue({ code: "custom", path: [key], message: `is missing; ${why}` });
  };
  if (settings.consoleType !== "none")
    require("consoleUrl", "set it to the console proxy's page, or consoleType to none");
  if (settings.profile !== "custom") return;
  require("transportUrl", "the profile custom has no default, so set it");
  require("keystone", "the profile custom has no default, so set it");
});

export type ControlPlane = z.output<typeof controlPlane>;

interface Profile {
  transportUrl?: Credential;
  keystone?: ControlPlane["keystone"];
  services: string[];
  /** RabbitMQ refuses a client that declares a queue differently from the control plane. */
  messaging: OsloConf;
  /** What else such a cloud expects of its hypervisors. */
  options: OsloConf;
}

const apis = ["keystone-api", "placement-api", "nova-api"];

/** Billing counts on the hourly notice that a guest exists, and on one for each change of its state. */
const usageNotices: OsloConf = {
  DEFAULT: { instance_usage_audit: true, instance_usage_audit_period: "hour" },
  notifications: { notify_on_state_change: "vm_and_task_state" },
};

const profiles: Record<ControlPlane["profile"], Profile> = {
  atmosphere: {
    transportUrl: { secret: "nova-rabbitmq-user", key: "TRANSPORT_URL" },
    keystone: { secret: "nova-keystone-user" },
    services: ["rabbitmq-nova", ...apis],
    messaging: { oslo_messaging_rabbit: { rabbit_ha_queues: true }, oslo_messaging_notifications: { driver: "noop" } },
    // Or one failed build would send a host to the end of the scheduler's list.
    options: { ...usageNotices, compute: { consecutive_build_service_disable_threshold: 0 } },
  },
  "openstack-helm": {
    // Its Secret nova-rabbitmq-user has only the URL of the management API. This file also has the queue settings,
    // which differ between versions of the chart, so the pod takes them from it.
    transportUrl: { secret: "nova-etc", key: "nova-compute.conf" },
    keystone: { secret: "nova-keystone-user" },
    services: ["rabbitmq", ...apis],
    messaging: { oslo_messaging_notifications: { driver: "messagingv2" } },
    options: usageNotices,
  },
  custom: { services: [], messaging: {}, options: {} },
};

/** The profile, with what the stack sets in place of its defaults. */
export function profileOf({ profile, transportUrl, keystone, services }: ControlPlane): Profile {
  const defaults = profiles[profile];
  return {
    transportUrl: transportUrl ?? defaults.transportUrl,
    keystone: keystone ?? defaults.keystone,
    services: services ?? defaults.services,
    messaging: defaults.messaging,
    options: defaults.options,
  };
}
