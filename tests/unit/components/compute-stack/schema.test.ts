import assert from "node:assert/strict";
import fc from "fast-check";
import { readStackFile } from "../../../../cli/stack-file";
import { parseStack } from "../../../../components/compute-stack/schema";
import { controlPlane, problemsOf, rendered, stack, vip, volumes } from "../stacks";

const instance = (changes) => ({ keepalived: { instances: { api: { ...vip, ...changes } } } });
const novaConf = (conf) => ({ nova: { conf } });
const uuid = "457eb676-33da-42ec-9a8c-9293d545c337";

const refusals: [what: string, changes: object, path: string, message: RegExp][] = [
  [
    "a misspelt kind of issuer",
    { issuers: { api: { name: "x", kind: "Clusterissuer" } } },
    "issuers.api.kind",
    /Issuer or ClusterIssuer/,
  ],
  ["a misspelt area", { novva: {} }, "novva", /did you mean "nova"/],
  [
    "a misspelt key",
    { keepalived: { nodeSelecter: {}, instances: { vip } } },
    "keepalived.nodeSelecter",
    /"nodeSelector"/,
  ],
  ["no cluster", { cluster: undefined }, "cluster", /is missing.*context/],
  ["an unquoted label value", { nodes: { selector: { gpu: true } } }, "nodes.selector.gpu", /quote it/],
  ["an empty selector", { nodes: { selector: {} } }, "nodes.selector", /every node/],
  ["an empty section", { libvirt: null }, "libvirt", /is empty/],
  ["an unknown release", { release: "2023.2" }, "release", /"2025.1", "2025.2", "2026.1"/],
  ["a release without default images", { release: "2026.1" }, "images.nova", /no default for release 2026.1/],
  ["a mirror with a scheme", { images: { mirror: "https://harbor" } }, "images.mirror", /no scheme/],
  [
    "hypervisor settings without a cloud",
    { controlPlane: undefined, nova: {}, ...instance({}) },
    "controlPlane",
    /nova would do nothing/,
  ],
  ["a console without its URL", { controlPlane: {} }, "controlPlane.consoleUrl", /is missing/],
  [
    "a password in a URL",
    { controlPlane: { consoleUrl: "https://a:b@c/" } },
    "controlPlane.consoleUrl",
    /no spaces or user/,
  ],
  [
    "a custom profile without credentials",
    { controlPlane: { ...controlPlane, profile: "custom" } },
    "controlPlane.transportUrl",
    /no default/,
  ],
  [
    "a network with octal digits",
    { network: { migration: { cidr: "010.0.0.0/8" } } },
    "network.migration.cidr",
    /prefix length/,
  ],
  [
    "a duration in days",
    { issuers: { certificateDuration: "90d" } },
    "issuers.certificateDuration",
    /no unit for days/,
  ],
  [
    "a CA that renews too late",
    { issuers: { certificateDuration: "2160h", ca: { renewBefore: "720h" } } },
    "issuers.ca.renewBefore",
    /longer than/,
  ],
  ["a CA that always renews", { issuers: { ca: { duration: "8760h" } } }, "issuers.ca.renewBefore", /shorter than/],
  [
    "one issuer for the API and consoles",
    { issuers: { vnc: { name: "libvirt-api" } } },
    "issuers.vnc",
    /console client/,
  ],
  ["Ceph's admin", { ceph: { a: { ...volumes, user: "admin" } } }, "ceph.a.user", /never be on a hypervisor/],
  [
    "a keyring in place of a key",
    { ceph: { a: { ...volumes, key: "[client.a]\nkey = AQ==" } } },
    "ceph.a.key",
    /key alone/,
  ],
  [
    "one UUID for two entries",
    { ceph: { a: { ...volumes, uuid }, b: { ...volumes, uuid: uuid.toUpperCase() } } },
    "ceph.b.uuid",
    /UUID of "a"/,
  ],
  [
    "disks on an unknown Ceph",
    { ceph: { volumes }, nova: { disks: { type: "ceph", ceph: "vms" } } },
    "nova.disks.ceph",
    /one of: volumes/,
  ],
  [
    "plain TCP",
    { libvirt: { conf: { libvirtd: { listen_tcp: 1 } } } },
    "libvirt.conf.libvirtd.listen_tcp",
    /authenticated/,
  ],
  [
    "unverified clients, unchecked too",
    { libvirt: { uncheckedConf: { libvirtd: { tls_no_verify_certificate: 1 } } } },
    "libvirt.uncheckedConf.libvirtd.tls_no_verify_certificate",
    /authenticated/,
  ],
  [
    "open consoles",
    { libvirt: { conf: { qemu: { vnc_tls_x509_verify: 0 } } } },
    "libvirt.conf.qemu.vnc_tls_x509_verify",
    /settings of security/,
  ],
  ["one host name for all nodes", novaConf({ DEFAULT: { host: "x" } }), "nova.conf.DEFAULT.host", /nodes.hostName/],
  [
    "an owned option in another case",
    { nova: { uncheckedConf: { Libvirt: { live_migration_scheme: "tcp" } } } },
    "nova.uncheckedConf.Libvirt.live_migration_scheme",
    /encrypted/,
  ],
  [
    "a removed option",
    novaConf({ vnc: { vncserver_listen: "x" } }),
    "nova.conf.vnc.vncserver_listen",
    /\[vnc\] server_listen/,
  ],
  [
    "a credential among plain options",
    { nova: { uncheckedConf: { vendor: { api_password: "x" } } } },
    "nova.uncheckedConf.vendor.api_password",
    /nova.secretConf/,
  ],
  [
    "a second line in a value",
    novaConf({ DEFAULT: { instance_name_template: "x\n[DEFAULT]" } }),
    "nova.conf.DEFAULT.instance_name_template",
    /line break/,
  ],
  [
    "an option that is also typed",
    { nova: { allocationRatios: { cpu: 2 }, conf: { DEFAULT: { cpu_allocation_ratio: 4 } } } },
    "nova.conf.DEFAULT.cpu_allocation_ratio",
    /contradicts nova.allocationRatios/,
  ],
  [
    "overlapping CPU sets",
    { nova: { cpu: { dedicatedSet: "2-7,^3", sharedSet: "0-4" } } },
    "nova.cpu.sharedSet",
    /CPU 2, 4;/,
  ],
  [
    "CPU sets that overlap only in a pool",
    { nova: { cpu: { sharedSet: "0-3" } }, pools: { a: { nova: { cpu: { dedicatedSet: "3" } } } } },
    "pools.a.nova.cpu.sharedSet",
    /overlaps/,
  ],
  [
    "a PCI spec that matches everything",
    { nova: { pci: { devices: { all: { physicalNetwork: "a" } } } } },
    "nova.pci.devices.all",
    /every device/,
  ],
  [
    "disks moved by an override",
    novaConf({ libvirt: { images_type: "rbd" } }),
    "nova.conf.libvirt.images_type",
    /nova.disks/,
  ],
  [
    "an unverified endpoint",
    novaConf({ placement: { insecure: true } }),
    "nova.conf.placement.insecure",
    /controlPlane.ca/,
  ],
  [
    "CPU flags that nesting would replace",
    { nova: { cpu: { nested: true }, conf: { libvirt: { cpu_model_extra_flags: "pcid" } } } },
    "nova.conf.libvirt.cpu_model_extra_flags",
    /contradicts nova.cpu/,
  ],
  [
    "a mount that would leak to the node",
    { nova: { volumes: { nfs: true }, extraMounts: { a: { mountPath: "/var/lib/nova/a", hostPath: "/srv" } } } },
    "nova.extraMounts.a.mountPath",
    /mount \/var\/lib\/nova /,
  ],
  ["a pool named default", { pools: { default: {} } }, "pools.default", /without the label/],
  [
    "too many pools",
    { pools: Object.fromEntries(Array.from({ length: 201 }, (_, i) => [`p${i}`, {}])) },
    "pools",
    /more than 200/,
  ],
  [
    "a mount over one of ours",
    { libvirt: { extraMounts: { a: { mountPath: "/dev", hostPath: "/srv" } } } },
    "libvirt.extraMounts.a.mountPath",
    /clashes with the mount \/dev /,
  ],
  [
    "a mount path that climbs",
    { nova: { extraMounts: { a: { mountPath: "/a", hostPath: "/srv/../etc" } } } },
    "nova.extraMounts.a.hostPath",
    /no "\.\."/,
  ],
  ...[undefined, 0, 256, 51.5].map((routerId): [string, object, string, RegExp] => [
    `the router id ${routerId}`,
    instance({ routerId }),
    "keepalived.instances.api.routerId",
    /from 1 to 255/,
  ]),
  [
    "one router id twice on an interface",
    { keepalived: { instances: { a: vip, b: { ...vip, addresses: ["192.0.2.11/24"] } } } },
    "keepalived.instances.b.routerId",
    /instance "a"/,
  ],
  [
    "mixed families",
    instance({ addresses: ["192.0.2.10/24", "2001:db8::10/64"] }),
    "keepalived.instances.api.addresses",
    /one instance for each/,
  ],
  ["a password in VRRP 3", instance({ password: "secret" }), "keepalived.instances.api.password", /version 3/],
  [
    "IPv6 in VRRP 2",
    instance({ version: 2, addresses: ["2001:db8::10/64"] }),
    "keepalived.instances.api.version",
    /must be 3/,
  ],
  [
    "peers of the other family",
    instance({ peers: ["2001:db8::1", "2001:db8::2"] }),
    "keepalived.instances.api.peers",
    /IPv4/,
  ],
  [
    "fractional adverts in VRRP 2",
    instance({ version: 2, advertSeconds: 0.5 }),
    "keepalived.instances.api.advertSeconds",
    /whole seconds/,
  ],
];

