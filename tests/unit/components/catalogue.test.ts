import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { checkLibvirtConf } from "../../../components/libvirt/catalogue";
import { checkNovaConf } from "../../../components/nova-compute/catalogue";
import { releases } from "../../../lib/settings/releases";

function nova(section, name, value, release = "2025.2") {
  return checkNovaConf(release as "2025.2", { [section]: { [name]: value } });
}

function onlyProblem({ problems }) {
  assert.equal(problems.length, 1, JSON.stringify(problems));
  assert.doesNotMatch(problems[0].message, /s3cret/);
  return `${problems[0].path.join(".")} ${problems[0].message}`;
}

describe("nova.conf overrides", () => {
  for (const [section, name, given, expected] of [
    ["DEFAULT", "cpu_allocation_ratio", "4.0", 4],
    ["DEFAULT", "reserved_host_memory_mb", " 08192", 8192],
    ["DEFAULT", "debug", "False", false],
    ["DEFAULT", "debug", 1, true],
    ["DEFAULT", "log_rotation_type", "SIZE", "SIZE"],
    ["DEFAULT", "instance_name_template", " $5 'é' #", " $5 'é' #"],
    ["DEFAULT", "reserved_huge_pages", "node:0,size:2048,count:64", ["node:0,size:2048,count:64"]],
    ["libvirt", "cpu_model_extra_flags", ["+pcid", "-mpx"], "+pcid,-mpx"],
    ["libvirt", "cpu_model_extra_flags", "+pcid, -mpx,", "+pcid,-mpx"],
    ["libvirt", "cpu_model_extra_flags", [], ""],
    ["libvirt", "rx_queue_size", "512", 512],
    ["pci", "alias", ['{"name": "a", "x": 1}', '{"name": "b"}'], ['{"name": "a", "x": 1}', '{"name": "b"}']],
    ["vnc", "server_listen", "::", "::"],
    ["vnc", "novncproxy_base_url", "https://[2001:db8::1]:6080/a?b", "https://[2001:db8::1]:6080/a?b"],
    ["mdev_i915-GVTg_V5_4", "device_addresses", ["0000:84:00.0"], "0000:84:00.0"],
    ["neutron_physnet_provider", "numa_nodes", [0, "1"], "0,1"],
    ["placement", "application_credential_id", "a", "a"],
    ["os_vif_ovs", "isolate_vif", true, true],
    ["os_brick", "wait_mpath_device_attempts", 8, 8],
    ["privsep_osbrick", "thread_pool_size", 4, 4],
    ["oslo_messaging_rabbit", "rabbit_quorum_queue", "yes", true],
    ["barbican", "verify_ssl", false, false],
  ] as const) {
    it(`takes ${JSON.stringify(given)} for [${section}] ${name} in every release`, () => {
      for (const release of releases) {
        const conf = { [section]: { [name]: expected } };
        assert.deepEqual(nova(section, name, given, release), { conf, problems: [] });
      }
    });
  }

  for (const [section, name, value, message] of [
    ["DEFAULT", "cpu_alocation_ratio", 4, /did you mean cpu_allocation_ratio\? .* nova\.uncheckedConf$/],
    ["libvirt", "cpu_allocation_ratio", 4, /did you mean \[DEFAULT\] cpu_allocation_ratio\?/],
    ["DEFAULT", "cpu_dedicated_sett", "1", /did you mean \[compute\] cpu_dedicated_set\?/],
    ["libvirt", "hasOwnProperty", 1, /check its spelling\. .* nova\.uncheckedConf$/],
    ["default", "debug", true, /^default is not a section .* did you mean \[DEFAULT\]\?/],
    ["hypervisor", "virt_type", "kvm", /did you mean \[libvirt\]\?/],
    ["vnc", "vncserver_listen", "::", /^vnc\.vncserver_listen has been replaced; use \[vnc\] server_listen$/],
    ["DEFAULT", "pci_passthrough_whitelist", "{}", /use \[pci\] device_spec$/],
    ["vgpu_nvidia-35", "device_addresses", "a", /use \[mdev_nvidia-35\] device_addresses$/],
    ["neutron", "user_name", "a", /use \[neutron\] username$/],
    ["DEFAULT", "use_neutron", true, /was removed .* delete it/],
    ["libvirt", "live_migration_parallel_connections", 2, /needs release 2026\.1/],
    ["libvirt", "cpu_mode", "host-passthru", /one of "host-model", .* did you mean "host-passthrough"\?/],
    ["libvirt", "rx_queue_size", 300, /one of 256, 512, 1024$/],
    ["vnc", "auth_schemes", ["none", "s3cret"], /item 2 must be one of "none", "vencrypt"/],
    ["DEFAULT", "cpu_allocation_ratio", -1, /at least 0/],
    ["DEFAULT", "cpu_allocation_ratio", "1,5", /must be a number/],
    ["vnc", "novncproxy_port", 65536, /at most 65535/],
    ["DEFAULT", "reserved_host_memory_mb", "8G", /whole number, with no unit/],
    ["DEFAULT", "reserved_host_memory_mb", "", /whole number/],
    ["DEFAULT", "reserved_host_memory_mb", "9007199254740993", /too large/],
    ["DEFAULT", "debug", "s3cret", /true or false/],
    ["upgrade_levels", "compute", 6.1, /as a number; quote it/],
    ["libvirt", "hw_disk_discard", false, /as a boolean; quote it/],
    ["libvirt", "virt_type", ["kvm"], /one value, not a list/],
    ["libvirt", "cpu_models", ["s3cret,b"], /item 1 would not survive/],
    ["mdev_a", "mdev_class", "s3cret", /must match/],
    ["vnc", "server_listen", "192.0.2.300", /host name or an IP address/],
    ["vnc", "novncproxy_base_url", "s3cret.example.com:6080", /must be a URL/],
    ["DEFAULT", "reserved_huge_pages", "node=0", /name:value pairs/],
    ["vnc", "server_listen", "$my_ip", /not expanded/],
    ["oslo_concurrency", "lock_path", "${DEFAULT.state_path}/tmp", /not expanded/],
    ["neutron", "password", "s3cret", /stored as plain text/],
  ] as const) {
    it(`refuses ${JSON.stringify(value)} for [${section}] ${name}`, () => {
      assert.match(onlyProblem(nova(section, name, value)), message);
    });
  }

  it("follows an option through the releases", () => {
    assert.deepEqual(nova("api", "neutron_default_tenant_id", "a", "2025.1").problems, []);
    assert.match(onlyProblem(nova("api", "neutron_default_tenant_id", "a")), /use \[api\] neutron_default_project_id/);
  });

  it("takes a section that an auth_section names", () => {
    const conf = { placement: { auth_section: "mine" }, mine: { username: "nova" } };
    assert.deepEqual(checkNovaConf("2025.2", conf), { conf, problems: [] });
    assert.match(onlyProblem(nova("mine", "auth_url", "a")), /^mine is not a section/);
  });

  it("reports every problem, and keeps the rest", () => {
    const { conf, problems } = checkNovaConf("2025.2", { vnc: { enabled: "no", a: 1, b: undefined }, nope: { a: 1 } });
    assert.deepEqual(conf, { vnc: { enabled: false } });
    assert.deepEqual(
      problems.map((problem) => problem.path),
      [["nope"], ["vnc", "a"]],
    );
  });
});

