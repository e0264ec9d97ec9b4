import { join } from "node:path";
import { condaEnvironment } from "../../../tools/toolchain";
import { run } from "../machine/shell";
import { cached } from "./cache";

const requirements = ["sushy-tools==2.2.0", "pyghmi==1.6.19"];

/** The Python that runs files/bmc.py. */
export async function bmcPython(): Promise<string> {
  const environment = await cached("bmc-emulators", requirements, async (folder) => {
    const uv = join(await condaEnvironment("uv", ["uv"]), "uv");
    await run([uv, "venv", "--python", "/usr/bin/python3", folder]);
    await run([uv, "pip", "install", "--no-cache", "--python", join(folder, "bin/python"), ...requirements]);
  });
  return join(environment, "bin/python");
}
