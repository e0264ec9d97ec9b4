// Valid pods on both sides of every baseline check. Each setting is rare, so that most pods hinge on one or none.
import fc from "fast-check";

const rarely = <T>(arbitrary: fc.Arbitrary<T>, oneIn = 16) =>
  fc.oneof({ weight: oneIn - 1, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary });
const pick = <T>(...values: T[]) => fc.constantFrom(...values);
const few = <T>(...values: T[]) => fc.uniqueArray(pick(...values), { maxLength: 2 });
const record = <T>(model: { [K in keyof T]: fc.Arbitrary<T[K]> }) => fc.record(model);
const words = (text: string) => text.trim().split(/\s+/);

const capabilities = words(`
  AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT
  NET_RAW NET_ADMIN SYS_ADMIN ALL chown CAP_CHOWN`);
const sysctls = words(`
  kernel.shm_rmid_forced net.ipv4.ip_local_port_range net.ipv4.ip_local_reserved_ports net.ipv4.ping_group_range
  net.ipv4.ip_unprivileged_port_start net.ipv4.tcp_syncookies net.ipv4.tcp_fin_timeout net.ipv4.tcp_keepalive_time
  net.ipv4.tcp_keepalive_intvl net.ipv4.tcp_keepalive_probes net.ipv4.tcp_rmem net.ipv4.tcp_wmem
  net/ipv4/tcp_syncookies net.ipv4.ip_forward net.ipv4.tcp_notsent_lowat kernel.msgmax`);

const profile = pick<object>(
  { type: "RuntimeDefault" },
  { type: "Localhost", localhostProfile: "own" },
  { type: "Unconfined" },
);
const sharedContext = {
  seccompProfile: rarely(profile),
  appArmorProfile: rarely(profile),
  seLinuxOptions: rarely(
    record({
      type: pick("", "container_t", "container_init_t", "container_kvm_t", "container_engine_t", "spc_t"),
      user: rarely(pick("", "system_u"), 4),
      role: rarely(pick("", "system_r"), 4),
      level: rarely(pick("s0:c1"), 2),
    }),
  ),
};
const address = record({ port: fc.constant(80), host: pick(undefined, "", "192.0.2.1") });
const handler = rarely(fc.oneof(record({ httpGet: address }), record({ tcpSocket: address })), 40);

const container = record({
  list: pick("containers", "initContainers"),
  context: record({
    ...sharedContext,
    privileged: rarely(fc.boolean()),
    procMount: rarely(pick("Default", "Unmasked")),
    capabilities: rarely(record({ add: few(...capabilities), drop: few("ALL", "NET_RAW") }), 6),
  }),
  handlers: record({
    livenessProbe: handler,
    readinessProbe: handler,
    startupProbe: handler,
    lifecycle: record({ postStart: handler, preStop: handler }),
  }),
  hostPort: rarely(pick("zero", "set")),
  annotation: rarely(pick("", "runtime/default", "localhost/own", "unconfined")),
  mount: rarely(
    record({ readOnly: pick(undefined, true, false), mountPropagation: pick(undefined, "None", "HostToContainer") }),
    2,
  ),
});

const choices = record({
  containers: fc.array(container, { minLength: 1, maxLength: 3 }),
  context: record(sharedContext),
  namespaces: record({
    hostNetwork: rarely(fc.boolean()),
    hostPID: rarely(fc.boolean()),
    hostIPC: rarely(fc.boolean()),
  }),
  sysctls: rarely(few(...sysctls), 5),
  hostProcess: rarely(record({ value: fc.boolean(), onPod: fc.boolean() })),
  hostPath: rarely(pick("/", "/var/run/", "/srv//a:rw", "/var/lib/./nova")),
  nodeSelector: pick<object | undefined>(undefined, { disk: "ssd" }),
});

type Choices = typeof choices extends fc.Arbitrary<infer T> ? T : never;

export interface RandomPod {
  metadata: { namespace: string; name: string; annotations: Record<string, string> };
  spec: { hostNetwork?: boolean; containers: { name: string }[]; initContainers: { name: string }[] };
}

export const randomPods: fc.Arbitrary<RandomPod> = choices.map((chosen) => JSON.parse(JSON.stringify(build(chosen))));

/** Settles the combinations that the API server refuses as invalid, before it asks Pod Security. */
function build(chosen: Choices) {
  const namespaces = { ...chosen.namespaces, ...(chosen.hostProcess?.value && { hostNetwork: true }) };
  const sharesHost = Object.values(namespaces).includes(true);
  const windowsOptions = chosen.hostProcess && { hostProcess: chosen.hostProcess.value };
  const annotations: Record<string, string> = {};
  const lists: Record<string, object[]> = { containers: [], initContainers: [] };

  for (const [index, { list, context, handlers, hostPort, annotation, mount }] of chosen.containers.entries()) {
    const [name, containerPort] = [`c${index}`, 8000 + index];
    if (annotation !== undefined && !context.appArmorProfile && !chosen.context.appArmorProfile) {
      annotations[`container.apparmor.security.beta.kubernetes.io/${name}`] = annotation;
    }
    const isInit = index > 0 && list === "initContainers";
    lists[isInit ? "initContainers" : "containers"]?.push({
      name,
      image: "example.com/app",
      restartPolicy: isInit ? "Always" : undefined, // Only a sidecar may have probes.
      ...handlers,
      ports: hostPort && [{ containerPort, hostPort: hostPort === "set" ? containerPort : 0 }],
      volumeMounts: mount && [{ name: "data", mountPath: "/data", ...mount }],
      securityContext: {
        ...context,
        procMount: sharesHost ? undefined : context.procMount,
        windowsOptions: chosen.hostProcess?.onPod ? undefined : windowsOptions,
      },
    });
  }
  const isUnmasked = !sharesHost && chosen.containers.some(({ context }) => context.procMount === "Unmasked");
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { namespace: "baseline", name: "random", annotations },
    spec: {
      ...lists,
      ...namespaces,
      hostUsers: isUnmasked ? false : undefined,
      nodeSelector: chosen.nodeSelector,
      volumes: [{ name: "data", ...(chosen.hostPath ? { hostPath: { path: chosen.hostPath } } : { emptyDir: {} }) }],
      securityContext: {
        ...chosen.context,
        sysctls: sharesHost ? undefined : chosen.sysctls?.map((name) => ({ name, value: "1" })),
        windowsOptions: chosen.hostProcess?.onPod ? windowsOptions : undefined,
      },
    },
  };
}
