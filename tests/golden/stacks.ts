import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { settingsIn } from "../../components/compute-stack/stack-file";
import { checkout } from "../../tools/scratch-project";

const examples = readdirSync(join(checkout, "examples")).filter((name) => name.endsWith(".yaml"));
const files = ["Pulumi.dev.yaml", ...examples.map((name) => `examples/${name}`), "tests/engine/every-setting.yaml"];

/** The settings of each stack that has a golden file, by that file's name. */
export const stacks = Object.fromEntries(
  files.map((file) => [
    basename(file).replace("Pulumi.", ""),
    { cluster: { context: "golden" }, ...(settingsIn(readFileSync(join(checkout, file), "utf8")) as object) },
  ]),
);
