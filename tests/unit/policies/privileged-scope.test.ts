import assert from "node:assert/strict";
import { UNKNOWN } from "../../../policies/model/field";
import { daemonSet, findings, granting, HYPERVISORS, PRIVILEGED, suggestedGrant } from "./support";

const grant = (...allow: string[]) => ({
  namespace: "tools",
  workload: "DaemonSet/agent",
  containers: ["main"],
  nodeSelector: HYPERVISORS,
  allow,
  reason: "a test",
});
const check = (object: object, file = {}, isPatch = false) => findings("privileged-scope", object, file, isPatch);
const needs = (object: object, file = {}, isPatch = false) =>
  check(object, file, isPatch).flatMap((finding) => suggestedGrant(finding).allow);
const mounting = (path: unknown, mount = {}) =>
  daemonSet(
    { volumes: [{ name: "host", hostPath: { path } }] },
    { volumeMounts: [{ name: "host", mountPath: "/mnt", ...mount }] },
  );

describe("privileged-scope", () => {
  describe("finds a privileged container", () => {
    const template = { spec: { containers: [{ name: "main", ...PRIVILEGED }] } };
    const shapes = {
      Pod: template,
      PodTemplate: { template },
      ReplicationController: { spec: { template } },
      ReplicaSet: { spec: { template } },
      Deployment: { spec: { template } },
      StatefulSet: { spec: { template } },
      DaemonSet: { spec: { template } },
      Job: { spec: { template } },
      CronJob: { spec: { jobTemplate: { spec: { template } } } },
      Rollout: { spec: { template } },
    };
    for (const [kind, body] of Object.entries(shapes)) {
      it(`in a ${kind}`, () => assert.deepEqual(needs({ kind, metadata: { name: "x" }, ...body }), ["privileged"]));
    }
    for (const list of ["initContainers", "ephemeralContainers"]) {
      it(`in ${list}, beside one that has a grant`, () => {
        const object = daemonSet({ [list]: [{ name: "extra", ...PRIVILEGED }] }, PRIVILEGED);
        const [finding, ...others] = check(object, granting(grant("privileged")));
        assert.deepEqual([finding?.container, finding?.path[3], others], ["extra", list, []]);
      });
    }
  });

  it("names the workload, the container and the field, and gives the smallest grant", () => {
    assert.equal(
      check(daemonSet({}, PRIVILEGED))[0]?.message,
      'DaemonSet tools/agent, container main: spec.template.spec.containers[0].securityContext.privileged needs "privileged", ' +
        'which is not granted. The smallest grant, for "privileged-scope".grants: {"namespace":"tools","workload":"DaemonSet/agent",' +
        '"containers":["main"],"nodeSelector":{"openstack-compute-node":"enabled"},"allow":["privileged"],"reason":"why it is needed"}',
    );
  });

  describe("a grant", () => {
    const file = granting(grant("privileged", "hostPID"));

    it("allows what it lists and nothing else", () => {
      const securityContext = { privileged: true, capabilities: { add: ["CHOWN", "SYS_ADMIN"] } };
      const object = daemonSet({ hostPID: true, hostIPC: true }, { securityContext });
      assert.deepEqual(needs(object, file), ["hostIPC", "capability:SYS_ADMIN"]);
    });

    it("does not pass a host namespace on to a sidecar", () => {
      const object = daemonSet({ hostPID: true, initContainers: [{ name: "sidecar" }] });
      assert.deepEqual(
        check(object, file).map(({ container }) => container),
        ["sidecar"],
      );
    });

    it("holds on its own nodes only, and the violation says which", () => {
      const object = daemonSet({ nodeSelector: { "openstack-compute-node": "disabled" } }, PRIVILEGED);
      assert.match(check(object, file)[0]?.message ?? "", /only in namespace tools, to pods confined to openstack-/);
    });

    it("is not earned by labels, an owner or the same name on another kind", () => {
      const claims = { labels: { name: "agent" }, ownerReferences: [{ kind: "DaemonSet", name: "agent" }] };
      assert.deepEqual(needs(daemonSet({}, PRIVILEGED, { name: "other", ...claims }), file), ["privileged"]);
      assert.deepEqual(needs({ ...daemonSet({}, PRIVILEGED), kind: "Deployment" }, file), ["privileged"]);
    });

    it("matches the start of a name only where it ends in *", () => {
      const pool = daemonSet({}, PRIVILEGED, { name: "agent-dense" });
      assert.deepEqual(needs(pool, file), ["privileged"]);
      assert.deepEqual(needs(pool, granting({ ...grant("privileged"), workload: "DaemonSet/agent-*" })), []);
    });

    it("is suggested as a pattern for a name that Pulumi made up", () => {
      const metadata = { name: "agent-0a1b2c3d", annotations: { "pulumi.com/autonamed": "true" } };
      assert.equal(check(daemonSet({}, PRIVILEGED, metadata)).map(suggestedGrant)[0]?.workload, "DaemonSet/agent-*");
    });
  });

  describe("host paths", () => {
    const file = granting(grant("hostPath:/var/lib/nova:rw:HostToContainer", "hostPath:/run/libvirt:ro"));
    const cases: [path: string, mount: object, needed: string[]][] = [
      ["/var/lib/nova", {}, []],
      ["/var//lib/./nova/", { readOnly: true, mountPropagation: "HostToContainer" }, []],
      ["/var/run/libvirt", { readOnly: true }, []],
      ["/run/libvirt", {}, ["hostPath:/run/libvirt:rw"]],
      ["/var/lib/nova", { mountPropagation: "Bidirectional" }, ["hostPath:/var/lib/nova:rw:Bidirectional"]],
      ["/var/lib/nova/../../..", {}, ["hostPath:/:rw"]],
      ["/var/lib/nova/link", {}, ["hostPath:/var/lib/nova/link:rw"]],
      ["/var/lib/nova2", {}, ["hostPath:/var/lib/nova2:rw"]],
    ];
    for (const [path, mount, needed] of cases) {
      it(`${path} ${JSON.stringify(mount)} needs ${needed[0] ?? "no more"}`, () => {
        assert.deepEqual(needs(mounting(path, mount), file), needed);
      });
    }

    it("counts one that nothing mounts", () => {
      assert.deepEqual(needs(daemonSet({ volumes: [{ name: "root", hostPath: { path: "/" } }] })), ["hostPath:/:ro"]);
    });

    it("calls out a runtime's socket, and any folder above it", () => {
      const isCalledOut = (path: string) => check(mounting(path))[0]?.message.includes("container runtime's socket");
      const paths = ["/var/run/docker.sock", "/run/containerd", "/run", "/", "/run/libvirt"];
      assert.deepEqual(paths.map(isCalledOut), [true, true, true, true, false]);
    });
  });

  describe("a patch", () => {
    const patch = (spec: object) => ({ ...daemonSet(), spec: { template: { spec } } });

    it("may leave privileges alone", () => {
      assert.deepEqual(check(patch({ containers: [{ name: "main", image: "new" }] }), {}, true), []);
    });

    it("reaches containers that it does not show", () => {
      const object = patch({ hostPID: true, nodeSelector: HYPERVISORS, containers: [{ name: "main" }] });
      assert.deepEqual(check(object, granting(grant("hostPID")), true).map(suggestedGrant)[0]?.containers, ["*"]);
    });

    it("cannot move a workload off the nodes of its grants", () => {
      const moved = (nodeSelector: object) => check(patch({ nodeSelector }), granting(grant("privileged")), true);
      assert.match(moved({ role: "web" })[0]?.message ?? "", /off their nodes. Select openstack-compute-node=enabled/);
      assert.deepEqual(moved({ ...HYPERVISORS, pool: "dense" }), []);
    });

    it("cannot add a sidecar to a pod that is granted a host namespace", () => {
      const object = patch({ containers: [{ name: "main" }, { name: "sidecar" }] });
      const refused = (privilege: string) => check(object, granting(grant(privilege)), true).map((f) => f.container);
      assert.deepEqual([refused("hostPID"), refused("privileged")], [["sidecar"], []]);
    });

    it("is checked on a custom kind even if it shows no container", () => {
      const object = { ...patch({ hostPID: true }), apiVersion: "argoproj.io/v1alpha1", kind: "Rollout" };
      assert.deepEqual(needs(object, {}, true), ["hostPID"]);
    });

    it("cannot point a volume at the host unnoticed", () => {
      const object = patch({ volumes: [{ name: "scratch", hostPath: { path: "/" } }] });
      assert.deepEqual(needs(object, {}, true), ["hostPath:/:rw:Bidirectional"]);
    });

    it("cannot mount a volume that it does not show", () => {
      const object = patch({ containers: [{ name: "main", volumeMounts: [{ name: "dev", mountPath: "/dev" }] }] });
      assert.match(check(object, {}, true)[0]?.message ?? "", /may be a host path/);
    });
  });

  describe("an unknown", () => {
    const needed = {
      "the whole spec": { ...daemonSet(), spec: UNKNOWN },
      "the kind": { ...daemonSet(), kind: UNKNOWN },
      "the containers": daemonSet({ containers: UNKNOWN }),
      "a container": daemonSet({ initContainers: [UNKNOWN] }),
      privileged: daemonSet({}, { securityContext: { privileged: UNKNOWN } }),
      "a capability": daemonSet({}, { securityContext: { capabilities: { add: [UNKNOWN] } } }),
      "a host path": mounting(UNKNOWN),
      "the namespace of a privileged pod": daemonSet({}, PRIVILEGED, { namespace: UNKNOWN }),
      "the selector of a privileged pod": daemonSet({ nodeSelector: UNKNOWN }, PRIVILEGED),
    };
    for (const [what, object] of Object.entries(needed)) {
      it(`is one mandatory violation in ${what}`, () => {
        const found = check(object, granting(grant("privileged")));
        assert.deepEqual(
          found.map(({ level, message }) => [level, message.includes("not known")]),
          [["mandatory", true]],
        );
      });
    }

    it("is harmless where no check looks, and hides nothing where one does", () => {
      const idle = { name: "idle", image: UNKNOWN, env: [{ name: "ID", value: UNKNOWN }] };
      assert.deepEqual(check(daemonSet({}, idle, { name: UNKNOWN })), []);
      const containers = [UNKNOWN, { name: "a", securityContext: UNKNOWN }, { name: "b", ...PRIVILEGED }];
      assert.ok(check(daemonSet({ containers })).some(({ container }) => container === "b"));
    });
  });

  it("reads booleans and numbers as kubectl does, and refuses what is neither", () => {
    assert.deepEqual(needs(daemonSet({ hostPID: "yes", hostIPC: "Off" }, { ports: [{ hostPort: "80" }] })), [
      "hostPID",
      "hostPort:80",
    ]);
    assert.match(
      check(daemonSet({ hostPID: "maybe" }))[0]?.message ?? "",
      /hostPID cannot be checked: .* true or false/,
    );
  });
});