describe("libvirt overrides", () => {
  for (const [file, name, given, expected] of [
    ["libvirtd", "max_workers", "50", 50],
    ["libvirtd", "listen_tcp", "0", false],
    ["libvirtd", "keepalive_interval", -1, -1],
    ["libvirtd", "tls_allowed_dn_list", "CN=a,O=b", ["CN=a,O=b"]],
    ["qemu", "namespaces", [], []],
    ["qemu", "security_driver", "none", ["none"]],
    ["qemu", "max_core", "unlimited", "unlimited"],
    ["qemu", "max_core", "0", 0],
  ] as const) {
    it(`takes ${JSON.stringify(given)} for ${name}`, () => {
      const checked = checkLibvirtConf("2025.2", file, { [name]: given as string });
      assert.deepEqual(checked, { conf: { [name]: expected }, problems: [] });
    });
  }

  for (const [file, name, value, message] of [
    ["libvirtd", "max_worker", 5, /^max_worker .* did you mean max_workers\? .* libvirt\.uncheckedConf$/],
    ["libvirtd", "max_files", 5, /option of qemu\.conf; move it/],
    ["libvirtd", "keepalive_required", 1, /was removed/],
    ["libvirtd", "unix_sock_rw_perms", 504, /quote it/],
    ["libvirtd", "log_level", 5, /at most 4/],
    ["qemu", "max_files", -1, /at least 0/],
    ["qemu", "max_core", "s3cret", /whole number, with no unit, or "unlimited"/],
    ["qemu", "stdio_handler", "files", /did you mean "file"/],
    ["qemu", "cgroup_controllers", '[ "cpu" ]', /list written as text/],
    ["qemu", "vnc_password", "s3cret", /stored as plain text/],
  ] as const) {
    it(`refuses ${JSON.stringify(value)} for ${name} in ${file}.conf`, () => {
      assert.match(onlyProblem(checkLibvirtConf("2025.2", file, { [name]: value })), message);
    });
  }
});

describe("the catalogue's data", () => {
  it("is read only when there is an override to check", () => {
    const program = `
      const fs = require("node:fs"), { readFileSync } = fs;
      fs.readFileSync = (file, ...rest) => {
        if (String(file).endsWith(".jsonl")) console.log(require("node:path").relative(".", file));
        return readFileSync(file, ...rest);
      };
      const { checkNovaConf } = require("./components/nova-compute/catalogue");
      const { checkLibvirtConf } = require("./components/libvirt/catalogue");
      checkNovaConf("2025.2", {});
      checkLibvirtConf("2025.2", "qemu", {});
      console.log("first override");
      checkNovaConf("2025.2", { DEFAULT: { debug: true }, vnc: { enabled: true } });`;
    const output = execFileSync(process.execPath, ["--require", "tsx/cjs", "--eval", program], { encoding: "utf8" });
    assert.equal(output, "first override\ncomponents/nova-compute/catalogue.jsonl\n");
  });
});
