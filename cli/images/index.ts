import type { Command } from "commander";
import { planOf } from "../../components/compute-stack/offline";
import type { Frame } from "../frame";
import { stackCommand } from "../stack-file";
import { imagesOf } from "./list";

export function images(frame: Frame): Command {
  return stackCommand(frame, "images", (settings) => {
    const needed = imagesOf(planOf(settings));
    const text = needed.map(({ source, target }) => (target ? `${source} ${target}` : source));
    return { json: { images: needed }, text, exitCode: 0 };
  })
    .description("list the container images that a stack runs, each with its source and its name under images.mirror")
    .option("--json", "print the images, or the problems in the settings, as JSON");
}
