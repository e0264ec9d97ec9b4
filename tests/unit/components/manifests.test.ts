import assert from "node:assert/strict";
import { controlPlane, outdatedBy, rendered, vip, volumes } from "./stacks";

const [libvirt, nova, exporter, keepalived] = [
  "compute-libvirt-default",
  "compute-nova-default",
  "compute-exporter",
  "compute-keepalived",
];
const uuid = "457eb676-33da-42ec-9a8c-9293d545c337";
const whole = {
  ceph: { volumes: { ...volumes, uuid } },
  nova: { disks: { type: "ceph", ceph: "volumes" } },
  keepalived: { waitForNetworkAgent: true, instances: { api: vip } },
};
const containersOf = (pod) => [...(pod.initContainers ?? []), ...pod.containers];

describe("the rendered stack", () => {
  it("gives a token only to containers that call the API, and none of those is QEMU's user", () => {
    const holders = rendered(whole).daemonSets.flatMap(({ metadata, spec: { template } }) => {
      assert.equal(template.spec.automountServiceAccountToken, false);
      return containersOf(template.spec)
        .filter(({ volumeMounts }) => volumeMounts.some(({ name }) => name === "token"))
        .map(({ name, securityContext }) => `${metadata.name}/${name} as ${securityContext.runAsUser}`);
    });
    assert.deepEqual(holders, [
      `${libvirt}/gate as 65534`,
      `${libvirt}/certificates as 0`,
      "compute-drain-agent-default/drain-agent as 0",
      `${nova}/gate as 65534`,
      `${nova}/network as 65534`,
      `${keepalived}/gate as 65534`,
    ]);
  });

  it("waits for the backend's own agent, and has no Role for a wait that it does not do", () => {
    assert.match(rendered({ network: { backend: "ovn" } }).file(libvirt, "settings.json"), /component=ovn-controller/);
    const none = rendered({ ...whole, network: { backend: "none" }, security: { qemuIsolation: false } });
    assert.equal(none.find("Role", keepalived), undefined);
    assert.deepEqual(
      none.get("Role", "compute-libvirt").rules.flatMap(({ resources }) => resources),
      ["certificaterequests"],
    );
    assert.ok(!none.hostPaths(nova).includes("/run/openvswitch"));
  });

  it("is keepalived alone without a control plane, in keepalived's image alone", () => {
    const alone = rendered({ controlPlane: undefined, keepalived: { instances: { api: vip } } });
    assert.deepEqual(
      alone.objects.map(({ kind }) => kind),
      ["ServiceAccount", "ConfigMap", "ConfigMap", "DaemonSet", "ConfigMap"],
    );
    for (const { image } of containersOf(alone.pod(keepalived))) assert.match(image, /keepalived/);
  });

  it("gives libvirt and nova the same UUID", () => {
    const { file } = rendered(whole);
    assert.equal(file(libvirt, "ceph-volumes.uuid"), uuid);
    assert.equal(file(nova, "nova-ceph.conf"), `[libvirt]\nrbd_secret_uuid = ${uuid}\nrbd_user = cinder\n`);
  });

  it("has every protection on, but for the one that is switched off", () => {
    const protections = (security) => {
      const { file } = rendered({ security });
      return {
        migrationTls: [
          file(libvirt, "qemu.conf").includes("migrate_tls_force = 1"),
          file(nova, "nova.conf").includes("live_migration_with_native_tls = true"),
        ],
        consoleTls: [file(libvirt, "qemu.conf").includes("vnc_tls = 1")],
        consoleClientChecks: [!file(libvirt, "qemu.conf").includes("vnc_tls_x509_verify = 0")],
        qemuIsolation: [
          file(libvirt, "libvirtd.conf").includes("tls_allowed_dn_list"),
          ...["user", "group"].map((id) => !file(libvirt, "qemu.conf").includes(`${id} = "+42424"`)),
          JSON.parse(file(libvirt, "settings.json")).qemuIsolation,
        ],
        sshHostKeyChecks: [JSON.parse(file(nova, "settings.json")).ssh.hostKeyChecks],
      };
    };
    for (const off of [undefined, ...Object.keys(protections({}))]) {
      for (const [name, signs] of Object.entries(protections(off && { [off]: false }))) {
        for (const isOn of signs) assert.equal(isOn, name !== off, `${name} without ${off}`);
      }
    }
  });

  it("makes only the issuers that it is not given, and holds nodes to the ones in use", () => {
    const { objects, find } = rendered({ issuers: { api: { name: "vault", kind: "ClusterIssuer" } } });
    assert.equal(find("Certificate", "libvirt-api-ca"), undefined);
    assert.equal(find("Certificate", "libvirt-vnc-ca").spec.privateKey.rotationPolicy, "Never");
    assert.match(
      JSON.stringify(objects.find(({ kind }) => kind === "ValidatingAdmissionPolicy")),
      /name == \\"vault\\" && [^&]* == \\"ClusterIssuer/,
    );
  });

  it("holds nodes to the same rules without an admission policy, in words that Kubernetes 1.28 takes", () => {
    const ofKind = (issuers, wanted) => rendered({ issuers }).objects.find(({ kind }) => kind === wanted);
    const { validations } = ofKind({}, "ValidatingAdmissionPolicy").spec;
    const { webhooks } = ofKind({ admissionPolicy: false }, "ValidatingWebhookConfiguration");
    assert.deepEqual(
      webhooks.map(
        ({ rules, matchConditions }) =>
          `request.operation != "${rules[0].operations}" || ${matchConditions[1].expression.slice(1)}`,
      ),
      validations.map(({ expression }) => expression),
    );
    assert.doesNotMatch(JSON.stringify(webhooks), /[.[]\?|variables/);
    const longest = ofKind(
      { admissionPolicy: false, certificateDuration: "1000h100000m100000s" },
      "ValidatingWebhookConfiguration",
    );
    for (const { name } of longest.webhooks) assert.match(name, /^[a-z0-9-]{1,63}\.openstack-compute\.invalid$/);
  });

  it("puts the mirror before default images only", () => {
    const { pod } = rendered({
      release: "2025.1",
      images: { mirror: "harbor.example.com/", ssh: "example.com/ssh:1" },
    });
    const [compute, sshd] = pod(nova).containers;
    assert.match(compute.image, /^harbor\.example\.com\/ghcr\.io\/vexxhost\/nova:2025\.1@sha256:/);
    assert.equal(sshd.image, "example.com/ssh:1");
  });

  it("finds each profile's credentials and queue settings", () => {
    const of = (profile) => rendered({ controlPlane: { ...controlPlane, profile } });
    assert.match(of("atmosphere").file(nova, "settings.json"), /TRANSPORT_URL\\" of Secret nova-rabbitmq-user/);
    assert.match(of("openstack-helm").file(nova, "settings.json"), /nova-compute.conf\\" of Secret nova-etc/);
    assert.match(of("atmosphere").file(nova, "nova.conf"), /^rabbit_ha_queues = true$/m);
    assert.doesNotMatch(of("openstack-helm").file(nova, "nova.conf"), /oslo_messaging_rabbit/);
  });

  it("keeps credentials that are given as values in Secrets, and prints none", () => {
    const { objects, file } = rendered({
      controlPlane: {
        ...controlPlane,
        transportUrl: "rabbit://nova:marker@mq/nova",
        keystone: { authUrl: "https://id.example.com", password: "marker" },
      },
      ceph: { a: { ...volumes, key: "markerAA" } },
      nova: { secretConf: { neutron: { metadata_proxy_shared_secret: "marker" } } },
      keepalived: { instances: { api: { ...vip, version: 2, password: "marker" } } },
    });
    assert.doesNotMatch(JSON.stringify(objects), /marker/);
    assert.equal(objects.flatMap(({ stringData = {} }) => Object.keys(stringData)).length, 5);
    assert.match(file(nova, "nova.conf"), /^auth_url = https:\/\/id.example.com$/m);
  });

  it("lets nova finish its shutdown, however long that is set to take", () => {
    assert.equal(rendered().pod(nova).terminationGracePeriodSeconds, 195);
    assert.equal(
      rendered({ nova: { conf: { DEFAULT: { graceful_shutdown_timeout: 600 } } } }).pod(nova)
        .terminationGracePeriodSeconds,
      615,
    );
  });

  it("gives an extra mount to the containers named, init containers too", () => {
    const pod = rendered({
      nova: { extraMounts: { vendor: { mountPath: "/vendor", configMap: "data", containers: ["gate", "sshd"] } } },
    }).pod(nova);
    const mounting = containersOf(pod).filter(({ volumeMounts }) =>
      volumeMounts.some(({ mountPath }) => mountPath === "/vendor"),
    );
    assert.deepEqual(
      mounting.map(({ name }) => name),
      ["gate", "sshd"],
    );
    assert.deepEqual(pod.volumes.find(({ name }) => name === "extra-vendor").configMap, { name: "data" });
  });

  it("trusts a private CA wherever nova calls the control plane", () => {
    const { file, pod } = rendered({
      controlPlane: { ...controlPlane, ca: { secret: "internal-tls", key: "ca.crt" } },
    });
    assert.equal(file(nova, "nova.conf").match(/= \/pod\/control-plane-ca.pem$/gm).length, 8);
    assert.deepEqual(
      pod(nova)
        .volumes.find(({ name }) => name === "incoming")
        .projected.sources.at(-1),
      {
        secret: { name: "internal-tls", items: [{ key: "ca.crt", path: "control-plane-ca.pem" }] },
      },
    );
  });

  describe("brings a feature's mounts with its one setting", () => {
    const features: [string, object, string, string[]][] = [
      ["iSCSI", { volumes: { iscsi: true } }, nova, ["/dev", "/etc/iscsi"]],
      ["NVMe", { volumes: { nvme: true } }, nova, ["/dev", "/etc/nvme"]],
      ["vTPM", { vtpm: true }, nova, ["/var/lib/libvirt/swtpm"]],
      [
        "PCI",
        { pci: { devices: { a: { vendorId: "10de" } } } },
        libvirt,
        ["/lib/modules", "/run/udev", "/etc/mdevctl.d"],
      ],
    ];
    for (const [name, settings, daemon, paths] of features) {
      it(name, () => {
        const without = rendered().hostPaths(daemon);
        assert.deepEqual(
          rendered({ nova: settings })
            .hostPaths(daemon)
            .filter((path) => !without.includes(path)),
          paths,
        );
      });
    }
  });
});

describe("a change makes outdated", () => {
  const withPool = { ...whole, pools: { dense: { nova: { allocationRatios: { cpu: 8 } } } } };
  const password = (text) => ({
    controlPlane: { ...controlPlane, keystone: { authUrl: "https://id.example.com", password: text } },
  });
  const cases: [what: string, before: object, after: object, outdated: string[]][] = [
    ["only libvirt, for its option", {}, { libvirt: { conf: { qemu: { max_files: 32768 } } } }, [libvirt]],
    ["only nova, for its option", {}, { nova: { ...whole.nova, conf: { DEFAULT: { debug: true } } } }, [nova]],
    ["only nova, for its password", password("one"), password("two"), [nova]],
    [
      "only keepalived, for an address",
      {},
      { keepalived: { ...whole.keepalived, instances: { api: { ...vip, addresses: ["192.0.2.11/24"] } } } },
      [keepalived],
    ],
    ["only the exporter, for its image", {}, { images: { exporter: "example.com/exporter:2" } }, [exporter]],
    ["no keepalived, for a release", {}, { release: "2025.1" }, [libvirt, "compute-drain-agent-default", nova]],
    [
      "libvirt and nova, for one more Ceph entry",
      {},
      { ceph: { ...whole.ceph, more: { ...volumes, uuid: uuid.replace("4", "5") } } },
      [libvirt, nova],
    ],
    [
      "nothing, for a Ceph key",
      { ceph: { volumes: { ...volumes, uuid, key: "AAAA" } } },
      { ceph: { volumes: { ...volumes, uuid, key: "BBBB" } } },
      [],
    ],
    ["nothing, for a new pool", {}, withPool, []],
    [
      "only its own nova, for a pool's option",
      withPool,
      { pools: { dense: { nova: { allocationRatios: { cpu: 9 } } } } },
      ["compute-nova-dense"],
    ],
    [
      "nothing, for the order of keys",
      { libvirt: { conf: { libvirtd: { max_workers: 9, min_workers: 2 } } } },
      { libvirt: { conf: { libvirtd: { min_workers: 2, max_workers: 9 } } } },
      [],
    ],
  ];
  for (const [what, before, after, outdated] of cases) {
    it(what, () => {
      assert.deepEqual(outdatedBy({ ...whole, ...before }, { ...whole, ...after }), outdated);
    });
  }
});
