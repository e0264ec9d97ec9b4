// Updates the stacks in these directories side by side, through the Automation API, and prints how each update ended.
import { pathToFileURL } from "node:url";
import { LocalWorkspace } from "@pulumi/pulumi/automation";
import { program } from "./program";

const [options, ...directories] = process.argv.slice(2);

const interrupt = new AbortController();
process.on("SIGUSR2", () => interrupt.abort());

async function update(workDir: string) {
  const envVars = { PULUMI_BACKEND_URL: pathToFileURL(workDir).href };
  const stack = await LocalWorkspace.selectStack(
    { stackName: "test", projectName: "fleets", program },
    { workDir, envVars },
  );
  return stack.up({ color: "never", signal: interrupt.signal, ...JSON.parse(options) }).then(
    ({ stdout }) => ({ failed: false, output: stdout }),
    (error) => ({ failed: true, output: error.message }),
  );
}

void Promise.all(directories.map(update)).then((results) => console.log(JSON.stringify(results)));
