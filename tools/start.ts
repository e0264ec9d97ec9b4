// `npm start`: a real `pulumi up` of the dev configuration under the policy pack, with no account and no cluster.
import { execFileSync } from "node:child_process";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { runMain } from "./run-main";
import { checkout, scratchProject } from "./scratch-project";
import { pulumiEnvironment } from "./toolchain";

const devStackFile = join(checkout, "Pulumi.dev.yaml");
const rendered = join(checkout, "rendered");

const nextSteps = `
The manifests are in ${rendered}. No cluster was touched.

To deploy, install Pulumi (https://www.pulumi.com/docs/install/), then:

  cp examples/Pulumi.atmosphere.yaml Pulumi.prod.yaml   # or another example; then edit it
  pulumi login --local                                  # or any other state backend
  pulumi stack init prod
  pulumi up`;

/** The manifests and the policies' verdict need no engine, so they do not wait for one to be built. */
async function renderWithoutEngine(): Promise<void> {
  const computectl = join(checkout, "cli/computectl.js");
  const manifests = execFileSync(process.execPath, [computectl, "render", "--config", devStackFile]);
  const file = join(rendered, "manifests.yaml");
  await mkdir(rendered, { recursive: true });
  await writeFile(file, manifests);
  console.log(`The dev configuration is valid. Its manifests are in ${file}. The policies say:`);
  execFileSync(process.execPath, [computectl, "audit", "-"], {
    input: manifests,
    stdio: ["pipe", "inherit", "inherit"],
  });
}

async function renderWithEngine(toolchain: NodeJS.ProcessEnv): Promise<void> {
  const { config } = parse(await readFile(devStackFile, "utf8")) as { config: Record<string, unknown> };
  config["openstack-compute:cluster"] = { renderTo: rendered };

  // A new stack each time, because the provider writes only the objects that have changed.
  const { directory, backend } = await scratchProject(checkout);
  const pulumi = (...args: string[]): void => {
    execFileSync("pulumi", args, { cwd: directory, env: { ...toolchain, ...backend }, stdio: "inherit" });
  };
  try {
    await writeFile(join(directory, "Pulumi.dev.yaml"), stringify({ config }));
    await rm(rendered, { recursive: true, force: true });
    pulumi("stack", "init", "dev");
    pulumi("up", "--yes", "--skip-preview", "--suppress-progress", "--policy-pack", join(checkout, "policies"));
  } finally {
    await rm(directory, { recursive: true });
  }
}

runMain(async () => {
  await renderWithEngine(await pulumiEnvironment(renderWithoutEngine));
  console.log(nextSteps);
});
