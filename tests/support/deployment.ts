import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { KubernetesObject, V1Secret } from "@kubernetes/client-node";
import { parse } from "yaml";
import { ownEntries } from "../../lib/stack/engine-config";
import { servesAdmissionPolicy } from "../../components/issuers/schema";
import { checkout } from "../../tools/scratch-project";
import { kubernetesVersion } from "../../tools/toolchain";
import { cluster } from "./cluster";
import { type Config, type Operation, Stack, type StackOptions } from "./stack";

/** The settings in a stack file, pointed at the loopback cluster. */
export function configIn(file: string): Config {
  const { config } = parse(readFileSync(file, "utf8")) as { config: Config };
  return { ...Object.fromEntries(ownEntries(config)), cluster: { context: cluster.context } };
}

export const devConfig = configIn(join(checkout, "Pulumi.dev.yaml"));

const forThisCluster = servesAdmissionPolicy({ minor: kubernetesVersion.split(".")[1] ?? "" })
  ? {}
  : { issuers: { admissionPolicy: false } };

export async function ensureNamespace(name: string): Promise<void> {
  await cluster.apply([{ apiVersion: "v1", kind: "Namespace", metadata: { name } }]);
}

const kinds = "daemonsets,configmaps,secrets,serviceaccounts,roles,rolebindings,issuers,certificates";

interface LiveObject extends KubernetesObject {
  status?: unknown;
}

/** A stack under the pack, in a namespace of the loopback cluster. `config` goes over `base`, the dev configuration. */
export class Deployment {
  stack!: Stack;
  private config: Config;

  /** Call it inside `describe`: it adds the hooks that make and remove the stack. */
  constructor(
    readonly namespace: string,
    { base = devConfig, config, ...options }: StackOptions & { base?: Config } = {},
  ) {
    this.config = { ...forThisCluster, ...base, namespace, ...config };
    const grants = options.pack === false ? undefined : { "privileged-scope": { namespace } };
    before(async () => {
      await ensureNamespace(namespace);
      this.stack = await Stack.create({ name: namespace, config: this.config, grants, env: cluster.env, ...options });
    });
    after(() => this.stack.remove());
  }

  /** Sets these keys, on top of all earlier changes. */
  async configure(changes: Config, secrets?: Record<string, string>): Promise<void> {
    await this.stack.configure(Object.assign(this.config, changes), secrets);
  }

  async up(changes?: Config, secrets?: Record<string, string>): Promise<Operation> {
    if (changes) await this.configure(changes, secrets);
    return this.stack.up("--skip-preview");
  }

  /** The namespace's objects by `Kind/name`, without what controllers write to them. */
  async objects(): Promise<Map<string, string>> {
    const objects = await cluster.list<LiveObject>(this.namespace, kinds);
    return new Map(
      objects.map(({ metadata = {}, ...object }) => [
        `${object.kind}/${metadata.name}`,
        JSON.stringify({ ...object, status: undefined, uid: metadata.uid, labels: metadata.labels }),
      ]),
    );
  }

  /** What `action` does to the namespace, as the API server saw it: sorted lines such as `update DaemonSet/x`. */
  async effectOf(action: () => Promise<unknown>): Promise<string[]> {
    const before = await this.objects();
    await action();
    const after = await this.objects();
    const uidIn = (object: string) => (JSON.parse(object) as { uid: string }).uid;
    const effects = [...new Set([...before.keys(), ...after.keys()])].flatMap((name) => {
      const [old, current] = [before.get(name), after.get(name)];
      if (old === current) return [];
      if (!old || !current) return `${old ? "delete" : "create"} ${name}`;
      return `${uidIn(old) === uidIn(current) ? "update" : "replace"} ${name}`;
    });
    return effects.sort();
  }

  /** The UUID of each Ceph entry, as Cinder is told it. */
  async uuids(): Promise<Record<string, string>> {
    const { cinder } = await this.stack.outputs<{ cinder: Record<string, { rbd_secret_uuid: string }> }>();
    return Object.fromEntries(Object.entries(cinder).map(([entry, backend]) => [entry, backend.rbd_secret_uuid]));
  }

  async secret(name: string): Promise<Record<string, string>> {
    const { data = {} } = (await cluster.get<V1Secret>(this.namespace, `secret/${name}`)) ?? {};
    return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, atob(value)]));
  }

  async daemonSets(): Promise<string[]> {
    return (await cluster.list(this.namespace, "daemonsets")).map(({ metadata }) => metadata?.name ?? "");
  }
}

export const devDaemonSets = [
  "compute-drain-agent-default",
  "compute-exporter",
  "compute-keepalived",
  "compute-libvirt-default",
  "compute-nova-default",
];

/** The dev configuration's keepalived, with another address. */
export function keepalivedAt(address: string, more: object = {}): Config {
  const api = { interface: "br-ex", routerId: 51, addresses: [address], ...more };
  return { keepalived: { ...(devConfig.keepalived as object), instances: { api } } };
}
