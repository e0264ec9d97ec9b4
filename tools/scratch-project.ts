import { mkdir, mkdtemp, readFile, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parseDocument } from "yaml";

export const checkout = resolve(__dirname, "..");

export interface ScratchProject {
  /** Where to run `pulumi`. Stack files and state land here; the caller removes it. */
  directory: string;
  /** The variables that select the folder's own state backend. */
  backend: NodeJS.ProcessEnv;
}

/** A twin of a Pulumi project: it runs the same program, and writes nothing beside it. Temporary by default. */
export async function scratchProject(program: string, location?: string): Promise<ScratchProject> {
  const directory = location ?? (await mkdtemp(join(tmpdir(), "openstack-compute-")));
  await mkdir(directory, { recursive: true });
  const project = parseDocument(await readFile(join(program, "Pulumi.yaml"), "utf8"));
  const main = project.get("main");
  project.set("main", resolve(program, typeof main === "string" ? main : "."));
  await writeFile(join(directory, "Pulumi.yaml"), project.toString());
  return {
    directory,
    backend: { PULUMI_BACKEND_URL: pathToFileURL(directory).href, PULUMI_CONFIG_PASSPHRASE: "scratch" },
  };
}
