import { readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { z } from "zod";
import type { Release } from "../../lib/settings/releases";
import { releaseOf } from "../../lib/settings/site";
import { checkout } from "../scratch-project";

/** What a part's schema.ts exports: the schema of its arguments, or a function from the release to it. */
type SchemaFile = { args: z.ZodType } | { argsSchema: (release: Release) => z.ZodType };

export function pascalCase(name: string): string {
  return name.replace(/(?:^|-)(\w)/g, (_match, letter: string) => letter.toUpperCase());
}

/** The schema of the arguments of each part that can be made alone, by the name of its class. */
export function partSchemas(): [string, z.ZodType][] {
  const components = join(checkout, "components");
  return readdirSync(components, { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && !["compute-stack", "watch"].includes(entry.name))
    .map(({ name }) => {
      const file = createRequire(__filename)(join(components, name, "schema")) as SchemaFile;
      return [pascalCase(name), "args" in file ? file.args : file.argsSchema(releaseOf({}))];
    });
}