describe("a stack's configuration", () => {
  for (const [what, changes, path, message] of refusals) {
    it(`refuses ${what}`, () => {
      const problems = problemsOf(stack(changes));
      assert.match(problems[path] ?? `none, only: ${JSON.stringify(problems)}`, message);
    });
  }

  it("reports all problems together, and one that pools inherit only once", () => {
    const problems = problemsOf(
      stack({
        nodes: { uid: 0 },
        ...novaConf({ libvirt: { virt_typ: "kvm" } }),
        pools: { a: {}, b: { nova: { vtpm: 3 } } },
      }),
    );
    assert.deepEqual(Object.keys(problems).sort(), ["nodes.uid", "nova.conf.libvirt.virt_typ", "pools.b.nova.vtpm"]);
  });

  it("never repeats a password that it refuses", () => {
    for (const password of ["marker-too-long", "mark#er", "mark er", 1234567, ""]) {
      const problems = problemsOf(stack(instance({ version: 2, password })));
      assert.deepEqual(Object.keys(problems), ["keepalived.instances.api.password"]);
      assert.doesNotMatch(JSON.stringify(problems), /mark|1234567/);
    }
  });

  it("reads quoted numbers and switches, upper-case UUIDs and long IPv6 addresses as the clean ones", () => {
    const written = (number, on, id, address) => ({
      ceph: { volumes: { ...volumes, uuid: id } },
      nova: {
        vtpm: on,
        reservedMemoryMiB: number,
        conf: { DEFAULT: { max_concurrent_builds: number, force_config_drive: on } },
      },
      ...instance({ routerId: number, addresses: [address] }),
    });
    assert.deepEqual(
      rendered(written("51", "true", uuid.toUpperCase(), "2001:DB8:0:0::10/64")).objects,
      rendered(written(51, true, uuid, "2001:db8::10/64")).objects,
    );
    assert.equal(
      parseStack(stack({ monitoring: { exporter: { enabled: "false" } } })).monitoring.exporter.enabled,
      false,
    );
  });

  it("merges a pool's maps with the fleet's, and replaces lists", () => {
    const { pools } = parseStack(
      stack({
        nova: { cpu: { extraFlags: ["pcid"] }, conf: { DEFAULT: { cpu_allocation_ratio: 4, debug: true } } },
        pools: { dense: { nova: { cpu: { extraFlags: ["ssbd"] }, conf: { DEFAULT: { cpu_allocation_ratio: 8 } } } } },
      }),
    );
    assert.deepEqual(pools.dense.nova.conf, { DEFAULT: { cpu_allocation_ratio: 8, debug: true } });
    assert.deepEqual(pools.dense.nova.cpu.extraFlags, ["ssbd"]);
  });

  it("answers any damage to a valid stack with problems or manifests, never with a crash", async () => {
    const example = {
      ...(await readStackFile("examples/Pulumi.mixed-fleet.yaml")),
      ...instance({}),
      issuers: { ca: {} },
    };
    const pathsIn = (value, path = []) =>
      typeof value === "object"
        ? [path, ...Object.keys(value).flatMap((key) => pathsIn(value[key], [...path, key]))]
        : [path];
    const junk = fc.constantFrom(
      undefined,
      null,
      "",
      "x y",
      0,
      -1.5,
      true,
      [],
      [null],
      {},
      { stray: 1 },
      { constructor: {} },
    );
    let refused = 0;
    fc.assert(
      fc.property(fc.constantFrom(...pathsIn(example).slice(1)), junk, fc.boolean(), (path, value, beside) => {
        const config = structuredClone(example);
        const parent = path.slice(0, -1).reduce((node, key) => node[key], config);
        parent[beside ? "stray" : path.at(-1)] = value;
        const messages = Object.values(problemsOf(config));
        for (const message of messages) assert.doesNotMatch(message, /^Invalid|^Too (big|small)/);
        if (messages.length > 0) refused++;
      }),
      { seed: 1, numRuns: 400 },
    );
    assert.ok(refused > 300);
  });
});
