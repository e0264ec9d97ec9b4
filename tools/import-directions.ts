// The architecture as ESLint rules: index.ts → a feature's index.ts → its pod and conf files → schema.ts → lib/.
import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import type { Linter } from "eslint";
import { createNodeResolver, importX } from "eslint-plugin-import-x";

const basePath = resolve(__dirname, "..");

const features = readdirSync(resolve(basePath, "components"), { withFileTypes: true })
  .filter((entry) => entry.isDirectory() && !["compute-stack"].includes(entry.name))
  .map((entry) => entry.name);

/** The files that make Pulumi resources or serve the engine. All others are pure, and run without an engine. */
const engineFiles = [
  "components/index.ts",
  "components/compute-stack/index.ts",
  "components/compute-stack/checks.ts",
  "lib/workload/component.ts",
  "lib/workload/register.ts",
  ...features.map((feature) => `components/${feature}/index.ts`),
  "policies/index.ts",
  "policies/crossguard.ts",
];

const zones = [
  { target: "components", from: "policies", message: "Code that defines its own allowance approves itself." },
  { target: "policies", from: "components", message: "Code that defines its own allowance approves itself." },
  { target: ["components", "policies"], from: ["index.ts", "cli"], message: "Imports lead away from entry points." },
  {
    target: ["index.ts", "components", "policies", "cli"],
    from: ["tools", "tests", "bench"],
    message: "The product does not depend on what tests it.",
  },
  { target: "lib", from: ["components", "cli", "policies"], message: "lib/ knows no component." },
  ...features.flatMap((feature) => [
    {
      target: `components/${feature}`,
      from: "components",
      except: [`./${feature}`],
      message: "A feature imports only its own files and lib/.",
    },
    {
      target: `components/${feature}/schema.ts`,
      from: ["pod", "conf"].map((file) => `components/${feature}/${file}.ts`),
      message: "A schema does not depend on what is built from it.",
    },
  ]),
];

const pureZone = { target: ".", from: engineFiles, message: "A pure file imports only pure files." };

const client = {
  group: ["@kubernetes/client-node", "@kubernetes/client-node/*"],
  allowTypeImports: true,
  message: "Only lib/kube/ talks to a cluster.",
};

const pulumi = { group: ["@pulumi/*"], allowTypeImports: true, message: "A pure file takes only types from Pulumi." };

function restrict(paths: object[], packages: object[]): Linter.RulesRecord {
  return {
    "import-x/no-restricted-paths": ["error", { basePath, zones: paths }],
    "@typescript-eslint/no-restricted-imports": ["error", { patterns: packages }],
  };
}

export const importDirections: Linter.Config[] = [
  {
    files: ["index.ts", "{components,lib,policies,cli}/**/*.ts"],
    plugins: { "import-x": importX },
    settings: { "import-x/resolver-next": [createNodeResolver({ extensions: [".ts", ".js", ".json"] })] },
    rules: restrict([...zones, pureZone], [client, pulumi]),
  },
  { files: ["index.ts", ...engineFiles], rules: restrict(zones, [client]) },
  { files: ["lib/kube/**/*.ts"], rules: restrict([...zones, pureZone], [pulumi]) },
];
