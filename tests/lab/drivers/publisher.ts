// Runs images/publish.sh, with a key and an image store of its own.
import { mkdir, rm, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import type { Release } from "../../../lib/settings/releases";
import { checkout } from "../../../tools/scratch-project";
import { condaEnvironment } from "../../../tools/toolchain";
import { cacheDirectory } from "../../../tools/toolchain/cache";
import { isolated } from "../build/debian";
import { base, nodeBase } from "../build/images";
import { pins } from "../build/openstack";
import { type Command, run } from "../machine/shell";

const script = join(checkout, "images/publish.sh");
const host = "registry.lab.test:5000";

export class Publisher {
  readonly digests: string;

  /** `online` makes a command reach the registry. */
  constructor(
    private readonly folder: string,
    private readonly release: Release,
    private readonly online: (command: Command) => Command,
  ) {
    this.digests = join(folder, "digests");
  }

  /** On the machine's network, like the lab's other builds, since the lab reaches no package index. */
  async build(): Promise<void> {
    const { folder } = this;
    await this.remove();
    await mkdir(folder, { recursive: true });
    const storage = `[storage]\ndriver = "overlay"\ngraphroot = "${folder}/storage"\nrunroot = "${folder}/run"\n`;
    await writeFile(join(folder, "storage.conf"), storage);
    await writeFile(join(folder, "registries.conf"), `[[registry]]\nlocation = "${host}"\ninsecure = true\n`);
    const [BASE, LIBVIRT_BASE, WATCH_BASE] = await Promise.all([base("bookworm"), base("trixie"), nodeBase()]);
    const env = { ...(await this.environment()), BASE, LIBVIRT_BASE, WATCH_BASE, PINS: pins(this.release).join(" ") };
    const ca = `id=ca,src=${process.env.SSL_CERT_FILE ?? "/etc/ssl/certs/ca-certificates.crt"}`;
    // The bases' names are relative.
    const options = { cwd: cacheDirectory, env: { ...process.env, ...env } };
    await run([...isolated, script, "build", "--isolation", "chroot", "--secret", ca], "", options);
  }

  /** Gives the images, as the script prints them. */
  async push(): Promise<string[]> {
    await this.run(["cosign", "generate-key-pair"]);
    return (await this.run([script, "push", `${host}/published`, this.digests])).split("\n");
  }

  async run(command: Command): Promise<string> {
    return run(this.online([...isolated, ...command]), "", { cwd: this.folder, env: await this.environment() });
  }

  remove(): Promise<void> {
    return rm(this.folder, { recursive: true, force: true });
  }

  private async environment(): Promise<NodeJS.ProcessEnv> {
    const tools = await condaEnvironment("image-tools", ["syft=1.44.0", "cosign=3.0.4"]);
    return {
      PATH: [tools, process.env.PATH].join(delimiter),
      HOME: this.folder,
      RELEASES: this.release,
      CONTAINERS_STORAGE_CONF: join(this.folder, "storage.conf"),
      CONTAINERS_REGISTRIES_CONF: join(this.folder, "registries.conf"),
      COSIGN_KEY: "cosign.key",
      COSIGN_PASSWORD: "lab",
      COSIGN_ALLOW_HTTP_REGISTRY: "true",
      SYFT_REGISTRY_INSECURE_USE_HTTP: "true",
    };
  }
}
