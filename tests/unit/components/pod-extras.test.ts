import assert from "node:assert/strict";
import { planOf } from "../../../components/compute-stack/plan";
import { parseStack } from "../../../components/compute-stack/schema";
import { outdatedBy, problemsOf, rendered, stack, vip } from "./stacks";

const [nova, libvirt] = ["compute-nova-default", "compute-libvirt-default"];

describe("an extra mount", () => {
  const vendor = { configMap: "site", mountPath: "/etc/nova/vendor_data.json" };
  const conf = { api: { vendordata_jsonfile_path: vendor.mountPath } };
  const hooks = { configMap: "hooks", mountPath: "/etc/libvirt/hooks" };

  it("is one file if it names a key", () => {
    const { containers, volumes } = rendered({ nova: { conf, extraMounts: { a: { ...vendor, key: "v" } } } }).pod(nova);
    assert.deepEqual(containers[0].volumeMounts.at(-1), {
      name: "extra-a",
      mountPath: vendor.mountPath,
      subPath: "v",
      readOnly: true,
    });
    assert.deepEqual(volumes.find(({ name }) => name === "extra-a").projected, {
      sources: [{ configMap: { name: "site", items: [{ key: "v", path: "v" }] } }],
    });
  });

  it("needs a key where the daemon opens a file, and only there", () => {
    const hook = { ...hooks, mountPath: "/etc/libvirt/hooks/qemu" };
    assert.match(problemsOf(stack({ nova: { conf, extraMounts: { vendor } } }))["nova.extraMounts.vendor.key"], /file/);
    assert.match(problemsOf(stack({ libvirt: { extraMounts: { hook } } }))["libvirt.extraMounts.hook.key"], /file/);
    const providers = { configMap: "providers", mountPath: "/etc/nova/providers.d" };
    const located = { compute: { provider_config_location: providers.mountPath } };
    assert.deepEqual(problemsOf(stack({ nova: { conf: located, extraMounts: { providers } } })), {});
  });

  it("cannot lie where the container's runtime could not put it", () => {
    const extraMounts = { a: { configMap: "site", key: "v", mountPath: "/pod/site.conf" } };
    assert.match(problemsOf(stack({ nova: { extraMounts } }))["nova.extraMounts.a.mountPath"], /the mount \/pod of/);
  });

  it("is executable on request, and a hook that is not gets a warning", () => {
    const withHooks = (more) => ({ libvirt: { extraMounts: { hooks: { ...hooks, ...more } } } });
    const warnings = (more) => planOf(parseStack(stack(withHooks(more)))).warnings.join();
    const { volumes } = rendered(withHooks({ executable: true })).pod(libvirt);
    assert.equal(volumes.find(({ name }) => name === "extra-hooks").configMap.defaultMode, 0o755);
    assert.equal(warnings({ executable: true }), "");
    assert.match(warnings({}), /libvirt.extraMounts.hooks.*set executable: true/);
  });

  it("cannot be a file above or below another mount, nor a key of a host path", () => {
    const refused = (extraMounts) => Object.keys(problemsOf(stack({ libvirt: { extraMounts } })));
    const file = { secret: "a", key: "b", mountPath: "/a" };
    assert.deepEqual(refused({ a: { ...file, mountPath: "/etc/libvirt" } }), ["libvirt.extraMounts.a.mountPath"]);
    assert.deepEqual(refused({ a: file, b: { ...file, mountPath: "/a/b" } }), ["libvirt.extraMounts.b.mountPath"]);
    assert.deepEqual(refused({ a: { hostPath: "/a", key: "b", mountPath: "/a" } }), ["libvirt.extraMounts.a.key"]);
  });
});

