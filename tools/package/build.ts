// npm's `prepare`: compiles what the package ships. A checkout runs the result only as plugin/.
import { cp, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { runMain } from "../run-main";
import { checkout } from "../scratch-project";
import { run } from "../toolchain/run";

const dist = join(checkout, "dist");
const packDist = join(checkout, "policies/dist");

/** The pods' scripts and the option catalogues, which modules read from beside themselves. */
const isData = (path: string): boolean => !/\.[jt]s$|__pycache__$/.test(path);

runMain(async () => {
  // `npx computectl` in a checkout runs `prepare` too.
  if (process.env.npm_command === "exec") return;
  for (const folder of [dist, packDist]) await rm(folder, { recursive: true, force: true });
  const project = join(__dirname, "tsconfig.build.json");
  await run(process.execPath, [require.resolve("typescript/bin/tsc"), "--project", project]);
  for (const folder of (await readdir(dist)).filter((name) => !["plugin", "policies"].includes(name)))
    await cp(join(checkout, folder), join(dist, folder), { recursive: true, filter: isData });
  // The pack's folder must hold all of the pack, to be published on its own.
  await cp(join(dist, "policies"), packDist, { recursive: true });
});
