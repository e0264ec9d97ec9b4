// Random stacks in two forms: flat, and spread over included files, base pools and the project's file.
// The second is made from the first, with values that higher layers must overrule, so no merge is needed to know the answer.
import { dirname, relative } from "node:path";
import fc from "fast-check";
import type { Files } from "./project";

const secret = (name: string): object => ({ secret: name, key: "key" });
const cephEntry = (digit: number): object => ({
  user: `user${digit}`,
  key: secret(`ceph${digit}`),
  conf: { monitors: [`192.0.2.${digit}`] },
  uuid: `${digit}0000000-0000-4000-8000-000000000000`,
});

/** Settings that are valid in any combination, each with some of its values. Those of one map have the same keys. */
const ofPools: Record<string, unknown[]> = {
  release: ["2025.1", "2025.2"],
  "images.mirror": ["a.example.com", "b.example.com/proxy"],
  "images.exporter": ["example.com/exporter:1", "example.com/exporter:2"],
  "images.pullSecrets": [["a"], ["b", "c"], []],
  "nodes.virtType": ["kvm", "qemu"],
  "network.backend": ["ovs", "ovn", "none"],
  "network.migration.interface": ["eth1", "ens3"],
  "network.migration.cidr": ["198.51.100.0/24", "2001:db8::/64"],
  "controlPlane.transportUrl": [secret("cell1"), secret("cell2")],
  "controlPlane.services": [["rabbitmq"], []],
  "libvirt.hugepages": [["1Gi"], ["2Mi", "1Gi"]],
  "libvirt.conf.qemu.max_files": [4096, 8192],
  "libvirt.extraMounts.b": ["/b", "/c"].map((mountPath) => ({ mountPath, configMap: "b" })),
  "libvirt.extraMounts.a": ["/d", "/e"].map((mountPath) => ({ mountPath, configMap: "a" })),
  "nova.vtpm": [true, false],
  "nova.cpu.dedicatedSet": ["2-7", "4-15"],
  "nova.allocationRatios.cpu": [1, 2.5],
  "nova.resources.limits.memory": ["1Gi", "2Gi"],
  "nova.pci.devices.z": ["10de", "1002"].map((vendorId) => ({ vendorId })),
  "nova.pci.devices.y": ["8086", "15b3"].map((vendorId) => ({ vendorId })),
  "nova.conf.DEFAULT.debug": [true, false],
  "nova.uncheckedConf.vendor.option": ["a", ["b", "c"]],
  "nova.secretConf.vendor.token": [secret("a"), secret("b")],
};

const ofTheFleet: Record<string, unknown[]> = {
  ...ofPools,
  "nodes.hostName": ["short", "fqdn"],
  "ceph.volumes": [cephEntry(1), cephEntry(2)],
  "ceph.archive": [cephEntry(3), cephEntry(4)],
  "ssh.port": [2222, 8022],
};

type Write = [path: string, value: unknown];
type Tree = Record<string, unknown>;

function treeOf(writes: Write[]): Tree {
  const tree: Tree = {};
  for (const [path, value] of writes) {
    const keys = path.split(".");
    const parent = keys.slice(0, -1).reduce((map, key) => (map[key] ??= {}) as Tree, tree);
    parent[keys.at(-1) ?? ""] = structuredClone(value);
  }
  return tree;
}

export interface SplitStack {
  /** As ComputeStack takes them. */
  flat: Tree;
  /** The `config` of the stack's file, and of the project's. */
  config: Tree;
  projectConfig: Tree;
  included: Files;
}

/** Both forms have `fixed` too. */
export function splitStacks(fixed: Tree): fc.Arbitrary<SplitStack> {
  return fc.noShrink(fc.infiniteStream(fc.noBias(fc.nat()))).map((numbers) => {
    const below = (count: number): number => (numbers.next().value as number) % count;
    return new Splitter(below).split(Object.entries(fixed));
  });
}

class Splitter {
  /** From the lowest to the highest, which is the stack's own. */
  private readonly files = ["a.yaml", "shared/b.yaml", "shared/deep/c.yaml", "d.yaml", "Pulumi.yaml"].map((name) => ({
    name,
    writes: [] as Write[],
    include: [] as string[],
  }));

