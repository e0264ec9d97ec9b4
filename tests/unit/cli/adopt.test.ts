import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { asStackFile } from "../../../cli/adopt";
import { readCloud } from "../../../cli/adopt/cloud";
import { readKeepalived, readLibvirt, readOslo } from "../../../cli/adopt/conf-files";
import { literal } from "../../../cli/adopt/nova-conf";
import { asText } from "../../../cli/adopt/report";
import { adoption } from "../../../cli/adopt/stack";
import { render } from "../../../components/compute-stack/plan";
import { parseStack } from "../../../components/compute-stack/schema";
import { settingsIn } from "../../../components/compute-stack/stack-file";
import { writeOslo } from "../../../components/nova-compute/format";
import { checkout } from "../../../tools/scratch-project";
import { atmosphereLibvirt, chartObjects, keepalivedConf, secret } from "../../lab/chart/objects";

const uuid = "457eb676-33da-42ec-9a8c-9293d545c337";
/** Every secret in these tests has the word HUSH in it. */
const transport = "rabbit://nova:HUSH@rabbitmq:5672/nova";
const novaConf = `[DEFAULT]
transport_url = ${transport}
state_path = /var/lib/nova
cpu_allocation_ratio = 4.5
[libvirt]
images_type = rbd
images_rbd_pool = vms
rbd_user = cinder
rbd_secret_uuid = ${uuid.toUpperCase()}
swtpm_enabled = true
[neutron]
password = HUSH
metadata_proxy_shared_secret = HUSH
[keystone_authtoken]
memcache_secret_key = HUSH
[oslo_messaging_rabbit]
rabbit_ha_queues = true
[vnc]
novncproxy_base_url = https://console.example.com/vnc_lite.html
`;
const vrrp = keepalivedConf("br-ex", "192.0.2.10", "HUSH5678-and-more");
const node = (name, labels = {}) => ({
  kind: "Node",
  metadata: { name, labels: { "openstack-compute-node": "enabled", "kubernetes.io/hostname": name, ...labels } },
});

/** A cluster with a chart in it, as JSON that a test may change. `nova` goes after the usual nova.conf. */
function cluster({ family = "atmosphere", nova = "", ...files }: Record<string, string> = {}) {
  const images = {
    libvirt: "r.test/libvirt:1",
    nova: "r.test:5000/nova:2025.2-noble",
    exporter: "r.test/e:1",
    keepalived: "r.test/k:1",
  };
  const chart = {
    family,
    images,
    cephUuid: uuid,
    nodes: [],
    files: { ...atmosphereLibvirt, keepalived: vrrp, nova: novaConf + nova, ...files },
  };
  const objects = [
    ...chartObjects(chart as never),
    secret("nova-rabbitmq-user", family === "atmosphere" ? { TRANSPORT_URL: transport } : {}),
    ...["nova-keystone-user", "cinder-volume-rbd-keyring", "pvc-ceph-client-key", "nova-ssh"].map((name) =>
      secret(name, { key: "HUSH" }),
    ),
    node("kvm1"),
  ];
  return JSON.parse(JSON.stringify(objects));
}

const named = (objects, kind, name) => objects.find((one) => one.kind === kind && one.metadata.name === name);
const podOf = (objects, name) => named(objects, "DaemonSet", name).spec.template.spec;
const libvirtPod = (objects) => podOf(objects, "libvirt-libvirt-default");
const novaPod = (objects) => podOf(objects, "nova-compute-default");
const addEnv = ({ containers }, env) =>
  containers.at(-1).env.push(...Object.entries(env).map(([name, value]) => ({ name, value })));

/** Whatever the cluster holds, the written file must be a valid stack, and nothing may show a secret. */
async function adopt(objects) {
  const read: string[] = [];
  const list = ({ kind, fieldSelector }) =>
    objects.filter(
      (one) => one.kind === kind && [undefined, `metadata.name=${one.metadata.name}`].includes(fieldSelector),
    );
  const reader = {
    metadata: (collection) => Promise.resolve(list(collection).map(({ metadata }) => ({ metadata }))),
    whole(collection) {
      if (collection.kind === "Secret") read.push(...list(collection).map(({ metadata }) => metadata.name));
      return Promise.resolve(list(collection));
    },
  };
  const adopted = adoption(await readCloud(reader as never, "openstack"), { context: "test" });
  assert.ok(adopted, "no compute plane was found");
  const { report, grants } = adopted;
  const [file, text] = [asStackFile(adopted.settings), asText({ files: [], ...report })];
  assert.doesNotMatch(file + text + JSON.stringify(report), /HUSH/);
  const settings = parseStack(settingsIn(file));
  const problems = Object.fromEntries(report.problems.map(({ subject, reason }) => [subject, reason]));
  return { ...report, settings, grants, read, text, problems, subjects: Object.keys(problems) };
}

