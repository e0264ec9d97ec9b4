// The keys of every `--json`, from the types of what is printed: a run would show only the keys that it happens to reach.
import { join, relative, sep } from "node:path";
import ts from "typescript";
import { checkout } from "../scratch-project";
import { programOf } from "./program";

const cli = join(checkout, "cli");

/** A line for each key and each fixed value. What all commands on a stack file can print stands under `stack-file`. */
export function jsonKeys(commands: string[]): string[] {
  const files = commands.map((name) => join(cli, name, "index.ts"));
  const program = programOf(files, ["typescript", "zod"]);
  const checker = program.getTypeChecker();
  return program.getSourceFiles().flatMap((source) => {
    const [command = ""] = relative(cli, source.fileName).replace(/\.ts$/, "").split(sep);
    if (command === "..") return [];
    return printedIn(source)
      .flatMap((value) => keysOf(checker, checker.getTypeAtLocation(value), ""))
      .map((key) => `json ${command} ${key}`);
  });
}

/** The `json` of each result. */
function printedIn(node: ts.Node): ts.Expression[] {
  const isPrinted = ts.isPropertyAssignment(node) && ts.isIdentifier(node.name) && node.name.text === "json";
  return isPrinted ? [node.initializer] : node.getChildren().flatMap(printedIn);
}

function keysOf(checker: ts.TypeChecker, type: ts.Type, path: string): string[] {
  if (type.flags & ts.TypeFlags.Any) throw new Error(`--json prints ${path || "a value"} of an unknown type.`);
  if (type.isUnion()) return type.types.flatMap((form) => keysOf(checker, form, path));
  if (type.isStringLiteral()) return [`${path}=${type.value}`];
  if (!(type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection))) return [];
  const items = type.getNumberIndexType();
  if (items) return keysOf(checker, items, `${path}[]`);
  const values = type.getStringIndexType();
  if (values) return keysOf(checker, values, `${path}.NAME`);
  return type.getProperties().flatMap((property) => {
    const key = path ? `${path}.${property.name}` : property.name;
    // The objects that `render` prints are Kubernetes' format, not ours.
    return key === "items" ? [key] : [key, ...keysOf(checker, checker.getTypeOfSymbol(property), key)];
  });
}
