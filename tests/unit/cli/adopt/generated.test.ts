import assert from "node:assert/strict";
import { addMount, adopt, cluster, libvirtPod, mainOf, named, novaPod, podOf } from "../../../support/adopt";

const nova = "nova-compute-default";
const scripts = (objects, name = "nova-bin") => named(objects, "ConfigMap", name).data;

/** Gives the daemon a scratch volume at `path`, and the second init container the same one somewhere else. */
function share(pod, path: string, ofInit = {}): void {
  addMount(pod, path, { emptyDir: {} }, { readOnly: true });
  pod.initContainers.at(1).volumeMounts.push({ name: pod.volumes.at(-1).name, mountPath: "/out", ...ofInit });
}

const initScript = (from: string | RegExp, to: string) => (objects) => {
  const before = scripts(objects)["nova-compute-init.sh"];
  scripts(objects)["nova-compute-init.sh"] = before.replace(from, () => to);
  assert.notEqual(scripts(objects)["nova-compute-init.sh"], before);
};

describe("adopt, on config that a pod makes as it starts", () => {
  const [fqdn, addresses] = ["nova-compute-fqdn", "nova-hypervisor"].map((name) => `/tmp/pod-shared/${name}.conf`);
  const folder = "/etc/nova/nova.conf.d";
  const cases: [what: string, change: (objects) => unknown, subject: string, cause: RegExp][] = [
    [
      "a folder that an init container fills",
      (objects) => share(novaPod(objects), folder),
      `${folder} of ${nova}`,
      /container nova-compute-init can write/,
    ],
    [
      "one file of such a folder",
      (objects) => share(novaPod(objects), `${folder}/a.conf`),
      `${folder} of ${nova}`,
      /can write/,
    ],
    ["the folder above it", (objects) => share(novaPod(objects), "/etc/nova"), `${folder} of ${nova}`, /can write/],
    [
      "a folder that a flag names",
      (objects) => {
        scripts(objects)["nova-compute.sh"] = "exec nova-compute --config-dir=/tmp/pod-shared/";
      },
      `/tmp/pod-shared of ${nova}`,
      /can write/,
    ],
    [
      "a folder of the node",
      (objects) => addMount(novaPod(objects), folder, { hostPath: { path: "/etc/site" } }),
      `${folder} of ${nova}`,
      /from the node/,
    ],
    [
      "a folder that the start script fills",
      (objects) => {
        scripts(objects)["nova-compute.sh"] = `make-name > ${folder}/name.conf\nexec nova-compute`;
      },
      `${folder} of ${nova}`,
      /start script/,
    ],
    ["another name in the file of the full name", initScript("--fqdn", "--short"), `${fqdn} of ${nova}`, /otherwise/],
    ["a full name that no script writes", initScript(/^printf.*/m, ""), `${fqdn} of ${nova}`, /otherwise/],
    [
      "a name in the file of addresses",
      initScript("my_ip =", "host = $(hostname -f)\nmy_ip ="),
      `${addresses} of ${nova}`,
      /otherwise/,
    ],
    [
      "a later edit of that file",
      initScript(/$/, `crudini --set ${addresses} libvirt images_type raw`),
      `${addresses} of ${nova}`,
      /otherwise/,
    ],
    [
      "a later edit of libvirtd.conf",
      (objects) => {
        scripts(objects, "libvirt-libvirt-default-bin")["init-dynamic-options.sh"] +=
          "sed -i s/a/b/ /tmp/pod-shared/libvirtd.conf\n";
      },
      "/etc/libvirt/libvirtd.conf of libvirt-libvirt-default",
      /otherwise/,
    ],
    [
      "a qemu.conf that is made from the chart's",
      (objects) => {
        const pod = libvirtPod(objects);
        const mount = mainOf(pod).volumeMounts.find(({ subPath }) => subPath === "qemu.conf");
        pod.initContainers[1].volumeMounts.push({ ...mount });
        mount.name = "pod-shared";
      },
      "/etc/libvirt/qemu.conf of libvirt-libvirt-default",
      /can write/,
    ],
    [
      "a keepalived.conf of the node",
      (objects) =>
        addMount(podOf(objects, "keepalived"), "/etc/keepalived/keepalived.conf", { hostPath: { path: "/a" } }),
      "/etc/keepalived/keepalived.conf of keepalived",
      /from the node/,
    ],
  ];
  for (const [what, change, subject, cause] of cases) {
    it(`asks to settle ${what}`, async () => {
      const objects = cluster();
      change(objects);
      const { problems } = await adopt(objects);
      assert.match(problems[subject] ?? JSON.stringify(problems), cause);
    });
  }

  it("takes a folder that nothing can write for empty", async () => {
    const objects = cluster();
    share(novaPod(objects), folder, { readOnly: true });
    const { subjects, settings } = await adopt(objects);
    assert.deepEqual([subjects, settings.nodes.hostName], [[], "fqdn"]);
  });
});
