import { randomUUID } from "node:crypto";
import { mkdir, readFile, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { cacheDirectory } from "../../../tools/toolchain/cache";
import { buildWatch, registry } from "../build/images";
import { pushImage } from "../cloud/registry";
import { control } from "../machine/host";
import { step } from "../machine/progress";

let pushed: Promise<string> | undefined;

/** The Containerfile's target `watch`, built from this checkout and put into the lab's registry: for `images.watch`. */
export function watchImage(): Promise<string> {
  return (pushed ??= step("build the image of watch", buildAndPush));
}

async function buildAndPush(): Promise<string> {
  const layout = join(cacheDirectory, `lab-watch-${randomUUID()}`);
  await mkdir(layout);
  try {
    await buildWatch(layout);
    await pushImage(layout, `${registry}/watch:1`);
    const index = JSON.parse(await readFile(join(layout, "index.json"), "utf8")) as { manifests: [{ digest: string }] };
    // By its digest, or a node would keep an earlier build.
    return `${registry}/watch@${index.manifests[0].digest}`;
  } finally {
    for (const folder of [layout, control.file(`/var/tmp/${basename(layout)}`)])
      await rm(folder, { recursive: true, force: true });
  }
}
