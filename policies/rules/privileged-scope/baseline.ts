// The "baseline" Pod Security Standard of Kubernetes 1.34.
import type { Field } from "../../model/field";
import type { Check, Use } from "./check";
import { hostPathVolumes } from "./host-paths";

export const HOST_NAMESPACES = ["hostNetwork", "hostPID", "hostIPC"];
const DEFAULT_CAPABILITIES = [
  ...["AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE"],
  ...["SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"],
];
const SAFE_SYSCTLS = [
  "kernel.shm_rmid_forced",
  "net.ipv4.ip_local_port_range",
  "net.ipv4.ip_local_reserved_ports",
  "net.ipv4.ip_unprivileged_port_start",
  "net.ipv4.ping_group_range",
  "net.ipv4.tcp_fin_timeout",
  "net.ipv4.tcp_keepalive_intvl",
  "net.ipv4.tcp_keepalive_probes",
  "net.ipv4.tcp_keepalive_time",
  "net.ipv4.tcp_rmem",
  "net.ipv4.tcp_syncookies",
  "net.ipv4.tcp_wmem",
];
const CONFINED_PROFILES = ["RuntimeDefault", "Localhost"];
const CONTAINER_SELINUX_TYPES = ["container_t", "container_init_t", "container_kvm_t", "container_engine_t"];
const APPARMOR_ANNOTATION = "container.apparmor.security.beta.kubernetes.io/";
const HANDLERS = [
  ["livenessProbe"],
  ["readinessProbe"],
  ["startupProbe"],
  ["lifecycle", "postStart"],
  ["lifecycle", "preStop"],
];

export const baseline: Check[] = [
  {
    id: "privileged",
    privileges: ["privileged"],
    container: ({ field }) => switchedOn(field.get("securityContext", "privileged"), "privileged"),
  },
  {
    id: "hostNamespaces",
    privileges: HOST_NAMESPACES,
    *pod({ spec }) {
      for (const key of HOST_NAMESPACES) yield* switchedOn(spec.get(key), key);
    },
  },
  {
    id: "capabilities_baseline",
    privileges: ["capability:NAME"],
    *container({ field }) {
      for (const added of field.get("securityContext", "capabilities", "add").items()) {
        yield* outside(added, DEFAULT_CAPABILITIES, "capability");
      }
    },
  },
  hostPathVolumes,
  {
    id: "hostPorts",
    privileges: ["hostPort:NUMBER"],
    *container({ field }, { spec }) {
      // On the host's network every port is the host's, and the API server fills in hostPort to say so.
      for (const port of field.get("ports").items()) {
        if (!spec.get("hostNetwork").flag()) yield* outside(port.get("hostPort"), ["0"], "hostPort");
      }
    },
  },
  {
    id: "hostProbesAndHostLifecycle",
    privileges: ["probeHost:ADDRESS"],
    *container({ field }) {
      for (const handler of HANDLERS.map((keys) => field.get(...keys))) {
        for (const action of ["httpGet", "tcpSocket"]) yield* outside(handler.get(action, "host"), [], "probeHost");
      }
    },
  },
  {
    id: "appArmorProfile",
    privileges: ["appArmor:Unconfined"],
    *pod(workload) {
      yield* unconfined(workload.spec.get("securityContext", "appArmorProfile"), "appArmor");
      const listed = new Set(workload.containers.map(({ name }) => `${APPARMOR_ANNOTATION}${name}`));
      for (const [key, annotation] of workload.template.get("metadata", "annotations").entries()) {
        if (key.startsWith(APPARMOR_ANNOTATION) && !listed.has(key)) yield* unconfinedByAnnotation(annotation);
      }
    },
    *container({ name, field }, { template }) {
      yield* unconfined(field.get("securityContext", "appArmorProfile"), "appArmor");
      yield* unconfinedByAnnotation(template.get("metadata", "annotations", `${APPARMOR_ANNOTATION}${name}`));
    },
  },
  {
    id: "seccompProfile_baseline",
    privileges: ["seccomp:Unconfined"],
    ...inBothContexts((context) => unconfined(context.get("seccompProfile"), "seccomp")),
  },
  {
    id: "seLinuxOptions",
    privileges: ["seLinuxType:NAME", "seLinuxUser:NAME", "seLinuxRole:NAME"],
    ...inBothContexts(function* (context) {
      yield* outside(context.get("seLinuxOptions", "type"), CONTAINER_SELINUX_TYPES, "seLinuxType");
      yield* outside(context.get("seLinuxOptions", "user"), [], "seLinuxUser");
      yield* outside(context.get("seLinuxOptions", "role"), [], "seLinuxRole");
    }),
  },
  {
    id: "procMount",
    privileges: ["procMount:Unmasked"],
    container: ({ field }) => outside(field.get("securityContext", "procMount"), ["Default"], "procMount"),
  },
  {
    id: "sysctls",
    privileges: ["sysctl:NAME"],
    *pod({ spec }) {
      for (const sysctl of spec.get("securityContext", "sysctls").items()) {
        yield* outside(sysctl.get("name"), SAFE_SYSCTLS, "sysctl");
      }
    },
  },
  {
    id: "windowsHostProcess",
    privileges: ["hostProcess"],
    ...inBothContexts((context) => switchedOn(context.get("windowsOptions", "hostProcess"), "hostProcess")),
  },
];

/** For settings that the pod's security context and each container's can both hold. */
function inBothContexts(uses: (context: Field) => Iterable<Use>): Pick<Check, "pod" | "container"> {
  return {
    pod: ({ spec }) => uses(spec.get("securityContext")),
    container: ({ field }) => uses(field.get("securityContext")),
  };
}

function switchedOn(field: Field, privilege: string): Use[] {
  return field.flag() ? [{ field, privilege }] : [];
}

function outside(field: Field, allowed: string[], name: string): Use[] {
  const value = field.text();
  return value === "" || allowed.includes(value) ? [] : [{ field, privilege: `${name}:${value}` }];
}

function unconfined(profile: Field, name: string): Use[] {
  const field = profile.get("type");
  return !profile.isSet || CONFINED_PROFILES.includes(field.text()) ? [] : [{ field, privilege: `${name}:Unconfined` }];
}

function unconfinedByAnnotation(field: Field): Use[] {
  return /^$|^runtime\/default$|^localhost\//.test(field.text()) ? [] : [{ field, privilege: "appArmor:Unconfined" }];
}
