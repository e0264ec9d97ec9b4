import assert from "node:assert/strict";
import { resolve } from "node:path";
import ts from "typescript";

describe("the arguments' types", () => {
  it("give an editor a name for each section, and help for each key", () => {
    // Without the libraries, which take seconds to read.
    const host = ts.createCompilerHost({});
    const getSourceFile = (name, ...rest) =>
      name.includes("/node_modules/") ? undefined : host.getSourceFile(name, ...rest);
    const file = resolve("components/index.ts");
    const program = ts.createProgram([file], { noLib: true, types: [], strict: false }, { ...host, getSourceFile });
    const checker = program.getTypeChecker();
    const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)));
    const args = checker.getDeclaredTypeOfSymbol(exported.find(({ name }) => name === "ComputeStackArgs"));

    const nodes = checker.getTypeOfSymbol(args.getProperty("nodes"));
    assert.equal(checker.typeToString(nodes), "NodesSettings");
    const help = ts.displayPartsToString(nodes.getProperty("hostName").getDocumentationComment(checker));
    assert.match(help, /^Whether nova knows a node by its full or its short host name.* Default: `"fqdn"`/);
  });
});
