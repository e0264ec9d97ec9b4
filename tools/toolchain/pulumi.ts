import { delimiter, join } from "node:path";
import { CacheEntry, cacheDirectory } from "./cache";
import { GoModule, goPrograms } from "./go";
import { isOnPath } from "./run";

/** Keep it equal to the version in tools/go/pulumi/go.mod. */
const pulumiVersion = "3.277.0";

/**
 * The environment in which `pulumi` runs: the one on PATH, else the official download, else a build from source.
 * `beforeBuild` is called only if that build, which takes minutes, is about to start.
 */
export async function pulumiEnvironment(beforeBuild?: () => Promise<void>): Promise<NodeJS.ProcessEnv> {
  const base = { ...process.env, PULUMI_HOME: join(cacheDirectory, "pulumi-home"), PULUMI_SKIP_UPDATE_CHECK: "true" };
  if (isOnPath("pulumi")) return base;

  if (!modules().every((module) => module.built)) {
    const official = process.env.OPENSTACK_COMPUTE_BUILD_PULUMI === "true" ? undefined : await download();
    if (official !== undefined) return { ...base, PATH: pathWith([official]) };
    await beforeBuild?.();
    console.error("Building Pulumi and its Kubernetes provider from source, once: about 10 minutes on two cores.");
  }
  const folders: string[] = [];
  for (const module of modules()) folders.push(await module.build());
  return {
    ...base,
    PATH: pathWith(folders),
    PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
  };
}

/** The same, for YAML programs too. Pulumi's own builds come with that language's host. */
export async function yamlEnvironment(): Promise<NodeJS.ProcessEnv> {
  const environment = await pulumiEnvironment();
  if (isOnPath("pulumi") || !modules().every((module) => module.built)) return environment;
  return { ...environment, PATH: [await goPrograms("pulumi-language-yaml"), environment.PATH].join(delimiter) };
}

function modules(): GoModule[] {
  return [
    new GoModule("pulumi", { "github.com/pulumi/pulumi/sdk/v3/go/common/version.Version": `v${pulumiVersion}` }),
    new GoModule("pulumi-resource-kubernetes"),
  ];
}

async function download(): Promise<string | undefined> {
  try {
    const root = await new CacheEntry("pulumi-release", pulumiVersion).ensure(async (directory) => {
      console.error(`Downloading Pulumi ${pulumiVersion}`);
      const [{ PulumiCommand }, { SemVer }] = await Promise.all([
        import("@pulumi/pulumi/automation/index.js"),
        import("semver"),
      ]);
      await PulumiCommand.install({ root: directory, version: new SemVer(pulumiVersion) });
    });
    return join(root, "bin");
  } catch (error) {
    console.error(`The download failed (${String(error)}).`);
    return undefined;
  }
}

function pathWith(folders: string[]): string {
  return [...folders, process.env.PATH].join(delimiter);
}
