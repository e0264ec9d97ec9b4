// Mocha's usual report, and after it how long each file took, with its hooks.
import { relative } from "node:path";
import { type MochaOptions, reporters, Runner } from "mocha";

class TimedReporter extends reporters.Spec {
  constructor(runner: Runner, options: MochaOptions) {
    const { EVENT_SUITE_BEGIN, EVENT_SUITE_END, EVENT_TEST_FAIL, EVENT_RUN_END } = Runner.constants;
    super(runner, options);
    const seconds = new Map<string, number>();
    let started = 0;

    runner.on(EVENT_SUITE_BEGIN, ({ parent }) => {
      if (parent?.root) started = performance.now();
    });
    runner.on(EVENT_SUITE_END, ({ parent, file = "" }) => {
      if (parent?.root) seconds.set(file, (seconds.get(file) ?? 0) + (performance.now() - started) / 1000);
    });
    // Mocha gives the causes only at the end, which in the lab may be hours away.
    runner.on(EVENT_TEST_FAIL, (_, { message }: Error) => {
      console.log(message);
    });
    runner.once(EVENT_RUN_END, () => {
      for (const [file, taken] of seconds) console.log(`${taken.toFixed(0).padStart(6)} s  ${relative(".", file)}`);
    });
  }
}

export = TimedReporter;
