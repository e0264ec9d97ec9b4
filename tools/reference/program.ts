import ts from "typescript";

/** These files as the compiler sees them. Of the libraries, which take seconds to read, it has only those named. */
export function programOf(files: string[], libraries: string[] = []): ts.Program {
  const options: ts.CompilerOptions = { strict: true, lib: ["lib.es2023.d.ts"], types: [] };
  const host = ts.createCompilerHost(options);
  const isRead = (file: string): boolean =>
    !file.includes("/node_modules/") || libraries.some((name) => file.includes(`/node_modules/${name}/`));
  return ts.createProgram(files, options, {
    ...host,
    getSourceFile: (file, ...rest) => (isRead(file) ? host.getSourceFile(file, ...rest) : undefined),
  });
}
