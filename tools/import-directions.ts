// The directions of docs/architecture.md, as ESLint rules.
import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import type { Linter } from "eslint";
import { createNodeResolver, importX } from "eslint-plugin-import-x";

const basePath = resolve(__dirname, "..");

const parts = readdirSync(resolve(basePath, "components"), { withFileTypes: true })
  .filter((entry) => entry.isDirectory() && entry.name !== "compute-stack")
  .map((entry) => entry.name);

const commands = readdirSync(resolve(basePath, "cli"), { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => `cli/${name}`);

/** The files that make Pulumi resources or serve the engine. All others are pure, and run without an engine. */
const engineFiles = [
  "components/index.ts",
  ...["index", "checks", "children", "failures", "given-provider", "rollout", "target"].map(
    (file) => `components/compute-stack/${file}.ts`,
  ),
  ...parts.map((part) => `components/${part}/index.ts`),
  ...["component", "engine", "register", "safeguards"].map((file) => `lib/workload/${file}.ts`),
  "plugin/provider.ts",
  "policies/index.ts",
  "policies/crossguard.ts",
];

/** The folders of lib/, each with those that it may import. The files beside them import none. */
const layers: Record<string, string[]> = {
  settings: [],
  stack: ["settings"],
  workload: ["settings", "stack"],
  http: [],
  kube: ["http", "settings"],
  openstack: ["http", "settings"],
  rollout: ["http", "kube", "settings"],
  hypervisors: ["http", "kube", "openstack", "rollout", "settings", "workload"],
};

const inLib = (folders: string[]): string[] => folders.map((folder) => `lib/${folder}`);

const ownAllowance = "Code that defines its own allowance approves itself.";

const zones = [
  {
    target: [
      "index.ts",
      "plugin",
      "components",
      "lib/*.ts",
      ...inLib(Object.keys(layers).filter((layer) => layer !== "stack")),
    ],
    from: "policies",
    message: ownAllowance,
  },
  { target: "lib/stack", from: "policies", except: ["./checks.ts"], message: "It runs the checks, and no more." },
  { target: "policies", from: ["components", "lib"], message: ownAllowance },
  {
    target: ["components", "lib", "policies"],
    from: ["index.ts", "cli", "plugin"],
    message: "Imports lead away from entry points.",
  },
  {
    target: ["index.ts", "components", "lib", "plugin", "policies", "cli"],
    from: ["tools", "tests", "bench"],
    message: "The product does not depend on what tests it.",
  },
  {
    target: ["cli/*.ts", ...commands.filter((command) => command !== "cli/adopt")],
    from: "components",
    except: ["./compute-stack/offline.ts"],
    message: "computectl reaches the stack through compute-stack/offline.ts. Only adopt may import a part.",
  },
  ...commands.map((command) => ({
    target: command,
    from: commands.filter((other) => other !== command),
    message: "No command imports another. What they share goes into lib/, or beside them into cli/.",
  })),
  { target: "cli/*.ts", from: commands, message: "The files at the top of cli/ are for all commands to use." },
  { target: "lib", from: "components", message: "lib/ knows no component." },
  { target: "lib/*.ts", from: inLib(Object.keys(layers)), message: "The files at the top of lib/ are for all to use." },
  ...Object.entries(layers).flatMap(([layer, below]) =>
    inLib(Object.keys(layers).filter((other) => other !== layer && !below.includes(other))).map((from) => ({
      target: `lib/${layer}`,
      from,
      message: `Of lib/'s folders, ${layer} may import ${below.join(" and ") || "none"}.`,
    })),
  ),
  ...parts.flatMap((part) => [
    {
      target: `components/${part}`,
      from: "components",
      except: [`./${part}`, "./args.ts"],
      message: "Parts do not import each other. compute-stack/resolve.ts hands over what one needs of another.",
    },
    {
      target: `components/${part}`,
      from: inLib(["http", "kube", "openstack", "rollout", "hypervisors"]),
      message: "A part builds objects, and talks to no server.",
    },
    {
      target: `components/${part}/schema.ts`,
      from: ["pod", "conf"].map((file) => `components/${part}/${file}.ts`),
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
    files: ["index.ts", "{components,lib,plugin,policies,cli}/**/*.ts"],
    plugins: { "import-x": importX },
    settings: {
      "import-x/extensions": [".ts"],
      "import-x/parsers": { "@typescript-eslint/parser": [".ts"] },
      "import-x/resolver-next": [createNodeResolver({ extensions: [".ts", ".js", ".json"] })],
    },
    rules: {
      ...restrict([...zones, pureZone], [client, pulumi]),
      "import-x/no-cycle": ["error", { ignoreExternal: true, includeTypes: true }],
    },
  },
  { files: ["index.ts", ...engineFiles], rules: restrict(zones, [client]) },
  { files: ["lib/kube/**/*.ts"], rules: restrict([...zones, pureZone], [pulumi]) },
];
