// `npm run reference`: writes the settings page and the JSON Schema, and adds new names to the record of those that users' files may hold.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkout } from "../scratch-project";
import { referenceFiles } from ".";
import { surface, surfaceFile } from "./surface";

for (const [path, text] of Object.entries(referenceFiles())) writeFileSync(join(checkout, path), text);

// It only ever grows, so that running this cannot hide a loss.
const names = new Set([...readFileSync(surfaceFile, "utf8").split("\n").filter(Boolean), ...surface()]);
writeFileSync(surfaceFile, `${[...names].sort().join("\n")}\n`);
