import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { readOslo } from "../../../../cli/adopt/conf-files";
import { render } from "../../../../components/compute-stack/plan";
import { writeOslo } from "../../../../components/nova-compute/format";
import { checkout } from "../../../../tools/scratch-project";
import { atmosphereLibvirt, secret } from "../../../lab/chart/objects";
import { addMount, adopt, cluster, novaConf, novaPod } from "../../../support/adopt";

describe("computectl adopt, with options", () => {
  const mustSettle: [section: string, line: string, reason: RegExp][] = [
    ["DEFAULT", "host = compute-7", /cannot run with/],
    ["DEFAULT", "instances_path = /srv/instances", /cannot run with/],
    ["libvirt", "images_type = ploop", /cannot run with/],
    ["libvirt", "connection_uri = qemu+tcp://other/system", /cannot run with/],
    ["libvirt", "images_rbd_ceph_conf = /etc/ceph/other.conf", /another cluster/],
    ["libvirt", "live_migration_inbound_addr = kvm1.example.com", /not an IP address/],
    ["libvirt", "swtpm_enabled = maybe", /cannot be read/],
    ["libvirt", "nfs_mount_point_base = /var/run/shares", /nova.extraMounts as a hostPath/],
    ["libvirt", "live_migration_scheme = tcp", /cannot run with/],
    ["placement", "insecure = true", /cannot run with/],
    ["key_manager", "fixed_key = HUSH", /credential/],
    ["glance", "endpoint_override = https://user:HUSH@glance", /credential/],
    ["cache", "backend_argument = password:HUSH", /credential/],
    ["libvirt", "snapshots_directory = $state_path/snapshots", /refers to another option/],
    ["api", "vendordata_jsonfile_path = /etc/nova/nova.conf", /only the chart's pod has/],
    ["DEFAULT", "report_interval = soon", /whole number/],
    ["DEFAULT", "instance_name_template = a\n  HUSH = b", /one line/],
    ["pci", 'passthrough_whitelist = {"vendor_id": "10de"}', /old name.*pci.device_spec/],
  ];
  for (const [section, line, reason] of mustSettle) {
    const subject = `nova.conf [${section}] ${line.split(" ")[0]}`;
    it(`asks to settle ${subject}`, async () => {
      const { problems, subjects } = await adopt(cluster({ nova: `[${section}]\n${line}\n` }));
      assert.deepEqual(subjects, [subject]);
      assert.match(problems[subject], reason);
    });
  }

  it("either writes or lists each option that nova has", async () => {
    const lines = readFileSync(join(checkout, "components/nova-compute/catalogue.jsonl"), "utf8").trim().split("\n");
    const entries = lines
      .map((line) => JSON.parse(line))
      .filter(({ section, type }) => /^\w+$/.test(section) && type !== "removed");
    const valueOf = ({ secret, choices, type }) =>
      secret ? "HUSH" : (choices?.[0] ?? { boolean: "true", string: "text" }[type] ?? 7);
    const cpu = "[libvirt]\ncpu_mode = custom\n[compute]\ncpu_dedicated_set = 1\ncpu_shared_set = 2\n";
    const device = '"vendor_id": "10de", "product_id": "20b0"';
    const parsed = {
      vcpu_pin_set: "",
      reserved_host_cpus: 0,
      device_spec: `{${device}}`,
      alias: `{"name": "gpu", ${device}}`,
    };
    const lineOf = (entry) => `[${entry.section}]\n${entry.name} = ${parsed[entry.name] ?? valueOf(entry)}\n`;
    const nova = entries.map(lineOf).join("") + novaConf + cpu;

    const { settings, report } = await adopt(cluster({ nova }));

    const conf = render(settings).flatMap(({ data = {} }) => [data["nova.conf"], data["nova-ceph.conf"]]);
    const written = readOslo(conf.filter((text) => typeof text === "string")).remaining;
    const listed = [...report.problems, ...report.differences, ...report.leftOut].map(({ subject }) => subject);
    const words = (text) => text.toLowerCase().match(/\w+/g).join();
    const silent = entries
      .filter(
        ({ section, name }) => !written.has(`${section.replace(/^(?!DEFAULT).*/, (all) => all.toLowerCase())}.${name}`),
      )
      .filter(
        ({ section, name }) => !listed.some((subject) => words(subject) === words(`nova.conf ${section} ${name}`)),
      )
      .map(({ section, name }) => `${section}.${name}`);
    // It became controlPlane.consoleType, which needs no line in the file.
    assert.deepEqual(silent, ["vnc.enabled"]);
  });

  it("takes a switch for a switch, and a value that the stack has too for no problem", async () => {
    const nova = "[libvirt]\ninject_password = true\n[glance]\ninsecure = False\n[DEFAULT]\nreport_interval =";

    const { settings, subjects } = await adopt(cluster({ nova }));

    assert.deepEqual([subjects, settings.nova.conf.libvirt.inject_password], [[], true]);
  });

  it("keeps nova's default where guests would notice the stack's, and says where another differs", async () => {
    const { settings, differences, subjects } = await adopt(cluster());

    assert.equal(settings.nova.conf.DEFAULT.resume_guests_state_on_host_boot, false);
    assert.deepEqual(settings.nova.conf.libvirt, { disk_cachemodes: "", hw_disk_discard: "ignore" });
    assert.match(differences["nova.conf [workarounds] skip_cpu_compare_on_dest"], /the stack sets true/);
    assert.match(differences["libvirtd.conf max_workers"], /the stack sets 50/);
    assert.match(differences["qemu.conf group"], /sets it to \+64055/);
    assert.match(differences["qemu.conf user"], /a user of its own/);
    assert.equal(differences["nova.conf [DEFAULT] state_path"], undefined);
    assert.deepEqual(subjects, []);
  });

  it("asks for the proxies' networks where the chart has consoles without a password", async () => {
    const { settings, subjects } = await adopt(cluster({ nova: "[serial_console]\nenabled = true" }));

    assert.deepEqual([subjects, settings.network.consoleProxies], [["network.consoleProxies"], ["0.0.0.0/0", "::/0"]]);
    assert.equal(settings.network.backend, (await adopt(cluster())).settings.network.backend);
  });

  const disks: [options: string, disks: object, subjects: string[]][] = [
    ["images_type = default", { type: "local" }, []],
    ["images_type = qcow2\n[DEFAULT]\nuse_cow_images = false", { type: "local" }, []],
    ["images_type = flat", { type: "raw" }, []],
    [
      "images_type = default\n[DEFAULT]\nuse_cow_images = False",
      { type: "raw" },
      ["nova.conf [DEFAULT] use_cow_images"],
    ],
    ["images_type = lvm\nimages_volume_group = guests", { type: "lvm", volumeGroup: "guests" }, []],
  ];
  for (const [options, expected, problems] of disks) {
    it(`keeps the disks of ${options.replaceAll("\n", " ")}`, async () => {
      const { settings, subjects } = await adopt(cluster({ nova: `[libvirt]\n${options}` }));
      assert.deepEqual([settings.nova.disks, subjects], [{ pool: "vms", ...expected }, problems]);
    });
  }

  it("keeps an empty list, and one that runs over several lines", async () => {
    const qemu = `${atmosphereLibvirt.qemu}\nnamespaces = [ ]\ncgroup_controllers = [\n  "cpu", # one\n  "devices",\n]`;
    const { settings } = await adopt(cluster({ qemu }));
    assert.deepEqual(settings.libvirt.conf.qemu, { namespaces: [], cgroup_controllers: ["cpu", "devices"] });
  });

  it("takes the first of a repeated option of libvirt's, as libvirt does, and asks to settle it and another port", async () => {
    const { settings, subjects } = await adopt(
      cluster({ libvirtd: 'log_level = 2\nlog_level = 4\ntls_port = "16515"' }),
    );
    assert.equal(settings.libvirt.conf.libvirtd.log_level, 2);
    assert.deepEqual(subjects, ["libvirtd.conf log_level", "libvirtd.conf tls_port"]);
  });

  it("asks to settle migrations that go over plain TCP although libvirtd has TLS too", async () => {
    const libvirtd = "listen_tls = 1\nlisten_tcp = 1";
    const nova = "[libvirt]\nlive_migration_scheme = tls";

    assert.deepEqual((await adopt(cluster({ libvirtd }))).subjects, ["nova.conf [libvirt] live_migration_scheme"]);
    assert.deepEqual((await adopt(cluster({ libvirtd, nova }))).subjects, []);
  });

  it("reads snippets before nova.conf if the start script names only that, as oslo.config does", async () => {
    const objects = [
      ...cluster(),
      secret("more", { "a.conf": "[DEFAULT]\ncpu_allocation_ratio = 2\nram_allocation_ratio = 3" }),
    ];
    addMount(
      novaPod(objects),
      "/etc/nova/nova.conf.d/site.conf",
      { secret: { secretName: "more" } },
      { subPath: "a.conf" },
    );

    const { settings } = await adopt(objects);

    assert.deepEqual([settings.nova.allocationRatios, settings.nova.extraMounts], [{ cpu: 4.5, ram: 3 }, {}]);
  });

  it("lists a misspelt queue setting, and does not correct it", async () => {
    const { settings, text } = await adopt(cluster({ nova: "[oslo_messaging_rabbit]\nrabbit_quorum_queues = true" }));
    assert.deepEqual(settings.nova.conf.oslo_messaging_rabbit, { rabbit_ha_queues: true });
    assert.match(text, /no such option.*:\n +nova.conf \[oslo_messaging_rabbit\] rabbit_quorum_queues/);
  });

  it("keeps text as text through the stack file", async () => {
    for (const value of ["yes", "0770", "2025-01-01", "1e3", "a: #b", "null", "cost $5"]) {
      const { settings } = await adopt(cluster({ nova: writeOslo({ DEFAULT: { default_availability_zone: value } }) }));
      assert.equal(settings.nova.conf.DEFAULT.default_availability_zone, value);
    }
  });

  it("names a line that it cannot read by its number, and a password of libvirt's by its name", async () => {
    const qemu = `${atmosphereLibvirt.qemu}\nvnc_password = "HUSH"\nHUSH\ncgroup_device_acl = ["/dev/null", "/dev/kvm"]`;
    const { subjects, settings } = await adopt(cluster({ nova: "HUSH", qemu }));
    assert.deepEqual(subjects.sort(), ["nova.conf line 20", "qemu.conf line 9", "qemu.conf vnc_password"]);
    assert.deepEqual(settings.libvirt.conf.qemu, { cgroup_device_acl: ["/dev/null", "/dev/kvm"] });
  });
});
