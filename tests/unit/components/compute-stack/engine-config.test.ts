import assert from "node:assert/strict";
import { fromEngine, refuseUnread } from "../../../../lib/stack/engine-config";
import { settingNames } from "../../../../components/compute-stack/schema";
import { settingsIn } from "../../../../components/compute-stack/stack-file";
import { problemsOf, stack, volumes } from "../stacks";

describe("a key whose value is text", () => {
  const readers = [
    (text) => fromEngine({ "openstack-compute:ceph": text }),
    (text) => settingsIn(JSON.stringify({ config: { "openstack-compute:ceph": text } })),
  ];

  it("is read as JSON, from the engine and from the file alike", () => {
    for (const read of readers) assert.deepEqual(read('{"volumes":{}}'), { ceph: { volumes: {} } });
  });

  it("is refused by its path, and not quoted, if it only looks like JSON", () => {
    for (const read of readers) {
      assert.throws(
        () => read('{"volumes":{"key": AQmarker}}'),
        ({ message }) => /^ {2}ceph: is text that looks like JSON/m.test(message) && !message.includes("AQ"),
      );
    }
  });
});

describe("a password in braces, which YAML reads as a map", () => {
  it("is not repeated as a path", () => {
    for (const value of [null, ""]) {
      const problems = problemsOf(stack({ ceph: { volumes: { ...volumes, key: { hunter2: value } } } }));
      assert.match(problems["ceph.volumes.key"], /quote text that starts with "\{"/);
      assert.doesNotMatch(JSON.stringify(problems), /hunter2/);
    }
  });
});

describe("a key under the name of another project", () => {
  const check = (key) => refuseUnread({ [`cloud:${key}`]: "x" }, "cloud", settingNames());

  it("is refused if it looks like a setting, and is otherwise the program's own", () => {
    for (const key of ["release", "relase"]) assert.throws(() => check(key), /which nothing reads/);
    assert.doesNotThrow(() => check("region"));
  });
});
