import assert from "node:assert/strict";
import { planOf } from "../../../components/compute-stack/plan";
import { parseStack } from "../../../components/compute-stack/schema";
import { problemsOf, rendered, stack, vip, volumes } from "./stacks";

const nova = (conf, more = {}) => ({ nova: { conf, ...more } });
const libvirt = (conf, more = {}) => ({ libvirt: { conf, ...more } });
const instance = (changes) => ({ keepalived: { instances: { api: { ...vip, ...changes } } } });
const novaConf = (changes) => rendered(changes).file("compute-nova-default", "nova.conf");

function assertRefused(changes: object, path: string, message: RegExp): void {
  const problems = problemsOf(stack(changes));
  assert.match(problems[path] ?? `none, only: ${JSON.stringify(problems)}`, message);
}

describe("a value that a daemon would not take", () => {
  // libvirtd 9.0 ends with each of these, or hangs, or serves no client.
  const ofLibvirt: [file: string, option: string, value: unknown, message: RegExp][] = [
    ["libvirtd", "tls_priority", "TLS1.3", /no priority string/],
    ["libvirtd", "tls_priority", "NORMAL:-VERS-ALL", /neither TLS 1.2 nor 1.3/],
    ["libvirtd", "tls_allowed_dn_list", [], /lets no other hypervisor in/],
    ["libvirtd", "tls_allowed_dn_list", ["CN=*"], /only another libvirtd/],
    ["libvirtd", "max_clients", 19, /at least max_anonymous_clients/],
    ["libvirtd", "max_anonymous_clients", 6000, /at least max_anonymous_clients/],
    ["libvirtd", "max_workers", 0, /at least 1/],
    ["libvirtd", "max_client_requests", 0, /at least 1/],
    ["libvirtd", "admin_max_client_requests", 0, /at least 1/],
    ["libvirtd", "admin_max_clients", 0, /at least 1/],
    ["libvirtd", "host_uuid", "abc", /must be a UUID/],
    ["libvirtd", "host_uuid", "00000000-0000-0000-0000-000000000000", /must be a UUID/],
    ["libvirtd", "host_uuid_source", "machine-id", /libvirt.extraMounts/],
    ["libvirtd", "access_drivers", ["polkit"], /no polkit/],
    ["libvirtd", "log_outputs", "1:file", /must be outputs/],
    ["libvirtd", "log_outputs", "5:stderr", /must be outputs/],
    ["libvirtd", "log_filters", "qemu", /must be filters/],
    ["qemu", "remote_display_port_min", 5899, /from 5900/],
    ["qemu", "migration_port_min", 49215, /below migration_port_max/],
    ["qemu", "migration_host", "localhost", /loopback/],
    ["qemu", "security_driver", "apparmor", /must be "none"/],
    ["qemu", "security_driver", ["none", "selinux"], /must be "none"/],
    ["qemu", "dynamic_ownership", 0, /cannot write them/],
    ["qemu", "user", "+42424", /security.qemuIsolation/],
    ["qemu", "namespaces", ["net"], /"mount"/],
    ["qemu", "cgroup_controllers", ["cpu", "pids"], /only these/],
    ["qemu", "hugetlbfs_mount", "/mnt/huge", /libvirt.extraMounts/],
  ];
  for (const [file, option, value, message] of ofLibvirt) {
    it(`is refused for ${option} = ${JSON.stringify(value)}`, () => {
      assertRefused(libvirt({ [file]: { [option]: value } }), `libvirt.conf.${file}.${option}`, message);
    });
  }

  const onCeph = { disks: { type: "ceph", ceph: "volumes" } };
  const ofNova: [option: string, value: unknown, message: RegExp, beside?: object][] = [
    ["DEFAULT.report_interval", -5, /from 1 to/],
    ["DEFAULT.report_interval", 0, /from 1 to/],
    ["DEFAULT.graceful_shutdown_timeout", -20, /grace period/],
    ["DEFAULT.reserved_host_cpus", 2, /sets of nova.cpu/, { cpu: { sharedSet: "0-3" } }],
    ["DEFAULT.vcpu_pin_set", "4-7", /dedicatedSet/, { cpu: { dedicatedSet: "0-3" } }],
    ["DEFAULT.reserved_huge_pages", "node:0,size:2048", /a count/],
    ["DEFAULT.force_raw_images", false, /disks on Ceph/, onCeph],
    ["DEFAULT.use_cow_images", false, /nova.disks/],
    ["DEFAULT.use_cow_images", true, /nova.disks/, { disks: { type: "raw" } }],
    ["DEFAULT.default_log_levels", ["amqp=WARN", "nova=debug"], /in capitals/],
    ["libvirt.file_backed_memory", 4096, /allocationRatios.ram/],
    ["libvirt.file_backed_memory", 512, /above nova.reservedMemoryMiB/, { allocationRatios: { ram: 1 } }],
    ["libvirt.pmem_namespaces", "ns0", /a label/],
    ["libvirt.cpu_mode", "custom", /needs models/],
    ["libvirt.cpu_models", ["EPYC"], /no other takes any/],
    ["libvirt.volume_enforce_multipath", true, /nova.volumes.multipath/],
    ["libvirt.virt_type", "qemu", /nodes.virtType/],
    ["compute.max_disk_devices_to_attach", 0, /-1 for no limit/],
    ["pci.device_spec", "vendor_id: 10de", /not a JSON object/],
    ["pci.alias", '{"name": "gpu", "vendor_id": "10de"}', /product_id/],
    ["os_vif_ovs.ovsdb_connection", "unix:/run/ovn/db.sock", /nova.extraMounts/],
  ];
  for (const [name, value, message, beside] of ofNova) {
    it(`is refused for ${name} = ${JSON.stringify(value)}`, () => {
      const [section, option] = name.split(".");
      const changes = { ceph: { volumes }, ...nova({ [section]: { [option]: value } }, beside) };
      assertRefused(changes, `nova.conf.${name}`, message);
    });
  }

  const watched = { ...instance({}), monitoring: { prometheus: { enabled: true } } };
  const ofSettings: [changes: object, path: string, message: RegExp][] = [
    [{ ssh: { port: 16514 } }, "ssh.port", /libvirtd listens/],
    [{ ssh: { port: 9178 }, ...watched }, "ssh.port", /vipPort/],
    [{ monitoring: { exporter: { port: 9178 } } }, "monitoring.exporter.port", /certificates/],
    [{ libvirt: { resources: { limits: { memory: 512 } } } }, "libvirt.resources.limits.memory", /is bytes/],
    [{ nova: { resources: { limits: { memory: "32Mi" } } } }, "nova.resources.limits.memory", /below 64Mi/],
    [
      { nova: { uncheckedConf: { DEFAULT: { report_interval: "x" } } } },
      "nova.uncheckedConf.DEFAULT.report_interval",
      /from 1/,
    ],
    [instance({ addresses: ["0.0.0.0/0"] }), "keepalived.instances.api.addresses", /prefix length 0/],
    [instance({ addresses: ["224.0.0.18/32"] }), "keepalived.instances.api.addresses", /multicast/],
    [instance({ addresses: ["::1/128"] }), "keepalived.instances.api.addresses", /loopback/],
    [instance({ peers: ["0.0.0.0", "192.0.2.1"] }), "keepalived.instances.api.peers", /unspecified/],
    [instance({ interface: "lo" }), "keepalived.instances.api.interface", /loopback/],
    [instance({ healthCheck: { command: [""] } }), "keepalived.instances.api.healthCheck", /no program/],
    [
      { pools: { a: libvirt({ libvirtd: { max_clients: 16 } }) } },
      "pools.a.libvirt.conf.libvirtd.max_clients",
      /at least/,
    ],
  ];
  for (const [changes, path, message] of ofSettings) {
    it(`is refused for ${path}: ${message.source}`, () => assertRefused(changes, path, message));
  }

  it("is warned of where it is right for one host, and all would get it", () => {
    const own = libvirt({ libvirtd: { host_uuid: "8510b1a1-1afa-4da6-8111-785fae202c1e" } });
    const warningsOf = (changes: object) => planOf(parseStack(stack(changes))).warnings;
    assert.match(warningsOf(own).join(), /host_uuid: gives every node the same id/);
    assert.deepEqual(warningsOf({ pools: { hv042: own } }), []);
  });

  it("has neighbours in nova.conf that are accepted", () => {
    const conf = {
      DEFAULT: { default_log_levels: "amqp=WARN, nova.virt=5" },
      libvirt: { file_backed_memory: 4096, pmem_namespaces: ["4GB:ns0|ns1"] },
    };
    assert.deepEqual(problemsOf(stack(nova(conf, { allocationRatios: { ram: 1 } }))), {});
  });

  it("has neighbours that are accepted", () => {
    const libvirtd = {
      tls_priority: "SECURE256:+SECURE128:-VERS-ALL:+VERS-TLS1.2:%SERVER_PRECEDENCE",
      max_clients: 16,
      max_anonymous_clients: 16,
      host_uuid_source: "machine-id",
      log_outputs: "3:stderr  1:file:/var/log/libvirt/debug.log",
      log_filters: "1:+qemu 4:*",
    };
    const qemu = { migration_port_min: 50000, migration_port_max: 50100, namespaces: [], hugetlbfs_mount: "/dev/huge" };
    const extraMounts = { id: { hostPath: "/etc/machine-id", mountPath: "/etc/machine-id" } };
    const conf = {
      DEFAULT: { use_cow_images: false, vcpu_pin_set: "4-7,", reserved_host_cpus: 2 },
      libvirt: { cpu_mode: "custom" },
      os_vif_ovs: { ovsdb_connection: "unix:/var/run/openvswitch/db.sock" },
    };
    const changes = {
      ceph: { volumes },
      ...libvirt({ libvirtd, qemu }, { extraMounts, resources: { limits: { memory: 0 } } }),
      ...nova(conf, { ...onCeph, uncheckedConf: { libvirt: { cpu_models: "EPYC" } } }),
    };
    assert.deepEqual(problemsOf(stack(changes)), {});
  });
});

