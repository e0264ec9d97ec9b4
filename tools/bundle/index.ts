import { randomUUID } from "node:crypto";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { isBuiltin } from "node:module";
import { dirname, join, relative, resolve } from "node:path";
import { build, type Plugin } from "esbuild";
import { bundleOf, digest, digestOf } from "../../load";

const root = resolve(__dirname, "../..");

export interface Contents {
  /** The folders of the libraries that were copied into the bundle. */
  libraries: string[];
  /** The libraries that it loads with `import()`, each from a bundle of its own. */
  deferred: string[];
}

/** Writes the bundle of a source file or a library, for load.js to run. */
export async function bundle(entry: string): Promise<Contents> {
  const digests = new Map<string, string | null>();
  const deferred = new Set<string>();
  const read = async (file: string): Promise<Buffer> => {
    const content = await readFile(file);
    for (const rival of rivalsOf(file)) digests.set(relative(root, rival), digestOf(rival));
    digests.set(relative(root, file), digest(content));
    return content;
  };

  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    bundle: true,
    platform: "node",
    target: "node20",
    // Pulumi's runtime must be the one that started the process.
    external: ["@pulumi/*"],
    plugins: [ownSources(read), deferLibraries(deferred)],
    banner: { js: '"use strict";\nconst __root = require("node:path").dirname(__dirname);' },
    // Our own stay readable in a stack trace. The Kubernetes client is more than half comments and indentation.
    ...(!entry.startsWith(".") && { minifyWhitespace: true, lineLimit: 200 }),
    metafile: true,
    write: false,
    logLevel: "silent",
  });

  // A library changes only with its version, so its package.json stands for all of its files.
  const folders = Object.keys(metafile.inputs).flatMap(
    (file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? [],
  );
  const libraries = [...new Set(folders)].map((folder) => join(root, folder));
  const manifests = libraries.map((folder) => join(folder, "package.json"));
  await Promise.all([...manifests, __filename, join(root, "tsconfig.json")].map(read));

  const header = JSON.stringify(Object.fromEntries([...digests].sort()));
  await replace(bundleOf(entry), `//${header}\n${outputFiles[0]?.text ?? ""}`);
  return { libraries, deferred: [...deferred] };
}

/** The files that would answer the same import, once someone adds them. */
function rivalsOf(file: string): string[] {
  const stem = /^(.*?)(\/index)?\.[jt]s$/.exec(relative(root, file))?.[1];
  return stem ? [".ts", ".js"].map((extension) => join(root, stem + extension)) : [];
}

/** Takes each source through `read`, and lets `__dirname` stay its own folder, where its scripts and data are. */
function ownSources(read: (file: string) => Promise<Buffer>): Plugin {
  return {
    name: "own sources",
    setup(bundler): void {
      bundler.onLoad({ filter: /./, namespace: "file" }, async ({ path }) => {
        const folder = relative(root, dirname(path));
        if (folder.includes("node_modules")) return undefined;
        const source = String(await read(path));
        const ownFolder = `const __dirname = require("node:path").join(__root, ${JSON.stringify(folder)});`;
        const needsIt = /\.[jt]s$/.test(path) && source.includes("__dirname");
        return { contents: needsIt ? ownFolder + source : source, loader: "default" };
      });
    },
  };
}

/** Node scans all of a bundle before it runs any, so a library that may never be needed stays out. */
function deferLibraries(deferred: Set<string>): Plugin {
  return {
    name: "deferred libraries",
    setup(bundler): void {
      bundler.onResolve({ filter: /^[^.]/ }, ({ path, kind, importer }) => {
        const isOurs = !relative(root, importer).includes("node_modules");
        const isLibrary = !isBuiltin(path) && !path.startsWith("@pulumi/");
        return kind === "dynamic-import" && isOurs && isLibrary ? { path, namespace: "deferred" } : undefined;
      });
      bundler.onResolve({ filter: /./, namespace: "deferred" }, () => ({ external: true }));
      bundler.onLoad({ filter: /./, namespace: "deferred" }, ({ path }) => {
        deferred.add(path);
        return { contents: `module.exports = require("../load").load(${JSON.stringify(path)});` };
      });
    },
  };
}

/** In one step, because another process may be loading or building the same bundle. */
async function replace(file: string, text: string): Promise<void> {
  const draft = `${file}.${randomUUID()}`;
  await mkdir(dirname(file), { recursive: true });
  await writeFile(draft, text);
  await rename(draft, file);
}
