import assert from "node:assert/strict";
import { adopt, cluster } from "../../../support/adopt";

const options = "[DEFAULT]\nlog_dir = /var/log/nova\nuse_syslog = true\ndebug = true\n";

describe("adopt, on nova's log", () => {
  it("leaves out the options that the chart's logging configuration overrules", async () => {
    const { file, subjects, leftOut } = await adopt(
      cluster({ nova: `${options}log_config_append = /etc/nova/logging.conf\n` }),
    );
    assert.doesNotMatch(file, /log_dir|use_syslog|debug/);
    assert.deepEqual([subjects, leftOut.filter(({ reason }) => reason.includes("overrules")).length], [[], 3]);
  });

  it("asks to settle those that are in force, and lead nowhere in the stack's pod", async () => {
    const { subjects } = await adopt(cluster({ nova: options }));
    assert.deepEqual(subjects, ["nova.conf.DEFAULT.log_dir", "nova.conf.DEFAULT.use_syslog"]);
  });
});