describe("an override that equals the program's own value", () => {
  it("is accepted for nova, however it is spelt", () => {
    const conf = {
      glance: { insecure: false },
      barbican: { verify_ssl: "True" },
      DEFAULT: { state_path: "/var/lib/nova", use_cow_images: "yes", cpu_allocation_ratio: "4.0" },
      libvirt: { virt_type: "qemu", images_type: "qcow2", live_migration_tunnelled: 0, swtpm_enabled: false },
      placement: { auth_type: "password" },
      vnc: { enabled: true },
    };
    for (const key of ["conf", "uncheckedConf"]) {
      const changes = { nodes: { virtType: "qemu" }, nova: { [key]: conf, allocationRatios: { cpu: 4 } } };
      assert.deepEqual(problemsOf(stack(changes)), {});
    }
  });

  it("changes nothing in libvirt's files", () => {
    const conf = {
      libvirtd: { listen_tls: 1, listen_tcp: "0", tls_port: "16514", auth_unix_rw: "none", unix_sock_group: "+42424" },
      qemu: { stdio_handler: "file", vnc_tls: "1", migrate_tls_force: true, default_tls_x509_verify: 1 },
    };
    const plain = rendered().objects;
    for (const key of ["conf", "uncheckedConf"])
      assert.deepEqual(rendered({ libvirt: { [key]: conf } }).objects, plain);
  });

  it("is refused in a pool whose setting differs", () => {
    const changes = {
      ...nova({ libvirt: { images_type: "qcow2" } }),
      pools: { a: { nova: { disks: { type: "raw" } } } },
    };
    assertRefused(changes, "pools.a.nova.conf.libvirt.images_type", /nova.disks/);
  });

  it("cannot be told of a credential", () => {
    const secretConf = { libvirt: { virt_type: "kvm" } };
    assertRefused({ nova: { secretConf } }, "nova.secretConf.libvirt.virt_type", /nodes.virtType/);
  });
});

describe("an option that is named like a credential", () => {
  it("is none if the catalogue knows it as a switch", () => {
    assert.match(novaConf(nova({ libvirt: { inject_password: "True" } })), /^inject_password = true$/m);
    const uncheckedConf = { libvirt: { inject_password: "true" }, vendor: { use_token: true, ask_password: false } };
    assert.match(novaConf({ nova: { uncheckedConf } }), /^inject_password = true$/m);
  });

  it("is one if the catalogue knows it as text", () => {
    const conf = { keystone_authtoken: { memcache_password: "x" } };
    assertRefused(nova(conf), "nova.conf.keystone_authtoken.memcache_password", /nova.secretConf/);
  });
});
