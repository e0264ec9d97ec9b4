import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { atmosphereLibvirt } from "../../../lab/chart/objects";
import { addEnv, addMount, adopt, cluster, libvirtPod, mainOf, named, novaPod, podOf } from "../../../support/adopt";

const daemonSets = ["libvirt-libvirt-default", "nova-compute-default", "keepalived"];

describe("computectl adopt, with pods", () => {
  it("raises no alarm at what the API server fills in", async () => {
    const objects = cluster();
    for (const name of daemonSets) {
      const { spec } = named(objects, "DaemonSet", name);
      const pod = spec.template.spec;
      Object.assign(spec, { revisionHistoryLimit: 10, updateStrategy: { type: "RollingUpdate" } });
      Object.assign(pod, {
        restartPolicy: "Always",
        schedulerName: "default-scheduler",
        terminationGracePeriodSeconds: 30,
      });
      pod.securityContext ??= {};
      for (const container of [...pod.containers, ...pod.initContainers]) {
        Object.assign(container, { imagePullPolicy: "IfNotPresent", resources: {}, terminationMessagePolicy: "File" });
      }
    }
    const { subjects, file } = await adopt(objects);

    assert.deepEqual([subjects, file], [[], (await adopt(cluster())).file]);
  });

  it("carries over an operator's mounts, also below the chart's own, and grants their host paths", async () => {
    const objects = cluster({ nova: "[api]\nvendordata_jsonfile_path = /etc/nova/vendor_data.json" });
    const pod = novaPod(objects);
    addMount(pod, "/etc/nova/vendor_data.json", { configMap: { name: "vendor" } }, { subPath: "data.json" });
    addMount(pod, "/etc/ceph/keys", { secret: { secretName: "images", items: [{ key: "k", path: "glance" }] } });
    addMount(pod, "/dev/hugepages", { hostPath: { path: "/dev" } }, { subPath: "hugepages", readOnly: true });
    addMount(pod, "/var/lib/nova/instances/", { hostPath: { path: "/srv/instances" } });
    pod.containers[1].volumeMounts.push(mainOf(pod).volumeMounts.at(-1));

    const { file, settings, subjects, carried, grants } = await adopt(objects);

    const entries = Object.values(settings.nova.extraMounts);
    assert.deepEqual(
      entries.map((one) => [one.mountPath, one.hostPath ?? one.configMap ?? one.secret, one.key, one.readOnly]),
      [
        ["/etc/nova/vendor_data.json", "vendor", "data.json", true],
        ["/etc/ceph/keys/glance", "images", "k", true],
        ["/dev/hugepages", "/dev/hugepages", undefined, true],
        ["/var/lib/nova/instances", "/srv/instances", undefined, false],
      ],
    );
    assert.deepEqual(entries.at(-1).containers, ["nova-compute", "sshd"]);
    assert.deepEqual(
      grants["privileged-scope"].grants.flatMap(({ allow }) => allow),
      ["hostPath:/dev/hugepages:ro", "hostPath:/srv/instances:rw"],
    );
    assert.equal(carried.filter(({ subject }) => subject.startsWith("nova-compute's mount")).length, 4);
    assert.match(file, /vendordata_jsonfile_path/);
    assert.deepEqual(subjects, []);
  });

  it("keeps a hook executable, in a copy that outlasts the chart's DaemonSet", async () => {
    const objects = cluster();
    const bin = { configMap: { name: "libvirt-libvirt-default-bin", defaultMode: 0o555 } };
    addMount(libvirtPod(objects), "/etc/libvirt/hooks/qemu", bin, { subPath: "qemu" });

    const { settings, commands, subjects } = await adopt(objects);

    const [{ configMap, key, executable }] = Object.values(settings.libvirt.extraMounts);
    assert.deepEqual([subjects, key, executable], [[], "qemu", true]);
    const kubectl = 'kubectl() { if [[ $3 == get ]]; then echo "$4 $6"; else echo "$4 $5 $6 < $(cat)"; fi; }';
    assert.equal(
      String(execFileSync("bash", ["-c", `${kubectl}\n${commands[0]}`])),
      `configmap ${configMap} --from-file=qemu=/dev/stdin < ConfigMap/${bin.configMap.name} go-template={{index .data "qemu"}}\n`,
    );
  });

  it("raises no alarm at a CA that becomes controlPlane.ca", async () => {
    const path = "/etc/ssl/certs/site.crt";
    const objects = cluster({ nova: `[placement]\ncafile = ${path}\n[glance]\ncafile = ${path}` });
    addMount(novaPod(objects), path, { secret: { secretName: "site-ca" } }, { subPath: "ca.crt" });
    addEnv(mainOf(novaPod(objects)), { REQUESTS_CA_BUNDLE: path });

    const { settings, subjects } = await adopt(objects);

    assert.deepEqual([subjects, settings.controlPlane.ca], [[], { secret: "site-ca", key: "ca.crt" }]);
    assert.deepEqual(settings.nova.extraMounts, {});
  });

  it("keeps the node's machine id where guests' serial numbers come from it", async () => {
    const mounts = async (nova) => {
      const objects = cluster({ nova });
      addMount(novaPod(objects), "/etc/machine-id", { hostPath: { path: "/etc/machine-id" } }, { readOnly: true });
      return Object.keys((await adopt(objects)).settings.nova.extraMounts);
    };

    assert.deepEqual([await mounts(""), await mounts("[libvirt]\nsysinfo_serial = os")], [[], ["etc-machine-id"]]);
  });

  it("carries over variables, labels, annotations and the tolerations of both pods", async () => {
    const objects = cluster();
    const { metadata, spec } = named(objects, "DaemonSet", "libvirt-libvirt-default").spec.template;
    addEnv(mainOf(spec), { CEPH_ARGS: "--debug-rbd=5" });
    mainOf(spec).env.push({ name: "TOKEN", valueFrom: { secretKeyRef: { name: "site", key: "token" } } });
    Object.assign(metadata, {
      labels: { ...metadata.labels, team: "iaas" },
      annotations: { "example.com/on-call": "yes" },
    });
    spec.tolerations = [{ key: "maintenance", operator: "Exists", effect: "NoExecute", tolerationSeconds: 60 }];
    novaPod(objects).tolerations = [{ key: "dedicated", operator: "Exists" }];

    const { settings, subjects, differences } = await adopt(objects);

    const { env, podLabels, podAnnotations } = settings.libvirt;
    assert.deepEqual(env, { CEPH_ARGS: "--debug-rbd=5", TOKEN: { secret: "site", key: "token" } });
    assert.deepEqual([podLabels, podAnnotations], [{ team: "iaas" }, { "example.com/on-call": "yes" }]);
    assert.deepEqual(
      settings.nodes.tolerations.map(({ key }) => key),
      ["maintenance", "dedicated"],
    );
    assert.ok(differences["libvirt's pod: field tolerationSeconds"]);
    assert.deepEqual(subjects, []);
  });

  const mustSettle: [subject: string, change: (pod) => unknown][] = [
    ["nova-compute's pod: container audit", (pod) => pod.containers.push({ name: "audit" })],
    ["nova-compute's pod: container ceph-backup", (pod) => pod.initContainers.push({ name: "ceph-backup" })],
    ["nova-compute's pod: field hostAliases", (pod) => (pod.hostAliases = [{ ip: "192.0.2.1", hostnames: ["kvm1"] }])],
    ["nova-compute's pod: field dnsPolicy", (pod) => (pod.dnsPolicy = "Default")],
    [
      "nova-compute's pod: field securityContext.supplementalGroups",
      (pod) => (pod.securityContext.supplementalGroups = [6]),
    ],
    ["nova-compute's field securityContext.runAsUser", (pod) => (mainOf(pod).securityContext.runAsUser = 0)],
    ["nova-compute's field command", (pod) => (mainOf(pod).command = ["/opt/start.sh"])],
    [
      "nova-compute's field lifecycle",
      (pod) => (mainOf(pod).lifecycle = { postStart: { exec: { command: ["mount", "-a"] } } }),
    ],
    ["nova-compute's helper init: field args", (pod) => (pod.initContainers[0].args = ["HUSH"])],
    ["nova-compute's variable HTTPS_PROXY", (pod) => addEnv(mainOf(pod), { HTTPS_PROXY: "http://user:HUSH@proxy" })],
    ["nova-compute's variable VAULT_TOKEN", (pod) => addEnv(mainOf(pod), { VAULT_TOKEN: "HUSH" })],
    ["nova-compute's variable OS_DEFAULT__HOST", (pod) => addEnv(mainOf(pod), { OS_DEFAULT__HOST: "a" })],
    [
      "nova-compute's mount /var/lib/nova",
      (pod) => (pod.volumes.find(({ name }) => name === "var-lib-nova").hostPath.path = "/srv/nova"),
    ],
    [
      "nova-compute's mount /var/lib/nova/instances",
      (pod) => addMount(pod, "/var/lib/nova/instances", { persistentVolumeClaim: { claimName: "a" } }),
    ],
    [
      "nova-compute's mount /srv",
      (pod) => addMount(pod, "/srv", { hostPath: { path: "/srv" } }, { mountPropagation: "Bidirectional" }),
    ],
    [
      "nova-compute's mount /etc/ceph/ceph.conf",
      (pod) => addMount(pod, "/etc/ceph/ceph.conf", { configMap: { name: "a" } }, { subPath: "b" }),
    ],
  ];
  for (const [subject, change] of mustSettle) {
    it(`asks to settle ${subject}`, async () => {
      const objects = cluster();
      change(novaPod(objects));
      assert.deepEqual((await adopt(objects)).subjects, [subject]);
    });
  }

  it("has whatever is added to a chart's objects in the stack file or in the report", async () => {
    const fields = {
      daemonSet: ["minReadySeconds", "revisionHistoryLimit"],
      pod: [
        "dnsConfig",
        "hostname",
        "runtimeClassName",
        "priorityClassName",
        "shareProcessNamespace",
        "hostUsers",
        "affinity",
      ],
      container: ["args", "workingDir", "envFrom", "volumeDevices", "startupProbe", "stdin", "restartPolicy"],
      security: ["sysctls", "fsGroup", "seLinuxOptions", "seccompProfile", "procMount"],
    };
    const folders = [
      "",
      "/tmp",
      "/dev",
      "/run",
      "/sys/fs",
      "/etc/ceph",
      "/etc/nova",
      "/etc/pki/qemu",
      "/var/lib/nova",
      "/usr/local/sbin",
    ];
    const volumes = (word) => [
      { hostPath: { path: `/${word}` } },
      { configMap: { name: word } },
      { secret: { secretName: word, optional: true } },
      { projected: { sources: [{ secret: { name: word } }, { configMap: { name: word } }] } },
      { emptyDir: {} },
      { nfs: { server: word, path: "/" } },
    ];
    const options = {
      nova: [
        "[DEFAULT]\nX = 1",
        "[X]\na = 1",
        "[database]\nX = 1",
        "[libvirt]\nnfs_mount_options = X",
        "[libvirt]\ncpu_mode = custom\ncpu_models = X",
      ],
      libvirtd: ["X = 1", 'audit_level = 1\nlog_filters = "1:X"'],
      qemu: ["X = []", 'hugetlbfs_mount = "/dev/X"'],
    };

    /** Each returns a cluster, and the word that stands for what it added. */
    type Addition = (word: string, pick: <T>(choices: T[]) => T) => [objects: never, sign: string];
    const inPod =
      (change: (parts, word: string, pick) => unknown): Addition =>
      (word, pick) => {
        const objects = cluster();
        const daemonSet = named(objects, "DaemonSet", pick(daemonSets));
        const pod = podOf(objects, daemonSet.metadata.name);
        const container = pick([mainOf(pod), pick([...pod.containers, ...pod.initContainers])]);
        const sign = change({ daemonSet, pod, container }, word, pick);
        return [objects, typeof sign === "string" ? sign : word];
      };
    const setField = (object, names, word, pick) => {
      const name = pick([...names, word]);
      object[name] = word;
      return name === "priorityClassName" ? word : name;
    };
    const additions: Addition[] = [
      inPod(({ daemonSet }, word, pick) => setField(daemonSet.spec, fields.daemonSet, word, pick)),
      inPod(({ pod }, word, pick) => setField(pod, fields.pod, word, pick)),
      inPod(({ container }, word, pick) =>
        setField(container, fields.container.slice(container.name === "libvirt-exporter" ? 1 : 0), word, pick),
      ),
      inPod(({ pod, container }, word, pick) =>
        setField((pick([pod, container]).securityContext ??= {}), fields.security, word, pick),
      ),
      inPod(({ daemonSet }, word, pick) => {
        const { metadata } = pick([daemonSet, daemonSet.spec.template]);
        (metadata[pick(["labels", "annotations"])] ??= {})[word] = "1";
      }),
      inPod(({ pod }, word) => (pod.tolerations = [{ key: word, operator: "Exists" }])),
      inPod(({ pod }, word, pick) => pod[pick(["containers", "initContainers"])].push({ name: word })),
      inPod(({ container }, word, pick) =>
        container.env.push({ name: word, ...pick([{ value: "1" }, {}, { valueFrom: { fieldRef: {} } }]) }),
      ),
      inPod(({ pod }, word, pick) => pod.volumes.push({ name: word, ...pick(volumes("a")) })),
      inPod(({ pod, container }, word, pick) => {
        pod.volumes.push({ name: "added", ...pick(volumes("a")) });
        container.volumeMounts.push({
          name: "added",
          mountPath: `${pick(folders)}/${word}`,
          ...pick([{}, { subPath: "b" }]),
        });
      }),
      (word, pick) => {
        const [file, choices] = pick(Object.entries(options));
        const text = `${atmosphereLibvirt[file] ?? ""}\n${pick(choices).replaceAll("X", word)}`;
        return [cluster({ [file]: text }), word];
      },
    ];

    const entriesOf = ({ file, report: { carried, leftOut, differences, problems } }) => [
      ...file.split("\n"),
      ...[carried, leftOut, differences, problems].flat().map(({ subject }) => subject),
    ];
    const plain = new Set(entriesOf(await adopt(cluster())));
    const words = fc.stringMatching(/^zq[a-z]{6}$/);
    const property = fc.asyncProperty(fc.constantFrom(...additions), words, fc.gen(), async (add, word, generate) => {
      const [objects, sign] = add(word, (choices) => choices[generate(fc.nat, choices.length - 1)]);
      const adopted = await adopt(objects);
      const news = entriesOf(adopted).filter((entry) => !plain.has(entry));
      assert.ok(
        news.some((entry) => entry.includes(sign)) && (adopted.file + adopted.text).includes(sign),
        `${sign} is lost`,
      );
    });
    await fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 100) });
  });
});
