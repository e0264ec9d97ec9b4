import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import ts from "typescript-eslint";
import { importDirections } from "./tools/import-directions";

const source = ["**/*.ts"];

/** These return zod schemas, from which the settings' types are inferred. Spelling theirs out would say it all twice. */
const schemaFactories = [
  "argsSchema",
  "daemonFields",
  "extraMount",
  "libvirtSection",
  "novaSection",
  "podExtras",
  "rotations",
  "poolMap",
  "poolSchema",
  "stackSchema",
  "withPools",
];

export default defineConfig(
  globalIgnores(["**/dist", "rendered"]),
  js.configs.recommended,
  { files: ["**/*.js"], languageOptions: { sourceType: "commonjs", globals: { __dirname: false, process: false } } },
  { files: source, extends: [ts.configs.strict, ts.configs.stylistic] },
  {
    files: source,
    ignores: ["tests/**"],
    extends: [ts.configs.strictTypeChecked, ts.configs.stylisticTypeChecked],
    languageOptions: {
      parserOptions: { projectService: { allowDefaultProject: ["eslint.config.ts"] }, tsconfigRootDir: __dirname },
    },
    rules: {
      "@typescript-eslint/consistent-type-imports": "error",
      "@typescript-eslint/explicit-function-return-type": [
        "error",
        { allowExpressions: true, allowedNames: schemaFactories },
      ],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      // Kubernetes' client declares its object types as classes, but the objects are plain JSON.
      "@typescript-eslint/no-misused-spread": "off",
      "@typescript-eslint/no-unsafe-class-instance-assignment": "off",
    },
  },
  importDirections,
);