describe("extra variables, labels and annotations", () => {
  it("reach the daemon's own container as they were written", () => {
    const env = { PS1: "$(NODE_NAME) $$", TOKEN: { secret: "a", key: "b" }, SITE: { configMap: "c", key: "d" } };
    const [own, sshd] = rendered({ nova: { env } }).pod(nova).containers;
    assert.deepEqual(own.env.slice(-3), [
      { name: "PS1", value: "$$(NODE_NAME) $$$$" },
      { name: "SITE", valueFrom: { configMapKeyRef: { name: "c", key: "d" } } },
      { name: "TOKEN", valueFrom: { secretKeyRef: { name: "a", key: "b" } } },
    ]);
    assert.equal(sshd.env, undefined);
  });

  it("change the pods and their hash, but not the selector", () => {
    const specOf = (section) => rendered({ nova: section }).get("DaemonSet", nova).spec;
    const [plain, labelled, annotated] = [{}, { podLabels: { a: "b" } }, { podAnnotations: { a: "b" } }].map(specOf);
    assert.deepEqual(labelled.selector, plain.selector);
    assert.deepEqual([labelled.template.metadata.labels.a, annotated.template.metadata.annotations.a], ["b", "b"]);
    const hashes = [plain, labelled, annotated].map(
      ({ template }) => template.metadata.annotations["openstack-compute/hash"],
    );
    assert.equal(new Set(hashes).size, 3);
  });

  it("are refused where they are the program's own, or a credential in plain text", () => {
    for (const [section, path, message] of [
      [{ env: { NODE_NAME: "a" } }, "nova.env.NODE_NAME", /set by the program/],
      [{ env: { DB_PASSWORD: "marker" } }, "nova.env.DB_PASSWORD", /holds a credential/],
      [{ env: { https_proxy: "http://a:marker@proxy" } }, "nova.env.https_proxy", /holds a credential/],
      [{ env: { OS_LIBVIRT__IMAGES_TYPE: "raw" } }, "nova.env.OS_LIBVIRT__IMAGES_TYPE", /use nova.conf/],
      [{ env: { DEBUG: 1 } }, "nova.env.DEBUG", /quote/],
      [{ podLabels: { "app.kubernetes.io/name": "a" } }, 'nova.podLabels["app.kubernetes.io/name"]', /by the program/],
      [
        { podAnnotations: { "openstack-compute/hash": "a" } },
        'nova.podAnnotations["openstack-compute/hash"]',
        /by the program/,
      ],
    ]) {
      const problems = problemsOf(stack({ nova: section }));
      assert.match(problems[path] ?? JSON.stringify(problems), message);
      assert.doesNotMatch(JSON.stringify(problems), /marker/);
    }
  });
});

describe("the network agent", () => {
  const gateOf = ({ file }, daemon = libvirt) => JSON.parse(file(daemon, "settings.json")).gate;

  it("need not be waited for where the node runs Open vSwitch", () => {
    const objects = rendered({ network: { agent: { wait: false } } });
    for (const daemon of [libvirt, nova]) {
      assert.equal(gateOf(objects, daemon).agent, undefined);
      assert.ok(objects.hostPaths(daemon).includes("/run/openvswitch"));
    }
  });

  it("may be any pod, with no Open vSwitch too", () => {
    const objects = rendered({ network: { backend: "none", agent: { selector: { b: "2", a: "1" } } } });
    assert.deepEqual(gateOf(objects), { agent: "a=1,b=2", services: [] });
    assert.ok(!objects.hostPaths(libvirt).includes("/run/openvswitch"));
  });

  it("is looked for in another namespace, with the right to list pods only there", () => {
    const keepalived = { instances: { vip }, waitForNetworkAgent: true };
    const others = { security: { qemuIsolation: false }, nodes: { drainGuard: false } };
    const objects = rendered({ network: { agent: { namespace: "kube-system" } }, keepalived, ...others });
    assert.equal(gateOf(objects).agentNamespace, "kube-system");
    const listers = objects.objects.filter(
      ({ kind, rules }) => kind === "Role" && JSON.stringify(rules).includes("pods"),
    );
    assert.deepEqual(
      listers.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`),
      ["libvirt", "nova", "keepalived"].map((daemon) => `kube-system/compute-${daemon}.openstack.kube-system`),
    );
    assert.deepEqual(objects.get("RoleBinding", listers[0].metadata.name).subjects, [
      { kind: "ServiceAccount", name: "compute-libvirt", namespace: "openstack" },
    ]);
  });

  it("changes nothing when the stack's own namespace is spelt out", () => {
    assert.deepEqual(outdatedBy({}, { network: { agent: { namespace: "openstack" } } }), []);
  });

  it("is named as the way to a socket that an override needs", () => {
    const conf = { os_vif_ovs: { ovsdb_connection: "unix:/run/openvswitch/db.sock" } };
    const problems = problemsOf(stack({ network: { backend: "none" }, nova: { conf } }));
    assert.match(problems["nova.conf.os_vif_ovs.ovsdb_connection"], /set network.backend.*network.agent/);
  });
});

describe("the exporter", () => {
  it("listens on the port that is set", () => {
    const [exporter] = rendered({ monitoring: { exporter: { port: 9474 } } }).pod("compute-exporter").containers;
    assert.deepEqual([exporter.args.at(-1), exporter.ports[0].containerPort], [":9474", 9474]);
  });
});
