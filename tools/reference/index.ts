import { argumentTypes } from "./args";
import { stackFileSchema } from "./json-schema";
import { settingsPage } from "./markdown";
import { packageSchema } from "./package-schema";

/** The files that are made from the settings' schemas, by their path in the checkout. */
export function referenceFiles(): Record<string, string> {
  return {
    "components/args.ts": argumentTypes(),
    "docs/settings.md": settingsPage(),
    "docs/stack.schema.json": `${JSON.stringify(stackFileSchema(), undefined, 2)}\n`,
    "plugin/schema.json": `${JSON.stringify(packageSchema(), undefined, 2)}\n`,
  };
}
