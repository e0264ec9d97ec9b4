import assert from "node:assert/strict";
import { dirname, resolve } from "node:path";
import ts from "typescript";
import { dependencies, peerDependencies } from "../../../package.json";

describe("the package's types", () => {
  it("import only libraries that come with it, so that a program compiles without skipLibCheck", () => {
    // Without the libraries, which take seconds to read.
    const host = ts.createCompilerHost({});
    const getSourceFile = (name, ...rest) =>
      /\/node_modules\/(?!typescript\/lib\/)/.test(name) ? undefined : host.getSourceFile(name, ...rest);
    const options = { lib: ["lib.es5.d.ts"], types: [], noCheck: true, declaration: true, stripInternal: true };
    const entry = resolve("components/index.ts");
    const program = ts.createProgram([entry], options, { ...host, getSourceFile });

    const libraries = new Set<string>();
    const files = new Set([program.getSourceFile(entry)]);
    for (const file of files) {
      let declaration = "";
      program.emit(file, (_, text) => (declaration = text), undefined, true);
      assert.ok(declaration, file.fileName);
      for (const { fileName } of ts.preProcessFile(declaration).importedFiles) {
        const path = resolve(dirname(file.fileName), fileName);
        if (fileName.startsWith("."))
          files.add(program.getSourceFile(`${path}.ts`) ?? program.getSourceFile(`${path}/index.ts`));
        else libraries.add(/^(@[^/]+\/)?[^/]+/.exec(fileName)[0]);
      }
    }

    assert.ok(libraries.has("@pulumi/pulumi"));
    assert.deepEqual(
      [...libraries].filter((name) => !(name in { ...dependencies, ...peerDependencies })),
      [],
    );
  });
});