/** Adds what a chart makes of an override: a DaemonSet with a hash in its name, and an affinity on it and the default. */
function override(objects, name, key, value, nova) {
  const affinity = (operator) => ({
    nodeAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: {
        nodeSelectorTerms: [{ matchExpressions: [{ key, operator, values: [value] }] }],
      },
    },
  });
  const copy = structuredClone(named(objects, "DaemonSet", "nova-compute-default"));
  copy.metadata.name = name;
  copy.spec.template.spec.affinity = affinity("In");
  copy.spec.template.spec.volumes.find((volume) => volume.name === "etc").secret.secretName = name;
  objects.unshift(copy, secret(name, { "nova-compute.conf": nova }));
  novaPod(objects).affinity = affinity("NotIn");
}

describe("computectl adopt", () => {
  it("keeps what Atmosphere's guests and nodes depend on", async () => {
    const { settings, subjects, grants, daemonSets } = await adopt(cluster());

    assert.deepEqual(subjects, []);
    assert.deepEqual(daemonSets, ["libvirt-libvirt-default", "nova-compute-default", "keepalived"]);
    assert.deepEqual(settings.ceph, {
      cinder: {
        user: "cinder",
        uuid,
        key: { secret: "cinder-volume-rbd-keyring", key: "key" },
        conf: { configMap: "ceph-etc", key: "ceph.conf" },
      },
    });
    assert.deepEqual(settings.nova.disks, { type: "ceph", ceph: "cinder", pool: "vms" });
    assert.deepEqual([settings.issuers.api?.name, settings.issuers.vnc?.name], ["libvirt-api", "libvirt-vnc"]);
    assert.deepEqual([settings.release, settings.nodes.hostName, settings.nodes.uid], ["2025.2", "fqdn", 42424]);
    assert.deepEqual(settings.nodes.selector, {
      "openstack-compute-node": "enabled",
      "openstack-compute/owner": "stack",
    });
    assert.deepEqual(settings.network, {
      backend: "ovs",
      agent: { wait: true },
      address: { interface: "eth0" },
      migration: { interface: "eth0" },
    });
    assert.deepEqual(settings.ssh, { port: 8023, clientKey: { secret: "nova-ssh", key: "private-key" } });
    assert.deepEqual(settings.security, {
      migrationTls: false,
      consoleTls: true,
      consoleClientChecks: false,
      sshHostKeyChecks: false,
    });
    assert.deepEqual(settings.controlPlane?.transportUrl, { secret: "nova-rabbitmq-user", key: "TRANSPORT_URL" });
    assert.deepEqual(settings.nova.conf, { oslo_messaging_rabbit: { rabbit_ha_queues: true } });
    assert.deepEqual(settings.libvirt.conf, { libvirtd: { log_level: 3 }, qemu: {} });
    assert.deepEqual(grants, { "privileged-scope": { builtIn: { vtpm: true } } });
  });

  it("makes a stack that pulls no new image, and makes no CA", async () => {
    const objects = render((await adopt(cluster())).settings);

    for (const [, image] of JSON.stringify(objects).matchAll(/"image":"(.*?)"/g)) assert.match(image, /^r\.test/);
    assert.deepEqual(
      objects.filter(({ kind }) => kind === "Certificate").map(({ metadata }) => metadata.name),
      ["compute-ssh-host"],
    );
  });

  it("takes the data of no Secret but those with config files and RabbitMQ's URL", async () => {
    assert.deepEqual((await adopt(cluster())).read.sort(), [
      "keepalived-etc",
      "libvirt-libvirt-default-etc",
      "nova-compute-default",
      "nova-etc",
      "nova-rabbitmq-user",
    ]);
  });

  it("reads the same once the handover has begun", async () => {
    const objects = cluster();
    for (const name of ["libvirt-libvirt-default", "nova-compute-default", "keepalived"]) {
      podOf(objects, name).nodeSelector["openstack-compute/owner"] = "chart";
    }
    addEnv(libvirtPod(objects), { DBUS_SYSTEM_BUS_ADDRESS: "unix:path=/nonexistent" });
    assert.deepEqual(await adopt(objects), await adopt(cluster()));
  });

  it("finds nothing in a namespace without a chart", async () => {
    const empty = () => Promise.resolve([]);
    assert.equal(
      adoption(await readCloud({ whole: empty, metadata: empty } as never, "x"), { context: "x" }),
      undefined,
    );
  });

  describe("from OpenStack-Helm", () => {
    const plain = {
      family: "openstack-helm",
      libvirtd: 'listen_tcp = 1\nlisten_tls = 0\nlisten_addr = "${LISTEN_IP_ADDRESS}"',
      qemu: 'user = "nova"\nvnc_tls = 0',
    };

    it("says that plain TCP allows no live migration, and keeps consoles plain", async () => {
      const { settings, problems, subjects } = await adopt(cluster(plain));

      assert.deepEqual(subjects, ["libvirtd.conf listen_tls"]);
      assert.match(problems["libvirtd.conf listen_tls"], /no guest can migrate live/);
      assert.deepEqual([settings.issuers.api, settings.security.consoleTls], [undefined, false]);
      assert.deepEqual(settings.controlPlane?.transportUrl, { secret: "nova-etc", key: "nova-compute.conf" });
      assert.deepEqual([settings.keepalived, settings.monitoring.exporter.enabled], [undefined, false]);
    });

    it("makes no new CA in place of that of static certificates", async () => {
      const objects = cluster({ family: "openstack-helm" });
      addEnv(
        { containers: libvirtPod(objects).initContainers },
        { ISSUER_KIND: "ClusterIssuer", ISSUER_NAME: "consoles" },
      );

      const { settings, subjects } = await adopt(objects);

      assert.deepEqual(subjects, ["issuers.api"]);
      assert.equal(settings.issuers.api?.name, "libvirt-api");
      assert.deepEqual(settings.issuers.vnc, { name: "consoles", kind: "ClusterIssuer", group: "cert-manager.io" });
    });

    it("reads snippets over nova.conf, a private CA, and a libvirtd.conf that is mounted", async () => {
      const objects = cluster({ ...plain, nova: "[placement]\ncafile = /etc/nova/certs/ca.crt\n" });
      objects.push(
        secret("nova-ks-etc", {
          "b.conf": "[DEFAULT]\ncpu_allocation_ratio = 8",
          "a.conf": "[DEFAULT]\ncpu_allocation_ratio = 2",
        }),
      );
      novaPod(objects).volumes.push(
        { name: "snippets", projected: { sources: [{ secret: { name: "nova-ks-etc" } }] } },
        { name: "tls", secret: { secretName: "nova-tls-api" } },
      );
      novaPod(objects).containers[0].volumeMounts.push(
        { name: "snippets", mountPath: "/etc/nova/nova.conf.d/" },
        { name: "tls", mountPath: "/etc/nova/certs/ca.crt", subPath: "ca.crt" },
      );
      named(objects, "Secret", "libvirt-libvirt-default-etc").data["libvirtd.conf"] = btoa(
        "listen_tls = 0\nmax_workers = 7",
      );
      libvirtPod(objects).containers[0].volumeMounts.find(({ subPath }) => subPath === "libvirtd.conf").name = "etc";

      const { settings, subjects } = await adopt(objects);

      assert.deepEqual(subjects, ["libvirtd.conf listen_tls"]);
      assert.equal(settings.nova.allocationRatios.cpu, 8);
      assert.deepEqual(settings.controlPlane?.ca, { secret: "nova-tls-api", key: "ca.crt" });
      assert.deepEqual(settings.libvirt.conf.libvirtd, { max_workers: 7 });
    });

    it("keeps short host names, and the protections that the chart already has", async () => {
      const objects = cluster({
        nova: "[libvirt]\nlive_migration_with_native_tls = True",
        qemu: 'user = "nova"\nvnc_tls = 1\ndefault_tls_x509_verify = 1',
      });
      named(objects, "ConfigMap", "nova-bin").data["nova-compute.sh"] = "exec nova-compute";
      novaPod(objects).containers.pop();

      const { settings } = await adopt(objects);

      assert.equal(settings.nodes.hostName, "short");
      assert.deepEqual(Object.values(settings.security), [true, true, true, true]);
    });
  });

  describe("with Ceph", () => {
    const other = (digit) => uuid.replace(/^./, digit);

    it("keeps every UUID, also two of one user, and shows no key that is in a variable", async () => {
      const objects = cluster();
      addEnv(libvirtPod(objects), {
        CEPH_CINDER_KEYRING: "HUSH",
        EXTERNAL_CEPH_CINDER_USER: "cinder",
        LIBVIRT_EXTERNAL_CEPH_CINDER_SECRET_UUID: other(1),
        ADDITIONAL_CEPH_USERS: `cinder.ec:${other(2)}`,
      });
      libvirtPod(objects).volumes.push(
        { name: "external-ceph-keyring", secret: { secretName: "external" } },
        { name: "ceph-keyring-cinder-ec", secret: { secretName: "missing" } },
      );
      objects.push(secret("external", {}));

      const { settings, subjects } = await adopt(objects);

      assert.deepEqual(
        Object.values(settings.ceph).map(({ user, uuid, key }) => [user, uuid, key.secret]),
        [
          ["cinder", uuid, "cinder-volume-rbd-keyring"],
          ["cinder", other(1), "external"],
          ["cinder.ec", other(2), "missing"],
        ],
      );
      assert.deepEqual(subjects, ["ceph.cinder-ec.key"]);
    });

    it("does not pass over the administrator as a user, or disks under a UUID that libvirt lacks", async () => {
      const objects = cluster({ nova: `[libvirt]\nrbd_secret_uuid = ${other(1)}` });
      addEnv(libvirtPod(objects), { ADDITIONAL_CEPH_USERS: `admin:${other(2)}` });

      const { problems } = await adopt(objects);

      assert.match(problems["ceph.admin.user"], /administrator/);
      assert.match(problems["nova.disks"], /no libvirt secret/);
    });
  });

  describe("with overrides", () => {
    it("makes a pool of what differs, and says how to label its nodes", async () => {
      const objects = [...cluster(), node("kvm2", { gpu: "a100" }), node("kvm3", { gpu: "a100" })];
      const specs = ['{"vendor_id": "10de"}', '{"vendor_id": "8086"}'];
      const more = `[DEFAULT]\ncpu_allocation_ratio = 1\n[pci]\n${specs.map((spec) => `device_spec = ${spec}\n`).join("")}`;
      override(objects, "nova-compute-gpu-7e492305", "gpu", "a100", novaConf + more);

      const { settings, commands, subjects, grants } = await adopt(objects);

      assert.deepEqual(subjects, []);
      assert.deepEqual([settings.nova.allocationRatios.cpu, settings.pools.gpu.nova.allocationRatios.cpu], [4.5, 1]);
      assert.deepEqual(settings.pools.gpu.nova.conf.pci, { device_spec: specs });
      assert.equal(commands[0], "kubectl label nodes kvm2 kvm3 --overwrite openstack-compute/pool=gpu");
      assert.deepEqual(grants, { "privileged-scope": { builtIn: { vtpm: true, hostDevices: true } } });
    });

    it("names what a pool cannot have of its own, or cannot do without", async () => {
      const objects = [...cluster(), node("kvm2.example.com")];
      const conf = `${novaConf.replace(/^cpu_alloc.*/m, "")}[libvirt]\nvirt_type = qemu\nimages_type = qcow2`;
      override(objects, "nova-compute-kvm2.example.com-982cb6fd", "kubernetes.io/hostname", "kvm2.example.com", conf);

      const { settings, subjects } = await adopt(objects);

      assert.deepEqual(subjects, [
        "nodes.virtType in pool kvm2-example-com",
        "nova.allocationRatios.cpu in pool kvm2-example-com",
      ]);
      assert.equal(settings.pools["kvm2-example-com"].nova.disks.type, "local");
    });

    it("names a pool whose nova is of another release", async () => {
      const objects = [...cluster(), node("kvm2", { gpu: "a100" })];
      const name = "nova-compute-gpu-7e492305";
      override(objects, name, "gpu", "a100", novaConf);
      const { spec } = objects.find(({ kind, metadata }) => kind === "DaemonSet" && metadata.name === name);
      for (const container of spec.template.spec.containers) container.image = "r.test:5000/nova:2025.1-noble";

      assert.deepEqual((await adopt(objects)).subjects, ["release in pool gpu"]);
    });

    it("lists one that no node has", async () => {
      const objects = cluster();
      override(objects, "nova-compute-gpu-7e492305", "gpu", "a100", novaConf);

      const { settings, text } = await adopt(objects);

      assert.deepEqual(settings.pools, {});
      assert.match(text, /no hypervisor:\n +DaemonSet nova-compute-gpu-7e492305/);
    });
  });

  describe("with options", () => {
    const mustSettle: [section: string, line: string, reason: RegExp][] = [
      ["DEFAULT", "host = compute-7", /cannot run with/],
      ["DEFAULT", "instances_path = /srv/instances", /cannot run with/],
      ["libvirt", "images_type = lvm", /cannot run with/],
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

      const { settings, leftOut, subjects } = await adopt(cluster({ nova }));

      const conf = render(settings).flatMap(({ data = {} }) => [data["nova.conf"], data["nova-ceph.conf"]]);
      const written = readOslo(conf.filter((text) => typeof text === "string")).remaining;
      const listed = [...subjects, ...leftOut.map(({ subject }) => subject)];
      const silent = entries
        .filter(
          ({ section, name }) =>
            !written.has(`${section.replace(/^(?!DEFAULT).*/, (all) => all.toLowerCase())}.${name}`),
        )
        .filter(
          ({ section, name }) =>
            !listed.some((subject) => subject.toLowerCase() === `nova.conf [${section}] ${name}`.toLowerCase()),
        )
        .map(({ section, name }) => `${section}.${name}`);
      // These two became controlPlane.transportUrl and consoleType, which need no line in the file.
      assert.deepEqual(silent, ["DEFAULT.transport_url", "vnc.enabled"]);
    });

    it("lists a misspelt queue setting, and does not correct it", async () => {
      const { settings, text } = await adopt(cluster({ nova: "[oslo_messaging_rabbit]\nrabbit_quorum_queues = true" }));
      assert.deepEqual(settings.nova.conf.oslo_messaging_rabbit, { rabbit_ha_queues: true });
      assert.match(text, /no such option.*:\n +nova.conf \[oslo_messaging_rabbit\] rabbit_quorum_queues/);
    });

    it("keeps text as text through the stack file", async () => {
      for (const value of ["yes", "0770", "2025-01-01", "1e3", "a: #b", "null", "cost $5"]) {
        const { settings } = await adopt(
          cluster({ nova: writeOslo({ DEFAULT: { default_availability_zone: value } }) }),
        );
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

  it("names what was added to a pod or moved in it", async () => {
    const objects = cluster();
    const pod = libvirtPod(objects);
    addEnv(pod, { HTTPS_PROXY: "http://user:HUSH@proxy" });
    pod.containers.at(-1).volumeMounts.push({ name: "bin", mountPath: "/etc/libvirt/hooks" });
    pod.containers.push({ name: "audit" });
    pod.volumes.find(({ name }) => name === "var-lib-nova").hostPath.path = "/srv/nova";

    assert.deepEqual((await adopt(objects)).subjects, [
      "libvirt's pod: container audit",
      "libvirt's variable HTTPS_PROXY",
      "libvirt's mount /var/lib/nova",
      "libvirt's mount /etc/libvirt/hooks",
    ]);
  });

  it("grants a selector of the cloud's own, and keeps the pull secrets of the pods' account", async () => {
    const objects = [...cluster(), node("kvm2", { role: "kvm" })];
    for (const pod of [libvirtPod(objects), novaPod(objects)])
      Object.assign(pod, { nodeSelector: { role: "kvm" }, serviceAccountName: "a" });
    objects.push({ kind: "ServiceAccount", metadata: { name: "a" }, imagePullSecrets: [{ name: "registry" }] });

    const { grants, settings } = await adopt(objects);

    assert.deepEqual(grants["node-selector"], { approved: { hypervisors: { role: "kvm" } } });
    assert.deepEqual(settings.images.pullSecrets, ["registry"]);
  });

  describe("with keepalived", () => {
    it("speaks VRRP as the chart does", async () => {
      assert.deepEqual((await adopt(cluster())).settings.keepalived?.instances, {
        VI_1: {
          interface: "br-ex",
          routerId: 61,
          addresses: ["192.0.2.10/32"],
          peers: [],
          priority: 150,
          version: 2,
          advertSeconds: 1,
          password: { secret: "keepalived-password-1", key: "password" },
        },
      });
    });

    it("gives a command that copies each instance's own 8 characters", async () => {
      const second = keepalivedConf("br-2", "192.0.2.11", '"HUSH2"').replace("VI_1", "VI_2");
      const keepalived = (vrrp + second).replaceAll("\n", "\r\n");
      const kubectl = 'kubectl() { if [[ $3 == get ]]; then echo "$CONF"; else echo "$6=$(cat)"; fi; }';

      const { commands } = await adopt(cluster({ keepalived }));

      const output = execFileSync("bash", ["-c", [kubectl, ...commands].join("\n")], {
        env: { ...process.env, CONF: keepalived },
      });
      assert.equal(String(output), "keepalived-password-1=HUSH5678\nkeepalived-password-2=HUSH2\n");
    });

    it("keeps unicast and version 3, and names what the stack lacks", async () => {
      const keepalived = `global_defs { vrrp_version 3 }
        vrrp_script check { script "/bin/check HUSH" }
        vrrp_instance six ! a comment
        {
          interface eth1
          virtual_router_id 7
          use_vmac
          unicast_peer {
            2001:db8::1
          }
          unicast_peer {
            2001:db8::2
          }
          virtual_ipaddress { 2001:db8::10/64 dev eth2 }
        }`;

      const { settings, subjects } = await adopt(cluster({ keepalived }));

      const { version, advertSeconds, peers, addresses, priority } = settings.keepalived?.instances.six ?? {};
      assert.deepEqual([version, advertSeconds, priority], [3, 1, 100]);
      assert.deepEqual([peers, addresses], [["2001:db8::1", "2001:db8::2"], ["2001:db8::10/64"]]);
      assert.deepEqual(subjects, [
        "keepalived.conf vrrp_script",
        "keepalived.conf six: the words after an address",
        "keepalived.conf six use_vmac",
      ]);
    });

    it("is keepalived alone where there are no hypervisors", async () => {
      const { settings } = await adopt(cluster().filter(({ metadata }) => !/^(libvirt|nova)-/.test(metadata.name)));
      assert.deepEqual(
        [settings.controlPlane, Object.keys(settings.keepalived?.instances ?? {})],
        [undefined, ["VI_1"]],
      );
    });

    it("leaves a file that it cannot read out of the stack, and says so", async () => {
      const { settings, subjects } = await adopt(cluster({ keepalived: "}}{" }));
      assert.equal(settings.keepalived, undefined);
      assert.ok(subjects.includes("keepalived.conf of keepalived"));
    });
  });

  describe("reading files", () => {
    it("takes a BOM, CRLF, comments, colons and quotes", () => {
      const { remaining, unreadable } = readOslo([
        '\uFEFF[default]\r\n# a\r\n; b\r\nx: "1"\r\n\r\n[Libvirt]\r\ny=a=b\r\n',
      ]);
      assert.deepEqual([Object.fromEntries(remaining), unreadable], [{ "DEFAULT.x": ["1"], "libvirt.y": ["a=b"] }, []]);
      assert.deepEqual(Object.fromEntries(readLibvirt('a = "x # y" # z\r\nb=-1').remaining), { a: "x # y", b: -1 });
    });

    it("gives back each value that the stack would write, and never throws", () => {
      const property = fc.property(fc.string(), (value) => {
        assert.equal(literal(readOslo([writeOslo({ a: { b: value } })]).take("a.b")?.[0] ?? "none"), value);
        for (const read of [readLibvirt, readKeepalived, (text) => readOslo([text])]) read(value);
      });
      fc.assert(property, { seed: 1, numRuns: 1000 });
    });
  });

  describe("as a command", () => {
    let directory: string;
    before(() => (directory = mkdtempSync(join(tmpdir(), "adopt-"))));
    after(() => rmSync(directory, { recursive: true }));

    function refusal(stack) {
      const args = ["adopt", "--stack", stack, "--context", "absent", "--kubeconfig", "kubeconfig"];
      const { status, stderr } = spawnSync("node", [join(checkout, "cli/computectl.js"), ...args], {
        cwd: directory,
        encoding: "utf8",
      });
      assert.equal(status, 2);
      assert.deepEqual(readdirSync(directory).sort(), ["grants.prod.json", "kubeconfig"]);
      return stderr;
    }

    it("overwrites nothing, and writes nothing without a cluster", () => {
      writeFileSync(join(directory, "kubeconfig"), "apiVersion: v1\nkind: Config\n");
      writeFileSync(join(directory, "grants.prod.json"), "{}");

      assert.match(refusal("prod"), /grants.prod.json exists/);
      assert.match(refusal("new"), /context absent: the kubeconfig has no such context/);
    });
  });
});
