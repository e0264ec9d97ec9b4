import { appendFile } from "node:fs/promises";
import { join } from "node:path";
import { pipInstall, pythonEnvironment } from "../../tools/catalogue/packages";
import { run } from "../../tools/toolchain/run";
import { builtPackage, itRunsTheExample } from "../support/languages";
import { succeeded } from "../support/stack";

/** The keys of settings are in snake case. Those that a user chooses, which here all have a dot or one word, are not. */
const inPython = (key: string) => (key.includes(".") ? key : key.replace(/[A-Z]/g, (one) => `_${one.toLowerCase()}`));

const literal = (value: unknown) => JSON.stringify(value).replace(/"[^"]+":/g, inPython);

describe("the Pulumi package in the Python example", () => {
  const built = builtPackage();
  let python: string;

  itRunsTheExample(built, {
    example: "python",
    file: "__main__.py",
    anchor: "    release=",
    argument: (key, value) => `    ${inPython(key)}=${literal(value)},`,

    // What `pulumi package add` does under Pulumi's own language host.
    async addPackage(stack, plugin) {
      const inProject = (path: string) => join(stack.directory, path);
      succeeded(await stack.pulumi(["package", "gen-sdk", plugin, "--language=python", "--local"]));
      python = await pythonEnvironment(inProject("venv"));
      await pipInstall(python, ["--requirement", inProject("requirements.txt"), inProject("sdk/python")]);
      await appendFile(inProject("Pulumi.yaml"), `packages:\n  openstack-compute: ${plugin}\n`);
    },

    run: ({ directory: cwd, env }, verb) =>
      run(python, [join(__dirname, "inline.py"), verb, join(built.folder, "policies")], { cwd, env }).then(
        (stdout) => ({ code: 0, stdout, output: stdout }),
        ({ code, stdout, stderr }) => ({ code, stdout, output: stdout + stderr }),
      ),
  });
});
