import assert from "node:assert/strict";
import { problemsOf, stack } from "./stacks";

const onNode = (path: string, readOnly = false) => ({
  extraMounts: { log: { hostPath: path, mountPath: path, readOnly } },
});
const libvirt = (log_outputs: string, more = {}) => ({ libvirt: { conf: { libvirtd: { log_outputs } }, ...more } });
const nova = (DEFAULT: object, more = {}) => ({ nova: { conf: { DEFAULT }, ...more } });
const outputs = "libvirt.conf.libvirtd.log_outputs";
const logging = { extraMounts: { log: { configMap: "logging", key: "a.conf", mountPath: "/etc/site/a.conf" } } };

describe("a daemon's log", () => {
  const refused: [changes: object, path: string, message: RegExp][] = [
    [libvirt("3:stderr 3:file:/var/log/kolla/libvirt/libvirtd.log"), outputs, /folder \/var\/log\/kolla\/libvirt,/],
    [libvirt("3:file:/var/log/libvirt/../site/a.log"), outputs, /folder \/var\/log\/site,/],
    [libvirt("3:file:/var/log/libvirt"), outputs, /names the folder/],
    [libvirt("3:file:/var/log/site/a.log", onNode("/var/log/site", true)), outputs, /read-only/],
    [libvirt("3:syslog:libvirtd"), outputs, /syslog socket/],
    [libvirt("3:journald"), outputs, /journal socket/],
    [{ libvirt: { env: { LIBVIRT_LOG_OUTPUTS: "1:file:/logs/a" } } }, "libvirt.env.LIBVIRT_LOG_OUTPUTS", /folder/],
    [
      { libvirt: { uncheckedConf: { libvirtd: { log_outputs: "1:file:/logs/a" } } } },
      "libvirt.uncheckedConf.libvirtd.log_outputs",
      /folder/,
    ],
    [nova({ log_dir: "/var/log/nova" }), "nova.conf.DEFAULT.log_dir", /folder \/var\/log\/nova,/],
    [nova({ log_dir: "/var/log/nova", log_file: "a.log" }), "nova.conf.DEFAULT.log_dir", /folder/],
    [nova({ log_dir: "/var/lib/nova", log_file: "/var/log/a.log" }), "nova.conf.DEFAULT.log_file", /cannot write/],
    [nova({ log_file: "nova.log" }), "nova.conf.DEFAULT.log_file", /folder \/,/],
    [nova({ log_dir: "/run/nova/logs" }), "nova.conf.DEFAULT.log_dir", /folder/],
    [nova({ use_syslog: true }), "nova.conf.DEFAULT.use_syslog", /syslog socket/],
    [nova({ use_journal: "yes" }), "nova.conf.DEFAULT.use_journal", /journal socket/],
    [nova({ log_config_append: "/etc/nova/logging.conf" }), "nova.conf.DEFAULT.log_config_append", /does not have/],
    [{ nova: { uncheckedConf: { DEFAULT: { log_dir: "/logs" } } } }, "nova.uncheckedConf.DEFAULT.log_dir", /folder/],
    [{ pools: { big: nova({ log_dir: "/logs" }) } }, "pools.big.nova.conf.DEFAULT.log_dir", /folder/],
  ];
  for (const [changes, path, message] of refused) {
    it(`cannot go where ${JSON.stringify(changes)} sends it`, () => {
      const problems = problemsOf(stack(changes));
      assert.deepEqual(Object.keys(problems), [path]);
      assert.match(problems[path], message);
    });
  }

  const accepted = [
    libvirt("1:file:/var/log/libvirt/debug.log 3:file:/dev/stderr 3:file:/var/run/libvirt/a.log"),
    libvirt("3:file:/var/log/site/a.log", onNode("/var/log/site")),
    libvirt("3:journald 3:syslog:libvirtd", onNode("/run/systemd/journal")),
    nova({ log_dir: "/var/log/nova" }, onNode("/var/log/nova")),
    nova({ log_file: "/var/lib/nova/compute.log", use_syslog: false }),
    nova({ log_dir: "", log_file: "" }),
    nova({ use_syslog: true }, onNode("/dev/log")),
    nova({ log_config_append: "/etc/site/a.conf", log_dir: "/ignored" }, logging),
  ];
  for (const changes of accepted) {
    it(`can go where ${JSON.stringify(changes)} sends it`, () => assert.deepEqual(problemsOf(stack(changes)), {}));
  }
});
