// A rule for each field of a DaemonSet, its pod and its containers. A field that has no rule is a problem.
import type { V1Affinity, V1Capabilities, V1Container, V1Lifecycle } from "@kubernetes/client-node";
import type { Daemon } from "../daemon";
import { differs, type Notes, problem, type Verdict } from "../notes";
import { verdicts } from "../refusals";
import { exporterName } from "./pod";
import { isChartScript } from "./stock-mounts";

/** Returns nothing for a field that is in the stack file, or that another reader accounts for. */
type Rule = (value: never, daemon: Daemon) => Verdict | undefined;
type Rules = Map<string, Rule>;

const { same, own } = verdicts;
const lacking = problem(
  "The stack's pod has no such field; remove it from the chart first, and check that everything still works",
);
const elsewhere: Rule = () => undefined;
const always =
  (verdict: Verdict): Rule =>
  () =>
    verdict;
const only =
  (...values: unknown[]): Rule =>
  (value) =>
    values.includes(value) ? same : lacking;

/** Each key is a list of fields. */
function rules(table: Record<string, Rule>): Rules {
  return new Map(Object.entries(table).flatMap(([fields, rule]) => fields.split(" ").map((field) => [field, rule])));
}

const ofDaemonSet = rules({
  "template updateStrategy minReadySeconds": elsewhere,
  "selector revisionHistoryLimit": always(own),
});

const ofSecurity = {
  "securityContext.runAsUser": (user: number, { main }: Daemon) =>
    main.name === "nova-compute" ? undefined : user === 0 ? same : lacking,
  "securityContext.runAsGroup": (group: number, { main }: Daemon) =>
    main.name === "nova-compute" ? undefined : group === 0 ? same : lacking,
  "securityContext.runAsNonRoot": always(own),
  "securityContext.appArmorProfile securityContext.seccompProfile": always(
    differs("The stack's daemons are privileged and have no profile; keepalived has the runtime's default"),
  ),
};

const ofPod = rules({
  ...ofSecurity,
  "containers initContainers volumes nodeSelector tolerations priorityClassName imagePullSecrets": elsewhere,
  "serviceAccountName serviceAccount automountServiceAccountToken enableServiceLinks": always(own),
  "terminationGracePeriodSeconds hostPID hostIPC": always(own),
  hostNetwork: only(true),
  restartPolicy: only("Always"),
  schedulerName: only("default-scheduler"),
  // The node's full name, which is its identity in nova, comes from the resolver.
  dnsPolicy: (policy: string, { main }: Daemon) =>
    main.name === "keepalived" ? own : policy === "ClusterFirstWithHostNet" ? same : lacking,
  affinity: ({ nodeAffinity, ...others }: V1Affinity, { main }: Daemon) =>
    main.name === "keepalived" || Object.keys(others).length > 0
      ? lacking
      : nodeAffinity && differs("The stack selects nodes by labels alone, so a new node needs the label of its pool"),
});

const stockCommands = [
  /^(kubernetes-entrypoint|true|chown -R nova: \/etc\/ceph)$/,
  /^keepalived -f \/etc\/keepalived\/keepalived\.conf( --(dont-fork|log-console|log-detail|dump-conf))*$/,
];

const stockHook = /^(\/tmp\/wait-for-libvirt\.sh|bash -c kill \$\(cat (\/var)?\/run\/libvirtd\.pid\))$/;

const ofAnyContainer = {
  "name env volumeMounts": elsewhere,
  command: (words: string[], daemon: Daemon) => {
    const command = words.join(" ");
    const isStock = stockCommands.some((stock) => stock.test(command));
    return isStock || isChartScript(daemon, command.replace(/^bash /, "")) ? own : lacking;
  },
  lifecycle: ({ postStart, preStop, ...others }: V1Lifecycle) => {
    const isStock = [postStart, preStop].every((hook) => !hook || stockHook.test(hook.exec?.command?.join(" ") ?? ""));
    return isStock && Object.keys(others).length === 0 ? own : lacking;
  },
  "ports livenessProbe readinessProbe startupProbe terminationMessagePath terminationMessagePolicy": always(own),
  "securityContext.privileged securityContext.readOnlyRootFilesystem": always(own),
  "securityContext.allowPrivilegeEscalation": always(own),
};

const ofMain = rules({
  ...ofSecurity,
  ...ofAnyContainer,
  "image imagePullPolicy resources": elsewhere,
  "securityContext.capabilities": ({ add = [] }: V1Capabilities, { main }: Daemon) =>
    main.name !== "keepalived" || add.every((name) => /^NET_(ADMIN|BROADCAST|RAW)$/.test(name)) ? own : lacking,
});

const ofHelper = rules({
  ...ofAnyContainer,
  [Object.keys(ofSecurity).join(" ")]: always(own),
  "image imagePullPolicy resources securityContext.capabilities": always(own),
});

const ofExporter: Rules = new Map([...ofHelper, ...rules({ "args command image ports resources": elsewhere })]);

export function accountForFields(daemon: Daemon, helpers: V1Container[], notes: Notes): void {
  const { name } = daemon.main;
  const check = (object: object, table: Rules, placeOf: (verdict: Verdict) => string): void => {
    for (const [field, value] of fieldsOf(object)) {
      const verdict = (table.get(field) ?? always(lacking))(value as never, daemon);
      if (verdict) notes.tell(`${placeOf(verdict)} field ${field}`, verdict);
    }
  };
  check(daemon.daemonSet.spec ?? {}, ofDaemonSet, () => `${name}'s DaemonSet:`);
  check(daemon.pod, ofPod, () => `${name}'s pod:`);
  check(daemon.main, ofMain, () => `${name}'s`);
  for (const helper of helpers) {
    const table = helper.name === exporterName ? ofExporter : ofHelper;
    check(helper, table, (verdict) => placeOfHelper(daemon, helper, verdict));
  }
}

/** What is harmless is listed once for all of a pod's helpers. */
export function placeOfHelper({ main }: Daemon, helper: V1Container, { part }: Verdict): string {
  return part === "leftOut" ? `${main.name}'s helpers:` : `${main.name}'s helper ${helper.name}:`;
}

/** With those of the security context one by one, and without the empty ones that the API server fills in. */
function fieldsOf(object: object): [string, unknown][] {
  const { securityContext = {}, ...others } = object as { securityContext?: object };
  const nested = Object.entries(securityContext).map(([key, value]): [string, unknown] => [
    `securityContext.${key}`,
    value,
  ]);
  const isEmpty = (value: unknown): boolean => typeof value === "object" && Object.keys(value ?? {}).length === 0;
  return [...Object.entries(others), ...nested].filter(([, value]) => value !== undefined && !isEmpty(value));
}
