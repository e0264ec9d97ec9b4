// `npm run reference`: writes the settings page and the JSON Schema.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkout } from "../scratch-project";
import { referenceFiles } from ".";

for (const [path, text] of Object.entries(referenceFiles())) writeFileSync(join(checkout, path), text);