  constructor(private readonly below: (count: number) => number) {}

  split(fixed: Write[]): SplitStack {
    const fleet = this.someOf(ofTheFleet);
    const flat = [...fixed, ...fleet];
    for (const [path, value] of fixed) this.write(path, value, [value]);
    for (const [path, values] of this.shuffled(Object.entries(ofTheFleet))) this.write(path, fleet.get(path), values);
    for (const name of this.shuffled(["gpu", "dense", "canary"]).slice(this.below(3))) {
      flat.push([`pools.${name}`, {}], ...this.pool(name, fleet));
    }
    return { flat: treeOf(flat), ...this.contents() };
  }

  /** Spreads a pool over itself and three bases, and gives its flat form. */
  private pool(name: string, fleet: Map<string, unknown>): Write[] {
    const layers = [`${name}-1`, `${name}-2`, `${name}-3`, name];
    for (const [index, layer] of layers.entries()) {
      // Any lower layers in their order, as long as the next lower is among them.
      const bases = layers.slice(0, index).filter((_base, at) => at === index - 1 || this.below(2));
      this.write(`pools.${layer}.extends`, bases, [[], ["misspelt"]]);
      this.write(`pools.${layer}.abstract`, layer === name ? undefined : true, [true, false]);
    }
    const own = this.someOf(ofPools);
    for (const [path, values] of this.shuffled(Object.entries(ofPools))) {
      const layer = this.below(layers.length);
      if (own.has(path)) {
        if (layer > 0) this.write(`pools.${layers[this.below(layer)]}.${path}`, this.oneOf(values), values);
        this.write(`pools.${layers[layer]}.${path}`, own.get(path), values);
      } else if (fleet.has(path) ? this.below(3) === 0 : layer > 0 && this.below(3) === 0) {
        if (fleet.has(path)) own.set(path, null);
        else this.write(`pools.${layers[this.below(layer)]}.${path}`, this.oneOf(values), values);
        this.write(`pools.${layers[layer]}.${path}`, null, values);
      }
    }
    return [...own].map(([path, value]) => [`pools.${name}.${path}`, value]);
  }

  /** Puts a value into some file, and perhaps one of `others` into a lower one. Without a value, null undoes that. */
  private write(path: string, value: unknown, others: unknown[]): void {
    const file = this.below(this.files.length);
    const isOverruling = file > 0 && this.below(3) === 0;
    if (isOverruling) this.files[this.below(file)]?.writes.push([path, this.oneOf(others)]);
    if (isOverruling || value !== undefined) this.files[file]?.writes.push([path, value ?? null]);
  }

  private contents(): Omit<SplitStack, "flat"> {
    // Each file is included by the next, or by the stack, or by both.
    for (const [index, { name }] of this.files.slice(0, -1).entries()) {
      const [next, stack] = [this.files[index + 1], this.files.at(-1)];
      for (const includer of new Set(this.oneOf([[next], [stack], [next, stack]]))) {
        includer?.include.push(relative(dirname(includer.name), name));
      }
    }
    const trees = this.files.map(({ name, writes, include }) => [name, { ...treeOf(writes), include }] as const);
    const own = Object.entries<unknown>(trees.at(-1)?.[1] ?? {});
    const inProject = own.filter(([, value]) => value !== null && this.below(4) === 0);
    return {
      config: Object.fromEntries(own.filter((entry) => !inProject.includes(entry))),
      projectConfig: Object.fromEntries(inProject.map(([key, value]) => [key, { value }])),
      included: Object.fromEntries(trees.slice(0, -1)),
    };
  }

  private someOf(settings: Record<string, unknown[]>): Map<string, unknown> {
    const chosen = Object.entries(settings).filter(() => this.below(2));
    return new Map(chosen.map(([path, values]) => [path, this.oneOf(values)]));
  }

  private oneOf<T>(values: T[]): T {
    return values[this.below(values.length)] as T;
  }

  private shuffled<T>(items: T[]): T[] {
    const rest = [...items];
    return items.flatMap(() => rest.splice(this.below(rest.length), 1));
  }
}
