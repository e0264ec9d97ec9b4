import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readCloud } from "../../../../cli/adopt/cloud";
import { adoption } from "../../../../cli/adopt/stack";
import { render } from "../../../../components/compute-stack/plan";
import { checkout } from "../../../../tools/scratch-project";
import { secret } from "../../../lab/chart/objects";
import {
  addEnv,
  addMount,
  adopt,
  cluster,
  libvirtPod,
  mainOf,
  named,
  node,
  novaPod,
  podOf,
  setScript,
  uuid,
} from "../../../support/adopt";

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
      consoleProxies: [],
    });
    assert.deepEqual(settings.ssh, { port: 8023, clientKey: { secret: "nova-ssh", key: "private-key" } });
    assert.deepEqual(settings.security, {
      migrationTls: false,
      consoleTls: true,
      consoleClientChecks: false,
      sshHostKeyChecks: false,
      qemuIsolation: true,
    });
    assert.deepEqual(settings.controlPlane?.transportUrl, { secret: "nova-rabbitmq-user", key: "TRANSPORT_URL" });
    assert.deepEqual(settings.nova.conf.oslo_messaging_rabbit, { rabbit_ha_queues: true });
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
    addEnv(mainOf(libvirtPod(objects)), { DBUS_SYSTEM_BUS_ADDRESS: "unix:path=/nonexistent" });
    assert.deepEqual(await adopt(objects), await adopt(cluster()));
  });

  it("takes the webhooks where Kubernetes is too old for the admission policy", async () => {
    const [old, recent] = [await adopt(cluster(), "28+"), await adopt(cluster(), "30")];

    assert.deepEqual([old.settings.issuers.admissionPolicy, recent.settings.issuers.admissionPolicy], [false, true]);
    assert.deepEqual(old.subjects, []);
  });

  it("gives the values with which the control plane maps new hosts to their cell", async () => {
    const advice = async (interval) =>
      (await adopt(cluster({ nova: `[scheduler]\ndiscover_hosts_in_cells_interval = ${interval}` }))).differences[
        "Mapping new hosts to their cell"
      ];

    assert.match(
      await advice(-1),
      /cell_setup.pod to \[\] and conf.nova.scheduler.discover_hosts_in_cells_interval to 30$/,
    );
    assert.match(await advice(30), /cell_setup.pod to \[\]$/);
  });

  it("finds nothing in a namespace without a chart", async () => {
    const empty = () => Promise.resolve([]);
    assert.equal(
      adoption(await readCloud({ version: empty, whole: empty, metadata: empty } as never, "x"), { context: "x" }),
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
      addEnv(libvirtPod(objects).initContainers.at(-1), { ISSUER_KIND: "ClusterIssuer", ISSUER_NAME: "consoles" });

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
      setScript(
        objects,
        "nova-compute.sh",
        "exec nova-compute --config-file /etc/nova/nova.conf \\\n --config-dir /etc/nova/nova.conf.d",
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

    it("takes RabbitMQ's client certificate, and its CA where that is not the APIs'", async () => {
      const options = [
        "ssl = true",
        "ssl_ca_file = /etc/rabbitmq/certs/ca.crt",
        "ssl_cert_file = /etc/rabbitmq/certs/tls.crt",
        "ssl_key_file = /etc/rabbitmq/certs/tls.key",
      ];
      const objects = cluster({ nova: `[oslo_messaging_rabbit]\n${options.join("\n")}` });
      for (const subPath of ["ca.crt", "tls.crt", "tls.key"]) {
        addMount(
          novaPod(objects),
          `/etc/rabbitmq/certs/${subPath}`,
          { secret: { secretName: "nova-client" } },
          { subPath },
        );
      }

      const { settings, subjects } = await adopt(objects);

      assert.deepEqual([subjects, settings.controlPlane.transportCertificate], [[], { secret: "nova-client" }]);
      assert.deepEqual(
        Object.values(settings.nova.extraMounts).map(({ key }) => key),
        ["ca.crt"],
      );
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
      assert.deepEqual(Object.values(settings.security), [true, true, true, true, true]);
    });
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
