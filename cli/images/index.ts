import type { Command } from "commander";
import { planOf } from "../../components/compute-stack/offline";
import { printJson } from "../output";
import { stackCommand } from "../stack-file";
import { imagesOf } from "./list";

export const images: Command = stackCommand("images", (settings, { json }) => {
  const needed = imagesOf(planOf(settings));
  if (json) printJson({ images: needed });
  else for (const { source, target } of needed) console.log(target ? `${source} ${target}` : source);
})
  .description("list the container images that a stack runs, each with its source and its name under images.mirror")
  .option("--json", "print the images, or the problems in the settings, as JSON");
